//! Setting aside the files of a plan that are still being converted, so that the others need not
//! wait. Their documents are not served meanwhile, and the indexer looks at them again soon.

use std::sync::Arc;
use std::time::Duration;

use foldhash::HashSet;

use super::conversions::{Conversions, Patience};
use super::{CatalogCache, Cause, Plan};
use crate::folder::{Listed, Scanner};
use crate::formats::Format;
use crate::model::{Progress, Stage, slug};
use crate::store::Store;

/// Requests wait this long too.
const AFTER_A_SAVE: Patience =
    Patience { in_all: Duration::from_millis(750), for_the_next: Duration::from_millis(750) };
const AT_THE_START: Patience =
    Patience { in_all: Duration::from_secs(10), for_the_next: Duration::from_secs(2) };

impl Plan {
    /// Starts the conversions, and waits for all of them or for those that are quick.
    pub(super) fn convert(
        &self,
        conversions: &Conversions,
        scanner: &Scanner,
        store: &Arc<Store>,
        progress: Progress,
    ) {
        let files = self.suspects.iter().filter(|file| is_converted(&file.path));
        let was_saved = |path: &str| self.work.paths.contains_key(path);
        let started = conversions.start(files.clone(), was_saved, scanner, store);
        let (awaited, patience) = match self.work.cause {
            _ if conversions.waits_for_all => (files.map(|file| &*file.path).collect(), None),
            Cause::Start => (started, Some(AT_THE_START)),
            _ => (started, Some(AFTER_A_SAVE)),
        };
        conversions
            .wait_for(&awaited, patience, &|done| progress(Stage::Reading, done, awaited.len()));
    }

    pub(super) fn set_aside_unconverted(
        &mut self,
        conversions: &Conversions,
        cache: &CatalogCache,
    ) {
        let is_pending =
            |file: &mut Listed| is_converted(&file.path) && !conversions.is_done(&file.path);
        let mut aside: Vec<_> = self.suspects.extract_if(.., is_pending).collect();
        let is_new = |file: &Listed| is_converted(&file.path) && cache.at(&file.path).is_none();
        if aside.iter().any(is_new) {
            // Any of the new files may be a document that has moved, so they are matched together.
            let document = |key| cache.catalog.get(key).filter(|it| is_converted(&it.path));
            let vanished = self.vanished.extract_if(.., |key| document(*key).is_some());
            self.converting.extend(vanished.filter_map(document).map(|it| it.path.to_string()));
            let may_have_moved = !self.converting.is_empty();
            // Which of two namesakes gets the ID must not depend on which is converted sooner.
            let first_id = |file: &Listed| slug::ids_for(&file.path).next();
            let ids: HashSet<_> = aside.iter().filter(|file| is_new(file)).map(first_id).collect();
            let waits = |file: &mut Listed| {
                is_new(file) && (may_have_moved || ids.contains(&first_id(file)))
            };
            aside.extend(self.suspects.extract_if(.., waits));
        }
        self.converting.extend(aside.into_iter().map(|file| file.path));
        self.busy.extend(self.converting.iter().map(|path| (path.clone(), self.work.hint(path))));
    }
}

fn is_converted(path: &str) -> bool {
    Format::to_convert(path).is_some()
}
