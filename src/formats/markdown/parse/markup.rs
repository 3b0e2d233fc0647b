//! The HTML in a Markdown document.

use std::ops::Range;

use memchr::memmem;

use super::Reader;
use crate::formats::html::{self, Tag, Token};
use crate::formats::markdown::payloads;
use crate::formats::tree::{Element, Node};
use crate::text::count_lines;

/// So far a tag within a line is searched for its closing tag.
const REACH_BYTES: usize = 2000;

impl Reader<'_> {
    /// `offset` is where it starts in the scanned text.
    pub fn html_block(&mut self, markup: &str, offset: usize) {
        self.tree.leaf(Node::Edge);
        // An entity can bring a line end that the source does not have.
        let last_line = count_lines(markup.trim_end());
        let mut reached = (0, offset);
        for (token, line) in html::tokenize(&payloads::shortened(markup)) {
            self.go_on_to(line, &mut reached);
            match token {
                Token::Tag(tag) => self.tag(&tag, None),
                Token::Text(_) if self.html.is_hiding() => {}
                Token::Text(text) => {
                    for (line, text) in (line..).zip(text.split_inclusive('\n')) {
                        self.go_on_to(line.min(last_line), &mut reached);
                        self.html_text(text);
                    }
                }
            }
        }
        self.html.end_block(&mut self.tree);
        if self.tree.is_in_heading() {
            self.tree.close_leaf();
        }
        self.tree.leaf(Node::Edge);
        self.follows_html = true;
    }

    pub fn inline_html(&mut self, markup: &str, bytes: Range<usize>) {
        let after = &self.scanned.text[bytes.end..];
        if let Some(tag) = Tag::bare(markup) {
            return self.tag(&tag, Some(after));
        }
        for (token, _) in html::tokenize(&payloads::shortened(markup)) {
            if let Token::Tag(tag) = token {
                self.tag(&tag, Some(after));
            }
        }
    }

    /// Moves to a line of a block, past the marks before it. `reached` is the last such line, with
    /// its offset.
    fn go_on_to(&mut self, line: u32, reached: &mut (u32, usize)) {
        while reached.0 < line
            && let Some((_, next)) = self.scanned.text[reached.1..].split_once('\n')
        {
            let content = next.trim_start_matches([' ', '\t', '>']);
            *reached = (reached.0 + 1, self.scanned.text.len() - content.len());
            self.marks_before(reached.1 + 1);
            self.tree.move_to(self.lines.at(reached.1));
        }
    }

    /// Most site generators read the Markdown between tags, so its signs are not shown.
    fn html_text(&mut self, line: &str) {
        let is_code = |element| matches!(element, Element::Code | Element::CodeBlock);
        let is_markdown = ["**", "](", "`", "~~"].iter().any(|sign| line.contains(sign))
            && !self.tree.is_in_heading()
            && !self.tree.open_elements().any(is_code);
        if is_markdown { self.inline_markdown(line, Self::prose) } else { self.prose(line) }
    }

    /// `after` is what follows a tag that stands within a line.
    fn tag(&mut self, tag: &Tag, after: Option<&str>) {
        if !self.html.is_hiding() && self.is_only_named(tag, after) {
            self.html.name(tag, &mut self.tree);
            return self.unnamed_prose(tag.written);
        }
        let [link, file] = ["href", "src"]
            .map(|name| tag.attribute(name).and_then(|address| self.target(address.trim())));
        let before = self.tree.node_count();
        self.html.tag(tag, link, after.is_some(), &mut self.tree);
        self.tree.set_image_file(before, file.as_ref());
    }

    /// `<your-name>` and "the <style> tag" are prose, which would vanish or hide all that follows.
    fn is_only_named(&self, tag: &Tag, after: Option<&str>) -> bool {
        let has_values = tag.written.contains('=') && !html::is_unseen(&tag.name);
        if tag.is_closing || tag.closes_itself() || has_values || !html::needs_closing(&tag.name) {
            return false;
        }
        match after {
            None if html::is_known(&tag.name) || html::is_unseen(&tag.name) => false,
            Some(after) if !html::is_known(&tag.name) && !tag.written.contains('=') => {
                let near = &after.as_bytes()[..after.len().min(REACH_BYTES)];
                let paragraph = &near[..memmem::find(near, b"\n\n").unwrap_or(near.len())];
                let name = tag.written[1..].split([' ', '>']).next().unwrap_or_default();
                memmem::find(paragraph, format!("</{name}").as_bytes()).is_none()
            }
            _ => !self.closers.has(&self.scanned.text, &tag.name),
        }
    }
}
