//! What is held in memory of each passage: its sketch, and where its vector is stored.

use std::ops::Range;

use super::model::{Model, Sketch};
use crate::model::{Catalog, DocumentKey, Embedded, StoredPassage};

/// Passages that no document uses are dropped once they are one in so many.
const UNUSED_ONE_IN: usize = 8;

/// Those of all documents lie end to end, so that a search reads memory in order.
pub struct Sketches {
    /// By document key.
    documents: Vec<Option<Entry>>,
    passages: Vec<StoredPassage>,
    /// So many for each passage.
    each: usize,
    sketches: Vec<Sketch>,
}

struct Entry {
    fingerprint: u64,
    passages: Range<usize>,
}

impl Sketches {
    pub fn new(model: &Model) -> Self {
        let each = model.sketches_each();
        Self { documents: Vec::new(), passages: Vec::new(), each, sketches: Vec::new() }
    }

    /// `sketches` are those of its passages.
    pub fn put(&mut self, embedded: Embedded, sketches: &[Sketch]) {
        let place = embedded.document.0 as usize;
        if place >= self.documents.len() {
            self.documents.resize_with(place + 1, || None);
        }
        let start = self.passages.len();
        self.passages.extend(embedded.passages);
        self.sketches.extend_from_slice(sketches);
        let passages = start..self.passages.len();
        self.documents[place] = Some(Entry { fingerprint: embedded.fingerprint, passages });
    }

    /// They count only for the very text that they were made from.
    pub fn get(
        &self,
        catalog: &Catalog,
        key: DocumentKey,
    ) -> Option<(&[StoredPassage], &[Sketch])> {
        let Entry { fingerprint, passages } = self.documents.get(key.0 as usize)?.as_ref()?;
        let sketches = passages.start * self.each..passages.end * self.each;
        (catalog.is_current(key, *fingerprint))
            .then(|| (&self.passages[passages.clone()], &self.sketches[sketches]))
    }

    /// Of all documents.
    pub fn passages(&self) -> usize {
        self.documents.iter().flatten().map(|entry| entry.passages.len()).sum()
    }

    /// Keeps the documents whose key and fingerprint are wanted.
    pub fn retain(&mut self, is_wanted: impl Fn(DocumentKey, u64) -> bool) {
        for (key, place) in (0..).zip(&mut self.documents) {
            place.take_if(|entry| !is_wanted(DocumentKey(key), entry.fingerprint));
        }
        if (self.passages.len() - self.passages()) * UNUSED_ONE_IN > self.passages.len() {
            self.close_gaps();
        }
    }

    fn close_gaps(&mut self) {
        let used = self.passages();
        let mut passages = Vec::with_capacity(used);
        let mut sketches = Vec::with_capacity(used * self.each);
        for entry in self.documents.iter_mut().flatten() {
            let (old, start) = (entry.passages.clone(), passages.len());
            sketches.extend_from_slice(&self.sketches[old.start * self.each..old.end * self.each]);
            passages.extend_from_slice(&self.passages[old]);
            entry.passages = start..passages.len();
        }
        (self.passages, self.sketches) = (passages, sketches);
    }
}
