//! Choosing the run of sentences that is most likely to hold the answer.

use std::ops::Range;

use super::page::{Page, Piece, Role};
use super::passage::Occurrences;
use crate::markdown::{SectionNames, clip};

pub const MAX_CHARACTERS: usize = 300;
/// A sentence is not begun with less room than this.
const MIN_FRAGMENT: usize = 20;
const ELLIPSIS: char = '…';

/// What a word of the query counts for a run, where its sentences or its own heading having it counts 1.
const IN_OUTER_HEADING: f32 = 0.5;
/// These come on top: the word is in the run's heading, in its best sentence, and in its first.
const IN_HEADING: f32 = 0.3;
const IN_BEST_SENTENCE: f32 = 0.3;
const IN_FIRST_SENTENCE: f32 = 0.15;
/// A word of the title is what the whole document is about, and tells little about where to look.
const TITLE_WORD: f32 = 0.3;
/// For the start of the document, as far as the query only names its topic; and for the start of a section.
const OPENING: f32 = 0.3;
const SECTION_OPENING: f32 = 0.1;
/// What is left of the score of a run that starts within a sentence, or in code.
const FROM_CLAUSE: f32 = 0.9;
const FROM_CODE: f32 = 0.7;

#[derive(Default)]
pub struct Snippet {
    pub text: String,
    pub line: u32,
    /// The headings that it stands under, outermost first.
    pub trail: Vec<String>,
    /// The name of the innermost.
    pub section: Option<String>,
}

/// One bit for each of the query's terms.
type TermSet = u32;

/// A page, read with a query in mind.
pub struct Reading<'a> {
    page: Page<'a>,
    /// For each piece, the room that it takes and the terms that it has.
    lengths: Vec<usize>,
    terms_in: Vec<TermSet>,
    /// Each term's share of the query.
    values: Vec<f32>,
    /// The share of the query that the title has.
    topic: f32,
}

/// Pieces of one group may stand in one snippet.
fn group(role: Role) -> Option<u8> {
    match role {
        Role::Heading(_) | Role::Label => None,
        Role::Description => Some(0),
        Role::Sentence | Role::Clause | Role::Code => Some(1),
    }
}

/// With one blank for those at its end.
fn length(piece: &Piece) -> usize {
    let words = piece.text.trim_ascii_end();
    usize::from(words.len() < piece.text.len())
        + if words.is_ascii() { words.len() } else { words.chars().count() }
}

impl<'a> Reading<'a> {
    pub fn new(page: Page<'a>, terms: &[Occurrences]) -> Self {
        let pieces = &page.pieces;
        let first = pieces.first().map_or(0, |piece| piece.start);
        let mut terms_in = vec![0; pieces.len()];
        for (bit, term) in terms.iter().enumerate() {
            let mut index = 0;
            for &position in
                &term.positions[term.positions.partition_point(|&position| position < first)..]
            {
                index += pieces[index..].iter().take_while(|piece| piece.end <= position).count();
                let Some(set) = terms_in.get_mut(index) else { break };
                *set |= 1 << bit;
            }
        }
        let total = terms.iter().map(|term| term.value).sum::<f32>().max(f32::MIN_POSITIVE);
        let values = terms
            .iter()
            .map(|term| term.value / total * if term.is_in_title { TITLE_WORD } else { 1.0 })
            .collect();
        let topic = terms
            .iter()
            .filter(|term| term.is_in_title && first == 0)
            .map(|term| term.value / total)
            .sum();
        Self { lengths: pieces.iter().map(length).collect(), page, terms_in, values, topic }
    }

    pub fn has_any_term(&self) -> bool {
        self.terms_in.iter().any(|&set| set != 0)
    }

    pub fn snippet(&self) -> Snippet {
        self.best_start().map_or_else(|| self.only_heading(), |start| self.from(start))
    }

    fn value(&self, mut set: TermSet) -> f32 {
        let mut sum = 0.0;
        while set != 0 {
            sum += self.values[set.trailing_zeros() as usize];
            set &= set - 1;
        }
        sum
    }

    /// The whole pieces that fit from `start` on, and the room that they leave.
    fn run(&self, start: usize) -> (Range<usize>, usize) {
        // The blank after the last piece is not shown.
        let mut room = MAX_CHARACTERS + 1;
        let mut end = start;
        while self.continues(start, end) && self.lengths[end] <= room {
            room -= self.lengths[end];
            end += 1;
        }
        (start..end, room)
    }

    fn continues(&self, start: usize, index: usize) -> bool {
        let pieces = &self.page.pieces;
        pieces.get(index).is_some_and(|piece| group(piece.role) == group(pieces[start].role))
    }

    fn best_start(&self) -> Option<usize> {
        let mut trail: Vec<(u8, TermSet)> = Vec::new();
        let (mut in_heading, mut in_outer) = (0, 0);
        let (mut in_document, mut in_section) = (0.0, 0.0);
        let mut best = None;
        for (index, piece) in self.page.pieces.iter().enumerate() {
            if let Role::Heading(level) = piece.role {
                trail.retain(|(outer, _)| *outer < level);
                (in_heading, in_outer) =
                    (self.terms_in[index], trail.iter().fold(0, |all, (_, set)| all | set));
                trail.push((level, in_heading));
                in_section = 0.0;
            }
            if group(piece.role).is_none() {
                continue;
            }
            (in_document, in_section) = (in_document + 1.0, in_section + 1.0);
            let sets = &self.terms_in[self.run(index).0];
            // Without a word of the query, no run beats the one that opens its section.
            if in_section > 1.0 && sets.iter().all(|set| set & !in_heading == 0) {
                continue;
            }
            let covered = sets.iter().fold(in_heading, |all, set| all | set);
            let score = self.value(covered)
                + IN_OUTER_HEADING * self.value(in_outer & !covered)
                + IN_HEADING * self.value(in_heading)
                + IN_BEST_SENTENCE
                    * sets.iter().map(|set| self.value(set | in_heading)).fold(0.0, f32::max)
                + IN_FIRST_SENTENCE * self.value(self.terms_in[index] & !in_heading)
                + OPENING * self.topic / in_document
                + SECTION_OPENING / in_section;
            let score = match piece.role {
                Role::Clause => FROM_CLAUSE * score,
                Role::Code => FROM_CODE * score,
                _ => score,
            };
            if best.is_none_or(|(_, best)| score > best) {
                best = Some((index, score));
            }
        }
        best.map(|(index, _)| index)
    }

    fn from(&self, start: usize) -> Snippet {
        let pieces = &self.page.pieces;
        let (mut run, mut room) = self.run(start);
        let has_more = self.continues(start, run.end);
        // Where the section ends early, the sentences before take the room.
        let mut earlier = run.start;
        while !has_more
            && earlier > 0
            && self.continues(start, earlier - 1)
            && self.lengths[earlier - 1] < room
        {
            earlier -= 1;
            room -= self.lengths[earlier];
            if pieces[earlier].role != Role::Clause || pieces[run.start].role == Role::Clause {
                run.start = earlier;
            }
        }
        let mut text = String::new();
        if pieces[run.start].role == Role::Clause {
            text.push(ELLIPSIS);
        }
        let is_cut = has_more && (room > MIN_FRAGMENT || pieces[run.end].role == Role::Clause);
        text.extend(
            pieces[run.start..run.end + usize::from(is_cut)].iter().map(|piece| piece.text),
        );
        self.placed(run.start, &text)
    }

    /// For a document that has nothing but headings or a title.
    fn only_heading(&self) -> Snippet {
        let by_value = |&a: &usize, &b: &usize| {
            self.value(self.terms_in[a]).total_cmp(&self.value(self.terms_in[b]))
        };
        let best = (0..self.terms_in.len()).rev().max_by(by_value);
        best.map_or_else(Snippet::default, |index| self.placed(index, self.page.pieces[index].text))
    }

    fn placed(&self, index: usize, text: &str) -> Snippet {
        let mut snippet =
            Snippet { text: fit(text), line: self.page.line(index), ..Snippet::default() };
        let mut inner = u8::MAX;
        for (index, piece) in self.page.pieces[..=index].iter().enumerate().rev() {
            if let Role::Heading(level) = piece.role
                && level < inner
            {
                inner = level;
                snippet.section.get_or_insert_with(|| {
                    self.page
                        .name(index)
                        .map_or_else(|| SectionNames::unnumbered(piece.text), str::to_owned)
                });
                snippet.trail.insert(0, on_one_line(piece.text));
            }
        }
        snippet
    }
}

fn on_one_line(text: &str) -> String {
    text.split_ascii_whitespace().collect::<Vec<_>>().join(" ")
}

/// Cut at a word if it is too long.
fn fit(text: &str) -> String {
    let text = on_one_line(text);
    if clip(&text, MAX_CHARACTERS).len() == text.len() {
        return text;
    }
    let kept = clip(&text, MAX_CHARACTERS - 1);
    let at_word = clip(&text, MAX_CHARACTERS)
        .rfind(' ')
        .filter(|&space| kept[space..].chars().count() < MIN_FRAGMENT);
    format!("{}{ELLIPSIS}", &kept[..at_word.unwrap_or(kept.len())])
}
