//! Choosing the run of sentences that is most likely to hold the answer.

use std::ops::Range;

use super::meaning::Sense;
use super::page::{Page, Piece, Role};
use super::passage::Occurrences;
use crate::formats::tree::{SectionNames, Trail};
use crate::text::{clip, is_longer, on_one_line};

pub const MAX_CHARACTERS: usize = 300;
/// A sentence is not begun with less room than this.
const MIN_FRAGMENT: usize = 20;
const ELLIPSIS: char = '…';

/// What a word of the query counts for a run, where its sentences or its own heading having it
/// counts 1.
const IN_OUTER_HEADING: f32 = 0.5;
/// These come on top: the word is in the run's heading, in its best sentence, and in its first.
const IN_HEADING: f32 = 0.3;
const IN_BEST_SENTENCE: f32 = 0.3;
const IN_FIRST_SENTENCE: f32 = 0.15;
/// A word of the title is what the whole document is about, and tells little about where to look.
const TITLE_WORD: f32 = 0.3;
/// For the start of the document, as far as the query only names its topic; and for the start of a
/// section.
const OPENING: f32 = 0.3;
const SECTION_OPENING: f32 = 0.1;
/// For a run in a passage whose nearness to the query's meaning is 1, in a document that has none of
/// the query's words. Where it has most, they tell better where to look.
const MEANING: f32 = 4.0;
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
    /// Empty without search by meaning.
    senses: &'a [Sense],
    /// What their nearness counts.
    meaning: f32,
}

/// Where a piece stands.
#[derive(Default)]
struct Place {
    /// The terms of its own heading, and of all that it stands under.
    in_heading: TermSet,
    in_trail: TermSet,
    /// How many pieces of text there have been, itself included.
    in_document: u32,
    in_section: u32,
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

/// Whether a list item or table row ends with no mark, and so needs one before the next.
fn runs_into_next(pieces: &[Piece], index: usize) -> bool {
    let is_unmarked = |c: char| c.is_alphanumeric() || c == '%';
    pieces.get(index + 1).is_some_and(|next| next.role == Role::Sentence)
        && matches!(pieces[index].role, Role::Sentence | Role::Clause)
        && pieces[index].text.trim_ascii_end().ends_with(is_unmarked)
}

impl<'a> Reading<'a> {
    pub fn new(page: Page<'a>, terms: &[Occurrences], senses: &'a [Sense], words: usize) -> Self {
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
        let found = terms.iter().filter(|term| term.place.is_some() && !term.positions.is_empty());
        let missing = 1.0 - found.count() as f32 / words.max(1) as f32;
        let meaning = MEANING * missing.max(0.0).powi(2);
        Self {
            lengths: (0..pieces.len())
                .map(|index| length(&pieces[index]) + usize::from(runs_into_next(pieces, index)))
                .collect(),
            page,
            terms_in,
            values,
            topic,
            senses,
            meaning,
        }
    }

    pub fn has_any_term(&self) -> bool {
        self.terms_in.iter().any(|&set| set != 0)
    }

    pub fn snippet(&self) -> Snippet {
        // A document with no text at all shows its title.
        let start = self.best_start().unwrap_or(0);
        match self.page.pieces.get(start) {
            Some(piece) if group(piece.role).is_some() => self.from(start),
            Some(piece) => self.placed(start, piece.text),
            None => Snippet::default(),
        }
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

    /// The first of the pieces at which the best run starts.
    fn best_start(&self) -> Option<usize> {
        let mut trail = Trail::default();
        let mut place = Place::default();
        let mut best = None;
        for (index, piece) in self.page.pieces.iter().enumerate() {
            let score = match piece.role {
                Role::Heading(level) => {
                    trail.enter(level, self.terms_in[index]);
                    let in_trail = trail.iter().fold(0, |all, (_, set)| all | set);
                    place = Place {
                        in_heading: self.terms_in[index],
                        in_trail,
                        in_section: 0,
                        ..place
                    };
                    self.score_of_bare_heading(index, level)
                }
                Role::Label => None,
                role => {
                    place.in_document += 1;
                    place.in_section += 1;
                    self.score_of_run(index, &place).map(|score| score * worth_as_start(role))
                }
            };
            if let Some(score) = score.filter(|&score| best.is_none_or(|(_, best)| score > best)) {
                best = Some((index, score));
            }
        }
        best.map(|(index, _)| index)
    }

    fn score_of_run(
        &self,
        start: usize,
        &Place { in_heading, in_trail, in_document, in_section }: &Place,
    ) -> Option<f32> {
        let sets = &self.terms_in[self.run(start).0];
        let covered = sets.iter().fold(in_heading, |all, set| all | set);
        let position = self.page.pieces[start].start;
        let sense = self.sense_at(position);
        let opens = in_section == 1 || sense.is_some_and(|sense| sense.span.start == position);
        // Without a word of the query, no run beats the one that opens its section or passage.
        (covered != in_heading || opens).then(|| {
            self.value(covered)
                + sense.map_or(0.0, |sense| self.meaning * sense.nearness)
                + IN_OUTER_HEADING * self.value(in_trail & !covered)
                + IN_HEADING * self.value(in_heading)
                + IN_BEST_SENTENCE
                    * sets.iter().map(|set| self.value(set | in_heading)).fold(0.0, f32::max)
                + IN_FIRST_SENTENCE * self.value(self.terms_in[start] & !in_heading)
                + OPENING * self.topic / in_document as f32
                + SECTION_OPENING / in_section as f32
        })
    }

    /// Of the passage that has a position or, for code, of the one before it.
    fn sense_at(&self, position: u32) -> Option<&Sense> {
        let after = self.senses.partition_point(|sense| sense.span.start <= position);
        self.senses.get(after.saturating_sub(1))
    }

    /// A heading with nothing under it can only be shown itself.
    fn score_of_bare_heading(&self, index: usize, level: u8) -> Option<f32> {
        let is_bare = self
            .page
            .pieces
            .get(index + 1)
            .is_none_or(|next| matches!(next.role, Role::Heading(next) if next <= level));
        is_bare.then(|| self.value(self.terms_in[index]))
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
        let shown = &pieces[run.start..run.end + usize::from(is_cut)];
        for (index, piece) in shown.iter().enumerate() {
            match runs_into_next(shown, index) {
                true => text.extend([piece.text.trim_ascii_end(), "; "]),
                false => text.push_str(piece.text),
            }
        }
        self.placed(run.start, &text)
    }

    fn placed(&self, index: usize, text: &str) -> Snippet {
        let mut trail = Trail::default();
        for (index, piece) in self.page.pieces[..=index].iter().enumerate() {
            if let Role::Heading(level) = piece.role {
                trail.enter(level, (index, piece.text));
            }
        }
        let name = |(_, (index, heading)): &(u8, (usize, &str))| {
            self.page.name(*index).map_or_else(|| SectionNames::unnumbered(heading), str::to_owned)
        };
        Snippet {
            text: fit(text),
            line: self.page.line(index),
            section: trail.iter().next_back().map(name),
            trail: trail.iter().map(|(_, (_, heading))| on_one_line(heading)).collect(),
        }
    }
}

fn worth_as_start(role: Role) -> f32 {
    match role {
        Role::Clause => FROM_CLAUSE,
        Role::Code => FROM_CODE,
        _ => 1.0,
    }
}

/// Cut at a word if it is too long.
fn fit(text: &str) -> String {
    // A run may start at the mark between two table cells.
    let text = on_one_line(text.trim_start_matches("· "));
    if !is_longer(&text, MAX_CHARACTERS) {
        return text;
    }
    let kept = clip(&text, MAX_CHARACTERS - 1);
    let at_word = clip(&text, MAX_CHARACTERS)
        .rfind(' ')
        .filter(|&space| kept[space..].chars().count() < MIN_FRAGMENT);
    format!("{}{ELLIPSIS}", &kept[..at_word.unwrap_or(kept.len())])
}
