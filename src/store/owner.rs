//! The folder that a store belongs to.

use std::path::{Path, PathBuf};

use super::Store;
use crate::index_dir::resolve;
use crate::model::TextHash;
use crate::{Error, Result};

impl Store {
    /// The path that was given for the folder.
    pub fn owner(&self) -> Result<PathBuf> {
        self.with(|connection| {
            let mut select = connection.prepare_cached("SELECT folder FROM state")?;
            select.query_row([], |row| row.get::<_, String>(0).map(PathBuf::from))
        })
    }

    /// Refuses a folder that is not the store's own, unless that one has moved here.
    pub fn claim(&self, folder: &Path, moved_from: Option<&Path>) -> Result<()> {
        let (own, real) = (self.owner()?, resolve(folder));
        if own.to_string_lossy() == folder.to_string_lossy() {
            Ok(())
        // Of two paths to one folder, that through a link is kept, so that it can be switched.
        } else if own == real || moved_from == Some(&own) {
            self.with(|connection| {
                connection
                    .execute("UPDATE state SET folder = ?", [folder.to_string_lossy()])
                    .map(drop)
            })
        } else if resolve(&own) == real {
            Ok(())
        } else {
            Err(self.belongs_to(&own, folder))
        }
    }

    /// Two folders that write to one store would each take the other's documents for deleted.
    pub fn refuse_if_given_away(&self, folder: &Path) -> Result<()> {
        let own = self.owner()?;
        match own != folder && own.exists() && resolve(&own) != resolve(folder) {
            true => Err(self.belongs_to(&own, folder)),
            false => Ok(()),
        }
    }

    /// The path, hash and size of each document that has a file. It reads a store of any schema.
    pub fn last_texts(&self) -> Result<Vec<(String, TextHash, u64)>> {
        self.with(|connection| {
            let sql =
                "SELECT path, hash, size FROM documents WHERE presence IN ('live', 'withheld')";
            let mut select = connection.prepare(sql)?;
            select
                .query_map([], |row| Ok((row.get(0)?, TextHash(row.get(1)?), row.get(2)?)))?
                .collect()
        })
    }

    fn belongs_to(&self, own: &Path, folder: &Path) -> Error {
        let index = self.path.parent().unwrap_or(&self.path);
        Error::WrongIndex(format!(
            "this index belongs to the folder {}. If that has moved here, run\n  \
             pressmark index {folder:?} --moved-from {own:?} --index {index:?}\n\
             Otherwise give --index another directory",
            own.display()
        ))
    }
}
