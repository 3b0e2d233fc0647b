//! Whether each changed document is public, and since which version.

use std::cell::RefCell;

use foldhash::HashMap;

use super::batch::{Batch, Ending};
use super::identity;
use crate::model::{Document, Tenant, TenantKey, TextHash, path};
use crate::rules::{Patterns, Rules};

pub fn settle(batch: &mut Batch, ending: &Ending) {
    let hiding = Hiding { batch, is_idle: RefCell::default(), orphans: std::cell::OnceCell::new() };
    let patterns: Vec<_> =
        batch.changed.values().map(|document| hiding.pattern_for(document)).collect();
    for (document, pattern) in batch.changed.values_mut().zip(patterns) {
        document.hidden_by = pattern;
        if document.facts.restricted || document.hidden_by.is_some() {
            document.public_since = None;
        } else if document.is_live() && !ending.is_import && !ending.unread.contains(&document.key)
        {
            document.public_since.get_or_insert(document.version);
        }
    }
}

struct Hiding<'a> {
    batch: &'a Batch<'a>,
    is_idle: RefCell<HashMap<(TenantKey, String), bool>>,
    orphans: std::cell::OnceCell<Orphans<'a>>,
}

/// What is known of the documents that idle patterns hid, with the pattern.
#[derive(Default)]
struct Orphans<'a> {
    by_text: HashMap<(TenantKey, TextHash), &'a str>,
    by_name: HashMap<(TenantKey, &'a str), &'a str>,
}

fn staff_only<'a>(rules: &'a Rules, tenants: &[Tenant], tenant: TenantKey) -> Option<&'a Patterns> {
    let tenant = tenants.iter().find(|other| other.key == tenant && other.active)?;
    Some(&rules.tenants.get(&tenant.name)?.staff_only)
}

impl<'a> Hiding<'a> {
    /// The pattern that hides a document: one that names it, or one that did and has since lost its folder.
    fn pattern_for(&self, document: &Document) -> Option<Box<str>> {
        let Batch { ledger, rules, settings, .. } = self.batch;
        let Some(patterns) = staff_only(rules, &settings.tenants, document.tenant) else {
            return document.hidden_by.clone();
        };
        patterns.written().next()?;
        if let Some(pattern) = patterns.find(document.local_path(), false) {
            return Some(pattern.into());
        }
        let held = match ledger.catalog.get(document.key) {
            // A file that could not be matched with its old self must not come out into the open either.
            None => {
                let orphans = self.orphans.get_or_init(|| self.find_orphans());
                let by_text = orphans.by_text.get(&(document.tenant, document.hash));
                by_text
                    .or_else(|| {
                        orphans.by_name.get(&(document.tenant, path::file_name(&document.path)))
                    })
                    .copied()
            }
            Some(old) if old.local_path() != document.local_path() => {
                old.hidden_by.as_deref().filter(|pattern| self.is_idle(old.tenant, pattern))
            }
            Some(old) => {
                let earlier = staff_only(&ledger.rules, &ledger.catalog.tenants, old.tenant);
                old.hidden_by.as_deref().filter(|_| {
                    earlier.is_some_and(|earlier| earlier.find(old.local_path(), false).is_none())
                })
            }
        };
        held.filter(|held| patterns.written().any(|pattern| pattern == *held)).map(Box::from)
    }

    /// Whether a pattern names no file any more.
    fn is_idle(&self, tenant: TenantKey, pattern: &str) -> bool {
        *self.is_idle.borrow_mut().entry((tenant, pattern.to_owned())).or_insert_with(|| {
            let batch = self.batch;
            let unchanged = batch
                .ledger
                .catalog
                .documents()
                .map(AsRef::as_ref)
                .filter(|document| !batch.changed.contains_key(&document.key));
            let own = unchanged
                .chain(batch.changed.values())
                .filter(|document| document.tenant == tenant && document.has_file());
            !Patterns::names_any(pattern, own.map(Document::local_path))
        })
    }

    fn find_orphans(&self) -> Orphans<'a> {
        let mut orphans = Orphans::default();
        for old in self.batch.ledger.catalog.documents() {
            let Some(pattern) =
                old.hidden_by.as_deref().filter(|pattern| self.is_idle(old.tenant, pattern))
            else {
                continue;
            };
            orphans.by_text.insert((old.tenant, old.hash), pattern);
            if self
                .batch
                .get(old.key)
                .is_some_and(|now| identity::vanished_lately(now, self.batch.now))
            {
                orphans.by_name.insert((old.tenant, path::file_name(&old.path)), pattern);
            }
        }
        orphans
    }
}
