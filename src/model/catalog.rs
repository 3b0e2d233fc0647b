//! Every tenant and document at one moment. Cheap to copy, so requests keep one while ingest makes
//! the next.

use std::collections::BTreeSet;
use std::num::NonZeroU64;
use std::sync::Arc;

use super::{Document, DocumentKey, Tenant, Wait};

#[derive(Clone, Debug, Default)]
pub struct Catalog {
    /// The number of the last commit to the store that this reflects.
    pub sequence: u64,
    pub tenants: Vec<Tenant>,
    documents: Vec<Option<Arc<Document>>>,
    /// Of the live documents. Apart from them, since all are compared with the search index at each
    /// change.
    fingerprints: Vec<Option<NonZeroU64>>,
    waiting: BTreeSet<(Wait, DocumentKey)>,
}

impl Catalog {
    pub fn get(&self, key: DocumentKey) -> Option<&Arc<Document>> {
        self.documents.get(key.0 as usize)?.as_ref()
    }

    /// In the order of their keys, whatever their presence.
    pub fn documents(&self) -> impl Iterator<Item = &Arc<Document>> {
        self.documents.iter().flatten()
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
        DocumentKey(self.documents.len() as u32)
    }

    pub fn put(&mut self, document: Arc<Document>) {
        let slot = document.key.0 as usize;
        if slot >= self.documents.len() {
            self.documents.resize(slot + 1, None);
            self.fingerprints.resize(slot + 1, None);
        }
        self.fingerprints[slot] = document.is_live().then(|| document.fingerprint());
        let entry = |document: &Document| document.access.wait.map(|wait| (wait, document.key));
        if let Some(old) = self.documents[slot].as_deref().and_then(entry) {
            self.waiting.remove(&old);
        }
        self.waiting.extend(entry(&document));
        self.documents[slot] = Some(document);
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
