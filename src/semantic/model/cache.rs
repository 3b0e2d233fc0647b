//! Where downloaded models are kept: in Hugging Face's own cache, which other programs share.

use std::fmt::Display;
use std::path::{Path, PathBuf};
use std::{env, fs, io};

use etcetera::BaseStrategy;

use super::bert;
use super::files::{CONFIG, Files, OPTIONAL, REQUIRED};
use super::hub::Hub;
use super::load::Progress;
use super::source::{EMBEDDER, RERANKER, is_plain};
use crate::index_dir::open_private_file;

/// The commits that the default models were tested at, so that every user gets the same results.
const PINNED: [(&str, &str); 2] = [
    (EMBEDDER, "1110a243fdf4706b3f48f1d95db1a4f5529b4d41"),
    (RERANKER, "233902d25c440f23af6f7d6e94d2946bac0bee0a"),
];

pub struct CachedModel<'a> {
    /// `owner/name`.
    repository: &'a str,
    /// A commit, branch or tag.
    revision: &'a str,
    /// Holds `snapshots/COMMIT/` and `refs/BRANCH` as the hub's clients lay them out, and
    /// `pressmark/` with the lock, unfinished files, and each finished snapshot's digest.
    root: PathBuf,
    /// The model as Pressmark 0.1 downloaded it, with its digest inside.
    earlier: Option<PathBuf>,
}

impl<'a> CachedModel<'a> {
    pub fn named(name: &'a str) -> Result<Self, String> {
        let pinned = PINNED.iter().find(|(known, _)| *known == name).copied();
        let (repository, revision) = name.split_once('@').or(pinned).unwrap_or((name, "main"));
        let earlier = etcetera::choose_base_strategy()
            .map(|base| base.cache_dir().join("pressmark/models").join(name));
        Ok(Self {
            repository,
            revision,
            root: cache_dir()?.join(format!("models--{}", repository.replace('/', "--"))),
            earlier: earlier.ok().filter(|folder| folder.join("digest").exists()),
        })
    }

    pub fn is_complete(&self) -> bool {
        let (folder, digest) = self.paths();
        folder.exists() && digest.exists()
    }

    /// Refuses a download that has changed since it came. What only another program has downloaded
    /// is taken as it is.
    pub fn read(&self) -> Result<Files, String> {
        let (folder, digest) = self.paths();
        if !folder.exists() {
            return Err(format!("it is not in {}", self.display()));
        }
        let files = Files::read(&folder)?;
        match fs::read_to_string(digest) {
            Ok(digest) if digest != files.digest => Err("its files are damaged".to_owned()),
            _ => Ok(files),
        }
    }

    /// Fetches the files that are missing. Of several processes, one downloads and the others wait.
    pub fn download(&self, hub: &Hub, progress: Progress) -> Result<(), String> {
        let unwritable = |error| format!("{} cannot be written ({error})", self.display());
        let own = self.root.join("pressmark");
        fs::create_dir_all(&own).map_err(unwritable)?;
        let lock = open_private_file(&own.join("lock")).map_err(unwritable)?;
        lock.lock().map_err(unwritable)?;
        if self.is_complete() {
            return Ok(());
        }
        let name = self.repository;
        tracing::info!("downloading the model {name} from {hub} to {}", self.display());
        // A branch may move, so all files come from the commit that it names now.
        let commit = hub.commit(name, self.revision)?;
        let snapshot = self.root.join("snapshots").join(&commit);
        for file in REQUIRED.into_iter().chain(OPTIONAL) {
            let (path, partial) = (snapshot.join(file), own.join(&commit).join(file));
            if !path.exists() {
                create_parent(&partial).map_err(unwritable)?;
                if hub.fetch(name, &commit, file, &partial, progress)? {
                    let moved = create_parent(&path).and_then(|()| fs::rename(&partial, &path));
                    moved.map_err(unwritable)?;
                }
            }
            // Before the weights, which are large.
            if file == CONFIG {
                bert::check_kind(&fs::read_to_string(&path).unwrap_or_default())?;
            }
        }
        if commit != self.revision {
            write_whole(&self.root.join("refs").join(self.revision), &commit)
                .map_err(unwritable)?;
        }
        write_whole(&self.paths().1, &Files::read(&snapshot)?.digest).map_err(unwritable)
    }

    /// The folder to delete in order to start again.
    pub fn display(&self) -> impl Display {
        self.earlier.as_ref().unwrap_or(&self.root).display()
    }

    /// The folder of its files, and the file with their digest.
    fn paths(&self) -> (PathBuf, PathBuf) {
        if let Some(folder) = &self.earlier {
            return (folder.clone(), folder.join("digest"));
        }
        let named = fs::read_to_string(self.root.join("refs").join(self.revision));
        let commit = named.as_deref().map(str::trim).ok().filter(|commit| is_plain(commit));
        let commit = commit.unwrap_or(self.revision);
        let digest = self.root.join("pressmark").join(commit).join("digest");
        (self.root.join("snapshots").join(commit), digest)
    }
}

/// By the same rule as the hub's own clients, on every system.
fn cache_dir() -> Result<PathBuf, String> {
    let path = |name| env::var_os(name).filter(|value| !value.is_empty()).map(PathBuf::from);
    let user_cache = || path("XDG_CACHE_HOME").or_else(|| Some(env::home_dir()?.join(".cache")));
    let home = || path("HF_HOME").or_else(|| Some(user_cache()?.join("huggingface")));
    let cache = path("HF_HUB_CACHE").or_else(|| Some(home()?.join("hub")));
    cache.ok_or_else(|| "there is no home directory to keep it in".to_owned())
}

fn create_parent(path: &Path) -> io::Result<()> {
    path.parent().map_or(Ok(()), fs::create_dir_all)
}

/// A reader sees all of the text or no file.
fn write_whole(path: &Path, text: &str) -> io::Result<()> {
    let partial = path.with_added_extension("partial");
    create_parent(path)?;
    fs::write(&partial, text)?;
    fs::rename(partial, path)
}
