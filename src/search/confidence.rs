//! Telling when the best matches are unlikely to answer.

use super::index::Scope;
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
    let has = |candidate: &Candidate, number: usize| {
        let own = candidate.occurrences.iter().find(|own| own.term == number);
        own.is_some_and(|own| !own.positions.is_empty() || own.is_in_title || own.is_in_path)
    };
    let has_word = |candidate: &Candidate, place: u32| {
        let mut stand_ins =
            query.terms.iter().enumerate().filter(|(_, term)| term.origin.contains(&place));
        stand_ins.any(|(number, _)| has(candidate, number))
    };
    let words = || {
        query
            .terms
            .iter()
            .filter(|term| !term.is_filler)
            .filter_map(|term| Some((term.place?, term)))
    };
    let worths: Vec<_> = words()
        .map(|(place, term)| {
            (
                place,
                term.weight / (1.0 - term.shared) * scope.idf_in(query.language, &term.postings),
            )
        })
        .collect();
    let lacking = |candidate| {
        worths
            .iter()
            .filter(|(place, _)| !has_word(candidate, *place))
            .map(|(_, worth)| worth)
            .sum::<f32>()
    };
    let all = worths.iter().map(|(_, worth)| worth).sum::<f32>().max(f32::MIN_POSITIVE);
    let share = best.iter().map(|candidate| 1.0 - lacking(candidate) / all).fold(0.0, f32::max);
    let evidence =
        best.iter().map(|candidate| candidate.word_score).fold(0.0, f32::max) / scope.idf(0);
    let lacks_name = words().any(|(place, term)| {
        term.is_name && !best.iter().any(|candidate| has_word(candidate, place))
    });
    let evidence = evidence
        + similarity
            .map_or(0.0, |own| weights::SIMILARITY_EVIDENCE * (own - weights::TYPICAL_SIMILARITY))
        + reranked.map_or(0.0, |own| weights::RERANKED_EVIDENCE * own);
    let needed = weights::ENOUGH_EVIDENCE + if lacks_name { weights::LACKING_NAME } else { 0.0 };
    best.is_empty()
        || best[0].naming.is_none() && share < weights::ENOUGH_SHARE && evidence < needed
}
