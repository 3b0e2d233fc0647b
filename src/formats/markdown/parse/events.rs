//! What each of the parser's events is in the tree.

use std::ops::Range;

use pulldown_cmark::{self as cmark, CodeBlockKind, Event, LinkType, Tag, TagEnd};

use super::Reader;
use crate::formats::markdown::dialects::{self, Words};
use crate::formats::tree::{Alignment, Cell, Element, Handle, LinkKind, Node, Panel, Target};
use crate::model::path;

pub enum Within {
    Prose,
    /// One that shows its target, such as `[[Page#Heading]]`.
    WikiLink,
    Code {
        shows_markdown: bool,
    },
    /// With its offset, and what has been seen of it.
    Html(usize, String),
}

#[derive(Default)]
pub struct Table {
    alignments: Vec<cmark::Alignment>,
    is_in_head: bool,
    column: usize,
}

impl Reader<'_> {
    pub fn event(&mut self, event: Event, bytes: Range<usize>) {
        if let Event::End(tag) = event {
            return self.end(tag, bytes);
        }
        if !matches!(self.within, Within::Html(..) | Within::Code { .. }) {
            self.marks_before(bytes.start + 1);
        }
        if !matches!(self.within, Within::Html(..)) {
            self.tree.move_to(self.lines.at(bytes.start));
        }
        match event {
            Event::Start(tag) => {
                let handle = self.start(tag, bytes);
                self.started.push(handle);
            }
            Event::Text(text) | Event::Html(text) => self.content(&text),
            Event::InlineHtml(tag) => self.inline_html(&tag, bytes),
            _ if self.html.is_hiding() => {}
            Event::Code(code) => {
                let handle = self.tree.open(Element::Code);
                self.code(&code);
                self.tree.close(handle);
            }
            Event::SoftBreak | Event::HardBreak => {
                let goes_on = self.scanned.text[bytes.end..].starts_with(char::is_lowercase);
                if goes_on || !self.tree.split_after_bold_line() {
                    self.tree.text(" ");
                    if event == Event::HardBreak {
                        self.tree.leaf(Node::LineBreak);
                    }
                }
            }
            Event::Rule => {
                self.tree.close_leaf();
                self.tree.leaf(Node::Rule);
            }
            Event::TaskListMarker(is_done) => self.tree.leaf(Node::Task { is_done }),
            Event::FootnoteReference(name) => {
                let number = self.footnote(&name);
                self.tree.leaf(Node::FootnoteReference(number));
            }
            _ => {}
        }
    }

    fn content(&mut self, text: &str) {
        match &mut self.within {
            Within::Html(_, markup) => markup.push_str(text),
            _ if self.html.is_hiding() => {}
            Within::WikiLink => {
                self.prose(&text.trim_start_matches('#').replace("#^", "#").replace('#', " > "))
            }
            Within::Code { shows_markdown: false } => {
                self.code(&dialects::without_link_targets(text))
            }
            Within::Code { shows_markdown: true } => self.code(text),
            Within::Prose => self.prose(text),
        }
    }

    fn start(&mut self, tag: Tag, bytes: Range<usize>) -> Handle {
        let follows_html = std::mem::take(&mut self.follows_html);
        let written = &self.scanned.text[bytes.clone()];
        let element = match tag {
            Tag::Paragraph => Element::Paragraph,
            Tag::Heading { .. } if self.was_fenced(bytes.start) => Element::BoldHeading,
            Tag::Heading { level, .. } => return self.tree.open_heading(level as u8),
            Tag::HtmlBlock => return self.start_html(bytes.start),
            // A blank line ends a block of HTML, and what is indented after it is parsed as code.
            Tag::CodeBlock(CodeBlockKind::Indented)
                if follows_html
                    && (self.html.is_in_table() || written.trim_start().starts_with('<')) =>
            {
                return self.start_html(bytes.start);
            }
            Tag::CodeBlock(CodeBlockKind::Indented) => return self.start_code(""),
            Tag::CodeBlock(CodeBlockKind::Fenced(info)) => return self.start_code(&info),
            Tag::BlockQuote(_) => Element::Quote,
            Tag::List(start) => Element::list(start.map(|start| start as i32)),
            Tag::Item => Element::Item(None),
            Tag::FootnoteDefinition(name) => Element::Footnote(self.footnote(&name)),
            Tag::Table(alignments) => {
                self.table.alignments = alignments;
                Element::Table
            }
            Tag::TableHead | Tag::TableRow => {
                (self.table.is_in_head, self.table.column) = (tag == Tag::TableHead, 0);
                Element::Row { is_header: self.table.is_in_head }
            }
            Tag::TableCell => Element::Cell(self.table.next_cell()),
            Tag::Emphasis => Element::Emphasis,
            Tag::Strong => Element::Strong,
            Tag::Strikethrough if written.starts_with("~~") => Element::Struck,
            // One tilde may as well mean "about", a range or a subscript.
            Tag::Strikethrough => {
                self.tree.show("~");
                return Handle::default();
            }
            Tag::Link { link_type, dest_url, .. } => return self.start_link(link_type, &dest_url),
            Tag::Image { link_type, dest_url, .. } => {
                return self.start_image(link_type, &dest_url, written);
            }
            _ => return Handle::default(),
        };
        self.tree.open(element)
    }

    fn end(&mut self, tag: TagEnd, bytes: Range<usize>) {
        match tag {
            TagEnd::HtmlBlock | TagEnd::CodeBlock => {
                if let Within::Html(offset, markup) =
                    std::mem::replace(&mut self.within, Within::Prose)
                {
                    self.html_block(&markup, offset);
                }
            }
            TagEnd::Paragraph | TagEnd::Heading(_) | TagEnd::Item | TagEnd::TableCell => {
                let is_heading = matches!(tag, TagEnd::Heading(_));
                self.tree.take_anchor(|text| dialects::anchor_at_end(text, is_heading));
                if tag == TagEnd::Paragraph {
                    self.marks_before(bytes.end);
                }
                self.html.end_block(&mut self.tree);
            }
            TagEnd::BlockQuote(_) => self.marks_before(bytes.end),
            TagEnd::Link => self.within = Within::Prose,
            TagEnd::Image => (self.within, self.unnamed) = (Within::Prose, self.unnamed - 1),
            TagEnd::Strikethrough if !self.scanned.text[bytes].starts_with("~~") => {
                self.tree.show("~")
            }
            _ => {}
        }
        self.tree.close(self.started.pop().unwrap_or_default());
    }

    fn was_fenced(&self, offset: usize) -> bool {
        let unfenced = &self.scanned.unfenced;
        let next = unfenced.get(unfenced.partition_point(|range| range.end <= offset));
        next.is_some_and(|range| range.contains(&offset))
    }

    fn start_html(&mut self, offset: usize) -> Handle {
        self.within = Within::Html(offset, String::new());
        Handle::default()
    }

    fn start_code(&mut self, info: &str) -> Handle {
        let shows_markdown = info.starts_with("md") || info.starts_with("markdown");
        let title = info.contains(['=', ' ']).then(|| dialects::code_title(info)).flatten();
        let panel = title.map(|title| {
            let panel = self.tree.open(Element::Panel(Panel::Titled));
            self.tree.open(Element::Label);
            self.code(&title);
            panel
        });
        self.within = Within::Code { shows_markdown };
        let code = self.tree.open(Element::CodeBlock);
        panel.unwrap_or(code)
    }

    pub fn start_link(&mut self, link_type: LinkType, written: &str) -> Handle {
        match link_type {
            LinkType::Email => self.tree.open_link(LinkKind::Url, &format!("mailto:{written}")),
            LinkType::WikiLink { has_pothole } => {
                if !has_pothole {
                    self.within = Within::WikiLink;
                }
                // In a table, the bar before the link's text is escaped.
                self.tree.open_link(LinkKind::Name, written.trim_end_matches(['\\', ' ']))
            }
            _ if !self.scanned.has_placeholders => self.tree.open_link(LinkKind::Url, written),
            _ => match self.target(written) {
                Some(target) => self.tree.open_link(target.kind, &target.address),
                None => Handle::default(),
            },
        }
    }

    /// A note that is embedded is a link to that note, which not every reader may see.
    fn start_image(&mut self, link_type: LinkType, address: &str, written: &str) -> Handle {
        self.unnamed += 1;
        let file = address.split('#').next().unwrap_or(address).trim_end_matches(['\\', ' ']);
        let is_wiki = matches!(link_type, LinkType::WikiLink { .. });
        let is_note = path::is_markdown(file) || is_wiki && !path::has_file_extension(file);
        let handle = match is_note {
            true => self.start_link(link_type, address),
            false if is_wiki => self.tree.open_image(Some(&Target::new(LinkKind::Name, file))),
            false => self.open_image(address),
        };
        if written.starts_with("![]")
            && !address.starts_with("data:")
            && !self.scanned.has_placeholders
        {
            self.words(&Words::new(path::file_name(address)));
        }
        handle
    }

    fn footnote(&mut self, name: &str) -> u32 {
        let next = self.footnotes.len() as u32 + 1;
        *self.footnotes.entry(name.to_lowercase()).or_insert(next)
    }
}

impl Table {
    fn next_cell(&mut self) -> Cell {
        let alignment = match self.alignments.get(self.column) {
            Some(cmark::Alignment::Left) => Some(Alignment::Left),
            Some(cmark::Alignment::Center) => Some(Alignment::Center),
            Some(cmark::Alignment::Right) => Some(Alignment::Right),
            Some(cmark::Alignment::None) | None => None,
        };
        self.column += 1;
        Cell { is_header: self.is_in_head, alignment, ..Cell::default() }
    }
}
