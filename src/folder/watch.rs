//! File-system events, as hints of where to look, and a barrier that waits for those still on their
//! way.

use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::sync::mpsc::{Receiver, channel};
use std::time::Duration;

use notify::event::{AccessKind, AccessMode, CreateKind, ModifyKind, RenameMode};
use notify::{
    Config, ErrorKind, Event, EventKind, EventKindMask, PathOp, RecommendedWatcher, Watcher as _,
};
use parking_lot::{Mutex, RwLock};

use super::coverage::{Coverage, silent_file_system};
use super::ignores::{IGNORE_FILES, is_left_out};
use super::marker::Marker;
use super::names;
use super::places::Places;
use super::repository::{self, DOT_GIT};
use crate::config::FILE_NAME;
use crate::formats::may_be_document;
use crate::index_dir::{IndexDir, resolve};
use crate::model::path;

/// Only inotify keeps one queue in order, and needs a watch for each folder.
const HAS_INOTIFY: bool = cfg!(target_os = "linux");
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
    /// One barrier is in flight at a time.
    barrier: Mutex<Barrier>,
    coverage: Mutex<Coverage>,
}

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
        hear: impl Fn(Signal) + Send + 'static,
    ) -> Self {
        let (pass, passed) = channel();
        let places = Arc::new(RwLock::new(Places::default()));
        let (known, servers) = (places.clone(), index_dir.servers());
        let links = root.ancestors().filter(|place| place.is_symlink());
        let switches: Vec<_> = links
            .filter_map(|link| Some(resolve(link.parent()?).join(link.file_name()?)))
            .collect();
        let handle = move |event: notify::Result<Event>| match event {
            Ok(event) if !event.need_rescan() => {
                for place in event.paths {
                    if switches.contains(&place) {
                        hear(Signal { path: String::new(), touch: Touch::Other });
                    } else if !place.starts_with(&servers) {
                        signal(&known.read(), &place, event.kind).into_iter().for_each(&hear);
                    } else if matches!(event.kind, EventKind::Access(_)) {
                        pass.send(Some(place)).ok();
                    }
                }
            }
            _ => {
                hear(Signal { path: String::new(), touch: Touch::Overflow });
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
        let operation = |place: &PathBuf| match HAS_INOTIFY || !is_served(place) {
            true => Some(PathOp::watch_non_recursive(place)),
            false => {
                (!place.parent().is_some_and(is_served)).then(|| PathOp::watch_recursive(place))
            }
        };
        if let Some(reason) = self.update(places.iter().filter_map(operation).collect()) {
            self.degrade(Coverage::Partial(reason));
        }
    }

    pub(super) fn unwatch(&self, places: &[PathBuf]) {
        self.update(places.iter().map(PathOp::unwatch).collect());
    }

    /// Returns the reason if the system has run out of watches.
    fn update(&self, mut operations: Vec<PathOp>) -> Option<String> {
        let mut events = self.events.lock();
        while !operations.is_empty() {
            let Err(failure) = events.as_mut()?.update_paths(operations) else { break };
            if matches!(failure.source.kind, ErrorKind::MaxFilesWatch) {
                return Some(
                    "the inotify watches are used up; raise fs.inotify.max_user_watches".to_owned(),
                );
            }
            // A folder that is gone or unreadable is the scan's business.
            operations = failure.remaining;
        }
        None
    }

    /// Returns once every earlier change has been signalled. False if that cannot be vouched for.
    pub fn barrier(&self) -> bool {
        if !HAS_INOTIFY {
            return true;
        }
        let mut barrier = self.barrier.lock();
        let Barrier { marker, passed, is_retired } = &*barrier;
        let mut arrivals =
            std::iter::from_fn(|| passed.recv_timeout(BARRIER_TIMEOUT).ok().flatten());
        let has_passed = marker.as_ref().is_some_and(|marker| {
            marker.touch().is_ok() && arrivals.any(|place| place == marker.path())
        });
        if !has_passed && !is_retired {
            // Its event may still come, and must not be taken for a later one.
            self.renew_marker(&mut barrier);
        }
        has_passed
    }

    fn renew_marker(&self, barrier: &mut Barrier) {
        barrier.marker.take().inspect(Marker::remove);
        barrier.marker = Marker::create(&self.index_dir).ok();
        let operations = barrier
            .marker
            .iter()
            .map(|marker| PathOp::watch_non_recursive(marker.path()))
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
        EventKind::Access(AccessKind::Close(AccessMode::Write))
        | EventKind::Modify(ModifyKind::Name(RenameMode::To)) => Touch::Saved,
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
    if is_exclude_list || name == FILE_NAME || IGNORE_FILES.contains(&name.as_str()) {
        let folder =
            path.as_deref().filter(|_| !is_exclude_list).map_or("", path::parent).to_owned();
        // Half of such a file would open what the whole keeps out, so its close is waited for.
        let is_half = touch == Touch::Written && !place.is_symlink();
        return (!is_half).then_some(Signal {
            path: folder,
            touch: if touch == Touch::Removed && name != FILE_NAME {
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
    let may_be_folder =
        !matches!(kind, EventKind::Access(_) | EventKind::Modify(ModifyKind::Data(_)));
    may_be_folder.then_some(Signal { path, touch: Touch::Other })
}
