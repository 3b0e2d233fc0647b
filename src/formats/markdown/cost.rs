//! What parsing some HTML would cost. A parser takes time by the square of the depth, and opens an
//! unclosed `<b>` again in each paragraph, so a small text can make a huge tree.

use std::borrow::Cow;
use std::cell::Cell;
use std::rc::Rc;

use html5ever::tendril::{StrTendril, TendrilSink};
use html5ever::tree_builder::{ElementFlags, NodeOrText, QuirksMode, TreeSink};
use html5ever::{Attribute, ParseOpts, QualName, local_name, ns};

const MAX_DEPTH: usize = 256;
/// The elements of a tree may take twice the bytes of its text, and this many more.
const SPARE_BYTES: usize = 16 << 10;
/// So much is parsed between two looks at the cost.
const STEP_BYTES: usize = 128;

/// Runs the sanitizer's own parser without building a tree, and stops once it is too dear.
pub fn is_bearable(html: &str) -> bool {
    let meter = Meter { document: Node::unnamed(), bytes: Cell::new(0), depth: Cell::new(0) };
    let context = QualName::new(None, ns!(html), local_name!("div"));
    let mut parser =
        html5ever::parse_fragment(&meter, ParseOpts::default(), context, vec![], false);
    let mut rest = html;
    while !rest.is_empty() {
        let (step, after) = rest.split_at(rest.floor_char_boundary(STEP_BYTES));
        parser.process(step.into());
        if meter.depth.get() > MAX_DEPTH || meter.bytes.get() > 2 * html.len() + SPARE_BYTES {
            return false;
        }
        rest = after;
    }
    true
}

struct Meter {
    document: Rc<Node>,
    /// Of the tags of all elements made.
    bytes: Cell<usize>,
    /// The greatest so far.
    depth: Cell<usize>,
}

struct Node {
    name: QualName,
    depth: Cell<usize>,
}

impl Node {
    fn new(name: QualName) -> Rc<Self> {
        Rc::new(Self { name, depth: Cell::new(0) })
    }

    fn unnamed() -> Rc<Self> {
        Self::new(QualName::new(None, ns!(), local_name!("")))
    }
}

impl TreeSink for &Meter {
    type Handle = Rc<Node>;
    type Output = ();
    type ElemName<'a>
        = &'a QualName
    where
        Self: 'a;

    fn create_element(
        &self,
        name: QualName,
        attributes: Vec<Attribute>,
        _: ElementFlags,
    ) -> Rc<Node> {
        let length = |one: &Attribute| one.name.local.len() + one.value.len() + 1;
        let bytes = "<>".len() + name.local.len() + attributes.iter().map(length).sum::<usize>();
        self.bytes.update(|all| all + bytes);
        Node::new(name)
    }

    fn append(&self, parent: &Rc<Node>, child: NodeOrText<Rc<Node>>) {
        if let NodeOrText::AppendNode(child) = child {
            // A node that is moved may go to a parent that has no place yet.
            child.depth.update(|depth| depth.max(parent.depth.get() + 1));
            self.depth.update(|depth| depth.max(child.depth.get()));
        }
    }

    fn append_based_on_parent_node(
        &self,
        table: &Rc<Node>,
        _: &Rc<Node>,
        child: NodeOrText<Rc<Node>>,
    ) {
        self.append(table, child);
    }

    fn append_before_sibling(&self, sibling: &Rc<Node>, child: NodeOrText<Rc<Node>>) {
        self.append(sibling, child);
    }

    fn elem_name<'a>(&'a self, node: &'a Rc<Node>) -> &'a QualName {
        &node.name
    }

    fn same_node(&self, a: &Rc<Node>, b: &Rc<Node>) -> bool {
        Rc::ptr_eq(a, b)
    }

    fn get_document(&self) -> Rc<Node> {
        self.document.clone()
    }

    fn get_template_contents(&self, template: &Rc<Node>) -> Rc<Node> {
        template.clone()
    }

    fn create_comment(&self, _: StrTendril) -> Rc<Node> {
        Node::unnamed()
    }

    fn create_pi(&self, _: StrTendril, _: StrTendril) -> Rc<Node> {
        Node::unnamed()
    }

    // The rest makes no element.
    fn finish(self) {}
    fn parse_error(&self, _: Cow<'static, str>) {}
    fn append_doctype_to_document(&self, _: StrTendril, _: StrTendril, _: StrTendril) {}
    fn set_quirks_mode(&self, _: QuirksMode) {}
    fn add_attrs_if_missing(&self, _: &Rc<Node>, _: Vec<Attribute>) {}
    fn remove_from_parent(&self, _: &Rc<Node>) {}
    fn reparent_children(&self, _: &Rc<Node>, _: &Rc<Node>) {}
}
