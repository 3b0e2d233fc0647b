//! Listing the documents at and below some paths. One walk serves start-up, events and the periodic
//! scan.

use std::collections::{BTreeMap, BTreeSet};
use std::fs;
use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::time::Instant;

use rayon::prelude::*;

use super::conflicts::is_conflict_copy;
use super::git_dates::GitDates;
use super::ignores::Ignores;
use super::listing::{Bounds, Lister};
use super::places::Places;
use super::repository::Repository;
use super::spelling::Spellings;
use super::survey::Survey;
use super::{FileBytes, Hint, Unread, Watcher, names, read};
use crate::index_dir::resolve;
use crate::model::path;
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
    spellings: Spellings,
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
            spellings: Spellings::default(),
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
        let left = std::mem::replace(&mut self.places, Places::new(root));
        self.watcher.iter().for_each(|watcher| watcher.set_places(&self.places));
        self.unwatch(known.keys().map(|folder| left.locate(folder)).collect());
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
        self.spellings.forget();
        let mut survey = Survey { roots: self.roots(paths), ..Survey::default() };
        self.spellings.forget();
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
                .map(|(folder, ignores)| (self.lister(bounds).list(&folder, ignores), folder))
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
        let is_misspelt = |path| self.spellings.is_misspelt(self.root(), path);
        read::is_missing(&names::locate(self.root(), path))
            || path::ancestors(path).chain([path]).any(is_misspelt)
    }

    /// Whether a file at this path would be a document, by the folders that the last scan found.
    pub fn would_serve(&self, file: &str, bounds: Bounds) -> bool {
        let mut ignores = self.folders.get("").cloned().unwrap_or_default();
        for folder in path::ancestors(file) {
            if !self.lister(bounds).admits(folder, true, &ignores)
                || bounds.separate_folders.iter().any(|separate_folder| separate_folder == folder)
            {
                return false;
            }
            ignores = self.folders.get(folder).cloned().unwrap_or(ignores);
        }
        bounds.rules.serves_kind_of(file)
            && self.lister(bounds).admits(file, false, &ignores)
            && bounds.rules.exclude.find(file, false).is_none()
            && !file.split('/').any(is_conflict_copy)
    }

    /// For each path, itself or else the outermost folder on the way to it that is not known.
    /// Where that has another name on disk, the folder that holds it.
    fn roots<'a>(&self, paths: impl Iterator<Item = &'a str>) -> Vec<String> {
        let reach = |path: &'a str| {
            [""].into_iter()
                .chain(path::ancestors(path))
                .find(|folder| !self.folders.contains_key(*folder))
                .unwrap_or(path)
        };
        let widen = |path: &'a str| match self.spellings.is_misspelt(self.root(), path) {
            true => path::parent(path),
            false => path,
        };
        let all: BTreeSet<_> = paths.map(reach).map(widen).collect();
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
                self.lister(bounds).examine(
                    path.to_owned(),
                    kind,
                    || Ok(metadata),
                    &ignores,
                    survey,
                )
            }
            Err(error) => survey.fail(path.to_owned(), &error),
        }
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

    fn lister<'a>(&'a self, bounds: Bounds<'a>) -> Lister<'a> {
        Lister { places: &self.places, follows_links: self.follows_links, bounds }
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
