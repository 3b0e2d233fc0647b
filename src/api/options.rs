//! Which folder to open, and finding its index.

use std::path::{Path, PathBuf};
use std::{fs, io};

use crate::access::Members;
use crate::index_dir::{self, IndexDir};
use crate::semantic::Semantic;
use crate::store::Store;
use crate::{Error, Result, config};

/// What to open, and how.
#[derive(Clone, Debug, Default)]
pub struct Options {
    /// The folder of Markdown files. Nothing is ever written into it.
    pub folder: PathBuf,
    /// By default a directory for this folder under the user's data directory.
    pub index: Option<PathBuf>,
    /// Where the folder was when its index was made, if it has moved.
    pub moved_from: Option<PathBuf>,
    /// With `None`, `pressmark.toml` decides whether to search by meaning.
    pub semantic: Option<Semantic>,
}

impl Options {
    /// Works under broken rules too, so that a token can always be revoked.
    pub(crate) fn open_members(&self) -> Result<Members> {
        let (root, index_dir, store) = self.open_store()?;
        Members::new(root, index_dir, store, Default::default())
    }

    /// The canonical folder, its index directory and its store.
    pub(super) fn open_store(&self) -> Result<(PathBuf, IndexDir, Store)> {
        let root = self.folder.canonicalize().and_then(|root| fs::read_dir(&root).map(|_| root));
        let root = root.map_err(|source| Error::Folder { path: self.folder.clone(), source })?;
        config::refuse_enclosed(&root)?;
        let index_dir = IndexDir::locate(&root, self.index.as_deref())?;
        let moved_from = self.moved_from.as_deref().map(index_dir::resolve);
        if let Some(old) = &moved_from {
            bring_along(old, &index_dir, self.index.is_none())?;
        }
        index_dir.create()?;
        let store = Store::open(&index_dir, &root)?;
        store.claim(&root, moved_from.as_deref())?;
        Ok((root, index_dir, store))
    }
}

/// A default index directory is named after its folder, so it moves when that does.
fn bring_along(old_folder: &Path, index_dir: &IndexDir, is_default: bool) -> Result<()> {
    let old = if is_default { IndexDir::locate(old_folder, None)? } else { index_dir.clone() };
    let refuse = |message| Err(Error::WrongIndex(message));
    match (old.database().exists(), index_dir.database().exists()) {
        (false, false) => refuse(format!(
            "there is no index for {}. Check the old path and --index, or leave out --moved-from",
            old_folder.display()
        )),
        (true, false) => fs::rename(old.path(), index_dir.path())
            .map_err(|error: io::Error| Error::storage(index_dir.path(), error)),
        (true, true) if old.path() != index_dir.path() => refuse(format!(
            "the folder already has a new index, {}. Stop its servers and move that directory \
             aside, then run this again",
            index_dir.path().display()
        )),
        (_, true) => Ok(()),
    }
}
