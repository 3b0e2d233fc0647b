//! Filling a new store from the first-parent history of the folder's git repositories.

use foldhash::HashMap;
use jiff::Timestamp;

use super::batch::{Batch, Ending};
use super::content::Content;
use super::identity::moves::{self, Claim, Newcomer, Texts};
use super::{CatalogCache, Cause, Plan, Work};
use crate::folder::git::{Blobs, Commit};
use crate::folder::{Bounds, History, Scanner};
use crate::formats::Format;
use crate::formats::convert::convert;
use crate::model::{Document, DocumentKey, HidingPattern, Presence, Tenant, TenantKey, date, slug};
use crate::store::{Store, StoreDelta};
use crate::{Error, Result};

/// Imports all or nothing, and returns the date of each commit. The caller holds the writer's lock.
pub fn import(
    store: &Store,
    cache: &mut CatalogCache,
    scanner: &mut Scanner,
    progress: &dyn Fn(usize, usize),
) -> Result<Vec<Timestamp>> {
    if cache.catalog.documents().next().is_some() {
        return Err(Error::Git(
            "this index already has versions of its own. Give --index a new \
            directory, or leave out --from-git"
                .to_owned(),
        ));
    }
    // What is left out today is left out of the past too.
    let plan = Plan::new(&Work::everything(Cause::Start), store, cache, scanner)?;
    let mut history = History::read(scanner)?;
    let bounds = Bounds { rules: &plan.rules, separate_folders: &plan.settings.separate_folders };
    let mut replay = Replay {
        batch: Batch::begin(store, cache, &plan.rules, &plan.settings)?,
        store,
        at: HashMap::default(),
        last_at: HashMap::default(),
        earlier_ids: Vec::new(),
        hidden_by: HashMap::default(),
    };
    replay.batch.now = Timestamp::MIN;
    for (number, (repository, commit)) in history.commits.iter().enumerate() {
        let blobs = &mut history.blobs[*repository];
        replay.commit(commit, blobs, &|path| scanner.would_serve(path, bounds))?;
        progress(number + 1, history.commits.len());
    }
    let delta = replay.finish()?;
    cache.absorb(delta)?;
    Ok(history.commits.iter().map(|(_, commit)| commit.date).collect())
}

struct Replay<'a> {
    batch: Batch<'a>,
    store: &'a Store,
    at: HashMap<String, DocumentKey>,
    /// The document that was last deleted at each path.
    last_at: HashMap<String, DocumentKey>,
    earlier_ids: Vec<(TenantKey, String, DocumentKey)>,
    /// For each blob, the patterns that hid it where it first turned up.
    hidden_by: HashMap<String, Vec<HidingPattern>>,
}

impl Replay<'_> {
    fn commit(
        &mut self,
        commit: &Commit,
        blobs: &mut Blobs,
        is_served: &dyn Fn(&str) -> bool,
    ) -> Result<()> {
        // Versions are dated in order, even where commits are not.
        self.batch.now = self.batch.now.max(commit.date.min(date::now()));
        let moved: Vec<_> = commit
            .changes
            .iter()
            .map(|change| change.from.as_ref().and_then(|from| self.remove(from)))
            .collect();
        for (change, moved) in commit.changes.iter().zip(moved) {
            let Some((path, blob)) = change.to.as_ref().filter(|(path, _)| is_served(path)) else {
                continue;
            };
            let bytes = blobs.read(blob)?;
            let content = match Format::to_convert(path) {
                Some(format) => {
                    convert(format, &bytes).ok().and_then(|it| Content::new(path, it).ok())
                }
                None => Content::of_markdown(path, &bytes).ok(),
            };
            let Some(content) = content else { continue };
            let Some(tenant) =
                Tenant::of(&self.batch.settings.tenants, path).map(|tenant| tenant.key)
            else {
                continue;
            };
            let newcomer = Newcomer::new(path, tenant, &content);
            // To git, any two files that share half their lines are a rename.
            let moved = moved.filter(|&key| {
                let texts = CommitTexts { store: self.store, text: &content.text };
                self.batch.get(key).is_some_and(|old| newcomer.is_renamed(old, &texts))
            });
            let continues = moved
                .or_else(|| self.at.get(path).copied())
                .or_else(|| self.returning(newcomer, &content));
            let Some(key) = self.batch.put(path, continues, &content)? else { continue };
            if continues.is_none() {
                self.hide_as_origin(key, change.from.as_deref(), blob);
            }
            if self.at.insert(path.clone(), key).is_none() {
                let document = &self.batch.changed[&key];
                self.earlier_ids.extend(
                    slug::ids_for(document.local_path())
                        .next()
                        .map(|id| (document.tenant, id, key)),
                );
            }
        }
        self.note_blobs(commit, is_served);
        Ok(())
    }

    /// A new document may have been moved out of an excluded folder, or be a copy.
    fn hide_as_origin(&mut self, key: DocumentKey, moved_from: Option<&str>, blob: &str) {
        let policy = self.batch.policy();
        let mut patterns = moved_from.map(|from| policy.patterns_naming(from)).unwrap_or_default();
        patterns.extend(self.hidden_by.get(blob).into_iter().flatten().cloned());
        self.batch.edit(key, |document| {
            if !patterns.is_empty() && !document.is_blank() {
                document.edit_access(|access| access.hidden_by = patterns);
            }
        });
    }

    /// Of two files that get a text in one commit, the open one counts, as in a new index.
    fn note_blobs(&mut self, commit: &Commit, is_served: &dyn Fn(&str) -> bool) {
        if !self.batch.rules.hides_by_pattern() {
            return;
        }
        let policy = self.batch.policy();
        let written = commit.changes.iter().filter_map(|change| change.to.as_ref());
        let mut blobs: Vec<_> = written
            .map(|(path, blob)| (blob, policy.patterns_naming(path), path))
            .filter(|(_, patterns, path)| !patterns.is_empty() || is_served(path))
            .collect();
        blobs.sort_by_key(|(_, patterns, _)| patterns.len());
        for (blob, patterns, _) in blobs {
            self.hidden_by.entry(blob.clone()).or_insert(patterns);
        }
    }

    fn finish(self) -> Result<StoreDelta> {
        self.batch.commit(&Ending {
            is_import: true,
            earlier_ids: self.earlier_ids,
            ..Ending::default()
        })
    }

    fn remove(&mut self, path: &str) -> Option<DocumentKey> {
        let key = self.at.remove(path)?;
        self.batch.set_presence(key, Presence::Gone { since: self.batch.now, witnessed: false });
        self.last_at.insert(path.to_owned(), key);
        Some(key)
    }

    /// The deleted document that comes back with this file, if it is one.
    fn returning(&self, newcomer: Newcomer, content: &Content) -> Option<DocumentKey> {
        let path = &newcomer.path.clone();
        let old = self
            .batch
            .get(*self.last_at.get(path)?)
            .filter(|old| old.is_gone() && *old.path == **path)?;
        let claims = moves::claims(
            &[newcomer],
            vec![old],
            self.batch.now,
            &CommitTexts { store: self.store, text: &content.text },
        );
        (claims.get(path) == Some(&Claim::Continues(old.key))).then_some(old.key)
    }
}

struct CommitTexts<'a> {
    store: &'a Store,
    text: &'a str,
}

impl Texts for CommitTexts<'_> {
    fn of_document(&self, document: &Document) -> Option<String> {
        self.store.current_text(document).ok()
    }

    fn of_file(&self, _: &str) -> Option<String> {
        Some(self.text.to_owned())
    }
}
