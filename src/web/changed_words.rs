//! Which line was edited into which, and the words that differ between the two.

use std::time::Instant;

use foldhash::HashSet;
use similar::{ChangeTag, TextDiff};

use crate::search::analysis::is_glyph;

/// A longer line is marked whole.
const MAX_LINE_BYTES: usize = 32 << 10;
/// The share of their words that two lines must have in common to be one line, edited.
const MIN_LIKENESS: f32 = 0.4;

/// All of a line, each piece with whether it differs.
pub type Pieces<'a> = Vec<(&'a str, bool)>;

/// For lines that took the place of others: the old ones, then the new. After the deadline no more
/// words are marked.
pub fn mark<'a>(old: &[&'a str], new: &[&'a str], deadline: Instant) -> [Vec<Pieces<'a>>; 2] {
    let [mut removed, mut added] =
        [old, new].map(|lines| Vec::from_iter(lines.iter().map(|&line| vec![(line, false)])));
    let mut unpaired: Vec<_> = new.iter().map(|line| vocabulary(line)).collect();
    for (place, line) in old.iter().enumerate().take_while(|_| Instant::now() < deadline) {
        let own = vocabulary(line);
        let likeness = |other: &HashSet<_>| {
            2.0 * own.intersection(other).count() as f32 / (own.len() + other.len()).max(1) as f32
        };
        // Of equals, the first.
        let scored = unpaired.iter().map(likeness).enumerate().rev();
        let best = scored.max_by(|a, b| a.1.total_cmp(&b.1));
        if let Some((partner, _)) = best.filter(|&(_, likeness)| likeness >= MIN_LIKENESS) {
            unpaired[partner].clear();
            [removed[place], added[partner]] = compare(line, new[partner], deadline);
        }
    }
    [removed, added]
}

fn vocabulary(line: &str) -> HashSet<&str> {
    let tokens = if line.len() > MAX_LINE_BYTES { Vec::new() } else { tokens(line) };
    tokens.into_iter().filter(|token| token.starts_with(char::is_alphanumeric)).collect()
}

fn compare<'a>(old: &'a str, new: &'a str, deadline: Instant) -> [Pieces<'a>; 2] {
    let (before, after) = (tokens(old), tokens(new));
    let diff = TextDiff::configure().deadline(deadline).diff_slices(&before, &after);
    [(old, ChangeTag::Insert), (new, ChangeTag::Delete)].map(|(mut line, other_side)| {
        let own = diff.iter_all_changes().filter(|change| change.tag() != other_side);
        let lengths: Vec<_> =
            own.map(|change| (change.value().len(), change.tag() != ChangeTag::Equal)).collect();
        let piece = |run: &[(usize, bool)]| {
            let (piece, rest) = line.split_at(run.iter().map(|(length, _)| length).sum());
            line = rest;
            (piece, run[0].1)
        };
        lengths.chunk_by(|a, b| a.1 == b.1).map(piece).collect()
    })
}

/// Words, and each other character alone. In a script without spaces, each character is a word.
fn tokens(mut line: &str) -> Vec<&str> {
    let is_in_word = |c: char| {
        (c.is_alphanumeric() || unicode_normalization::char::is_combining_mark(c)) && !is_glyph(c)
    };
    let next = || {
        let word = line.find(|c| !is_in_word(c)).unwrap_or(line.len());
        let (token, rest) = line.split_at(word.max(line.chars().next()?.len_utf8()));
        line = rest;
        Some(token)
    };
    std::iter::from_fn(next).collect()
}
