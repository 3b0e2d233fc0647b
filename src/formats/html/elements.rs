//! What each HTML tag is in the tree.

use html5ever::LocalName;

use super::Tag;
use crate::formats::tree::{
    Alignment, Builder, Cell, Element, Handle, Node, Numbering, Numerals, Order, Panel, Target,
};

/// A cell is read as covering no more, since each costs a mark in the plain text.
const MAX_COLUMN_SPAN: u8 = 32;

enum Role {
    Element(Element),
    Heading(u8),
    /// A block without an element of its own.
    Edge,
    /// It shows only its words.
    Transparent,
    Unknown,
}

fn role(name: &str) -> Role {
    Role::Element(match name {
        "p" | "dt" | "dd" | "figcaption" => Element::Paragraph,
        "pre" => Element::CodeBlock,
        "blockquote" => Element::Quote,
        "ul" | "ol" => Element::list((name == "ol").then_some(1)),
        "li" => Element::Item(None),
        "table" => Element::Table,
        "tr" => Element::Row { is_header: false },
        "td" | "th" => Element::Cell(Cell::default()),
        "details" => Element::Panel(Panel::Details),
        "summary" => Element::Label,
        "em" | "i" | "cite" | "var" => Element::Emphasis,
        "strong" | "b" => Element::Strong,
        "del" | "s" | "strike" => Element::Struck,
        "mark" | "ins" | "u" => Element::Marked,
        "code" | "kbd" | "samp" | "tt" => Element::Code,
        "sup" => Element::Superscript,
        "sub" => Element::Subscript,
        "h1" | "h2" | "h3" | "h4" | "h5" | "h6" => return Role::Heading(name.as_bytes()[1] - b'0'),
        "div" | "dl" | "section" | "article" | "aside" | "header" | "footer" | "nav" | "main"
        | "figure" | "center" | "caption" | "thead" | "tbody" | "tfoot" => return Role::Edge,
        "a" | "abbr" | "small" | "span" | "font" | "wbr" | "br" | "hr" | "img" => {
            return Role::Transparent;
        }
        _ => return Role::Unknown,
    })
}

pub fn is_known(name: &str) -> bool {
    !matches!(role(name), Role::Unknown)
}

/// Whether a browser shows nothing of the element's content as text.
pub fn is_unseen(name: &str) -> bool {
    matches!(name, "script" | "style" | "svg" | "template")
}

pub fn needs_closing(name: &str) -> bool {
    !matches!(name, "br" | "hr" | "wbr" | "img" | "col" | "colgroup" | "tbody" | "thead")
        && !matches!(name, "p" | "li" | "dt" | "dd" | "tr" | "td" | "th")
}

/// In a section's name, all other tags part words. This list is as fixed as the names.
fn joins_words_in_names(name: &str) -> bool {
    matches!(name, "a" | "abbr" | "b" | "code" | "del" | "em" | "i" | "ins" | "kbd" | "mark")
        || matches!(name, "small" | "span" | "strong" | "sub" | "sup" | "u")
}

fn integer(tag: &Tag, attribute: &str) -> Option<i32> {
    tag.attribute(attribute)?.trim().parse().ok()
}

fn numbered_list(tag: &Tag) -> Element {
    let numerals = match tag.attribute("type") {
        Some("a") => Numerals::LowerAlpha,
        Some("A") => Numerals::UpperAlpha,
        Some("i") => Numerals::LowerRoman,
        Some("I") => Numerals::UpperRoman,
        _ => Numerals::Decimal,
    };
    let start = integer(tag, "start");
    let order = match (tag.attribute("reversed"), start) {
        (None, _) => Order::Up,
        (Some(_), Some(_)) => Order::Down,
        (Some(_), None) => Order::DownToOne,
    };
    let numbering = Numbering { numerals, order };
    Element::List { start: start.or(Some(1)), numbering, is_contents: false }
}

/// Reads tags that may have other markup between them.
#[derive(Default)]
pub struct Reader {
    /// Outermost first.
    opened: Vec<(LocalName, Handle)>,
    /// The open tag whose content is not shown.
    unseen: Option<LocalName>,
    is_in_table_head: bool,
}

impl Reader {
    pub fn is_hiding(&self) -> bool {
        self.unseen.is_some()
    }

    pub fn is_in_table(&self) -> bool {
        self.opened.iter().any(|(name, _)| name == "table")
    }

    /// At the end of a block of Markdown. A tag that is left open hides or styles no more.
    pub fn end_block(&mut self, tree: &mut Builder) {
        self.unseen = None;
        let ends = |(name, _): &mut (LocalName, Handle)| match role(name) {
            Role::Element(Element::Struck | Element::CodeBlock) => false,
            Role::Element(element) => element.is_inline(),
            _ => true,
        };
        while let Some((_, handle)) = self.opened.pop_if(ends) {
            tree.close(handle);
        }
    }

    /// Adds what a tag is in a section's name.
    pub fn name(&self, tag: &Tag, tree: &mut Builder) {
        if !joins_words_in_names(&tag.name) {
            tree.name(" ");
        }
    }

    /// `link` is where its `href` leads. A tag within a line of Markdown starts no section.
    pub fn tag(&mut self, tag: &Tag, link: Option<Target>, is_inline: bool, tree: &mut Builder) {
        if self.is_hiding() {
            self.unseen.take_if(|name| tag.is_closing && *name == tag.name);
            return;
        }
        self.name(tag, tree);
        self.opened.retain(|(_, handle)| tree.is_open(*handle));
        if matches!(&*tag.name, "thead" | "tbody" | "table") {
            self.is_in_table_head = &tag.name == "thead" && !tag.is_closing;
        }
        let handle = match role(&tag.name) {
            Role::Element(element) if element.is_inline() && !tag.is_closing => {
                Some(tree.open(element))
            }
            Role::Element(element) if element.is_inline() => return self.close(&tag.name, tree),
            Role::Transparent | Role::Unknown if tag.is_closing => {
                if !is_known(&tag.name) || &tag.name == "br" {
                    tree.show(" ");
                }
                return self.close(&tag.name, tree);
            }
            Role::Transparent | Role::Unknown => self.other(tag, link, tree),
            _ if is_inline && tree.is_in_heading() => return tree.show(" "),
            Role::Edge => {
                if tree.is_in_heading() && &tag.name == "div" {
                    tree.close_leaf();
                }
                tree.leaf(Node::Edge);
                None
            }
            Role::Heading(_) if tag.is_closing => return tree.close_leaf(),
            _ if tag.is_closing => return self.close(&tag.name, tree),
            Role::Heading(_) if is_inline => Some(tree.open(Element::BoldHeading)),
            Role::Heading(level) => Some(tree.open_heading(level)),
            Role::Element(element) => Some(self.block(element, tag, tree)),
        };
        let name = tag.attribute("name").filter(|_| &tag.name == "a");
        name.into_iter().chain(tag.attribute("id")).for_each(|anchor| tree.anchor(anchor));
        self.opened.extend(handle.map(|handle| (tag.name.clone(), handle)));
        if tag.closes_itself() && handle.is_some() && !tree.is_in_heading() {
            self.close(&tag.name, tree);
        }
    }

    fn other(&mut self, tag: &Tag, link: Option<Target>, tree: &mut Builder) -> Option<Handle> {
        match &*tag.name {
            "a" => {
                self.close("a", tree);
                return link.map(|link| tree.open_link(link.kind, &link.address));
            }
            "span" | "font"
                if tag.attribute("style").is_some_and(|style| style.contains("line-through")) =>
            {
                return Some(tree.open(Element::Struck));
            }
            "br" => tree.leaf(Node::LineBreak),
            "hr" => tree.leaf(Node::Rule),
            "img" => {
                tree.show(" ");
                let image = tree.open(Element::Image);
                tree.show(tag.attribute("alt").unwrap_or_default());
                tree.close(image);
            }
            name if is_unseen(name) && !tag.closes_itself() => self.unseen = Some(tag.name.clone()),
            name if !is_known(name) => tree.show(" "),
            _ => {}
        }
        None
    }

    fn block(&mut self, element: Element, tag: &Tag, tree: &mut Builder) -> Handle {
        let more =
            |name, most: u8| (integer(tag, name).unwrap_or(1).clamp(1, most.into()) - 1) as u8;
        let element = match element {
            Element::List { start: Some(_), .. } => numbered_list(tag),
            Element::Item(_) => {
                self.close_sibling(&["li"], &["ul", "ol"], tree);
                Element::Item(integer(tag, "value"))
            }
            Element::Row { .. } | Element::Cell(_) if !self.is_in_table() => Element::Paragraph,
            Element::Row { .. } => {
                self.close_sibling(&["tr"], &["table"], tree);
                element
            }
            Element::Cell(_) => {
                self.close_sibling(&["td", "th"], &["table"], tree);
                if self.opened.last().is_some_and(|(name, _)| name == "table") {
                    self.opened.push(("tr".into(), tree.open(Element::Row { is_header: false })));
                }
                Element::Cell(Cell {
                    is_header: &tag.name == "th" || self.is_in_table_head,
                    alignment: match tag.attribute("align") {
                        Some("center") => Some(Alignment::Center),
                        Some("right") => Some(Alignment::Right),
                        _ => None,
                    },
                    more_columns: more("colspan", MAX_COLUMN_SPAN),
                    more_rows: more("rowspan", u8::MAX),
                })
            }
            Element::Label => {
                tree.close_leaf();
                let is_in_panel = matches!(tree.open_elements().next(), Some(Element::Panel(_)));
                if is_in_panel { element } else { Element::Paragraph }
            }
            element => element,
        };
        tree.open(element)
    }

    fn close(&mut self, name: &str, tree: &mut Builder) {
        self.close_sibling(&[name], &[], tree);
    }

    /// Closes the innermost element with one of the names, unless one of its parents is nearer.
    fn close_sibling(&mut self, names: &[&str], parents: &[&str], tree: &mut Builder) {
        let is_either = |name: &str| names.contains(&name) || parents.contains(&name);
        let nearest = self.opened.iter().rposition(|(name, _)| is_either(name));
        if let Some(depth) = nearest.filter(|&depth| names.contains(&&*self.opened[depth].0)) {
            tree.close(self.opened[depth].1);
            self.opened.truncate(depth);
        }
    }
}
