//! Finding out whether anyone has a file open for writing.

use std::fs::File;
use std::path::Path;

/// `None` where that cannot be told: for files of other owners.
#[cfg(target_os = "linux")]
#[allow(unsafe_code, reason = "no safe wrapper offers leases")]
pub fn is_open_for_writing(file: &File) -> Option<bool> {
    const F_SETSIG: libc::c_int = 10;
    // SAFETY: these commands take an integer, and `file` keeps the descriptor open.
    let control = |command, argument: libc::c_int| unsafe {
        libc::fcntl(std::os::fd::AsRawFd::as_raw_fd(file), command, argument) == 0
    };
    // A writer that comes while the lease is held signals us. The usual SIGIO would end the
    // process; SIGURG is ignored.
    if !control(F_SETSIG, libc::SIGURG) {
        return None;
    }
    if control(libc::F_SETLEASE, libc::F_RDLCK) {
        control(libc::F_SETLEASE, libc::F_UNLCK);
        return Some(false);
    }
    (std::io::Error::last_os_error().kind() == std::io::ErrorKind::WouldBlock).then_some(true)
}

#[cfg(windows)]
pub use crate::windows::{has_writer as is_open_for_writing, is_in_use as is_locked_out};

/// Only on Windows can a writer keep readers out.
#[cfg(unix)]
pub fn is_locked_out(_: &std::io::Error) -> bool {
    false
}

#[cfg(all(unix, not(target_os = "linux")))]
pub fn is_open_for_writing(file: &File) -> Option<bool> {
    changes_again(file, std::thread::sleep)
}

/// Where the kernel does not tell, a save is over once the file has stayed the same for a moment.
#[cfg(all(unix, any(test, not(target_os = "linux"))))]
fn changes_again(file: &File, wait: impl FnOnce(std::time::Duration)) -> Option<bool> {
    use super::stat::Stat;
    const QUIET: std::time::Duration = std::time::Duration::from_millis(50);
    let before = Stat::of(file).ok()?;
    let age = before.metadata.modified().ok()?.elapsed().unwrap_or_else(|ahead| ahead.duration());
    wait(QUIET.saturating_sub(age));
    Some(Stat::of(file).ok()?.digest() != before.digest())
}

/// Whether a file is known to be open for writing.
pub fn is_being_saved(place: &Path) -> bool {
    place.is_file()
        && match File::open(place) {
            Ok(file) => is_open_for_writing(&file) == Some(true),
            Err(error) => is_locked_out(&error),
        }
}

#[cfg(all(test, unix))]
mod tests {
    use std::io::Write;
    use std::time::SystemTime;

    use super::*;

    #[test]
    fn without_leases_a_save_is_over_when_the_file_stays_the_same() {
        let file = tempfile::tempfile().unwrap();
        assert_eq!(changes_again(&file, |_| (&file).write_all(b"More.").unwrap()), Some(true));
        assert_eq!(changes_again(&file, |_| ()), Some(false));
        file.set_modified(SystemTime::UNIX_EPOCH).unwrap();
        changes_again(&file, |pause| assert!(pause.is_zero(), "an old file is not waited for"));
    }
}
