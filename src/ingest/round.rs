//! Carrying out a plan, one commit at a time.

use std::path::Path;
use std::sync::mpsc::sync_channel;
use std::time::{Duration, Instant};

use foldhash::HashMap;
use rayon::prelude::*;

use super::batch::{Batch, Ending};
use super::content::Content;
use super::identity::{self, Claim, Newcomer, Texts};
use super::{Cause, Ledger, Plan, Work};
use crate::Result;
use crate::folder::{self, Listed, MAX_FILE_BYTES, Unread};
use crate::model::{Document, Presence, Problem, Tenant};
use crate::store::{PackedText, Store};

/// A round takes a few seconds at most, so that other processes get their turn and a crash loses little.
const ROUND_BYTES: u64 = 256 << 20;
/// How much is read ahead of the store.
const CHUNK_BYTES: u64 = 2 << 20;
/// What a file costs beside its size.
const FILE_OVERHEAD: u64 = 2048;
/// How long a request may be kept waiting for a save that is under way.
const PATIENCE: Duration = Duration::from_millis(100);

/// Reads the files of one round.
struct Reader<'a> {
    root: &'a Path,
    store: &'a Store,
    work: &'a Work,
    patience: Instant,
}

impl Plan {
    /// Commits the next part of the plan. The caller holds the writer's lock. `progress` hears of each file read.
    pub fn run_round(
        &mut self,
        root: &Path,
        store: &Store,
        ledger: &mut Ledger,
        progress: &dyn Fn(usize),
    ) -> Result<()> {
        let Self { work, rules, settings, suspects, problems, busy, behind, .. } = self;
        let patience = if matches!(work.cause, Cause::Start | Cause::Events) {
            PATIENCE
        } else {
            Duration::ZERO
        };
        let reader = Reader { root, store, work, patience: Instant::now() + patience };
        let mut batch = Batch::begin(store, ledger, rules, settings)?;
        let gone = Presence::Gone { since: batch.now, witnessed: work.cause != Cause::Start };
        self.vanished.iter().for_each(|&key| batch.set_presence(key, gone));
        self.unreadable.iter().for_each(|&key| batch.set_presence(key, Presence::Withheld));

        let claims = match self.is_matched {
            true => HashMap::default(),
            false => reader.claims(
                &batch,
                suspects
                    .iter()
                    .map(|file| file.path.as_str())
                    .filter(|path| batch.holder(path).is_none())
                    .collect(),
            ),
        };
        // A copy that gives its ID back becomes a new document.
        let displaced: Vec<_> = claims
            .values()
            .filter_map(|claim| match claim {
                Claim::Continues(key) => batch.get(*key).filter(|document| document.is_live()),
                Claim::Undecided => None,
            })
            .map(|copy| Listed { path: copy.path.to_string(), digest: 0, size: copy.size })
            .collect();
        let is_displaced: foldhash::HashSet<_> =
            displaced.iter().map(|copy| copy.path.as_str()).collect();

        let mut budget = ROUND_BYTES;
        let is_due = |file: &&Listed| {
            let is_due = budget > 0 || claims.contains_key(&file.path);
            budget = budget.saturating_sub(cost(file));
            is_due
        };
        let (mut due, later): (Vec<_>, Vec<_>) = suspects
            .iter()
            .filter(|file| !is_displaced.contains(file.path.as_str()))
            .partition(is_due);
        due.retain(|file| claims.get(&file.path) != Some(&Claim::Undecided));
        due.extend(&displaced);

        let mut ending = Ending { keeps_stamps: work.cause == Cause::Start, ..Ending::default() };
        ending.unread.extend(later.iter().filter_map(|file| batch.holder(&file.path)));
        reader.read_each(&due, ledger, |path, outcome| {
            progress(1);
            let known = batch.holder(path).filter(|_| !is_displaced.contains(path));
            let claimed = claims.get(path).and_then(|claim| {
                if let Claim::Continues(key) = claim { Some(*key) } else { None }
            });
            match outcome {
                Ok(content) => return batch.put(path, known.or(claimed), content).map(drop),
                Err(Unread::Missing) => {
                    known.into_iter().for_each(|key| batch.set_presence(key, gone))
                }
                Err(Unread::Refused(message)) => {
                    known.into_iter().for_each(|key| batch.set_presence(key, Presence::Withheld));
                    problems.push(Problem::new(path, format!("not served, because {message}")));
                }
                Err(Unread::Busy) => {
                    let hint = work.paths.get(path).copied().unwrap_or_default();
                    behind.extend(known.filter(|_| hint.was_saved));
                    ending.unread.extend(known);
                    busy.insert(path.to_owned(), hint);
                }
            }
            Ok(())
        })?;
        let later = later.into_iter().cloned().collect();
        let news = batch.commit(&ending)?;
        ledger.absorb(news)?;
        (self.suspects, self.is_matched, self.has_new_settings) = (later, true, false);
        self.vanished.clear();
        self.unreadable.clear();
        Ok(())
    }
}

fn cost(file: &Listed) -> u64 {
    FILE_OVERHEAD + if file.size > MAX_FILE_BYTES { 0 } else { file.size }
}

impl Reader<'_> {
    fn read(&self, path: &str) -> Result<Content, Unread> {
        let hint = self.work.paths.get(path).copied().unwrap_or_default();
        Content::of_file(path, folder::read(self.root, path, hint, self.patience)?)
    }

    /// Reads and compresses on every core, while `take` gets the files in order on this thread.
    fn read_each(
        &self,
        files: &[&Listed],
        ledger: &Ledger,
        mut take: impl FnMut(&str, Result<Content, Unread>) -> Result<()>,
    ) -> Result<()> {
        let prepare = |file: &&Listed| {
            let mut content = self.read(&file.path)?;
            if ledger.at(&file.path).is_none_or(|document| document.hash != content.hash) {
                content.packed = Some(PackedText::new(&content.text));
            }
            Ok(content)
        };
        let mut filled = 0;
        let chunks = files.split_inclusive(move |file| {
            filled = if filled >= CHUNK_BYTES { 0 } else { filled } + cost(file);
            filled >= CHUNK_BYTES
        });
        std::thread::scope(|scope| {
            let (sender, receiver) = sync_channel(1);
            scope.spawn(move || {
                chunks
                    .map(|chunk| {
                        chunk.iter().zip(chunk.par_iter().map(prepare).collect::<Vec<_>>())
                    })
                    .all(|read| sender.send(read).is_ok())
            });
            receiver.into_iter().flatten().try_for_each(|(file, outcome)| take(&file.path, outcome))
        })
    }

    fn claims(&self, batch: &Batch, new_paths: Vec<&str>) -> HashMap<String, Claim> {
        let known = batch
            .ledger
            .catalog
            .documents()
            .filter(|_| !new_paths.is_empty())
            .filter_map(|document| batch.get(document.key));
        let claimable: Vec<_> = known.filter(|document| identity::is_claimable(document)).collect();
        if claimable.is_empty() {
            return HashMap::default();
        }
        let tenants = &batch.settings.tenants;
        let newcomer = |path: &str| {
            Some(Newcomer::new(path, Tenant::of(tenants, path)?.key, &self.read(path).ok()?))
        };
        let newcomers: Vec<_> = new_paths.into_par_iter().filter_map(newcomer).collect();
        identity::claims(&newcomers, claimable, batch.now, self)
    }
}

impl Texts for Reader<'_> {
    fn of_document(&self, document: &Document) -> Option<String> {
        self.store.current_text(document).ok()
    }

    fn of_file(&self, path: &str) -> Option<String> {
        self.read(path).ok().map(|content| content.text)
    }
}
