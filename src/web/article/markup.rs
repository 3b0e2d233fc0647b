//! The HTML of each node.

use html_escape::{encode_double_quoted_attribute as encode_attribute, encode_text_to_string};

use crate::formats::tree::{Alignment, Cell, Element, Node, Panel, Target, Tone, Tree};
use crate::text::clip;

/// It does not tell a hidden document from a missing one.
const DEAD_LINK: &str = "This link leads to nothing that can be shown here";
const MAX_ADDRESS_CHARACTERS: usize = 200;

pub struct Writer<'a> {
    pub tree: &'a Tree,
    /// Gives where a link leads, if anywhere.
    pub address: &'a dyn Fn(&Target) -> Option<String>,
    pub html: String,
    /// Outermost first.
    pub opened: Vec<Element>,
}

impl Writer<'_> {
    pub fn node(&mut self, node: Node) {
        match node {
            Node::Open(element) => self.open(element),
            Node::Close(_) => self.close(),
            Node::Text(text) => self.text(self.tree.string(text)),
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
                self.html += &format!(r##"<sup><a href="#_note-{number}">{number}</a></sup>"##)
            }
        }
    }

    pub fn close(&mut self) {
        if let Some(element) = self.opened.pop() {
            self.html.extend(["</", self.name(element), ">"]);
        }
    }

    fn open(&mut self, element: Element) {
        let attributes = match element {
            Element::Link(kind, address) => {
                let tag = self.link(&Target::new(kind, self.tree.string(address)));
                self.opened.push(element);
                return self.html += &tag;
            }
            Element::Heading { section, .. } => {
                format!(r#" id="{}""#, self.tree.section_name(section as usize))
            }
            Element::List { start: Some(start), .. } => format!(r#" dir="auto" start="{start}""#),
            Element::List { .. } | Element::Quote | Element::Table => r#" dir="auto""#.to_owned(),
            Element::Cell(cell) => cell_attributes(cell),
            Element::Panel(Panel::Callout(tone)) => {
                format!(r#" dir="auto" class="alert {}""#, class(tone))
            }
            Element::Panel(Panel::Titled) => r#" class="panel""#.to_owned(),
            Element::Label => r#" class="label""#.to_owned(),
            Element::Image => r#" class="image""#.to_owned(),
            Element::Footnote(number) => format!(r#" class="footnote" id="_note-{number}""#),
            _ => String::new(),
        };
        self.html.extend(["<", self.name(element), &attributes, ">"]);
        if let Element::Footnote(number) = element {
            self.html += &format!("<sup>{number}</sup>");
        }
        self.opened.push(element);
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
            Element::Item => "li",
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
        match (self.address)(target) {
            Some(address) => format!(r#"<a href="{}">"#, encode_attribute(&address)),
            None => {
                let written = encode_attribute(clip(&target.address, MAX_ADDRESS_CHARACTERS));
                format!(r#"<a class="dead" title="{DEAD_LINK}: {written}">"#)
            }
        }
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
