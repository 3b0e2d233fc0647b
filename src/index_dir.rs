//! The index directory: where it is, what is in it, and its locks.

use std::cmp::Reverse;
use std::fs::{self, File};
use std::io::{self, IsTerminal};
use std::path::{Component, Path, PathBuf};

use etcetera::BaseStrategy;

use crate::model::{TextHash, slug};
use crate::text::is_hex;
#[cfg(windows)]
use crate::windows::without_verbatim_prefix as plain;
use crate::{Error, Result};

#[derive(Clone)]
pub(crate) struct IndexDir(PathBuf);

/// Held until dropped, or until the process dies.
pub(crate) struct Lock {
    _file: File,
}

/// Made before anything else, so it shows that the other files are Pressmark's too.
const SETUP_LOCK: &str = "setup.lock";
/// The extensions of the files of one segment of the search index.
const SEGMENT_FILES: [&str; 8] =
    ["idx", "pos", "term", "store", "fast", "fieldnorm", "del", "temp"];

impl IndexDir {
    pub fn at(directory: &Path) -> Self {
        Self(resolve(directory))
    }

    /// The names under the user's data directory that a folder's default index may get, in order.
    pub fn defaults_for(folder: &Path) -> Result<impl Iterator<Item = Self>> {
        let home = data_home()?;
        let name = slug::of(&folder.file_name().unwrap_or_default().to_string_lossy());
        let digest = TextHash::of(&folder.to_string_lossy()).as_u64();
        Ok((0..).map(move |attempt| {
            let ending = format!("{:016x}", digest.wrapping_add(attempt));
            Self::at(&home.join(slug::ending_in(&format!("docs-{name}"), &ending)))
        }))
    }

    /// The default index of every folder, the one changed last first.
    pub fn all_defaults() -> Result<Vec<Self>> {
        let entries = fs::read_dir(data_home()?).into_iter().flatten().flatten();
        let mut all: Vec<_> = entries.map(|entry| Self::at(&entry.path())).collect();
        all.sort_by_cached_key(|one| Reverse(one.0.metadata().and_then(|own| own.modified()).ok()));
        Ok(all)
    }

    /// Makes the directory ready for a folder's index, unless that could harm either's files.
    pub fn create(&self, folder: &Path) -> Result<()> {
        let (folder, index) = (resolve(folder), self.0.display());
        let refuse = |message| Err(Error::WrongIndex(message));
        if self.0.starts_with(&folder) {
            return refuse(format!(
                "the index {index} would lie inside the docs folder, which Pressmark never writes \
                 into. Give --index a directory outside it"
            ));
        }
        if folder.starts_with(&self.0) {
            return refuse(format!(
                "the docs folder lies inside the index directory {index}. Give --index a \
                 directory of its own"
            ));
        }
        if let Some(place) = self.foreign_entry() {
            return refuse(format!(
                "{} is not Pressmark's, and an index needs that name. Give --index a new or empty \
                 directory",
                place.display()
            ));
        }
        let fault = |error| Error::storage(&self.0, error);
        create_private_directory(&self.0).map_err(fault)?;
        open_private_file(&self.0.join(SETUP_LOCK)).map_err(fault)?;
        create_private_directory(&self.servers()).map_err(fault)
    }

    /// Something under a name that an index needs, in a directory that is not an index yet.
    fn foreign_entry(&self) -> Option<PathBuf> {
        let has_content = |place: &PathBuf| match fs::read_dir(place) {
            Ok(mut entries) => entries.next().is_some(),
            Err(_) => place.metadata().is_ok_and(|file| file.len() > 0),
        };
        let [log, shared_memory] = self.database_logs();
        let setup_lock = self.0.join(SETUP_LOCK);
        let needed = [
            self.search(),
            self.vectors(),
            self.servers(),
            self.audit_log(),
            log,
            shared_memory,
            setup_lock.clone(),
        ];
        // Asked in this order, since another process may be making the index just now.
        let taken = needed.into_iter().find(has_content)?;
        let is_index = self.database().exists() || setup_lock.exists() && !has_content(&setup_lock);
        (!is_index).then_some(taken)
    }

    pub fn path(&self) -> &Path {
        &self.0
    }

    pub fn database(&self) -> PathBuf {
        self.0.join("pressmark.db")
    }

    /// What SQLite keeps beside the database while it is in use.
    pub fn database_logs(&self) -> [PathBuf; 2] {
        ["db-wal", "db-shm"].map(|ending| self.database().with_extension(ending))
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
        self.lock(SETUP_LOCK, false)
    }

    /// For one batch of passages.
    pub fn lock_for_embedding(&self) -> Result<Lock> {
        self.lock("embed.lock", false)
    }

    /// A process that follows symbolic links keeps this lock while it runs. One that does not is
    /// refused meanwhile, since it would take every linked document for deleted.
    pub fn agree_on_links(&self, follows_links: bool) -> Result<Option<Lock>> {
        let path = self.0.join("links.lock");
        if !follows_links && !path.exists() {
            return Ok(None);
        }
        let _setup = self.lock_for_setup()?;
        let file = private_file().read(true).write(true).open(&path);
        let file = file.map_err(|error| Error::storage(&path, error))?;
        if follows_links {
            file.lock_shared().map_err(|error| Error::storage(&path, error))?;
            return Ok(Some(Lock { _file: file }));
        }
        file.try_lock().map(|()| None).map_err(|_| {
            Error::WrongIndex(
                "this index is in use with --follow-links. Give that flag too, or another --index"
                    .to_owned(),
            )
        })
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

/// Pressmark's own directory among the user's data.
pub(crate) fn data_home() -> Result<PathBuf> {
    let no_home =
        |error| Error::WrongIndex(format!("{error}. Give --index a directory for the index"));
    let base = etcetera::choose_base_strategy().map_err(no_home)?;
    // On Windows these are %LOCALAPPDATA% and %APPDATA%, which roams and may be a network share.
    Ok(if cfg!(windows) { base.cache_dir() } else { base.data_dir() }.join("pressmark"))
}

/// Removes the files that a search index writes from its directory, and leaves any others.
pub(crate) fn remove_search_files(directory: &Path) -> io::Result<()> {
    let is_own = |name: &str| match name.split_once('.') {
        Some(("meta", "json" | "draft")) => true,
        Some(("", rest)) => rest.starts_with("managed.") || rest.starts_with("tantivy-"),
        Some((segment, ending)) => {
            let kind = ending.rsplit('.').next().unwrap_or_default();
            is_hex(segment, 32) && SEGMENT_FILES.contains(&kind)
        }
        None => false,
    };
    if !directory.exists() {
        return Ok(());
    }
    for entry in fs::read_dir(directory)? {
        let entry = entry?;
        if entry.file_name().to_str().is_some_and(is_own) {
            when_free(|| fs::remove_file(entry.path()))?;
        }
    }
    // This fails if anything is left.
    fs::remove_dir(directory).ok();
    Ok(())
}

/// Removes or replaces a file. Windows refuses that while another server or a virus scanner reads
/// it, so there it is tried for two seconds.
pub(crate) fn when_free(change: impl Fn() -> io::Result<()>) -> io::Result<()> {
    #[cfg(windows)]
    for _ in 0..200 {
        match change() {
            Err(error)
                if error.kind() == io::ErrorKind::PermissionDenied
                    || crate::windows::is_in_use(&error) =>
            {
                std::thread::sleep(std::time::Duration::from_millis(10))
            }
            outcome => return outcome,
        }
    }
    change()
}

/// The absolute form of a path. It keeps its links, but for those that a later `..` leaves again.
pub(crate) fn absolute(path: &Path) -> PathBuf {
    let path = plain(std::path::absolute(path).unwrap_or_else(|_| path.to_owned()));
    path.components().fold(PathBuf::new(), |mut way, step| {
        match step {
            Component::ParentDir => {
                way = resolve(&way);
                way.pop();
            }
            _ => way.push(step),
        }
        way
    })
}

/// The canonical form of a path whose end may not exist.
pub(crate) fn resolve(path: &Path) -> PathBuf {
    let path = std::path::absolute(path).unwrap_or_else(|_| path.to_owned());
    let resolved = path.ancestors().find_map(|start| {
        let rest = path.strip_prefix(start).ok()?;
        Some(canonical(start).ok()?.components().chain(rest.components()).collect())
    });
    resolved.unwrap_or(path)
}

/// The canonical form of a path that exists.
pub(crate) fn canonical(path: &Path) -> io::Result<PathBuf> {
    path.canonicalize().map(plain)
}

#[cfg(unix)]
fn plain(path: PathBuf) -> PathBuf {
    path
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

    #[cfg(windows)]
    pub fn of(path: &Path) -> Option<Self> {
        let file = crate::windows::inspect(path).ok()?;
        let (volume, number) = crate::windows::identity(&file).unwrap_or_default();
        Some(Self(volume, number))
    }
}
