//! Where each path really is on disk, and which symbolic links may be followed.

use std::collections::BTreeMap;
use std::fs;
use std::ops::Bound;
use std::path::{Path, PathBuf};

use super::ignores::Ignores;
use super::names;
use crate::config::{self, FILE_NAME};
use crate::index_dir::{absolute, canonical};
use crate::model::path;

#[derive(Clone, Default)]
pub struct Places {
    /// The docs folder, with no link on the way to it.
    pub root: PathBuf,
    /// The links that are followed, by their paths.
    links: BTreeMap<String, Link>,
    /// The same paths, by their targets.
    by_target: BTreeMap<PathBuf, String>,
}

#[derive(Clone)]
struct Link {
    target: PathBuf,
    /// What the repository around the target ignores.
    ignores: Ignores,
}

/// A link's path, and the folders outside it that must be watched, or why it is not followed.
pub type Verdict = (String, Result<Vec<PathBuf>, String>);

impl Places {
    pub fn new(root: PathBuf) -> Self {
        Self { root, ..Self::default() }
    }

    pub fn locate(&self, path: &str) -> PathBuf {
        match self.link_above(path) {
            Some((link, rest)) => names::locate(&link.target, rest),
            None => names::locate(&self.root, path),
        }
    }

    pub fn path_of(&self, place: &Path) -> Option<String> {
        names::below(&self.root, place).or_else(|| {
            let (target, link) =
                place.ancestors().find_map(|at| self.by_target.get_key_value(at))?;
            let rest = names::below(target, place)?;
            Some(if rest.is_empty() { link.clone() } else { path::join(link, &rest) })
        })
    }

    pub fn links(&self) -> impl Iterator<Item = &String> {
        self.links.keys()
    }

    pub fn is_linked(&self, path: &str) -> bool {
        self.link_above(path).is_some()
    }

    /// Whether a path is behind a link, and ignored by the repository there.
    pub fn is_ignored_at_target(&self, path: &str, is_folder: bool) -> bool {
        self.link_above(path).is_some_and(|(link, rest)| {
            link.ignores.names(&names::locate(&link.target, rest), is_folder)
        })
    }

    /// Stops following the links at and below a path.
    pub fn drop_links(&mut self, within: &str) {
        let dropped: Vec<_> = path::within(&self.links, within).map(|(at, _)| at.clone()).collect();
        for link in dropped.iter().filter_map(|path| self.links.remove(path)) {
            self.by_target.remove(&link.target);
        }
    }

    /// Follows those of these links that give no file a second path. A file with two paths could
    /// be read under the rules of either, and a folder with two makes a loop.
    pub fn follow(&mut self, paths: Vec<String>) -> Vec<Verdict> {
        let targets: Vec<_> = paths.into_iter().map(|path| (self.target_of(&path), path)).collect();
        let mut rivals: BTreeMap<PathBuf, usize> =
            self.by_target.keys().map(|target| (target.clone(), 1)).collect();
        for target in targets.iter().filter_map(|(target, _)| target.as_ref().ok()) {
            *rivals.entry(target.clone()).or_default() += 1;
        }
        let overlaps = |target: &Path| {
            let mut later = rivals.range::<Path, _>((Bound::Excluded(target), Bound::Unbounded));
            target.ancestors().filter_map(|outer| rivals.get(outer)).sum::<usize>() > 1
                || later.next().is_some_and(|(inner, _)| inner.starts_with(target))
        };
        let mut add = |path: &str, target: PathBuf| {
            if overlaps(&target) {
                return Err("another link leads to some of the same files. Remove one".to_owned());
            }
            let (ignores, mut watched) = Ignores::around(&target)
                .map_err(|error| format!("{error}. Check its permissions"))?;
            watched.extend(target.parent().map(Path::to_owned));
            self.by_target.insert(target.clone(), path.to_owned());
            self.links.insert(path.to_owned(), Link { target, ignores });
            Ok(watched)
        };
        let judge = |(target, path): (Result<PathBuf, String>, String)| {
            let outcome = target.and_then(|target| add(&path, target));
            (path, outcome)
        };
        targets.into_iter().map(judge).collect()
    }

    fn target_of(&self, path: &str) -> Result<PathBuf, String> {
        let place = names::locate(&self.root, path);
        let broken = |error| format!("its target cannot be opened: {error}. Mend or remove it");
        let target = canonical(&place).map_err(broken)?;
        let written = absolute(&place.with_file_name(fs::read_link(&place).map_err(broken)?));
        if [&target, &written].iter().any(|at| at.starts_with(&self.root))
            || self.root.starts_with(&target)
        {
            return Err("it leads back into the docs folder. Remove it".to_owned());
        }
        config::refuse_enclosed(&target).map_err(|_| {
            format!("its target lies under another {FILE_NAME}. Serve that folder apart")
        })?;
        Ok(target)
    }

    /// The link at or above a path, and the rest of the path.
    fn link_above<'a>(&self, path: &'a str) -> Option<(&Link, &'a str)> {
        if self.links.is_empty() {
            return None;
        }
        path::ancestors(path)
            .chain([path])
            .find_map(|at| Some((self.links.get(at)?, path::below(path, at).unwrap_or_default())))
    }
}
