//! Finding a match's snippet in its document's tree. Only letters and digits are compared, since a
//! snippet has its own marks between blocks and cells.

use std::ops::Range;

use crate::formats::tree::{Element, Node, Tree};
use crate::search::analysis::Highlighter;
use crate::text::clip;

/// So many stand for a snippet's start, and for its end.
const CUE_LETTERS: usize = 24;
/// No snippet has more.
const MAX_LETTERS: usize = 300;

/// A node, and a byte of its text.
pub type Position = (usize, usize);

/// The stretch that a page highlights.
pub struct Passage {
    pub extent: Range<Position>,
    /// Marks words inside it.
    pub highlighter: Highlighter,
}

/// A snippet's first letters, and its last.
pub fn cues(snippet: &str) -> [String; 2] {
    let letters: String = snippet.matches(char::is_alphanumeric).collect();
    let skipped = clip(&letters, letters.chars().count().saturating_sub(CUE_LETTERS));
    [clip(&letters, CUE_LETTERS), &letters[skipped.len()..]].map(str::to_owned)
}

/// `asked` is its line. Where a cue is not found, it starts with that line, or ends with that line.
pub fn locate(tree: &Tree, asked: u32, [first, last]: [&str; 2]) -> Option<Range<Position>> {
    let from_line = || letters(tree).skip_while(move |letter| letter.line < asked);
    let line = from_line().next()?.line;
    let on_line = from_line().take_while(|letter| letter.line == line).count();
    let text: String = from_line().take(on_line + MAX_LETTERS).map(|letter| letter.value).collect();
    // A snippet may come from the front matter, which the tree does not hold.
    if line != asked && !text.starts_with(first) {
        return None;
    }
    let skipped = text.find(first).filter(|&at| at < clip(&text, on_line).len()).unwrap_or(0);
    let (start, rest) = (text[..skipped].chars().count(), clip(&text[skipped..], MAX_LETTERS));
    let length = match rest.find(last).filter(|_| !last.is_empty()) {
        Some(at) => rest[..at + last.len()].chars().count(),
        None => (on_line - start).min(MAX_LETTERS),
    };
    let (first, last) = (from_line().nth(start)?, from_line().nth(start + length - 1)?);
    // With the quotation marks and full stops that touch it.
    let is_mark = |c: char| !c.is_alphanumeric() && !c.is_whitespace();
    let start = first.text[..first.byte].trim_end_matches(|c| "\"'“‘«「(£$€".contains(c)).len();
    let after = last.text[last.byte + last.value.len_utf8()..].trim_start_matches(is_mark);
    Some((first.node, start)..(last.node, last.text.len() - after.len()))
}

struct Letter<'a> {
    value: char,
    line: u32,
    node: usize,
    /// All of the node's.
    text: &'a str,
    byte: usize,
}

/// Without those that search does not read.
fn letters(tree: &Tree) -> impl Iterator<Item = Letter<'_>> {
    let mut unread = 0;
    let texts = tree.nodes().iter().enumerate().filter_map(move |(place, &(node, line))| {
        match node {
            Node::Text(text) if unread == 0 => return Some((place, tree.string(text), line)),
            Node::Open(Element::Struck | Element::Image) => unread += 1,
            Node::Close(Element::Struck | Element::Image) => unread -= 1,
            _ => {}
        }
        None
    });
    texts.flat_map(|(node, text, mut line)| {
        text.char_indices().filter_map(move |(byte, value)| {
            line += u32::from(value == '\n');
            value.is_alphanumeric().then_some(Letter { value, line, node, text, byte })
        })
    })
}
