//! Finding a file that is no document, such as a picture, within the bounds of a scan.

use std::path::{Path, PathBuf};

use foldhash::HashMap;

use super::ignores::{Ignores, is_left_out};
use super::names;
use super::repository::Repository;
use crate::config::FILE_NAME;
use crate::model::path;

/// It remembers the ignore files that it has read, so it serves one request.
pub struct Attachments {
    /// The docs folder, with no link on the way to it.
    root: PathBuf,
    /// What is ignored in each folder. `None` for one that is left out.
    folders: HashMap<String, Option<Ignores>>,
}

impl Attachments {
    pub fn new(root: &Path) -> Self {
        Self { root: crate::index_dir::resolve(root), folders: HashMap::default() }
    }

    /// Of a regular file that is not hidden or ignored, and lies behind no symbolic link.
    pub fn locate(&mut self, file: &str) -> Option<PathBuf> {
        let place = names::locate(&self.root, file);
        let real = place.canonicalize().ok()?;
        // This also refuses another spelling of the path, which the rules might not name.
        let is_direct = names::below(&self.root.canonicalize().ok()?, &real)? == file;
        (is_direct && real.is_file() && self.admitting(file, false).is_some()).then_some(place)
    }

    /// What is ignored around a path, unless it is left out itself.
    fn admitting(&mut self, path: &str, is_folder: bool) -> Option<Ignores> {
        let folder = path::parent(path);
        if !self.folders.contains_key(folder) {
            let ignores = self.enter(folder);
            self.folders.insert(folder.to_owned(), ignores);
        }
        self.folders[folder].clone().filter(|ignores| {
            !is_left_out(path::file_name(path))
                && !ignores.names(&names::locate(&self.root, path), is_folder)
        })
    }

    fn enter(&mut self, folder: &str) -> Option<Ignores> {
        let place = names::locate(&self.root, folder);
        let around = match Repository::at(&place) {
            _ if folder.is_empty() => Ignores::around(&place).ok()?.0,
            _ if place.join(FILE_NAME).exists() => return None,
            Some(repository) if repository.is_second_worktree => return None,
            Some(repository) => self.admitting(folder, true)?.entering(&repository).ok()?,
            None => self.admitting(folder, true)?,
        };
        around.with_files_in(&place).ok()
    }
}
