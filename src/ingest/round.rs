//! Carrying out a plan, one commit at a time.

use std::path::Path;

use foldhash::HashSet;

use super::batch::{Batch, Ending};
use super::content::Content;
use super::matching::Matches;
use super::reader::{Reader, cost};
use super::{Cause, Ledger, Plan};
use crate::Result;
use crate::folder::{Listed, Unread};
use crate::model::{Presence, Problem};
use crate::store::Store;

/// A round takes a few seconds at most, so that other processes get their turn and a crash loses little.
const ROUND_BYTES: u64 = 256 << 20;

impl Plan {
    /// Commits the next part of the plan. The caller holds the writer's lock. `progress` hears of each file read.
    pub fn run_round(
        &mut self,
        root: &Path,
        store: &Store,
        ledger: &mut Ledger,
        progress: &dyn Fn(),
    ) -> Result<()> {
        let reader = Reader::new(root, store, ledger, &self.work);
        let mut batch = Batch::begin(store, ledger, &self.rules, &self.settings)?;
        let gone = Presence::Gone { since: batch.now, witnessed: self.work.cause != Cause::Start };
        self.vanished.iter().for_each(|&key| batch.set_presence(key, gone));
        self.unreadable.iter().for_each(|&key| batch.set_presence(key, Presence::Withheld));
        let matches = match self.is_matched {
            true => Matches::default(),
            false => Matches::find(&mut batch, &reader, &self.suspects, gone),
        };
        let (due, later) = divide(&self.suspects, &matches);

        let mut ending =
            Ending { keeps_stamps: self.work.cause == Cause::Start, ..Ending::default() };
        ending.unread.extend(later.iter().filter_map(|file| batch.holder(&file.path)));
        reader.read_each(&due, |path, outcome| {
            progress();
            let known = batch.holder(path).filter(|_| !matches.is_displaced(path));
            match outcome.and_then(|content: Content| matches.confirm(path, content)) {
                Ok(content) => {
                    return batch.put(path, known.or(matches.claim_of(path)), content).map(drop);
                }
                Err(Unread::Missing) => {
                    known.into_iter().for_each(|key| batch.set_presence(key, gone))
                }
                Err(Unread::Refused(message)) => {
                    known.into_iter().for_each(|key| batch.set_presence(key, Presence::Withheld));
                    self.problems
                        .push(Problem::new(path, format!("not served, because {message}")));
                }
                Err(Unread::Busy) => {
                    let hint = self.work.hint(path);
                    self.behind.extend(known.filter(|_| hint.was_saved));
                    ending.unread.extend(known);
                    self.busy.insert(path.to_owned(), hint);
                }
            }
            Ok(())
        })?;
        let news = batch.commit(&ending)?;
        ledger.absorb(news)?;
        (self.suspects, self.is_matched, self.has_new_settings) = (later, true, false);
        self.vanished.clear();
        self.unreadable.clear();
        Ok(())
    }
}

/// The files of this round, and those left for later. One that continues a document never waits.
fn divide<'a>(suspects: &'a [Listed], matches: &'a Matches) -> (Vec<&'a Listed>, Vec<Listed>) {
    let (mut due, mut later) = (Vec::from_iter(&matches.displaced), Vec::new());
    let taken: HashSet<_> = due.iter().map(|file| file.path.as_str()).collect();
    let mut budget = ROUND_BYTES;
    for file in suspects
        .iter()
        .filter(|file| !taken.contains(file.path.as_str()) && !matches.is_undecided(&file.path))
    {
        if budget > 0 || matches.claim_of(&file.path).is_some() {
            due.push(file);
        } else {
            later.push(file.clone());
        }
        budget = budget.saturating_sub(cost(file));
    }
    (due, later)
}
