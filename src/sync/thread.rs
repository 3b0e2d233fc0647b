//! The indexer's thread: it takes work from the queue, and publishes a view after each.

use std::panic::{AssertUnwindSafe, catch_unwind};
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};
use std::time::{Duration, Instant};

use tokio::sync::watch;

use super::indexer::Indexer;
use super::queue::{Next, SyncQueue, Ticket};
use super::view::View;
use super::{Cause, Work};
use crate::Error;
use crate::folder::{Coverage, Signal, Touch, Watcher};
use crate::search::Effort;
use crate::semantic::EmbeddingWorker;

/// Between scans for what was never reported, at least.
const SWEEP_INTERVAL: Duration = Duration::from_secs(30);
/// The same where events are known to be missing.
const POLL_INTERVAL: Duration = Duration::from_secs(2);
const RETRY_INTERVAL: Duration = Duration::from_millis(500);

pub struct IndexerThread {
    indexer: Indexer,
    embedding: Arc<EmbeddingWorker>,
    queue: Arc<SyncQueue>,
    watcher: Arc<Watcher>,
    has_overflowed: Arc<AtomicBool>,
    views: watch::Sender<Option<Arc<View>>>,
    next_sweep: Instant,
    /// Work that failed, and why.
    failed: Option<(Work, String)>,
}

impl IndexerThread {
    /// Starts the watcher and the thread. The thread ends when the queue is closed.
    pub fn start(
        mut indexer: Indexer,
        embedding: Arc<EmbeddingWorker>,
        queue: Arc<SyncQueue>,
        views: watch::Sender<Option<Arc<View>>>,
    ) -> Arc<Watcher> {
        let has_overflowed = Arc::new(AtomicBool::new(false));
        let hear = {
            let (queue, has_overflowed) = (queue.clone(), has_overflowed.clone());
            move |signal: Signal| {
                has_overflowed.fetch_or(signal.touch == Touch::Overflow, Ordering::Relaxed);
                queue.hear(signal);
            }
        };
        let watcher = Arc::new(Watcher::start(indexer.scanner.given(), &indexer.index_dir, hear));
        indexer.scanner.watch_with(watcher.clone());
        indexer.conversions.waits_for_all = false;
        let indexer_thread = Self {
            indexer,
            embedding,
            queue,
            watcher: watcher.clone(),
            has_overflowed,
            views,
            next_sweep: Instant::now() + SWEEP_INTERVAL,
            failed: None,
        };
        std::thread::spawn(move || indexer_thread.run());
        watcher
    }

    fn run(mut self) {
        loop {
            let is_unsettled = self.failed.is_some() || !self.indexer.busy.is_empty();
            let deadline = if is_unsettled {
                self.next_sweep.min(Instant::now() + RETRY_INTERVAL)
            } else {
                self.next_sweep
            };
            match self.queue.next(deadline) {
                Next::Work(work, ticket) => self.attend(work, Some(ticket)),
                Next::Timeout if deadline < self.next_sweep => {
                    self.attend(Work { cause: Cause::Retry, ..Work::default() }, None)
                }
                Next::Timeout => self.attend(Work::everything(Cause::Sweep), None),
                Next::Closed => return,
            }
        }
    }

    fn attend(&mut self, mut work: Work, ticket: Option<Ticket>) {
        let started = Instant::now();
        let failed_before = self.failed.take();
        if let Some((failed, _)) = &failed_before {
            work.include(&failed.paths);
            work.cause = if failed.cause == Cause::Start { Cause::Start } else { Cause::Retry };
        }
        work.include(&self.indexer.busy);
        let commits = self.indexer.commits;
        let sync = AssertUnwindSafe(|| {
            self.indexer.sync(&work, &|view| self.queue.publish_interim(view), &|_, _, _| {})
        });
        let outcome = catch_unwind(sync).unwrap_or_else(|_| {
            Err(Error::storage(self.indexer.index_dir.path(), "updating it failed unexpectedly"))
        });
        if self.has_overflowed.load(Ordering::Relaxed) {
            self.watcher.degrade(Coverage::Overflowed);
        }
        let view = Arc::new(self.indexer.view(outcome.as_ref().err()));
        self.embedding.follow(&view.rules, Some(view.corpus()));
        self.queue.publish(view.clone(), ticket);
        self.views.send_replace(Some(view));

        let is_idle_scan = ticket.is_none() && work.cause == Cause::Sweep;
        let found_unreported = is_idle_scan && self.indexer.commits > commits;
        if found_unreported && self.watcher.barrier() && !self.queue.has_work() {
            self.watcher.degrade(Coverage::Silent(
                "a scan has found changes that were never reported".to_owned(),
            ));
        }
        if work.is_everything() {
            self.schedule_sweep(if work.cause == Cause::Sweep {
                started.elapsed()
            } else {
                Duration::ZERO
            });
        }
        let effort = if is_idle_scan { Effort::Thorough } else { Effort::Quick };
        match outcome {
            // The segments stay as they are if this fails, and the next change tries again.
            Ok(()) => self.indexer.tidy(effort).unwrap_or_else(|error| tracing::warn!("{error}")),
            Err(error) => {
                let message = error.to_string();
                if failed_before.is_none_or(|(_, earlier)| earlier != message) {
                    tracing::error!("{message}");
                }
                self.failed = Some((work, message));
            }
        }
        // The allocator would keep what indexing has freed until its next busy spell.
        rayon::broadcast(|_| mimalloc::collect(true));
        mimalloc::collect(true);
    }

    /// Scanning takes a small share of the time, however large the folder is.
    fn schedule_sweep(&mut self, cost: Duration) {
        let interval = match self.watcher.coverage() {
            Coverage::Complete | Coverage::Overflowed => SWEEP_INTERVAL.max(cost * 300),
            Coverage::Silent(_) | Coverage::Partial(_) => POLL_INTERVAL.max(cost * 50),
        };
        self.next_sweep = Instant::now() + interval;
    }
}
