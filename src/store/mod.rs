//! SQLite: the only truth about documents and their history. The only module that holds SQL.

mod backup;
mod connections;
mod conversions;
mod deltas;
mod hidden;
mod open;
mod owner;
mod rows;
mod text;
mod tokens;
mod vector_reader;
mod vectors;
mod write;

use std::path::{Path, PathBuf};
use std::sync::Arc;

use parking_lot::MappedMutexGuard;
use rusqlite::{Connection, ErrorCode, OptionalExtension};

pub use conversions::Conversion;
pub use hidden::ExcludedFile;
pub use text::PackedText;
pub use tokens::{Holder, StoredToken};
pub use vector_reader::VectorReader;
pub use vectors::{Finished, VectorStore};
pub use write::Transaction;

use self::connections::Connections;
use crate::model::{Document, DocumentKey, Pin, Tenant, TenantKey, TextHash, Version};
use crate::{Error, Result};

pub struct Store {
    path: PathBuf,
    connections: Connections,
}

/// What all processes on an index must agree on, beside the documents.
#[derive(Clone, Default, PartialEq)]
pub struct Settings {
    pub rules: Option<String>,
    pub separate_folders: Vec<String>,
    pub tenants: Vec<Tenant>,
}

/// The store at one commit, less the documents that the reader already had.
pub struct StoreDelta {
    pub sequence: u64,
    pub settings: Settings,
    pub documents: Vec<Arc<Document>>,
}

impl Store {
    pub fn sequence(&self) -> Result<u64> {
        self.with(rows::sequence)
    }

    pub fn settings(&self) -> Result<Settings> {
        self.with(|connection| rows::settings(&*connection.unchecked_transaction()?))
    }

    /// The text of the last good rules.
    pub fn rules(&self) -> Result<Option<String>> {
        self.with(|connection| {
            connection.query_row("SELECT rules FROM state", [], |row| row.get(0))
        })
    }

    pub fn delta_since(&self, known: u64) -> Result<Option<StoreDelta>> {
        self.with(|connection| {
            let snapshot = connection.unchecked_transaction()?;
            let sequence = rows::sequence(&snapshot)?;
            if sequence == known {
                return Ok(None);
            }
            Ok(Some(StoreDelta {
                sequence,
                settings: rows::settings(&snapshot)?,
                documents: rows::documents_since(&snapshot, known)?,
            }))
        })
    }

    /// The document that has or had an ID.
    pub fn holder_of(&self, tenant: TenantKey, id: &str) -> Result<Option<DocumentKey>> {
        self.with(|connection| {
            let mut select = connection
                .prepare_cached("SELECT document FROM ids WHERE tenant = ? AND id = ?")?;
            select.query_row((tenant.0, id), |row| row.get(0).map(DocumentKey)).optional()
        })
    }

    /// Newest first.
    pub fn versions(&self, document: DocumentKey) -> Result<Vec<Version>> {
        self.with(|connection| {
            let sql = "SELECT number, hash, path, changed_at FROM versions WHERE document = ? \
                       ORDER BY number DESC";
            connection.prepare_cached(sql)?.query_map([document.0], rows::version)?.collect()
        })
    }

    /// Every version that has a text.
    pub fn pins_of(&self, hash: &TextHash) -> Result<Vec<(DocumentKey, Pin)>> {
        self.with(|connection| {
            let mut select = connection
                .prepare_cached("SELECT document, number FROM versions WHERE hash = ?")?;
            select
                .query_map([hash.0], |row| {
                    Ok((DocumentKey(row.get(0)?), Pin::new(row.get(1)?, hash)))
                })?
                .collect()
        })
    }

    /// The documents that have a version whose hash lies between two others.
    pub fn documents_with(&self, [least, most]: [TextHash; 2]) -> Result<Vec<DocumentKey>> {
        self.with(|connection| {
            let sql = "SELECT DISTINCT document FROM versions WHERE hash BETWEEN ? AND ?";
            let mut select = connection.prepare_cached(sql)?;
            select.query_map([least.0, most.0], |row| row.get(0).map(DocumentKey))?.collect()
        })
    }

    /// `None` if it has been erased.
    pub fn text(&self, hash: &TextHash) -> Result<Option<String>> {
        match self.whole(hash)? {
            Some(packed) => self.verified(packed.unpack(), hash).map(Some),
            None => self.text_from_deltas(hash),
        }
    }

    pub fn has_text(&self, hash: &TextHash) -> Result<bool> {
        self.with(|connection| {
            connection.prepare_cached("SELECT 1 FROM versions WHERE hash = ?")?.exists([hash.0])
        })
    }

    /// The text of a document's last version, which is never erased while it has one.
    pub fn current_text(&self, document: &Document) -> Result<String> {
        self.text(&document.hash)?.ok_or_else(|| self.damaged("a text is missing"))
    }

    /// Reads the whole file, looking for damage.
    pub fn verify(&self) -> Result<()> {
        let verdict: String = self.with(|connection| {
            connection.query_row("PRAGMA quick_check(1)", [], |row| row.get(0))
        })?;
        if verdict == "ok" { Ok(()) } else { Err(self.damaged(verdict.replace('\n', " "))) }
    }

    pub fn scrub(&self) -> Result<()> {
        rewrite(&self.connection(), &self.path)
    }

    fn whole(&self, hash: &TextHash) -> Result<Option<PackedText>> {
        self.with(|connection| {
            let mut select = connection.prepare_cached("SELECT zstd FROM texts WHERE hash = ?")?;
            select.query_row([hash.0], |row| row.get(0).map(PackedText)).optional()
        })
    }

    /// Fails unless these bytes are exactly the text that was hashed.
    fn verified(&self, bytes: Option<Vec<u8>>, hash: &TextHash) -> Result<String> {
        let text = bytes.and_then(|bytes| String::from_utf8(bytes).ok());
        text.filter(|text| TextHash::of(text) == *hash)
            .ok_or_else(|| self.damaged("a text does not match its hash"))
    }

    fn with<T>(&self, work: impl FnOnce(&Connection) -> rusqlite::Result<T>) -> Result<T> {
        work(&self.connection()).map_err(|error| fault(&self.path, error))
    }

    fn connection(&self) -> MappedMutexGuard<'_, Connection> {
        self.connections.take(&self.path)
    }

    fn damaged(&self, cause: impl ToString) -> Error {
        Error::DamagedStore { path: self.path.clone(), cause: cause.to_string() }
    }
}

/// Rewrites a database's files, so that no byte of a deleted row is left in them.
fn rewrite(connection: &Connection, path: &Path) -> Result<()> {
    let is_blocked = connection.execute_batch("VACUUM").and_then(|()| {
        connection.query_row("PRAGMA wal_checkpoint(TRUNCATE)", [], |row| row.get(0))
    });
    match is_blocked.map_err(|error| fault(path, error))? {
        true => Err(Error::storage(path, "another program keeps it open for reading")),
        false => Ok(()),
    }
}

fn fault(path: &Path, error: rusqlite::Error) -> Error {
    use ErrorCode::{DatabaseCorrupt, NotADatabase, Unknown};
    // Without a code, a row is not as this program writes them; `Unknown` is a missing table.
    match error.sqlite_error_code() {
        None | Some(DatabaseCorrupt | NotADatabase | Unknown) => {
            Error::DamagedStore { path: path.to_owned(), cause: error.to_string() }
        }
        Some(_) => Error::storage(path, error),
    }
}
