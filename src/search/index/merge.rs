//! Which segments to merge, so that the index stays close to a fresh one in size and speed.

use std::collections::BTreeMap;
use std::sync::Arc;

use super::Snapshot;
use super::segment::MAX_TERMS;
use super::snapshot::{Row, Segment};
use crate::model::{Catalog, DocumentKey};

/// This many segments of one size class become one of the next.
const FAN_IN: usize = 4;
/// Merging segments of more words costs more than searching them apart.
const LARGE_WORDS: u64 = 500_000;
/// Smaller segments are all of one class.
const SMALL_WORDS: u64 = 4096;
/// Indexing so many words again takes some tens of milliseconds.
const QUICK_WORDS: u64 = 200_000;

/// How long a request that follows a save may have to wait for merging.
#[derive(Clone, Copy, PartialEq)]
pub enum Effort {
    Quick,
    Thorough,
}

/// Some segments, and those of their documents that must be indexed again to replace them.
#[derive(Default)]
pub struct Merge {
    pub segments: Vec<Arc<Segment>>,
    pub documents: Vec<DocumentKey>,
    words: u64,
}

impl Merge {
    fn add(&mut self, segment: &Arc<Segment>, rows: &[&Row]) {
        self.segments.push(segment.clone());
        self.documents.extend(rows.iter().map(|row| row.key));
        self.words += words(rows.iter().copied());
    }
}

/// A segment of which over a quarter is not needed, or else some small ones of like size.
pub fn due(snapshot: &Snapshot, catalog: &Catalog, effort: Effort) -> Option<Merge> {
    let is_affordable = |words: u64| effort == Effort::Thorough || words <= QUICK_WORDS;
    let mut classes: BTreeMap<u32, Merge> = BTreeMap::new();
    for (segment, rows) in snapshot.needed_rows(catalog) {
        let needed = words(rows.iter().copied());
        if 4 * needed < 3 * words(segment.rows().map(|(_, row)| row)) && is_affordable(needed) {
            let mut alone = Merge::default();
            alone.add(segment, &rows);
            return Some(alone);
        }
        // Segments with many more terms would not fit into one.
        if needed < LARGE_WORDS && segment.terms() < MAX_TERMS / 2 {
            let class = needed.max(SMALL_WORDS).ilog(FAN_IN as u64);
            classes.entry(class).or_default().add(segment, &rows);
        }
    }
    classes.into_values().find(|class| class.segments.len() >= FAN_IN && is_affordable(class.words))
}

/// An empty document counts as one.
fn words<'a>(rows: impl Iterator<Item = &'a Row>) -> u64 {
    rows.map(|row| 1 + u64::from(row.body_length)).sum()
}
