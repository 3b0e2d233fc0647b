//! Takes text as it comes, and tidies the blanks in it.

use super::BlockKind;
use crate::text::count_lines;

const CELL_SEPARATOR: &str = " · ";
const EMPTY_CELL: &str = "–";

#[derive(Default)]
pub struct PlainWriter {
    pub text: String,
    /// Each block's kind, its line, and where its text ends.
    pub blocks: Vec<(BlockKind, u32, u32)>,
    /// Of the block being written.
    kind: BlockKind,
    /// Its first line, once it has a word.
    first_line: Option<u32>,
    /// The line of its last word.
    line: u32,
    /// What goes before its next word.
    gap: &'static str,
    /// Those of its row that have begun since its last word.
    cells: usize,
}

impl PlainWriter {
    pub fn with_capacity(bytes: usize) -> Self {
        Self { text: String::with_capacity(bytes), ..Self::default() }
    }

    pub fn begin(&mut self, kind: BlockKind) {
        if let Some(line) = self.first_line.take() {
            (0..self.cells).for_each(|_| self.text.extend([CELL_SEPARATOR, EMPTY_CELL]));
            self.blocks.push((self.kind, line, self.text.len() as u32));
        }
        (self.kind, self.cells) = (kind, 0);
    }

    /// Adds a block without text, between two others.
    pub fn empty_block(&mut self, kind: BlockKind) {
        self.begin(self.kind);
        self.blocks.push((kind, self.line, self.text.len() as u32));
    }

    pub fn has_words(&self) -> bool {
        self.first_line.is_some()
    }

    /// The character that the next word would touch.
    pub fn touching(&self) -> Option<char> {
        let is_in_word = self.has_words() && self.gap.is_empty() && self.cells == 0;
        self.text.chars().next_back().filter(|_| is_in_word)
    }

    pub fn space(&mut self) {
        self.gap = " ";
    }

    pub fn cell(&mut self) {
        self.cells += 1;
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
            line = line.max(self.line);
            self.write_gap(line);
            let (run, after) = words.split_at(tidy_length(words.as_bytes()));
            self.text.push_str(run);
            (text, self.gap, self.line) = (after, "", line);
        }
    }

    fn write_gap(&mut self, line: u32) {
        let cells = std::mem::take(&mut self.cells);
        if !self.has_words() {
            self.first_line = Some(line);
            return (1..cells).for_each(|_| self.text.extend([EMPTY_CELL, CELL_SEPARATOR]));
        }
        (1..cells).for_each(|_| self.text.extend([CELL_SEPARATOR, EMPTY_CELL]));
        let gap = if cells > 0 { CELL_SEPARATOR } else { self.gap };
        if line > self.line {
            self.text.push_str(gap.trim_end());
            self.text.extend((self.line..line).map(|_| '\n'));
        } else {
            self.text.push_str(gap);
        }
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
