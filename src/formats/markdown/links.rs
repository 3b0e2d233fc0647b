//! The links that a document's author wrote.

use pulldown_cmark::{CowStr, Event, LinkType, Parser, Tag};

use super::lines::{self, Lines};
use super::render::{OPTIONS, PIECE_BYTES};
use super::{Markdown, html};
use crate::text::{clip, count_lines};

/// Stands before the target of `[[Page]]`, which is a name and not a path.
pub const WIKI_SCHEME: &str = "wiki:";
/// So much of a line with a site generator's tags is searched for each of its links.
const MAX_LINE_CHARACTERS: usize = 2000;

pub struct Link {
    pub target: Box<str>,
    /// In the file, from 1.
    pub line: u32,
}

impl Markdown<'_> {
    /// In order. Those in code and comments are none, nor those that a site generator completes.
    pub fn links(&self) -> Vec<Link> {
        let source = self.source();
        let mut links = Vec::new();
        let (mut rest, mut line) = (&*source, self.body_line);
        while !rest.is_empty() {
            let (piece, after) = rest.split_at(lines::up_to(rest, PIECE_BYTES).len());
            collect(piece, line, &mut links);
            (rest, line) = (after, line + count_lines(piece));
        }
        if source != self.body {
            let has_tags = |line: &&str| line.contains("{{") || line.contains("{%");
            let templated: Vec<_> =
                self.body.lines().map(|line| Some(line).filter(has_tags)).collect();
            links.retain(|link| {
                let line = templated.get((link.line - self.body_line) as usize).copied().flatten();
                line.is_none_or(|line| {
                    clip(line, MAX_LINE_CHARACTERS).contains(&format!("({})", link.target))
                })
            });
        }
        links
    }
}

fn collect(text: &str, first_line: u32, links: &mut Vec<Link>) {
    let mut lines = Lines::new(text, first_line);
    for (event, range) in Parser::new_ext(text, OPTIONS).into_offset_iter() {
        let mut add =
            |target: &str| links.push(Link { target: target.into(), line: lines.at(range.start) });
        match event {
            Event::Start(Tag::Link { link_type: LinkType::Email, .. }) => {}
            Event::Start(Tag::Link { link_type, dest_url, .. }) => {
                add(&target(link_type, dest_url))
            }
            Event::Html(markup) | Event::InlineHtml(markup) => {
                for (_, href) in html::attribute_values(&markup, "href") {
                    add(&html_escape::decode_html_entities(href));
                }
            }
            _ => {}
        }
    }
}

pub(super) fn target(link_type: LinkType, written: CowStr) -> CowStr {
    match link_type {
        LinkType::WikiLink { .. } if !written.starts_with('#') => {
            // In a table, the bar before the link's text is escaped.
            format!("{WIKI_SCHEME}{}", written.trim_end_matches('\\')).into()
        }
        _ => written,
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn links_are_found_with_their_lines() {
        let text = "---\na: b\n---\n[a](a.md) `[no](code.md)` ![no](image.md)\n<!-- [no](x.md) -->\n\n\
            [b][r] [[Page|c]]\n<a href=\"d&amp;e.md\">d</a>\n[no]({{ base }}/x.md) [f](f.md)\n\n[r]: b.md\n";
        let links = Markdown::new(text, "a.md").links();
        let links: Vec<_> = links.iter().map(|link| (link.line, &*link.target)).collect();
        assert_eq!(links, [(4, "a.md"), (7, "b.md"), (7, "wiki:Page"), (8, "d&e.md"), (9, "f.md")]);
    }
}
