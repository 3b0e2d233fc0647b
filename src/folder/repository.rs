//! What a git repository's own files say, read without running git.

use std::fs;
use std::path::{Path, PathBuf};
use std::time::SystemTime;

use crate::index_dir::resolve;

/// The folder that holds a repository, or a file that says where that is.
pub const DOT_GIT: &str = ".git";

pub struct Repository {
    /// The top of the working tree.
    pub top: PathBuf,
    /// What all its working trees share: settings, the list of excludes, history.
    pub shared: PathBuf,
    /// What is this working tree's alone: its index, and that file's lock.
    own: PathBuf,
    /// It was added by `git worktree add`.
    pub is_second_worktree: bool,
}

impl Repository {
    /// The innermost one that holds a folder.
    pub fn around(folder: &Path) -> Option<Self> {
        folder.ancestors().find_map(Self::at)
    }

    pub fn at(top: &Path) -> Option<Self> {
        let entry = top.join(DOT_GIT);
        let own = match entry.metadata().ok()?.is_file() {
            true => top.join(fs::read_to_string(&entry).ok()?.strip_prefix("gitdir:")?.trim()),
            false => entry,
        };
        let own = resolve(&own);
        let main = own.parent().filter(|list| list.ends_with("worktrees")).and_then(Path::parent);
        Some(Self {
            top: top.to_owned(),
            is_second_worktree: main.is_some(),
            shared: main.unwrap_or(&own).to_owned(),
            own,
        })
    }

    /// The ignore files that are not in the working tree, in rising precedence.
    pub fn exclude_files(&self) -> impl Iterator<Item = PathBuf> {
        let named = self.core_setting("excludesfile").map(|file| {
            let in_home = file.strip_prefix("~/").zip(std::env::home_dir());
            in_home.map_or_else(|| self.top.join(&file), |(rest, home)| home.join(rest))
        });
        named.into_iter().chain([self.shared.join("info/exclude")])
    }

    /// The folders whose files decide what is ignored.
    pub fn settings_folders(&self) -> [PathBuf; 2] {
        [self.shared.clone(), self.shared.join("info")]
    }

    pub fn ignores_case(&self) -> bool {
        self.core_setting("ignorecase").is_some_and(|value| {
            !matches!(&*value.to_ascii_lowercase(), "false" | "no" | "off" | "0" | "")
        })
    }

    /// Since when git has been changing the working tree. It takes this lock first, and fills it
    /// only afterwards, so a commit that waits for its message does not count.
    pub fn changing_since(&self) -> Option<SystemTime> {
        let lock = self.own.join("index.lock").metadata().ok().filter(|lock| lock.len() == 0)?;
        lock.modified().ok()
    }

    pub fn is_shallow(&self) -> bool {
        self.shared.join("shallow").exists()
    }

    /// The last value of a key in the `[core]` section of the repository's own settings.
    fn core_setting(&self, key: &str) -> Option<String> {
        let file = Some(self.shared.join("config")).filter(|file| file.is_file())?;
        let (mut is_core, mut found) = (false, None);
        for line in String::from_utf8_lossy(&fs::read(file).ok()?).lines() {
            let mut line = line.split(['#', ';']).next().unwrap_or_default().trim();
            if let Some((section, rest)) = line.strip_prefix('[').and_then(|s| s.split_once(']')) {
                (is_core, line) = (section.eq_ignore_ascii_case("core"), rest);
            }
            let (name, value) = line.split_once('=').unwrap_or((line, "true"));
            if is_core && name.trim().eq_ignore_ascii_case(key) {
                found = Some(value.trim().trim_matches('"').to_owned());
            }
        }
        found
    }
}

/// Whether a change to this file may change what a repository ignores.
pub fn is_setting(place: &Path) -> bool {
    let is_in_git = || place.iter().any(|name| name.as_encoded_bytes().ends_with(b".git"));
    place.ends_with("info/exclude") || place.ends_with("config") && is_in_git()
}
