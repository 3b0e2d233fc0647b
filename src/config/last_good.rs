//! The last good rules, which stay in force while the file is broken.

use std::path::Path;
use std::sync::Arc;

use parking_lot::Mutex;

use super::{FILE_NAME, Rules, load};
use crate::{Error, Result};

/// Those that this process has read and the store does not have yet, as during a long indexing.
/// Were they forgotten, breaking the file would undo them.
#[derive(Default)]
pub(crate) struct LastGood(Mutex<Option<Arc<Rules>>>);

pub(crate) struct Reading {
    pub rules: Arc<Rules>,
    /// False while the file is broken or being saved.
    pub is_current: bool,
    pub fault: Option<Error>,
}

impl LastGood {
    /// `stored` gives the store's rules. New ones count only if their file `is_whole`, and they
    /// pass `check`, which gets them and the store's.
    pub fn read(
        &self,
        folder: &Path,
        stored: impl FnOnce() -> Result<Arc<Rules>>,
        is_whole: impl FnOnce() -> bool,
        check: impl FnOnce(&Rules, &Rules) -> Result<(), String>,
    ) -> Result<Reading> {
        let mut unstored = self.0.lock();
        let stored = stored()?;
        let last = unstored.clone().unwrap_or_else(|| stored.clone());
        let (rules, is_current, fault) = match load(folder, &last) {
            Ok(None) => (last, true, None),
            Ok(Some(new)) if is_whole() => match check(&new, &stored) {
                Ok(()) => (Arc::new(new), true, None),
                Err(message) => {
                    (last, false, Some(Error::Rules { path: folder.join(FILE_NAME), message }))
                }
            },
            outcome => (last, false, outcome.err()),
        };
        *unstored = Some(rules.clone()).filter(|rules| rules.source != stored.source);
        Ok(Reading { rules, is_current, fault })
    }

    pub fn note_stored(&self, stored: &Rules) {
        self.0.lock().take_if(|rules| rules.source == stored.source);
    }
}
