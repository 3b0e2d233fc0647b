//! Ending a batch.

use std::sync::Arc;

use super::audience;
use super::batch::{Batch, Ending};
use crate::Result;
use crate::model::{Document, Stamp};
use crate::store::StoreDelta;

impl Batch<'_> {
    /// Settles access and IDs, and commits. Returns what the catalog cache must take in.
    pub fn commit(mut self, ending: &Ending) -> Result<StoreDelta> {
        audience::settle(&mut self, ending)?;
        let catalog = &self.cache.catalog;
        let documents: Vec<_> = self
            .changed
            .into_values()
            .filter(|document| catalog.get(document.key).is_none_or(|old| **old != *document))
            .map(Arc::new)
            .collect();
        // An idle server writes nothing, so it keeps such news to itself.
        let is_only_trust = |document: &Arc<Document>| {
            let racy = Document {
                stamp: document.stamp.map(|stamp| Stamp { racy: true, ..stamp }),
                ..Document::clone(document)
            };
            !ending.keeps_stamps && catalog.get(document.key).is_some_and(|old| **old == racy)
        };
        let mut sequence = catalog.sequence;
        let has_new_settings = *self.settings != self.cache.settings();
        if has_new_settings {
            self.transaction.put_settings(self.settings)?;
        }
        if has_new_settings || !documents.iter().all(is_only_trust) {
            self.transaction.put_documents(&documents)?;
            sequence = self.transaction.commit()?;
        } else if ending.has_hidden_texts {
            self.transaction.commit_unnumbered()?;
        }
        Ok(StoreDelta { sequence, settings: self.settings.clone(), documents })
    }
}
