//! Making a well-formed tree from markup that need not be: Markdown, HTML and a site generator's
//! tags open and close their elements without regard for each other.

use super::{Element, LinkKind, Node, Order, SectionNames, Span, Target, Tree, shapes};
use crate::text::{count_lines, up_to};

/// Deeper containers are left out, and their content stays.
const MAX_DEPTH: usize = 64;
/// Further headings start no section, which bounds the memory for naming them.
const MAX_SECTIONS: usize = 200_000;
/// Bounds what a link that is defined once and used often can multiply.
const MAX_STRINGS_BYTES: usize = 128 << 20;
/// A longer text is several nodes, between which a page can end.
const MAX_TEXT_BYTES: usize = 16 << 10;
/// A parser fills each row up to the head's width, so a short row can bring thousands of cells.
const MAX_EMPTY_CELLS_AT_END: usize = 8;

/// Names an element, which may have been closed along with one around it.
#[derive(Clone, Copy, Default, PartialEq)]
pub struct Handle(u32);

struct Opened {
    element: Element,
    handle: Handle,
    /// Its place among the nodes.
    node: usize,
}

#[derive(Default)]
pub struct Builder {
    tree: Tree,
    /// Outermost first.
    opened: Vec<Opened>,
    last_handle: u32,
    line: u32,
    names: SectionNames,
    /// What the open heading's section will be named after.
    name_source: Option<String>,
}

impl Builder {
    pub fn with_capacity(bytes: usize) -> Self {
        let (nodes, strings) = (Vec::with_capacity(bytes / 24), String::with_capacity(bytes));
        Self { tree: Tree { nodes, strings, ..Tree::default() }, ..Self::default() }
    }

    /// What follows stands on this line of the file.
    pub fn move_to(&mut self, line: u32) {
        self.line = self.line.max(line);
    }

    /// Innermost first.
    pub fn open_elements(&self) -> impl Iterator<Item = Element> {
        self.opened.iter().rev().map(|opened| opened.element)
    }

    pub fn is_open(&self, handle: Handle) -> bool {
        self.opened.iter().any(|opened| opened.handle == handle)
    }

    pub fn is_in_heading(&self) -> bool {
        self.name_source.is_some()
    }

    pub fn open(&mut self, element: Element) -> Handle {
        if !element.is_inline() {
            self.make_room_for(element);
        }
        if self.opened.len() >= MAX_DEPTH && !element.is_leaf() {
            self.leaf(if element.is_inline() { Node::LineBreak } else { Node::Edge });
            return Handle::default();
        }
        self.last_handle += 1;
        let handle = Handle(self.last_handle);
        self.opened.push(Opened { element, handle, node: self.tree.nodes.len() });
        self.leaf(Node::Open(element));
        handle
    }

    pub fn open_heading(&mut self, level: u8) -> Handle {
        let handle = self.open(Element::Heading { level, section: 0 });
        self.name_source = Some(String::new());
        handle
    }

    pub fn open_link(&mut self, kind: LinkKind, address: &str) -> Handle {
        let address = self.store(address);
        self.open(Element::Link(kind, address))
    }

    pub fn open_image(&mut self, file: Option<&Target>) -> Handle {
        let before = self.node_count();
        let handle = self.open(Element::Image);
        self.set_image_file(before, file);
        handle
    }

    pub fn node_count(&self) -> usize {
        self.tree.nodes.len()
    }

    /// Of the first image from a place among the nodes on. One that is embedded has no file.
    pub fn set_image_file(&mut self, from: usize, file: Option<&Target>) {
        let is_image = |&place: &usize| self.tree.nodes[place].0 == Node::Open(Element::Image);
        let file = file.filter(|file| !file.address.starts_with("data:"));
        if let Some((place, file)) = (from..self.node_count()).find(is_image).zip(file) {
            let address = self.store(&file.address);
            self.tree.image_files.push((place, file.kind, address));
        }
    }

    /// Closes what was opened inside it too.
    pub fn close(&mut self, handle: Handle) {
        if let Some(depth) = self.opened.iter().rposition(|opened| opened.handle == handle) {
            self.close_from(depth);
        }
    }

    /// Closes the open paragraph, heading, label or block of code.
    pub fn close_leaf(&mut self) {
        let block = self.opened.iter().rposition(|opened| !opened.element.is_inline());
        if let Some(depth) = block.filter(|&depth| self.opened[depth].element.is_leaf()) {
            self.close_from(depth);
        }
    }

    /// Turns a quote that holds nothing yet into another container.
    pub fn recast_quote(&mut self, element: Element) -> bool {
        let is_empty =
            self.tree.nodes.last().is_some_and(|last| last.0 == Node::Open(Element::Quote));
        if let Some(quote) = self.opened.last_mut().filter(|_| is_empty) {
            (quote.element, self.tree.nodes[quote.node].0) = (element, Node::Open(element));
        }
        is_empty
    }

    /// At a line's end. If the paragraph so far is a bold heading, its rest becomes a new one.
    pub fn split_after_bold_line(&mut self) -> bool {
        let Some(&Opened { element: Element::Paragraph, handle, node }) = self.opened.last() else {
            return false;
        };
        let is_heading = self.is_bold_heading(node);
        if is_heading {
            self.open(Element::Paragraph);
            self.opened.last_mut().into_iter().for_each(|rest| rest.handle = handle);
        }
        is_heading
    }

    pub fn text(&mut self, text: &str) {
        self.name(text);
        self.show(text);
    }

    /// Adds to what the open heading's section is named after, and not to what is shown.
    pub fn name(&mut self, text: &str) {
        if let Some(source) = &mut self.name_source {
            source.push_str(text);
        }
    }

    /// Adds to what is shown, and not to a section's name.
    pub fn show(&mut self, mut text: &str) {
        while !text.is_empty() {
            let (piece, rest) = text.split_at(up_to(text, MAX_TEXT_BYTES).len());
            let is_line_over = self.tree.strings.ends_with('\n');
            let span = self.store(piece);
            match self.tree.nodes.last_mut() {
                Some((Node::Text(last), line))
                    if *line == self.line
                        && !is_line_over
                        && last.end == span.start
                        && (span.end - last.start) as usize <= MAX_TEXT_BYTES =>
                {
                    last.end = span.end
                }
                _ => self.leaf(Node::Text(span)),
            }
            self.line += if rest.is_empty() { 0 } else { count_lines(piece) };
            text = rest;
        }
    }

    pub fn anchor(&mut self, name: &str) {
        let name = self.store(name);
        self.leaf(Node::Anchor(name));
    }

    /// Takes the end off the last text. `split` gives what stays, and the anchor that the end names.
    pub fn take_anchor(&mut self, split: impl Fn(&str) -> Option<(&str, &str)>) {
        let Some((Node::Text(span), _)) = self.tree.nodes.last_mut() else { return };
        let text = &self.tree.strings[span.start as usize..span.end as usize];
        if let Some((kept, anchor)) = split(text) {
            span.end = span.start + kept.len() as u32;
            let anchor = anchor.to_owned();
            self.anchor(&anchor);
        }
    }

    pub fn leaf(&mut self, node: Node) {
        self.tree.nodes.push((node, self.line));
    }

    pub fn finish(mut self) -> Tree {
        self.close_from(0);
        self.tree
    }

    fn store(&mut self, text: &str) -> Span {
        let strings = &mut self.tree.strings;
        let start = strings.len();
        if start < MAX_STRINGS_BYTES {
            strings.push_str(text);
        }
        Span { start: start as u32, end: strings.len() as u32 }
    }

    /// A leaf holds no block, and only a list holds items.
    fn make_room_for(&mut self, block: Element) {
        self.close_leaf();
        let is_in_list = matches!(self.open_elements().next(), Some(Element::List { .. }));
        match block {
            Element::Item(_) if !is_in_list => {
                self.open(Element::list(None));
            }
            Element::Item(_) | Element::List { .. } => {}
            _ if is_in_list => self.close_from(self.opened.len() - 1),
            _ => {}
        }
    }

    fn close_from(&mut self, depth: usize) {
        while self.opened.len() > depth
            && let Some(Opened { element, node, .. }) = self.opened.pop()
        {
            let element = self.settled(element, node);
            self.tree.nodes[node].0 = Node::Open(element);
            self.leaf(Node::Close(element));
        }
    }

    /// What an element turns out to be, now that its content is known.
    fn settled(&mut self, element: Element, node: usize) -> Element {
        match element {
            Element::Heading { level, .. } => self.heading(level),
            Element::Paragraph if self.is_bold_heading(node) => Element::BoldHeading,
            Element::List { mut start, numbering, .. } => {
                if numbering.order == Order::DownToOne {
                    start = Some(self.count_items(node));
                }
                Element::List {
                    start,
                    numbering,
                    is_contents: shapes::is_contents(&self.tree, node),
                }
            }
            Element::Row { .. } => {
                let is_empty_cell = |pair: &&[(Node, u32)]| {
                    matches!(pair, [(Node::Open(Element::Cell(_)), _), (Node::Close(_), _)])
                };
                let nodes = &mut self.tree.nodes;
                let empty = nodes[node..].rchunks(2).take_while(is_empty_cell).count();
                if empty > MAX_EMPTY_CELLS_AT_END {
                    nodes.truncate(nodes.len() - 2 * empty);
                }
                Element::Row { is_header: shapes::is_header_row(&self.tree, node) }
            }
            element => element,
        }
    }

    /// Of the list that ends here, without those of the lists in it.
    fn count_items(&self, list: usize) -> i32 {
        let (mut items, mut depth) = (0, 0);
        for (node, _) in &self.tree.nodes[list + 1..] {
            match node {
                Node::Open(Element::List { .. }) => depth += 1,
                Node::Close(Element::List { .. }) => depth -= 1,
                Node::Open(Element::Item(_)) if depth == 0 => items += 1,
                _ => {}
            }
        }
        items
    }

    fn heading(&mut self, level: u8) -> Element {
        let source = self.name_source.take().unwrap_or_default();
        let names = &mut self.tree.section_names;
        let section = names.len() as u32;
        let name = (names.len() < MAX_SECTIONS).then(|| self.names.next(&source)).flatten();
        name.map_or(Element::BoldHeading, |name| {
            names.push(name);
            Element::Heading { level, section }
        })
    }

    fn is_bold_heading(&self, paragraph: usize) -> bool {
        let is_aside =
            |element| matches!(element, Element::Item(_) | Element::Cell(_) | Element::Quote);
        shapes::is_bold_line(&self.tree, paragraph) && !self.open_elements().any(is_aside)
    }
}
