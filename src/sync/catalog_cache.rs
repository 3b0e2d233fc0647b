//! This process's copy of the store, less the texts.

use std::collections::BTreeMap;
use std::sync::Arc;

use parking_lot::Mutex;

use crate::Result;
use crate::access::PatternCheck;
use crate::config::{LastGood, Rules};
use crate::model::{Catalog, Document, DocumentKey};
use crate::store::{Settings, Store, StoreDelta};

#[derive(Default)]
pub struct CatalogCache {
    pub catalog: Arc<Catalog>,
    /// The rules in force: those that the catalog's access was derived from.
    pub rules: Arc<Rules>,
    pub last_good: Arc<LastGood>,
    pub(super) pattern_check: Mutex<PatternCheck>,
    pub(super) separate_folders: Vec<String>,
    /// The documents that have a file.
    pub(super) by_path: BTreeMap<Arc<str>, DocumentKey>,
}

impl CatalogCache {
    /// Takes in what other processes have committed. True if there was anything.
    pub fn refresh(&mut self, store: &Store) -> Result<bool> {
        let Some(delta) = store.delta_since(self.catalog.sequence)? else { return Ok(false) };
        self.absorb(delta)?;
        Ok(true)
    }

    pub(super) fn absorb(
        &mut self,
        StoreDelta { sequence, settings, documents }: StoreDelta,
    ) -> Result<()> {
        if settings.rules != self.rules.source {
            self.rules = Arc::new(Rules::stored(settings.rules.as_deref())?);
        }
        self.last_good.note_stored(&self.rules);
        self.separate_folders = settings.separate_folders;
        let catalog = Arc::make_mut(&mut self.catalog);
        (catalog.sequence, catalog.tenants) = (sequence, settings.tenants);
        // All old paths go before any new one comes, since one document may move to where another
        // was.
        for old in documents
            .iter()
            .filter_map(|document| catalog.get(document.key))
            .filter(|old| old.has_file())
        {
            self.by_path.remove(&old.path);
        }
        let paths = documents
            .iter()
            .filter(|document| document.has_file())
            .map(|document| (document.path.clone(), document.key));
        if self.by_path.is_empty() {
            self.by_path = paths.collect();
        } else {
            self.by_path.extend(paths);
        }
        documents.into_iter().for_each(|document| catalog.put(document));
        Ok(())
    }

    pub(super) fn settings(&self) -> Settings {
        Settings {
            rules: self.rules.source.clone(),
            separate_folders: self.separate_folders.clone(),
            tenants: self.catalog.tenants.clone(),
        }
    }

    pub(super) fn at(&self, path: &str) -> Option<&Arc<Document>> {
        self.catalog.get(*self.by_path.get(path)?)
    }
}
