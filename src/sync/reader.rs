//! Reading the files of one round.

use std::sync::mpsc::sync_channel;
use std::time::{Duration, Instant};

use rayon::prelude::*;

use super::content::Content;
use super::identity::moves::Texts;
use super::{CatalogCache, Cause, Work};
use crate::Result;
use crate::folder::{Hint, Listed, MAX_FILE_BYTES, Scanner, Unread};
use crate::model::Document;
use crate::store::{PackedText, Store};

/// How much is read ahead of the store.
const CHUNK_BYTES: u64 = 2 << 20;
/// What a file costs beside its size.
const FILE_OVERHEAD: u64 = 2048;
/// How long a request may be kept waiting for a save that is under way.
const PATIENCE: Duration = Duration::from_millis(100);

pub struct Reader<'a> {
    scanner: &'a Scanner,
    store: &'a Store,
    cache: &'a CatalogCache,
    work: &'a Work,
    patience: Instant,
}

/// The work of taking a file in, in bytes.
pub fn cost(file: &Listed) -> u64 {
    FILE_OVERHEAD + if file.size > MAX_FILE_BYTES { 0 } else { file.size }
}

impl<'a> Reader<'a> {
    pub fn new(
        scanner: &'a Scanner,
        store: &'a Store,
        cache: &'a CatalogCache,
        work: &'a Work,
    ) -> Self {
        let patience = if matches!(work.cause, Cause::Start | Cause::Events) {
            PATIENCE
        } else {
            Duration::ZERO
        };
        Self { scanner, store, cache, work, patience: Instant::now() + patience }
    }

    pub fn read(&self, path: &str) -> Result<Content, Unread> {
        // The half that is written so far may lack the front matter that keeps the document closed.
        let needs_close = self.cache.at(path).is_some_and(|document| document.facts.restricted);
        let hint = Hint { needs_close, ..self.work.hint(path) };
        Content::of_file(path, self.scanner.read(path, hint, self.patience)?)
    }

    pub fn is_missing(&self, path: &str) -> bool {
        self.scanner.is_missing(path)
    }

    /// Reads and compresses on every core, while `take` gets the files in order on this thread.
    pub fn read_each(
        &self,
        files: &[Listed],
        mut take: impl FnMut(&str, Result<Content, Unread>) -> Result<()>,
    ) -> Result<()> {
        let prepare = |file: &Listed| {
            let mut content = self.read(&file.path)?;
            if self.cache.at(&file.path).is_none_or(|document| document.hash != content.hash) {
                content.packed = Some(PackedText::new(&content.text));
            }
            Ok(content)
        };
        let mut filled = 0;
        let chunks = files.split_inclusive(move |file| {
            filled = if filled >= CHUNK_BYTES { 0 } else { filled } + cost(file);
            filled >= CHUNK_BYTES
        });
        let mut read =
            chunks.map(|chunk| chunk.iter().zip(chunk.par_iter().map(prepare).collect::<Vec<_>>()));
        std::thread::scope(|scope| {
            let (sender, receiver) = sync_channel(1);
            scope.spawn(move || read.all(|chunk| sender.send(chunk).is_ok()));
            receiver.into_iter().flatten().try_for_each(|(file, outcome)| take(&file.path, outcome))
        })
    }
}

impl Texts for Reader<'_> {
    fn of_document(&self, document: &Document) -> Option<String> {
        self.store.current_text(document).ok()
    }

    fn of_file(&self, path: &str) -> Option<String> {
        self.read(path).ok().map(|content| content.text)
    }
}
