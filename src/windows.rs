//! What Windows knows of a file, and the standard library does not tell.

#![allow(unsafe_code, reason = "these calls have no safe wrapper")]

use std::ffi::OsString;
use std::fs::File;
use std::io;
use std::os::windows::fs::OpenOptionsExt;
use std::os::windows::io::{AsRawHandle, HandleOrInvalid, OwnedHandle};
use std::path::{Component, Path, PathBuf, Prefix};
use std::time::Duration;

use windows_sys::Win32::Foundation::{ERROR_LOCK_VIOLATION, ERROR_SHARING_VIOLATION};
use windows_sys::Win32::Storage::FileSystem::{
    BY_HANDLE_FILE_INFORMATION, FILE_BASIC_INFO, FILE_FLAG_BACKUP_SEMANTICS, FILE_READ_ATTRIBUTES,
    FILE_READ_DATA, FILE_SHARE_DELETE, FILE_SHARE_READ, FileBasicInfo, GetDriveTypeW,
    GetFileInformationByHandle, GetFileInformationByHandleEx, ReOpenFile,
};

/// A file or folder, opened only to be asked about. That locks nobody out and downloads nothing.
pub fn inspect(place: &Path) -> io::Result<File> {
    let mut options = File::options();
    options.access_mode(FILE_READ_ATTRIBUTES).custom_flags(FILE_FLAG_BACKUP_SEMANTICS).open(place)
}

/// The volume's number and the file's, which are Unix's device and inode.
pub fn identity(file: &File) -> Option<(u64, u64)> {
    let mut info = BY_HANDLE_FILE_INFORMATION::default();
    // SAFETY: `file` keeps the handle open, and `info` is the structure that the call fills.
    let is_known = unsafe { GetFileInformationByHandle(file.as_raw_handle(), &mut info) } != 0;
    let number = u64::from(info.nFileIndexHigh) << 32 | u64::from(info.nFileIndexLow);
    is_known.then_some((info.dwVolumeSerialNumber.into(), number))
}

/// When a file or its attributes last changed, since 1970. FAT does not record it.
pub fn change_time(file: &File) -> Option<Duration> {
    const TICKS_FROM_1601_TO_1970: u64 = 116_444_736_000_000_000;
    let (mut info, size) = (FILE_BASIC_INFO::default(), size_of::<FILE_BASIC_INFO>() as u32);
    // SAFETY: `file` keeps the handle open, and `info` is this class's structure, of that size.
    let is_known = unsafe {
        GetFileInformationByHandleEx(
            file.as_raw_handle(),
            FileBasicInfo,
            (&raw mut info).cast(),
            size,
        )
    } != 0;
    let ticks = u64::try_from(info.ChangeTime).ok().filter(|_| is_known)?;
    Some(Duration::from_nanos(ticks.checked_sub(TICKS_FROM_1601_TO_1970)?.checked_mul(100)?))
}

/// Windows refuses a handle that forbids writing while there is a writer. The handle is closed at
/// once, since a writer that comes meanwhile is refused in turn.
pub fn has_writer(file: &File) -> Option<bool> {
    let sharing = FILE_SHARE_READ | FILE_SHARE_DELETE;
    // SAFETY: `file` keeps its handle open, and the call returns a new one or the invalid one.
    let second = unsafe {
        HandleOrInvalid::from_raw_handle(ReOpenFile(
            file.as_raw_handle(),
            FILE_READ_DATA,
            sharing,
            0,
        ))
    };
    match OwnedHandle::try_from(second) {
        Ok(_) => Some(false),
        Err(_) => is_in_use(&io::Error::last_os_error()).then_some(true),
    }
}

/// Whether the cause is that another program keeps the file to itself for now.
pub fn is_in_use(error: &io::Error) -> bool {
    let code = error.raw_os_error().map(i32::cast_unsigned);
    matches!(code, Some(ERROR_SHARING_VIOLATION | ERROR_LOCK_VIOLATION))
}

pub fn is_on_network(place: &Path) -> bool {
    const DRIVE_REMOTE: u32 = 4;
    let Some(Component::Prefix(prefix)) = place.components().next() else { return false };
    match prefix.kind() {
        Prefix::UNC(..) => true,
        Prefix::Disk(letter) => {
            let root = [letter, b':', b'\\', 0].map(u16::from);
            // SAFETY: `root` ends in a zero.
            unsafe { GetDriveTypeW(root.as_ptr()) == DRIVE_REMOTE }
        }
        _ => false,
    }
}

/// `C:\docs` for `\\?\C:\docs`, which people do not know and many programs refuse. The standard
/// library puts the prefix back when a path is too long without it.
pub fn without_verbatim_prefix(path: PathBuf) -> PathBuf {
    let mut steps = path.components();
    let Some(Component::Prefix(prefix)) = steps.next() else { return path };
    let start = match prefix.kind() {
        Prefix::VerbatimDisk(letter) => format!("{}:", char::from(letter)).into(),
        Prefix::VerbatimUNC(server, share) => {
            OsString::from_iter([r"\\".as_ref(), server, r"\".as_ref(), share])
        }
        _ => return path,
    };
    steps.fold(start.into(), |way: PathBuf, step| way.join(step))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn paths_are_as_people_write_them_and_a_share_is_on_the_network() {
        for (verbatim, plain) in [
            (r"\\?\C:\Users\Ada\docs", r"C:\Users\Ada\docs"),
            (r"\\?\C:\", r"C:\"),
            (r"\\?\UNC\files\team\docs", r"\\files\team\docs"),
            (r"D:\docs", r"D:\docs"),
            (r"\\?\Volume{1}\docs", r"\\?\Volume{1}\docs"),
        ] {
            assert_eq!(without_verbatim_prefix(verbatim.into()).as_os_str(), plain);
        }
        assert!(is_on_network(Path::new(r"\\files\team\docs")));
        assert!(!is_on_network(&std::env::temp_dir()));
    }
}
