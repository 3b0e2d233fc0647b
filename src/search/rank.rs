//! Scoring, as docs/search.md explains it.
//!
//! Every matching document gets a first score from its body, title, headings and path. The best of
//! them are read more closely, by the positions of their words.

use std::cmp::Ordering;
use std::sync::Arc;

use tantivy::Result;

use super::passage::{self, Occurrences};
use super::query::{Query, Term};
use super::schema::FIELDS;
use super::scope::{Scope, Slot};
use super::snippet::{self, Snippet};
use super::{entry, knob, page};
use crate::model::Document;

/// The most valuable terms of a longer query are the ones whose positions are read.
const CLOSELY_READ_TERMS: usize = u32::BITS as usize;

#[derive(Default)]
pub struct Found {
    pub hits: Vec<Hit>,
    /// Each unknown word with the word that was searched for in its place.
    pub corrections: Vec<(String, String)>,
    pub has_phrase: bool,
}

pub struct Hit {
    pub document: Arc<Document>,
    pub snippet: Snippet,
}

struct Candidate {
    slot: Slot,
    /// The query is its title.
    is_named: bool,
    score: f32,
    /// Where its best passage is.
    position: u32,
}

/// A term with what the first scoring learnt about it.
struct Weighed<'a> {
    term: &'a Term,
    /// Its weight times its rarity.
    value: f32,
    in_title: Vec<(Slot, u32)>,
}

/// The best documents among those that `admits`, best first.
pub fn search(
    scope: &Scope,
    text: &str,
    synonyms: &[Vec<String>],
    admits: &dyn Fn(&Document) -> bool,
    limit: usize,
) -> crate::Result<Found> {
    rank(scope, text, synonyms, admits, limit)
        .map_err(|error| crate::Error::storage("the search index".as_ref(), error))
}

fn rank(
    scope: &Scope,
    text: &str,
    synonyms: &[Vec<String>],
    admits: &dyn Fn(&Document) -> bool,
    limit: usize,
) -> Result<Found> {
    let query = Query::new(scope, text, synonyms)?;
    let (scores, mut terms) = score_all(scope, &query)?;
    let mut candidates = shortlist(scope, text, &query, &scores, admits)?;

    keep_most_valuable(&mut terms);
    candidates.sort_by_key(|candidate| candidate.slot);
    let slots: Vec<_> = candidates.iter().map(|candidate| candidate.slot).collect();
    let positions = terms
        .iter()
        .map(|weighed| scope.positions(&weighed.term.forms, &slots))
        .collect::<Result<Vec<_>>>()?;
    let occurrences = |slot: Slot| -> Vec<_> {
        let index = slots.partition_point(|&other| other < slot);
        let has = |postings: &[(Slot, u32)]| {
            postings.binary_search_by_key(&slot, |(slot, _)| *slot).is_ok()
        };
        let of_term = terms.iter().zip(&positions).map(|(weighed, positions)| Occurrences {
            positions: if has(&weighed.term.postings) { &positions[index][..] } else { &[] },
            value: weighed.value,
            place: weighed.term.place,
            is_in_title: has(&weighed.in_title),
        });
        of_term.collect()
    };
    for candidate in &mut candidates {
        let occurrences = occurrences(candidate.slot);
        let passage = passage::best(&occurrences, scope.member(candidate.slot).body_length);
        candidate.score += knob("passage", 1.0) * passage.score
            + knob("near", 0.3) * passage::nearness(&occurrences);
        candidate.position = if candidate.is_named { 0 } else { passage.position };
    }
    candidates.sort_by(|a, b| order(scope, a, b));

    let hit = |candidate: &Candidate| {
        let document = scope.member(candidate.slot).document.clone();
        let load = |number| scope.page(candidate.slot, number);
        let snippet =
            snippet::choose(load, page::page_of(candidate.position), &occurrences(candidate.slot))?;
        Ok(Hit { document, snippet })
    };
    let hits = candidates.iter().take(limit).map(hit).collect::<Result<_>>()?;
    Ok(Found { hits, has_phrase: query.required.is_some(), corrections: query.corrections })
}

fn order(scope: &Scope, a: &Candidate, b: &Candidate) -> Ordering {
    let id = |candidate: &Candidate| &scope.member(candidate.slot).document.id;
    b.is_named.cmp(&a.is_named).then(b.score.total_cmp(&a.score)).then_with(|| id(a).cmp(id(b)))
}

/// BM25's inverse document frequency.
fn rarity(scope: &Scope, documents: usize) -> f32 {
    (1.0 + (scope.members.len() as f32 - documents as f32 + 0.5) / (documents as f32 + 0.5)).ln()
}

/// The first score of each slot.
fn score_all<'a>(scope: &Scope, query: &'a Query) -> Result<(Vec<f32>, Vec<Weighed<'a>>)> {
    let (k1, b, tb) = (knob("k1", 1.2), knob("b", 0.75), knob("tb", 0.75));
    let mut scores = vec![0.0; scope.members.len()];
    let mut terms = Vec::new();
    for term in &query.terms {
        let in_title = scope.postings(FIELDS.title, &term.forms)?;
        let in_path = scope.postings(FIELDS.path, &term.forms)?;
        let value = term.weight * rarity(scope, term.postings.len());
        let bm25 = |count: f32, relative_length: f32, b: f32| {
            count * (k1 + 1.0) / (count + k1 * (1.0 - b + b * relative_length))
        };
        for &(slot, count) in &term.postings {
            scores[slot as usize] += value
                * bm25(
                    count as f32,
                    scope.member(slot).body_length as f32 / scope.average_body_length,
                    b,
                );
        }
        // A word of a synonym counts only where the whole synonym stands.
        let counts = |slot: Slot| {
            !term.is_confined
                || term.postings.binary_search_by_key(&slot, |(slot, _)| *slot).is_ok()
        };
        let own = knob("tidf", 1.0);
        let title_value = knob("title", 0.3)
            * (own * term.weight * rarity(scope, in_title.len()) + (1.0 - own) * value);
        for &(slot, _) in in_title.iter().filter(|(slot, _)| counts(*slot)) {
            scores[slot as usize] += title_value
                * bm25(
                    1.0,
                    f32::from(scope.member(slot).title_length) / scope.average_title_length,
                    tb,
                );
        }
        let in_headings = scope.postings(FIELDS.headings, &term.forms)?;
        for (postings, weight) in [(in_path, knob("path", 0.1)), (in_headings, knob("head", 0.1))] {
            let own_value =
                weight * (own * term.weight * rarity(scope, postings.len()) + (1.0 - own) * value);
            postings
                .iter()
                .filter(|(slot, _)| counts(*slot))
                .for_each(|&(slot, _)| scores[slot as usize] += own_value);
        }
        if !term.postings.is_empty() {
            terms.push(Weighed { term, value, in_title });
        }
    }
    Ok((scores, terms))
}

/// The documents worth a closer reading. Their number is fixed, so the order does not depend on the limit.
fn shortlist(
    scope: &Scope,
    text: &str,
    query: &Query,
    scores: &[f32],
    admits: &dyn Fn(&Document) -> bool,
) -> Result<Vec<Candidate>> {
    let size = knob("short", 50.0) as usize;
    let mut named = Vec::new();
    if let Some(digest) = entry::title_digest(text) {
        scope.append_postings(
            &tantivy::Term::from_field_u64(FIELDS.exact_title, digest),
            &mut named,
        )?;
    }
    let mut best: Vec<Candidate> = Vec::new();
    let mut to_beat = (false, f32::MIN_POSITIVE);
    let cut = |best: &mut Vec<Candidate>| {
        best.sort_by(|a, b| order(scope, a, b));
        best.truncate(size);
    };
    for (slot, &score) in (0..).zip(scores) {
        let is_named = named.binary_search(&(slot, 1)).is_ok();
        if (is_named, score) < to_beat
            || query
                .required
                .as_ref()
                .is_some_and(|required| required.binary_search(&slot).is_err())
            || !admits(&scope.member(slot).document)
        {
            continue;
        }
        best.push(Candidate { slot, is_named, score, position: 0 });
        if best.len() == 2 * size {
            cut(&mut best);
            to_beat = (best[size - 1].is_named, best[size - 1].score);
        }
    }
    cut(&mut best);
    Ok(best)
}

/// Keeps the query's order.
fn keep_most_valuable(terms: &mut Vec<Weighed>) {
    let mut numbered: Vec<_> = std::mem::take(terms).into_iter().enumerate().collect();
    numbered.sort_by(|(_, a), (_, b)| b.value.total_cmp(&a.value));
    numbered.truncate(CLOSELY_READ_TERMS);
    numbered.sort_by_key(|(number, _)| *number);
    terms.extend(numbered.into_iter().map(|(_, term)| term));
}
