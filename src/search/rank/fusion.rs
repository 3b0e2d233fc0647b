//! One ranking from words and meaning, as docs/semantic.md explains it.

use super::Candidate;
use crate::search::index::{DocNumber, Scope};
use crate::search::{Query, Similarities, weights};

/// For a document that has no vectors. It is below every threshold.
const UNKNOWN: f32 = f32::MIN;

pub struct Fusion {
    /// By document number.
    pub similarity: Vec<f32>,
    /// A document that has no word of the query must be this similar to be a match.
    threshold: f32,
}

impl Fusion {
    pub fn new(similarities: &dyn Similarities) -> Self {
        let blend = |(best, mean)| {
            (1.0 - weights::MEAN_SIMILARITY) * best + weights::MEAN_SIMILARITY * mean
        };
        let similarity: Vec<_> =
            similarities.of_documents().into_iter().map(|own| own.map_or(UNKNOWN, blend)).collect();
        let related = weights::RELATED + weights::PER_TENFOLD * (similarity.len() as f32).log10();
        Self { similarity, threshold: if similarities.stands_alone() { related } else { f32::MAX } }
    }

    pub fn finds(&self, doc: DocNumber) -> bool {
        self.similarity[doc as usize] >= self.threshold
    }

    /// Turns the scores by words into the final ones.
    pub fn fuse(&self, scope: &Scope, query: &Query, candidates: &mut [Candidate]) {
        let scores = || candidates.iter().map(|candidate| candidate.score);
        let top_score = scores().fold(f32::MIN_POSITIVE, f32::max);
        let worth =
            query.terms.iter().map(|term| term.weight * scope.idf(term.postings.len().max(1)));
        let words =
            weights::WORDS * (top_score / (weights::FULL_MATCH * worth.sum::<f32>())).min(1.0);
        let similarity =
            |one: &Candidate| Some(self.similarity[one.doc as usize]).filter(|&own| own != UNKNOWN);
        let most_similar = candidates.iter().filter_map(similarity).fold(0.0, f32::max);
        // Where the words lead to documents without vectors, as in a language that the model lacks,
        // the similarity of the others means little.
        let unseen = candidates.iter().filter(|one| similarity(one).is_none()).map(|one| one.score);
        let trust = 1.0 - unseen.sum::<f32>() / scores().sum::<f32>().max(f32::MIN_POSITIVE);
        for candidate in candidates {
            let share = candidate.score / top_score;
            let suggested = most_similar * share;
            let meant = similarity(candidate).unwrap_or(suggested)
                + weights::IDENTIFIER * identifier_idf(scope, query, candidate.doc);
            candidate.score = words * share + trust * meant + (1.0 - trust) * suggested;
        }
    }
}

/// Of the rarest identifier of the query that a document has, where 1 is unique.
fn identifier_idf(scope: &Scope, query: &Query, doc: DocNumber) -> f32 {
    let own = query.terms.iter().filter(|term| term.is_identifier && term.is_in(doc));
    own.map(|term| scope.idf(term.postings.len())).fold(0.0, f32::max) / scope.idf(1)
}
