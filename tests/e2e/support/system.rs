//! What tests must do differently on each operating system.

use std::io;
use std::path::{Path, PathBuf};
use std::process::Command;

/// The canonical form of a path, as Pressmark prints it.
pub fn real_path(path: &Path) -> PathBuf {
    let real = path.canonicalize().unwrap();
    real.to_str().unwrap().trim_start_matches(r"\\?\").into()
}

/// On Windows this takes developer mode, or an administrator.
pub fn symlink(target: impl AsRef<Path>, link: impl AsRef<Path>) -> io::Result<()> {
    #[cfg(unix)]
    return std::os::unix::fs::symlink(target, link);
    #[cfg(windows)]
    {
        let target = PathBuf::from(target.as_ref().to_str().unwrap().replace('/', r"\"));
        match link.as_ref().with_file_name(&target).is_dir() {
            true => std::os::windows::fs::symlink_dir(target, link),
            false => std::os::windows::fs::symlink_file(target, link),
        }
    }
}

/// Windows has no modes: there a file inherits who may read it from its folder.
#[track_caller]
pub fn assert_private(path: &Path) {
    assert!(path.exists(), "{path:?}");
    #[cfg(unix)]
    assert_eq!(std::os::unix::fs::MetadataExt::mode(&path.metadata().unwrap()) & 0o077, 0);
}

/// Leaves a command only the variables without which no program runs.
pub fn clear_environment(command: &mut Command) -> &mut Command {
    command.env_clear().envs(std::env::var_os("SystemRoot").map(|root| ("SystemRoot", root)))
}

pub(super) fn set_home(command: &mut Command, home: &Path) {
    command.env("HOME", home);
    if cfg!(windows) {
        command.env("USERPROFILE", home);
        command.env("APPDATA", home.join(r"AppData\Roaming"));
        command.env("LOCALAPPDATA", home.join(r"AppData\Local"));
    }
}
