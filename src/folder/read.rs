//! Reading one file, and never half a save.

use std::fs::{self, File};
use std::io::{self, Read};
use std::path::Path;
use std::time::{Duration, Instant, SystemTime};

use jiff::Timestamp;

use super::lease::{is_locked_out, is_open_for_writing};
use super::stat::Stat;
use super::{names, placeholders};
use crate::formats::Format;
use crate::formats::convert::{Fault, MAX_SOURCE_BYTES};
use crate::formats::markdown::{Decoded, decode};
use crate::model::Stamp;

pub const MAX_FILE_BYTES: u64 = 16 << 20;
/// A file that is still open this long after its last write is taken as saved.
const LONGEST_PAUSE: Duration = Duration::from_secs(5);

/// What is known of a file since it was last read.
#[derive(Clone, Copy, Debug, Default)]
pub struct Hint {
    /// It was written to and not closed since.
    pub is_open: bool,
    /// A save of it was completed.
    pub was_saved: bool,
    /// No pause, however long, ends its save.
    pub needs_close: bool,
}

pub struct FileBytes {
    pub bytes: Vec<u8>,
    pub stamp: Stamp,
    pub file_id: Option<u64>,
    pub modified: Option<SystemTime>,
    pub committed: Option<Timestamp>,
}

pub enum Unread {
    Missing,
    /// A save is under way.
    Busy,
    /// With the cause and the next step.
    Refused(String),
}

/// Waits for a save that is under way until `patience`. `path` tells the file's format.
pub fn read(place: &Path, path: &str, hint: Hint, patience: Instant) -> Result<FileBytes, Unread> {
    let is_text = Format::of(path).is_none_or(Format::is_text);
    let limit = if is_text { MAX_FILE_BYTES } else { MAX_SOURCE_BYTES };
    loop {
        match read_once(place, hint, limit) {
            Err(Unread::Busy) if Instant::now() < patience => {
                std::thread::sleep(Duration::from_micros(500))
            }
            outcome => return outcome,
        }
    }
}

fn read_once(place: &Path, hint: Hint, limit: u64) -> Result<FileBytes, Unread> {
    if placeholders::is_placeholder(place) {
        return Err(Unread::Refused(placeholders::CAUSE.to_owned()));
    }
    let started = SystemTime::now();
    let mut options = File::options();
    // It may have become a link or a pipe since it was listed.
    #[cfg(unix)]
    std::os::unix::fs::OpenOptionsExt::custom_flags(
        &mut options,
        libc::O_NOFOLLOW | libc::O_NONBLOCK,
    );
    let file = options.read(true).open(place)?;
    let before = Stat::of(&file)?;
    if !before.metadata.is_file() {
        return Err(Unread::Missing);
    }
    refuse_large(before.metadata.len(), limit)?;
    let mut bytes = Vec::with_capacity(before.metadata.len() as usize + 1);
    (&file).take(limit + 1).read_to_end(&mut bytes)?;
    let modified = before.metadata.modified().ok();
    let is_recent = modified.is_some_and(|modified| {
        started.duration_since(modified).unwrap_or_else(|ahead| ahead.duration()) < LONGEST_PAUSE
    });
    let may_be_unfinished = is_recent || hint.needs_close || bytes.is_empty();
    // In this order: with no writer now and no change since before the read, the bytes are a whole
    // save.
    if may_be_unfinished && is_open_for_writing(&file).unwrap_or(hint.is_open)
        || Stat::of(&file)?.digest() != before.digest()
    {
        return Err(Unread::Busy);
    }
    refuse_pointer(&bytes)?;
    Ok(FileBytes {
        bytes,
        stamp: Stamp { digest: before.digest(), racy: before.is_racy(started) },
        file_id: before.file_id(),
        modified,
        committed: None,
    })
}

/// The text of a file's bytes, if they can be a document.
pub fn text_of(bytes: &[u8]) -> Result<Decoded, Unread> {
    refuse_large(bytes.len() as u64, MAX_FILE_BYTES)?;
    refuse_pointer(bytes)?;
    let decoded = decode(bytes);
    if memchr::memchr(0, decoded.text.as_bytes()).is_some() {
        return Err(Unread::Refused(Fault::Binary.to_string()));
    }
    Ok(decoded)
}

/// The name of the object that these bytes stand for, if they are a Git LFS pointer.
pub(super) fn lfs_object(bytes: &[u8]) -> Option<&str> {
    let rest = bytes.strip_prefix(b"version https://git-lfs.github.com/spec/v1")?;
    let lines = str::from_utf8(rest).ok().filter(|rest| rest.len() < 1024)?.lines();
    let mut names = lines.filter_map(|line| line.strip_prefix("oid sha256:"));
    names.find(|name| crate::text::is_hex(name, 64))
}

fn refuse_pointer(bytes: &[u8]) -> Result<(), Unread> {
    let message = "it is only a Git LFS pointer. Run `git lfs pull` to fetch its text";
    lfs_object(bytes).map_or(Ok(()), |_| Err(Unread::Refused(message.to_owned())))
}

fn refuse_large(size: u64, limit: u64) -> Result<(), Unread> {
    match size > limit {
        true => Err(Unread::Refused(format!(
            "it is over the limit of {} MiB. Split it into smaller files",
            limit >> 20
        ))),
        false => Ok(()),
    }
}

impl From<io::Error> for Unread {
    fn from(error: io::Error) -> Self {
        match error.kind() {
            io::ErrorKind::NotFound | io::ErrorKind::NotADirectory => Self::Missing,
            _ if is_locked_out(&error) => Self::Busy,
            _ => Self::Refused(format!("it is unreadable: {error}. Check its permissions")),
        }
    }
}

/// The digest that a [`Stamp`] of this file would have now.
pub fn digest_at(root: &Path, path: &str) -> Option<u64> {
    digest_behind(&names::locate(root, path))
}

/// The same for any place on disk.
pub fn digest_behind(place: &Path) -> Option<u64> {
    Stat::at(place).ok().map(|stat| stat.digest())
}

pub(super) fn is_missing(place: &Path) -> bool {
    fs::symlink_metadata(place).is_err_and(|error| matches!(error.into(), Unread::Missing))
}
