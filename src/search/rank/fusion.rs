//! One ranking from words and meaning, as docs/semantic.md explains it.

use super::{Candidate, best};
use crate::search::index::{DocNumber, Scope};
use crate::search::{Query, Similarities, weights};

/// For a document that has no vectors. It is below every threshold.
const UNKNOWN: f32 = f32::MIN;
/// So many documents with the best estimates have so many of their vectors read.
const LIKELY: usize = 64;
const PASSAGES_OF_LIKELY: usize = 3;
/// The best of those are read more fully, since their order matters most.
const BEST: usize = 10;
const PASSAGES_OF_BEST: usize = 24;
/// An estimate is seldom off by more.
const DOUBT: f32 = 0.1;

pub struct Fusion<'a> {
    similarities: &'a dyn Similarities,
    /// By document number. For one that has not been read, the least that it is likely to be.
    pub similarity: Vec<f32>,
    read: Vec<DocNumber>,
    /// A document that has no word of the query must be this similar to be a match.
    threshold: f32,
}

impl<'a> Fusion<'a> {
    /// `has_words` says which documents match whatever their meaning, and `allows` which may match.
    pub fn new(
        scope: &Scope,
        similarities: &'a dyn Similarities,
        has_words: impl Fn(DocNumber) -> bool,
        allows: impl Fn(DocNumber) -> bool,
    ) -> Self {
        let estimates = similarities.estimates().into_iter();
        let mut similarity: Vec<_> = estimates.map(|own| blend(own) - DOUBT).collect();
        let related = weights::RELATED + weights::PER_TENFOLD * (similarity.len() as f32).log10();
        let threshold = if similarities.stands_alone() { related } else { f32::MAX };
        let may_match = |doc: DocNumber| {
            (similarity[doc as usize] + 2.0 * DOUBT >= threshold || has_words(doc)) && allows(doc)
        };
        let mut read = best(scope, &similarity, UNKNOWN.next_up(), LIKELY, |_| 1.0, &may_match);
        for (count, passages) in [(LIKELY, PASSAGES_OF_LIKELY), (BEST, PASSAGES_OF_BEST)] {
            read.sort_by(|&a, &b| similarity[b as usize].total_cmp(&similarity[a as usize]));
            let docs = &read[..count.min(read.len())];
            for (&doc, own) in docs.iter().zip(similarities.of_documents(docs, passages)) {
                similarity[doc as usize] = blend(own);
            }
        }
        Self { similarities, similarity, read, threshold }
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
        let docs = candidates.iter().map(|candidate| candidate.doc);
        let unread: Vec<_> = docs.filter(|doc| !self.read.contains(doc)).collect();
        let late = self.similarities.of_documents(&unread, PASSAGES_OF_LIKELY);
        let similarity = |one: &Candidate| {
            let place = unread.iter().position(|&doc| doc == one.doc);
            let own = place.map_or(self.similarity[one.doc as usize], |place| blend(late[place]));
            (own != UNKNOWN).then_some(own)
        };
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

/// Of a document's most similar passage and its average one.
fn blend(similarities: Option<(f32, f32)>) -> f32 {
    similarities.map_or(UNKNOWN, |(best, mean)| {
        (1.0 - weights::MEAN_SIMILARITY) * best + weights::MEAN_SIMILARITY * mean
    })
}

/// Of the rarest identifier of the query that a document has, where 1 is unique.
fn identifier_idf(scope: &Scope, query: &Query, doc: DocNumber) -> f32 {
    let own = query.terms.iter().filter(|term| term.is_identifier && term.is_in(doc));
    own.map(|term| scope.idf(term.postings.len())).fold(0.0, f32::max) / scope.idf(1)
}
