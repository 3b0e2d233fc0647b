//! Blocks of plain text, as a reader sees them.

use super::dialects;
use crate::text::count_lines;

const CELL_SEPARATOR: &str = " · ";
/// Further headings are read as prose, which bounds the memory for naming sections.
const MAX_HEADINGS: usize = 200_000;

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum BlockKind {
    Heading(u8),
    /// A paragraph, list item or table row.
    #[default]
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
    /// Each block's kind, its line, and where its text ends.
    blocks: Vec<(BlockKind, u32, u32)>,
}

impl Plain {
    pub fn blocks(&self) -> impl Iterator<Item = Block<'_>> {
        let mut start = 0;
        self.blocks.iter().map(move |&(kind, line, end)| Block {
            kind,
            line,
            text: &self.text[std::mem::replace(&mut start, end as usize)..end as usize],
        })
    }
}

/// Takes text as it comes, and tidies the blanks in it.
#[derive(Default)]
pub struct PlainWriter {
    plain: Plain,
    headings: usize,
    /// Of the block being written.
    kind: BlockKind,
    /// Its first line and its start in the text, once it has a word.
    open: Option<(u32, usize)>,
    /// The line of its last word.
    line: u32,
    /// What goes before its next word.
    gap: &'static str,
}

/// A moment between two blocks.
#[derive(Clone, Copy)]
pub struct Mark {
    text: usize,
    blocks: usize,
}

impl PlainWriter {
    pub fn with_capacity(bytes: usize) -> Self {
        Self {
            plain: Plain { text: String::with_capacity(bytes), blocks: Vec::new() },
            ..Self::default()
        }
    }

    pub fn begin(&mut self, kind: BlockKind) {
        if let Some((line, start)) = self.open.take() {
            let Plain { text, blocks } = &mut self.plain;
            if self.kind != BlockKind::Code {
                text.truncate(
                    start
                        + dialects::without_anchor(&text[start..], self.kind != BlockKind::Prose)
                            .len(),
                );
            }
            blocks.push((self.kind, line, text.len() as u32));
        }
        let is_heading = matches!(kind, BlockKind::Heading(_));
        self.headings += usize::from(is_heading);
        self.kind =
            if is_heading && self.headings > MAX_HEADINGS { BlockKind::Prose } else { kind };
    }

    pub fn space(&mut self) {
        if self.gap.is_empty() {
            self.gap = " ";
        }
    }

    pub fn cell(&mut self) {
        self.gap = CELL_SEPARATOR;
    }

    /// `line` is the one on which the text starts.
    pub fn write(&mut self, mut text: &str, mut line: u32) {
        loop {
            let words = text.trim_start_matches(|c: char| c.is_whitespace() || c.is_control());
            if words.len() < text.len() {
                line += count_lines(&text[..text.len() - words.len()]);
                self.space();
            }
            if words.is_empty() {
                return;
            }
            let written = &mut self.plain.text;
            if self.open.is_none() {
                self.open = Some((line.max(self.line), written.len()));
            } else if line > self.line {
                written.push_str(self.gap.trim_end());
                written.extend((self.line..line).map(|_| '\n'));
            } else {
                written.push_str(self.gap);
            }
            let (run, after) = words.split_at(tidy_length(words.as_bytes()));
            written.push_str(run);
            (text, self.gap, self.line) = (after, "", line.max(self.line));
        }
    }

    pub fn mark(&mut self) -> Mark {
        self.begin(BlockKind::Prose);
        Mark { text: self.plain.text.len(), blocks: self.plain.blocks.len() }
    }

    pub fn return_to(&mut self, mark: Mark) {
        self.begin(BlockKind::Prose);
        self.plain.text.truncate(mark.text);
        self.plain.blocks.truncate(mark.blocks);
        self.line = 0;
    }

    pub fn finish(mut self) -> Plain {
        self.begin(BlockKind::Prose);
        self.plain
    }
}

/// How much of a text that starts with a word can be copied as it is: single spaces are its only
/// blanks.
fn tidy_length(text: &[u8]) -> usize {
    // 0xc2 starts the no-break space, and a few other characters at which to stop does no harm.
    let may_be_blank = |byte: u8| (byte <= b' ') | (byte == 0xc2);
    let is_tidy =
        |(&byte, &next): (&u8, &u8)| !may_be_blank(byte) | (byte == b' ') & !may_be_blank(next);
    // Without a branch for each byte, since nearly all text is tidy.
    let chunks = text.chunks_exact(16).zip(text[1..].chunks_exact(16));
    let start = 16
        * chunks
            .take_while(|(bytes, nexts)| {
                bytes.iter().zip(*nexts).fold(true, |tidy, pair| tidy & is_tidy(pair))
            })
            .count();
    (start.max(1)..text.len())
        .find(|&at| !is_tidy((&text[at], text.get(at + 1).unwrap_or(&b' '))))
        .unwrap_or(text.len())
}
