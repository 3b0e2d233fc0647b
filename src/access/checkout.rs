//! Whether the files on disk may be ahead of the rules that came with them.

use std::fs;
use std::path::{Path, PathBuf};

use crate::config::{self, Rules};
use crate::model::Wait;

/// What must end before files that have been read can be published under `rules`.
pub(crate) fn wait_for_rules(root: &Path, rules: &Rules) -> Option<Wait> {
    // In this order: once git has finished, the rules on disk are those that it brought.
    if is_git_at_work(root) {
        return Some(Wait::Git);
    }
    // Broken rules leave the last good ones in force, unless git may have brought them along with
    // the folder that they hide.
    let is_behind = !config::is_on_disk(root, rules)
        && (git_directory(root).is_some() || config::load(root, rules).is_ok());
    is_behind.then_some(Wait::Reading)
}

/// Git takes this lock before it changes the working tree, and fills it only afterwards. So a
/// commit that waits for its message does not count.
pub(crate) fn is_git_at_work(root: &Path) -> bool {
    let lock = git_directory(root).and_then(|git| git.join("index.lock").metadata().ok());
    lock.is_some_and(|lock| lock.len() == 0)
}

fn git_directory(root: &Path) -> Option<PathBuf> {
    let root = root.canonicalize().ok()?;
    let tree = root.ancestors().find(|folder| folder.join(".git").exists())?;
    // In a linked worktree or a submodule, `.git` is a file that names the directory.
    let pointer = fs::read_to_string(tree.join(".git")).unwrap_or_default();
    Some(tree.join(pointer.strip_prefix("gitdir:").map_or(".git", str::trim)))
}
