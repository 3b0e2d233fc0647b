//! Reading the files of one round.

use std::sync::mpsc::sync_channel;
use std::time::{Duration, Instant};

use rayon::prelude::*;

use super::content::Content;
use super::conversions::{Conversions, source_hash};
use super::identity::moves::Texts;
use super::{CatalogCache, Cause, Work};
use crate::Result;
use crate::folder::{self, FileBytes, Hint, Listed, MAX_FILE_BYTES, Scanner, Unread};
use crate::formats::Format;
use crate::model::{Document, TextHash};
use crate::store::{ExcludedFile, PackedText, Store};

/// How much is read ahead of the store.
const CHUNK_BYTES: u64 = 2 << 20;
/// What a file costs beside its size.
const FILE_OVERHEAD: u64 = 2048;
/// How long a request may be kept waiting for a save that is under way.
const PATIENCE: Duration = Duration::from_millis(100);

pub struct Reader<'a> {
    scanner: &'a Scanner,
    store: &'a Store,
    conversions: &'a Conversions,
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
        conversions: &'a Conversions,
        cache: &'a CatalogCache,
        work: &'a Work,
    ) -> Self {
        let patience = if matches!(work.cause, Cause::Start | Cause::Events) {
            PATIENCE
        } else {
            Duration::ZERO
        };
        Self { scanner, store, conversions, cache, work, patience: Instant::now() + patience }
    }

    pub fn read(&self, path: &str) -> Result<Content, Unread> {
        let file = self.bytes(path)?;
        let Some(format) = Format::to_convert(path) else {
            return Ok(Content::of_markdown(path, &file.bytes)?.found_in(&file));
        };
        let source = source_hash(format, &file.bytes);
        // There is none if the file has been saved again since its conversion began.
        let conversion = self.conversions.find(&source, self.store).ok_or(Unread::Busy)?;
        let content = Content::new(path, conversion.map_err(Unread::Refused)?)?;
        Ok(Content { source: Some(source), ..content.found_in(&file) })
    }

    /// An excluded file is known by the hash of its text or, to spare a conversion, of its bytes.
    pub fn excluded(&self, listed: &Listed) -> ExcludedFile {
        let path = &listed.path;
        let read = self.bytes(path).and_then(|file| {
            let hash = match Format::to_convert(path) {
                Some(format) => source_hash(format, &file.bytes),
                None => TextHash::of(&folder::text_of(&file.bytes)?.text),
            };
            Ok(((!file.stamp.racy).then_some(file.stamp.digest), file.file_id, Some(hash)))
        });
        let (digest, file_id, hash) = read.unwrap_or_else(|cause| {
            (matches!(cause, Unread::Refused(_)).then_some(listed.digest), None, None)
        });
        ExcludedFile { path: path.clone(), digest, file_id, hash }
    }

    fn bytes(&self, path: &str) -> Result<FileBytes, Unread> {
        // The half that is written so far may lack the front matter that keeps the document closed.
        let needs_close = self.cache.at(path).is_some_and(|document| document.facts.restricted);
        let hint = Hint { needs_close, ..self.work.hint(path) };
        self.scanner.read(path, hint, self.patience)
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
