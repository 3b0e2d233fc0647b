//! File-system events, as hints of where to look, and a barrier that waits for those still on their
//! way.

use std::collections::{BTreeMap, BTreeSet};
use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::sync::mpsc::{Receiver, channel};
use std::time::Duration;

use notify::event::{AccessKind, AccessMode, CreateKind, ModifyKind, RenameMode};
use notify::{
    Config, ErrorKind, Event, EventKind, EventKindMask, PathOp, RecommendedWatcher, RecursiveMode,
    Watcher as _,
};
use parking_lot::{Mutex, RwLock};

use super::coverage::{Coverage, silent_file_system};
use super::ignores::{is_left_out, names_ignore_file};
use super::lease::is_being_saved;
use super::marker::Marker;
use super::names;
use super::places::Places;
use super::repository::{self, DOT_GIT};
use crate::config::names_rules;
use crate::formats::may_be_document;
use crate::index_dir::{FileId, IndexDir, resolve};
use crate::model::path;

/// Only inotify reports that a file was closed, and needs a watch for each folder.
const HAS_INOTIFY: bool = cfg!(target_os = "linux");
/// How many markers must pass, one after the other, before all earlier events have. Windows holds
/// a folder's events back while it delivers earlier ones, so they may arrive behind the first.
/// macOS promises no order at all.
const MARKERS_TO_PASS: Option<usize> = if HAS_INOTIFY {
    Some(1)
} else if cfg!(windows) {
    Some(2)
} else {
    None
};
const CLOSE: EventKind = EventKind::Access(AccessKind::Close(AccessMode::Write));
const BARRIER_TIMEOUT: Duration = Duration::from_secs(1);

pub struct Signal {
    /// Below the docs folder.
    pub path: String,
    pub touch: Touch,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Touch {
    Written,
    Saved,
    /// A file went, perhaps as the first step of a save.
    Removed,
    /// An ignore file went. It may be being rewritten, so what it named is not read at once.
    IgnoreFileRemoved,
    Other,
    /// Events were lost.
    Overflow,
}

pub struct Watcher {
    places: Arc<RwLock<Places>>,
    index_dir: IndexDir,
    events: Mutex<Option<RecommendedWatcher>>,
    /// Without inotify, the places that have a watch, and the folder that each is known to cover.
    watched: Arc<Mutex<BTreeMap<PathBuf, Option<Covered>>>>,
    hear: Arc<dyn Fn(Signal) + Send + Sync>,
    /// On Windows, the files that were written to and have not been seen closed.
    unclosed: Arc<Mutex<BTreeSet<PathBuf>>>,
    /// One barrier is in flight at a time.
    barrier: Mutex<Barrier>,
    coverage: Mutex<Coverage>,
}

/// A folder, and whether all below it too.
type Covered = (FileId, bool);

struct Barrier {
    marker: Option<Marker>,
    /// Markers whose events have arrived, and `None` for each overflow.
    passed: Receiver<Option<PathBuf>>,
    is_retired: bool,
}

impl Watcher {
    /// Watches nothing until it is told to. If the system refuses, [`Self::coverage`] says so.
    pub fn start(
        root: &Path,
        index_dir: &IndexDir,
        hear: impl Fn(Signal) + Send + Sync + 'static,
    ) -> Self {
        let (pass, passed) = channel();
        let places = Arc::new(RwLock::new(Places::default()));
        let (known, servers) = (places.clone(), index_dir.servers());
        let (hear, unclosed) = (Arc::new(hear), Arc::new(Mutex::new(BTreeSet::new())));
        let watched = Arc::new(Mutex::new(BTreeMap::<_, Option<_>>::new()));
        let (tell, written, doubted) = (hear.clone(), unclosed.clone(), watched.clone());
        let links = root.ancestors().filter(|place| place.is_symlink());
        let switches: Vec<_> = links
            .filter_map(|link| Some(resolve(link.parent()?).join(link.file_name()?)))
            .collect();
        let handle = move |event: notify::Result<Event>| match event {
            Ok(event) if !event.need_rescan() => {
                for place in event.paths {
                    if switches.contains(&place) {
                        tell(Signal { path: String::new(), touch: Touch::Other });
                    } else if !place.starts_with(&servers) {
                        let Some(signal) = signal(&known.read(), &place, event.kind) else {
                            continue;
                        };
                        tell(signal);
                        if cfg!(windows) && event.kind == EventKind::Modify(ModifyKind::Any) {
                            written.lock().insert(place);
                        }
                    } else if event.kind.is_access() || cfg!(windows) && Marker::is_own(&place) {
                        pass.send(Some(place)).ok();
                    }
                }
            }
            _ => {
                // An error may have ended a watch.
                doubted.lock().values_mut().for_each(|folder| *folder = None);
                tell(Signal { path: String::new(), touch: Touch::Overflow });
                // The marker's event may be among the lost.
                pass.send(None).ok();
            }
        };
        let config = Config::default()
            .with_follow_symlinks(false)
            .with_event_kinds(EventKindMask::CORE | EventKindMask::ACCESS_CLOSE);
        let (events, coverage) = match RecommendedWatcher::new(handle, config) {
            Ok(events) => (
                Some(events),
                silent_file_system(root).map_or(Coverage::Complete, Coverage::Silent),
            ),
            Err(error) => (
                None,
                Coverage::Partial(format!(
                    "the system gives no watcher ({error}); raise fs.inotify.max_user_instances"
                )),
            ),
        };
        let barrier = Mutex::new(Barrier { marker: None, passed, is_retired: false });
        let watcher = Self {
            places,
            index_dir: index_dir.clone(),
            events: Mutex::new(events),
            watched,
            hear,
            unclosed,
            barrier,
            coverage: Mutex::new(Coverage::Complete),
        };
        watcher.renew_marker(&mut watcher.barrier.lock());
        watcher.degrade(coverage);
        watcher
    }

    pub fn coverage(&self) -> Coverage {
        self.coverage.lock().clone()
    }

    /// Records that events are less reliable than was thought.
    pub fn degrade(&self, to: Coverage) {
        let mut coverage = self.coverage.lock();
        if to.rank() > coverage.rank() {
            *coverage = to.clone();
            drop(coverage);
            tracing::warn!("{to}");
            self.barrier.lock().marker.iter().for_each(|marker| marker.set_state(&to.to_string()));
        }
    }

    pub(super) fn set_places(&self, places: &Places) {
        *self.places.write() = places.clone();
    }

    pub(super) fn watch(&self, places: &[PathBuf]) {
        let is_served = |place: &Path| self.places.read().path_of(place).is_some();
        let is_needed = |place: &&PathBuf| {
            HAS_INOTIFY
                || !(is_served(place) && place.parent().is_some_and(is_served))
                    && self.is_new(place, is_served(place))
        };
        let operation = |place: &PathBuf| match HAS_INOTIFY || !is_served(place) {
            true => PathOp::watch_non_recursive(place),
            false => PathOp::watch_recursive(place),
        };
        if let Some(reason) = self.update(places.iter().filter(is_needed).map(operation).collect())
        {
            self.degrade(Coverage::Partial(reason));
        }
    }

    /// Notes which folder is at a place. False if that one has a watch already: events are lost
    /// while one is renewed.
    fn is_new(&self, place: &Path, is_tree: bool) -> bool {
        let folder = FileId::of(place).map(|folder| (folder, is_tree));
        self.watched
            .lock()
            .insert(place.to_owned(), folder)
            .is_none_or(|known| known.is_none() || known != folder)
    }

    /// Without inotify, the watch of a tree that is still served stays.
    pub(super) fn unwatch(&self, places: &[PathBuf]) {
        let is_due = |place: &&PathBuf| {
            HAS_INOTIFY
                || self.places.read().path_of(place).is_none()
                    && self.watched.lock().remove(*place).is_some()
        };
        self.update(places.iter().filter(is_due).map(PathOp::unwatch).collect());
    }

    /// Returns the reason if the system has run out of watches, or refuses one for a whole tree.
    fn update(&self, mut operations: Vec<PathOp>) -> Option<String> {
        let mut events = self.events.lock();
        while !operations.is_empty() {
            let Err(failure) = events.as_mut()?.update_paths(operations) else { break };
            if matches!(failure.source.kind, ErrorKind::MaxFilesWatch) {
                return Some(
                    "the inotify watches are used up; raise fs.inotify.max_user_watches".to_owned(),
                );
            }
            if let Some(PathOp::Watch(place, config)) = &failure.origin
                && config.recursive_mode() == RecursiveMode::Recursive
                && place.read_dir().is_ok()
            {
                return Some(format!("the folder cannot be watched ({})", failure.source));
            }
            // A folder that is gone or unreadable is the scan's business.
            operations = failure.remaining;
        }
        None
    }

    /// Whether each request needs a scan, since events are missing or may come late.
    pub fn needs_scans(&self) -> bool {
        MARKERS_TO_PASS.is_none() || matches!(self.coverage(), Coverage::Partial(_))
    }

    /// Returns once every earlier change has been signalled. False if that cannot be vouched for.
    pub fn barrier(&self) -> bool {
        let Some(markers) = MARKERS_TO_PASS else { return false };
        let mut barrier = self.barrier.lock();
        let Barrier { marker, passed, is_retired } = &mut *barrier;
        let mut arrivals =
            std::iter::from_fn(|| passed.recv_timeout(BARRIER_TIMEOUT).ok().flatten());
        let has_passed = marker.as_mut().is_some_and(|marker| {
            (0..markers).all(|_| marker.touch().is_ok_and(|own| arrivals.any(|place| place == own)))
        });
        if !has_passed && !*is_retired {
            // Its event may still come, and must not be taken for a later one.
            self.renew_marker(&mut barrier);
        }
        self.signal_closes();
        has_passed
    }

    /// Windows does not report the end of a save, so it is looked for.
    fn signal_closes(&self) {
        for place in self.unclosed.lock().extract_if(.., |place| !is_being_saved(place)) {
            signal(&self.places.read(), &place, CLOSE).into_iter().for_each(&*self.hear);
        }
    }

    fn renew_marker(&self, barrier: &mut Barrier) {
        barrier.marker.take().inspect(Marker::remove);
        barrier.marker = Marker::create(&self.index_dir).ok();
        let operations = barrier
            .marker
            .iter()
            .map(|marker| PathOp::watch_non_recursive(marker.place_to_watch()))
            .collect();
        // Should this fail, so will watching the folders, and then no barrier is tried.
        self.update(operations);
        let coverage = self.coverage();
        if let Some(marker) = barrier.marker.as_ref().filter(|_| coverage != Coverage::Complete) {
            marker.set_state(&coverage.to_string());
        }
    }

    /// Leaves nothing behind in the index directory.
    pub fn retire(&self) {
        let mut barrier = self.barrier.lock();
        barrier.is_retired = true;
        barrier.marker.take().inspect(Marker::remove);
    }
}

fn signal(places: &Places, place: &Path, kind: EventKind) -> Option<Signal> {
    let touch = match kind {
        CLOSE | EventKind::Modify(ModifyKind::Name(RenameMode::To)) => Touch::Saved,
        EventKind::Access(_) => return None,
        EventKind::Create(CreateKind::File) | EventKind::Modify(ModifyKind::Data(_))
            if HAS_INOTIFY =>
        {
            Touch::Written
        }
        EventKind::Remove(_) | EventKind::Modify(ModifyKind::Name(RenameMode::From)) => {
            Touch::Removed
        }
        _ => Touch::Other,
    };
    let name = place.file_name().map(names::to_text).unwrap_or_default();
    let path = places.path_of(place);
    let is_exclude_list = repository::is_setting(place);
    if is_exclude_list || names_rules(&name) || names_ignore_file(&name) {
        let folder =
            path.as_deref().filter(|_| !is_exclude_list).map_or("", path::parent).to_owned();
        // Half of such a file would open what the whole keeps out, so its close is waited for.
        let is_half = touch == Touch::Written && !place.is_symlink();
        return (!is_half).then_some(Signal {
            path: folder,
            touch: if touch == Touch::Removed && !names_rules(&name) {
                Touch::IgnoreFileRemoved
            } else {
                Touch::Other
            },
        });
    }
    // A folder that becomes a repository or a worktree has other files to serve.
    let path = path.map(|path| if name == DOT_GIT { path::parent(&path).to_owned() } else { path });
    let path = path.filter(|path| !path.split('/').any(is_left_out))?;
    if may_be_document(&path) {
        return Some(Signal { path, touch });
    }
    // Windows says that a folder was modified whenever something in it was.
    let may_be_folder = !matches!(
        kind,
        EventKind::Access(_) | EventKind::Modify(ModifyKind::Data(_) | ModifyKind::Any)
    );
    may_be_folder.then_some(Signal { path, touch: Touch::Other })
}
