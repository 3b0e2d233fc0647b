//! Keeping the index equal to the catalog.
//!
//! There is no log to replay: each row carries a fingerprint of what it was built from, so
//! comparing the two repairs any crash, and any store restored from a backup. For the same reason
//! no row is ever deleted: one that is out of date is ignored, until its segment is written anew.
//! Callers hold the writer's lock.

use std::path::PathBuf;
use std::sync::Arc;

use tantivy::index::{SegmentId, SegmentMeta};
use tantivy::store::Compressor;
use tantivy::{Directory, Index, IndexSettings};

use super::directory::CacheDirectory;
use super::schema::{FIELDS, FORMAT};
use super::snapshot::Segment;
use super::workers::{self, Workers};
use super::{Effort, Feed, Snapshot, Texts, merge};
use crate::model::{Catalog, Document, DocumentKey};
use crate::{Error, Result};

/// tantivy's list of the segments.
const LIST: &str = "meta.json";

pub struct SearchIndex {
    directory: PathBuf,
    snapshot: Snapshot,
}

impl SearchIndex {
    pub fn new(directory: PathBuf) -> Self {
        Self { directory, snapshot: Snapshot::default() }
    }

    /// Moves on to the last commit, if it is sound, and so lets go of files that have been erased.
    /// Needs no lock.
    pub fn refresh(&mut self) {
        self.reopen().ok();
    }

    pub fn snapshot(&self) -> &Snapshot {
        &self.snapshot
    }

    pub fn is_current(&self, catalog: &Catalog) -> bool {
        self.missing(catalog).is_empty()
    }

    /// Indexes about `bytes` of documents while `change` reads and commits them. It returns the
    /// new catalog. If indexing fails, [`Self::update`] tries again and tells why.
    pub fn update_during(
        &mut self,
        bytes: u64,
        change: impl FnOnce(Feed) -> Result<Arc<Catalog>>,
    ) -> Result<()> {
        let Ok(index) = self.reopen_or_clear() else { return change(Feed::closed()).map(drop) };
        let (catalog, added) = workers::build(&index, Workers::for_bytes(bytes), change);
        match (&catalog, added) {
            (Ok(catalog), Ok(added)) => drop(self.commit(index, &self.outdated(catalog), added)),
            _ => drop(remove_unlisted_files(&index)),
        }
        catalog.map(drop)
    }

    /// Indexes the documents that have no current row. `progress` hears how many of how many are
    /// done.
    pub fn update(
        &mut self,
        catalog: &Catalog,
        texts: &Texts,
        progress: &dyn Fn(usize, usize),
    ) -> Result<()> {
        let index = self.reopen_or_clear()?;
        let missing = self.missing(catalog);
        let added = self.build(&index, &missing, workers_for(&missing), texts, progress)?;
        self.commit(index, &self.outdated(catalog), added)
    }

    pub fn needs_merging(&self, catalog: &Catalog, effort: Effort) -> bool {
        merge::due(&self.snapshot, catalog, effort).is_some()
    }

    /// Replaces segments that are small or out of date, by indexing their documents again.
    pub fn merge(&mut self, catalog: &Catalog, texts: &Texts, effort: Effort) -> Result<()> {
        loop {
            let index = self.reopen().map_err(|error| self.fault(error))?;
            let Some(due) = merge::due(&self.snapshot, catalog, effort) else { return Ok(()) };
            let documents: Vec<&Document> = due
                .documents
                .iter()
                .filter_map(|&key| catalog.get(key))
                .map(AsRef::as_ref)
                .collect();
            // Each worker writes a segment of its own, and several must become one.
            let workers =
                if due.segments.len() > 1 { Workers::ONE } else { workers_for(&documents) };
            let added = self.build(&index, &documents, workers, texts, &|_, _| {})?;
            self.commit(index, &due.segments, added)?;
        }
    }

    /// Removes every file of the index, and starts an empty one.
    pub fn erase(&mut self) -> Result<()> {
        self.clear().map(drop)
    }

    fn clear(&mut self) -> Result<Index> {
        self.snapshot = Snapshot::default();
        let create = || {
            crate::index_dir::remove_search_files(&self.directory)?;
            crate::index_dir::create_private_directory(&self.directory)?;
            let settings = IndexSettings {
                docstore_compression: Compressor::None,
                docstore_compress_dedicated_thread: false,
                docstore_blocksize: 2 << 10,
                ..IndexSettings::default()
            };
            Index::create(CacheDirectory::open(&self.directory)?, FIELDS.schema.clone(), settings)
        };
        create().and_then(|_| self.reopen()).map_err(|error| self.fault(error))
    }

    fn reopen_or_clear(&mut self) -> Result<Index> {
        self.reopen().or_else(|_| self.clear())
    }

    /// An `Index` knows the files that were there when it was opened, so each write opens its own.
    fn reopen(&mut self) -> tantivy::Result<Index> {
        let index = Index::open(CacheDirectory::open(&self.directory)?)?;
        self.snapshot = self.snapshot.reopen(&index)?;
        Ok(index)
    }

    /// tantivy's own writer would start several threads, and open every segment again.
    fn commit(
        &mut self,
        index: Index,
        removed: &[Arc<Segment>],
        added: Vec<SegmentMeta>,
    ) -> Result<()> {
        if removed.is_empty() && added.is_empty() {
            return Ok(());
        }
        let removed: Vec<SegmentId> =
            removed.iter().map(|segment| segment.reader.segment_id()).collect();
        let commit = || {
            let mut meta = index.load_metas()?;
            meta.segments.retain(|segment| !removed.contains(&segment.id()));
            meta.segments.extend(added);
            meta.payload = Some(FORMAT.to_owned());
            Ok(index.directory().atomic_write(LIST.as_ref(), &serde_json::to_vec(&meta)?)?)
        };
        let committed: tantivy::Result<()> = commit();
        let snapshot = committed
            .and(remove_unlisted_files(&index))
            .and_then(|()| self.snapshot.reopen(&index));
        self.snapshot = snapshot.map_err(|error| self.fault(error))?;
        Ok(())
    }

    /// The live documents that have no current row.
    fn missing<'a>(&self, catalog: &'a Catalog) -> Vec<&'a Document> {
        let mut is_missing: Vec<_> = catalog.fingerprints().iter().map(Option::is_some).collect();
        self.snapshot.current_rows(catalog).for_each(|row| is_missing[row.key.0 as usize] = false);
        let keys = (0..).zip(is_missing).filter(|(_, is_missing)| *is_missing);
        keys.filter_map(|(key, _)| catalog.get(DocumentKey(key))).map(AsRef::as_ref).collect()
    }

    /// The segments that no document needs.
    fn outdated(&self, catalog: &Catalog) -> Vec<Arc<Segment>> {
        let outdated = self.snapshot.needed_rows(catalog).filter(|(_, rows)| rows.is_empty());
        outdated.map(|(segment, _)| segment.clone()).collect()
    }

    fn build(
        &self,
        index: &Index,
        documents: &[&Document],
        workers: Workers,
        texts: &Texts,
        progress: &dyn Fn(usize, usize),
    ) -> Result<Vec<SegmentMeta>> {
        let (read, added) = workers::build(index, workers, |mut feed| {
            for (done, document) in (1..).zip(documents) {
                feed.add(document, texts(document)?);
                progress(done, documents.len());
            }
            Ok(())
        });
        let added = read.and(added.map_err(|error| self.fault(error)));
        added.inspect_err(|_| drop(remove_unlisted_files(index)))
    }

    fn fault(&self, error: tantivy::TantivyError) -> Error {
        Error::storage(&self.directory, error)
    }
}

fn workers_for(documents: &[&Document]) -> Workers {
    Workers::for_bytes(documents.iter().map(|document| document.size).sum())
}

/// Those of segments that were replaced, or written and never committed.
fn remove_unlisted_files(index: &Index) -> tantivy::Result<()> {
    let mut listed = index.load_metas()?.list_segment_files();
    listed.insert(LIST.into());
    index.directory().clone().garbage_collect(|| listed).map(drop)
}
