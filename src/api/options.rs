//! Which folder to open, and finding its index.

use std::fs;
use std::path::{Path, PathBuf};

use crate::access::Members;
use crate::index_dir::{IndexDir, absolute, resolve};
use crate::semantic::Semantic;
use crate::store::Store;
use crate::sync::Successor;
use crate::{Error, Result, config};

/// What to open, and how.
#[derive(Clone, Debug, Default)]
pub struct Options {
    /// The folder of Markdown files. Nothing is ever written into it. The index belongs to this
    /// path, so a symbolic link in it may be switched to a new target.
    pub folder: PathBuf,
    /// By default a directory for this folder under the user's data directory.
    pub index: Option<PathBuf>,
    /// Where the folder was when its index was made, if it has moved.
    pub moved_from: Option<PathBuf>,
    /// Also serve what the folder's symbolic links lead to.
    pub follow_links: bool,
    /// With `None`, `pressmark.toml` decides whether to search by meaning.
    pub semantic: Option<Semantic>,
}

/// An index that exists, and the folder that it belongs to.
struct Owned {
    index_dir: IndexDir,
    owner: PathBuf,
}

impl Options {
    /// Works under broken rules too, so that a token can always be revoked.
    pub(crate) fn open_members(&self) -> Result<Members> {
        let (root, index_dir, store) = self.open_store()?;
        Members::new(root, index_dir, store.reader()?, Default::default())
    }

    /// Copies the store, without its tokens. Works under broken rules too.
    pub(crate) fn back_up(&self, to: &Path) -> Result<()> {
        let (root, index_dir, store) = self.open_store()?;
        let to = resolve(to);
        if to.starts_with(resolve(&root)) {
            return Err(Error::invalid(
                "the backup would lie inside the docs folder, which Pressmark never writes into. \
                 Give a file outside it",
            ));
        }
        if store.sequence()? == 0 {
            return Err(Error::WrongIndex(format!(
                "the index {} is empty. Check --index, or run `pressmark index` first",
                index_dir.path().display()
            )));
        }
        store.verify()?;
        store.back_up(&to)
    }

    /// The folder's absolute path, its index directory and its store.
    pub(super) fn open_store(&self) -> Result<(PathBuf, IndexDir, Store)> {
        let root = absolute(&self.folder);
        fs::read_dir(&self.folder)
            .map_err(|source| Error::Folder { path: self.folder.clone(), source })?;
        config::refuse_enclosed(&resolve(&root))?;
        let (index_dir, moved_from) = match (&self.moved_from, &self.index) {
            (Some(old), _) => self.index_of_moved(&root, &absolute(old))?,
            (None, Some(chosen)) => (IndexDir::at(chosen), None),
            (None, None) => self.default_index(&root)?,
        };
        index_dir.create(&root)?;
        let store = Store::open(&index_dir, &root)?;
        store.claim(&root, moved_from.as_deref())?;
        Ok((root, index_dir, store))
    }

    /// The folder's own index; else that of a folder that has gone and that this one continues,
    /// with that folder's path; else a new one. A directory is never renamed, since hosts'
    /// configurations name it.
    fn default_index(&self, root: &Path) -> Result<(IndexDir, Option<PathBuf>)> {
        // The index under the first name may have followed an earlier folder to another path.
        let is_anothers =
            |one: &IndexDir| Owned::of(one.clone()).is_some_and(|own| own.owner != root);
        let named = IndexDir::defaults_for(root)?.find(|one| !is_anothers(one));
        let named = named.expect("there is no end to the names");
        if named.database().exists() {
            return Ok((named, None));
        }
        let mut all = Owned::defaults()?;
        if let Some(own) = Owned::take(&mut all, root) {
            return Ok((own.index_dir, None));
        }
        all.retain(|other| other.owner.try_exists().is_ok_and(|exists| !exists));
        if !all.is_empty() {
            let successor = Successor::list(root, self.follow_links)?;
            let is_continued =
                |gone: &Owned| matches!(gone.is_continued_by(&successor), Ok(Some(true)));
            if let Some(Owned { index_dir, owner }) = all.into_iter().find(is_continued) {
                tracing::info!("this folder continues {}, so it gets its index", owner.display());
                return Ok((index_dir, Some(owner)));
            }
        }
        Ok((named, None))
    }

    /// The index of the folder that was at `old`, and the path under which it knows that folder.
    fn index_of_moved(&self, root: &Path, old: &Path) -> Result<(IndexDir, Option<PathBuf>)> {
        let refuse = |message| Err(Error::WrongIndex(message));
        let mut all = match &self.index {
            Some(chosen) => Owned::of(IndexDir::at(chosen)).into_iter().collect(),
            None => Owned::defaults()?,
        };
        let moved = match (Owned::take(&mut all, old), Owned::take(&mut all, root)) {
            (Some(moved), None) => moved,
            // The move has been followed already.
            (None, Some(own)) => return Ok((own.index_dir, None)),
            (Some(_), Some(own)) => {
                return refuse(format!(
                    "the folder already has a new index, {}. Stop its servers and move that \
                     directory out of its parent, then run this again",
                    own.index_dir.path().display()
                ));
            }
            // Opening it says whose it is, or what is wrong with it.
            (None, None) => {
                let chosen = self.index.as_deref().map(IndexDir::at);
                return match chosen.filter(|chosen| chosen.database().exists()) {
                    Some(chosen) => Ok((chosen, None)),
                    None => refuse(format!(
                        "there is no index for {}. Check the old path and --index, or leave out \
                         --moved-from",
                        old.display()
                    )),
                };
            }
        };
        if moved.is_continued_by(&Successor::list(root, self.follow_links)?)? == Some(false) {
            return refuse(format!(
                "{} has fewer than half of the documents of {}, so it does not get that folder's \
                 index. Check both paths, or leave out --moved-from to start a new index",
                root.display(),
                old.display()
            ));
        }
        Ok((moved.index_dir, Some(moved.owner)))
    }
}

impl Owned {
    fn of(index_dir: IndexDir) -> Option<Self> {
        Some(Self { owner: Store::reader_in(&index_dir).ok()?.owner().ok()?, index_dir })
    }

    fn defaults() -> Result<Vec<Self>> {
        Ok(IndexDir::all_defaults()?.into_iter().filter_map(Self::of).collect())
    }

    /// Takes out the index of a folder, known by this path or else by another that leads to it.
    fn take(all: &mut Vec<Self>, folder: &Path) -> Option<Self> {
        let real = resolve(folder);
        let place = (all.iter().position(|one| one.owner == folder))
            .or_else(|| all.iter().position(|one| resolve(&one.owner) == real))?;
        Some(all.remove(place))
    }

    fn is_continued_by(&self, successor: &Successor) -> Result<Option<bool>> {
        successor.continues(&Store::reader_in(&self.index_dir)?)
    }
}
