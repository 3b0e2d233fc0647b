//! Converting files on every core while the indexer goes on with others.
//!
//! This only prepares. The indexer still reads each file itself, and looks its conversion up by the
//! hash of the bytes that it found, so it never takes in a text that is out of date.

use std::collections::BTreeSet;
use std::path::PathBuf;
use std::sync::Arc;
use std::time::{Duration, Instant};

use foldhash::{HashMap, HashSet};
use parking_lot::{Condvar, Mutex, MutexGuard};

use crate::Result;
use crate::folder::{self, Hint, Listed, Scanner};
use crate::formats::Format;
use crate::formats::convert::{Fault, Outcome, convert};
use crate::model::TextHash;
use crate::store::{Conversion, Store};

pub struct Conversions {
    /// A command does, whereas a server has requests to answer.
    pub waits_for_all: bool,
    shared: Arc<Shared>,
}

#[derive(Default)]
struct Shared {
    state: Mutex<State>,
    job_done: Condvar,
}

#[derive(Default)]
struct State {
    /// By the files' paths.
    jobs: HashMap<String, Job>,
    queue: BTreeSet<Turn>,
    workers: usize,
    /// Those that the store does not have yet, by the hashes of their sources.
    fresh: HashMap<TextHash, Conversion>,
    /// Failures that say nothing about a file. The next process tries again.
    mishaps: HashMap<TextHash, String>,
}

struct Job {
    digest: u64,
    place: PathBuf,
    is_done: bool,
    /// Set if it has made a fresh conversion.
    source: Option<TextHash>,
}

/// What somebody has just saved comes first, and then the smallest.
#[derive(PartialEq, Eq, PartialOrd, Ord)]
struct Turn {
    is_backlog: bool,
    size: u64,
    path: String,
}

/// How long the indexer waits for conversions.
#[derive(Clone, Copy)]
pub struct Patience {
    pub in_all: Duration,
    pub for_the_next: Duration,
}

/// What a conversion is known by.
pub fn source_hash(format: Format, bytes: &[u8]) -> TextHash {
    let hash = blake3::Hasher::new_derive_key(format.name()).update(bytes).finalize();
    TextHash(*hash.as_bytes().first_chunk().expect("a hash is 32 bytes"))
}

impl Conversions {
    pub fn new() -> Self {
        Self { waits_for_all: true, shared: Arc::default() }
    }

    /// Starts on the files that are not under way as they are now, and returns their paths.
    /// `was_saved` tells which of them a request may be waiting for.
    pub fn start<'f>(
        &self,
        files: impl Iterator<Item = &'f Listed>,
        was_saved: impl Fn(&str) -> bool,
        scanner: &Scanner,
        store: &Arc<Store>,
    ) -> Vec<&'f str> {
        let mut state = self.shared.state.lock();
        let mut started = Vec::new();
        for Listed { path, digest, size, .. } in files {
            if state.jobs.get(path).is_none_or(|job| job.digest != *digest) {
                let (digest, place) = (*digest, scanner.locate(path));
                state
                    .jobs
                    .insert(path.clone(), Job { digest, place, is_done: false, source: None });
                state.queue.insert(Turn {
                    is_backlog: !was_saved(path),
                    size: *size,
                    path: path.clone(),
                });
                started.push(path.as_str());
            }
        }
        // While long conversions take every core, one more worker sees to the newcomers.
        let cores = rayon::current_num_threads();
        let extras = started.len().min((cores + 1).saturating_sub(state.workers));
        for _ in 0..extras {
            let (shared, store, is_extra) =
                (self.shared.clone(), store.clone(), state.workers == cores);
            state.workers += 1;
            std::thread::spawn(move || shared.work(&store, is_extra));
        }
        started
    }

    /// Without `patience`, until they are all done. `progress` hears how many are.
    pub fn wait_for(&self, paths: &[&str], patience: Option<Patience>, progress: &dyn Fn(usize)) {
        let (began, mut left) = (Instant::now(), paths.to_vec());
        let mut state = self.shared.state.lock();
        loop {
            left.retain(|path| state.jobs.get(*path).is_some_and(|job| !job.is_done));
            if left.is_empty() {
                return;
            }
            progress(paths.len() - left.len());
            let Some(Patience { in_all, for_the_next }) = patience else {
                self.shared.job_done.wait(&mut state);
                continue;
            };
            let deadline = (began + in_all).min(Instant::now() + for_the_next);
            if Instant::now() >= deadline
                || self.shared.job_done.wait_until(&mut state, deadline).timed_out()
            {
                return;
            }
        }
    }

    pub fn is_done(&self, path: &str) -> bool {
        self.shared.state.lock().jobs.get(path).is_none_or(|job| job.is_done)
    }

    pub fn find(&self, source: &TextHash, store: &Store) -> Option<Conversion> {
        store.conversion(source).ok().flatten().or_else(|| {
            let state = self.shared.state.lock();
            state.fresh.get(source).cloned().or_else(|| state.mishaps.get(source).cloned().map(Err))
        })
    }

    /// Stores the conversions of these files. The caller holds the writer's lock.
    pub fn store(&self, files: &[Listed], store: &Store) -> Result<()> {
        let state = self.shared.state.lock();
        let sources = files.iter().filter_map(|file| state.jobs.get(&file.path)?.source.as_ref());
        let mut fresh = sources.filter_map(|source| state.fresh.get_key_value(source)).peekable();
        if fresh.peek().is_some() { store.put_conversions(fresh) } else { Ok(()) }
    }

    /// Forgets every other file, and gives up those that have not begun.
    pub fn keep_only(&self, wanted: &BTreeSet<String>) {
        let State { jobs, queue, fresh, .. } = &mut *self.shared.state.lock();
        jobs.retain(|path, _| wanted.contains(path));
        queue.retain(|turn| wanted.contains(&turn.path));
        let sources: HashSet<_> = jobs.values().filter_map(|job| job.source).collect();
        fresh.retain(|source, _| sources.contains(source));
    }
}

impl Drop for Conversions {
    fn drop(&mut self) {
        self.keep_only(&BTreeSet::new());
    }
}

impl Shared {
    /// An extra worker leaves the backlog to the others, so that it is soon free again.
    fn work(&self, store: &Store, is_extra: bool) {
        let mut state = self.state.lock();
        while state
            .queue
            .first()
            .is_some_and(|turn| !(is_extra && turn.is_backlog && state.workers > 1))
        {
            let Some(Turn { path, .. }) = state.queue.pop_first() else { break };
            let Some(job) = state.jobs.get(&path).filter(|job| !job.is_done) else { continue };
            let (digest, place) = (job.digest, job.place.clone());
            let made = MutexGuard::unlocked(&mut state, || self.convert(&path, place, store));
            let State { jobs, fresh, mishaps, .. } = &mut *state;
            let Some(job) = jobs.get_mut(&path).filter(|job| job.digest == digest) else {
                continue;
            };
            job.is_done = true;
            match made {
                Some((source, Err(fault @ Fault::Unavailable(_)))) => {
                    mishaps.insert(source, fault.to_string());
                }
                Some((source, outcome)) => {
                    job.source = Some(source);
                    fresh.insert(source, outcome.map_err(|fault| fault.to_string()));
                }
                None => {}
            }
            self.job_done.notify_all();
        }
        state.workers -= 1;
    }

    /// `None` if the file needs no conversion, or cannot be read. The indexer will learn why.
    fn convert(&self, path: &str, place: PathBuf, store: &Store) -> Option<(TextHash, Outcome)> {
        let format = Format::to_convert(path)?;
        let patience = Instant::now() + Duration::from_millis(100);
        let bytes = folder::read(&place, path, Hint::default(), patience).ok()?.bytes;
        let source = source_hash(format, &bytes);
        let is_stored = matches!(store.conversion(&source), Ok(Some(_)));
        if is_stored || self.state.lock().mishaps.contains_key(&source) {
            return None;
        }
        let copy = self.state.lock().fresh.get(&source).cloned().and_then(|known| known.ok());
        Some((source, copy.map_or_else(|| convert(format, &bytes), Ok)))
    }
}
