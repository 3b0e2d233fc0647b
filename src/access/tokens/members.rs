//! Who is a member at this moment. It reads the rules itself, so that admitting a caller never
//! waits for indexing.

use std::path::PathBuf;
use std::sync::Arc;
use std::time::{Duration, Instant};

use parking_lot::Mutex;

use crate::access::{self, tenants};
use crate::config::{self, LastGood, Reading, Rules};
use crate::index_dir::IndexDir;
use crate::store::Store;
use crate::{Result, folder};

/// Two saves may leave a file with the same times, if they come within this of each other.
const COARSEST_CLOCK_TICK: Duration = Duration::from_secs(2);

pub(crate) struct Members {
    root: PathBuf,
    pub(super) index_dir: IndexDir,
    pub(super) store: Store,
    last_good: Arc<LastGood>,
    latest: Mutex<Latest>,
    /// Held while the file is read, so that an older reading never replaces a newer.
    reading: Mutex<()>,
}

#[derive(Clone)]
struct Latest {
    rules: Arc<Rules>,
    /// Of the file's size and times.
    digest: Option<u64>,
    digest_since: Instant,
    /// Whether the tokens have been brought in line with these rules.
    has_reconciled: bool,
    /// Whether there is nothing to do for as long as the digest stays.
    is_settled: bool,
    /// Whether the file is refused, so that these rules are only the last good ones.
    is_broken: bool,
}

impl Members {
    /// With the `last_good` of a library, so that members and shelves are under the same rules.
    pub fn new(
        root: PathBuf,
        index_dir: IndexDir,
        store: Store,
        last_good: Arc<LastGood>,
    ) -> Result<Self> {
        let latest = Mutex::new(Latest {
            rules: Arc::default(),
            digest: None,
            digest_since: Instant::now(),
            has_reconciled: false,
            is_settled: false,
            is_broken: false,
        });
        let members = Self { root, index_dir, store, last_good, latest, reading: Mutex::new(()) };
        members.rules()?;
        Ok(members)
    }

    pub fn default_audit_log(&self) -> PathBuf {
        self.index_dir.audit_log()
    }

    /// The rules as of now, if that takes no more than a look at the file's times.
    pub fn ready_rules(&self) -> Option<Arc<Rules>> {
        let digest = folder::digest_behind(&self.file());
        let latest = self.latest.lock();
        (latest.is_settled && latest.digest == digest).then(|| latest.rules.clone())
    }

    /// The rules as of now, or the last good ones.
    pub fn rules(&self) -> Result<Arc<Rules>> {
        let _reading = self.reading.lock();
        let mut latest = self.latest.lock().clone();
        let digest = folder::digest_behind(&self.file());
        if digest != latest.digest {
            (latest.digest, latest.digest_since) = (digest, Instant::now());
        }
        let is_old = latest.digest_since.elapsed() > COARSEST_CLOCK_TICK;
        let stored = || match self.store.rules()? {
            source if source == latest.rules.source => Ok(latest.rules.clone()),
            source => Rules::stored(source.as_deref()).map(Arc::new),
        };
        let is_whole = || !folder::is_being_saved(&self.file());
        let check = |new: &Rules, stored: &Rules| {
            let known = self.store.settings().map_err(|error| error.to_string())?.tenants;
            tenants::under(new, stored, &known).map(drop)
        };
        let Reading { rules, is_current, fault } =
            self.last_good.read(&self.root, stored, is_whole, check)?;
        if !latest.has_reconciled || rules.source != latest.rules.source {
            latest.has_reconciled = super::reconcile(&self.root, &self.store, &rules)?;
        }
        latest.is_settled = is_current && is_old && latest.has_reconciled;
        latest.is_broken = fault.is_some();
        latest.rules = rules.clone();
        *self.latest.lock() = latest;
        Ok(rules)
    }

    /// Whether the file was refused when the rules were last asked for.
    pub fn has_broken_rules(&self) -> bool {
        self.latest.lock().is_broken
    }

    /// The rules as of now, but a broken file is an error.
    pub fn sound_rules(&self) -> Result<Arc<Rules>> {
        let rules = self.rules()?;
        access::starting_rules(&self.root, &self.store).map(|_| rules)
    }

    fn file(&self) -> PathBuf {
        self.root.join(config::FILE_NAME)
    }
}
