//! How similar in meaning each of a caller's documents is to a query.

use std::sync::OnceLock;

use parking_lot::{RwLock, RwLockReadGuard};
use rayon::prelude::*;

use super::model::{Model, Reranker, Vector};
use crate::model::{Catalog, DocumentKey, Embedded};
use crate::search::{DocNumber, Models, PassageScore, Query, Scope, Similarities};

/// Fewer documents are compared before another thread has woken.
const DOCUMENTS_WORTH_SHARING: usize = 1000;

/// A model, and what it has made of the documents so far.
pub struct Embeddings {
    pub model: Model,
    /// Whether a cross-encoder is asked for, and that one once it is loaded.
    pub wants_reranker: bool,
    pub reranker: OnceLock<Reranker>,
    /// By document key.
    documents: RwLock<Vec<Option<Embedded>>>,
}

impl Embeddings {
    pub fn new(model: Model, wants_reranker: bool) -> Self {
        Self { model, wants_reranker, reranker: OnceLock::new(), documents: RwLock::default() }
    }

    pub fn put(&self, embedded: Embedded) {
        let mut documents = self.documents.write();
        let place = embedded.document.0 as usize;
        if place >= documents.len() {
            documents.resize_with(place + 1, || None);
        }
        documents[place] = Some(embedded);
    }

    /// Drops the vectors of texts that are no longer served.
    pub fn keep_current(&self, catalog: &Catalog) {
        for place in self.documents.write().iter_mut() {
            place.take_if(|embedded| !catalog.is_current(embedded.document, embedded.fingerprint));
        }
    }

    pub fn has(&self, catalog: &Catalog, key: DocumentKey) -> bool {
        current(&self.documents.read(), catalog, key).is_some()
    }

    pub fn passages(&self) -> usize {
        self.documents.read().iter().flatten().map(|embedded| embedded.spans.len()).sum()
    }

    /// How many of a scope's documents are still to be embedded.
    pub fn pending(&self, scope: &Scope) -> usize {
        let documents = self.documents.read();
        scope.keys().filter(|&key| current(&documents, scope.catalog(), key).is_none()).count()
    }
}

/// A model that names no language knows all.
pub fn is_among(language: &str, known: &[String]) -> bool {
    known.is_empty() || known.iter().any(|own| own == language)
}

/// Vectors count only for the very text that they were made from.
fn current<'a>(
    documents: &'a [Option<Embedded>],
    catalog: &Catalog,
    key: DocumentKey,
) -> Option<&'a Embedded> {
    let embedded = documents.get(key.0 as usize)?.as_ref()?;
    catalog.is_current(key, embedded.fingerprint).then_some(embedded)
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
        let (model, documents) = (&self.model, self.documents.read());
        Some(Box::new(SemanticQuery {
            scope,
            model,
            documents,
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
    model: &'a Model,
    documents: RwLockReadGuard<'a, Vec<Option<Embedded>>>,
    vector: Vector,
    stands_alone: bool,
}

impl SemanticQuery<'_> {
    fn embedded(&self, doc: DocNumber) -> Option<&Embedded> {
        current(&self.documents, self.scope.catalog(), self.scope.key(doc))
    }
}

impl Similarities for SemanticQuery<'_> {
    fn of_documents(&self) -> Vec<Option<(f32, f32)>> {
        let score = |doc| {
            let embedded = self.embedded(doc).filter(|embedded| !embedded.spans.is_empty())?;
            let (mut best, mut sum) = (f32::MIN, 0.0);
            self.model.compare(&self.vector, &embedded.vectors, |similarity| {
                (best, sum) = (best.max(similarity), sum + similarity);
            });
            Some((best, sum / embedded.spans.len() as f32))
        };
        let docs = (0..self.scope.size() as DocNumber).into_par_iter();
        docs.with_min_len(DOCUMENTS_WORTH_SHARING).map(score).collect()
    }

    fn of_passages(&self, doc: DocNumber) -> Vec<PassageScore> {
        let Some(Embedded { spans, vectors, .. }) = self.embedded(doc) else { return Vec::new() };
        let (mut spans, mut scores) = (spans.iter().cloned(), Vec::new());
        self.model.compare(&self.vector, vectors, |similarity| {
            scores.extend(spans.next().map(|span| PassageScore { span, similarity }));
        });
        scores
    }

    fn stands_alone(&self) -> bool {
        self.stands_alone
    }
}
