//! What tells whether a file has changed, short of reading it.

use std::fs::{File, Metadata};
use std::io;
use std::path::{Path, PathBuf};
use std::time::{Duration, SystemTime};

pub struct Stat {
    pub metadata: Metadata,
    /// Since 1970. Unlike the time of modification, programs do not set it back.
    changed: Duration,
    inode: u64,
}

#[cfg(unix)]
impl Stat {
    pub fn of(file: &File) -> io::Result<Self> {
        file.metadata().map(Self::new)
    }

    pub fn at(place: &Path) -> io::Result<Self> {
        place.metadata().map(Self::new)
    }

    /// Of a folder's entry, by whichever of the two ways tells all.
    pub fn of_entry(
        metadata: impl FnOnce() -> io::Result<Metadata>,
        _: impl FnOnce() -> PathBuf,
    ) -> io::Result<Self> {
        metadata().map(Self::new)
    }

    fn new(metadata: Metadata) -> Self {
        use std::os::unix::fs::MetadataExt;
        let changed = Duration::new(metadata.ctime().max(0) as u64, metadata.ctime_nsec() as u32);
        Self { changed, inode: metadata.ino(), metadata }
    }
}

#[cfg(windows)]
impl Stat {
    pub fn of(file: &File) -> io::Result<Self> {
        let metadata = file.metadata()?;
        let changed = crate::windows::change_time(file).or(since_1970(metadata.modified()));
        let inode = crate::windows::identity(file).map_or(0, |(_, number)| number);
        Ok(Self { metadata, changed: changed.unwrap_or_default(), inode })
    }

    pub fn at(place: &Path) -> io::Result<Self> {
        Self::of(&crate::windows::inspect(place)?)
    }

    /// A folder's listing has only sizes and times, and those may be out of date.
    pub fn of_entry(
        _: impl FnOnce() -> io::Result<Metadata>,
        place: impl FnOnce() -> PathBuf,
    ) -> io::Result<Self> {
        Self::at(&place())
    }
}

impl Stat {
    pub fn digest(&self) -> u64 {
        let modified = since_1970(self.metadata.modified()).unwrap_or_default();
        let [modified, changed] = [modified, self.changed].map(|time| time.as_nanos() as u64);
        mix([self.metadata.len(), modified, changed, self.inode])
    }

    /// `None` without a time of creation, since an inode's number is given to the next new file.
    pub fn file_id(&self) -> Option<u64> {
        let created = since_1970(self.metadata.created())?;
        (self.inode != 0 && created.subsec_nanos() != 0)
            .then(|| mix([self.inode, created.as_nanos() as u64]))
    }

    /// Whether a write after `read_at` could fall in the same tick of the file system's clock as
    /// the last one.
    pub fn is_racy(&self, read_at: SystemTime) -> bool {
        let tick = if self.changed.subsec_nanos() == 0 {
            Duration::from_secs(2)
        } else {
            Duration::from_millis(20)
        };
        SystemTime::UNIX_EPOCH
            .checked_add(self.changed.saturating_add(tick))
            .is_none_or(|safe| read_at < safe)
    }
}

fn since_1970(time: io::Result<SystemTime>) -> Option<Duration> {
    time.ok()?.duration_since(SystemTime::UNIX_EPOCH).ok()
}

fn mix<const N: usize>(parts: [u64; N]) -> u64 {
    let hash = blake3::hash(parts.map(u64::to_le_bytes).as_flattened());
    u64::from_le_bytes(*hash.as_bytes().first_chunk().expect("a hash is 32 bytes"))
}
