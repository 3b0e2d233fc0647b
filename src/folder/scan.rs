//! Listing the documents at and below some paths. One walk serves start-up, events and the periodic
//! scan.

use std::collections::BTreeMap;
use std::fs::{self, FileType, Metadata};
use std::io;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use rayon::prelude::*;

use super::ignores::{IGNORE_FILES, Ignores, is_left_out};
use super::{Watcher, is_being_saved, names, read};
use crate::config::{FILE_NAME, Rules};
use crate::model::{Problem, path};
use crate::{Error, Result};

pub struct Scanner {
    root: PathBuf,
    /// Every folder that is served, with what is ignored in it.
    folders: BTreeMap<String, Ignores>,
    watcher: Option<Arc<Watcher>>,
}

/// What limits a scan, beside the ignore files.
#[derive(Clone, Copy)]
pub struct Bounds<'a> {
    pub rules: &'a Rules,
    /// Folders that had rules of their own.
    pub fences: &'a [String],
}

#[derive(Default)]
pub struct Survey {
    /// The paths that were looked at, none inside another. What they hold and is not listed here is
    /// not there.
    pub roots: Vec<String>,
    pub files: Vec<Listed>,
    /// Paths whose content is unknown.
    pub unreadable: Vec<String>,
    pub fences: Vec<String>,
    /// Folders with an ignore file that is being saved.
    pub unsettled: Vec<String>,
    pub problems: Vec<Problem>,
    /// Folders that are still to be listed, with what is ignored around them.
    queue: Vec<(String, Ignores)>,
}

#[derive(Clone)]
pub struct Listed {
    pub path: String,
    pub digest: u64,
    pub size: u64,
}

impl Scanner {
    pub fn new(root: PathBuf) -> Self {
        Self { root, folders: BTreeMap::new(), watcher: None }
    }

    /// From now on, each folder is watched before it is listed, so that no save falls between the
    /// two.
    pub fn watch_with(&mut self, watcher: Arc<Watcher>) {
        self.folders.clear();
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
        let mut watched = BTreeMap::new();
        for root in survey.roots.clone() {
            let known: Vec<_> =
                path::within(&self.folders, &root).map(|(folder, _)| folder.clone()).collect();
            watched.extend(known.iter().filter_map(|folder| self.folders.remove_entry(folder)));
            self.enter(&root, bounds, &mut survey)?;
        }
        if may_be_replaced {
            self.unwatch(std::mem::take(&mut watched).keys());
        }
        while !survey.queue.is_empty() {
            let level = std::mem::take(&mut survey.queue);
            let unwatched = level
                .iter()
                .map(|(folder, _)| folder)
                .filter(|folder| watched.remove(*folder).is_none());
            let places: Vec<_> =
                unwatched.map(|folder| names::locate(&self.root, folder)).collect();
            self.watcher.iter().for_each(|watcher| watcher.watch(&places));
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
                        return Err(Error::Folder { path: self.root.clone(), source });
                    }
                    Err(error) => survey.fail(folder, &error),
                }
            }
        }
        self.unwatch(watched.keys());
        Ok(survey)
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
        path::is_markdown(file) && self.admits(file, false, &ignores, bounds)
    }

    /// For each path, itself or else the outermost folder on the way to it that is not known.
    fn roots<'a>(&self, paths: impl Iterator<Item = &'a str>) -> Vec<String> {
        let reach = |path: &'a str| {
            [""].into_iter()
                .chain(path::ancestors(path))
                .find(|folder| !self.folders.contains_key(*folder))
                .unwrap_or(path)
        };
        let all: std::collections::BTreeSet<_> = paths.map(reach).collect();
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
            let (ignores, sources) = Ignores::around(&self.root)
                .map_err(|source| Error::Folder { path: self.root.clone(), source })?;
            self.watcher.iter().for_each(|watcher| watcher.watch(&sources));
            survey.queue.push((String::new(), ignores));
            return Ok(());
        }
        let ignores = self.folders.get(path::parent(root)).cloned().unwrap_or_default();
        match fs::symlink_metadata(names::locate(&self.root, root)) {
            Ok(metadata) => self.examine(
                root.to_owned(),
                metadata.file_type(),
                || Ok(metadata),
                &ignores,
                bounds,
                survey,
            ),
            Err(error) => survey.fail(root.to_owned(), &error),
        }
        Ok(())
    }

    /// One folder's entries, and what is ignored in it unless it is skipped.
    fn list(
        &self,
        folder: &str,
        mut ignores: Ignores,
        bounds: Bounds,
    ) -> io::Result<(Survey, Option<Ignores>)> {
        let place = names::locate(&self.root, folder);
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
            kind.is_dir() || kind.is_symlink() && names::locate(&self.root, &path).is_dir();
        if !(is_folder || path::is_markdown(&path))
            || !self.admits(&path, is_folder, ignores, bounds)
        {
            return;
        }
        if kind.is_dir() {
            survey.queue.push((path, ignores.clone()));
        } else if kind.is_symlink() {
            survey.problems.push(Problem::new(
                path,
                "skipped, because it is a symbolic link. Put the file or folder itself here",
            ));
        } else if !kind.is_file() {
            survey.problems.push(Problem::new(
                path,
                "skipped, because it is not a regular file. Remove or rename it",
            ));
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
            && (ignores.is_empty() || !ignores.names(&names::locate(&self.root, path), is_folder))
    }

    fn unwatch<'a>(&self, folders: impl Iterator<Item = &'a String>) {
        if let Some(watcher) = &self.watcher {
            watcher.unwatch(
                &folders.map(|folder| names::locate(&self.root, folder)).collect::<Vec<_>>(),
            );
        }
    }

    pub fn root(&self) -> &Path {
        &self.root
    }
}

impl Survey {
    fn absorb(&mut self, other: Survey) {
        self.files.extend(other.files);
        self.unreadable.extend(other.unreadable);
        self.fences.extend(other.fences);
        self.unsettled.extend(other.unsettled);
        self.problems.extend(other.problems);
        self.queue.extend(other.queue);
    }

    fn fail(&mut self, path: String, error: &io::Error) {
        if !matches!(error.kind(), io::ErrorKind::NotFound | io::ErrorKind::NotADirectory) {
            self.problems.push(Problem::new(
                &path,
                format!("it is unreadable: {error}. Check its permissions"),
            ));
            self.unreadable.push(path);
        }
    }
}
