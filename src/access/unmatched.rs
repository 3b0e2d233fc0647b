//! Finding the patterns that name nothing. Such a pattern is mistyped, or its folder was renamed,
//! so what it was meant to hide lies open somewhere.

use std::collections::{BTreeSet, VecDeque};
use std::path::{Path, PathBuf};
use std::{fmt, fs};

use crate::config::{Pattern, Rules};
use crate::model::{Audience, path};

/// Remembers a file or folder that each pattern names, so that a later check is one `stat` each.
#[derive(Default)]
pub(crate) struct PatternCheck {
    follows_links: bool,
    source: Option<String>,
    /// In the order of [`required`]. `None` for a pattern that named nothing.
    examples: Vec<Option<PathBuf>>,
}

/// A pattern that must name something. It displays as the complaint that it does not.
pub(crate) struct Required<'a> {
    pattern: &'a Pattern,
    /// The folder that it is matched below.
    base: &'a str,
    /// Its tenant, and the role or group of its list. `None` for `exclude`.
    list: Option<(&'a str, &'a str)>,
}

impl PatternCheck {
    pub fn new(follows_links: bool) -> Self {
        Self { follows_links, ..Self::default() }
    }

    pub fn follow_links(&mut self, follows_links: bool) {
        self.follows_links = follows_links;
    }

    /// `changed` are the paths that may have come into being since the last check.
    pub fn unmatched<'a>(
        &mut self,
        root: &Path,
        rules: &'a Rules,
        changed: &[&str],
    ) -> Vec<Required<'a>> {
        if self.source != rules.source {
            (self.source, self.examples) = (rules.source.clone(), Vec::new());
        }
        let mut unmatched = Vec::new();
        for (index, required) in required(rules).enumerate() {
            let search = |start: &str| required.example_in(root, start, self.follows_links);
            let example = match self.examples.get(index) {
                Some(Some(known)) if known.symlink_metadata().is_ok() => continue,
                Some(None) => changed.iter().find_map(|start| search(start)),
                _ => search(""),
            };
            if example.is_none() {
                unmatched.push(required);
            }
            self.examples.resize(self.examples.len().max(index + 1), None);
            self.examples[index] = example;
        }
        unmatched
    }

    /// As written, those that named nothing at the last check.
    pub fn last_unmatched<'a>(&self, rules: &'a Rules) -> Vec<&'a str> {
        let unmatched = required(rules).zip(&self.examples).filter(|(_, found)| found.is_none());
        unmatched.map(|(required, _)| required.pattern.written.as_str()).collect()
    }
}

fn required(rules: &Rules) -> impl Iterator<Item = Required<'_>> {
    let of_tenants = rules.tenants.iter().flat_map(|(name, tenant)| {
        tenant.hiding_lists().flat_map(move |(reader, patterns)| {
            let (base, list) = (tenant.path.as_str(), Some((name.as_str(), reader)));
            patterns.iter().map(move |pattern| Required { pattern, base, list })
        })
    });
    let exclusions = rules.exclude.iter().map(|pattern| Required { pattern, base: "", list: None });
    exclusions.chain(of_tenants).filter(|required| !required.pattern.is_optional)
}

impl Required<'_> {
    /// Something at or below `start` that the pattern names. Level by level, since most patterns
    /// name something near the top.
    fn example_in(&self, root: &Path, start: &str, follows_links: bool) -> Option<PathBuf> {
        let start = if path::is_within(self.base, start) { self.base } else { start };
        let local = if start == self.base { "" } else { path::below(start, self.base)? };
        let place = root.join(start);
        if !local.is_empty() && place.exists() && self.pattern.names(local, place.is_dir()) {
            return Some(place);
        }
        let mut folders = VecDeque::from([(place, local.to_owned())]);
        let mut link_targets = BTreeSet::new();
        while let Some((place, folder)) = folders.pop_front() {
            for entry in fs::read_dir(place).into_iter().flatten().flatten() {
                let Ok(kind) = entry.file_type() else { continue };
                let name = entry.file_name();
                let local = path::join(&folder, &name.to_string_lossy());
                let is_folder = kind.is_dir() || kind.is_symlink() && entry.path().is_dir();
                if self.pattern.names(&local, is_folder) {
                    return Some(entry.path());
                }
                // What is in these holds no document, and would only match by chance.
                let is_foreign = name == ".git" || name == "node_modules";
                let mut is_new_target =
                    || entry.path().canonicalize().is_ok_and(|target| link_targets.insert(target));
                if is_folder && !is_foreign && (kind.is_dir() || follows_links && is_new_target()) {
                    folders.push_back((entry.path(), local));
                }
            }
        }
        None
    }
}

impl fmt::Display for Required<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let written = &self.pattern.written;
        let list = match self.list {
            None => "`exclude`".to_owned(),
            Some((tenant, Audience::STAFF)) => format!("`staff_only` of tenant {tenant}"),
            Some((tenant, group)) => format!("`only` of group {group} in tenant {tenant}"),
        };
        write!(
            f,
            "the pattern {written:?} in {list} names no file or folder, and until it does, no \
             document becomes visible to anyone new. Correct it, remove it, or write \
             {{ pattern = {written:?}, optional = true }}"
        )
    }
}
