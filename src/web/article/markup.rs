//! The HTML of each node.

use foldhash::HashMap;
use html_escape::{encode_double_quoted_attribute as encode_attribute, encode_text_to_string};

use super::Passage;
use crate::formats::tree::{
    Alignment, Cell, Element, Node, Numbering, Numerals, Order, Panel, Target, Tone, Tree,
};
use crate::text::clip;
use crate::web::writing::Writing;

/// It does not tell a hidden document from a missing one.
const DEAD_LINK: &str = "This link leads to nothing that can be shown here";
const MAX_ADDRESS_CHARACTERS: usize = 200;
/// A block's direction is told from no more of it than this.
const SAMPLE_NODES: usize = 64;
const SAMPLE_BYTES: usize = 1000;

/// What a document's HTML depends on beside its tree.
pub struct Setting<'a> {
    /// Gives where a link leads, if anywhere.
    pub link: &'a dyn Fn(&Target) -> Option<String>,
    /// Gives the address of the image at a node, if it can be shown.
    pub picture: &'a mut dyn FnMut(usize) -> Option<String>,
    /// Gives the address of another part.
    pub part: &'a dyn Fn(usize) -> String,
    pub passage: Option<&'a Passage>,
    pub writing: Writing,
}

pub struct Writer<'a, 'b> {
    pub tree: &'a Tree,
    pub setting: &'a mut Setting<'b>,
    /// The footnotes that stand in other parts, with those parts.
    pub notes_elsewhere: HashMap<u32, usize>,
    pub html: String,
    /// Outermost first.
    pub opened: Vec<Element>,
}

impl Writer<'_, '_> {
    /// `place` is the node's among the tree's.
    pub fn node(&mut self, node: Node, place: usize) {
        match node {
            Node::Open(element) => self.open(element, place),
            Node::Close(_) => self.close(),
            Node::Text(text) => self.text_at(self.tree.string(text), place),
            Node::LineBreak => self.html += "<br>",
            Node::Edge if self.opened.last().is_some_and(|&element| is_line(element)) => {
                self.html += " "
            }
            Node::Edge => self.html += "<div></div>",
            Node::Rule => self.html += "<hr>",
            Node::Task { is_done: true } => self.html += r#"<span class="task done">☑</span>"#,
            Node::Task { is_done: false } => self.html += r#"<span class="task">☐</span>"#,
            Node::Anchor(_) => {}
            Node::FootnoteReference(number) => {
                let part = self.notes_elsewhere.get(&number).map(|&part| (self.setting.part)(part));
                let part = encode_attribute(part.as_deref().unwrap_or_default());
                self.html += &format!(r#"<sup><a href="{part}#_note-{number}">{number}</a></sup>"#)
            }
        }
    }

    pub fn close(&mut self) {
        if let Some(element) = self.opened.pop() {
            self.html.extend(["</", self.name(element), ">"]);
        }
    }

    fn open(&mut self, element: Element, place: usize) {
        let attributes = match element {
            Element::Link(kind, address) => {
                let tag = self.link(&Target::new(kind, self.tree.string(address)));
                self.opened.push(element);
                return self.html += &tag;
            }
            Element::Heading { section, .. } => {
                format!(r#" id="{}""#, self.tree.section_name(section as usize))
            }
            Element::List { start: Some(start), numbering, .. } => {
                list_attributes(start, numbering)
            }
            Element::Item(Some(number)) => format!(r#" value="{number}""#),
            Element::Cell(cell) => cell_attributes(cell),
            Element::Panel(Panel::Callout(tone)) => {
                format!(r#" class="alert {}""#, class(tone))
            }
            Element::Panel(Panel::Titled) => r#" class="panel""#.to_owned(),
            Element::Label => r#" class="label""#.to_owned(),
            Element::Image => match (self.setting.picture)(place) {
                Some(address) => {
                    let words = self.words_in(place);
                    let (source, words) = (encode_attribute(&address), encode_attribute(&words));
                    self.html += &format!(r#"<img src="{source}" alt="{words}" loading="lazy">"#);
                    " hidden".to_owned()
                }
                None => r#" class="image""#.to_owned(),
            },
            Element::Footnote(number) => format!(r#" class="footnote" id="_note-{number}""#),
            _ => String::new(),
        };
        let direction = self.direction(element, place);
        self.html.extend(["<", self.name(element), &attributes, direction, ">"]);
        if let Element::Footnote(number) = element {
            self.html += &format!("<sup>{number}</sup>");
        }
        self.opened.push(element);
    }

    /// The attribute, for a block of a document that has words of both directions.
    fn direction(&self, element: Element, place: usize) -> &'static str {
        let follows_outer = matches!(element, Element::Item(_) | Element::Row { .. });
        let writing = self.setting.writing;
        if !writing.is_mixed || element.is_inline() || follows_outer {
            return "";
        }
        match writing.direction_of(&self.words_in(place)) {
            "rtl" if element != Element::CodeBlock => r#" dir="rtl""#,
            _ => r#" dir="ltr""#,
        }
    }

    /// The first words in the element that opens at a place.
    fn words_in(&self, place: usize) -> String {
        let (mut words, mut depth) = (String::new(), 0);
        for &(node, _) in self.tree.nodes()[place..].iter().take(SAMPLE_NODES) {
            match node {
                Node::Open(_) => depth += 1,
                Node::Close(_) if depth <= 1 => break,
                Node::Close(_) => depth -= 1,
                Node::Text(text) if words.is_empty() => words += self.tree.string(text),
                Node::Text(text) if words.len() < SAMPLE_BYTES => {
                    words.extend([" ", self.tree.string(text)])
                }
                _ => {}
            }
        }
        words
    }

    /// Of an element that stands in those that are open.
    fn name(&self, element: Element) -> &'static str {
        match element {
            Element::Label if self.opened.last() == Some(&Element::Panel(Panel::Details)) => {
                "summary"
            }
            Element::Paragraph | Element::BoldHeading | Element::Label => "p",
            Element::Heading { level, .. } => {
                ["h1", "h2", "h3", "h4", "h5", "h6"][usize::from(level - 1)]
            }
            Element::CodeBlock => "pre",
            Element::Quote | Element::Panel(Panel::Callout(_)) => "blockquote",
            Element::List { start: Some(_), .. } => "ol",
            Element::List { start: None, .. } => "ul",
            Element::Item(_) => "li",
            Element::Table => "table",
            Element::Row { .. } => "tr",
            Element::Cell(Cell { is_header: true, .. }) => "th",
            Element::Cell(_) => "td",
            Element::Panel(Panel::Details) => "details",
            Element::Panel(Panel::Titled) | Element::Footnote(_) => "section",
            Element::Emphasis => "em",
            Element::Strong => "strong",
            Element::Struck => "del",
            Element::Marked => "u",
            Element::Code => "code",
            Element::Superscript => "sup",
            Element::Subscript => "sub",
            Element::Link(..) => "a",
            Element::Image => "span",
        }
    }

    fn link(&self, target: &Target) -> String {
        match (self.setting.link)(target) {
            Some(address) => format!(r#"<a href="{}">"#, encode_attribute(&address)),
            None => {
                let written = encode_attribute(clip(&target.address, MAX_ADDRESS_CHARACTERS));
                format!(r#"<a class="dead" title="{DEAD_LINK}: {written}">"#)
            }
        }
    }

    /// What lies in the passage is highlighted.
    fn text_at(&mut self, text: &str, place: usize) {
        let is_here =
            |Passage { extent, .. }: &&Passage| (extent.start.0..=extent.end.0).contains(&place);
        let Some(Passage { extent, highlighter }) = self.setting.passage.filter(is_here) else {
            return self.text(text);
        };
        let start = if extent.start.0 == place { extent.start.1 } else { 0 };
        let end = if extent.end.0 == place { extent.end.1 } else { text.len() };
        self.text(&text[..start]);
        // A table may hold blanks between its cells, but no element.
        if text[start..end].trim_ascii().is_empty() {
            return self.text(&text[start..]);
        }
        let id = if extent.start.0 == place { r#" id="_passage""# } else { "" };
        self.html.extend([r#"<span class="passage""#, id, ">"]);
        for (piece, is_match) in highlighter.split(&text[start..end]) {
            self.html += if is_match { "<mark>" } else { "" };
            encode_text_to_string(piece, &mut self.html);
            self.html += if is_match { "</mark>" } else { "" };
        }
        self.html += "</span>";
        self.text(&text[end..]);
    }

    /// A web address in prose is a link.
    fn text(&mut self, mut text: &str) {
        let is_verbatim = |element: &Element| {
            matches!(
                element,
                Element::Code | Element::CodeBlock | Element::Link(..) | Element::Image
            )
        };
        let is_prose = !self.opened.iter().any(is_verbatim);
        while is_prose && let Some((before, address, after)) = split_at_address(text) {
            encode_text_to_string(before, &mut self.html);
            self.html.extend([r#"<a href=""#, &encode_attribute(address), r#"">"#]);
            encode_text_to_string(address, &mut self.html);
            self.html += "</a>";
            text = after;
        }
        encode_text_to_string(text, &mut self.html);
    }
}

/// Whether a browser would end the element at a block in it.
fn is_line(element: Element) -> bool {
    matches!(
        element,
        Element::Paragraph
            | Element::BoldHeading
            | Element::Label
            | Element::Table
            | Element::Row { .. }
    )
}

fn class(tone: Tone) -> &'static str {
    match tone {
        Tone::Note => "alert-note",
        Tone::Tip => "alert-tip",
        Tone::Important => "alert-important",
        Tone::Warning => "alert-warning",
        Tone::Danger => "alert-danger",
    }
}

fn list_attributes(start: i32, Numbering { numerals, order }: Numbering) -> String {
    let numerals = match numerals {
        Numerals::Decimal => "",
        Numerals::LowerAlpha => r#" type="a""#,
        Numerals::UpperAlpha => r#" type="A""#,
        Numerals::LowerRoman => r#" type="i""#,
        Numerals::UpperRoman => r#" type="I""#,
    };
    let order = if order == Order::Up { "" } else { " reversed" };
    format!(r#" start="{start}"{numerals}{order}"#)
}

fn cell_attributes(cell: Cell) -> String {
    let alignment = cell.alignment.map(|alignment| match alignment {
        Alignment::Left => r#" align="left""#.to_owned(),
        Alignment::Center => r#" align="center""#.to_owned(),
        Alignment::Right => r#" align="right""#.to_owned(),
    });
    let span = |name, more: u8| (more > 0).then(|| format!(r#" {name}="{}""#, u32::from(more) + 1));
    [alignment, span("colspan", cell.more_columns), span("rowspan", cell.more_rows)]
        .into_iter()
        .flatten()
        .collect()
}

/// The sentence's own punctuation is no part of the address.
fn split_at_address(text: &str) -> Option<(&str, &str, &str)> {
    let has_host = |rest: &str| {
        let host = rest.strip_prefix("https://").or(rest.strip_prefix("http://"));
        host.is_some_and(|host| host.starts_with(char::is_alphanumeric))
    };
    let (before, rest) =
        text.split_at(text.match_indices("http").find(|(at, _)| has_host(&text[*at..]))?.0);
    let mut depth = 0;
    let ends = |c: char| {
        depth += i32::from(matches!(c, '(' | '[')) - i32::from(matches!(c, ')' | ']'));
        depth < 0
            || c.is_whitespace()
            || "<>\"".contains(c)
            || !c.is_ascii() && !c.is_alphanumeric()
    };
    let address = rest[..rest.find(ends).unwrap_or(rest.len())]
        .trim_end_matches(['.', ',', ':', ';', '!', '?', '\'']);
    Some((before, address, &rest[address.len()..]))
}
