//! The one procedure that brings the store and the search index in line with the folder.

use std::collections::{BTreeMap, BTreeSet};
use std::sync::Arc;

use super::conversions::Conversions;
use super::handover::Handover;
use super::plan::GIT_LOCK;
use super::view::{UNFINISHED, Unchecked, View};
use super::{CatalogCache, Cause, Plan, Work};
use crate::folder::{Hint, Scanner};
use crate::formats::Format;
use crate::index_dir::{IndexDir, Lock};
use crate::model::{Problem, path};
use crate::model::{Progress, Stage};
use crate::search::{Effort, SearchIndex};
use crate::store::Store;
use crate::{Error, Result, access, config};

const FOLDER_FAILED: &str = "The docs folder cannot be read just now, so no documents are served. \
    Tell the server's operator.";
const INDEX_FAILED: &str = "The index cannot be updated just now, so documents that have changed \
    are missing. Tell the server's operator.";

pub struct Indexer {
    pub index_dir: IndexDir,
    pub store: Store,
    /// For the requests that are answered from this store's views.
    readers: Arc<Store>,
    pub cache: CatalogCache,
    pub scanner: Scanner,
    pub search: SearchIndex,
    /// What the scans found wrong, by path.
    problems: BTreeMap<String, String>,
    /// Files that were being saved when they were last looked at.
    pub busy: BTreeMap<String, Hint>,
    pub(super) conversions: Conversions,
    /// Those of the busy files that wait for a conversion.
    converting: Arc<BTreeSet<String>>,
    /// How many files the last whole scan found of each format that the rules do not list.
    pub unlisted: BTreeMap<Format, usize>,
    /// How many commits this process has made.
    pub commits: u64,
    unchecked: Unchecked,
    /// From a store that has been replaced. Nothing is served until the new one has it.
    handover: Option<Handover>,
    /// Held so that all processes on this index agree on whether to follow symbolic links.
    _links: Option<Lock>,
}

impl Indexer {
    pub fn new(index_dir: IndexDir, store: Store, scanner: Scanner) -> Result<Self> {
        let search = SearchIndex::new(index_dir.search());
        let (problems, busy, converting, unlisted) = Default::default();
        Ok(Self {
            _links: index_dir.agree_on_links(scanner.follows_links)?,
            index_dir,
            readers: Arc::new(store.pool()?),
            store,
            cache: CatalogCache::default(),
            scanner,
            search,
            problems,
            busy,
            conversions: Conversions::new(),
            converting,
            unlisted,
            commits: 0,
            unchecked: Unchecked::All,
            handover: None,
        })
    }

    /// `interim` gets what can be served while this is under way, should it take too long to wait
    /// for.
    pub fn sync(&mut self, work: &Work, interim: &dyn Fn(View), progress: Progress) -> Result<()> {
        self.unchecked = Unchecked::All;
        let mut afresh = self.scanner.find_root().then(|| Work::everything(Cause::Events));
        if self.store.is_replaced() {
            self.reopen()?;
            afresh = Some(Work::everything(Cause::Start));
        }
        let work = afresh.as_ref().unwrap_or(work);
        self.scanner.use_git_dates(self.store.sequence()? == 0);
        let Self { store, cache, scanner, search, .. } = self;
        let (plan, ()) = rayon::join(
            || cache.refresh(store).and_then(|_| Plan::new(work, store, cache, scanner)),
            || search.refresh(),
        );
        let mut plan = self.with_conversions(plan?, progress);
        while !(plan.is_done()
            && self.handover.is_none()
            && self.search.is_current(&self.cache.catalog))
        {
            interim(self.view_with(Some(UNFINISHED)));
            let _writing = self.index_dir.lock_for_writing()?;
            self.store.refuse_if_replaced()?;
            self.store.refuse_if_given_away(self.scanner.given())?;
            if self.store.sequence()? != self.cache.catalog.sequence {
                self.unchecked = Unchecked::All;
                self.cache.refresh(&self.store)?;
                plan = Plan::new(work, &self.store, &self.cache, &mut self.scanner)?;
                plan = self.with_conversions(plan, progress);
            }
            if !plan.is_done() {
                self.run_round(&mut plan, progress)?;
                self.note(&plan);
            }
            if let Some(handover) = self.handover.as_ref().filter(|_| plan.is_done()) {
                handover.give_to(&self.store, &mut self.cache, self.scanner.root())?;
                self.handover = None;
                self.note(&plan);
            }
            if !self.search.is_current(&self.cache.catalog) {
                self.update_search(progress)?;
            }
        }
        self.scanner.use_git_dates(false);
        self.keep_findings(plan);
        Ok(())
    }

    /// Commits the next part of a plan. Its texts are indexed while they are in memory.
    fn run_round(&mut self, plan: &mut Plan, progress: Progress) -> Result<()> {
        let (total, done) = (plan.files_left(), std::cell::Cell::new(0));
        let advance = || progress(Stage::Reading, done.replace(done.get() + 1) + 1, total);
        let before = self.cache.catalog.sequence;
        let Self { scanner, store, conversions, cache, search, .. } = self;
        search.update_during(plan.bytes_left(), |feed| {
            plan.run_round(scanner, store, conversions, cache, feed, &advance)?;
            // If it fails, the log keeps all that it has, and the next commit tries again.
            store.checkpoint_if_due().unwrap_or_else(|error| tracing::warn!("{error}"));
            Ok(cache.catalog.clone())
        })?;
        self.commits += self.cache.catalog.sequence - before;
        Ok(())
    }

    fn with_conversions(&mut self, mut plan: Plan, progress: Progress) -> Plan {
        plan.convert(&self.conversions, &self.scanner, &self.readers, progress);
        plan.set_aside_unconverted(&self.conversions, &self.cache);
        self.note(&plan);
        plan
    }

    /// Moves on to the store that has taken this one's place, or to a new one. It is checked as at
    /// a start.
    fn reopen(&mut self) -> Result<()> {
        let (folder, root) = (self.scanner.given(), self.scanner.root());
        std::fs::read_dir(root)
            .map_err(|source| Error::Folder { path: folder.to_owned(), source })?;
        // A new store would not know that there were rules, should they have vanished too.
        config::load(root, &self.cache.rules)?;
        self.index_dir.create(folder)?;
        let store = Store::open(&self.index_dir, folder)?;
        store.claim(folder, None)?;
        access::starting_rules(root, &store)?;
        self._links = self.index_dir.agree_on_links(self.scanner.follows_links)?;
        self.handover.get_or_insert_with(|| Handover::of(&self.store, &self.cache));
        (self.readers, self.store) = (Arc::new(store.pool()?), store);
        self.cache = CatalogCache { last_good: self.cache.last_good.clone(), ..Default::default() };
        self.search = SearchIndex::new(self.index_dir.search());
        tracing::info!("the index was removed or replaced, and has been opened anew");
        Ok(())
    }

    /// The caller holds the writer's lock.
    pub fn update_search(&mut self, progress: Progress) -> Result<()> {
        let texts = |document: &_| self.store.current_text(document);
        let progress = |done, total| progress(Stage::Indexing, done, total);
        self.search.update(&self.cache.catalog, &texts, &progress)
    }

    /// Compacts the store and merges segments. No answer needs either, so a server does it afterwards.
    pub fn tidy(&mut self, effort: Effort) -> Result<()> {
        let catalog = &self.cache.catalog;
        let needs_compacting = self.store.needs_compacting()?;
        if !needs_compacting && !self.search.needs_merging(catalog, effort) {
            return Ok(());
        }
        let _writing = self.index_dir.lock_for_writing()?;
        self.store.refuse_if_replaced()?;
        // A process that has committed since then does it itself.
        if self.store.sequence()? != catalog.sequence {
            return Ok(());
        }
        if needs_compacting {
            self.store.compact(catalog).unwrap_or_else(|error| tracing::warn!("{error}"));
        }
        self.search.merge(catalog, &|document| self.store.current_text(document), effort)
    }

    /// What can be served after a sync that ended so.
    pub fn view(&self, failure: Option<&Error>) -> View {
        self.view_with(failure.map(|error| match error {
            Error::Folder { .. } | Error::Rules { .. } => FOLDER_FAILED,
            _ => INDEX_FAILED,
        }))
    }

    fn view_with(&self, notice: Option<&'static str>) -> View {
        let CatalogCache { catalog, rules, .. } = &self.cache;
        const BUSY: &str =
            "a program is writing it, or the rules for it. It is read when that is done";
        let busy = self.busy.keys().filter(|path| *path != GIT_LOCK).map(|path| {
            match self.converting.contains(path) {
                true => {
                    Problem::new(path, "it is being converted, and is served when that is done")
                }
                false => Problem::new(path, BUSY),
            }
        });
        let found = self.problems.iter().map(|(path, message)| Problem::new(path, message));
        View {
            store: Some(self.readers.clone()),
            catalog: catalog.clone(),
            rules: rules.clone(),
            snapshot: self.search.snapshot().clone(),
            unchecked: self.unchecked.clone(),
            notice,
            findings: found.chain(busy).collect(),
            converting: self.converting.clone(),
            derived: Default::default(),
        }
    }

    fn note(&mut self, plan: &Plan) {
        self.unchecked = if plan.changes_rules(&self.cache) || self.handover.is_some() {
            Unchecked::All
        } else {
            Unchecked::Some(plan.unchecked(&self.cache))
        };
    }

    fn keep_findings(&mut self, plan: Plan) {
        let outdated: Vec<_> = plan
            .roots
            .iter()
            .flat_map(|root| path::within(&self.problems, root))
            .map(|(path, _)| path.clone())
            .collect();
        let earlier: BTreeMap<_, _> =
            outdated.iter().filter_map(|path| self.problems.remove_entry(path)).collect();
        for Problem { path, message } in plan.problems {
            // A host shows a server's stderr, and nobody runs `status` after each save of the
            // rules.
            if path == config::FILE_NAME && earlier.get(&path) != Some(&message) {
                tracing::warn!("{path}: {message}");
            }
            self.problems.insert(path, message);
        }
        self.conversions.keep_only(&plan.converting);
        (self.busy, self.converting) = (plan.busy, plan.converting.into());
        if plan.work.is_everything() {
            self.unlisted = plan.unlisted;
        }
    }
}
