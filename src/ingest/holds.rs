//! Which `staff_only` pattern hides each changed document.
//!
//! A pattern hides what it names. One that is idle, naming no file at all, has probably lost its
//! folder to a rename or a typo, so it goes on holding what it hid for as long as the rules list it.

use foldhash::{HashMap, HashSet};

use super::batch::Batch;
use super::identity;
use crate::model::{Document, DocumentKey, Tenant, TenantKey, TextHash, path};
use crate::rules::{Patterns, Rules};

type Verdicts = Vec<(DocumentKey, Option<Box<str>>)>;

pub fn settle(batch: &mut Batch) {
    let tenants: HashSet<_> = batch.changed.values().map(|document| document.tenant).collect();
    for tenant in tenants {
        // A tenant that the rules no longer name has no callers.
        let Some(patterns) = staff_only(batch.rules, &batch.settings.tenants, tenant) else {
            continue;
        };
        let idle = patterns.idle(
            &batch
                .documents_of(tenant)
                .filter(|document| document.has_file())
                .map(Document::local_path)
                .collect::<Vec<_>>(),
        );
        let judge = Judge { tenant, patterns, idle };
        for judge_all in [Judge::changed_documents, Judge::newcomers_and_neighbours] {
            let verdicts = judge_all(&judge, batch);
            verdicts.into_iter().for_each(|(key, pattern)| {
                batch.edit(key, |document| document.hidden_by = pattern)
            });
        }
    }
}

pub fn staff_only<'a>(
    rules: &'a Rules,
    tenants: &[Tenant],
    tenant: TenantKey,
) -> Option<&'a Patterns> {
    let tenant = tenants.iter().find(|other| other.key == tenant && other.active)?;
    Some(&rules.tenants.get(&tenant.name)?.staff_only)
}

struct Judge<'a> {
    tenant: TenantKey,
    patterns: &'a Patterns,
    idle: Vec<&'a str>,
}

/// What a folder's documents, those of its subfolders included, have in common.
#[derive(Clone, Copy, PartialEq)]
enum Company<'a> {
    /// All have come out from under a pattern, and none is held.
    Released,
    /// As before, but this pattern holds some: it is the pattern's folder under a new name.
    Held(&'a str),
    Mixed,
}

impl<'a> Judge<'a> {
    fn changed_documents(&self, batch: &Batch) -> Verdicts {
        let own = batch.changed.values().filter(|document| document.tenant == self.tenant);
        let pattern_for = |document: &Document| {
            self.patterns
                .find(document.local_path(), false)
                .or_else(|| self.hold_on(document, batch))
        };
        own.map(|document| (document.key, pattern_for(document).map(Box::from))).collect()
    }

    /// For a document that was hidden and that no pattern names now.
    fn hold_on(&self, document: &Document, batch: &Batch) -> Option<&'a str> {
        let former = document.hidden_by.as_deref()?;
        let Some(listed) = self.patterns.written().find(|pattern| *pattern == former) else {
            return self.idle.iter().copied().find(|typo| strsim::osa_distance(typo, former) <= 2);
        };
        let ledger = batch.ledger;
        let earlier = staff_only(&ledger.rules, &ledger.catalog.tenants, self.tenant)
            .zip(ledger.catalog.get(document.key));
        let was_held =
            earlier.is_some_and(|(patterns, old)| patterns.find(old.local_path(), false).is_none());
        (was_held || self.idle.contains(&listed)).then_some(listed)
    }

    fn holder_of(&self, document: &Document) -> Option<&'a str> {
        let pattern = self
            .patterns
            .written()
            .find(|pattern| Some(*pattern) == document.hidden_by.as_deref())?;
        (self.idle.contains(&pattern) || self.patterns.find(document.local_path(), false).is_none())
            .then_some(pattern)
    }

    /// Holds new files that stand where held ones do or did, and what left the pattern for the same folder before it fell idle.
    fn newcomers_and_neighbours(&self, batch: &Batch) -> Verdicts {
        let is_new = |document: &Document| document.id.is_empty();
        let has_arrivals = batch
            .changed
            .values()
            .any(|document| is_new(document) || !document.former_paths.is_empty());
        if !has_arrivals || self.patterns.written().next().is_none() {
            return Vec::new();
        }
        let mut by_text: HashMap<TextHash, &str> = HashMap::default();
        let mut by_name: HashMap<&str, &str> = HashMap::default();
        for (document, pattern) in batch
            .documents_of(self.tenant)
            .filter_map(|document| Some((document, self.holder_of(document)?)))
        {
            by_text.extend(
                [Some(document), batch.ledger.catalog.get(document.key).map(AsRef::as_ref)]
                    .into_iter()
                    .flatten()
                    .map(|state| (state.hash, pattern)),
            );
            by_name.extend(
                identity::vanished_lately(document, batch.now)
                    .then(|| (path::file_name(&document.path), pattern)),
            );
        }
        if by_text.is_empty() {
            return Vec::new();
        }
        let folders = self.companies(
            batch
                .documents_of(self.tenant)
                .filter(|document| document.has_file() && !is_new(document)),
        );
        let holder = |document: &Document| {
            let nearest = path::ancestors(document.local_path())
                .filter_map(|folder| folders.get(folder))
                .last();
            let by_folder = nearest.and_then(|company| {
                if let Company::Held(pattern) = company { Some(pattern) } else { None }
            });
            let by_likeness = by_text
                .get(&document.hash)
                .or_else(|| by_name.get(path::file_name(&document.path)));
            by_folder
                .or(by_likeness.filter(|_| is_new(document)))
                .map(|pattern| Box::from(*pattern))
        };
        let open = batch
            .documents_of(self.tenant)
            .filter(|document| document.has_file() && document.hidden_by.is_none());
        open.filter_map(|document| Some((document.key, Some(holder(document)?)))).collect()
    }

    fn companies<'d>(
        &self,
        documents: impl Iterator<Item = &'d Document>,
    ) -> HashMap<&'d str, Company<'a>> {
        let mut folders = HashMap::default();
        for document in documents {
            let was_named = |former: &String| {
                former
                    .get(document.local_start..)
                    .is_some_and(|former| self.patterns.find(former, false).is_some())
            };
            let own = match self.holder_of(document) {
                Some(pattern) => Company::Held(pattern),
                None if document.former_paths.iter().any(was_named) => Company::Released,
                None => Company::Mixed,
            };
            for folder in path::ancestors(document.local_path()) {
                let company = folders.entry(folder).or_insert(own);
                if *company == Company::Released || own == Company::Mixed {
                    *company = own;
                }
            }
        }
        folders
    }
}
