//! How likely each sentence of a page is to be the answer, by the query's words in and around it.

use std::ops::Range;

use crate::search::index::{Context, Piece, Role};
use crate::search::query::Expected;
use crate::search::rank::{Candidate, HALF_WINDOW, Occurrences, saturate};
use crate::search::{PassageScore, Query, weights};

/// So many of a page's best sentences are searched for a number.
const CONTENDERS: usize = 24;
/// In words.
const TYPICAL_SECTION: f32 = 150.0;

/// One bit for each of the query's terms.
pub type TermSet = u32;

#[derive(Clone, Copy)]
pub struct Score {
    pub log_odds: f32,
    /// Those in it and in its heading.
    pub terms: TermSet,
    /// It or its heading has a word of the query that does not merely name the document; or meaning
    /// counts.
    pub matches: bool,
}

/// For what cannot be an answer.
const NEVER: Score = Score { log_odds: f32::NEG_INFINITY, terms: 0, matches: false };

pub struct Scorer<'a> {
    terms: &'a [Occurrences],
    /// What each term is worth within this document, and what all are together.
    worths: Vec<f32>,
    total: f32,
    /// The terms of the words that follow each other in the query.
    neighbours: Vec<[usize; 2]>,
    /// The terms that tell passages apart.
    telling: TermSet,
    /// The share of the query that asks for the document's subject as a whole.
    subject: f32,
    expects: Option<Expected>,
    similar: &'a [PassageScore],
}

impl<'a> Scorer<'a> {
    pub fn new(
        query: &Query,
        candidate: &'a Candidate,
        similar: &'a [PassageScore],
        length: u32,
    ) -> Self {
        let terms = &candidate.occurrences[..];
        let is_in_name = |term: &Occurrences| term.is_in_title || term.is_in_path;
        let is_lead_in = |term: &Occurrences| query.is_lead_in(&query.terms[term.term]);
        let is_named = terms.iter().any(|term| is_lead_in(term) && is_in_name(term));
        let is_naming = |term: &Occurrences| is_named && is_lead_in(term);
        // Rarity in the folder has found the document. Only rarity in the document tells where to look.
        let worth = |term: &Occurrences| {
            let windows = length.max(HALF_WINDOW) as f32 / HALF_WINDOW as f32;
            let having =
                term.positions.chunk_by(|a, b| a / HALF_WINDOW == b / HALF_WINDOW).count().max(1);
            query.terms[term.term].weight
                * (1.0 + (windows + 1.0) / (having as f32 + 0.5)).ln()
                * if is_in_name(term) { weights::TITLE_WORD } else { 1.0 }
                * if is_naming(term) { weights::NAMING_WORD } else { 1.0 }
        };
        let mut worths: Vec<_> = terms.iter().map(worth).collect();
        // All of a long question is more evidence than all of a short one, but each word of it less.
        let sum = worths.iter().sum::<f32>().max(f32::MIN_POSITIVE);
        let total = sum.sqrt().max(weights::SHORT_QUERY);
        worths.iter_mut().for_each(|worth| *worth = *worth / sum * total);
        let value = |is_counted: &dyn Fn(&Occurrences) -> bool| {
            terms.iter().filter(|term| is_counted(term)).map(|term| term.value).sum::<f32>()
        };
        let subject = value(&|term| term.is_in_title && !is_naming(term))
            / value(&|_| true).max(f32::MIN_POSITIVE);
        let telling = terms
            .iter()
            .enumerate()
            .filter(|(_, term)| !is_naming(term))
            .fold(0, |set, (bit, _)| set | 1 << bit);
        let subject =
            if candidate.naming.is_some() { weights::TITLE_QUERY } else { subject.powi(2) };
        let words: Vec<_> = (0..terms.len()).filter(|&bit| terms[bit].place.is_some()).collect();
        let neighbours = words.array_windows().copied().collect();
        let expects = query.intent.expects;
        Self { terms, worths, total, neighbours, telling, subject, expects, similar }
    }

    /// What a sentence gains by having the whole query.
    pub fn full_match(&self) -> f32 {
        (weights::IN_CLAUSE + weights::IN_SENTENCE) * self.total
    }

    /// One for each piece.
    pub fn score(&self, pieces: &[Piece]) -> Vec<Score> {
        let sets = terms_in(pieces, self.terms);
        let is_first_page =
            pieces.first().is_some_and(|piece| piece.start == 0 && !piece.is_repeated);
        let opening = if is_first_page { weights::DOCUMENT_OPENING * self.subject } else { 0.0 };
        let mut scores = vec![NEVER; pieces.len()];
        let mut context = Context::default();
        let mut in_document = 0.0;
        for section in spans(pieces, 0..pieces.len(), continues_section) {
            let of_section = self.score_section(&pieces[section.clone()], &sets[section.clone()]);
            let (mut previous, mut introduction, mut in_section) = (0, 0, 0.0_f32);
            for block in spans(pieces, section, continues_block) {
                let role = pieces[block.start].role;
                context.pass(role, || sets[block.start]);
                if matches!(role, Role::Paragraph | Role::BoldHeading) {
                    introduction = 0;
                }
                if role == Role::BoldHeading {
                    in_section = 0.0;
                }
                let outer = context.trail().fold(introduction, |all, set| all | set);
                let heading = context.nearest().fold(0, |all, set| all | set);
                let section_opening = weights::SECTION_OPENING
                    + weights::HEADING_OPENING * self.worth(heading).powi(2) / self.total;
                for sentence in spans(pieces, block, |_, next| next == Role::Clause) {
                    let own = sets[sentence.clone()].iter().fold(0, |all, set| all | set);
                    let of_sentence =
                        of_section + self.score_sentence(own, heading, outer | previous);
                    let matches = (own | heading) & self.telling != 0 || !self.similar.is_empty();
                    previous = own;
                    for index in sentence.filter(|&index| can_answer(pieces, index)) {
                        in_section += f32::from(pieces[index].role != Role::BoldHeading);
                        in_document += 1.0;
                        let log_odds = of_sentence
                            + self.score_piece(&pieces[index], sets[index])
                            + section_opening / in_section.max(1.0)
                            + opening / in_document;
                        scores[index] = Score { log_odds, terms: sets[index] | heading, matches };
                    }
                }
                if role == Role::Paragraph {
                    introduction = previous;
                }
            }
        }
        self.reward_numbers(pieces, &mut scores);
        scores
    }

    /// BM25, where a term counts once for each piece that has it.
    fn score_section(&self, pieces: &[Piece], sets: &[TermSet]) -> f32 {
        let mut counts = [0_u16; TermSet::BITS as usize];
        sets.iter().flat_map(|&set| members(set)).for_each(|term| counts[term] += 1);
        let words: u32 = pieces.iter().map(|piece| piece.end - piece.start).sum();
        let length = words as f32 / TYPICAL_SECTION;
        let found = self.worths.iter().zip(counts).filter(|(_, count)| *count > 0);
        weights::IN_SECTION
            * found.map(|(worth, count)| worth * saturate(count.into(), length)).sum::<f32>()
    }

    /// By the terms in it, in its heading, and in what a reader has in mind from before.
    fn score_sentence(&self, own: TermSet, heading: TermSet, before: TermSet) -> f32 {
        weights::IN_SENTENCE * self.worth(own)
            + weights::IN_HEADING * self.worth(heading & !own)
            + weights::SECTION_SUBJECT * self.worth(heading)
            + weights::BEFORE * self.worth(before & !(own | heading))
    }

    fn score_piece(&self, piece: &Piece, set: TermSet) -> f32 {
        let in_order = self.neighbours.iter().filter(|&&[first, second]| {
            set >> first & set >> second & 1 == 1
                && follows(&self.terms[first], &self.terms[second], piece)
        });
        let of_pairs: f32 = in_order.flatten().map(|&term| self.worths[term]).sum();
        weights::IN_CLAUSE * self.worth(set)
            + weights::IN_ORDER * of_pairs
            + weights::SIMILARITY * self.similarity_at(piece.start)
            + prior(piece.role)
    }

    fn reward_numbers(&self, pieces: &[Piece], scores: &mut [Score]) {
        let Some(expected) = self.expects else { return };
        let mut best: Vec<_> = pieces.iter().zip(scores).collect();
        if best.len() > CONTENDERS {
            best.select_nth_unstable_by(CONTENDERS, |(a, own), (b, other)| {
                other.log_odds.total_cmp(&own.log_odds).then(a.start.cmp(&b.start))
            });
        }
        for (piece, score) in best.into_iter().take(CONTENDERS) {
            score.log_odds += match (expected, Expected::in_text(piece.text)) {
                (Expected::Time, Some(Expected::Time)) => weights::NUMBER + weights::DURATION,
                (_, Some(_)) => weights::NUMBER,
                (_, None) => 0.0,
            };
        }
    }

    /// Of the embedded passage that has a position or, for code, of the one before it.
    pub fn similarity_at(&self, position: u32) -> f32 {
        let after = self.similar.partition_point(|passage| passage.span.start <= position);
        self.similar.get(after.saturating_sub(1)).map_or(0.0, |passage| passage.similarity)
    }

    pub fn worth(&self, set: TermSet) -> f32 {
        members(set).map(|term| self.worths[term]).sum()
    }
}

fn members(mut set: TermSet) -> impl Iterator<Item = usize> {
    std::iter::from_fn(move || {
        let lowest = (set != 0).then_some(set.trailing_zeros() as usize)?;
        set &= set - 1;
        Some(lowest)
    })
}

/// Parts a range of pieces wherever one's role does not continue that of the one before.
fn spans(
    pieces: &[Piece],
    range: Range<usize>,
    continues: impl Fn(Role, Role) -> bool,
) -> impl Iterator<Item = Range<usize>> {
    let mut end = range.start;
    pieces[range].chunk_by(move |last, next| continues(last.role, next.role)).map(move |span| {
        end += span.len();
        end - span.len()..end
    })
}

fn continues_section(_: Role, next: Role) -> bool {
    !matches!(next, Role::Heading(_))
}

fn continues_block(last: Role, next: Role) -> bool {
    matches!((last, next), (_, Role::Sentence | Role::Clause) | (Role::Code, Role::Code))
}

/// Whether a piece has two words in the query's order, and no further apart.
fn follows(first: &Occurrences, second: &Occurrences, piece: &Piece) -> bool {
    let reach = second.place.unwrap_or(0).saturating_sub(first.place.unwrap_or(0)).min(3) + 1;
    let later = positions_in(second, piece);
    positions_in(first, piece)
        .iter()
        .any(|&at| later.iter().any(|next| (at + 1..=at + reach).contains(next)))
}

fn positions_in<'a>(term: &'a Occurrences, piece: &Piece) -> &'a [u32] {
    let rest = &term.positions[term.positions.partition_point(|&at| at < piece.start)..];
    &rest[..rest.iter().take_while(|&&at| at < piece.end).count()]
}

/// For each piece, the terms that have a position in it.
fn terms_in(pieces: &[Piece], terms: &[Occurrences]) -> Vec<TermSet> {
    let mut sets = vec![0; pieces.len()];
    for (bit, term) in terms.iter().enumerate() {
        let mut rest = &term.positions[..];
        let mut index = 0;
        while let Some(&position) = rest.first() {
            index += pieces[index..].iter().take_while(|piece| piece.end <= position).count();
            let Some(piece) = pieces.get(index) else { break };
            let is_inside = piece.start <= position;
            sets[index] |= TermSet::from(is_inside) << bit;
            let next = if is_inside { piece.end } else { piece.start };
            rest = &rest[rest.partition_point(|&position| position < next)..];
        }
    }
    sets
}

fn can_answer(pieces: &[Piece], index: usize) -> bool {
    match pieces[index].role {
        _ if pieces[index].is_repeated => false,
        Role::Metadata | Role::LabelEnd => false,
        // A heading with nothing under it can only be shown itself.
        Role::Heading(level) => pieces
            .get(index + 1)
            .is_none_or(|next| matches!(next.role, Role::Heading(next) if next <= level)),
        _ => true,
    }
}

fn prior(role: Role) -> f32 {
    match role {
        Role::Code | Role::Heading(_) => weights::CODE,
        Role::Description => weights::DESCRIPTION,
        Role::TableRow => weights::TABLE_ROW,
        _ => 0.0,
    }
}
