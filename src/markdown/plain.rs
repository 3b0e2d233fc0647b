//! Markdown as the blocks of plain text that a reader sees.

use std::ops::Range;

use pulldown_cmark::{Event, Options, Parser, Tag, TagEnd};

use super::{count_lines, html, templates};

/// The parser's tree can be fifty times its input, so a longer text is parsed in pieces.
const PIECE_BYTES: usize = 1 << 20;
const CELL_SEPARATOR: &str = " · ";
const OPTIONS: Options = Options::ENABLE_TABLES
    .union(Options::ENABLE_FOOTNOTES)
    .union(Options::ENABLE_STRIKETHROUGH)
    .union(Options::ENABLE_TASKLISTS)
    .union(Options::ENABLE_WIKILINKS);

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum BlockKind {
    Heading(u8),
    /// A paragraph, list item or table row.
    Prose,
    Code,
}

pub struct Block<'a> {
    pub kind: BlockKind,
    /// In the file, from 1.
    pub line: u32,
    /// Never empty. Words are parted by one space, or by a `\n` for each line end in the source.
    pub text: &'a str,
}

#[derive(Default)]
pub struct Plain {
    text: String,
    blocks: Vec<(BlockKind, u32, Range<usize>)>,
}

impl Plain {
    /// Of Markdown that stands outside a document's body, such as its description.
    pub fn of_line(markdown: &str) -> Self {
        Self::render(markdown, 1, false)
    }

    pub(super) fn render(body: &str, first_line: u32, is_mdx: bool) -> Self {
        let source = templates::strip(body, is_mdx);
        let mut renderer = Renderer {
            source: &source,
            plain: Plain { text: String::with_capacity(source.len()), blocks: Vec::new() },
            kind: BlockKind::Prose,
            open: None,
            counted: (0, first_line),
            gap: "",
        };
        let mut start = 0;
        while start < source.len() {
            start = renderer.piece(start);
        }
        renderer.plain
    }

    pub fn blocks(&self) -> impl Iterator<Item = Block<'_>> {
        self.blocks.iter().map(|(kind, line, bytes)| Block {
            kind: *kind,
            line: *line,
            text: &self.text[bytes.clone()],
        })
    }
}

struct Renderer<'a> {
    source: &'a str,
    plain: Plain,
    /// Of the block being written.
    kind: BlockKind,
    /// Its first line and its start in the text, once it has a word.
    open: Option<(u32, usize)>,
    /// An offset in the source, and its line.
    counted: (usize, u32),
    /// What goes before the block's next word.
    gap: &'static str,
}

impl Renderer<'_> {
    /// Renders from `start` and returns where to go on.
    fn piece(&mut self, start: usize) -> usize {
        let rest = &self.source[start..];
        let mut piece = &rest[..rest.floor_char_boundary(PIECE_BYTES)];
        let is_last = piece.len() == rest.len();
        if !is_last {
            piece = &piece[..piece
                .rfind('\n')
                .or_else(|| piece.rfind(' '))
                .map_or(piece.len(), |end| end + 1)];
        }
        let (mut depth, mut images) = (0u32, 0u32);
        let mut in_html_block = None;
        let mut last_top_block = (0, self.plain.text.len(), self.plain.blocks.len(), self.counted);
        for (event, range) in Parser::new_ext(piece, OPTIONS).into_offset_iter() {
            let at = start + range.start;
            match &event {
                Event::Start(_) if depth == 0 => {
                    last_top_block =
                        (range.start, self.plain.text.len(), self.plain.blocks.len(), self.counted);
                    depth = 1;
                }
                Event::Start(_) => depth += 1,
                Event::End(_) => depth -= 1,
                _ => {}
            }
            match &event {
                Event::Start(Tag::Image { .. }) => images += 1,
                Event::End(TagEnd::Image) => images -= 1,
                _ if images > 0 => {}
                Event::Start(Tag::HtmlBlock) => in_html_block = Some(String::new()),
                Event::Html(line) => in_html_block.get_or_insert_default().push_str(line),
                Event::End(TagEnd::HtmlBlock) => {
                    self.html_block(&in_html_block.take().unwrap_or_default(), at)
                }
                _ => self.event(&event, at),
            }
        }
        self.close();
        let (block_start, text_length, block_count, counted) = last_top_block;
        if is_last || block_start < piece.len() / 2 {
            return start + piece.len();
        }
        // The cut may have split the last block, so the next piece starts with it.
        self.plain.text.truncate(text_length);
        self.plain.blocks.truncate(block_count);
        self.counted = counted;
        start + block_start
    }

    fn event(&mut self, event: &Event, at: usize) {
        match event {
            Event::Text(text) | Event::Code(text) => self.write(text, at),
            Event::InlineHtml(markup) => html::visible_text(markup, |text, _| self.write(text, at)),
            Event::SoftBreak | Event::HardBreak => self.gap = "\n",
            Event::Start(Tag::Heading { level, .. }) => {
                self.begin(BlockKind::Heading(*level as u8))
            }
            Event::Start(Tag::CodeBlock(_)) => self.begin(BlockKind::Code),
            Event::Start(Tag::TableCell) => self.gap = CELL_SEPARATOR,
            Event::Start(Tag::Paragraph | Tag::Item | Tag::TableHead | Tag::TableRow)
            | Event::End(
                TagEnd::Paragraph
                | TagEnd::Heading(_)
                | TagEnd::CodeBlock
                | TagEnd::Item
                | TagEnd::Table,
            )
            | Event::Rule => self.begin(BlockKind::Prose),
            _ => {}
        }
    }

    fn html_block(&mut self, markup: &str, at: usize) {
        self.begin(BlockKind::Prose);
        html::visible_text(markup, |text, offset| {
            let blank = text.len() - text.trim_start().len();
            self.write(text, self.source.floor_char_boundary(at + offset + blank));
        });
        self.close();
    }

    fn begin(&mut self, kind: BlockKind) {
        self.close();
        self.kind = kind;
    }

    fn close(&mut self) {
        let Some((line, start)) = self.open.take() else { return };
        let text = &mut self.plain.text;
        // An anchor for the site's links: `## Setup {#setup}`.
        if matches!(self.kind, BlockKind::Heading(_))
            && text.ends_with('}')
            && let Some(anchor) = text[start..].rfind("{#").filter(|&anchor| anchor > 0)
        {
            text.truncate(start + text[start..start + anchor].trim_end().len());
        }
        self.plain.blocks.push((self.kind, line, start..text.len()));
    }

    fn write(&mut self, text: &str, at: usize) {
        let mut rest = text;
        loop {
            let words = rest.trim_start_matches(|c: char| c.is_whitespace() || c.is_control());
            let blank = &rest[..rest.len() - words.len()];
            if blank.contains('\n') && self.open.is_some() {
                self.plain.text.extend((1..count_lines(blank)).map(|_| '\n'));
                self.gap = "\n";
            } else if !blank.is_empty() && self.gap.is_empty() {
                self.gap = " ";
            }
            if words.is_empty() {
                return;
            }
            if self.open.is_some() {
                self.plain.text.push_str(self.gap);
            } else {
                self.open = Some((self.line_at(at), self.plain.text.len()));
            }
            self.gap = "";
            let (run, after) = words.split_at(clean_length(words.as_bytes()));
            self.plain.text.push_str(run);
            rest = after;
        }
    }

    fn line_at(&mut self, offset: usize) -> u32 {
        let (counted, line) = self.counted;
        if offset > counted {
            self.counted = (offset, line + count_lines(&self.source[counted..offset]));
        }
        self.counted.1
    }
}

/// How much of a text that starts with a word has only single spaces between its words.
fn clean_length(text: &[u8]) -> usize {
    const NO_BREAK_SPACE: [u8; 2] = [0xc2, 0xa0];
    // Nearly all text is clean, which a loop without branches finds out many bytes at a time.
    let is_clean = |from: &[u8], next: &[u8]| {
        from.iter().zip(next).fold(true, |clean, (&byte, &next)| {
            clean
                & (byte >= b' ')
                & (byte != 0xc2)
                & ((byte != b' ') | (next > b' ') & (next != 0xc2))
        })
    };
    let clean = text
        .chunks_exact(16)
        .zip(text[1..].chunks_exact(16))
        .take_while(|(from, next)| is_clean(from, next))
        .count()
        * 16;
    let is_blank = |at: usize| {
        text.get(at).is_none_or(|&byte| {
            byte <= b' ' || byte == 0xc2 && text[at..].starts_with(&NO_BREAK_SPACE)
        })
    };
    (clean.max(1)..text.len())
        .find(|&at| is_blank(at) && (text[at] != b' ' || is_blank(at + 1)))
        .unwrap_or(text.len())
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;

    fn seen(source: &str, is_mdx: bool) -> String {
        let plain = Plain::render(source, 1, is_mdx);
        plain
            .blocks()
            .map(|block| format!("{}:{}", block.line, block.text))
            .collect::<Vec<_>>()
            .join("|")
    }

    #[test]
    fn a_reader_sees_words_and_no_markup() {
        for (source, expected) in [
            ("See **the** [heron](x)<!-- no --> <b>now</b>\\.", "1:See the heron now."),
            ("| a | b |\n|---|---|\n| 1<br>2 | |\n| x | y |", "1:a · b|3:1 2|4:x · y"),
            ("- [x] done\n  - inner\n\n![alt](a.png)", "1:done|2:inner"),
            ("<div>\n<style>p{}</style>\nA &amp; B\n</div>", "3:A & B"),
            ("{{< note\n title=\"x\" >}}\nKept {{ site.name }}here\n{{< /note >}}", "3:Kept here"),
            ("[link]({{ \"/a\" | url }}) {% comment %}\n\nno{% endcomment %}", "1:link"),
            ("`{{ kept }}`\n\n```\n{% kept %}\n```", "1:{{ kept }}|4:{% kept %}"),
            (
                "> [!NOTE]- Mind\n> [[Page|this]] and [[That]] %% no %% 5%% off",
                "1:Mind\nthis and That 5%% off",
            ),
            (":::tip[Hint]\nText\n:::\n\n## Setup {#setup}", "1:Hint\nText|5:Setup"),
        ] {
            assert_eq!(seen(source, false), expected, "{source}");
        }
    }

    #[test]
    fn mdx_components_show_their_content() {
        let source = "import {\n  Tabs } from 'x';\n\n<Tabs on={() => 1}>\n    <Tab label=\"a>b\">\n        **Run** it {/* no */}\n    </Tab>\n</Tabs>";
        assert_eq!(seen(source, true), "6:Run it");
    }

    #[test]
    fn a_block_at_the_edge_of_a_piece_stays_whole() {
        let filler = "word word word\n\n".repeat(PIECE_BYTES / 16 - 1);
        let plain =
            Plain::render(&format!("{filler}```\none\n\ntwo\n\n# not a heading\n```\n"), 1, false);
        let last = plain.blocks().last().unwrap();
        assert_eq!((last.kind, last.text), (BlockKind::Code, "one\n\ntwo\n\n# not a heading"));
        assert_eq!(plain.blocks().count(), PIECE_BYTES / 16);
    }

    proptest! {
        #![proptest_config(crate::seeded())]

        #[test]
        fn any_markup_renders_to_tidy_blocks_in_order(
            source in "(\\{\\{|\\}\\}|\\{%|%\\}|%%|<!--|-->|```|:::|\\[\\[|\\]\\]|<A|<svg|import |[\n\n \t\u{a0}é>`#*|!{}<\\[\\]\\\\\"=a-]){0,60}",
            is_mdx: bool,
        ) {
            prop_assert_eq!(count_lines(&templates::strip(&source, is_mdx)), count_lines(&source));
            let plain = Plain::render(&source, 1, is_mdx);
            prop_assert!(plain.blocks().all(|block| !block.text.is_empty() && !block.text.contains("  ")));
            prop_assert!(plain.blocks().map(|block| block.line).is_sorted());
        }
    }
}
