//! Every tenant and document at one moment. Cheap to copy, so requests keep one while ingest makes
//! the next.

use std::collections::BTreeSet;
use std::num::NonZeroU64;
use std::sync::{Arc, OnceLock};

use jiff::Timestamp;

use super::{Document, DocumentKey, Tenant, Wait};

/// Copies of the catalog share their chunks, so a save copies one chunk and not every document.
const CHUNK: usize = 256;

type Chunk = [Option<Arc<Document>>; CHUNK];

#[derive(Clone, Debug, Default)]
pub struct Catalog {
    /// The number of the last commit to the store that this reflects.
    pub sequence: u64,
    pub tenants: Vec<Tenant>,
    /// When the newest text of any document was saved.
    pub last_change: Option<Timestamp>,
    chunks: Vec<Arc<Chunk>>,
    /// Of the live documents. Apart from them, since all are compared with the search index at each
    /// change.
    fingerprints: Vec<Option<NonZeroU64>>,
    /// Shared by all copies until an ID comes or changes.
    by_id: Arc<OnceLock<Vec<DocumentKey>>>,
    waiting: BTreeSet<(Wait, DocumentKey)>,
}

impl Catalog {
    pub fn get(&self, key: DocumentKey) -> Option<&Arc<Document>> {
        let slot = key.0 as usize;
        self.chunks.get(slot / CHUNK)?[slot % CHUNK].as_ref()
    }

    /// In the order of their keys, whatever their presence.
    pub fn documents(&self) -> impl Iterator<Item = &Arc<Document>> {
        self.chunks.iter().flat_map(|chunk| chunk.iter().flatten())
    }

    /// The same in the order of their IDs.
    pub fn documents_by_id(&self) -> impl Iterator<Item = &Arc<Document>> {
        let sort = || {
            let mut ids: Vec<_> = self.documents().map(|own| (own.id.as_str(), own.key)).collect();
            ids.sort();
            ids.into_iter().map(|(_, key)| key).collect()
        };
        self.by_id.get_or_init(sort).iter().filter_map(|&key| self.get(key))
    }

    /// The documents that may differ from those of an earlier copy. Most of the rest are skipped.
    pub fn documents_since<'a>(
        &'a self,
        earlier: &Self,
    ) -> impl Iterator<Item = &'a Arc<Document>> {
        let changed = self.chunks.iter().enumerate().filter(|(place, chunk)| {
            earlier.chunks.get(*place).is_none_or(|old| !Arc::ptr_eq(old, chunk))
        });
        changed.flat_map(|(_, chunk)| chunk.iter().flatten())
    }

    /// By key.
    pub fn fingerprints(&self) -> &[Option<NonZeroU64>] {
        &self.fingerprints
    }

    /// Whether a document is live, and still as it was when something was made from it.
    pub fn is_current(&self, key: DocumentKey, fingerprint: u64) -> bool {
        self.fingerprints.get(key.0 as usize).copied().flatten().map(NonZeroU64::get)
            == Some(fingerprint)
    }

    pub fn next_key(&self) -> DocumentKey {
        DocumentKey(self.fingerprints.len() as u32)
    }

    pub fn put(&mut self, document: Arc<Document>) {
        let slot = document.key.0 as usize;
        if slot >= self.fingerprints.len() {
            self.chunks.resize_with(slot / CHUNK + 1, || Arc::new([const { None }; CHUNK]));
            self.fingerprints.resize(slot + 1, None);
        }
        self.fingerprints[slot] = document.is_live().then(|| document.fingerprint());
        if self.get(document.key).is_none_or(|old| old.id != document.id) {
            self.by_id = Arc::default();
        }
        let entry = |document: &Document| document.access.wait.map(|wait| (wait, document.key));
        if let Some(old) = self.get(document.key).and_then(|old| entry(old)) {
            self.waiting.remove(&old);
        }
        self.waiting.extend(entry(&document));
        self.last_change = self.last_change.max(Some(document.changed_at));
        Arc::make_mut(&mut self.chunks[slot / CHUNK])[slot % CHUNK] = Some(document);
    }

    /// The documents whose access is to be decided again, in the order of what they wait for.
    pub fn waiting(&self) -> impl Iterator<Item = (Wait, DocumentKey)> {
        self.waiting.iter().copied()
    }

    pub fn active_tenants(&self) -> impl Iterator<Item = &Tenant> {
        self.tenants.iter().filter(|tenant| tenant.active)
    }

    /// The tenant that has this name now, else one that had it.
    pub fn tenant_named(&self, name: &str) -> Option<&Tenant> {
        let current = self.active_tenants().find(|tenant| tenant.name == name);
        current.or_else(|| self.active_tenants().find(|tenant| tenant.answers_to(name)))
    }
}
