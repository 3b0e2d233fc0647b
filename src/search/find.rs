//! One search, from the question to its snippets.

use rayon::prelude::*;

use super::index::{Scope, Texts, fault};
use super::rank::{self, Candidate};
use super::{Hit, Models, confidence, query, rerank, snippet};
use crate::Result;
use crate::model::Document;

/// Snippets from less text are done before another thread has woken.
const BYTES_WORTH_SHARING: u64 = 50_000;
/// So many of the first hits have up to so many passages.
const HITS_WITH_MORE: usize = 3;
const PASSAGES: usize = 3;

pub struct Question<'a> {
    pub text: &'a str,
    pub synonyms: &'a [Vec<String>],
    /// Applies before the best matches are chosen.
    pub admits: &'a dyn Fn(&Document) -> bool,
    pub limit: usize,
    /// With these, meaning counts as well as words.
    pub models: Option<&'a dyn Models>,
}

#[derive(Default)]
pub struct Found {
    /// Best first.
    pub hits: Vec<Hit>,
    /// The hits are unlikely to answer.
    pub is_weak: bool,
    /// The words of the query that no document has.
    pub unknown: Vec<String>,
    /// Each misspelt word with what was searched for in its place.
    pub corrections: Vec<(String, String)>,
    pub has_phrase: bool,
}

pub fn find(scope: &Scope, question: &Question, texts: &Texts) -> Result<Found> {
    let &Question { text, synonyms, admits, limit, models } = question;
    let is_real = |word: &str| models.is_some_and(|models| models.knows(word));
    let query = query::parse(scope, text, synonyms, &is_real).map_err(fault)?;
    let similarities = models.and_then(|models| models.compare(scope, &query));
    let candidates =
        rank::rank(scope, &query, similarities.as_deref(), admits, texts).map_err(fault)?;
    // A phrase or a title says itself what is wanted.
    let is_open =
        !query.has_phrase() && candidates.first().is_some_and(|best| best.naming.is_none());
    let reranker = models.filter(|models| {
        is_open && similarities.is_some() && models.can_rerank(query.language.code())
    });

    // As many as are judged or reranked, so that neither depends on the limit.
    let least = match (reranker, models) {
        (Some(_), _) => rerank::PASSAGES.len(),
        (None, Some(_)) => confidence::JUDGED,
        (None, None) => 0,
    };
    let read = &candidates[..candidates.len().min(limit.max(least))];
    let hit = |(place, candidate): (usize, &Candidate)| {
        let similar = similarities
            .as_ref()
            .filter(|_| !query.has_phrase())
            .map(|own| own.of_passages(candidate.doc));
        // Reranking may move a later hit among the first.
        let wanted = if place < HITS_WITH_MORE.max(least) { PASSAGES } else { 1 };
        let snippets =
            snippet::choose(scope, &query, candidate, &similar.unwrap_or_default(), texts, wanted)?;
        Ok(Hit {
            document: scope.document(candidate.doc).clone(),
            snippets,
            copies: candidate.copies,
        })
    };
    let bytes: u64 = read.iter().map(|candidate| scope.document(candidate.doc).size).sum();
    let mut hits: Vec<_> = match bytes > BYTES_WORTH_SHARING {
        true => read.par_iter().enumerate().map(hit).collect::<Result<_>>()?,
        false => read.iter().enumerate().map(hit).collect::<Result<_>>()?,
    };

    let similarity = hits
        .iter()
        .take(confidence::JUDGED)
        .map(|hit| hit.snippets[0].similarity)
        .reduce(f32::max)
        .filter(|&best| best > 0.0);
    let reranked =
        reranker.and_then(|models| rerank::rerank(models, &query, &candidates, &mut hits));
    let is_weak = confidence::is_weak(scope, &query, &candidates, similarity, reranked);
    hits.truncate(limit);
    for (place, hit) in hits.iter_mut().enumerate() {
        hit.snippets.truncate(if place < HITS_WITH_MORE { PASSAGES } else { 1 });
    }
    let has_phrase = query.has_phrase();
    Ok(Found { hits, is_weak, has_phrase, unknown: query.unknown, corrections: query.corrections })
}
