//! Scoring, as docs/search.md explains it.
//!
//! Every matching document gets a first score from its body, title, headings and path. The best of
//! them are read more closely, by the positions of their words.

use std::cmp::Ordering;
use std::collections::BTreeMap;

use tantivy::Result;

use super::entry::{self, Naming};
use super::fusion::Nearness;
use super::meaning::Meaning;
use super::passage::{self, Occurrences, saturate};
use super::query::{Query, Term};
use super::schema::FIELDS;
use super::scope::{Scope, Slot};
use crate::model::Document;

/// The weight of each part of the score, where the body's is 1.
const TITLE: f32 = 0.5;
const HEADINGS: f32 = 0.2;
const PATH: f32 = 0.2;
const PASSAGE: f32 = 0.75;
const NEARNESS: f32 = 0.5;
/// A passage with this share of the query's worth is where to look in its document.
const TELLING_SHARE: f32 = 0.5;
/// How many documents are read closely. It is fixed, so that the order does not depend on the
/// limit.
const SHORTLIST: usize = 30;
/// The most valuable terms of a longer query are the ones whose positions are read.
const CLOSELY_READ_TERMS: usize = u32::BITS as usize;

pub struct Candidate {
    pub slot: Slot,
    /// Where its best passage is.
    pub position: u32,
    /// That passage has enough of the query to be shown, wherever the nearest in meaning is.
    pub is_placed_by_words: bool,
    pub occurrences: Vec<Occurrences>,
    /// The query is its title or an alias.
    naming: Option<Naming>,
    score: f32,
}

impl Candidate {
    fn new(slot: Slot, naming: Option<Naming>, score: f32) -> Self {
        Self { slot, naming, score, position: 0, is_placed_by_words: true, occurrences: Vec::new() }
    }
}

/// A term with what the first scoring learnt about it.
struct Weighed<'a> {
    term: &'a Term,
    /// Its weight times its IDF.
    value: f32,
    in_title: Vec<(Slot, u32)>,
}

/// The best documents among those that `admits`, best first.
pub fn rank(
    scope: &Scope,
    text: &str,
    query: &Query,
    meaning: Option<&Meaning>,
    admits: &dyn Fn(&Document) -> bool,
) -> Result<Vec<Candidate>> {
    let (scores, terms) = score_all(scope, query)?;
    let admits = |slot| query.allows(slot) && admits(scope.document(slot));
    let mut candidates = shortlist(scope, text, &scores, admits)?;
    let nearness = meaning.map(|meaning| {
        let nearness = Nearness(meaning.scores());
        let nearest = nearness.shortlist(&scores, meaning.stands_alone, admits).into_iter();
        candidates.extend(nearest.map(|slot| Candidate::new(slot, None, scores[slot as usize])));
        nearness
    });
    candidates.sort_by_key(|candidate| candidate.slot);
    candidates.dedup_by_key(|candidate| candidate.slot);
    let whole_query: f32 = terms.iter().map(|term| term.value).sum();
    let slots: Vec<_> = candidates.iter().map(|candidate| candidate.slot).collect();
    for Weighed { term, value, in_title } in most_valuable(terms) {
        for (candidate, mut positions) in
            candidates.iter_mut().zip(scope.positions(&term.forms, &slots)?)
        {
            let counts = term.counts_in(candidate.slot);
            positions.retain(|_| counts);
            let is_in_title = counts && in_title.binary_search(&(candidate.slot, 1)).is_ok();
            candidate.occurrences.push(Occurrences {
                positions,
                value,
                place: term.place,
                is_in_title,
            });
        }
    }
    for candidate in &mut candidates {
        let passage = passage::best(&candidate.occurrences, scope.body_length(candidate.slot));
        candidate.score +=
            PASSAGE * passage.score + NEARNESS * passage::nearness(&candidate.occurrences);
        candidate.position = if candidate.naming.is_some() { 0 } else { passage.position };
        candidate.is_placed_by_words = candidate.naming.is_some()
            || query.has_phrase()
            || passage.score > TELLING_SHARE * whole_query;
    }
    if let Some(nearness) = nearness {
        nearness.fuse(
            scope,
            query,
            candidates.iter_mut().map(|one| (one.slot, &mut one.score)).collect(),
        );
    }
    candidates.sort_by(|a, b| order(scope, a, b));
    Ok(candidates)
}

fn order(scope: &Scope, a: &Candidate, b: &Candidate) -> Ordering {
    let id = |candidate: &Candidate| &scope.document(candidate.slot).id;
    b.naming.cmp(&a.naming).then(b.score.total_cmp(&a.score)).then_with(|| id(a).cmp(id(b)))
}

/// The first score of each slot: BM25 in each field, with the term's IDF in that field.
fn score_all<'a>(scope: &Scope, query: &'a Query) -> Result<(Vec<f32>, Vec<Weighed<'a>>)> {
    let mut scores = vec![0.0; scope.size()];
    let mut terms = Vec::new();
    for term in &query.terms {
        let value_of = |postings: &[(Slot, u32)]| term.weight * scope.idf(postings.len());
        let value = value_of(&term.postings);
        for &(slot, count) in &term.postings {
            scores[slot as usize] +=
                value * saturate(count as f32, scope.relative_body_length(slot));
        }
        let mut score_field = |field, weight: f32| -> Result<_> {
            let postings = scope.postings(field, &term.forms)?;
            let value = weight * value_of(&postings);
            for &(slot, _) in postings.iter().filter(|(slot, _)| term.counts_in(*slot)) {
                scores[slot as usize] += if field == FIELDS.title {
                    value * saturate(1.0, scope.relative_title_length(slot))
                } else {
                    value
                };
            }
            Ok(postings)
        };
        let in_title = score_field(FIELDS.title, TITLE)?;
        score_field(FIELDS.headings, HEADINGS)?;
        score_field(FIELDS.path, PATH)?;
        if !term.postings.is_empty() {
            terms.push(Weighed { term, value, in_title });
        }
    }
    Ok((scores, terms))
}

fn shortlist(
    scope: &Scope,
    text: &str,
    scores: &[f32],
    admits: impl Fn(Slot) -> bool,
) -> Result<Vec<Candidate>> {
    let mut named = BTreeMap::new();
    for naming in [Naming::Alias, Naming::Title] {
        let postings =
            scope.postings(FIELDS.exact_title, entry::name_term(text, naming).as_slice())?;
        named.extend(postings.into_iter().map(|(slot, _)| (slot, naming)));
    }
    let mut named = named.into_iter().peekable();
    let mut best: Vec<Candidate> = Vec::new();
    let mut to_beat = (None, f32::MIN_POSITIVE);
    let cut = |best: &mut Vec<Candidate>| {
        best.sort_by(|a, b| order(scope, a, b));
        best.truncate(SHORTLIST);
    };
    for (slot, &score) in (0..).zip(scores) {
        let naming = named.next_if(|(named, _)| *named == slot).map(|(_, naming)| naming);
        let is_outscored = if naming == to_beat.0 { score < to_beat.1 } else { naming < to_beat.0 };
        if is_outscored || !admits(slot) {
            continue;
        }
        best.push(Candidate::new(slot, naming, score));
        if best.len() == 2 * SHORTLIST {
            cut(&mut best);
            to_beat = (best[SHORTLIST - 1].naming, best[SHORTLIST - 1].score);
        }
    }
    cut(&mut best);
    Ok(best)
}

/// In the query's order.
fn most_valuable(terms: Vec<Weighed>) -> impl Iterator<Item = Weighed> {
    let mut numbered: Vec<_> = terms.into_iter().enumerate().collect();
    numbered.sort_by(|(_, a), (_, b)| b.value.total_cmp(&a.value));
    numbered.truncate(CLOSELY_READ_TERMS);
    numbered.sort_by_key(|(number, _)| *number);
    numbered.into_iter().map(|(_, term)| term)
}
