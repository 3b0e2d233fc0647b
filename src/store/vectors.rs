//! One model's vectors, in a file of their own. It is a cache: all of it can be made again.

use std::fs;
use std::ops::Range;
use std::path::{Path, PathBuf};
use std::time::Duration;

use rusqlite::{Connection, OpenFlags, OptionalExtension, Transaction, TransactionBehavior};

use crate::index_dir::{IndexDir, create_private_directory, open_private_file};
use crate::model::{Catalog, DocumentKey, Embedded, StoredPassage, TextHash};
use crate::text::is_hex;
use crate::{Error, Result};

const EXTENSION: &str = "db";
/// Vectors that no document uses are kept up to this many, or as many as are used, so that going
/// back to a branch or an earlier wording embeds nothing.
const SPARE_VECTORS: usize = 1000;

pub struct VectorStore {
    path: PathBuf,
    connection: Connection,
}

/// A document whose passages are given by their hashes.
pub struct Finished {
    pub document: DocumentKey,
    pub fingerprint: u64,
    pub passages: Vec<(Range<u32>, TextHash)>,
}

impl VectorStore {
    /// Under another `layout` the documents are no longer done, but their vectors are found again.
    pub fn open(index_dir: &IndexDir, digest: &str, model: &str, layout: &str) -> Result<Self> {
        let path = Self::path(index_dir, digest);
        let _setup = index_dir.lock_for_setup()?;
        create_private_directory(&index_dir.vectors())
            .and_then(|()| if path.exists() { Ok(()) } else { open_private_file(&path).map(drop) })
            .map_err(|error| Error::storage(&path, error))?;
        let store = Self::connect(path)?;
        store.with(|connection| {
            // Small pages, since a search reads one for each vector.
            connection.execute_batch("PRAGMA page_size = 4096; PRAGMA journal_mode = WAL")?;
            connection.execute_batch(include_str!("vectors.sql"))?;
            if !connection.prepare("SELECT 1 FROM state WHERE layout = ?")?.exists([layout])? {
                connection.execute("DELETE FROM documents", [])?;
            }
            if !connection
                .prepare("SELECT 1 FROM state WHERE model = ? AND layout = ?")?
                .exists([model, layout])?
            {
                connection.execute("REPLACE INTO state VALUES (1, ?, ?)", [model, layout])?;
            }
            Ok(())
        })?;
        Ok(store)
    }

    /// The file of each model that has been used on this index.
    pub fn files(index_dir: &IndexDir) -> Vec<PathBuf> {
        let entries = fs::read_dir(index_dir.vectors()).into_iter().flatten().flatten();
        let mut files: Vec<_> = entries.map(|entry| entry.path()).collect();
        files.retain(|file| {
            let name = file.file_name().and_then(|name| name.to_str()?.split_once('.'));
            name.is_some_and(|(digest, extension)| is_hex(digest, 32) && extension == EXTENSION)
        });
        files.sort();
        files
    }

    pub fn path(index_dir: &IndexDir, digest: &str) -> PathBuf {
        index_dir.vectors().join(digest).with_extension(EXTENSION)
    }

    /// Never makes the file.
    pub fn connect(path: PathBuf) -> Result<Self> {
        let flags = OpenFlags::default() - OpenFlags::SQLITE_OPEN_CREATE;
        let connection = Connection::open_with_flags(&path, flags)
            .map_err(|error| Error::storage(&path, error))?;
        let store = Self { path, connection };
        store.with(|connection| {
            connection.busy_timeout(Duration::from_secs(10))?;
            connection.execute_batch("PRAGMA synchronous = NORMAL; PRAGMA foreign_keys = ON")
        })?;
        Ok(store)
    }

    pub fn discard(path: &Path) -> Result<()> {
        for ending in ["db-wal", "db-shm"] {
            fs::remove_file(path.with_extension(ending)).ok();
        }
        fs::remove_file(path).map_err(|error| Error::storage(path, error))
    }

    /// Removes the files of other models that had this one's name. One that stays is only in the way.
    pub fn discard_revisions(index_dir: &IndexDir, digest: &str, model: &str) {
        for file in
            Self::files(index_dir).into_iter().filter(|file| *file != Self::path(index_dir, digest))
        {
            if Self::connect(file.clone())
                .and_then(|other| other.model())
                .is_ok_and(|name| name == model)
            {
                Self::discard(&file).unwrap_or_else(|error| tracing::warn!("{error}"));
            }
        }
    }

    pub fn model(&self) -> Result<String> {
        self.with(|connection| {
            connection.query_row("SELECT model FROM state", [], |row| row.get(0))
        })
    }

    /// Each document that is done, with its fingerprint then and its number of passages.
    pub fn done(&self) -> Result<Vec<(DocumentKey, u64, usize)>> {
        self.with(|connection| {
            let sql = "SELECT key, fingerprint, \
                       (SELECT count(*) FROM passages WHERE document = key) FROM documents";
            let read = |row: &rusqlite::Row| {
                Ok((DocumentKey(row.get(0)?), row.get::<_, i64>(1)?.cast_unsigned(), row.get(2)?))
            };
            connection.prepare(sql)?.query_map([], read)?.collect()
        })
    }

    /// Gives those of some documents that are done with these fingerprints, each with its
    /// passages' vectors.
    pub fn load(
        &self,
        wanted: impl Iterator<Item = (DocumentKey, u64)>,
        mut hear: impl FnMut(Embedded, &[Vec<u8>]),
    ) -> Result<()> {
        self.with(|connection| {
            let snapshot = connection.unchecked_transaction()?;
            let mut is_done =
                snapshot.prepare("SELECT 1 FROM documents WHERE key = ? AND fingerprint = ?")?;
            let mut select = snapshot.prepare(
                "SELECT start, end, key, hash, vectors.vector FROM passages JOIN vectors \
                 ON key = passages.vector WHERE document = ? ORDER BY start",
            )?;
            for (document, fingerprint) in wanted {
                if !is_done.exists((document.0, fingerprint.cast_signed()))? {
                    continue;
                }
                let (mut passages, mut vectors) = (Vec::new(), Vec::new());
                let mut rows = select.query([document.0])?;
                while let Some(row) = rows.next()? {
                    let (span, key) = (row.get(0)?..row.get(1)?, row.get(2)?);
                    passages.push(StoredPassage { span, key, hash: start_of(row.get(3)?) });
                    vectors.push(row.get(4)?);
                }
                hear(Embedded { document, fingerprint, passages }, &vectors);
            }
            Ok(())
        })
    }

    /// Gives each passage's vector with its place among `passages`. False if some are gone.
    pub(super) fn vectors_of<'a>(
        &self,
        passages: impl Iterator<Item = &'a StoredPassage>,
        mut hear: impl FnMut(usize, &[u8]),
    ) -> Result<bool> {
        self.with(|connection| {
            let snapshot = connection.unchecked_transaction()?;
            let mut select =
                snapshot.prepare_cached("SELECT hash, vector FROM vectors WHERE key = ?")?;
            let mut has_all = true;
            for (place, passage) in passages.enumerate() {
                match select.query([passage.key])?.next()? {
                    Some(row) if start_of(row.get(0)?) == passage.hash => {
                        hear(place, row.get_ref(1)?.as_blob()?);
                    }
                    _ => has_all = false,
                }
            }
            Ok(has_all)
        })
    }

    pub fn vector(&self, passage: &TextHash) -> Result<Option<Vec<u8>>> {
        self.with(|connection| {
            let mut select =
                connection.prepare_cached("SELECT vector FROM vectors WHERE hash = ?")?;
            select.query_row([passage.0], |row| row.get(0)).optional()
        })
    }

    /// `is_kept` is asked while no other process can write. If it says that the texts have been
    /// erased, nothing is stored, so no vector slips in behind [`Self::scrub`].
    pub fn put<'a>(
        &self,
        vectors: impl IntoIterator<Item = (&'a TextHash, &'a [u8])>,
        finished: &[Finished],
        is_kept: impl FnOnce() -> bool,
    ) -> Result<()> {
        self.with(|connection| {
            let transaction =
                Transaction::new_unchecked(connection, TransactionBehavior::Immediate)?;
            if !is_kept() {
                return Ok(());
            }
            let mut add_vector = connection
                .prepare_cached("INSERT OR IGNORE INTO vectors (hash, vector) VALUES (?, ?)")?;
            for (hash, vector) in vectors {
                add_vector.execute((hash.0, vector))?;
            }
            let mut add_document =
                connection.prepare_cached("REPLACE INTO documents VALUES (?, ?)")?;
            let mut add_passage = connection.prepare_cached(
                "INSERT INTO passages SELECT ?, ?, ?, key FROM vectors WHERE hash = ?",
            )?;
            for Finished { document, fingerprint, passages } in finished {
                add_document.execute((document.0, fingerprint.cast_signed()))?;
                for (span, hash) in passages {
                    add_passage.execute((document.0, span.start, span.end, hash.0))?;
                }
            }
            transaction.commit()
        })
    }

    /// Drops unused vectors if there are many. For when every document is done.
    pub fn tidy(&self, catalog: &Catalog, used: usize) -> Result<()> {
        let stored: usize = self.with(|connection| {
            connection.query_row("SELECT count(*) FROM vectors", [], |row| row.get(0))
        })?;
        if stored > used + used.max(SPARE_VECTORS) { self.prune(catalog) } else { Ok(()) }
    }

    /// Leaves no byte of any vector but those of the catalog's live texts.
    pub fn scrub(&self, catalog: &Catalog) -> Result<()> {
        self.prune(catalog)?;
        super::rewrite(&self.connection, &self.path)
    }

    fn prune(&self, catalog: &Catalog) -> Result<()> {
        let fault = |error| Error::storage(&self.path, error);
        let transaction =
            Transaction::new_unchecked(&self.connection, TransactionBehavior::Immediate)
                .map_err(fault)?;
        let mut outdated = self.done()?;
        outdated.retain(|&(document, fingerprint, _)| !catalog.is_current(document, fingerprint));
        self.with(|connection| {
            for (document, ..) in outdated {
                connection.execute("DELETE FROM documents WHERE key = ?", [document.0])?;
            }
            connection.execute(
                "DELETE FROM vectors WHERE key NOT IN (SELECT vector FROM passages)",
                [],
            )?;
            transaction.commit()
        })
    }

    fn with<T>(&self, work: impl FnOnce(&Connection) -> rusqlite::Result<T>) -> Result<T> {
        work(&self.connection).map_err(|error| super::fault(&self.path, error))
    }
}

fn start_of([a, b, c, d, ..]: [u8; 16]) -> [u8; 4] {
    [a, b, c, d]
}
