//! Whether the files on disk may be ahead of the rules that came with them.

use std::path::Path;
use std::time::Duration;

use crate::config::{self, FILE_NAME, Rules};
use crate::folder::Repository;
use crate::index_dir::resolve;
use crate::model::Wait;

/// A lock that is older was left by a git that died.
const LONGEST_CHECKOUT: Duration = Duration::from_secs(3600);

/// What must end before files that have been read can be published under `rules`.
pub(crate) fn wait_for_rules(root: &Path, rules: &Rules) -> Option<Wait> {
    // In this order: once git has finished, the rules on disk are those that it brought.
    if is_git_at_work(root) {
        return Some(Wait::Git);
    }
    // Broken rules leave the last good ones in force, unless git may have brought them along with
    // the folder that they hide.
    let is_behind = !config::is_on_disk(root, rules)
        && (Repository::around(&resolve(root)).is_some() || config::load(root, rules).is_ok());
    is_behind.then_some(Wait::Reading)
}

pub(crate) fn is_git_at_work(root: &Path) -> bool {
    Repository::around(&resolve(root)).is_some_and(|repository| is_checking_out(&repository, root))
}

/// Whether a folder inside the docs folder is a repository that has rules of its own, or may be
/// about to get them.
pub(crate) fn may_bring_rules(folder: &Path) -> bool {
    // In this order, as above.
    Repository::at(folder).is_some_and(|repository| {
        is_checking_out(&repository, folder) || folder.join(FILE_NAME).exists()
    })
}

/// A git that died may have left rules behind their files. A folder without any has none to await.
fn is_checking_out(repository: &Repository, folder: &Path) -> bool {
    repository.changing_since().is_some_and(|since| {
        since.elapsed().unwrap_or_default() < LONGEST_CHECKOUT || folder.join(FILE_NAME).exists()
    })
}
