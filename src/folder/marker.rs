//! A running server's own files in the index directory: one to pass through the watcher's queue,
//! and one that tells `status` when the server cannot rely on events.

use std::ffi::OsStr;
use std::fs::{self, File};
use std::io;
use std::path::{Path, PathBuf};
use std::time::SystemTime;

use crate::index_dir::{IndexDir, open_private_file};

const STATE_EXTENSION: &str = "state";

pub struct Marker {
    path: PathBuf,
    touches: u64,
    /// Shows that the server is alive.
    _lock: File,
}

impl Marker {
    pub fn create(index_dir: &IndexDir) -> io::Result<Self> {
        // Without the lock, a marker that is not locked yet would look abandoned.
        let _setup = index_dir.lock_for_setup().map_err(io::Error::other)?;
        markers(index_dir).filter(|marker| !is_alive(marker)).for_each(|marker| remove(&marker));
        let started = SystemTime::now().duration_since(SystemTime::UNIX_EPOCH).unwrap_or_default();
        let path =
            index_dir.servers().join(format!("{}-{}", std::process::id(), started.as_nanos()));
        open_private_file(&path)?;
        let lock = File::open(&path)?;
        lock.lock()?;
        Ok(Self { path, touches: 0, _lock: lock })
    }

    /// Where the events of [`Self::touch`] are heard.
    pub fn place_to_watch(&self) -> &Path {
        self.path.parent().filter(|_| cfg!(windows)).unwrap_or(&self.path)
    }

    /// Raises an event for the path that it returns, and writes nothing.
    pub fn touch(&mut self) -> io::Result<PathBuf> {
        if !cfg!(windows) {
            return File::options().write(true).open(&self.path).map(|_| self.path.clone());
        }
        // Windows reports no close, so a file comes and goes. Each has a name of its own, lest a
        // late event be taken for the next one's.
        self.touches += 1;
        let passing = self.path.with_extension(self.touches.to_string());
        File::create(&passing)?;
        fs::remove_file(&passing).ok();
        Ok(passing)
    }

    /// Whether a path is that of a marker of this process, or of one of its touches.
    pub fn is_own(place: &Path) -> bool {
        let process =
            place.file_name().and_then(OsStr::to_str).and_then(|name| name.split_once('-'));
        process.is_some_and(|(process, _)| process.parse() == Ok(std::process::id()))
    }

    pub fn set_state(&self, state: &str) {
        // On a full disk `status` goes without it.
        fs::write(self.path.with_extension(STATE_EXTENSION), state).ok();
    }

    pub fn remove(&self) {
        remove(&self.path);
    }
}

/// For each running server, what it has to say about its freshness, if anything.
pub fn server_states(index_dir: &IndexDir) -> Vec<Option<String>> {
    let alive = markers(index_dir).filter(|marker| is_alive(marker));
    alive.map(|marker| fs::read_to_string(marker.with_extension(STATE_EXTENSION)).ok()).collect()
}

fn markers(index_dir: &IndexDir) -> impl Iterator<Item = PathBuf> {
    let files =
        fs::read_dir(index_dir.servers()).into_iter().flatten().flatten().map(|entry| entry.path());
    files.filter(|file| file.file_name().and_then(OsStr::to_str).is_some_and(is_marker))
}

/// A process ID and a time in nanoseconds.
fn is_marker(name: &str) -> bool {
    name.split_once('-').is_some_and(|(process, time)| {
        process.parse::<u32>().is_ok() && time.len() >= 19 && time.parse::<u128>().is_ok()
    })
}

fn is_alive(marker: &Path) -> bool {
    File::open(marker).is_ok_and(|file| file.try_lock_shared().is_err())
}

fn remove(marker: &Path) {
    fs::remove_file(marker.with_extension(STATE_EXTENSION)).ok();
    fs::remove_file(marker).ok();
}
