//! A first look at the new files of a plan, to learn which documents they continue.

use foldhash::{HashMap, HashSet};
use rayon::prelude::*;

use super::moves::{self, Claim, Newcomer};
use crate::folder::{Listed, Unread};
use crate::model::{Document, DocumentKey, Presence, Tenant, TextHash, path};
use crate::sync::batch::Batch;
use crate::sync::content::Content;
use crate::sync::reader::Reader;

#[derive(Default)]
pub struct Matches {
    claims: HashMap<String, Claim>,
    /// The text that each new file had at the first look, if it could be read.
    seen: HashMap<String, Option<TextHash>>,
    /// Files whose documents have gone elsewhere, in the order of their paths. They are taken in
    /// afresh.
    pub displaced: Vec<Listed>,
}

impl Matches {
    /// May find more documents to be `gone`.
    pub fn find(batch: &mut Batch, reader: &Reader, suspects: &[Listed], gone: Presence) -> Self {
        let mut matches = Self::default();
        if batch.cache.catalog.documents().next().is_none() {
            return matches;
        }
        for key in stand_ins(batch) {
            matches.displace(batch, key);
            batch.set_presence(key, gone);
        }
        let is_new = |file: &&Listed| {
            batch.holder(&file.path).is_none() && !matches.is_displaced(&file.path)
        };
        let new_files: Vec<_> = suspects.iter().filter(is_new).chain(&matches.displaced).collect();
        if new_files.is_empty() {
            return matches;
        }
        let tenants = &batch.settings.tenants;
        let look = |file: &&Listed| {
            Some(Newcomer::new(
                &file.path,
                Tenant::of(tenants, &file.path)?.key,
                &reader.read(&file.path).ok()?,
            ))
        };
        let looks: Vec<_> = new_files.par_iter().map(look).collect();
        matches.seen = new_files
            .iter()
            .zip(&looks)
            .map(|(file, new)| (file.path.clone(), new.as_ref().map(|new| new.hash)))
            .collect();
        let newcomers: Vec<_> = looks.into_iter().flatten().collect();

        just_moved(batch, reader, &newcomers)
            .into_iter()
            .for_each(|key| batch.set_presence(key, gone));
        let claimable =
            batch.documents().filter(|document| moves::is_claimable(document)).collect();
        matches.claims = moves::claims(&newcomers, claimable, batch.now, reader);
        // A copy that was moved aside and gives its ID back becomes a new document.
        let claimed: Vec<_> =
            matches.claims.keys().filter_map(|path| matches.claim_of(path)).collect();
        claimed.into_iter().for_each(|key| matches.displace(batch, key));
        matches
    }

    fn displace(&mut self, batch: &Batch, key: DocumentKey) {
        if let Some(document) = batch.get(key).filter(|document| document.is_live()) {
            let place = self.displaced.partition_point(|file| *file.path < *document.path);
            self.displaced.insert(
                place,
                Listed { path: document.path.to_string(), digest: 0, size: document.size },
            );
        }
    }

    pub fn is_displaced(&self, path: &str) -> bool {
        self.displaced.binary_search_by(|file| file.path.as_str().cmp(path)).is_ok()
    }

    pub fn is_undecided(&self, path: &str) -> bool {
        self.claims.get(path) == Some(&Claim::Undecided)
    }

    pub fn claim_of(&self, path: &str) -> Option<DocumentKey> {
        match self.claims.get(path)? {
            Claim::Continues(key) => Some(*key),
            Claim::Undecided => None,
        }
    }

    /// A file that has changed since the first look must be matched again.
    pub fn confirm(&self, path: &str, content: Content) -> Result<Content, Unread> {
        if self.seen.get(path).is_none_or(|seen| *seen == Some(content.hash)) {
            Ok(content)
        } else {
            Err(Unread::Busy)
        }
    }
}

/// Copies, `doc_id` and all, of documents that have just been deleted: a move made in two steps.
fn stand_ins(batch: &Batch) -> Vec<DocumentKey> {
    let deleted = batch.changed.values().filter(|document| document.is_gone());
    let originals: HashSet<_> =
        deleted.map(|document| (document.tenant, document.id.as_str(), document.hash)).collect();
    if originals.is_empty() {
        return Vec::new();
    }
    let is_copy = |document: &&Document| {
        document
            .facts
            .declared_id
            .as_deref()
            .is_some_and(|id| originals.contains(&(document.tenant, id, document.hash)))
    };
    batch
        .documents()
        .filter(|document| document.is_live())
        .filter(is_copy)
        .map(|document| document.key)
        .collect()
}

/// A file that moves during a scan is seen at its new path while it is still known at the old.
fn just_moved(batch: &Batch, reader: &Reader, newcomers: &[Newcomer]) -> Vec<DocumentKey> {
    let hashes: HashSet<_> = newcomers.iter().map(|new| new.hash).collect();
    let files: HashSet<_> = newcomers.iter().filter_map(|new| new.file_id).collect();
    let labels: HashSet<_> = newcomers
        .iter()
        .flat_map(|new| new.title.as_deref().into_iter().chain([path::file_name(&new.path)]))
        .collect();
    let resembles = |document: &&Document| {
        hashes.contains(&document.hash)
            || document.file_id.is_some_and(|file| files.contains(&file))
            || labels.contains(document.title())
            || labels.contains(path::file_name(&document.path))
    };
    let known = batch.documents().filter(|document| document.has_file()).filter(resembles);
    known
        .filter(|document| reader.is_missing(&document.path))
        .map(|document| document.key)
        .collect()
}
