//! Listing the documents at and below some paths. One walk serves start-up, events and the periodic
//! scan.

use std::collections::{BTreeMap, BTreeSet};
use std::fs::{self, FileType, Metadata};
use std::io;
use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::time::Instant;

use rayon::prelude::*;

use super::conflicts::is_conflict_copy;
use super::git_dates::GitDates;
use super::ignores::{IGNORE_FILES, Ignores, is_left_out};
use super::places::Places;
use super::repository::{DOT_GIT, Repository};
use super::survey::{Listed, Survey};
use super::{FileBytes, Hint, Unread, Watcher, is_being_saved, names, read};
use crate::config::{FILE_NAME, Rules};
use crate::formats::may_be_document;
use crate::index_dir::resolve;
use crate::model::{Problem, path};
use crate::{Error, Result};

pub struct Scanner {
    /// The docs folder as it was given. A link in this path may be switched to a new target.
    given: PathBuf,
    pub follows_links: bool,
    places: Places,
    /// Every folder that is served, with what is ignored in it.
    folders: BTreeMap<String, Ignores>,
    watcher: Option<Arc<Watcher>>,
    git_dates: Option<GitDates>,
}

/// What limits a scan, beside the ignore files.
#[derive(Clone, Copy)]
pub struct Bounds<'a> {
    pub rules: &'a Rules,
    /// Folders that had rules of their own.
    pub fences: &'a [String],
}

impl Scanner {
    pub fn new(given: PathBuf, follows_links: bool) -> Self {
        let places = Places::new(resolve(&given));
        Self {
            given,
            follows_links,
            places,
            folders: BTreeMap::new(),
            watcher: None,
            git_dates: None,
        }
    }

    /// Moves on to the folder that the given path leads to now. True if that is another. Between
    /// two calls all rules and files come from one folder, even if a link is switched meanwhile.
    pub fn find_root(&mut self) -> bool {
        let root = resolve(&self.given);
        if root == self.places.root {
            return false;
        }
        let known = std::mem::take(&mut self.folders);
        self.unwatch(known.keys().map(|folder| self.places.locate(folder)).collect());
        self.places = Places::new(root);
        self.watcher.iter().for_each(|watcher| watcher.set_places(&self.places));
        true
    }

    /// From now on, each folder is watched before it is listed, so that no save falls between the
    /// two.
    pub fn watch_with(&mut self, watcher: Arc<Watcher>) {
        self.folders.clear();
        watcher.set_places(&self.places);
        self.watcher = Some(watcher);
    }

    /// `may_be_replaced`: a known folder may be another by now, so its watch cannot be trusted.
    pub fn scan<'a>(
        &mut self,
        paths: impl Iterator<Item = &'a str>,
        bounds: Bounds,
        may_be_replaced: bool,
    ) -> Result<Survey> {
        let mut survey = Survey { roots: self.roots(paths), ..Survey::default() };
        let mut watched = BTreeSet::new();
        for root in survey.roots.clone() {
            let known: Vec<_> =
                path::within(&self.folders, &root).map(|(folder, _)| folder.clone()).collect();
            for folder in known {
                self.folders.remove(&folder);
                watched.insert(self.places.locate(&folder));
            }
            self.places.drop_links(&root);
            self.enter(&root, bounds, &mut survey)?;
        }
        if may_be_replaced {
            self.unwatch(std::mem::take(&mut watched).into_iter().collect());
        }
        // Links come last, since whether one is followed depends on all the others.
        while !(survey.queue.is_empty() && survey.links.is_empty()) {
            if survey.queue.is_empty() {
                self.follow_links(bounds, &mut survey);
            }
            let level = std::mem::take(&mut survey.queue);
            let places = level.iter().map(|(folder, _)| self.places.locate(folder));
            self.watch(&places.filter(|place| !watched.remove(place)).collect::<Vec<_>>());
            let listings: Vec<_> = level
                .into_par_iter()
                .map(|(folder, ignores)| (self.list(&folder, ignores, bounds), folder))
                .collect();
            for (listing, folder) in listings {
                match listing {
                    Ok((found, ignores)) => {
                        survey.absorb(found);
                        self.folders.extend(ignores.map(|ignores| (folder, ignores)));
                    }
                    Err(source) if folder.is_empty() => {
                        return Err(Error::Folder { path: self.given.clone(), source });
                    }
                    Err(error) => survey.fail(folder, &error),
                }
            }
        }
        self.watch(&survey.settings_folders);
        self.unwatch(watched.into_iter().collect());
        Ok(survey)
    }

    /// While this is on, files are read with the dates of their last commits.
    pub fn use_git_dates(&mut self, is_on: bool) {
        self.git_dates = is_on.then(|| GitDates::start(self.root())).flatten();
    }

    /// Waits for a save that is under way until `patience`.
    pub fn read(&self, path: &str, hint: Hint, patience: Instant) -> Result<FileBytes, Unread> {
        let file = read::read(&self.locate(path), path, hint, patience)?;
        let dates = self.git_dates.as_ref().zip(file.modified);
        Ok(FileBytes { committed: dates.and_then(|(dates, time)| dates.of(path, time)), ..file })
    }

    pub fn locate(&self, path: &str) -> PathBuf {
        self.places.locate(path)
    }

    pub fn is_missing(&self, path: &str) -> bool {
        read::is_missing(&names::locate(self.root(), path))
    }

    /// Whether a file at this path would be a document, by the folders that the last scan found.
    pub fn would_serve(&self, file: &str, bounds: Bounds) -> bool {
        let mut ignores = self.folders.get("").cloned().unwrap_or_default();
        for folder in path::ancestors(file) {
            if !self.admits(folder, true, &ignores, bounds)
                || bounds.fences.iter().any(|fence| fence == folder)
            {
                return false;
            }
            ignores = self.folders.get(folder).cloned().unwrap_or(ignores);
        }
        bounds.rules.serves_kind_of(file)
            && self.admits(file, false, &ignores, bounds)
            && !file.split('/').any(is_conflict_copy)
    }

    /// For each path, itself or else the outermost folder on the way to it that is not known.
    fn roots<'a>(&self, paths: impl Iterator<Item = &'a str>) -> Vec<String> {
        let reach = |path: &'a str| {
            [""].into_iter()
                .chain(path::ancestors(path))
                .find(|folder| !self.folders.contains_key(*folder))
                .unwrap_or(path)
        };
        let all: BTreeSet<_> = paths.map(reach).collect();
        if all.contains("") {
            return vec![String::new()];
        }
        all.iter()
            .filter(|path| !path::ancestors(path).any(|folder| all.contains(folder)))
            .map(|path| (*path).to_owned())
            .collect()
    }

    fn enter(&self, root: &str, bounds: Bounds, survey: &mut Survey) -> Result<()> {
        if root.is_empty() {
            let (ignores, mut sources) = Ignores::around(self.root())
                .map_err(|source| Error::Folder { path: self.given.clone(), source })?;
            let links = self.given.ancestors().filter(|place| place.is_symlink());
            sources.extend(links.filter_map(Path::parent).map(resolve));
            self.watch(&sources);
            survey.queue.push((String::new(), ignores));
            return Ok(());
        }
        self.examine_alone(root, bounds, survey);
        Ok(())
    }

    fn examine_alone(&self, path: &str, bounds: Bounds, survey: &mut Survey) {
        let ignores = self.folders.get(path::parent(path)).cloned().unwrap_or_default();
        match fs::symlink_metadata(self.places.locate(path)) {
            Ok(metadata) => {
                let kind = metadata.file_type();
                self.examine(path.to_owned(), kind, || Ok(metadata), &ignores, bounds, survey)
            }
            Err(error) => survey.fail(path.to_owned(), &error),
        }
    }

    /// One folder's entries, and what is ignored in it unless it is skipped.
    fn list(
        &self,
        folder: &str,
        mut ignores: Ignores,
        bounds: Bounds,
    ) -> io::Result<(Survey, Option<Ignores>)> {
        let place = names::locate(self.root(), folder);
        let named = fs::read_dir(&place)?
            .map(|entry| entry.map(|entry| (names::to_text(&entry.file_name()), entry)));
        let entries = named.collect::<io::Result<Vec<_>>>()?;
        let has = |wanted: &str| entries.iter().any(|(name, _)| name == wanted);
        let mut found = Survey::default();
        if !folder.is_empty()
            && (has(FILE_NAME) || bounds.fences.iter().any(|fence| fence == folder))
        {
            let message = match has(FILE_NAME) {
                true => format!(
                    "skipped, because it has a {FILE_NAME} of its own. Serve it apart, or move \
                     its rules to the top"
                ),
                false => format!(
                    "skipped, because it had a {FILE_NAME} of its own. It is served again when \
                     the {FILE_NAME} at the top changes"
                ),
            };
            found.problems.push(Problem::new(folder, message));
            found.fences.push(folder.to_owned());
            return Ok((found, None));
        }
        let has_repository = !folder.is_empty() && has(DOT_GIT);
        if let Some(repository) = has_repository.then(|| Repository::at(&place)).flatten() {
            if self.is_second_copy(folder, &repository) {
                return Ok((found, None));
            }
            ignores = ignores.entering(&repository)?;
            found.settings_folders.extend(repository.settings_folders());
        }
        if IGNORE_FILES.iter().any(|name| has(name)) {
            let is_unsettled = || IGNORE_FILES.iter().any(|name| is_being_saved(&place.join(name)));
            let was_unsettled = is_unsettled();
            ignores = ignores.with_files_in(&place)?;
            found.unsettled.extend((was_unsettled || is_unsettled()).then(|| folder.to_owned()));
        }
        let examine = |mut found: Survey, (name, entry): &(String, fs::DirEntry)| {
            match entry.file_type() {
                Ok(kind) => self.examine(
                    path::join(folder, name),
                    kind,
                    || entry.metadata(),
                    &ignores,
                    bounds,
                    &mut found,
                ),
                Err(error) => found.fail(path::join(folder, name), &error),
            }
            found
        };
        let parts: Vec<_> = entries
            .par_chunks(512)
            .map(|entries| entries.iter().fold(Survey::default(), examine))
            .collect();
        parts.into_iter().for_each(|part| found.absorb(part));
        Ok((found, Some(ignores)))
    }

    /// Whether a repository is a second worktree of one whose files are in the docs folder anyway.
    fn is_second_copy(&self, folder: &str, repository: &Repository) -> bool {
        let is_shared = |outer: Repository| outer.shared == repository.shared;
        let main = repository.shared.parent().filter(|_| repository.shared.ends_with(DOT_GIT));
        repository.is_second_worktree
            && (Repository::around(&self.places.locate(path::parent(folder)))
                .is_some_and(is_shared)
                || main.is_some_and(|main| self.places.path_of(main).is_some()))
    }

    /// Adds what the links that a survey has met lead to.
    fn follow_links(&mut self, bounds: Bounds, survey: &mut Survey) {
        let verdicts = self.places.follow(std::mem::take(&mut survey.links));
        self.watcher.iter().for_each(|watcher| watcher.set_places(&self.places));
        for (link, verdict) in verdicts {
            match verdict {
                Ok(sources) => {
                    self.watch(&sources);
                    self.examine_alone(&link, bounds, survey);
                }
                Err(cause) => survey.skip(link, &format!("it is a symbolic link and {cause}")),
            }
        }
    }

    fn examine(
        &self,
        path: String,
        kind: FileType,
        metadata: impl FnOnce() -> io::Result<Metadata>,
        ignores: &Ignores,
        bounds: Bounds,
        survey: &mut Survey,
    ) {
        let is_folder =
            kind.is_dir() || kind.is_symlink() && names::locate(self.root(), &path).is_dir();
        if !(is_folder || may_be_document(&path)) || !self.admits(&path, is_folder, ignores, bounds)
        {
            return;
        }
        if !is_folder && !bounds.rules.serves_kind_of(&path) {
            survey.unlisted.push(path);
        } else if is_conflict_copy(path::file_name(&path)) {
            survey.skip(
                path,
                "it is a sync tool's conflict copy. Merge it into the original, and delete it",
            );
        } else if kind.is_dir() {
            survey.queue.push((path, ignores.clone()));
        } else if kind.is_symlink() && !self.follows_links {
            survey.skip(path, "it is a symbolic link. Give --follow-links to serve its target");
        } else if kind.is_symlink() && self.places.is_linked(&path) {
            survey.skip(path, "it is a symbolic link in a linked folder. Link its target directly");
        } else if kind.is_symlink() {
            survey.links.push(path);
        } else if !kind.is_file() {
            survey.skip(path, "it is not a regular file. Remove or rename it");
        } else {
            match metadata() {
                Ok(metadata) => survey.files.push(Listed {
                    path,
                    digest: read::digest(&metadata),
                    size: metadata.len(),
                }),
                Err(error) => survey.fail(path, &error),
            }
        }
    }

    fn admits(
        &self,
        path: &str,
        is_folder: bool,
        ignores: &Ignores,
        Bounds { rules, .. }: Bounds,
    ) -> bool {
        !is_left_out(path::file_name(path))
            && rules.reaches(path)
            && rules.exclude.find(path, is_folder).is_none()
            && !self.places.is_ignored_at_target(path, is_folder)
            && (ignores.is_empty() || !ignores.names(&names::locate(self.root(), path), is_folder))
    }

    fn watch(&self, places: &[PathBuf]) {
        self.watcher.iter().for_each(|watcher| watcher.watch(places));
    }

    fn unwatch(&self, places: Vec<PathBuf>) {
        self.watcher.iter().for_each(|watcher| watcher.unwatch(&places));
    }

    /// The docs folder, with no link on the way to it.
    pub fn root(&self) -> &Path {
        &self.places.root
    }

    pub fn given(&self) -> &Path {
        &self.given
    }

    /// The folders of the last scan that have a git history of their own, and where they are.
    pub fn repositories(&self) -> Vec<(String, PathBuf)> {
        let has_history = |(folder, place): &(String, PathBuf)| match folder.is_empty()
            || self.places.links().any(|link| link == folder)
        {
            true => Repository::around(place).is_some(),
            false => Repository::at(place).is_some(),
        };
        let folders =
            self.folders.keys().map(|folder| (folder.clone(), self.places.locate(folder)));
        folders.filter(has_history).collect()
    }
}
