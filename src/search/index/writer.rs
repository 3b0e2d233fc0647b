//! Keeping the index equal to the catalog.
//!
//! There is no log to replay: each row carries a fingerprint of what it was built from, so
//! comparing the two repairs any crash, and any store restored from a backup. Callers hold the
//! writer's lock.

use std::path::PathBuf;
use std::sync::atomic::{AtomicUsize, Ordering};

use rayon::prelude::*;
use tantivy::index::SegmentMeta;
use tantivy::indexer::{IndexWriterOptions, NoMergePolicy};
use tantivy::store::Compressor;
use tantivy::{Index, IndexSettings, IndexWriter, Term};

use super::directory::CacheDirectory;
use super::schema::{FIELDS, FORMAT};
use super::segment::SegmentBuilder;
use super::{Snapshot, Texts, entry, merge};
use crate::model::{Catalog, Document, DocumentKey};
use crate::{Error, Result};

/// Each needs about 100 MB.
const MAX_WORKERS: usize = 3;
/// Less text than this is not worth a thread and a segment of its own.
const BYTES_PER_WORKER: u64 = 200_000;
/// Neighbours in the catalog are alike, so they are handed out together.
const DOCUMENTS_PER_TURN: usize = 16;

pub struct SearchIndex {
    directory: PathBuf,
    snapshot: Snapshot,
}

/// What separates the index from the catalog.
struct Difference<'a> {
    stale_rows: Vec<String>,
    missing: Vec<&'a Document>,
}

impl SearchIndex {
    pub fn new(directory: PathBuf) -> Self {
        Self { directory, snapshot: Snapshot::default() }
    }

    /// Opens what is there for the first time, if it is sound. Needs no lock.
    pub fn warm(&mut self) {
        if self.snapshot.segments.is_empty() {
            self.reopen().ok();
        }
    }

    pub fn snapshot(&self) -> &Snapshot {
        &self.snapshot
    }

    pub fn is_current(&self, catalog: &Catalog) -> bool {
        self.difference(catalog).is_empty()
    }

    /// `progress` hears how many documents of how many are done.
    pub fn update(
        &mut self,
        catalog: &Catalog,
        texts: &Texts,
        progress: &(dyn Fn(usize, usize) + Sync),
    ) -> Result<()> {
        let index = match self.reopen() {
            Ok(index) => index,
            Err(_) => self.clear()?,
        };
        let difference = self.difference(catalog);
        if difference.is_empty() {
            return Ok(());
        }
        let segments =
            self.build(&index, &difference.missing, catalog.fingerprints().len(), texts, progress)?;
        let commit = |writer: &mut IndexWriter| {
            for row_id in difference.stale_rows {
                writer.delete_term(Term::from_field_text(FIELDS.row_id, &row_id));
            }
            segments.into_iter().try_for_each(|segment| writer.add_segment(segment))?;
            let mut commit = writer.prepare_commit()?;
            commit.set_payload(FORMAT);
            commit.commit().map(drop)
        };
        self.write(&index, commit)
    }

    pub fn needs_merging(&self) -> bool {
        !merge::due(&self.snapshot).is_empty()
    }

    pub fn merge(&mut self) -> Result<()> {
        let index = self.reopen().map_err(|error| self.fault(error))?;
        while let merges @ [_, ..] = &merge::due(&self.snapshot)[..] {
            self.write(&index, |writer| {
                merges.iter().try_for_each(|segments| writer.merge(segments).wait().map(drop))
            })?;
        }
        Ok(())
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

    /// An `Index` knows the files that were there when it was opened, so each write opens its own.
    fn reopen(&mut self) -> tantivy::Result<Index> {
        let index = Index::open(CacheDirectory::open(&self.directory)?)?;
        self.snapshot = self.snapshot.reopen(&index)?;
        Ok(index)
    }

    fn write(
        &mut self,
        index: &Index,
        change: impl FnOnce(&mut IndexWriter) -> tantivy::Result<()>,
    ) -> Result<()> {
        let write = || {
            let mut writer = index
                .writer_with_options(IndexWriterOptions::builder().num_merge_threads(1).build())?;
            writer.set_merge_policy(Box::new(NoMergePolicy));
            change(&mut writer)?;
            writer.garbage_collect_files().wait()?;
            writer.wait_merging_threads()?;
            self.snapshot.reopen(index)
        };
        self.snapshot = write().map_err(|error| self.fault(error))?;
        Ok(())
    }

    fn difference<'a>(&self, catalog: &'a Catalog) -> Difference<'a> {
        let mut unindexed: Vec<_> = catalog.fingerprints().iter().map(Option::is_some).collect();
        let mut stale_rows = Vec::new();
        for row in self.snapshot.rows() {
            if row.is_current(catalog) {
                unindexed[row.key.0 as usize] = false;
            } else {
                stale_rows.push(entry::row_term(row.key, row.fingerprint));
            }
        }
        let missing = (0..)
            .zip(unindexed)
            .filter(|(_, is_missing)| *is_missing)
            .filter_map(|(key, _)| catalog.get(DocumentKey(key)));
        Difference { stale_rows, missing: missing.map(AsRef::as_ref).collect() }
    }

    /// Each worker writes segments of its own, which keeps a document's rows together.
    fn build(
        &self,
        index: &Index,
        documents: &[&Document],
        catalog_size: usize,
        texts: &Texts,
        progress: &(dyn Fn(usize, usize) + Sync),
    ) -> Result<Vec<SegmentMeta>> {
        let bytes: u64 = documents.iter().map(|document| document.size).sum();
        let workers = (1 + (bytes / BYTES_PER_WORKER) as usize)
            .min(rayon::current_num_threads())
            .min(MAX_WORKERS);
        let next = AtomicUsize::new(0);
        let work = |_| {
            let mut builder = SegmentBuilder::new(index, catalog_size);
            while let Some(turn) =
                documents.chunks(DOCUMENTS_PER_TURN).nth(next.fetch_add(1, Ordering::Relaxed))
            {
                for document in turn {
                    builder.add(document, &texts(document)?).map_err(|error| self.fault(error))?;
                }
                progress(
                    documents.len().min(next.load(Ordering::Relaxed) * DOCUMENTS_PER_TURN),
                    documents.len(),
                );
            }
            builder.finish().map_err(|error| self.fault(error))
        };
        Ok((0..workers).into_par_iter().map(work).collect::<Result<Vec<_>>>()?.concat())
    }

    fn fault(&self, error: tantivy::TantivyError) -> Error {
        Error::storage(&self.directory, error)
    }
}

impl Difference<'_> {
    fn is_empty(&self) -> bool {
        self.stale_rows.is_empty() && self.missing.is_empty()
    }
}
