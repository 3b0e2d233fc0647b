//! Which segments to merge, so that the index stays close to a fresh one in size and speed.

use std::collections::BTreeMap;

use tantivy::index::SegmentId;

use super::Snapshot;

/// This many segments of one size class become one of the next.
const FAN_IN: usize = 4;
/// Merging larger segments costs more than searching them apart.
const LARGE_ROWS: u32 = 4096;

pub fn due(snapshot: &Snapshot) -> Vec<Vec<SegmentId>> {
    let mut merges = Vec::new();
    let mut classes: BTreeMap<u32, Vec<SegmentId>> = BTreeMap::new();
    for reader in snapshot.segments.iter().map(|segment| &segment.reader) {
        if reader.num_deleted_docs() * 4 > reader.max_doc() {
            merges.push(vec![reader.segment_id()]);
        } else if reader.num_docs() < LARGE_ROWS {
            classes
                .entry(reader.num_docs().max(4).ilog(FAN_IN as u32))
                .or_default()
                .push(reader.segment_id());
        }
    }
    merges.extend(classes.into_values().filter(|class| class.len() >= FAN_IN));
    merges
}
