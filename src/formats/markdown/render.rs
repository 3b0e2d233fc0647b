//! From Markdown to the plain text that a reader sees.

use pulldown_cmark::{CodeBlockKind, Event, LinkType, Options, Parser, Tag, TagEnd};

use super::html::{self, Shown};
use super::lines::{self, Lines};
use super::plain::{BlockKind, Plain, PlainWriter};
use super::{dialects, templates};
use crate::text::count_lines;

/// The parser's tree can be fifty times its input, so a longer text is parsed in pieces.
pub(super) const PIECE_BYTES: usize = 1 << 20;
pub(super) const OPTIONS: Options = Options::ENABLE_TABLES
    .union(Options::ENABLE_FOOTNOTES)
    .union(Options::ENABLE_STRIKETHROUGH)
    .union(Options::ENABLE_TASKLISTS)
    .union(Options::ENABLE_WIKILINKS);

impl Plain {
    /// Of Markdown that stands outside a document's body, such as its description.
    pub fn of_line(markdown: &str) -> Self {
        Self::render(markdown, 1, false)
    }

    pub(super) fn render(body: &str, first_line: u32, is_mdx: bool) -> Self {
        let source = templates::strip(body, is_mdx);
        let mut writer = PlainWriter::with_capacity(source.len());
        let (mut rest, mut line) = (&*source, first_line);
        while !rest.is_empty() {
            let (done, after) = rest.split_at(render_piece(rest, line, &mut writer));
            line += if after.is_empty() { 0 } else { count_lines(done) };
            rest = after;
        }
        writer.finish()
    }
}

/// Renders the start of a text, and returns how much of it.
fn render_piece(text: &str, line: u32, writer: &mut PlainWriter) -> usize {
    let piece = lines::up_to(text, PIECE_BYTES);
    let is_last = piece.len() == text.len();
    let mut last_block = (0, writer.mark());
    let mut renderer = Renderer {
        writer,
        lines: Lines::new(piece, line),
        html: html::Reader::default(),
        within: Within::Prose,
        images: 0,
        follows_html: false,
    };
    let mut depth = 0;
    for (event, range) in Parser::new_ext(piece, OPTIONS).into_offset_iter() {
        if depth == 0 {
            last_block = (range.start, renderer.writer.mark());
        }
        depth +=
            i32::from(matches!(event, Event::Start(_))) - i32::from(matches!(event, Event::End(_)));
        renderer.event(&event, range.start);
    }
    // The cut may have split the last block, so the next piece starts with it.
    let (start, mark) = last_block;
    if is_last || start < piece.len() / 2 {
        return piece.len();
    }
    writer.return_to(mark);
    start
}

struct Renderer<'a> {
    writer: &'a mut PlainWriter,
    lines: Lines<'a>,
    html: html::Reader,
    within: Within,
    /// How many are open. Their descriptions are not shown.
    images: u32,
    follows_html: bool,
}

enum Within {
    Prose,
    /// One that shows its target, such as `[[Page#Heading]]`.
    WikiLink,
    Code {
        shows_markdown: bool,
    },
    /// With its first line, and what has been seen of it.
    Html(u32, String),
}

impl Renderer<'_> {
    fn event(&mut self, event: &Event, at: usize) {
        match event {
            Event::Start(Tag::Image { .. }) => self.images += 1,
            Event::End(TagEnd::Image) => self.images -= 1,
            _ if self.images > 0 => {}
            Event::Text(text) | Event::Code(text) | Event::Html(text) => self.text(text, at),
            Event::InlineHtml(markup) => self.inline_html(markup, at),
            Event::SoftBreak | Event::HardBreak => self.writer.space(),
            Event::Start(Tag::TableCell) => self.writer.cell(),
            Event::Start(Tag::Link {
                link_type: LinkType::WikiLink { has_pothole: false },
                ..
            }) => self.within = Within::WikiLink,
            Event::End(TagEnd::Link) => self.within = Within::Prose,
            Event::Start(Tag::Heading { level, .. }) => {
                self.begin(BlockKind::Heading(*level as u8), Within::Prose)
            }
            Event::Start(Tag::HtmlBlock) => self.begin_html(at),
            // A blank line ends a block of HTML, and the indented tags that follow it are parsed as
            // code.
            Event::Start(Tag::CodeBlock(CodeBlockKind::Indented))
                if self.follows_html
                    && html::starts_with_tag(self.lines.text[at..].trim_start()) =>
            {
                self.begin_html(at)
            }
            Event::Start(Tag::CodeBlock(kind)) => {
                let shows_markdown = matches!(kind, CodeBlockKind::Fenced(info) if info.starts_with("md") || info.starts_with("markdown"));
                self.begin(BlockKind::Code, Within::Code { shows_markdown });
            }
            Event::End(TagEnd::HtmlBlock | TagEnd::CodeBlock) => self.end_verbatim(),
            Event::Start(Tag::Paragraph | Tag::Item | Tag::TableHead | Tag::TableRow)
            | Event::End(TagEnd::Paragraph | TagEnd::Heading(_) | TagEnd::Item | TagEnd::Table)
            | Event::Rule => self.begin(BlockKind::Prose, Within::Prose),
            _ => {}
        }
    }

    fn begin(&mut self, kind: BlockKind, within: Within) {
        self.writer.begin(kind);
        // A tag that is left open hides no more than its block.
        (self.within, self.html, self.follows_html) = (within, html::Reader::default(), false);
    }

    fn inline_html(&mut self, tag: &str, at: usize) {
        self.html.read(tag, |shown, _| {
            if !matches!(shown, Shown::Text(_)) {
                self.writer.space();
            }
        });
        // "The <style> tag holds…" only names one.
        if self.html.is_hiding() && !html::is_closed_soon(&self.lines.text[at..], "") {
            self.html = html::Reader::default();
        }
    }

    fn begin_html(&mut self, at: usize) {
        self.writer.begin(BlockKind::Prose);
        self.within = Within::Html(self.lines.at(at), String::new());
    }

    fn text(&mut self, text: &str, at: usize) {
        let line = self.lines.at(at);
        match &mut self.within {
            Within::Html(_, markup) => markup.push_str(text),
            _ if self.html.is_hiding() => {}
            Within::WikiLink => self.writer.write(&text.replace(['#', '^'], " "), line),
            Within::Code { shows_markdown: false } => {
                self.writer.write(&dialects::without_link_targets(text), line)
            }
            Within::Prose | Within::Code { .. } => self.writer.write(text, line),
        }
    }

    fn end_verbatim(&mut self) {
        if let Within::Html(line, markup) = std::mem::replace(&mut self.within, Within::Prose) {
            let mut lines = Lines::new(&markup, line);
            self.html.read(&markup, |shown, offset| match shown {
                Shown::Text(text) => self.writer.write(&text, lines.at(offset)),
                Shown::Space => self.writer.space(),
                Shown::Cell => self.writer.cell(),
                Shown::Break => self.writer.begin(BlockKind::Prose),
                Shown::Heading(level) => self.writer.begin(BlockKind::Heading(level)),
            });
            self.follows_html = true;
        }
        self.writer.begin(BlockKind::Prose);
    }
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;

    /// Each block as `line:text`, with a `#` for a heading.
    fn seen(source: &str, is_mdx: bool) -> String {
        let plain = Plain::render(source, 1, is_mdx);
        let sign = |kind| if matches!(kind, BlockKind::Heading(_)) { '#' } else { ':' };
        plain
            .blocks()
            .map(|block| format!("{}{}{}", block.line, sign(block.kind), block.text))
            .collect::<Vec<_>>()
            .join("|")
    }

    fn assert_seen(is_mdx: bool, cases: &[(&str, &str)]) {
        for (source, expected) in cases {
            assert_eq!(seen(source, is_mdx), *expected, "{source}");
        }
    }

    #[test]
    fn markdown_shows_its_words() {
        assert_seen(
            false,
            &[
                ("See **the** [heron](x)<!-- no --> <b>now</b>\\.", "1:See the heron now."),
                ("| a | b |\n|---|---|\n| 1<br>2 | |\n| x | y |", "1:a · b|3:1 2|4:x · y"),
                ("- [x] done\n  - inner\n\n![alt](a.png)", "1:done|2:inner"),
                (
                    "```\n\n\"[Name](#name)\": f(x)\n```\n```md\n[a](#b)\n```",
                    "3:\"Name\": f(x)|6:[a](#b)",
                ),
            ],
        );
    }

    #[test]
    fn html_shows_what_a_browser_would() {
        assert_seen(
            false,
            &[
                ("<div>\n<STYLE>p{}</STYLE>\nA &amp; B\n</div>", "3:A & B"),
                ("<h1 align=\"center\">Project</h1>\n<p>\n<img>\nAbout", "1#Project|4:About"),
                (
                    "<table>\n<tr><td>a</td><td>b</td></tr>\n\n    <tr><td class=\"no\">c</td></tr>",
                    "2:a · b|4:c",
                ),
                ("<div>\n<!-- no\n\nno\n-->\nyes", "6:yes"),
                ("One <script>no()</script> two", "1:One two"),
            ],
        );
    }

    #[test]
    fn tags_of_site_generators_are_not_shown() {
        assert_seen(
            false,
            &[
                (
                    "{{< note\n kind=\"x\" >}}\nKept {{ site.name }}here\n{{< /note >}}",
                    "3:Kept here",
                ),
                (
                    "[link]({{ \"/a\" | url }}) {%- comment %}\n\nno{% endcomment %} yes",
                    "1:link|3:yes",
                ),
                (
                    "Post in {% channel \"sales\" %}, see [this][r].\n\n[r]: {% page \"/a\" %}",
                    "1:Post in sales, see this.",
                ),
                ("> ```\n> a\n\n{% comment %}no{% endcomment %}b", "2:a|4:b"),
                ("{{% alert title=\"Mind\" %}}\nthe gap", "1:Mind\nthe gap"),
                ("See [this][r].\n\n[q]:{% page %}\n[r]: /r", "1:See this."),
                ("{% raw %}Write {{ name }}{% endraw %}", "1:Write {{ name }}"),
                ("{% highlight sh %}\n# comment\n{% endhighlight %}", "2:# comment"),
                ("| a |\n|---|\n{% if x %}\n| b |", "1:a|4:b"),
                ("- ```\n  {{ kept }}\n  ```\n{{ no }}", "2:{{ kept }}"),
                (":::tip[Hint]\nText\n:::\n\n## Setup {#setup}", "1:Hint\nText|5#Setup"),
                ("!!! note \"Mind\"\n\n    The **gap**", "1:Mind|3:The gap"),
            ],
        );
    }

    #[test]
    fn marks_of_note_apps_are_not_shown() {
        assert_seen(
            false,
            &[
                (
                    "> [!NOTE]- Mind\n> [[Page|this]] and [[That#Part]] %% no %% 5%% off",
                    "1:Mind\nthis and That Part 5%% off",
                ),
                ("It is ==vital== if a == b ^a1b2c3", "1:It is vital if a == b"),
            ],
        );
    }

    #[test]
    fn prose_that_only_resembles_a_tag_stays() {
        assert_seen(
            false,
            &[
                (
                    "Type {{ to open.\n\n## Two\n\nType }} to close.",
                    "1:Type {{ to open.|3#Two|5:Type }} to close.",
                ),
                ("Run %%time, not %%bash", "1:Run %%time, not %%bash"),
                ("The <style> tag holds rules.", "1:The tag holds rules."),
                ("So:\n\n    <!-- {{ kept }}\n\nA --> B", "1:So:|3:<!-- {{ kept }}|5:A --> B"),
                ("Use %% for percent.\n\nAnd %% again.", "1:Use %% for percent.|3:And %% again."),
                (
                    "import duties from \"third countries\" are paid",
                    "1:import duties from \"third countries\" are paid",
                ),
                ("`a\nb` and `{{ c }}`", "1:a b\nand {{ c }}"),
            ],
        );
        assert_seen(true, &[("export controls apply.", "1:export controls apply.")]);
    }

    #[test]
    fn mdx_components_show_their_captions_and_content() {
        let source = "import {\n  Tabs } from 'x';\n\n<Tabs on={() => 1}>\n    <Tab label=\"a>b\">\n        **Run** {a ? {b: 1} : 2}it {/* no */}\n    </Tab>\n</Tabs>";
        assert_eq!(seen(source, true), "5:a>b\nRun it");
    }

    #[test]
    fn a_block_at_the_edge_of_a_piece_stays_whole() {
        let paragraphs = PIECE_BYTES / 16 - 1;
        let source =
            "word word word\n\n".repeat(paragraphs) + "```\none\n\ntwo\n\n# not a heading\n```\n";
        let plain = Plain::render(&source, 1, false);
        let last = plain.blocks().nth(paragraphs).unwrap();
        assert_eq!(
            (last.kind, last.line as usize, last.text),
            (BlockKind::Code, 2 * paragraphs + 2, "one\n\ntwo\n\n# not a heading")
        );
        assert_eq!(plain.blocks().count(), paragraphs + 1);
    }

    proptest! {
        #![proptest_config(proptest::test_runner::Config { cases: 20_000, ..crate::testing::seeded() })]

        #[test]
        fn any_markup_renders_to_tidy_blocks_in_order(
            source in "(\\{\\{|\\}\\}|\\{%|%\\}|%%|==|<!--|-->|```|:::|!!! |\\[\\[|\\]\\]|<A|<svg|<h1>|import |raw|endraw|highlight|/highlight|[\n\n \t\u{a0}é>`#*|!{}<\\[\\]\\\\\"=a-]){0,40}",
            is_mdx: bool,
        ) {
            prop_assert_eq!(count_lines(&templates::strip(&source, is_mdx)), count_lines(&source));
            let plain = Plain::render(&source, 1, is_mdx);
            prop_assert!(plain.blocks().all(|block| !block.text.is_empty() && !block.text.contains("  ")));
            prop_assert!(plain.blocks().map(|block| block.line).is_sorted());
        }
    }
}
