//! Choosing the run of sentences that is most likely to hold the answer.

use std::ops::Range;

use super::knob;
use super::page::{self, Piece, Role};
use super::passage::Occurrences;
use crate::markdown::clip;

pub const MAX_CHARACTERS: usize = 300;
/// A sentence is not begun with less room than this.
const MIN_FRAGMENT: usize = 20;
const ELLIPSIS: char = '…';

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

struct Reading<'a> {
    pieces: &'a [Piece<'a>],
    lengths: Vec<usize>,
    terms_in: Vec<TermSet>,
    values: Vec<f32>,
    total: f32,
    topic: f32,
}

/// From page `number`, or from an earlier page if that has nothing to show.
pub fn choose(
    load: impl Fn(u32) -> tantivy::Result<Vec<u8>>,
    number: u32,
    terms: &[Occurrences],
) -> tantivy::Result<Snippet> {
    let mut stored = load(number)?;
    let mut pieces = page::read(&stored).unwrap_or_default();
    // A piece belongs to the page on which it starts, so a page's first words may be on the one before.
    let has_hit =
        |pieces: &[Piece]| Reading::new(pieces, terms).terms_in.iter().any(|&set| set != 0);
    if number > 0 && !has_hit(&pieces) {
        stored = load(number - 1)?;
        pieces = page::read(&stored).unwrap_or_default();
    }
    let reading = Reading::new(&pieces, terms);
    Ok(reading.best_start().map_or_else(|| reading.only_heading(), |start| reading.snippet(start)))
}

/// Pieces of one group may stand in one snippet.
fn group(role: Role) -> Option<u8> {
    match role {
        Role::Heading(_) | Role::Label => None,
        Role::Description => Some(0),
        _ => Some(1),
    }
}

impl<'a> Reading<'a> {
    fn new(pieces: &'a [Piece<'a>], terms: &[Occurrences]) -> Self {
        let mut terms_in = vec![0; pieces.len()];
        let mut values = Vec::new();
        let mut total = f32::MIN_POSITIVE;
        for (bit, term) in terms.iter().enumerate() {
            let (mut positions, mut count) = (term.positions, 0.0f32);
            let mut index = 0;
            positions = &positions[positions.partition_point(|&position| {
                pieces.first().is_some_and(|first| position < first.start)
            })..];
            for &position in positions {
                index += pieces[index..].iter().take_while(|piece| piece.end <= position).count();
                let Some(set) = terms_in.get_mut(index) else { break };
                count += f32::from(*set & 1 << bit == 0);
                *set |= 1 << bit;
            }
            // What the whole page is about does not tell its sentences apart.
            let local_rarity = (1.0 + pieces.len() as f32 / count.max(1.0)).ln();
            total += term.value.powf(knob("sidf", 0.5)) * local_rarity.powf(knob("sloc", 1.0));
            values.push(
                term.value.powf(knob("sidf", 0.5))
                    * local_rarity.powf(knob("sloc", 1.0))
                    * if term.is_in_title { knob("stitle", 0.3) } else { 1.0 },
            );
        }
        Self {
            lengths: pieces.iter().map(|piece| piece.text.chars().count()).collect(),
            pieces,
            terms_in, values, total, topic: terms.iter().filter(|t| t.is_in_title).map(|t| t.value).sum::<f32>() / terms.iter().map(|t| t.value).sum::<f32>().max(1e-9) }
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
        self.pieces
            .get(index)
            .is_some_and(|piece| group(piece.role) == group(self.pieces[start].role))
    }

    fn best_start(&self) -> Option<usize> {
        let total = self.total;
        let (kh, kfirst, kclause, kcode, kopen, kpos, ksec, kdense, kouter) = (
            knob("shead", 0.7),
            knob("sfirst", 0.3),
            knob("sclause", 0.9),
            knob("scode", 0.7),
            knob("sopen", 0.1),
            knob("spos", 20.0),
            knob("ssec", 0.02),
            knob("sdense", 0.3),
            knob("souter", 0.5),
        );
        let mut trail: Vec<(u8, TermSet)> = Vec::new();
        let mut best = None;
        let (mut seen, mut in_section) = (0.0, 0.0);
        for (index, piece) in self.pieces.iter().enumerate() {
            if let Role::Heading(level) = piece.role {
                trail.retain(|(outer, _)| *outer < level);
                trail.push((level, self.terms_in[index]));
                in_section = 0.0;
            }
            if group(piece.role).is_none() {
                continue;
            }
            let sets = &self.terms_in[self.run(index).0];
            let covered = sets.iter().fold(0, |all, set| all | set);
            let in_trail = trail.iter().fold(0, |all, (_, set)| all | set);
            let in_heading = trail.last().map_or(0, |(_, set)| *set);
            let densest = sets.iter().map(|&set| self.value(set | in_heading)).fold(0.0, f32::max);
            let mut score = self.value(covered)
                + kh * self.value(in_heading & !covered)
                + kouter * self.value(in_trail & !in_heading & !covered)
                + knob("sboth", 0.0) * self.value(in_heading)
                + kfirst * self.value(self.terms_in[index] & !in_heading)
                + kdense * densest;
            score = score / total + (kopen + knob("stopic", 0.0) * self.topic) * kpos / (kpos + seen) + ksec / (1.0 + in_section);
            score *= match piece.role {
                Role::Clause => kclause,
                Role::Code => kcode,
                Role::Sentence => knob("ssent", 1.0),
                _ => 1.0,
            };
            if best.is_none_or(|(_, best)| score > best) {
                best = Some((index, score));
            }
            seen += 1.0;
            in_section += 1.0;
        }
        best.map(|(index, _)| index)
    }

    fn snippet(&self, start: usize) -> Snippet {
        let (mut run, mut room) = self.run(start);
        let has_more = self.continues(start, run.end);
        // Where the section ends early, what comes before takes the room.
        while !has_more
            && run.start > 0
            && self.continues(start, run.start - 1)
            && self.lengths[run.start - 1] < room
        {
            run.start -= 1;
            room -= self.lengths[run.start];
        }
        let mut text = String::new();
        if self.pieces[run.start].role == Role::Clause {
            text.push(ELLIPSIS);
        }
        let is_cut = has_more && (room > MIN_FRAGMENT || self.pieces[run.end].role == Role::Clause);
        text.extend(
            self.pieces[run.start..run.end + usize::from(is_cut)].iter().map(|piece| piece.text),
        );
        self.placed(run.start, fit(&text))
    }

    /// For a document that has nothing but headings or a title.
    fn only_heading(&self) -> Snippet {
        let best = (0..self.pieces.len())
            .rev()
            .max_by(|&a, &b| self.value(self.terms_in[a]).total_cmp(&self.value(self.terms_in[b])));
        best.map_or_else(Snippet::default, |index| {
            let piece = &self.pieces[index];
            self.placed(index, fit(piece.heading().map_or(piece.text, |(_, heading)| heading)))
        })
    }

    fn placed(&self, index: usize, text: String) -> Snippet {
        let mut trail: Vec<_> = Vec::new();
        let mut inner = u8::MAX;
        for piece in self.pieces[..=index].iter().rev() {
            if let Role::Heading(level) = piece.role
                && level < inner
            {
                inner = level;
                trail.extend(piece.heading());
            }
        }
        let section = trail.first().map(|(name, _)| (*name).to_owned());
        let trail = trail.iter().rev().map(|(_, heading)| heading.replace('\n', " ")).collect();
        Snippet { text, line: self.pieces[index].line, trail, section }
    }
}

/// On one line, and cut at a word if it is too long.
fn fit(text: &str) -> String {
    let text = text.split_whitespace().collect::<Vec<_>>().join(" ");
    if clip(&text, MAX_CHARACTERS).len() == text.len() {
        return text;
    }
    let kept = clip(&text, MAX_CHARACTERS - 1);
    let at_word = clip(&text, MAX_CHARACTERS)
        .rfind(' ')
        .filter(|&space| kept[space..].chars().count() < MIN_FRAGMENT);
    format!("{}{ELLIPSIS}", &kept[..at_word.unwrap_or(kept.len())])
}
