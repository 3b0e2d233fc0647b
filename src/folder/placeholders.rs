//! Files whose content OneDrive, iCloud and the like keep in the cloud. Reading one downloads it.

use std::path::Path;

pub const CAUSE: &str = "it is only in the cloud, and reading it would download it. In Explorer or \
    Finder, choose to keep its folder on this device";

#[cfg(windows)]
pub fn is_placeholder(place: &Path) -> bool {
    use std::os::windows::fs::MetadataExt;

    use windows_sys::Win32::Storage::FileSystem::{
        FILE_ATTRIBUTE_OFFLINE, FILE_ATTRIBUTE_RECALL_ON_DATA_ACCESS,
    };
    let marks = FILE_ATTRIBUTE_OFFLINE | FILE_ATTRIBUTE_RECALL_ON_DATA_ACCESS;
    place.symlink_metadata().is_ok_and(|file| file.file_attributes() & marks != 0)
}

#[cfg(target_os = "macos")]
pub fn is_placeholder(place: &Path) -> bool {
    use std::os::macos::fs::MetadataExt;
    const SF_DATALESS: u32 = 0x4000_0000;
    place.symlink_metadata().is_ok_and(|file| file.st_flags() & SF_DATALESS != 0)
}

#[cfg(not(any(windows, target_os = "macos")))]
pub fn is_placeholder(_: &Path) -> bool {
    false
}
