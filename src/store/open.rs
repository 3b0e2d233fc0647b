//! Opening the store: migrations, and the folder that it belongs to.

use std::path::{Path, PathBuf};
use std::time::Duration;

use parking_lot::Mutex;
use rusqlite::Connection;

use super::Store;
use crate::index_dir::{FileId, IndexDir, open_private_file};
use crate::{Error, Result};

/// Schema `n` is what the first `n` of these make. Add to the end; never change one that was
/// released.
const MIGRATIONS: [&str; 2] = [include_str!("schema.sql"), include_str!("tokens.sql")];

const CHECKPOINT_BYTES: u64 = 4 << 20;

impl Store {
    /// Opens the store, making it for `folder` if there is none. Never repairs or replaces one.
    pub fn open(index_dir: &IndexDir, folder: &Path) -> Result<Self> {
        let _setup = index_dir.lock_for_setup()?;
        let path = index_dir.database();
        let existed = path.exists();
        if !existed {
            // What is left of a store that was moved aside would be mistaken for part of the new
            // one.
            std::fs::remove_dir_all(index_dir.search()).ok();
            open_private_file(&path).map_err(|error| Error::storage(&path, error))?;
        }
        if index_dir.search().exists() && path.metadata().is_ok_and(|file| file.len() == 0) {
            return Err(Error::DamagedStore { path, cause: "it is empty".to_owned() });
        }
        let store = Self::connect(path)?;
        let schema: usize = store
            .with(|connection| connection.query_row("PRAGMA user_version", [], |row| row.get(0)))?;
        if schema > MIGRATIONS.len() {
            return Err(Error::WrongIndex(format!(
                "{} was written by a newer release of Pressmark (schema {schema}; this one reads \
                 up to {}). \
                 It was left as it is. Upgrade Pressmark, or give --index another directory",
                store.path.display(),
                MIGRATIONS.len()
            )));
        }
        if schema < MIGRATIONS.len() {
            store.migrate(schema, folder)?;
        }
        Ok(store)
    }

    /// A further connection, so that reading never waits for this one's writes.
    pub fn reader(&self) -> Result<Self> {
        Self::connect(self.path.clone())
    }

    /// The same, for a store that this process has opened.
    pub fn reader_in(index_dir: &IndexDir) -> Result<Self> {
        Self::connect(index_dir.database())
    }

    /// Versions that were written into a file that has lost its name would be gone with this
    /// process.
    pub fn refuse_if_replaced(&self) -> Result<()> {
        match FileId::of(&self.path) == self.file {
            true => Ok(()),
            false => Err(Error::WrongIndex(format!(
                "{} was removed or replaced while in use. Restart the server",
                self.path.display()
            ))),
        }
    }

    /// Moves a long log into the database. SQLite would do it within a commit; this can run beside
    /// other work.
    pub fn checkpoint_if_due(&self) -> Result<()> {
        let log_size = self.path.with_extension("db-wal").metadata().map_or(0, |log| log.len());
        if log_size < CHECKPOINT_BYTES {
            return Ok(());
        }
        self.reader()?
            .with(|connection| connection.execute_batch("PRAGMA wal_checkpoint(TRUNCATE)"))
    }

    fn connect(path: PathBuf) -> Result<Self> {
        let connection = Connection::open(&path).map_err(|error| Error::storage(&path, error))?;
        let store = Self { file: FileId::of(&path), path, connection: Mutex::new(connection) };
        store.with(|connection| {
            connection.busy_timeout(Duration::from_secs(10))?;
            // FULL, because a version that was cited must survive a power cut.
            connection.execute_batch("PRAGMA synchronous = FULL; PRAGMA wal_autocheckpoint = 0")
        })?;
        Ok(store)
    }

    fn migrate(&self, from: usize, folder: &Path) -> Result<()> {
        let has_tables =
            self.with(|connection| connection.prepare("SELECT 1 FROM sqlite_schema")?.exists([]))?;
        if from == 0 && has_tables {
            return Err(self.damaged("it has tables but no schema number"));
        }
        self.with(|connection| {
            connection.execute_batch("PRAGMA page_size = 16384; PRAGMA journal_mode = WAL")?;
            let transaction = connection.unchecked_transaction()?;
            MIGRATIONS[from..]
                .iter()
                .try_for_each(|migration| transaction.execute_batch(migration))?;
            if from == 0 {
                transaction.execute(
                    "INSERT INTO state VALUES (?, 0, NULL, '[]')",
                    [folder.to_string_lossy()],
                )?;
            }
            transaction.pragma_update(None, "user_version", MIGRATIONS.len())?;
            transaction.commit()?;
            connection.execute_batch("PRAGMA wal_checkpoint")
        })
    }

    /// Refuses a folder that is not the store's own, unless that one has moved here.
    pub fn claim(&self, folder: &Path, moved_from: Option<&Path>) -> Result<()> {
        let own: String = self.with(|connection| {
            connection.query_row("SELECT folder FROM state", [], |row| row.get(0))
        })?;
        let folder = folder.to_string_lossy();
        if own == folder {
            Ok(())
        } else if moved_from.is_some_and(|old| old.to_string_lossy() == own) {
            self.with(|connection| {
                connection.execute("UPDATE state SET folder = ?", [folder]).map(drop)
            })
        } else {
            let index = self.path.parent().unwrap_or(&self.path);
            Err(Error::WrongIndex(format!(
                "this index belongs to the folder {own}. If that has moved here, run\n  \
                 pressmark index {folder:?} --moved-from {own:?} --index {index:?}\n\
                 Otherwise give --index another directory"
            )))
        }
    }
}
