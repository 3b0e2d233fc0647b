//! From the parser's events to HTML that has yet to be sanitized.

use std::iter::{Peekable, Zip};
use std::ops::{Range, RangeFrom};
use std::{slice, str};

use foldhash::HashMap;
use pulldown_cmark::{CowStr, Event, Tag, TagEnd};

use super::lines::Lines;
use super::sanitize::{self, Seal};
use super::table::Table;
use super::{Markdown, Section, dialects, html, links};
use crate::model::path;

/// Parsing HTML takes time by the square of its depth.
const MAX_DEPTH: usize = 64;

/// What becomes of the HTML that a document's author wrote.
#[derive(Clone, Copy)]
pub enum OwnHtml {
    Rendered,
    AsText,
}

pub struct Writer<'a> {
    events: Vec<Event<'a>>,
    seal: &'a Seal,
    lines: Lines<'a>,
    /// The body's lines as the author wrote them, from the first that has not been passed.
    written: Peekable<Zip<RangeFrom<u32>, str::Lines<'a>>>,
    /// Those that have no anchor yet.
    sections: Peekable<slice::Iter<'a, Section>>,
    footnotes: HashMap<String, usize>,
    depth: usize,
    table: Table,
    own_html: OwnHtml,
}

impl<'a> Writer<'a> {
    pub fn new(
        markdown: &Markdown<'a>,
        sections: &'a [Section],
        lines: Lines<'a>,
        seal: &'a Seal,
        own_html: OwnHtml,
    ) -> Self {
        Self {
            events: Vec::new(),
            seal,
            lines,
            written: (markdown.body_line..).zip(markdown.body.lines()).peekable(),
            sections: sections.iter().peekable(),
            footnotes: HashMap::default(),
            depth: 0,
            table: Table::default(),
            own_html,
        }
    }

    pub fn event(&mut self, event: Event<'a>, bytes: Range<usize>) {
        let seal = self.seal;
        match event {
            Event::Start(tag) => {
                self.depth += 1;
                if self.depth <= MAX_DEPTH {
                    self.start(tag, bytes);
                }
            }
            Event::End(tag) => {
                if self.depth <= MAX_DEPTH {
                    self.end(tag);
                }
                self.depth = self.depth.saturating_sub(1);
            }
            Event::InlineHtml(tag) if self.is_only_named(&tag, bytes.start) => {
                self.events.push(Event::Text(tag))
            }
            Event::Html(markup) | Event::InlineHtml(markup) => {
                let line = self.lines.at(bytes.start);
                self.anchor_sections_before(line + 1);
                self.events.push(match self.own_html {
                    OwnHtml::Rendered => Event::Html(markup),
                    OwnHtml::AsText => Event::Text(markup),
                });
            }
            Event::TaskListMarker(is_done) => {
                let (class, sign) = if is_done { ("task done", '☑') } else { ("task", '☐') };
                self.markup(format!(r#"<span class="{seal}{class}">{sign}</span>"#));
            }
            Event::FootnoteReference(name) => {
                let number = self.footnote(&name);
                self.markup(format!(
                    r##"<sup><a href="{seal}#_note-{number}">{number}</a></sup>"##
                ));
            }
            event => self.events.push(event),
        }
    }

    pub fn finish(mut self) -> String {
        self.anchor_sections_before(u32::MAX);
        let mut html = String::new();
        pulldown_cmark::html::push_html(&mut html, self.events.into_iter());
        html
    }

    fn start(&mut self, tag: Tag<'a>, bytes: Range<usize>) {
        let (seal, line) = (self.seal, self.lines.at(bytes.start));
        self.anchor_sections_before(line);
        match tag {
            Tag::Heading { level, classes, attrs, .. } => {
                let section = self.sections.next_if(|section| section.line == line);
                let id = section.map(|section| format!("{seal}{}", section.name).into());
                self.events.push(Event::Start(Tag::Heading { level, id, classes, attrs }));
            }
            Tag::Link { link_type, dest_url, title, id } => {
                let dest_url = links::target(link_type, dest_url);
                self.events.push(Event::Start(Tag::Link { link_type, dest_url, title, id }));
            }
            Tag::Image { dest_url, .. } => {
                self.markup(format!(r#"<span class="{seal}image">"#));
                if self.lines.text[bytes].starts_with("![]") {
                    self.events.push(Event::Text(path::file_name(&dest_url).to_owned().into()));
                }
            }
            Tag::BlockQuote(_) if let Some(kind) = self.alert_on(line) => {
                let kind = kind.to_ascii_lowercase();
                let label = kind[..1].to_ascii_uppercase() + &kind[1..];
                self.markup(format!(
                    r#"<blockquote class="{seal}alert alert-{kind}"><p class="{seal}label">{label}</p>"#
                ));
            }
            Tag::FootnoteDefinition(name) => {
                let number = self.footnote(&name);
                self.markup(format!(
                    r#"<div class="{seal}footnote" id="{seal}_note-{number}"><sup>{number}</sup>"#
                ));
            }
            Tag::Table(alignments) => {
                self.table = Table::new(alignments);
                self.events.push(Event::Start(Tag::Table(Vec::new())));
            }
            Tag::TableCell => self.table.start_cell(&mut self.events),
            tag => self.events.push(Event::Start(tag)),
        }
    }

    fn end(&mut self, tag: TagEnd) {
        if let (TagEnd::Heading(_) | TagEnd::Paragraph, Some(Event::Text(text))) =
            (tag, self.events.last_mut())
        {
            let shown = dialects::without_anchor(text, tag != TagEnd::Paragraph);
            if shown.len() < text.len() {
                *text = shown.to_owned().into();
            }
        }
        match tag {
            TagEnd::Image => self.events.push(Event::Html("</span>".into())),
            TagEnd::TableCell => self.table.end_cell(&mut self.events),
            TagEnd::TableHead | TagEnd::TableRow => {
                self.table.end_row(&mut self.events);
                self.events.push(Event::End(tag));
            }
            tag => self.events.push(Event::End(tag)),
        }
    }

    fn markup(&mut self, html: String) {
        self.events.push(Event::Html(CowStr::from(html)));
    }

    /// A heading that is written in HTML gets its anchor from an element before it.
    fn anchor_sections_before(&mut self, line: u32) {
        while let Some(section) = self.sections.next_if(|section| section.line < line) {
            self.markup(format!(r#"<span id="{}{}"></span>"#, self.seal, section.name));
        }
    }

    /// `<your-name>` and "the <style> tag" are prose, which would vanish or hide all that follows.
    fn is_only_named(&self, tag: &str, at: usize) -> bool {
        let name = html::tag_name(tag);
        let is_bare_opener = !(name.is_empty() || tag.starts_with("</") || tag.contains('='));
        is_bare_opener
            && !sanitize::allows(name)
            && !html::is_closed_soon(&self.lines.text[at..], name)
    }

    /// The parser never sees an alert's mark. Each line gives its own once.
    fn alert_on(&mut self, line: u32) -> Option<&'a str> {
        while self.written.next_if(|(number, _)| *number < line).is_some() {}
        dialects::alert_kind(self.written.next_if(|(number, _)| *number == line)?.1)
    }

    fn footnote(&mut self, name: &str) -> usize {
        let next = self.footnotes.len() + 1;
        *self.footnotes.entry(name.to_lowercase()).or_insert(next)
    }
}
