//! The ignore files that apply in a folder.

use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::{fs, io};

use ignore::gitignore::{Gitignore, GitignoreBuilder};

use crate::formats::markdown::decode;

/// In rising precedence.
pub const IGNORE_FILES: [&str; 2] = [".gitignore", ".pressmarkignore"];
pub const REPOSITORY_EXCLUDES: &str = ".git/info/exclude";

/// The innermost ignore file, and through it those further out.
#[derive(Clone, Default)]
pub struct Ignores(Option<Arc<(Gitignore, Ignores)>>);

pub(super) fn is_left_out(name: &str) -> bool {
    name.starts_with('.') || name == "node_modules"
}

impl Ignores {
    /// What the enclosing repository ignores in `root`, and the folders that hold those files.
    pub fn around(root: &Path) -> io::Result<(Self, Vec<PathBuf>)> {
        let Some(repository) = root.ancestors().find(|folder| folder.join(".git").exists()) else {
            return Ok(Default::default());
        };
        let mut ignores = Self::default().with_file(repository, REPOSITORY_EXCLUDES)?;
        let mut way: Vec<_> =
            root.ancestors().take_while(|folder| folder.starts_with(repository)).collect();
        way.reverse();
        let mut is_root_ignored = false;
        for [folder, inner] in way.array_windows() {
            ignores = ignores.with_files_in(folder)?;
            is_root_ignored |= ignores.names(inner, true);
        }
        let mut sources: Vec<_> = way
            .iter()
            .filter(|folder| **folder != root)
            .map(|folder| folder.to_path_buf())
            .collect();
        sources.extend(repository.join(REPOSITORY_EXCLUDES).parent().map(Path::to_owned));
        // Whoever points at an ignored folder wants it served.
        Ok((if is_root_ignored { Self::default() } else { ignores }, sources))
    }

    pub fn with_files_in(self, folder: &Path) -> io::Result<Self> {
        IGNORE_FILES.iter().try_fold(self, |ignores, name| ignores.with_file(folder, name))
    }

    fn with_file(self, folder: &Path, name: &str) -> io::Result<Self> {
        let file = folder.join(name);
        if !file.is_file() {
            return Ok(self);
        }
        let name_file =
            |error: io::Error| io::Error::new(error.kind(), format!("{}: {error}", file.display()));
        let mut builder = GitignoreBuilder::new(folder);
        for line in decode(&fs::read(&file).map_err(name_file)?).text.lines() {
            // As in git, a line that is no pattern names nothing.
            builder.add_line(None, line).ok();
        }
        Ok(Self(Some(Arc::new((builder.build().map_err(io::Error::other)?, self)))))
    }

    pub fn is_empty(&self) -> bool {
        self.0.is_none()
    }

    pub fn names(&self, place: &Path, is_folder: bool) -> bool {
        let files = std::iter::successors(self.0.as_deref(), |(_, outer)| outer.0.as_deref());
        files
            .map(|(file, _)| file.matched(place, is_folder))
            .find(|verdict| !verdict.is_none())
            .is_some_and(|verdict| verdict.is_ignore())
    }
}
