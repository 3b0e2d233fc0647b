//! Whether a path is spelt as on disk. On Windows and macOS `A.md` also opens `a.md`, so a file
//! that was renamed from one to the other would seem to be at both.

use std::path::{Path, PathBuf};

use foldhash::{HashMap, HashSet};
use parking_lot::Mutex;

use super::names;
use crate::model::path;

/// The names in each folder that had to be listed. `None` for one that cannot be.
#[derive(Default)]
pub struct Spellings(Mutex<HashMap<PathBuf, Option<HashSet<String>>>>);

impl Spellings {
    /// Whether the last name of a path leads to an entry that has another name.
    pub fn is_misspelt(&self, root: &Path, path: &str) -> bool {
        let (folder, name) = (names::locate(root, path::parent(path)), path::file_name(path));
        let exists = |name: &str| names::locate(&folder, name).symlink_metadata().is_ok();
        // Linux mostly tells letter case apart, which is quicker to see than a listing.
        if path.is_empty()
            || cfg!(target_os = "linux") && !in_other_case(name).is_some_and(|other| exists(&other))
            || !exists(name)
        {
            return false;
        }
        let mut listings = self.0.lock();
        let listing = listings.entry(folder).or_insert_with_key(|folder| {
            let entries = folder.read_dir().ok()?;
            entries.map(|entry| Some(names::to_text(&entry.ok()?.file_name()))).collect()
        });
        listing.as_ref().is_some_and(|names| !names.contains(name))
    }

    pub fn forget(&mut self) {
        self.0.get_mut().clear();
    }
}

fn in_other_case(name: &str) -> Option<String> {
    let cases =
        [str::to_ascii_uppercase, str::to_ascii_lowercase, str::to_uppercase, str::to_lowercase];
    cases.into_iter().map(|case| case(name)).find(|other| other != name)
}
