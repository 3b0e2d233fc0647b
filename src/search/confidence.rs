//! Telling when the best matches are unlikely to answer.

use super::index::Scope;
use super::query::Term;
use super::rank::Candidate;
use super::{Query, weights};

/// So many of the best matches are judged.
pub const JUDGED: usize = 3;

/// `similarity` is that of their most similar snippet, and `reranked` the cross-encoder's best score.
pub fn is_weak(
    scope: &Scope,
    query: &Query,
    candidates: &[Candidate],
    similarity: Option<f32>,
    reranked: Option<f32>,
) -> bool {
    let best = &candidates[..candidates.len().min(JUDGED)];
    let words = || {
        query.terms.iter().enumerate().filter(|(_, term)| term.place.is_some() && !term.is_filler)
    };
    let worth = |term: &Term| {
        term.weight / (1.0 - term.shared) * scope.idf_in(query.language, &term.postings)
    };
    let worths: Vec<_> = words().map(|(number, term)| (number, worth(term))).collect();
    let all: f32 = worths.iter().map(|(_, worth)| worth).sum();
    let has_enough = |candidate| {
        let found =
            worths.iter().map(|&(number, worth)| worth * presence(query, candidate, number));
        found.sum::<f32>() >= weights::ENOUGH_SHARE * all
    };
    if best.iter().any(|candidate| candidate.naming.is_some() || has_enough(candidate)) {
        return false;
    }
    // It was found by its meaning alone, so its words say nothing against it.
    if best.first().is_some_and(|first| first.word_score == 0.0) {
        return false;
    }
    let is_lacking =
        |number| best.iter().all(|candidate| presence(query, candidate, number) == 0.0);
    let lacks_name = words().any(|(number, term)| term.is_name && is_lacking(number));
    let evidence = best.iter().map(|candidate| candidate.word_score).fold(0.0, f32::max)
        / scope.idf(0)
        + similarity
            .map_or(0.0, |own| weights::SIMILARITY_EVIDENCE * (own - weights::TYPICAL_SIMILARITY))
        + reranked.map_or(0.0, |own| weights::RERANKED_EVIDENCE * own);
    best.is_empty()
        || evidence
            < weights::ENOUGH_EVIDENCE + if lacks_name { weights::LACKING_NAME } else { 0.0 }
}

/// How far a candidate has the word that is a query's term with this number, from 0 to 1.
fn presence(query: &Query, candidate: &Candidate, number: usize) -> f32 {
    let word = &query.terms[number];
    let found = candidate
        .occurrences
        .iter()
        .filter(|own| !own.positions.is_empty() || own.is_in_title || own.is_in_path);
    let standing_for_it =
        found.filter(|own| query.terms[own.term].origin.contains(&word.origin.start));
    let share =
        |term: usize| if term != number && word.shared > 0.0 { weights::ONLY_RELATED } else { 1.0 };
    standing_for_it.map(|own| share(own.term)).fold(0.0, f32::max)
}
