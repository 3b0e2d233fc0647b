//! The lines that differ between two texts, with the words that differ in them.

use std::ops::Range;
use std::time::{Duration, Instant};

use maud::{Markup, html};
use similar::{DiffOp, DiffTag, TextDiff};

use super::changed_words::{self, Pieces};
use super::writing::Writing;
use crate::text::clip;

const CONTEXT_LINES: usize = 2;
const MAX_LINES: usize = 3000;
const MAX_CHARACTERS: usize = 500_000;
/// After this, lines are marked whole.
const WORDS_TIMEOUT: Duration = Duration::from_millis(200);

/// With its places in the old text and the new, from 0.
struct Line<'a>(Option<usize>, Option<usize>, Pieces<'a>);

pub fn table(diff: &TextDiff<'_, '_, str>, writing: Writing) -> Markup {
    let deadline = Instant::now() + WORDS_TIMEOUT;
    let hunks = diff.grouped_ops(CONTEXT_LINES);
    let mut room = Room { lines: MAX_LINES, characters: MAX_CHARACTERS };
    let mut bodies = Vec::new();
    for hunk in &hunks {
        let changes = hunk.chunk_by(|a, b| a.tag() != DiffTag::Equal && b.tag() != DiffTag::Equal);
        let lines = changes.flat_map(|steps| lines(diff, steps, deadline));
        let rows = lines.map_while(|line| room.is_left().then(|| row(line, writing, &mut room)));
        bodies.push(rows.collect::<Vec<_>>());
        if !room.is_left() {
            break;
        }
    }
    html! {
        @if hunks.is_empty() {
            p.quiet { "The two versions have the same text." }
        } @else {
            table.diff aria-label="Changed lines" lang=(writing.language) {
                thead lang="en" { tr { th.number { "Old" } th.number { "New" } td.sign {} td {} } }
                @for rows in bodies { tbody { @for row in rows { (row) } } }
            }
        }
        @if !room.is_left() {
            p.notice { "The changes are cut here. " code { "pressmark history" } " prints all of them." }
        }
    }
}

/// Of one stretch that is the same in both texts, or one that differs throughout.
fn lines<'a>(
    diff: &'a TextDiff<'_, '_, str>,
    steps: &[DiffOp],
    deadline: Instant,
) -> Vec<Line<'a>> {
    let places = |range: fn(&DiffOp) -> Range<usize>| -> Vec<_> {
        steps.iter().flat_map(range).take(MAX_LINES).collect()
    };
    let (old, new) = (places(DiffOp::old_range), places(DiffOp::new_range));
    let text = |line: Option<&'a str>| line.unwrap_or_default().trim_end_matches('\n');
    let before: Vec<_> = old.iter().map(|&place| text(diff.old_slice(place))).collect();
    let after: Vec<_> = new.iter().map(|&place| text(diff.new_slice(place))).collect();
    if steps[0].tag() == DiffTag::Equal {
        let same = |((old, new), text)| Line(Some(old), Some(new), vec![(text, false)]);
        return old.into_iter().zip(new).zip(after).map(same).collect();
    }
    let [removed, added] = changed_words::mark(&before, &after, deadline);
    let removed = old.into_iter().zip(removed).map(|(old, pieces)| Line(Some(old), None, pieces));
    let added = new.into_iter().zip(added).map(|(new, pieces)| Line(None, Some(new), pieces));
    removed.chain(added).collect()
}

/// How much more a browser is given.
struct Room {
    lines: usize,
    characters: usize,
}

impl Room {
    fn is_left(&self) -> bool {
        self.lines > 0 && self.characters > 0
    }

    fn take<'a>(&mut self, text: &'a str) -> &'a str {
        let taken = clip(text, self.characters);
        self.characters -= taken.chars().count();
        taken
    }
}

fn row(Line(old, new, pieces): Line, writing: Writing, room: &mut Room) -> Markup {
    room.lines -= 1;
    let (class, sign) = match (old, new) {
        (_, None) => ("removed", "−"),
        (None, _) => ("added", "+"),
        _ => ("same", ""),
    };
    let text: String = pieces.iter().map(|&(words, _)| words).collect();
    html! {
        tr class=(class) {
            @for place in [old, new] { td.number { @if let Some(place) = place { (place + 1) } } }
            td.sign { (sign) }
            td dir=(writing.direction_of(&text)) {
                @for (words, differs) in pieces {
                    @let words = room.take(words);
                    @if !differs { (words) } @else if new.is_none() { del { (words) } } @else { ins { (words) } }
                }
            }
        }
    }
}
