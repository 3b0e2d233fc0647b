//! What a scan has found.

use std::io;
use std::path::PathBuf;

use super::ignores::Ignores;
use crate::model::Problem;

#[derive(Default)]
pub struct Survey {
    /// The paths that were looked at, none inside another. What they hold and is not listed here is
    /// not there.
    pub roots: Vec<String>,
    pub files: Vec<Listed>,
    /// Files of a format that the rules do not list.
    pub unlisted: Vec<String>,
    /// Paths whose content is unknown.
    pub unreadable: Vec<String>,
    pub separate_folders: Vec<String>,
    /// Folders with an ignore file that is being saved.
    pub unsettled: Vec<String>,
    pub problems: Vec<Problem>,
    /// Folders that are still to be listed, with what is ignored around them.
    pub(super) queue: Vec<(String, Ignores)>,
    /// Symbolic links that are still to be followed.
    pub(super) links: Vec<String>,
    /// Further folders whose files decide what is ignored.
    pub(super) settings_folders: Vec<PathBuf>,
}

#[derive(Clone)]
pub struct Listed {
    pub path: String,
    pub digest: u64,
    pub size: u64,
}

impl Survey {
    pub(super) fn absorb(&mut self, other: Survey) {
        self.files.extend(other.files);
        self.unlisted.extend(other.unlisted);
        self.unreadable.extend(other.unreadable);
        self.separate_folders.extend(other.separate_folders);
        self.unsettled.extend(other.unsettled);
        self.problems.extend(other.problems);
        self.queue.extend(other.queue);
        self.links.extend(other.links);
        self.settings_folders.extend(other.settings_folders);
    }

    pub(super) fn skip(&mut self, path: impl Into<String>, cause: &str) {
        self.problems.push(Problem::new(path, format!("skipped, because {cause}")));
    }

    pub(super) fn fail(&mut self, path: String, error: &io::Error) {
        if !matches!(error.kind(), io::ErrorKind::NotFound | io::ErrorKind::NotADirectory) {
            self.problems.push(Problem::new(
                &path,
                format!("it is unreadable: {error}. Check its permissions"),
            ));
            self.unreadable.push(path);
        }
    }
}
