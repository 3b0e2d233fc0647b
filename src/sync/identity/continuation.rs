//! Whether a folder continues the one that an index was made for.

use std::path::Path;
use std::time::Instant;

use foldhash::HashMap;

use super::namesakes::{group, shared_names};
use super::similarity::{HALF_ALIKE, Sketch};
use crate::Result;
use crate::config::Rules;
use crate::folder::{self, Bounds, Hint, Scanner};
use crate::formats::Format;
use crate::model::{TextHash, path};
use crate::store::Store;
use crate::sync::conversions::source_hash;

/// How many of an index's documents are looked for.
const SAMPLE_SIZE: usize = 100;
/// How many files of a document's size are tried.
const TRIES: usize = 4;

/// A folder that may continue another.
pub struct Successor {
    scanner: Scanner,
    by_name: HashMap<String, Vec<String>>,
    by_size: HashMap<u64, Vec<String>>,
}

impl Successor {
    pub fn list(root: &Path, follows_links: bool) -> Result<Self> {
        let bounds = Bounds { rules: &Rules::default(), separate_folders: &[] };
        let mut scanner = Scanner::new(root.to_owned(), follows_links);
        let survey = scanner.scan([""].into_iter(), bounds, false)?;
        let paths = survey.files.iter().map(|file| file.path.clone()).chain(survey.unlisted);
        let name = |path: &str| path::file_name(path).to_owned();
        Ok(Self {
            scanner,
            by_name: group(paths.map(|path| (name(&path), path))),
            by_size: group(survey.files.into_iter().map(|file| (file.size, file.path))),
        })
    }

    /// Whether it has at least half of a store's documents. `None` if the store has none.
    pub fn continues(&self, store: &Store) -> Result<Option<bool>> {
        let documents = store.last_texts()?;
        let sample = documents.iter().step_by(documents.len().div_ceil(SAMPLE_SIZE).max(1));
        let (wanted, mut found) = (sample.len(), 0);
        for (path, hash, size) in sample {
            found += usize::from(
                self.has_edition(path, hash, store)? || self.has_copy(hash, *size, store),
            );
        }
        Ok((wanted > 0).then_some(2 * found >= wanted))
    }

    /// Whether the file of this name whose path ends most like this one is half alike.
    fn has_edition(&self, path: &str, hash: &TextHash, store: &Store) -> Result<bool> {
        let namesakes = self.by_name.get(path::file_name(path)).into_iter().flatten();
        let nearest = namesakes.max_by_key(|other| (shared_names(path, other), *other == path));
        let Some(new) = nearest.and_then(|path| self.text(path, store)) else { return Ok(false) };
        let is_alike = |old: String| Sketch::of(&old).similarity(&Sketch::of(&new)) >= HALF_ALIKE;
        Ok(TextHash::of(&new) == *hash || store.text(hash)?.is_some_and(is_alike))
    }

    fn has_copy(&self, hash: &TextHash, size: u64, store: &Store) -> bool {
        let candidates = self.by_size.get(&size).into_iter().flatten().take(TRIES);
        candidates
            .filter_map(|path| self.text(path, store))
            .any(|text| TextHash::of(&text) == *hash)
    }

    /// Of a converted file, only if the store knows its bytes.
    fn text(&self, path: &str, store: &Store) -> Option<String> {
        let file = self.scanner.read(path, Hint::default(), Instant::now()).ok()?;
        Some(match Format::to_convert(path) {
            Some(format) => store.conversion(&source_hash(format, &file.bytes)).ok()??.ok()?.text,
            None => folder::text_of(&file.bytes).ok()?.text,
        })
    }
}
