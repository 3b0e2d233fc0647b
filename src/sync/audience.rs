//! Whether each changed document is public, and since which version.

use super::batch::{Batch, Ending};
use super::holds;

pub fn settle(batch: &mut Batch, ending: &Ending) {
    holds::settle(batch);
    for document in batch.changed.values_mut() {
        if document.facts.restricted || document.hidden_by.is_some() {
            document.public_since = None;
        } else if document.is_live() && !ending.is_import && !ending.unread.contains(&document.key)
        {
            document.public_since.get_or_insert(document.version);
        }
    }
}
