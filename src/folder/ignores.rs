//! The ignore files that apply in a folder.

use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::{fs, io};

use ignore::gitignore::{Gitignore, GitignoreBuilder};

use super::repository::Repository;
use crate::formats::markdown::decode;
use crate::model::path::{name_behind_stub, stub_for};

/// In rising precedence.
pub const IGNORE_FILES: [&str; 2] = [".gitignore", ".pressmarkignore"];

#[derive(Clone, Default)]
pub struct Ignores {
    /// The innermost ignore file, and through it those further out.
    files: Option<Arc<(Gitignore, Ignores)>>,
    /// Git's `core.ignorecase`, for the files that are added from here on.
    ignores_case: bool,
}

pub(super) fn is_left_out(name: &str) -> bool {
    name.starts_with('.') || name == "node_modules"
}

/// Also as iCloud's stub.
pub(super) fn names_ignore_file(name: &str) -> bool {
    IGNORE_FILES.contains(&name_behind_stub(name).unwrap_or(name))
}

impl Ignores {
    /// What the enclosing repository ignores in `root`, and the folders that hold those files.
    pub fn around(root: &Path) -> io::Result<(Self, Vec<PathBuf>)> {
        let Some(repository) = Repository::around(root) else { return Ok(Default::default()) };
        let mut ignores = Self::default().entering(&repository)?;
        let mut way: Vec<_> =
            root.ancestors().take_while(|folder| folder.starts_with(&repository.top)).collect();
        way.reverse();
        let mut is_root_ignored = false;
        for [folder, inner] in way.array_windows() {
            ignores = ignores.with_files_in(folder)?;
            is_root_ignored |= ignores.names(inner, true);
        }
        // Whoever points at an ignored folder wants it served.
        ignores.files.take_if(|_| is_root_ignored);
        let outer = way.iter().filter(|folder| **folder != root).map(|folder| folder.to_path_buf());
        Ok((ignores, outer.chain(repository.settings_folders()).collect()))
    }

    /// With what a repository ignores by its own settings.
    pub fn entering(self, repository: &Repository) -> io::Result<Self> {
        let ignores = Self { ignores_case: repository.ignores_case(), ..self };
        repository
            .exclude_files()
            .try_fold(ignores, |ignores, file| ignores.with_file(&repository.top, &file))
    }

    pub fn with_files_in(self, folder: &Path) -> io::Result<Self> {
        IGNORE_FILES.iter().try_fold(self, |ignores, name| {
            let file = folder.join(name);
            if !file.exists() && folder.join(stub_for(name)).exists() {
                let cause = "is only in the cloud. In Finder, choose Keep Downloaded";
                return Err(io::Error::other(format!("{} {cause}", file.display())));
            }
            ignores.with_file(folder, &file)
        })
    }

    fn with_file(self, folder: &Path, file: &Path) -> io::Result<Self> {
        if !file.is_file() {
            return Ok(self);
        }
        let name_file =
            |error: io::Error| io::Error::new(error.kind(), format!("{}: {error}", file.display()));
        let mut builder = GitignoreBuilder::new(folder);
        builder.case_insensitive(self.ignores_case).map_err(io::Error::other)?;
        for line in decode(&fs::read(file).map_err(name_file)?).text.lines() {
            // As in git, a line that is no pattern names nothing.
            builder.add_line(None, line).ok();
        }
        let patterns = builder.build().map_err(io::Error::other)?;
        Ok(Self { ignores_case: self.ignores_case, files: Some(Arc::new((patterns, self))) })
    }

    pub fn is_empty(&self) -> bool {
        self.files.is_none()
    }

    pub fn names(&self, place: &Path, is_folder: bool) -> bool {
        let files =
            std::iter::successors(self.files.as_deref(), |(_, outer)| outer.files.as_deref());
        files
            .map(|(file, _)| file.matched(place, is_folder))
            .find(|verdict| !verdict.is_none())
            .is_some_and(|verdict| verdict.is_ignore())
    }
}
