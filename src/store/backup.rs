//! Copying the store while it is in use.

use std::fs;
use std::path::Path;

use rusqlite::Connection;

use super::Store;
use crate::index_dir::private_file;
use crate::{Error, Result, secret};

impl Store {
    /// Writes the store as of one moment to a new file that only this user can read. Tokens are
    /// left out, since restoring them would undo each revocation made after this moment.
    pub fn back_up(&self, to: &Path) -> Result<()> {
        let name = to.to_str().ok_or_else(|| Error::storage(to, "its name is not Unicode"))?;
        if to.symlink_metadata().is_ok() {
            return Err(Error::invalid(format!("{name} exists. Give the backup a new name")));
        }
        let failed = |error| Error::storage(to, error);
        // Half a backup would be taken for a whole one, so it gets its name last.
        let draft = format!("{name}.{}.partial", &secret::generate().map_err(failed)?[..8]);
        let file = private_file().write(true).create_new(true).open(&draft).map_err(failed)?;
        self.copy_without_tokens(&draft)
            .map_err(|error| Error::storage(to, error))
            .and_then(|()| file.sync_all().and_then(|()| fs::rename(&draft, to)).map_err(failed))
            .inspect_err(|_| drop(fs::remove_file(&draft)))
    }

    fn copy_without_tokens(&self, to: &str) -> rusqlite::Result<()> {
        self.connection().execute("VACUUM INTO ?", [to])?;
        Connection::open(to)?.execute_batch(
            "PRAGMA journal_mode = OFF; PRAGMA secure_delete = ON; DELETE FROM tokens",
        )
    }
}
