//! One ranking from words and meaning, as docs/semantic.md explains it.

use super::query::Query;
use super::scope::{Scope, Slot};

/// What the best score by words counts, beside a nearness of 1.
const WORDS: f32 = 0.5;
/// A score of this many times the IDF of the query's words has them all. If even the best has
/// less, words count that much less.
const FULL_MATCH: f32 = 2.0;
/// For having an identifier of the query that no other document has. A commoner one counts less.
const IDENTIFIER: f32 = 0.35;
/// A document that has no word of the query must be this near to be a match; and nearer for each
/// tenfold of documents, among which one is ever nearer by chance.
const RELATED: f32 = 0.24;
const PER_TENFOLD: f32 = 0.03;
/// So many of the nearest documents are read closely too.
const SHORTLIST: usize = 20;

/// How near each document is in meaning, by slot.
pub struct Nearness(pub Vec<Option<f32>>);

impl Nearness {
    /// The nearest of the documents that match: those with a word, and with `is_open` those that
    /// are near enough without one.
    pub fn shortlist(
        &self,
        by_words: &[f32],
        is_open: bool,
        admits: impl Fn(Slot) -> bool,
    ) -> Vec<Slot> {
        let related = RELATED + PER_TENFOLD * (self.0.len() as f32).log10();
        let mut best: Vec<(f32, Slot)> = Vec::new();
        for ((slot, nearness), &score) in (0..).zip(&self.0).zip(by_words) {
            let Some(nearness) = *nearness else { continue };
            let is_match = score > 0.0 || is_open && nearness >= related;
            let place = best.partition_point(|&(other, _)| other >= nearness);
            if is_match && place < SHORTLIST && admits(slot) {
                best.insert(place, (nearness, slot));
                best.truncate(SHORTLIST);
            }
        }
        best.into_iter().map(|(_, slot)| slot).collect()
    }

    /// Turns some documents' scores by words into their final ones.
    pub fn fuse(&self, scope: &Scope, query: &Query, scores: Vec<(Slot, &mut f32)>) {
        let top_score = scores.iter().map(|(_, score)| **score).fold(f32::MIN_POSITIVE, f32::max);
        let worth =
            query.terms.iter().map(|term| term.weight * scope.idf(term.postings.len().max(1)));
        let words = WORDS * (top_score / (FULL_MATCH * worth.sum::<f32>())).min(1.0);
        let near = |slot: Slot| self.0[slot as usize];
        let nearest = scores.iter().filter_map(|(slot, _)| near(*slot)).fold(0.0, f32::max);
        // Where the words lead to documents without vectors, as in a language that the model lacks,
        // the nearness of the others means little.
        let unseen =
            scores.iter().filter(|(slot, _)| near(*slot).is_none()).map(|(_, score)| **score);
        let all = scores.iter().map(|(_, score)| **score).sum::<f32>().max(f32::MIN_POSITIVE);
        let trust = 1.0 - unseen.sum::<f32>() / all;
        for (slot, score) in scores {
            let share = *score / top_score;
            let suggested = nearest * share;
            let meant =
                near(slot).unwrap_or(suggested) + IDENTIFIER * identifier_idf(scope, query, slot);
            *score = words * share + trust * meant + (1.0 - trust) * suggested;
        }
    }
}

/// Of the rarest identifier of the query that a document has, where 1 is unique.
fn identifier_idf(scope: &Scope, query: &Query, slot: Slot) -> f32 {
    let own = query.terms.iter().filter(|term| term.is_identifier && term.is_in(slot));
    own.map(|term| scope.idf(term.postings.len())).fold(0.0, f32::max) / scope.idf(1)
}
