//! Which segments to merge, so that the index stays close to a fresh one in size and speed.

use std::collections::BTreeMap;

use tantivy::index::SegmentId;

use super::Snapshot;

/// This many segments of one size class become one of the next.
const FAN_IN: usize = 4;
/// Merging segments of more words costs more than searching them apart.
const LARGE_WORDS: u64 = 750_000;
/// Smaller segments are all of one class.
const SMALL_WORDS: u64 = 4096;

pub fn due(snapshot: &Snapshot) -> Vec<Vec<SegmentId>> {
    let mut merges = Vec::new();
    let mut classes: BTreeMap<u32, Vec<SegmentId>> = BTreeMap::new();
    for segment in &snapshot.segments {
        let reader = &segment.reader;
        let words: u64 = segment.rows().map(|(_, row)| u64::from(row.body_length)).sum();
        if reader.num_deleted_docs() * 4 > reader.max_doc() {
            merges.push(vec![reader.segment_id()]);
        } else if words < LARGE_WORDS {
            classes
                .entry(words.max(SMALL_WORDS).ilog(FAN_IN as u64))
                .or_default()
                .push(reader.segment_id());
        }
    }
    merges.extend(classes.into_values().filter(|class| class.len() >= FAN_IN));
    merges
}
