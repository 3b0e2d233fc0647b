//! Which segments to merge, so that the index stays close to a fresh one in size and speed.

use std::collections::BTreeMap;
use std::sync::Arc;

use super::Snapshot;
use super::segment::MAX_TERMS;
use super::snapshot::{Row, Segment};
use crate::model::Catalog;

/// This many segments of one size class become one of the next.
const FAN_IN: usize = 4;
/// Merging segments of more words costs more than searching them apart.
const LARGE_WORDS: u64 = 500_000;
/// Smaller segments are all of one class.
const SMALL_WORDS: u64 = 4096;

/// A segment of which over a quarter is out of date, or else some small ones of like size.
pub fn due(snapshot: &Snapshot, catalog: &Catalog) -> Option<Vec<Arc<Segment>>> {
    let size = |(_, row): (_, &Row)| 1 + u64::from(row.body_length);
    let mut classes: BTreeMap<u32, Vec<_>> = BTreeMap::new();
    for segment in &snapshot.segments {
        let words: u64 = segment.current_rows(catalog).map(size).sum();
        if 4 * words < 3 * segment.rows().map(size).sum::<u64>() {
            return Some(vec![segment.clone()]);
        }
        // Segments with many more terms would not fit into one.
        if words < LARGE_WORDS && segment.terms() < MAX_TERMS / 2 {
            let class = words.max(SMALL_WORDS).ilog(FAN_IN as u64);
            classes.entry(class).or_default().push(segment.clone());
        }
    }
    classes.into_values().find(|class| class.len() >= FAN_IN)
}
