//! Which `staff_only` pattern hides each changed document.
//!
//! A pattern hides what it names. When it loses its folder to a rename or a typo, it goes on
//! holding what it hid, and what is added beside that, for as long as the rules list it.

use std::cell::OnceCell;

use foldhash::{HashMap, HashSet};

use super::batch::Batch;
use super::identity::{moves, namesakes};
use crate::config::Patterns;
use crate::model::{Document, DocumentKey, TenantKey, TextHash, path};

type Verdicts = Vec<(DocumentKey, Option<Box<str>>)>;

pub fn settle(batch: &mut Batch) {
    let tenants: HashSet<_> = batch.changed.values().map(|document| document.tenant).collect();
    for tenant in tenants {
        // A tenant that the rules no longer name has no callers.
        let Some(patterns) = batch.rules.staff_only(&batch.settings.tenants, tenant) else {
            continue;
        };
        let verdicts = Judge::new(batch, tenant, patterns).changed_documents();
        apply(batch, verdicts);
        let verdicts = Judge::new(batch, tenant, patterns).newcomers();
        apply(batch, verdicts);
    }
}

fn apply(batch: &mut Batch, verdicts: Verdicts) {
    for (key, pattern) in verdicts {
        batch.edit(key, |document| document.hidden_by = pattern);
    }
}

struct Judge<'a> {
    batch: &'a Batch<'a>,
    tenant: TenantKey,
    patterns: &'a Patterns,
    /// The patterns before this batch.
    earlier: Option<&'a Patterns>,
    /// These are worked out only when something moves, since they take a look at every document.
    idle: OnceCell<Vec<&'a str>>,
    folders: OnceCell<HashSet<&'a str>>,
}

impl<'a> Judge<'a> {
    fn new(batch: &'a Batch<'a>, tenant: TenantKey, patterns: &'a Patterns) -> Self {
        let earlier = batch.cache.rules.staff_only(&batch.cache.catalog.tenants, tenant);
        Self { batch, tenant, patterns, earlier, idle: OnceCell::new(), folders: OnceCell::new() }
    }

    fn changed(&self) -> impl Iterator<Item = &'a Document> {
        self.batch.changed.values().filter(|document| document.tenant == self.tenant)
    }

    fn files(&self) -> impl Iterator<Item = &'a str> {
        let present = self.batch.documents_of(self.tenant).filter(|document| document.has_file());
        present.map(Document::local_path)
    }

    /// The patterns that name no file at all.
    fn idle(&self) -> &[&'a str] {
        self.idle.get_or_init(|| self.patterns.idle(&self.files().collect::<Vec<_>>()))
    }

    fn changed_documents(&self) -> Verdicts {
        let pattern_for = |document: &Document| {
            self.patterns.find(document.local_path(), false).or_else(|| self.hold_on(document))
        };
        self.changed()
            .map(|document| (document.key, pattern_for(document).map(Box::from)))
            .collect()
    }

    /// For a document that was hidden and that no pattern names now.
    fn hold_on(&self, document: &Document) -> Option<&'a str> {
        let former = document.hidden_by.as_deref()?;
        let Some(listed) = self.patterns.written().find(|pattern| *pattern == former) else {
            return self.idle().iter().copied().find(|pattern| self.is_slip_for(pattern, former));
        };
        let old = self.batch.cache.catalog.get(document.key).map(|old| old.local_path());
        let was_held = self
            .earlier
            .zip(old)
            .is_some_and(|(patterns, old)| patterns.find(old, false).is_none());
        let has_lost_folder =
            || old.is_some_and(|old| self.is_renamed_folder(old, document.local_path()));
        (was_held || self.idle().contains(&listed) || has_lost_folder()).then_some(listed)
    }

    /// Whether a pattern is new, and looks like an attempt at one that was removed.
    fn is_slip_for(&self, pattern: &str, removed: &str) -> bool {
        let is_new = self.earlier.is_none_or(|earlier| earlier.written().all(|old| old != pattern));
        let [pattern, removed] = [pattern, removed].map(|text| text.trim_matches(['/', '*']));
        is_new && (strsim::osa_distance(pattern, removed) <= 2 || pattern.contains(removed))
    }

    /// Whether a file left a named folder only because that got another name.
    fn is_renamed_folder(&self, old: &str, new: &str) -> bool {
        let folders = self.folders.get_or_init(|| self.files().flat_map(path::ancestors).collect());
        let named = path::ancestors(old).find(|folder| self.patterns.find(folder, true).is_some());
        named.filter(|folder| !folders.contains(folder)).is_some_and(|folder| {
            new.strip_suffix(&old[folder.len()..])
                .is_some_and(|renamed| path::parent(renamed) == path::parent(folder))
        })
    }

    /// The pattern that holds a document, or that hid it while it had a file and now names nothing.
    fn holder_of(&self, document: &Document) -> Option<&'a str> {
        let pattern = self
            .patterns
            .written()
            .find(|pattern| Some(*pattern) == document.hidden_by.as_deref())?;
        let is_named = self.patterns.find(document.local_path(), false).is_some();
        (!is_named || !document.has_file() && self.idle().contains(&pattern)).then_some(pattern)
    }

    /// Holds the new files that are in a held folder, or that may be held documents which could not be matched.
    fn newcomers(&self) -> Verdicts {
        let is_new = |document: &Document| document.id.is_empty();
        let open: Vec<_> = self
            .changed()
            .filter(|document| is_new(document) && document.hidden_by.is_none())
            .collect();
        if open.is_empty() || self.patterns.written().next().is_none() {
            return Vec::new();
        }
        let mut traces = Traces::default();
        for document in self.batch.documents_of(self.tenant).filter(|document| !is_new(document)) {
            match self.holder_of(document) {
                Some(pattern) => traces.add_held(document, pattern, self.batch),
                None if document.is_live() && document.hidden_by.is_none() => {
                    traces.add_open(document)
                }
                None => {}
            }
        }
        open.into_iter()
            .map(|document| (document.key, traces.holder_of(document).map(Box::from)))
            .collect()
    }
}

/// How held documents can be known again, with the pattern that holds each.
#[derive(Default)]
struct Traces<'a> {
    by_text: HashMap<TextHash, &'a str>,
    by_name: HashMap<String, &'a str>,
    folders: HashMap<&'a str, Tally<'a>>,
}

/// Of a folder's documents, those of its subfolders included.
#[derive(Default)]
struct Tally<'a> {
    held: usize,
    open: usize,
    pattern: Option<&'a str>,
}

impl<'a> Traces<'a> {
    fn add_held(&mut self, document: &'a Document, pattern: &'a str, batch: &Batch) {
        let stored = batch.cache.catalog.get(document.key).map(AsRef::as_ref);
        let texts = [document].into_iter().chain(stored).filter(|state| state.size > 0);
        self.by_text.extend(texts.map(|state| (state.hash, pattern)));
        if moves::vanished_lately(document, batch.now) {
            self.by_name
                .extend(namesakes::telling_name(&document.path).map(|name| (name, pattern)));
        }
        for folder in path::ancestors(document.local_path()) {
            let tally = self.folders.entry(folder).or_default();
            (tally.held, tally.pattern) = (tally.held + 1, Some(pattern));
        }
    }

    fn add_open(&mut self, document: &'a Document) {
        path::ancestors(document.local_path())
            .for_each(|folder| self.folders.entry(folder).or_default().open += 1);
    }

    fn holder_of(&self, newcomer: &Document) -> Option<&'a str> {
        let nearest = path::ancestors(newcomer.local_path())
            .filter_map(|folder| self.folders.get(folder))
            .last();
        // A folder that is mostly public has had a document published into it, and is no renamed one.
        let by_folder =
            nearest.filter(|tally| tally.held >= tally.open).and_then(|tally| tally.pattern);
        let by_name = || self.by_name.get(&namesakes::telling_name(&newcomer.path)?);
        by_folder.or_else(|| self.by_text.get(&newcomer.hash).or_else(by_name).copied())
    }
}
