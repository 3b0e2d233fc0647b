//! A document cut into parts that a browser shows at once. Nearly every document is one part.

use std::borrow::Cow;
use std::ops::Range;

use pulldown_cmark::{Event, Parser, Tag, TagEnd, TextMergeWithOffset};

use super::hypertext::{OwnHtml, Writer};
use super::lines::{self, Lines};
use super::render::{OPTIONS, PIECE_BYTES};
use super::sanitize::{self, Seal};
use super::{Markdown, Section, cost};
use crate::text::count_lines;

const PART_BYTES: usize = 64 << 10;

pub struct Parts<'a> {
    markdown: &'a Markdown<'a>,
    sections: &'a [Section],
    /// The body without what a site generator would remove.
    source: Cow<'a, str>,
    /// Never empty.
    parts: Vec<Part>,
}

struct Part {
    bytes: Range<usize>,
    first_line: u32,
    /// The places in the outline of the sections that start in it.
    sections: Range<usize>,
}

impl<'a> Parts<'a> {
    pub fn new(markdown: &'a Markdown<'a>, sections: &'a [Section]) -> Self {
        let source = markdown.source();
        let mut parts = Vec::new();
        let (mut start, mut first_line, mut first_section) = (0, markdown.body_line, 0);
        while parts.is_empty() || start < source.len() {
            let end = start + part_length(&source[start..]);
            let next_line = first_line + count_lines(&source[start..end]);
            let next_section =
                sections.partition_point(|section| section.line < next_line || end == source.len());
            parts.push(Part {
                bytes: start..end,
                first_line,
                sections: first_section..next_section,
            });
            (start, first_line, first_section) = (end, next_line, next_section);
        }
        Self { markdown, sections, source, parts }
    }

    pub fn count(&self) -> usize {
        self.parts.len()
    }

    /// The part in which the section at this place in the outline starts.
    pub fn holding(&self, section: usize) -> usize {
        self.parts.partition_point(|part| part.sections.end <= section)
    }

    /// The places in the outline of the sections that start in a part.
    pub fn sections_of(&self, part: usize) -> Range<usize> {
        self.parts.get(part).map_or(0..0, |part| part.sections.clone())
    }

    /// HTML that runs nothing and loads nothing, with each section's name as an `id`. `address`
    /// gives where a link's target leads, if anywhere.
    pub fn html(
        &self,
        part: usize,
        address: impl Fn(&str) -> Option<String> + Send + Sync + 'static,
    ) -> Option<String> {
        let part = self.parts.get(part)?;
        // The text around a part defines its references, and opens its lists and tables.
        let (text, first_line, shown) = match self.source.len() <= PIECE_BYTES {
            true => (&*self.source, self.markdown.body_line, part.bytes.clone()),
            false => (&self.source[part.bytes.clone()], part.first_line, 0..part.bytes.len()),
        };
        let seal = Seal::of(self.markdown.body);
        let sections = &self.sections[part.sections.clone()];
        let write = |own_html| {
            let lines = Lines::new(text, first_line);
            let mut writer = Writer::new(self.markdown, sections, lines, &seal, own_html);
            events_in(text, shown.clone()).for_each(|(event, range)| writer.event(event, range));
            writer.finish()
        };
        let html = Some(write(OwnHtml::Rendered)).filter(|html| cost::is_bearable(html));
        let html = html.unwrap_or_else(|| write(OwnHtml::AsText));
        Some(sanitize::clean(&html, seal, address))
    }
}

/// A part ends before a heading if one is in its second half.
fn part_length(rest: &str) -> usize {
    let part = lines::up_to(rest, PART_BYTES);
    let heading = part.rfind("\n\n#").filter(|&at| at > PART_BYTES / 2 && part.len() < rest.len());
    heading.map_or(part.len(), |at| at + 2)
}

/// What starts in a range, inside all that holds it. A table keeps its head.
fn events_in(text: &str, shown: Range<usize>) -> impl Iterator<Item = (Event<'_>, Range<usize>)> {
    let (mut is_in_table, mut is_in_head) = (false, false);
    let events = TextMergeWithOffset::new(Parser::new_ext(text, OPTIONS).into_offset_iter());
    events.filter(move |(event, range)| {
        let overlaps = range.start < shown.end && range.end > shown.start;
        match event {
            Event::Start(Tag::Table(_)) => is_in_table = overlaps,
            Event::Start(Tag::TableHead) => is_in_head = is_in_table,
            Event::End(TagEnd::TableHead) => return std::mem::take(&mut is_in_head),
            _ => {}
        }
        let holds_more = matches!(event, Event::Start(_) | Event::End(_));
        is_in_head || if holds_more { overlaps } else { shown.contains(&range.start) }
    })
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;
    use crate::formats::markdown::outline;

    fn pages(text: &str) -> Vec<String> {
        pages_of(text, "a.md")
    }

    fn pages_of(text: &str, path: &str) -> Vec<String> {
        let (markdown, sections) = (Markdown::new(text, path), outline(text, path));
        let parts = Parts::new(&markdown, &sections);
        let html = |part| parts.html(part, |target| Some(format!("/to/{target}")));
        (0..parts.count()).filter_map(html).collect()
    }

    #[test]
    fn markdown_becomes_html() {
        for (text, expected) in [
            ("# A {#x}\n# A", r#"<h1 id="a">A</h1><h1 id="a-2">A</h1>"#),
            ("<h2 id=\"own\" class=\"c\">B</h2>", r#"<span id="b"></span><h2>B</h2>"#),
            ("[a](b.md) [[C]]", r#"<a href="/to/b.md">a</a> <a href="/to/wiki:C">C</a>"#),
            ("| a |\n|--:|\n| 1 |", r#"<td align="right">1</td>"#),
            ("> [!WARNING]\n> Hot", r#"<p class="label">Warning</p><p>Hot</p>"#),
            ("- [x] done", r#"<span class="task done">"#),
            ("a[^n]\n\n[^n]: b", r##"<a href="#_note-1">1</a>"##),
            ("![A plan](plan.png)", r#"<span class="image">A plan</span>"#),
            ("<img src=a.png alt='A <plan>'>", r#"<span class="image">A &lt;plan&gt;</span>"#),
            ("[[1]](b.md)", r#"<a href="/to/b.md">[1]</a>"#),
            ("[[_TOC_]]\n\n[[ -f x ]] [[1, 2], [3, 4]]", "<p>[[ -f x ]] [[1, 2], [3, 4]]</p>"),
            ("The <style> tag.\n\nMore", "The &lt;style&gt; tag.</p><p>More"),
        ] {
            let html = pages(text).concat().replace('\n', "");
            assert!(html.contains(expected), "{html}");
        }
    }

    #[test]
    fn a_long_table_has_its_head_in_each_part_and_each_row_once() {
        let rows = PART_BYTES / 4;
        let pages =
            pages(&format!("| head |\n|---|\n{}\n[r]: b.md", "| [row][r] |\n".repeat(rows)));
        assert!(pages.len() > 2 && pages.iter().all(|page| page.contains("<th>head</th>")));
        assert_eq!(pages.concat().matches(r#"<a href="/to/b.md">row</a>"#).count(), rows);
    }

    #[test]
    fn nesting_is_bounded() {
        let html = pages(&format!("{} a\n\n{}", ">".repeat(9000), "<div>\n".repeat(9000))).concat();
        assert!(html.matches("<blockquote").count() + html.matches("<div").count() < 500);
    }

    #[test]
    fn code_and_lists_keep_their_shape_where_indentation_is_no_code() {
        let body = "- x\n  - y\n\n    ```\n    if a:\n      b\n    \tc\n    ```\n\nz\n\n```\nd:\n     e\n```\n";
        let indented: String = body.lines().map(|line| format!("    {line}\n")).collect();
        for (text, path) in [
            (body.to_owned(), "a.mdx"),
            (format!("<Tabs>\n  <Tab>\n{indented}  </Tab>\n</Tabs>"), "a.mdx"),
            (format!("!!! note\n\n{indented}"), "a.md"),
        ] {
            assert_eq!(pages_of(&text, path), pages(body), "{text}");
        }
    }

    #[test]
    fn no_markup_makes_a_page_far_larger_than_its_text() {
        let reopened = |tag: fn(usize) -> String, count| {
            format!("<p>{}{}", (0..count).map(tag).collect::<String>(), "<p>x".repeat(5000))
        };
        for text in [
            reopened(|n| format!("<b title={n}>"), 190),
            reopened(|n| format!("<b title=\"{n}</b>\">"), 900),
            reopened(|_| format!("<b title={}>", "a".repeat(9000)), 1),
            format!("{}\n{}\n{}", "|a".repeat(2000), "|-".repeat(2000), "|x\n".repeat(200)),
        ] {
            assert!(pages(&text).concat().len() < 10 * text.len(), "{}", &text[..40]);
        }
        assert!(!pages(&"<div title=\"</div>\">".repeat(3000)).concat().contains("<div"));
    }

    #[test]
    fn many_harmless_tags_leave_later_html_alone() {
        for tag in ["- <input type=checkbox> a\n", "<a name=\"x\"/>\n\n## A\n\n"] {
            assert!(pages(&(tag.repeat(900) + "\n<b>bold</b>")).concat().contains("<b>bold</b>"));
        }
    }

    proptest! {
        #![proptest_config(crate::testing::seeded())]

        #[test]
        fn no_markup_runs_or_loads(
            text in "(<script>|</script>|<img src=x onerror=y>|<svg>|<math>|<style>|<iframe |<a href=\"|javascript:|<!--|-->|!\\[|\\]\\(|\\[\\^a\\]|[\n\n >\"'`#|()\\[é-]){0,25}"
        ) {
            let html = pages(&text).concat();
            for tag in html.split('<').skip(1).filter_map(|rest| rest.split('>').next()) {
                // What stands in quotes is only a value.
                let bare: String = tag.split('"').step_by(2).collect();
                let active = ["script", "svg", "math", "style", "iframe", "src", "onerror"];
                prop_assert!(!active.iter().any(|word| bare.contains(word)), "{}", html);
                prop_assert!(!tag.contains("href=\"javascript"), "{}", html);
            }
        }

        #[test]
        fn every_section_has_its_anchor(text in "(# a\n|## b\n|a\n=\n|<h2>c</h2>|\\{\\{ x \\}\\}|```\n|> |- |\n){0,12}") {
            let html = pages(&text).concat();
            for Section { name, .. } in outline(&text, "a.md") {
                prop_assert_eq!(html.matches(&format!(" id=\"{name}\"")).count(), 1, "{}", html);
            }
        }
    }
}
