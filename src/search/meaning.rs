//! How near in meaning each of a caller's documents is to a query.

use std::ops::Range;

use parking_lot::{RwLock, RwLockReadGuard};
use rayon::prelude::*;

use super::query::Query;
use super::scope::{Scope, Slot};
use crate::model::{Catalog, DocumentKey, Embedded};
use crate::semantic::model::{Model, Vector};

/// Fewer documents are compared before another thread has woken.
const DOCUMENTS_WORTH_SHARING: usize = 1000;
/// What the average passage counts for a document, where its nearest has the rest.
const WHOLE: f32 = 0.2;

/// A model, and what it has made of the documents so far.
pub struct Embeddings {
    pub model: Model,
    /// By document key.
    documents: RwLock<Vec<Option<Embedded>>>,
}

impl Embeddings {
    pub fn new(model: Model) -> Self {
        Self { model, documents: RwLock::default() }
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

/// Vectors count only for the very text that they were made from.
fn current<'a>(
    documents: &'a [Option<Embedded>],
    catalog: &Catalog,
    key: DocumentKey,
) -> Option<&'a Embedded> {
    let embedded = documents.get(key.0 as usize)?.as_ref()?;
    catalog.is_current(key, embedded.fingerprint).then_some(embedded)
}

/// A passage's positions, and how near it is to the query.
pub struct Sense {
    pub span: Range<u32>,
    pub nearness: f32,
}

/// A query's meaning, held against a scope.
pub struct Meaning<'a> {
    scope: &'a Scope,
    model: &'a Model,
    documents: RwLockReadGuard<'a, Vec<Option<Embedded>>>,
    query: Vector,
    /// The model can read half the query or more, so it may find documents that have none of its words.
    pub stands_alone: bool,
    /// How many the query has.
    pub words: usize,
}

impl<'a> Meaning<'a> {
    /// `None` if the model can read no word of the query.
    pub fn new(
        scope: &'a Scope,
        embeddings: &'a Embeddings,
        text: &str,
        query: &Query,
    ) -> Option<Self> {
        let model = &embeddings.model;
        let readable: Vec<_> = query.words.iter().filter(|word| model.can_read(word)).collect();
        if readable.is_empty() {
            return None;
        }
        // A correction is a guess, and a plain number says nothing either way.
        let is_guess = |word: &str| query.corrections.iter().any(|(_, meant)| meant == word);
        let sure = readable.iter().filter(|word| !is_guess(word)).count();
        let telling = query.words.iter().filter(|word| word.contains(char::is_alphabetic)).count();
        let vector = model.embed_query(&corrected(text, &query.corrections));
        Some(Self {
            scope,
            model,
            documents: embeddings.documents.read(),
            query: vector,
            words: query.words.len(),
            stands_alone: 2 * sure >= telling.max(1),
        })
    }

    /// By slot. `None` for a document that has no vectors.
    pub fn scores(&self) -> Vec<Option<f32>> {
        let score = |slot| {
            let embedded = self.embedded(slot).filter(|embedded| !embedded.spans.is_empty())?;
            let (mut best, mut sum) = (f32::MIN, 0.0);
            self.model.compare(&self.query, &embedded.vectors, |nearness| {
                (best, sum) = (best.max(nearness), sum + nearness);
            });
            Some((1.0 - WHOLE) * best + WHOLE * sum / embedded.spans.len() as f32)
        };
        let slots = (0..self.scope.size() as Slot).into_par_iter();
        slots.with_min_len(DOCUMENTS_WORTH_SHARING).map(score).collect()
    }

    /// In the document's order.
    pub fn senses(&self, slot: Slot) -> Vec<Sense> {
        let Some(Embedded { spans, vectors, .. }) = self.embedded(slot) else { return Vec::new() };
        let (mut spans, mut senses) = (spans.iter().cloned(), Vec::new());
        self.model.compare(&self.query, vectors, |nearness| {
            senses.extend(spans.next().map(|span| Sense { span, nearness }));
        });
        senses
    }

    fn embedded(&self, slot: Slot) -> Option<&Embedded> {
        current(&self.documents, self.scope.catalog(), self.scope.key(slot))
    }
}

fn corrected(text: &str, corrections: &[(String, String)]) -> String {
    let is_gap = |c: char| !c.is_alphanumeric();
    let pieces = text.split_inclusive(is_gap).flat_map(|piece| {
        let (word, gap) = piece.split_at(piece.trim_end_matches(is_gap).len());
        [corrections.iter().find(|(typed, _)| typed == word).map_or(word, |(_, meant)| meant), gap]
    });
    pieces.collect()
}
