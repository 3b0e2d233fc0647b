//! A store's connections to SQLite.

use std::path::Path;
use std::time::Duration;

use parking_lot::{MappedMutexGuard, Mutex, MutexGuard};
use rusqlite::{Connection, OpenFlags};

use crate::index_dir::FileId;

/// Each has a cache of its own, and reads are short.
const MAX_POOL_SIZE: usize = 16;

pub struct Connections {
    first: Mutex<Open>,
    /// Opened when all before them are busy.
    spares: Box<[Mutex<Option<Open>>]>,
    /// Whether another file that takes the path is used from then on.
    follows_path: bool,
    /// The file that was at the path at first.
    pub file: Option<FileId>,
}

struct Open {
    connection: Connection,
    file: Option<FileId>,
}

#[derive(Clone, Copy, PartialEq)]
pub enum Purpose {
    /// One connection, so that reads see a transaction's own changes.
    Writing,
    /// One for each core, all to the same file.
    Pool,
    /// One, to whichever file has the path.
    Following,
}

impl Connections {
    pub fn open(path: &Path, purpose: Purpose) -> rusqlite::Result<Self> {
        let first = Open::new(path)?;
        let size = if purpose == Purpose::Pool { rayon::current_num_threads() } else { 1 };
        Ok(Self {
            file: first.file,
            first: Mutex::new(first),
            spares: (1..size.min(MAX_POOL_SIZE)).map(|_| Mutex::default()).collect(),
            follows_path: purpose == Purpose::Following,
        })
    }

    pub fn take(&self, path: &Path) -> MappedMutexGuard<'_, Connection> {
        let free = self.first.try_lock().map(|first| MutexGuard::map(first, |open| open));
        let mut open = free
            .or_else(|| self.spare(path))
            .unwrap_or_else(|| MutexGuard::map(self.first.lock(), |open| open));
        if self.follows_path
            && FileId::of(path).is_some_and(|file| Some(file) != open.file)
            && let Ok(new) = Open::new(path)
        {
            *open = new;
        }
        MappedMutexGuard::map(open, |open| &mut open.connection)
    }

    fn spare(&self, path: &Path) -> Option<MappedMutexGuard<'_, Open>> {
        let mut spare = self.spares.iter().find_map(Mutex::try_lock)?;
        if spare.is_none() {
            *spare = Open::new(path).ok().filter(|open| open.file == self.file);
        }
        MutexGuard::try_map(spare, Option::as_mut).ok()
    }
}

impl Open {
    /// Never makes the file.
    fn new(path: &Path) -> rusqlite::Result<Self> {
        let flags = OpenFlags::SQLITE_OPEN_READ_WRITE | OpenFlags::SQLITE_OPEN_NO_MUTEX;
        let connection = Connection::open_with_flags(path, flags)?;
        connection.busy_timeout(Duration::from_secs(10))?;
        // FULL, because a version that was cited must survive a power cut. On macOS that also
        // takes `fullfsync`.
        connection.execute_batch(
            "PRAGMA synchronous = FULL; PRAGMA fullfsync = ON; PRAGMA wal_autocheckpoint = 0",
        )?;
        Ok(Self { connection, file: FileId::of(path) })
    }
}
