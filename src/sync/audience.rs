//! Applying the access policy to the documents of a batch, with what only the store can tell it.

use foldhash::HashMap;

use super::batch::{Batch, Ending};
use super::identity::{ids, moves};
use super::origins;
use crate::Result;
use crate::access::Circumstances;
use crate::formats::PARSER_VERSION;
use crate::formats::markdown::Markdown;
use crate::model::{Access, Audience, Document, TenantKey, TextHash, Wait};

/// Decides who may read each changed document, and gives it an ID that all of them may see.
pub fn settle(batch: &mut Batch, ending: &Ending) -> Result<()> {
    close_departed(batch, ending);
    let mut changed = std::mem::take(&mut batch.changed);
    for document in changed.values_mut() {
        decide(batch, document, ending)?;
    }
    batch.changed = changed;
    // Only now are the hidden texts of this very batch in the store.
    if !ending.is_first && !ending.is_import && batch.rules.hides_by_pattern() {
        hide(batch, origins::moved_or_copied(batch)?, ending)?;
        hide(batch, origins::in_renamed_folders(batch), ending)?;
    }
    settle_ids(batch, ending)
}

/// For a version from git's history that the next one is about to replace.
pub fn settle_imported(batch: &Batch, document: &mut Document) -> Result<()> {
    decide(batch, document, &Ending { is_import: true, ..Ending::default() })
}

fn decide(batch: &Batch, document: &mut Document, ending: &Ending) -> Result<()> {
    let stored = batch.cache.catalog.get(document.key);
    if stored.is_some_and(|stored| stored.facts.parser_version < document.facts.parser_version) {
        restrict_earlier_versions(batch, document)?;
    }
    batch.policy().decide(document, circumstances(batch, document, ending));
    record_if_hidden(batch, document)
}

fn circumstances(batch: &Batch, document: &Document, ending: &Ending) -> Circumstances {
    let stored = batch.cache.catalog.get(document.key);
    let is_unread = ending.unread.contains(&document.key)
        || document.is_live() && document.facts.parser_version < PARSER_VERSION;
    // The rules that are on their way may be about the very place that it has moved to.
    let awaits_rules = matches!(ending.wait, Some(Wait::Git | Wait::Reading));
    Circumstances {
        copied_from: Vec::new(),
        wait: ending.wait.or(is_unread.then_some(Wait::Reading)),
        is_new: stored.is_none_or(|stored| awaits_rules && stored.path != document.path),
        is_imported: ending.is_import,
    }
}

fn hide(batch: &mut Batch, found: origins::Found, ending: &Ending) -> Result<()> {
    for (key, copied_from) in found {
        let mut document = batch.changed[&key].clone();
        let own = circumstances(batch, &document, ending);
        batch.policy().decide(&mut document, Circumstances { copied_from, ..own });
        record_if_hidden(batch, &document)?;
        batch.changed.insert(key, document);
    }
    Ok(())
}

fn record_if_hidden(batch: &Batch, document: &Document) -> Result<()> {
    let patterns = &document.access.hidden_by;
    let is_recorded = || {
        let stored = batch.cache.catalog.get(document.key);
        stored.is_some_and(|old| old.hash == document.hash && old.access.hidden_by == *patterns)
    };
    if patterns.is_empty() || is_recorded() {
        return Ok(());
    }
    batch.transaction.put_hidden_text(&document.hash, patterns)
}

/// A newer parser may find a restriction in a version that an older one took for public.
fn restrict_earlier_versions(batch: &Batch, document: &mut Document) -> Result<()> {
    let policy = batch.policy();
    let Some(rules) = policy.rules_of(document.tenant).filter(|_| document.version > 1) else {
        return Ok(());
    };
    let mut access = Access::clone(&document.access);
    for version in batch.store.versions(document.key)?.iter().skip(1) {
        let (marks, _) = Markdown::marks(&batch.store.text(&version.hash)?.unwrap_or_default());
        let audience = policy.audience_by_text(rules, &version.path, Some(&marks));
        access.restrict_before(version.number + 1, audience);
    }
    document.set_access(access);
    Ok(())
}

/// A document that has just vanished was not deleted if its text turns up in an excluded file or
/// in another tenant.
fn close_departed(batch: &mut Batch, ending: &Ending) {
    let has_neighbours = batch.settings.tenants.len() > 1 && !ending.is_first;
    let has_arrived = |document: &&Document| {
        let stored = batch.cache.catalog.get(document.key);
        has_neighbours
            && document.is_live()
            && stored.is_none_or(|stored| !stored.has_file() || stored.hash != document.hash)
    };
    let arrived = batch.changed.values().filter(has_arrived);
    let arrivals: HashMap<TextHash, Option<TenantKey>> = arrived
        .map(|document| (document.hash, Some(document.tenant)))
        .chain(ending.excluded_texts.iter().map(|&hash| (hash, None)))
        .collect();
    if arrivals.is_empty() {
        return;
    }
    let has_departed = |document: &&Document| {
        moves::vanished_lately(document, batch.now)
            && arrivals.get(&document.hash).is_some_and(|tenant| *tenant != Some(document.tenant))
    };
    let departed: Vec<_> =
        batch.documents().filter(has_departed).map(|document| document.key).collect();
    departed.into_iter().for_each(|key| batch.set_left(key));
}

/// An ID that was made while a document was hidden may spell a hidden path. So a document that
/// gains readers is named afresh, from the path that they see.
fn settle_ids(batch: &mut Batch, ending: &Ending) -> Result<()> {
    let mut restricted = Vec::new();
    for document in batch.changed.values_mut() {
        let audience = document.access.in_effect();
        let knowers = document.access.audience_of_id(&document.id);
        if document.is_live() && knowers.is_some_and(|knowers| !audience.is_within(knowers)) {
            document.id.clear();
        }
        if !audience.is_public() || !document.access.restricted_ids.is_empty() {
            restricted.push((document.key, document.id.clone(), audience));
        }
    }
    ids::settle(batch)?;
    for (key, id_before, audience) in restricted {
        batch.edit(key, |document| {
            if document.id != id_before {
                let id = document.id.clone();
                document.edit_access(|access| access.restrict_id(&id, audience));
            }
        });
    }
    for (tenant, id, key) in &ending.earlier_ids {
        if batch.transaction.claim_id(*tenant, id, *key)? {
            batch.edit(*key, |document| restrict_imported_id(document, id));
        }
    }
    Ok(())
}

/// It comes from some earlier path, so it is for those who may see them all.
fn restrict_imported_id(document: &mut Document, id: &str) {
    if document.id != id {
        let staff = Audience::any_of([Audience::STAFF]);
        let earlier = document.access.earlier.iter().map(|(audience, _)| audience);
        let audience = earlier.chain([&document.access.audience]).fold(staff, Audience::and);
        document.edit_access(|access| access.restrict_id(id, audience));
    }
}
