//! Changes to documents that are committed together.

use std::collections::BTreeMap;

use foldhash::HashSet;
use jiff::Timestamp;

use super::content::Content;
use super::identity::moves;
use super::{CatalogCache, audience, tenants};
use crate::Result;
use crate::access::Policy;
use crate::config::Rules;
use crate::model::{
    Access, Document, DocumentKey, Presence, Tenant, TenantKey, TextHash, Wait, date,
};
use crate::store::{PackedText, Settings, Store, Transaction};

pub struct Batch<'a> {
    pub store: &'a Store,
    pub cache: &'a CatalogCache,
    pub rules: &'a Rules,
    pub settings: &'a Settings,
    pub transaction: Transaction<'a>,
    /// The documents as they will be.
    pub changed: BTreeMap<DocumentKey, Document>,
    pub now: Timestamp,
    /// By the clock, whereas an import sets `now` to each commit's date.
    started: Timestamp,
    next_key: DocumentKey,
}

/// How a batch ends.
#[derive(Default)]
pub struct Ending {
    /// Documents whose files are still to be read. New rules must not open their old text.
    pub unread: HashSet<DocumentKey>,
    /// Commit even if all that changed is that a file's size and times can now be trusted.
    pub keeps_stamps: bool,
    /// The versions come from git's history.
    pub is_import: bool,
    /// The index is new, so no pattern has hidden anything yet.
    pub is_first: bool,
    /// Why no document may become visible to anyone new just now.
    pub wait: Option<Wait>,
    /// Of the excluded files that are new or changed.
    pub excluded_texts: Vec<TextHash>,
    /// There is news of hidden texts or excluded files to store, even if no document has changed.
    pub has_hidden_texts: bool,
    /// IDs that documents would have had before, which resolve if no other document needs them.
    pub earlier_ids: Vec<(TenantKey, String, DocumentKey)>,
}

impl<'a> Batch<'a> {
    /// Starts by putting every document under the rules, if they are new.
    pub fn begin(
        store: &'a Store,
        cache: &'a CatalogCache,
        rules: &'a Rules,
        settings: &'a Settings,
    ) -> Result<Self> {
        let catalog = &cache.catalog;
        let transaction = store.begin()?;
        let mut batch = Self {
            store,
            cache,
            rules,
            settings,
            transaction,
            changed: BTreeMap::new(),
            now: date::now(),
            started: Timestamp::now(),
            next_key: catalog.next_key(),
        };
        if rules.source != cache.rules.source {
            batch.follow_rules()?;
        }
        Ok(batch)
    }

    fn follow_rules(&mut self) -> Result<()> {
        let (catalog, now) = (&self.cache.catalog, &self.settings.tenants);
        for document in catalog.documents() {
            self.edit(document.key, |document| tenants::follow(document, &catalog.tenants, now));
        }
        // Should a retired name come back, it may be a stranger's.
        let retired = catalog.active_tenants().filter(|old| !now[old.key.0 as usize].active);
        for name in retired.flat_map(|old| old.former_names.iter().chain([&old.name])) {
            if self.rules.tenant_named(name).is_none() {
                self.transaction.remove_tokens_of(name)?;
            }
        }
        Ok(())
    }

    pub fn policy(&self) -> Policy<'a> {
        Policy { rules: self.rules, tenants: &self.settings.tenants, now: self.started }
    }

    pub fn get(&self, key: DocumentKey) -> Option<&Document> {
        self.changed.get(&key).or_else(|| self.cache.catalog.get(key).map(AsRef::as_ref))
    }

    /// The document whose file is at a path, if it was there before this batch.
    pub fn holder(&self, path: &str) -> Option<DocumentKey> {
        let document = self.get(self.cache.at(path)?.key)?;
        (document.has_file() && *document.path == *path).then_some(document.key)
    }

    /// Every document as it will be.
    pub fn documents(&self) -> impl Iterator<Item = &Document> {
        let unchanged = self
            .cache
            .catalog
            .documents()
            .filter(|document| !self.changed.contains_key(&document.key));
        unchanged.map(AsRef::as_ref).chain(self.changed.values())
    }

    pub fn edit(&mut self, key: DocumentKey, change: impl FnOnce(&mut Document)) {
        match (self.changed.get_mut(&key), self.cache.catalog.get(key)) {
            (Some(changed), _) => change(changed),
            (None, Some(stored)) => {
                change(self.changed.entry(key).or_insert(Document::clone(stored)))
            }
            (None, None) => {}
        }
    }

    pub fn set_presence(&mut self, key: DocumentKey, presence: Presence) {
        self.edit(key, |document| (document.presence, document.stamp) = (presence, None));
    }

    /// Records that a document is gone although its file was not deleted.
    pub fn set_left(&mut self, key: DocumentKey) {
        self.edit(key, |document| document.edit_access(|access| access.has_left = true));
    }

    /// Records what a path holds now: the next state of the document `continues`, or a new one.
    pub fn put(
        &mut self,
        path: &str,
        continues: Option<DocumentKey>,
        content: &Content,
    ) -> Result<Option<DocumentKey>> {
        let Some(tenant) = Tenant::of(&self.settings.tenants, path) else { return Ok(None) };
        // Only an import gives a document several versions in one batch.
        let imported = continues.filter(|&key| self.cache.catalog.get(key).is_none());
        if let Some(mut earlier) = imported.and_then(|key| self.changed.remove(&key)) {
            audience::settle_imported(self, &mut earlier)?;
            self.changed.insert(earlier.key, earlier);
        }
        let old = continues.and_then(|key| self.get(key)).filter(|old| old.tenant == tenant.key);
        let is_edit = old.is_none_or(|old| old.hash != content.hash);
        let mut document = Document {
            key: old.map_or(self.next_key, |old| old.key),
            tenant: tenant.key,
            id: old.map(|old| old.id.clone()).unwrap_or_default(),
            path: path.into(),
            local_start: tenant.local_start(),
            former_paths: Box::default(),
            presence: Presence::Live,
            stamp: content.stamp,
            file_id: content.file_id,
            version: old.map_or(0, |old| old.version) + u32::from(is_edit),
            hash: content.hash,
            size: content.text.len() as u64,
            changed_at: old
                .filter(|_| !is_edit)
                .map_or_else(|| self.date_of(content), |old| old.changed_at),
            facts: content.facts.clone(),
            access: old.map_or_else(|| Access::default().shared(), |old| old.access.clone()),
            public_since: old
                .and_then(|old| old.public_since)
                .filter(|_| !(is_edit && continues.is_some_and(|key| self.was_withdrawn(key)))),
        };
        if let Some(old) = old.filter(|_| !is_edit) {
            document.former_paths =
                old.places().filter(|former| *former != path).map(str::to_owned).collect();
        }
        if let Some(source) = &content.source {
            self.transaction.hide_as_source(source, &content.hash)?;
        }
        if is_edit {
            match &content.packed {
                Some(packed) => self.transaction.put_text(&content.hash, packed)?,
                None => {
                    self.transaction.put_text(&content.hash, &PackedText::new(&content.text))?
                }
            }
        }
        let key = document.key;
        if is_edit || old.is_some_and(|old| old.local_path() != document.local_path()) {
            self.transaction.put_version(key, &document.current())?;
        }
        self.next_key = self.next_key.max(DocumentKey(key.0 + 1));
        self.changed.insert(key, document);
        Ok(Some(key))
    }

    /// Whether a document was deleted, and not just missing for a moment of a save or a move.
    fn was_withdrawn(&self, key: DocumentKey) -> bool {
        self.cache.catalog.get(key).is_some_and(|stored| match stored.presence {
            Presence::Gone { witnessed, .. } => {
                !(witnessed && moves::vanished_lately(stored, self.now))
            }
            _ => false,
        })
    }

    fn date_of(&self, content: &Content) -> Timestamp {
        let modified = content
            .modified
            .and_then(|time| Timestamp::try_from(time).ok())
            .map(|time| date::from_second(time.as_second()));
        // A file that claims to be older than the last change was copied here with its date.
        let last_change = self.cache.catalog.last_change;
        let plausible = modified
            .filter(|&time| time <= self.now && last_change.is_none_or(|last| time >= last));
        content.committed.filter(|&time| time <= self.now).or(plausible).unwrap_or(self.now)
    }
}
