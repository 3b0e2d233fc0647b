//! What a running process tells a new store of the patterns that hid documents, since the files
//! no longer show it.

use std::path::Path;
use std::sync::Arc;

use foldhash::{HashMap, HashSet};

use super::CatalogCache;
use super::batch::{Batch, Ending};
use super::plan::wait_before_publishing;
use crate::Result;
use crate::model::{Catalog, Document, HidingPattern, TextHash};
use crate::store::Store;

pub struct Handover {
    catalog: Arc<Catalog>,
    hidden_texts: Vec<(TextHash, HidingPattern)>,
}

impl Handover {
    /// The store may have lost its name, but it is still open.
    pub fn of(store: &Store, cache: &CatalogCache) -> Self {
        // One that is damaged has nothing to add to the catalog.
        let hidden_texts = store.hidden_texts().unwrap_or_default();
        Self { catalog: cache.catalog.clone(), hidden_texts }
    }

    /// The caller holds the writer's lock, and has brought the new store up to date.
    pub fn give_to(&self, store: &Store, cache: &mut CatalogCache, root: &Path) -> Result<()> {
        let settings = cache.settings();
        let mut batch = Batch::begin(store, cache, &cache.rules, &settings)?;
        let in_new_keys = |by: &HidingPattern| {
            let name = &self.catalog.tenants.get(by.tenant.0 as usize)?.name;
            Some(HidingPattern { tenant: cache.catalog.tenant_named(name)?.key, ..by.clone() })
        };
        for (hash, by) in &self.hidden_texts {
            batch.transaction.put_hidden_text(hash, in_new_keys(by).as_slice())?;
        }
        let known = || self.catalog.documents().filter(|old| old.has_file());
        let by_path: HashMap<_, _> = known().map(|old| (&old.path, old)).collect();
        let public: HashSet<_> =
            known().filter(|old| !old.is_staff_only()).map(|old| old.hash).collect();
        for document in cache.catalog.documents().filter(|document| document.is_live()) {
            let old = by_path.get(&document.path);
            let of_old = old.into_iter().flat_map(|old| &old.access.hidden_by);
            let mut patterns: Vec<_> = of_old.filter_map(in_new_keys).collect();
            let has_new_text = old.is_none_or(|old| old.hash != document.hash);
            if has_new_text && !document.is_blank() && !public.contains(&document.hash) {
                patterns.extend(store.patterns_that_hid(&document.hash)?);
            }
            if !patterns.is_empty() {
                let hide = |new: &mut Document| new.edit_access(|it| it.hidden_by.extend(patterns));
                batch.edit(document.key, hide);
            }
        }
        let wait = wait_before_publishing(root, &cache.rules, cache, &[]);
        let delta = batch.commit(&Ending { wait, has_hidden_texts: true, ..Ending::default() })?;
        cache.absorb(delta)
    }
}
