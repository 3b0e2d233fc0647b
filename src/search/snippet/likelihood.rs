//! How likely each sentence of a page is to be the answer, by the query's words in and around it.

use std::ops::Range;

use crate::search::index::{Context, Piece, Role};
use crate::search::query::Expected;
use crate::search::rank::{Candidate, HALF_WINDOW, Occurrences};
use crate::search::{PassageScore, Query, weights};

/// So many pieces before and after one are near it.
const NEAR: usize = 4;
/// A sentence this far behind the best is not searched for a number, which could not make up for it.
const HOPELESS: f32 = 6.0;

/// One bit for each of the query's terms.
type TermSet = u32;

#[derive(Clone, Copy)]
pub struct Score {
    pub log_odds: f32,
    /// It or its heading has a word of the query that does not merely name the document; or meaning
    /// counts.
    pub matches: bool,
}

/// For what cannot be an answer.
const NEVER: Score = Score { log_odds: f32::NEG_INFINITY, matches: false };

pub struct Scorer<'a> {
    terms: &'a [Occurrences],
    /// Each term's share of the query, within this document.
    shares: Vec<f32>,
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
        let is_lead_in = |term: &Occurrences| query.is_lead_in(&query.terms[term.term]);
        let is_named =
            terms.iter().any(|term| is_lead_in(term) && (term.is_in_title || term.is_in_path));
        let is_naming = |term: &Occurrences| is_named && is_lead_in(term);
        let worth = |term: &Occurrences| {
            let weight = query.terms[term.term].weight;
            let windows =
                term.positions.chunk_by(|a, b| a / HALF_WINDOW == b / HALF_WINDOW).count();
            let local_idf = (1.0
                + (length.max(HALF_WINDOW) as f32 / HALF_WINDOW as f32 + 1.0)
                    / (windows.max(1) as f32 + 0.5))
                .ln();
            let discount = match (term.is_in_title, term.is_in_path) {
                (true, _) => weights::TITLE_WORD,
                (false, true) => weights::PATH_WORD,
                (false, false) => 1.0,
            };
            let discount = discount * if is_naming(term) { weights::NAMING_WORD } else { 1.0 };
            weight
                * discount
                * (term.value / weight).powf(weights::GLOBAL_IDF)
                * local_idf.powf(weights::LOCAL_IDF)
        };
        let mut shares: Vec<_> = terms.iter().map(worth).collect();
        let total = shares.iter().sum::<f32>().max(f32::MIN_POSITIVE);
        shares.iter_mut().for_each(|share| *share /= total);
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
        Self { terms, shares, telling, subject, expects: query.intent.expects, similar }
    }

    /// One for each piece.
    pub fn score(&self, pieces: &[Piece]) -> Vec<Score> {
        let sets = terms_in(pieces, self.terms);
        let union = |range: Range<usize>| sets[range].iter().fold(0, |all, set| all | set);
        let is_first_page =
            pieces.first().is_some_and(|piece| piece.start == 0 && !piece.is_repeated);
        let mut context = Context::default();
        let (mut nearest, mut outer) = (0, 0);
        let (mut sentence, mut previous, mut section) = (0..0, 0, 0..0);
        let (mut in_section, mut in_document) = (0_u32, 0);
        let mut scores = Vec::with_capacity(pieces.len());
        for (index, piece) in pieces.iter().enumerate() {
            let until = |is_end: fn(&Piece) -> bool| {
                index
                    ..pieces[index + 1..]
                        .iter()
                        .position(is_end)
                        .map_or(pieces.len(), |more| index + 1 + more)
            };
            if index == section.end {
                section = until(|piece| matches!(piece.role, Role::Heading(_)));
            }
            if index == sentence.end {
                previous = if sentence.start > section.start { union(sentence) } else { 0 };
                sentence = until(|piece| piece.role != Role::Clause);
            }
            context.pass(piece.role, || sets[index]);
            if !matches!(piece.role, Role::Sentence | Role::Clause) {
                nearest = context.nearest().fold(0, |all, set| all | set);
                outer = context.trail().fold(0, |all, set| all | set);
            }
            if matches!(piece.role, Role::Heading(_) | Role::BoldHeading) {
                in_section = 0;
            }
            if !can_answer(pieces, index) {
                scores.push(NEVER);
                continue;
            }
            in_section += u32::from(piece.role != Role::BoldHeading);
            in_document += 1;
            let own = union(sentence.clone());
            let covered = own | nearest;
            let nearby = union(
                index.saturating_sub(NEAR).max(section.start)..(index + NEAR).min(section.end),
            );
            let log_odds = weights::IN_CLAUSE * self.share(sets[index])
                + weights::IN_SENTENCE * self.share(own)
                + weights::COMPLETE * self.share(covered).powi(2)
                + weights::IN_HEADING * self.share(nearest & !own)
                + weights::SECTION_SUBJECT * self.share(nearest)
                + weights::IN_OUTER_HEADING * self.share(outer & !covered)
                + weights::IN_PREVIOUS * self.share(previous & !covered)
                + weights::NEARBY * self.share(nearby & !covered)
                + (weights::SECTION_OPENING
                    + weights::HEADING_OPENING * self.share(nearest).powi(2))
                    / in_section.max(1) as f32
                + if is_first_page {
                    weights::DOCUMENT_OPENING * self.subject / in_document as f32
                } else {
                    0.0
                }
                + weights::SIMILARITY * self.similarity_at(piece.start)
                + prior(piece.role);
            scores.push(Score {
                log_odds,
                matches: covered & self.telling != 0 || !self.similar.is_empty(),
            });
        }
        self.reward_numbers(pieces, &mut scores);
        scores
    }

    fn reward_numbers(&self, pieces: &[Piece], scores: &mut [Score]) {
        let Some(expected) = self.expects else { return };
        let top = scores.iter().map(|score| score.log_odds).fold(f32::MIN, f32::max);
        for (piece, score) in
            pieces.iter().zip(scores).filter(|(_, score)| score.log_odds > top - HOPELESS)
        {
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

    fn share(&self, mut set: TermSet) -> f32 {
        let mut sum = 0.0;
        while set != 0 {
            sum += self.shares[set.trailing_zeros() as usize];
            set &= set - 1;
        }
        sum
    }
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
        Role::Sentence | Role::Clause => weights::NOT_FIRST,
        Role::TableRow => weights::TABLE_ROW,
        _ => 0.0,
    }
}
