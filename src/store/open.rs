//! Opening the store, and its migrations.

use std::path::{Path, PathBuf};
use std::time::Duration;

use super::connections::{Connections, Purpose};
use super::{Store, fault};
use crate::index_dir::{FileId, IndexDir, open_private_file, remove_search_files};
use crate::{Error, Result};

/// Schema `n` is what the first `n` of these make. Add to the end; never change one that was
/// released.
const MIGRATIONS: [&str; 6] = [
    include_str!("schema.sql"),
    include_str!("tokens.sql"),
    include_str!("access.sql"),
    include_str!("deltas.sql"),
    include_str!("conversions.sql"),
    include_str!("excluded.sql"),
];

const CHECKPOINT_BYTES: u64 = 2 << 20;
/// Enough for a request's read to end. Another program may read for hours; the log grows meanwhile.
const CHECKPOINT_PATIENCE: Duration = Duration::from_millis(3);

impl Store {
    /// Opens the store, making it for `folder` if there is none. Never repairs or replaces one.
    pub fn open(index_dir: &IndexDir, folder: &Path) -> Result<Self> {
        let _setup = index_dir.lock_for_setup()?;
        let path = index_dir.database();
        let existed = path.exists();
        if !existed {
            // What is left of a store that was moved aside would be mistaken for part of the new
            // one.
            remove_search_files(&index_dir.search()).ok();
            index_dir.database_logs().iter().for_each(|log| drop(std::fs::remove_file(log)));
            open_private_file(&path).map_err(|error| Error::storage(&path, error))?;
        }
        if index_dir.search().join("meta.json").exists()
            && path.metadata().is_ok_and(|file| file.len() == 0)
        {
            return Err(Error::DamagedStore { path, cause: "it is empty".to_owned() });
        }
        let store = Self::connect(path, Purpose::Writing)?;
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
        // A restored backup comes without this setting.
        store.with(|connection| connection.execute_batch("PRAGMA journal_mode = WAL"))?;
        Ok(store)
    }

    /// A further connection, so that reading never waits for this one's writes. Should the store
    /// be replaced, it reads the new one.
    pub fn reader(&self) -> Result<Self> {
        Self::connect(self.path.clone(), Purpose::Following)
    }

    /// The same, for a store that exists.
    pub fn reader_in(index_dir: &IndexDir) -> Result<Self> {
        Self::connect(index_dir.database(), Purpose::Following)
    }

    /// Connections for reading on every core at once, and always from this very file.
    pub fn pool(&self) -> Result<Self> {
        let pool = Self::connect(self.path.clone(), Purpose::Pool)?;
        self.refuse_if_replaced().map(|()| pool)
    }

    /// Whether its path leads to another file now, or to none.
    pub fn is_replaced(&self) -> bool {
        FileId::of(&self.path) != self.connections.file
    }

    /// Versions that were written into a file that has lost its name would be gone with this
    /// process.
    pub fn refuse_if_replaced(&self) -> Result<()> {
        match self.is_replaced() {
            false => Ok(()),
            true => Err(Error::storage(&self.path, "it was removed or replaced while in use")),
        }
    }

    /// Moves a long log into the database. SQLite would do it within a commit; this can run beside
    /// other work.
    pub fn checkpoint_if_due(&self) -> Result<()> {
        let log_size = self.path.with_extension("db-wal").metadata().map_or(0, |log| log.len());
        if log_size < CHECKPOINT_BYTES {
            return Ok(());
        }
        self.reader()?.with(|connection| {
            connection.busy_timeout(CHECKPOINT_PATIENCE)?;
            connection.execute_batch("PRAGMA wal_checkpoint(TRUNCATE)")
        })
    }

    pub(super) fn connect(path: PathBuf, purpose: Purpose) -> Result<Self> {
        let connections = Connections::open(&path, purpose).map_err(|error| fault(&path, error))?;
        Ok(Self { path, connections })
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
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_commit_waits_for_the_drive_itself_on_macos() {
        let scratch = tempfile::tempdir().unwrap();
        let store = Store::open(&IndexDir::at(scratch.path()), Path::new("docs")).unwrap();
        let setting = |name| -> u8 {
            store.with(|open| open.pragma_query_value(None, name, |row| row.get(0))).unwrap()
        };
        assert_eq!([setting("synchronous"), setting("fullfsync")], [2, 1]);
    }
}
