//! From Markdown to the tree. Three sources feed one builder: the parser's events, the HTML among
//! them, and the marks that dialects left.

mod events;
mod lines;
mod marks;
mod markup;

use foldhash::HashMap;
use pulldown_cmark::{Event, Options, Parser};

use super::dialects::{self, Closers, Scanned};
use crate::formats::html;
use crate::formats::tree::{Builder, Handle, Tree};
use crate::text::up_to;
use events::{Table, Within};
use lines::Lines;

/// The parser's own tree can be fifty times its input, so a longer text is parsed in pieces.
const PIECE_BYTES: usize = 1 << 20;
const OPTIONS: Options = Options::ENABLE_TABLES
    .union(Options::ENABLE_FOOTNOTES)
    .union(Options::ENABLE_STRIKETHROUGH)
    .union(Options::ENABLE_TASKLISTS)
    .union(Options::ENABLE_WIKILINKS);

pub fn parse(body: &str, first_line: u32) -> Tree {
    let scanned = dialects::scan(body);
    let mut reader = Reader {
        tree: Builder::with_capacity(scanned.text.len()),
        scanned: &scanned,
        lines: Lines::new(&scanned.text, &scanned.joined_lines, first_line),
        started: Vec::new(),
        within: Within::Prose,
        table: Table::default(),
        footnotes: HashMap::default(),
        unnamed: 0,
        html: html::Reader::default(),
        follows_html: false,
        closers: Closers::default(),
        between_blocks: &scanned.between_blocks,
        opened_by_marks: HashMap::default(),
    };
    let mut done = 0;
    while done < scanned.text.len() {
        done += reader.piece(done);
    }
    reader.marks_before(usize::MAX);
    reader.tree.finish()
}

struct Reader<'a> {
    tree: Builder,
    scanned: &'a Scanned<'a>,
    lines: Lines<'a>,
    /// What each of the parser's open tags has opened.
    started: Vec<Handle>,
    within: Within,
    table: Table,
    /// Their numbers, by their names in lower case.
    footnotes: HashMap<String, u32>,
    /// How many images are open. Their words are no part of a section's name.
    unnamed: u32,
    html: html::Reader,
    follows_html: bool,
    closers: Closers,
    /// Those that lie ahead.
    between_blocks: &'a [(usize, usize)],
    /// By the marks' numbers.
    opened_by_marks: HashMap<usize, Handle>,
}

impl Reader<'_> {
    /// Reads on from an offset, and returns how far.
    fn piece(&mut self, start: usize) -> usize {
        let rest = &self.scanned.text[start..];
        let piece = up_to(rest, PIECE_BYTES);
        let piece = if piece.len() < rest.len() { without_last_block(piece) } else { piece };
        for (event, bytes) in Parser::new_ext(piece, OPTIONS).into_offset_iter() {
            self.event(event, start + bytes.start..start + bytes.end);
        }
        piece.len()
    }
}

/// A cut may have split it, so the next piece starts with it, unless it is most of this one.
fn without_last_block(piece: &str) -> &str {
    let (mut depth, mut start) = (0, 0);
    for (event, bytes) in Parser::new_ext(piece, OPTIONS).into_offset_iter() {
        if depth == 0 {
            start = bytes.start;
        }
        depth += i32::from(matches!(event, Event::Start(_)));
        depth -= i32::from(matches!(event, Event::End(_)));
    }
    if start < piece.len() / 2 { piece } else { &piece[..start] }
}
