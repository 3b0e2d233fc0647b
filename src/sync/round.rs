//! Carrying out a plan, one commit at a time.

use super::batch::{Batch, Ending};
use super::content::Content;
use super::conversions::Conversions;
use super::excluded::Exclusions;
use super::identity::matching::Matches;
use super::plan::wait_before_publishing;
use super::reader::{Reader, cost};
use super::{CatalogCache, Cause, Plan};
use crate::Result;
use crate::folder::{Listed, Scanner, Unread};
use crate::model::{Document, DocumentKey, Presence, Problem};
use crate::search::Feed;
use crate::store::Store;

/// A round takes a few seconds at most, so that other processes get their turn and a crash loses
/// little.
const ROUND_BYTES: u64 = 256 << 20;

impl Plan {
    /// Commits the next part of the plan. The caller holds the writer's lock. `feed` gets the new
    /// texts, and `progress` hears of each file read. After a failure the plan is of no more use.
    pub fn run_round(
        &mut self,
        scanner: &Scanner,
        store: &Store,
        conversions: &Conversions,
        cache: &mut CatalogCache,
        mut feed: Feed,
        progress: &dyn Fn(),
    ) -> Result<()> {
        conversions.store(&self.suspects, store)?;
        let reader = Reader::new(scanner, store, conversions, cache, &self.work);
        let mut batch = Batch::begin(store, cache, &self.rules, &self.settings)?;
        let gone = Presence::Gone { since: batch.now, witnessed: self.work.cause != Cause::Start };
        for &key in &self.vanished {
            batch.set_presence(key, gone);
            if batch.get(key).is_some_and(|document| !reader.is_missing(&document.path)) {
                batch.set_left(key);
            }
        }
        self.due.iter().for_each(|&key| batch.edit(key, |_| {}));
        self.unreadable.iter().for_each(|&key| batch.set_presence(key, Presence::Withheld));
        let matches = match self.is_matched {
            true => Matches::default(),
            false => Matches::find(&mut batch, &reader, &self.suspects, gone),
        };
        let due = take_due(&mut self.suspects, &matches);

        let mut ending = Ending {
            keeps_stamps: self.work.cause == Cause::Start,
            is_first: self.is_first,
            excluded_texts: self.excluded.record(&batch, &reader)?,
            has_hidden_texts: !self.excluded.is_empty(),
            ..Ending::default()
        };
        let unread = self.suspects.iter().map(|file| &file.path).chain(&self.converting);
        ending.unread.extend(unread.filter_map(|path| batch.holder(path)));
        reader.read_each(&due, |path, outcome| {
            progress();
            let known = batch.holder(path).filter(|_| !matches.is_displaced(path));
            match outcome.and_then(|content: Content| matches.confirm(path, content)) {
                Ok(content) => {
                    let continues = known.or(matches.claim_of(path));
                    release_new_edition(&mut batch, &matches, continues, &content);
                    let put = batch.put(path, continues, &content)?.and_then(|key| batch.get(key));
                    let is_news = |new: &&Document| {
                        !cache.catalog.is_current(new.key, new.fingerprint().get())
                    };
                    if let Some(document) = put.filter(is_news) {
                        feed.add(document, content.text);
                    }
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
        drop(feed);
        // Git may have begun while the files were read.
        ending.wait = wait_before_publishing(scanner.root(), &self.rules, cache, &[]).or(self.wait);
        let delta = batch.commit(&ending)?;
        cache.absorb(delta)?;
        (self.is_matched, self.has_new_settings) = (true, false);
        self.vanished.clear();
        self.unreadable.clear();
        self.excluded = Exclusions::default();
        self.due.clear();
        self.retry_while_git_works(cache);
        Ok(())
    }
}

/// A new edition takes its ID back from a copy that was moved aside. The patterns that hid that
/// copy stay with the copy.
fn release_new_edition(
    batch: &mut Batch,
    matches: &Matches,
    continues: Option<DocumentKey>,
    content: &Content,
) {
    let copy = continues
        .and_then(|key| batch.get(key))
        .filter(|old| old.is_live() && old.hash != content.hash && matches.is_displaced(&old.path));
    if let Some(key) = copy.map(|old| old.key) {
        batch.edit(key, |old| old.edit_access(|access| access.hidden_by.clear()));
    }
}

/// Takes out the files of this round. One that continues a document never waits.
fn take_due(suspects: &mut Vec<Listed>, matches: &Matches) -> Vec<Listed> {
    suspects.retain(|file| !matches.is_displaced(&file.path) && !matches.is_undecided(&file.path));
    let mut budget = ROUND_BYTES;
    let is_due = |file: &mut Listed| {
        let has_room = budget > 0;
        budget = budget.saturating_sub(cost(file));
        has_room || matches.claim_of(&file.path).is_some()
    };
    let due = matches.displaced.iter().cloned().chain(suspects.extract_if(.., is_due)).collect();
    suspects.shrink_to_fit();
    due
}
