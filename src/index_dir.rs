//! The index directory: where it is, what is in it, and its locks.

use std::fs::{self, File};
use std::io::{self, IsTerminal};
use std::path::{Path, PathBuf};

use etcetera::BaseStrategy;

use crate::model::{TextHash, slug};
use crate::{Error, Result};

#[derive(Clone)]
pub(crate) struct IndexDir(PathBuf);

/// Held until dropped, or until the process dies.
pub(crate) struct Lock {
    _file: File,
}

impl IndexDir {
    /// The directory chosen for a canonical folder, else that folder's own under the user's data
    /// directory.
    pub fn locate(folder: &Path, chosen: Option<&Path>) -> Result<Self> {
        let Some(chosen) = chosen else {
            let no_home = |error| {
                Error::WrongIndex(format!("{error}. Give --index a directory for the index"))
            };
            let data = etcetera::choose_base_strategy().map_err(no_home)?.data_dir();
            let name = slug::of(&folder.file_name().unwrap_or_default().to_string_lossy());
            let digest = TextHash::of(&folder.to_string_lossy()).as_u64();
            return Ok(Self(
                data.join("pressmark")
                    .join(slug::ending_in(&format!("docs-{name}"), &format!("{digest:016x}"))),
            ));
        };
        let directory = resolve(chosen);
        if directory.starts_with(folder) {
            return Err(Error::WrongIndex(format!(
                "the index {} would lie inside the docs folder, which Pressmark never writes \
                 into. Give --index a directory outside it",
                directory.display()
            )));
        }
        Ok(Self(directory))
    }

    pub fn create(&self) -> Result<()> {
        create_private_directory(&self.servers()).map_err(|error| Error::storage(&self.0, error))
    }

    pub fn path(&self) -> &Path {
        &self.0
    }

    pub fn database(&self) -> PathBuf {
        self.0.join("pressmark.db")
    }

    pub fn search(&self) -> PathBuf {
        self.0.join("search")
    }

    /// Holds a file for each model.
    pub fn vectors(&self) -> PathBuf {
        self.0.join("vectors")
    }

    pub fn audit_log(&self) -> PathBuf {
        self.0.join("audit.jsonl")
    }

    /// Holds the markers of running servers.
    pub fn servers(&self) -> PathBuf {
        self.0.join("servers")
    }

    /// For changing the store or the search index.
    pub fn lock_for_writing(&self) -> Result<Lock> {
        self.lock("write.lock", true)
    }

    /// For the moment in which a process sets itself up. Apart from the other, so that starting
    /// never waits for indexing.
    pub fn lock_for_setup(&self) -> Result<Lock> {
        self.lock("setup.lock", false)
    }

    /// For one batch of passages.
    pub fn lock_for_embedding(&self) -> Result<Lock> {
        self.lock("embed.lock", false)
    }

    fn lock(&self, name: &str, may_take_long: bool) -> Result<Lock> {
        let path = self.0.join(name);
        let file = open_private_file(&path).and_then(|file| {
            if may_take_long && io::stderr().is_terminal() && file.try_lock().is_err() {
                tracing::info!("waiting for another process that is updating this index");
            }
            file.lock().map(|()| file)
        });
        Ok(Lock { _file: file.map_err(|error| Error::storage(&path, error))? })
    }
}

/// The canonical form of a path whose end may not exist.
pub(crate) fn resolve(path: &Path) -> PathBuf {
    let path = std::path::absolute(path).unwrap_or_else(|_| path.to_owned());
    let resolved = path.ancestors().find_map(|start| {
        let rest = path.strip_prefix(start).ok()?;
        Some(start.canonicalize().ok()?.components().chain(rest.components()).collect())
    });
    resolved.unwrap_or(path)
}

pub(crate) fn create_private_directory(path: &Path) -> io::Result<()> {
    let mut builder = fs::DirBuilder::new();
    #[cfg(unix)]
    std::os::unix::fs::DirBuilderExt::mode(&mut builder, 0o700);
    builder.recursive(true).create(path)
}

/// Creates the file if it is missing, and leaves its content alone.
pub(crate) fn open_private_file(path: &Path) -> io::Result<File> {
    private_file().write(true).open(path)
}

/// Options under which a missing file is created for this user alone.
pub(crate) fn private_file() -> fs::OpenOptions {
    let mut options = File::options();
    #[cfg(unix)]
    std::os::unix::fs::OpenOptionsExt::mode(&mut options, 0o600);
    options.create(true).truncate(false);
    options
}

/// Tells a file or folder from another that has taken its path.
#[derive(Clone, Copy, PartialEq)]
pub(crate) struct FileId(u64, u64);

impl FileId {
    #[cfg(unix)]
    pub fn of(path: &Path) -> Option<Self> {
        use std::os::unix::fs::MetadataExt;
        path.metadata().ok().map(|metadata| Self(metadata.dev(), metadata.ino()))
    }

    /// Elsewhere, what is open cannot be replaced.
    #[cfg(not(unix))]
    pub fn of(path: &Path) -> Option<Self> {
        path.exists().then_some(Self(0, 0))
    }
}
