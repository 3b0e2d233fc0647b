//! Whether every change to the folder raises an event.

use std::fmt;
use std::path::Path;

/// How far events can be relied on.
#[derive(Clone, Debug, PartialEq)]
pub enum Coverage {
    Complete,
    /// The queue has overflowed at least once.
    Overflowed,
    /// Some changes are never reported, for this reason.
    Silent(String),
    /// Some folders have no watch, for this reason.
    Partial(String),
}

impl Coverage {
    /// Higher is worse.
    pub(super) fn rank(&self) -> u8 {
        match self {
            Self::Complete => 0,
            Self::Overflowed => 1,
            Self::Silent(_) => 2,
            Self::Partial(_) => 3,
        }
    }
}

impl fmt::Display for Coverage {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Complete => write!(f, "watching: a save shows as soon as it is made"),
            Self::Overflowed => {
                write!(f, "watching, and scanning whenever the event queue overflows, as it has")
            }
            Self::Silent(reason) => write!(f, "scanning every few seconds, because {reason}"),
            Self::Partial(reason) => write!(f, "scanning before each request, because {reason}"),
        }
    }
}

/// Why changes made elsewhere would not be reported, if the folder is on such a file system.
#[cfg(target_os = "linux")]
pub(super) fn silent_file_system(root: &Path) -> Option<String> {
    let name = match rustix::fs::statfs(root).ok()?.f_type as u32 {
        0x6969 => "NFS",
        0x517b | 0xff53_4d42 | 0xfe53_4d42 => "SMB",
        0x0102_1997 => "9p",
        0x6573_5546 => "FUSE",
        0x00c3_6400 => "Ceph",
        0x786f_4256 => "a VirtualBox share",
        _ => return None,
    };
    Some(may_not_report(name))
}

#[cfg(target_os = "macos")]
pub(super) fn silent_file_system(root: &Path) -> Option<String> {
    let is_local = rustix::fs::statfs(root).ok()?.f_flags & libc::MNT_LOCAL as u32 != 0;
    (!is_local).then(|| may_not_report("a network drive"))
}

#[cfg(windows)]
pub(super) fn silent_file_system(root: &Path) -> Option<String> {
    let is_remote = crate::windows::is_on_network(&crate::index_dir::resolve(root));
    is_remote.then(|| may_not_report("a network drive"))
}

#[cfg(not(any(target_os = "linux", target_os = "macos", windows)))]
pub(super) fn silent_file_system(_: &Path) -> Option<String> {
    Some(may_not_report("an unknown file system"))
}

fn may_not_report(name: &str) -> String {
    format!("the folder is on {name}, which may not report changes")
}
