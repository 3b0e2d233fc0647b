//! Listing one folder: which of its entries count, and why others are skipped.

use std::fs::{self, FileType, Metadata};
use std::io;

use rayon::prelude::*;

use super::conflicts::is_conflict_copy;
use super::ignores::{IGNORE_FILES, Ignores, is_left_out, names_ignore_file};
use super::places::Places;
use super::repository::{DOT_GIT, Repository};
use super::stat::Stat;
use super::survey::{Listed, Survey};
use super::{is_being_saved, names, placeholders};
use crate::config::{FILE_NAME, Rules, names_rules};
use crate::formats::may_be_document;
use crate::model::{Problem, path};

/// What limits a scan, beside the ignore files.
#[derive(Clone, Copy)]
pub struct Bounds<'a> {
    pub rules: &'a Rules,
    /// Folders that had rules of their own.
    pub separate_folders: &'a [String],
}

pub(super) struct Lister<'a> {
    pub places: &'a Places,
    pub follows_links: bool,
    pub bounds: Bounds<'a>,
}

impl Lister<'_> {
    /// One folder's entries, and what is ignored in it unless it is skipped.
    pub fn list(
        &self,
        folder: &str,
        mut ignores: Ignores,
    ) -> io::Result<(Survey, Option<Ignores>)> {
        let place = names::locate(&self.places.root, folder);
        let named = fs::read_dir(&place)?
            .map(|entry| entry.map(|entry| (names::to_text(&entry.file_name()), entry)));
        let entries = named.collect::<io::Result<Vec<_>>>()?;
        let has = |wanted: &str| entries.iter().any(|(name, _)| name == wanted);
        let has_rules = entries.iter().any(|(name, _)| names_rules(name));
        let mut found = Survey::default();
        if !folder.is_empty()
            && (has_rules
                || self
                    .bounds
                    .separate_folders
                    .iter()
                    .any(|separate_folder| separate_folder == folder))
        {
            let message = match has_rules {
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
            found.separate_folders.push(folder.to_owned());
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
        if entries.iter().any(|(name, _)| names_ignore_file(name)) {
            let is_unsettled = || IGNORE_FILES.iter().any(|name| is_being_saved(&place.join(name)));
            let was_unsettled = is_unsettled();
            ignores = ignores.with_files_in(&place)?;
            found.unsettled.extend((was_unsettled || is_unsettled()).then(|| folder.to_owned()));
        }
        let stubs = entries.iter().filter_map(|(name, _)| path::name_behind_stub(name));
        for path in stubs.filter(|name| !has(name)).map(|name| path::join(folder, name)) {
            if self.bounds.rules.serves_kind_of(&path) && self.admits(&path, false, &ignores) {
                found.skip(&path, placeholders::CAUSE);
                found.unreadable.push(path);
            }
        }
        let examine = |mut found: Survey, (name, entry): &(String, fs::DirEntry)| {
            match entry.file_type() {
                Ok(kind) => self.examine(
                    path::join(folder, name),
                    kind,
                    || entry.metadata(),
                    &ignores,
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

    /// Adds one entry to a survey, as a file, a folder or link to go into, or a problem.
    pub fn examine(
        &self,
        path: String,
        kind: FileType,
        metadata: impl FnOnce() -> io::Result<Metadata>,
        ignores: &Ignores,
        survey: &mut Survey,
    ) {
        let is_folder =
            kind.is_dir() || kind.is_symlink() && names::locate(&self.places.root, &path).is_dir();
        if !(is_folder || may_be_document(&path)) || !self.admits(&path, is_folder, ignores) {
            return;
        }
        if !is_folder && !self.bounds.rules.serves_kind_of(&path) {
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
            match Stat::of_entry(metadata, || self.places.locate(&path)) {
                Ok(stat) => survey.files.push(Listed {
                    path,
                    digest: stat.digest(),
                    size: stat.metadata.len(),
                }),
                Err(error) => survey.fail(path, &error),
            }
        }
    }

    /// What `exclude` names is admitted too, so that a copy of it can be known.
    pub fn admits(&self, path: &str, is_folder: bool, ignores: &Ignores) -> bool {
        !is_left_out(path::file_name(path))
            && self.bounds.rules.reaches(path)
            && !self.places.is_ignored_at_target(path, is_folder)
            && (ignores.is_empty()
                || !ignores.names(&names::locate(&self.places.root, path), is_folder))
    }
}
