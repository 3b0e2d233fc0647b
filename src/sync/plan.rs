//! Comparing the disk with the catalog cache, to find what must be read.

use std::collections::{BTreeMap, BTreeSet};
use std::path::Path;
use std::sync::Arc;

use foldhash::HashSet;
use jiff::Timestamp;
use rayon::prelude::*;

use super::CatalogCache;
use super::excluded::Exclusions;
use crate::access::{self, tenants};
use crate::config::{self, Reading, Rules};
use crate::folder::{Bounds, Hint, Listed, Scanner, is_being_saved};
use crate::formats::{Format, PARSER_VERSION};
use crate::index_dir::resolve;
use crate::model::{Document, DocumentKey, Presence, Problem, Tenant, Wait, path};
use crate::store::{Settings, Store};
use crate::{Error, Result};

/// Stands among the busy files while git is at work, so that the indexer looks again.
pub const GIT_LOCK: &str = ".git/index.lock";

/// Where to look, and why.
#[derive(Clone, Default)]
pub struct Work {
    /// `""` stands for the whole folder and its rules.
    pub paths: BTreeMap<String, Hint>,
    pub cause: Cause,
}

#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub enum Cause {
    Start,
    #[default]
    Events,
    /// An earlier attempt failed, or met a save that was under way.
    Retry,
    /// A check for what was never reported.
    Sweep,
}

/// What differs. It holds while the store stays as it was, and is carried out in rounds.
pub struct Plan {
    pub(super) work: Work,
    pub(super) rules: Arc<Rules>,
    pub(super) settings: Settings,
    /// Whether the settings are yet to be stored.
    pub(super) has_new_settings: bool,
    /// Files that are new or may have changed, in the order of their paths.
    pub(super) suspects: Vec<Listed>,
    pub(super) vanished: Vec<DocumentKey>,
    pub(super) unreadable: Vec<DocumentKey>,
    pub(super) excluded: Exclusions,
    /// Documents whose access must be decided again, since what they waited for has changed.
    pub(super) due: Vec<DocumentKey>,
    /// What kept documents from being published when the scan began.
    pub(super) wait: Option<Wait>,
    /// Whether the index is new.
    pub(super) is_first: bool,
    /// Whether new files have been matched with the documents that they continue.
    pub(super) is_matched: bool,
    /// Documents with a save that could not be read yet.
    pub(super) behind: HashSet<DocumentKey>,
    /// Files that wait for a conversion. They are among the busy ones.
    pub(super) converting: BTreeSet<String>,
    /// How many files there are of each format that the rules do not list.
    pub(super) unlisted: BTreeMap<Format, usize>,
    /// The paths that were looked at. `problems` replaces all earlier ones within them.
    pub roots: Vec<String>,
    pub problems: Vec<Problem>,
    /// Files to look at again soon, since a save was under way.
    pub busy: BTreeMap<String, Hint>,
}

impl Work {
    pub fn everything(cause: Cause) -> Self {
        Self { paths: BTreeMap::from([(String::new(), Hint::default())]), cause }
    }

    /// Adds paths that are left from before. What has been seen of them since is the newer news.
    pub fn include(&mut self, earlier: &BTreeMap<String, Hint>) {
        for (path, hint) in earlier {
            self.paths.entry(path.clone()).or_insert(*hint).was_saved |= hint.was_saved;
        }
    }

    pub(super) fn hint(&self, path: &str) -> Hint {
        self.paths.get(path).copied().unwrap_or_default()
    }

    pub fn is_everything(&self) -> bool {
        self.paths.contains_key("")
    }
}

impl Plan {
    pub fn new(
        work: &Work,
        store: &Store,
        cache: &CatalogCache,
        scanner: &mut Scanner,
    ) -> Result<Self> {
        let mut problems = Vec::new();
        let rules = match work.is_everything() {
            true => rules_to_apply(cache, scanner, &mut problems)?,
            false => cache.rules.clone(),
        };
        let has_new_rules = rules.source != cache.rules.source || cache.catalog.tenants.is_empty();
        let known_separate_folders = if has_new_rules { &[][..] } else { &cache.separate_folders };
        let changed: Vec<_> = work.paths.keys().map(String::as_str).collect();
        cache.pattern_check.lock().follow_links(scanner.follows_links);
        let wait = wait_before_publishing(scanner.root(), &rules, cache, &changed);
        if work.is_everything() && problems.is_empty() {
            problems.extend(unmatched_patterns(scanner.root(), &rules, cache));
        }
        let due = due(cache, wait);
        // They are about to gain readers, so their files are checked first.
        let due_files = due.iter().filter_map(|&key| cache.catalog.get(key));
        let due_paths = due_files.filter(|due| due.has_file()).map(|document| &*document.path);
        let mut survey = scanner.scan(
            changed.iter().copied().chain(due_paths),
            Bounds { rules: &rules, separate_folders: known_separate_folders },
            work.cause != Cause::Sweep,
        )?;
        let is_excluded = |path: &str, is_folder| rules.exclude.find(path, is_folder).is_some();
        let found = survey.problems.into_iter();
        problems.extend(found.filter(|problem| !is_excluded(&problem.path, true)));
        let (excluded, mut suspects) = match rules.exclude.is_empty() {
            true => (Vec::new(), survey.files),
            false => survey.files.into_par_iter().partition(|file| is_excluded(&file.path, false)),
        };
        let excluded = Exclusions::compare(excluded, &survey.roots, has_new_rules, store)?;

        let mut unlisted = BTreeMap::new();
        let included = survey.unlisted.iter().filter(|path| !is_excluded(path, false));
        for format in included.filter_map(|path| Format::of(path)) {
            *unlisted.entry(format).or_default() += 1;
        }

        let is_surveyed = |path: &str| survey.roots.iter().any(|root| path::is_within(path, root));
        let mut separate_folders: Vec<_> = known_separate_folders
            .iter()
            .filter(|separate_folder| !is_surveyed(separate_folder))
            .cloned()
            .chain(survey.separate_folders)
            .collect();
        separate_folders.sort();

        let tenants = if has_new_rules {
            tenants::under(&rules, &cache.rules, &cache.catalog.tenants).map_err(|message| {
                Error::Rules { path: scanner.root().join(config::FILE_NAME), message }
            })?
        } else {
            cache.catalog.tenants.clone()
        };
        let mut is_listed = vec![false; cache.catalog.next_key().0 as usize];
        suspects.retain(|file| {
            // Under new rules a file may belong to another tenant, where it is a new document.
            let stays = |document: &&Arc<Document>| {
                !has_new_rules
                    || Tenant::of(&tenants, &file.path)
                        .is_some_and(|tenant| tenant.key == document.tenant)
            };
            let Some(document) = cache.at(&file.path).filter(stays) else { return true };
            is_listed[document.key.0 as usize] = true;
            let is_unchanged =
                document.stamp.is_some_and(|stamp| stamp.digest == file.digest && !stamp.racy);
            !is_unchanged || document.is_live() && document.facts.parser_version < PARSER_VERSION
        });
        let new_files = suspects.iter().filter(|file| cache.at(&file.path).is_none());
        let folders: HashSet<_> = new_files.flat_map(|file| path::ancestors(&file.path)).collect();
        let is_cloning = |folder: &&str| access::may_bring_rules(&scanner.locate(folder));
        survey.unsettled.extend(folders.into_iter().filter(is_cloning).map(str::to_owned));
        // Half an ignore file lets in what the whole keeps out, and so does half a repository.
        let is_unsettled = |file: &Listed| {
            survey.unsettled.iter().any(|folder| path::below(&file.path, folder).is_some())
        };
        suspects.retain(|file| !is_unsettled(file) || cache.at(&file.path).is_some());
        suspects.sort_unstable_by(|a, b| a.path.cmp(&b.path));

        let known = survey.roots.iter().flat_map(|root| path::within(&cache.by_path, root));
        let (mut vanished, mut unreadable) = (Vec::new(), Vec::new());
        for (path, &key) in known.filter(|(_, key)| !is_listed[key.0 as usize]) {
            let is_unreadable =
                survey.unreadable.iter().any(|folder| path::is_within(path, folder));
            if !is_unreadable || is_excluded(path, false) {
                vanished.push(key);
            } else if cache
                .catalog
                .get(key)
                .is_some_and(|document| document.presence != Presence::Withheld)
            {
                unreadable.push(key);
            }
        }
        let mut plan = Self {
            work: work.clone(),
            has_new_settings: has_new_rules || separate_folders != cache.separate_folders,
            settings: Settings { rules: rules.source.clone(), separate_folders, tenants },
            rules,
            suspects,
            vanished,
            unreadable,
            excluded,
            due,
            wait,
            is_first: cache.catalog.tenants.is_empty(),
            is_matched: false,
            behind: HashSet::default(),
            converting: BTreeSet::new(),
            unlisted,
            roots: survey.roots,
            problems,
            busy: survey.unsettled.into_iter().map(|folder| (folder, Hint::default())).collect(),
        };
        if wait == Some(Wait::Git) {
            plan.retry_while_git_works(cache);
        }
        Ok(plan)
    }

    /// No event tells that git has finished.
    pub(super) fn retry_while_git_works(&mut self, cache: &CatalogCache) {
        if cache.catalog.waiting().next().is_some_and(|(wait, _)| wait == Wait::Git) {
            self.busy.insert(GIT_LOCK.to_owned(), Hint::default());
        }
    }

    pub fn is_done(&self) -> bool {
        !self.has_new_settings
            && self.suspects.is_empty()
            && self.vanished.is_empty()
            && self.unreadable.is_empty()
            && self.excluded.is_empty()
            && self.due.is_empty()
    }

    pub fn files_left(&self) -> usize {
        self.suspects.len()
    }

    pub fn bytes_left(&self) -> u64 {
        self.suspects.iter().map(|file| file.size).sum()
    }

    /// Whether the catalog cache's access may be wider than the folder's rules allow.
    pub fn changes_rules(&self, cache: &CatalogCache) -> bool {
        self.rules.source != cache.rules.source
    }

    /// The documents whose stored text may have been withdrawn.
    pub fn unchecked(&self, cache: &CatalogCache) -> HashSet<DocumentKey> {
        let paths = self.suspects.iter().map(|file| &file.path).chain(&self.converting);
        let suspected = paths.filter_map(|path| cache.by_path.get(path.as_str()));
        suspected
            .chain(&self.vanished)
            .chain(&self.unreadable)
            .chain(&self.behind)
            .copied()
            .collect()
    }
}

/// Why no document may become visible to anyone new just now. `changed` are the paths that may have
/// come into being since this was last asked.
pub(super) fn wait_before_publishing(
    root: &Path,
    rules: &Rules,
    cache: &CatalogCache,
    changed: &[&str],
) -> Option<Wait> {
    let for_rules = access::wait_for_rules(root, rules);
    let unmatched = cache.pattern_check.lock().unmatched(root, rules, changed);
    for_rules.or(unmatched.first().map(|_| Wait::Pattern))
}

/// As one problem, since one is kept for each path.
fn unmatched_patterns(root: &Path, rules: &Rules, cache: &CatalogCache) -> Option<Problem> {
    let unmatched = cache.pattern_check.lock().unmatched(root, rules, &[]);
    let messages: Vec<_> = unmatched.iter().map(ToString::to_string).collect();
    (!messages.is_empty()).then(|| Problem::new(config::FILE_NAME, messages.join("; ")))
}

/// The documents that wait for something other than `wait`, or for a date that has come.
fn due(cache: &CatalogCache, wait: Option<Wait>) -> Vec<DocumentKey> {
    let now = Timestamp::now();
    let due = cache.catalog.waiting().filter(|&(own, _)| match own {
        Wait::Date(date) => date <= now,
        own => Some(own) != wait,
    });
    due.map(|(_, key)| key).collect()
}

/// A running process keeps the last good rules when the file is broken.
fn rules_to_apply(
    cache: &CatalogCache,
    scanner: &Scanner,
    problems: &mut Vec<Problem>,
) -> Result<Arc<Rules>> {
    let root = scanner.root();
    config::refuse_enclosed(&resolve(root))?;
    let has_rules_to_keep = !cache.catalog.tenants.is_empty();
    let is_whole = || !(has_rules_to_keep && is_being_saved(&root.join(config::FILE_NAME)));
    let check =
        |new: &Rules, stored: &Rules| tenants::under(new, stored, &cache.catalog.tenants).map(drop);
    let Reading { rules, fault, .. } =
        cache.last_good.read(root, || Ok(cache.rules.clone()), is_whole, check)?;
    match fault {
        None => {}
        Some(Error::Rules { message, .. }) if has_rules_to_keep => problems.push(Problem::new(
            config::FILE_NAME,
            format!("the last good rules stay in force: {message}"),
        )),
        Some(error) => return Err(error),
    }
    Ok(rules)
}
