//! The catalog, the rules and the search index at one moment. A request is answered from one view.

use std::collections::BTreeSet;
use std::sync::{Arc, OnceLock};

use foldhash::{HashMap, HashSet};
use parking_lot::Mutex;

use crate::access::Grant;
use crate::config::Rules;
use crate::model::{Catalog, Document, DocumentKey, Problem};
use crate::search::{Corpus, Scope, Snapshot};
use crate::store::Store;

pub const UNFINISHED: &str =
    "Indexing is not finished, so some documents are missing. Ask again in a minute.";

/// What is derived for one grant takes up to about 40 bytes a document.
const CACHED_DOCUMENTS: usize = 4_000_000;

#[derive(Default)]
pub struct View {
    /// The store that the catalog's keys belong to, even if the index has been replaced since.
    pub store: Option<Arc<Store>>,
    pub catalog: Arc<Catalog>,
    pub rules: Arc<Rules>,
    pub snapshot: Snapshot,
    pub unchecked: Unchecked,
    /// Why the view may be incomplete.
    pub notice: Option<&'static str>,
    /// What the scans found wrong with files.
    pub findings: Arc<[Problem]>,
    /// The files that are not served until they are converted.
    pub converting: Arc<BTreeSet<String>>,
    pub derived: Mutex<DerivedCache>,
}

/// The documents whose stored text or access may be out of date. They are served to nobody.
#[derive(Clone, Default)]
pub enum Unchecked {
    Some(HashSet<DocumentKey>),
    #[default]
    All,
}

/// The most recently used, each with the number of its last use.
#[derive(Default)]
pub struct DerivedCache {
    entries: HashMap<Grant, (Arc<Derived>, u64)>,
    uses: u64,
}

/// What is worked out for a grant when it is first needed.
#[derive(Default)]
pub struct Derived {
    pub scope: OnceLock<Scope>,
    pub by_id: OnceLock<Vec<Arc<Document>>>,
}

impl View {
    /// The same moment, with more documents in doubt.
    pub fn doubting(&self, is_doubted: impl Fn(&Document) -> bool) -> Self {
        let mut unchecked = self.unchecked.clone();
        if let Unchecked::Some(keys) = &mut unchecked {
            keys.extend(
                self.catalog
                    .documents()
                    .filter(|document| is_doubted(document))
                    .map(|document| document.key),
            );
        }
        Self {
            store: self.store.clone(),
            catalog: self.catalog.clone(),
            rules: self.rules.clone(),
            snapshot: self.snapshot.clone(),
            unchecked,
            notice: Some(UNFINISHED),
            findings: self.findings.clone(),
            converting: self.converting.clone(),
            derived: Mutex::default(),
        }
    }

    pub fn corpus(&self) -> Corpus {
        Corpus { catalog: self.catalog.clone(), snapshot: self.snapshot.clone() }
    }

    pub fn is_checked(&self, document: &Document) -> bool {
        matches!(&self.unchecked, Unchecked::Some(keys) if !keys.contains(&document.key))
    }

    /// Any number of combinations of groups may call, so only so many are kept.
    pub fn derived(&self, grant: &Grant) -> Arc<Derived> {
        let room = (CACHED_DOCUMENTS / self.catalog.fingerprints().len().max(1)).clamp(8, 256);
        self.derived.lock().get(grant, room)
    }
}

impl DerivedCache {
    fn get(&mut self, grant: &Grant, room: usize) -> Arc<Derived> {
        self.uses += 1;
        if let Some((derived, used)) = self.entries.get_mut(grant) {
            *used = self.uses;
            return derived.clone();
        }
        if self.entries.len() >= room {
            let oldest = self.entries.values().map(|(_, used)| *used).min();
            self.entries.retain(|_, (_, used)| Some(*used) != oldest);
        }
        self.entries.entry(grant.clone()).or_insert((Arc::default(), self.uses)).0.clone()
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::config::Role;
    use crate::model::TenantKey;

    #[test]
    fn the_cache_stays_bounded_and_keeps_what_is_in_use() {
        let grant = |group: usize| Grant {
            tenant: TenantKey(0),
            role: Role::Staff,
            groups: vec![group.to_string()],
            is_outsider: false,
        };
        let view = View::default();
        let busy = view.derived(&grant(0));
        for group in 1..1000 {
            view.derived(&grant(group));
            assert!(Arc::ptr_eq(&busy, &view.derived(&grant(0))));
        }
        assert_eq!(view.derived.lock().entries.len(), 256);
    }
}
