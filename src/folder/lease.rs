//! Asking the kernel whether anyone has a file open for writing.

use std::fs::File;
use std::path::Path;

/// `None` where that cannot be told: on other systems, and for files of other owners.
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

#[cfg(not(target_os = "linux"))]
pub fn is_open_for_writing(_: &File) -> Option<bool> {
    None
}

/// Whether a file is known to be open for writing.
pub fn is_being_saved(place: &Path) -> bool {
    place.is_file() && File::open(place).is_ok_and(|file| is_open_for_writing(&file) == Some(true))
}
