//! For tests: makes every write to an index directory fail from some moment on, as a crash would.

use std::collections::BTreeMap;
use std::io;
use std::path::{Path, PathBuf};

use parking_lot::Mutex;

/// How many more writes each directory takes. Below zero, one has failed.
static WRITES_LEFT: Mutex<BTreeMap<PathBuf, i64>> = Mutex::new(BTreeMap::new());

pub struct Outage(PathBuf);

pub fn after(writes: i64, directory: &Path) -> Outage {
    WRITES_LEFT.lock().insert(directory.to_owned(), writes);
    Outage(directory.to_owned())
}

impl Outage {
    /// True if a write has failed.
    pub fn end(self) -> bool {
        WRITES_LEFT.lock().remove(&self.0).is_some_and(|left| left < 0)
    }
}

pub fn check(directory: &Path) -> io::Result<()> {
    let mut all = WRITES_LEFT.lock();
    let Some(left) = all.get_mut(directory) else { return Ok(()) };
    *left -= 1;
    if *left < 0 { Err(io::ErrorKind::StorageFull.into()) } else { Ok(()) }
}
