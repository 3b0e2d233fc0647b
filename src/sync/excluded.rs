//! Excluded files. None is stored, but its path and hash are, so that a move or a copy stays hidden.

use foldhash::HashMap;
use rayon::prelude::*;

use super::batch::Batch;
use super::identity::moves::MOVE_WINDOW;
use super::reader::Reader;
use crate::Result;
use crate::folder::Listed;
use crate::model::TextHash;
use crate::store::Store;

/// How the excluded files on disk differ from those in the store.
#[derive(Default)]
pub struct Exclusions {
    changed: Vec<Listed>,
    vanished: Vec<String>,
}

impl Exclusions {
    /// `listed` are all that lie within `roots`. Under new rules other patterns may name them.
    pub fn compare(
        mut listed: Vec<Listed>,
        roots: &[String],
        has_new_rules: bool,
        store: &Store,
    ) -> Result<Self> {
        let mut known = HashMap::default();
        for root in roots {
            known.extend(
                store.excluded_files(root)?.into_iter().map(|file| (file.path, file.digest)),
            );
        }
        listed.retain(|file| known.remove(&file.path) != Some(Some(file.digest)) || has_new_rules);
        Ok(Self { changed: listed, vanished: known.into_keys().collect() })
    }

    pub fn is_empty(&self) -> bool {
        self.changed.is_empty() && self.vanished.is_empty()
    }

    /// Returns the hashes of those that are new or changed.
    pub fn record(&self, batch: &Batch, reader: &Reader) -> Result<Vec<TextHash>> {
        let Batch { transaction, now, .. } = batch;
        transaction.remove_excluded_files_gone_before(*now - MOVE_WINDOW)?;
        self.vanished
            .iter()
            .try_for_each(|path| transaction.mark_excluded_file_gone(path, *now))?;
        let files: Vec<_> = self.changed.par_iter().map(|file| reader.excluded(file)).collect();
        for file in &files {
            transaction.put_excluded_file(file)?;
            if let Some(hash) = &file.hash {
                transaction.put_hidden_text(hash, &batch.policy().exclusions(&file.path))?;
            }
        }
        Ok(files.iter().filter_map(|file| file.hash).collect())
    }
}
