//! Copying the store while it is in use.

use std::fs;
use std::path::Path;

use super::Store;
use crate::index_dir::private_file;
use crate::{Error, Result};

impl Store {
    /// Writes the store as of one moment to a new file that only this user can read.
    pub fn back_up(&self, to: &Path) -> Result<()> {
        let name = to.to_str().ok_or_else(|| Error::storage(to, "its name is not Unicode"))?;
        if to.symlink_metadata().is_ok() {
            return Err(Error::invalid(format!("{name} exists. Give the backup a new name")));
        }
        let file = private_file().write(true).create_new(true).open(to);
        let file = file.map_err(|error| Error::storage(to, error))?;
        let copied = self.connection().execute("VACUUM INTO ?", [name]);
        let outcome = copied
            .map_err(|error| Error::storage(to, error))
            .and_then(|_| file.sync_all().map_err(|error| Error::storage(to, error)));
        // Half a backup would be taken for a whole one.
        outcome.inspect_err(|_| drop(fs::remove_file(to)))
    }
}
