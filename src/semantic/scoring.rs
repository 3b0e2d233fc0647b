//! How similar in meaning each of a caller's documents is to a query.
//!
//! Every passage is estimated from its sketch in memory. Only the likeliest of a few documents are
//! then compared by their vectors, which stay on the disk.

use std::sync::OnceLock;

use foldhash::HashSet;
use parking_lot::{Mutex, RwLock, RwLockReadGuard};
use rayon::prelude::*;

use super::model::{Model, Probe, Reranker, Sketch, Vector};
use super::sketches::Sketches;
use crate::model::{Catalog, DocumentKey, Embedded, StoredPassage};
use crate::search::{DocNumber, Models, PassageScore, Query, Scope, Similarities};
use crate::store::VectorReader;

/// Fewer documents are estimated, or fewer vectors read, before another thread has woken.
const ESTIMATES_WORTH_SHARING: usize = 1000;
const READS_WORTH_SHARING: usize = 48;
/// So many of a document's vectors are read to choose its snippets.
const READ_TO_SHOW: usize = 24;

/// A model, and what it has made of the documents so far.
pub struct Embeddings {
    pub model: Model,
    /// Whether a cross-encoder is asked for, and that one once it is loaded.
    pub wants_reranker: bool,
    pub reranker: OnceLock<Reranker>,
    pub vectors: VectorReader,
    sketches: RwLock<Sketches>,
    /// Documents of which a vector could not be read. Their estimates stand in until they are
    /// embedded again.
    lost: Mutex<HashSet<DocumentKey>>,
}

impl Embeddings {
    pub fn new(model: Model, vectors: VectorReader, wants_reranker: bool) -> Self {
        let (sketches, lost) = (RwLock::new(Sketches::new(&model)), Mutex::default());
        Self { model, wants_reranker, reranker: OnceLock::new(), vectors, sketches, lost }
    }

    /// `vectors` are those of its passages.
    pub fn put(&self, embedded: Embedded, vectors: &[Vec<u8>]) {
        let mut sketches = Vec::new();
        vectors.iter().for_each(|vector| self.model.sketch(vector, &mut sketches));
        self.sketches.write().put(embedded, &sketches);
    }

    /// Drops the texts that are no longer served, and those whose vectors are lost.
    pub fn keep_current(&self, catalog: &Catalog) {
        let lost = std::mem::take(&mut *self.lost.lock());
        let is_kept =
            |key, fingerprint| catalog.is_current(key, fingerprint) && !lost.contains(&key);
        self.sketches.write().retain(is_kept);
    }

    pub fn has(&self, catalog: &Catalog, key: DocumentKey) -> bool {
        self.sketches.read().get(catalog, key).is_some()
    }

    pub fn passages(&self) -> usize {
        self.sketches.read().passages()
    }

    /// How many of a scope's documents are still to be embedded.
    pub fn pending(&self, scope: &Scope) -> usize {
        let sketches = self.sketches.read();
        scope.keys().filter(|&key| sketches.get(scope.catalog(), key).is_none()).count()
    }
}

/// A model that names no language knows all.
pub fn is_among(language: &str, known: &[String]) -> bool {
    known.is_empty() || known.iter().any(|own| own == language)
}

impl Models for Embeddings {
    fn knows(&self, word: &str) -> bool {
        self.model.knows(word)
    }

    fn compare<'a>(
        &'a self,
        scope: &'a Scope,
        query: &Query,
    ) -> Option<Box<dyn Similarities + 'a>> {
        let readable: Vec<_> =
            query.words.iter().filter(|word| self.model.can_read(word)).collect();
        if readable.is_empty() {
            return None;
        }
        // A correction is a guess, and a plain number says nothing either way.
        let is_guess = |word: &str| query.corrections.iter().any(|(_, meant)| meant == word);
        let sure = readable.iter().filter(|word| !is_guess(word)).count();
        let telling = query.words.iter().filter(|word| word.contains(char::is_alphabetic)).count();
        let vector = self.model.embed_query(&query.corrected());
        Some(Box::new(SemanticQuery {
            scope,
            embeddings: self,
            sketches: self.sketches.read(),
            probe: self.model.probe(&vector),
            vector,
            stands_alone: 2 * sure >= telling.max(1),
        }))
    }

    fn can_rerank(&self, language: &str) -> bool {
        self.reranker.get().is_some_and(|reranker| is_among(language, reranker.languages()))
    }

    fn rerank(&self, query: &str, passages: &[&str]) -> Vec<f32> {
        self.reranker.get().map(|reranker| reranker.scores(query, passages)).unwrap_or_default()
    }
}

/// A query's vector, held against those of a scope.
struct SemanticQuery<'a> {
    scope: &'a Scope,
    embeddings: &'a Embeddings,
    sketches: RwLockReadGuard<'a, Sketches>,
    vector: Vector,
    probe: Probe,
    stands_alone: bool,
}

impl SemanticQuery<'_> {
    /// None for a document that has no vectors.
    fn passages(&self, doc: DocNumber) -> (&[StoredPassage], &[Sketch]) {
        self.sketches.get(self.scope.catalog(), self.scope.key(doc)).unwrap_or_default()
    }

    /// Of each passage of some documents: from its vector for the `most` likeliest of a document,
    /// and else from its sketch.
    fn similarities(&self, docs: &[DocNumber], most: usize) -> Vec<Vec<f32>> {
        let Embeddings { model, vectors, lost, .. } = self.embeddings;
        let (mut all, mut wanted) = (Vec::new(), Vec::new());
        for (place, &doc) in docs.iter().enumerate() {
            let ((passages, sketches), mut own) = (self.passages(doc), Vec::new());
            model.estimate(&self.probe, sketches, |similarity| own.push(similarity));
            let mut numbers: Vec<_> = (0..own.len()).collect();
            if most < numbers.len() {
                numbers.select_nth_unstable_by(most, |&a, &b| own[b].total_cmp(&own[a]));
                numbers.truncate(most);
            }
            wanted.extend(numbers.into_iter().map(|number| (place, number, &passages[number])));
            all.push(own);
        }
        if wanted.is_empty() {
            return all;
        }
        let mut exact = vec![None; wanted.len()];
        let outcome = vectors.read(wanted.iter().map(|(.., passage)| *passage), |at, vector| {
            model.compare(&self.vector, vector, |similarity| exact[at] = Some(similarity));
        });
        outcome.unwrap_or_else(|error| tracing::warn!("{error}. Search goes on with estimates"));
        for ((place, number, _), exact) in wanted.into_iter().zip(exact) {
            match exact {
                Some(similarity) => all[place][number] = similarity,
                None => _ = lost.lock().insert(self.scope.key(docs[place])),
            }
        }
        all
    }
}

/// The best and the mean of some similarities.
#[derive(Default)]
struct Tally {
    best: Option<f32>,
    sum: f32,
    count: usize,
}

impl Tally {
    fn add(&mut self, similarity: f32) {
        self.best = Some(self.best.map_or(similarity, |best| best.max(similarity)));
        self.sum += similarity;
        self.count += 1;
    }

    fn finish(self) -> Option<(f32, f32)> {
        Some((self.best?, self.sum / self.count as f32))
    }
}

impl Similarities for SemanticQuery<'_> {
    fn estimates(&self) -> Vec<Option<(f32, f32)>> {
        let estimate = |doc| {
            let mut tally = Tally::default();
            self.embeddings.model.estimate(&self.probe, self.passages(doc).1, |own| tally.add(own));
            tally.finish()
        };
        let docs = (0..self.scope.size() as DocNumber).into_par_iter();
        docs.with_min_len(ESTIMATES_WORTH_SHARING).map(estimate).collect()
    }

    fn of_documents(&self, docs: &[DocNumber], passages: usize) -> Vec<Option<(f32, f32)>> {
        let tally = |similarities: Vec<f32>| {
            let mut tally = Tally::default();
            similarities.into_iter().for_each(|own| tally.add(own));
            tally.finish()
        };
        let parts = docs.par_chunks(READS_WORTH_SHARING.div_ceil(passages));
        parts.flat_map_iter(|docs| self.similarities(docs, passages)).map(tally).collect()
    }

    fn of_passages(&self, doc: DocNumber) -> Vec<PassageScore> {
        let similarities = self.similarities(&[doc], READ_TO_SHOW).into_iter().flatten();
        let spans = self.passages(doc).0.iter().map(|passage| passage.span.clone());
        spans
            .zip(similarities)
            .map(|(span, similarity)| PassageScore { span, similarity })
            .collect()
    }

    fn stands_alone(&self) -> bool {
        self.stands_alone
    }
}
