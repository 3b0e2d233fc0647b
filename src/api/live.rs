//! A library that follows its folder, and has a fresh view for each request.

use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::sync::atomic::{AtomicU64, Ordering};

use parking_lot::Mutex;
use tokio::sync::watch;

use super::Shelf;
use super::shelf::ReadContext;
use crate::Result;
use crate::access::Caller;
use crate::config::{self, Credentials, Rules};
use crate::folder::{self, Watcher};
use crate::index_dir::FileId;
use crate::sync::{Cause, Indexer, IndexerThread, SyncQueue, View};

/// A library that follows its folder on threads of its own, until it is dropped. Any number of
/// threads may ask it for shelves.
pub struct LiveLibrary {
    context: ReadContext,
    /// For admitting callers until the store has rules.
    starting_rules: Rules,
    queue: Arc<SyncQueue>,
    watcher: Arc<Watcher>,
    views: watch::Receiver<Option<Arc<View>>>,
    database: PathBuf,
    root_state: Mutex<RootState>,
    /// Counts the runs of [`Self::flush_events`].
    flushes_begun: AtomicU64,
}

impl LiveLibrary {
    pub(super) fn start(indexer: Indexer, context: ReadContext, starting_rules: Rules) -> Self {
        let (queue, database) = (Arc::new(SyncQueue::new()), indexer.index_dir.database());
        let root_state = Mutex::new(RootState::of(&context.root, &database));
        let (sender, views) = watch::channel(None);
        let watcher =
            IndexerThread::start(indexer, context.embedding.clone(), queue.clone(), sender);
        Self {
            context,
            starting_rules,
            queue,
            watcher,
            views,
            database,
            root_state,
            flushes_begun: AtomicU64::new(0),
        }
    }

    /// Fails unless the rules as of now give these credentials exactly one tenant. Blocks while
    /// earlier saves are taken in.
    pub fn admit(&self, credentials: Credentials) -> Result<Caller> {
        let view = self.fresh_view();
        let is_empty = view.catalog.tenants.is_empty();
        Caller::admitted(if is_empty { &self.starting_rules } else { &view.rules }, credentials)
    }

    /// The caller's documents as of now. Blocks while earlier saves are taken in.
    pub fn shelf<'a>(&'a self, caller: &'a Caller) -> Shelf<'a> {
        Shelf::new(&self.context, self.fresh_view(), caller, Some(&self.queue))
    }

    /// The same, unless there is something to wait for.
    pub(crate) fn ready_shelf<'a>(&'a self, caller: &'a Caller) -> Option<Shelf<'a>> {
        // There is always a scan to wait for then, and asking here too would make it two.
        if self.watcher.needs_scans() || self.context.embedding.is_loading() {
            return None;
        }
        self.flush_events();
        let view = self.queue.current_view().filter(|view| !self.is_behind_store(view))?;
        Some(Shelf::new(&self.context, view, caller, Some(&self.queue)))
    }

    fn fresh_view(&self) -> Arc<View> {
        self.flush_events();
        let view = self.queue.view();
        if !self.is_behind_store(&view) {
            return view;
        }
        self.queue.ask(Cause::Retry, []);
        self.queue.view()
    }

    /// Makes sure that the queue knows of every change so far.
    fn flush_events(&self) {
        let everything = || [String::new()];
        let begun_on_arrival = self.flushes_begun.load(Ordering::SeqCst);
        let mut known_state = self.root_state.lock();
        // A run that began while this request waited for the lock has done its work too.
        if self.flushes_begun.load(Ordering::SeqCst) != begun_on_arrival {
            return;
        }
        self.flushes_begun.fetch_add(1, Ordering::SeqCst);
        let root_state = RootState::of(&self.context.root, &self.database);
        if std::mem::replace(&mut *known_state, root_state) != root_state {
            self.queue.ask(Cause::Events, everything());
        }
        if self.watcher.needs_scans() || !self.watcher.barrier() {
            self.queue.ask(Cause::Sweep, everything());
        }
    }

    /// Another process may have found what no event told this one.
    fn is_behind_store(&self, view: &View) -> bool {
        let store = view.store.as_ref().filter(|_| view.notice.is_none());
        store.is_some_and(|store| store.sequence().is_ok_and(|now| now != view.catalog.sequence))
    }

    /// Whether the first scan is over, and the last one succeeded.
    pub(crate) fn is_ready(&self) -> bool {
        self.views.borrow().as_ref().is_some_and(|view| view.notice.is_none())
    }

    /// `None` until the first scan is over.
    pub(super) fn views(&self) -> watch::Receiver<Option<Arc<View>>> {
        self.views.clone()
    }

    pub(super) fn has_answered_early(&self) -> bool {
        self.queue.has_answered_early()
    }

    pub(super) fn shelf_of<'a>(&'a self, view: Arc<View>, caller: &'a Caller) -> Shelf<'a> {
        Shelf::new(&self.context, view, caller, None)
    }

    /// For a process that is about to exit: freeing every document one by one would only delay it.
    pub(crate) fn abandon(self: Arc<Self>) {
        self.close();
        std::mem::forget(self);
    }

    /// Releases the requests that wait. A write under way is safe to cut short.
    fn close(&self) {
        self.queue.close();
        self.context.embedding.close();
        self.watcher.retire();
    }
}

impl Drop for LiveLibrary {
    fn drop(&mut self) {
        self.close();
    }
}

/// Changes with what no event tells of: a folder mounted or moved into the root's place, rules
/// behind a link, and an index that is removed or replaced.
#[derive(Clone, Copy, PartialEq)]
struct RootState {
    root: Option<FileId>,
    rules: Option<u64>,
    database: Option<FileId>,
}

impl RootState {
    fn of(root: &Path, database: &Path) -> Self {
        Self {
            root: FileId::of(root),
            rules: folder::digest_behind(&root.join(config::FILE_NAME)),
            database: FileId::of(database),
        }
    }
}
