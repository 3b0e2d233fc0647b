//! Ranking documents, as docs/search.md explains it.
//!
//! Every matching document gets a first score. The best of them are read more closely, by the
//! positions of their words.

mod bm25;
mod copies;
mod fusion;
mod likeness;
mod proximity;

use std::cmp::Ordering;
use std::collections::BTreeMap;

use tantivy::Result;

pub use proximity::{HALF as HALF_WINDOW, Occurrences, saturate};

use super::index::editions::EditionPath;
use super::index::{DocNumber, FIELDS, Naming, Scope, Texts, name_term};
use super::{Query, Similarities, weights};
use crate::model::Document;
use bm25::Weighted;
use copies::{Copies, Fold};
use fusion::Fusion;

/// How many documents are read closely. It is fixed, so that the order does not depend on the
/// limit.
const SHORTLIST: usize = 30;
/// If fewer are left once copies are folded, more are taken.
const ENOUGH: usize = 20;
/// Nearly all scores are too low, which vector instructions tell for so many together.
const COMPARED_AT_ONCE: usize = 32;
/// The most valuable terms of a longer query are the ones whose positions are read.
const CLOSELY_READ_TERMS: usize = u32::BITS as usize;

pub struct Candidate {
    pub doc: DocNumber,
    pub score: f32,
    /// The same before meaning and dates count.
    pub word_score: f32,
    /// The query is its title or an alias.
    pub naming: Option<Naming>,
    /// How many documents were folded into it.
    pub copies: u32,
    pub occurrences: Vec<Occurrences>,
    /// The score of each stretch of its text.
    pub windows: Vec<f32>,
}

/// The best documents among those that `admits`, best first.
pub fn rank(
    scope: &Scope,
    query: &Query,
    similarities: Option<&dyn Similarities>,
    admits: &dyn Fn(&Document) -> bool,
    texts: &Texts,
) -> Result<Vec<Candidate>> {
    let (scores, terms) = bm25::score_all(scope, query)?;
    let named = named(scope, &query.text)?;
    let has_words = |doc: DocNumber| scores[doc as usize] > 0.0 || named.contains_key(&doc);
    let allows = |doc| query.allows(doc) && admits(scope.document(doc));
    let fusion = similarities.map(|own| Fusion::new(scope, own, has_words, allows));
    let matches = |doc: DocNumber| {
        (has_words(doc) || fusion.as_ref().is_some_and(|fusion| fusion.finds(doc))) && allows(doc)
    };
    let by_language =
        |doc| if scope.language(doc) == query.language { 1.0 } else { weights::OTHER_LANGUAGE };

    let mut copies = Copies::new(scope, texts, &query.text, &scores, &matches);
    let by_words = |doc: DocNumber| scores[doc as usize] * by_language(doc);
    let mut docs: Vec<_> = named.keys().copied().filter(|&doc| matches(doc)).collect();
    docs.sort_by(|&a, &b| {
        named[&b]
            .cmp(&named[&a])
            .then(by_words(b).total_cmp(&by_words(a)))
            .then_with(|| by_id(scope, a, b))
    });
    docs.truncate(SHORTLIST);
    docs = copies.fold(&docs);
    docs.extend(shortlist(scope, &mut copies, &scores, by_language, &matches));
    if let Some(fusion) = &fusion {
        docs.extend(shortlist(scope, &mut copies, &fusion.similarity, |_| 1.0, &matches));
    }
    docs.sort_unstable();
    docs.dedup();

    let mut candidates = read_closely(scope, &docs, terms)?;
    for candidate in &mut candidates {
        let doc = candidate.doc;
        let first_score;
        (first_score, candidate.copies) = match copies.of(doc) {
            Fold::Kept { copies, score } => (score, copies),
            Fold::Below(_) | Fold::Into(_) => (scores[doc as usize], 0),
        };
        candidate.word_score = candidate.score + first_score;
        candidate.score = candidate.word_score * by_language(doc);
        candidate.naming = named.get(&doc).copied();
    }
    if let Some(fusion) = &fusion {
        fusion.fuse(scope, query, &mut candidates);
    }
    for candidate in candidates.iter_mut().filter(|candidate| scope.is_edition(candidate.doc)) {
        let path = EditionPath::of(scope.document(candidate.doc).local_path());
        if path.edition.is_named_in(&query.text) {
            candidate.score *= weights::NAMED_EDITION;
        } else if path.is_archived {
            candidate.score *= weights::OLDER_EDITION;
        }
    }
    if query.intent.prefers_recent {
        prefer_recent(scope, &mut candidates);
    }
    for place in 0..candidates.len() {
        if let Fold::Below(above) = copies.of(candidates[place].doc)
            && let Ok(above) = candidates.binary_search_by_key(&above, |other| other.doc)
        {
            let lower = candidates[above].score.min(candidates[place].score);
            candidates[place].score = weights::OLDER_EDITION * lower;
        }
    }
    candidates.sort_by(|a, b| {
        b.naming
            .cmp(&a.naming)
            .then(b.score.total_cmp(&a.score))
            .then_with(|| by_id(scope, a.doc, b.doc))
    });
    Ok(candidates)
}

fn by_id(scope: &Scope, a: DocNumber, b: DocNumber) -> Ordering {
    scope.document(a).id.cmp(&scope.document(b).id)
}

/// The documents whose title or alias a text is.
fn named(scope: &Scope, text: &str) -> Result<BTreeMap<DocNumber, Naming>> {
    let mut named = BTreeMap::new();
    for naming in [Naming::Alias, Naming::Title] {
        let postings = scope.postings(FIELDS.exact_title, name_term(text, naming).as_slice())?;
        named.extend(postings.into_iter().map(|(doc, _)| (doc, naming)));
    }
    Ok(named)
}

/// The best matches by some scores times a factor of at most 1, with their copies folded.
fn shortlist(
    scope: &Scope,
    copies: &mut Copies,
    scores: &[f32],
    factor: impl Fn(DocNumber) -> f32,
    matches: &dyn Fn(DocNumber) -> bool,
) -> Vec<DocNumber> {
    let mut size = SHORTLIST;
    loop {
        let best = best(scope, scores, f32::MIN_POSITIVE, size, &factor, matches);
        let mut kept = copies.fold(&best);
        if kept.len() >= ENOUGH || best.len() < size {
            kept.truncate(SHORTLIST);
            return kept;
        }
        size *= 4;
    }
}

/// At most `size` matches, by some scores times a factor, which must reach `to_beat`. Best first.
fn best(
    scope: &Scope,
    scores: &[f32],
    mut to_beat: f32,
    size: usize,
    factor: impl Fn(DocNumber) -> f32,
    matches: &dyn Fn(DocNumber) -> bool,
) -> Vec<DocNumber> {
    let cut = |best: &mut Vec<(f32, DocNumber)>| {
        best.sort_by(|a, b| b.0.total_cmp(&a.0).then_with(|| by_id(scope, a.1, b.1)));
        best.truncate(size);
    };
    let mut best = Vec::new();
    for (first, scores) in (0..).step_by(COMPARED_AT_ONCE).zip(scores.chunks(COMPARED_AT_ONCE)) {
        if !scores.iter().fold(false, |any, &score| any | (score >= to_beat)) {
            continue;
        }
        for (doc, &score) in (first..).zip(scores) {
            if score >= to_beat && score * factor(doc) >= to_beat && matches(doc) {
                best.push((score * factor(doc), doc));
                if best.len() == 2 * size {
                    cut(&mut best);
                    to_beat = best[size - 1].0;
                }
            }
        }
    }
    cut(&mut best);
    best.into_iter().map(|(_, doc)| doc).collect()
}

/// Candidates with what their words' positions and spellings add to their first scores.
fn read_closely(
    scope: &Scope,
    docs: &[DocNumber],
    mut terms: Vec<Weighted>,
) -> Result<Vec<Candidate>> {
    terms.sort_by(|a, b| b.value.total_cmp(&a.value));
    terms.truncate(CLOSELY_READ_TERMS);
    terms.sort_by_key(|term| term.number);
    let blank = |&doc| Candidate {
        doc,
        score: 0.0,
        word_score: 0.0,
        naming: None,
        copies: 0,
        occurrences: vec![],
        windows: vec![],
    };
    let mut candidates: Vec<_> = docs.iter().map(blank).collect();
    for Weighted { term, number, value, in_title, in_path } in terms {
        if let Some(spelling) = &term.spelling {
            for place in scope.with_spelling(spelling, docs)? {
                candidates[place].score += weights::AS_TYPED * value;
            }
        }
        for (candidate, mut positions) in
            candidates.iter_mut().zip(scope.positions(&term.found_forms, docs)?)
        {
            let counts = term.counts_in(candidate.doc);
            let is_in = |postings: &[(DocNumber, u32)]| {
                counts && postings.binary_search(&(candidate.doc, 1)).is_ok()
            };
            positions.retain(|_| counts);
            let occurrences = Occurrences {
                positions,
                full_value: value / (1.0 - term.shared),
                value,
                place: term.place,
                is_in_title: is_in(&in_title),
                is_in_path: is_in(&in_path),
                term: number,
            };

            candidate.occurrences.push(occurrences);
        }
    }
    for candidate in &mut candidates {
        candidate.windows =
            proximity::windows(&candidate.occurrences, scope.body_length(candidate.doc));
        candidate.score += weights::WINDOW * candidate.windows.iter().copied().fold(0.0, f32::max)
            + weights::PROXIMITY * proximity::proximity(&candidate.occurrences);
    }
    Ok(candidates)
}

/// Of the good matches, the newest gains the most, the second newest half of
/// that, and so on.
fn prefer_recent(scope: &Scope, candidates: &mut [Candidate]) {
    let best = candidates.iter().map(|candidate| candidate.score).fold(0.0, f32::max);
    let good: Vec<_> = candidates
        .iter_mut()
        .filter(|candidate| candidate.score >= weights::GOOD_MATCH * best)
        .collect();
    let dates: Vec<_> = good.iter().map(|candidate| scope.document(candidate.doc).date()).collect();
    for (candidate, date) in good.into_iter().zip(&dates) {
        let as_new = dates.iter().filter(|other| *other >= date).count();
        candidate.score *= 1.0 + weights::RECENCY / as_new as f32;
    }
}
