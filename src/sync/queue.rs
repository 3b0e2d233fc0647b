//! Where the watcher leaves work for the indexer's thread, and requests wait for it to be done.

use std::collections::BTreeMap;
use std::sync::Arc;
use std::time::{Duration, Instant};

use parking_lot::{Condvar, Mutex};

use super::view::View;
use super::{Cause, Work};
use crate::folder::{Hint, Signal, Touch};
use crate::model::{Document, path};

/// With nobody waiting, a burst of events is let finish: it has ended after this long a pause.
const QUIET: Duration = Duration::from_millis(20);
const LONGEST_BURST: Duration = Duration::from_millis(500);
/// Some editors remove a file before they write it anew.
const REMOVAL_GRACE: Duration = Duration::from_millis(25);
/// After this, requests are answered from what has been checked.
const LONGEST_WAIT: Duration = Duration::from_secs(20);

pub struct SyncQueue {
    state: Mutex<State>,
    work_arrived: Condvar,
    view_published: Condvar,
}

/// Numbers the reported changes. A request waits until those up to its ticket are indexed.
pub type Ticket = u64;

struct State {
    /// Not yet taken by the indexer.
    pending: Option<Pending>,
    /// Taken, and not yet reflected in `interim`.
    taken: BTreeMap<String, Hint>,
    noted: Ticket,
    served: Ticket,
    /// Since when `served` has been behind.
    behind_since: Instant,
    waiting: usize,
    view: Arc<View>,
    interim: Option<Arc<View>>,
    has_answered_early: bool,
    is_closed: bool,
}

struct Pending {
    work: Work,
    first: Instant,
    last: Instant,
    not_before: Instant,
}

/// Why the indexer woke.
pub enum Next {
    Work(Work, Ticket),
    Timeout,
    Closed,
}

impl SyncQueue {
    /// Starts out owing the first scan.
    pub fn new() -> Self {
        let now = Instant::now();
        let pending = Some(Pending {
            work: Work::everything(Cause::Start),
            first: now - LONGEST_BURST,
            last: now,
            not_before: now,
        });
        let state = State {
            pending,
            taken: BTreeMap::new(),
            noted: 1,
            served: 0,
            behind_since: now,
            waiting: 0,
            view: Arc::default(),
            interim: None,
            has_answered_early: false,
            is_closed: false,
        };
        Self {
            state: Mutex::new(state),
            work_arrived: Condvar::new(),
            view_published: Condvar::new(),
        }
    }

    pub fn hear(&self, Signal { path, touch }: Signal) {
        self.note(Cause::Events, |pending| {
            let hint = pending.work.paths.entry(path).or_default();
            match touch {
                Touch::Written => hint.is_open = true,
                Touch::Saved => *hint = Hint { was_saved: true, ..Hint::default() },
                Touch::Removed => {
                    hint.is_open = false;
                    pending.not_before = pending.not_before.max(pending.last + REMOVAL_GRACE);
                }
                Touch::IgnoreFileRemoved => pending.not_before = pending.last + LONGEST_BURST,
                Touch::Other | Touch::Overflow => {}
            }
        });
    }

    /// Asks for a look at some paths. With none, the indexer still takes in what other processes
    /// have stored.
    pub fn ask(&self, cause: Cause, paths: impl IntoIterator<Item = String>) {
        self.note(cause, |pending| {
            pending.work.include(&paths.into_iter().map(|path| (path, Hint::default())).collect())
        });
    }

    fn note(&self, cause: Cause, add: impl FnOnce(&mut Pending)) {
        let now = Instant::now();
        let mut state = self.state.lock();
        if state.noted == state.served {
            state.behind_since = now;
        }
        state.noted += 1;
        let is_first = state.pending.is_none();
        let pending = state.pending.get_or_insert_with(|| Pending {
            work: Work { paths: BTreeMap::new(), cause },
            first: now,
            last: now,
            not_before: now,
        });
        if cause == Cause::Events && pending.work.cause != Cause::Start {
            pending.work.cause = cause;
        }
        pending.last = now;
        add(pending);
        if is_first {
            self.work_arrived.notify_one();
        }
    }

    pub fn next(&self, deadline: Instant) -> Next {
        let mut state = self.state.lock();
        while !state.is_closed {
            let due =
                state.pending.as_ref().map_or(deadline, |pending| pending.due(state.waiting > 0));
            if Instant::now() < due {
                self.work_arrived.wait_until(&mut state, due);
                continue;
            }
            let Some(Pending { work, .. }) = state.pending.take() else { return Next::Timeout };
            state.taken = work.paths.clone();
            return Next::Work(work, state.noted);
        }
        Next::Closed
    }

    /// Whether anything has been noted that the indexer has not taken.
    pub fn has_work(&self) -> bool {
        self.state.lock().pending.is_some()
    }

    pub fn publish_interim(&self, view: View) {
        let mut state = self.state.lock();
        state.taken.clear();
        state.interim = Some(Arc::new(view));
    }

    pub fn publish(&self, view: Arc<View>, ticket: Option<Ticket>) {
        let mut state = self.state.lock();
        state.served = ticket.unwrap_or(state.served);
        state.behind_since = Instant::now();
        state.taken.clear();
        let outdated = (std::mem::replace(&mut state.view, view), state.interim.take());
        drop(state);
        self.view_published.notify_all();
        // Freeing a view takes a while, and nobody should wait for it.
        drop(outdated);
    }

    /// The last view, if it reflects everything noted so far.
    pub fn current_view(&self) -> Option<Arc<View>> {
        let state = self.state.lock();
        (state.served == state.noted).then(|| state.view.clone())
    }

    /// A view that reflects everything noted so far or, if that takes too long, leaves it out.
    pub fn view(&self) -> Arc<View> {
        let mut state = self.state.lock();
        let ticket = state.noted;
        let deadline = state.behind_since + LONGEST_WAIT;
        while state.served < ticket {
            if state.is_closed || Instant::now() >= deadline {
                state.has_answered_early = true;
                return Arc::new(state.partial_view());
            }
            state.waiting += 1;
            self.work_arrived.notify_one();
            self.view_published.wait_until(&mut state, deadline);
            state.waiting -= 1;
        }
        state.view.clone()
    }

    /// Whether a request has had to do with a partial view.
    pub fn has_answered_early(&self) -> bool {
        self.state.lock().has_answered_early
    }

    pub fn close(&self) {
        self.state.lock().is_closed = true;
        self.work_arrived.notify_all();
        self.view_published.notify_all();
    }
}

impl Pending {
    fn due(&self, is_awaited: bool) -> Instant {
        let settled = if is_awaited { self.first } else { self.last + QUIET };
        settled.max(self.not_before).min(self.first + LONGEST_BURST)
    }
}

impl State {
    fn partial_view(&self) -> View {
        let is_noted = |path: &str| {
            self.taken.contains_key(path)
                || self
                    .pending
                    .as_ref()
                    .is_some_and(|pending| pending.work.paths.contains_key(path))
        };
        let is_doubted = |document: &Document| {
            ["", &*document.path].into_iter().chain(path::ancestors(&document.path)).any(is_noted)
        };
        self.interim.as_ref().unwrap_or(&self.view).doubting(is_doubted)
    }
}
