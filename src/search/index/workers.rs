//! The threads that write segments, and the queue that feeds them documents.

use std::sync::Arc;
use std::sync::mpsc::{Receiver, SyncSender, sync_channel};

use parking_lot::Mutex;
use tantivy::Index;
use tantivy::index::SegmentMeta;

use super::segment::SegmentBuilder;
use crate::model::Document;

/// Each needs about 100 MB, times the scale.
const MAX_WORKERS: usize = 3;
/// Less text than this is not worth a thread and a segment of its own.
const BYTES_PER_WORKER: u64 = 200_000;
/// A search looks its words up in every segment, so a very large folder gets larger ones: once
/// more for so much text.
const BYTES_PER_SCALE: u64 = 300 << 20;
const MAX_SCALE: usize = 4;
/// Neighbours in the folder are alike, so about this much text is handed out together.
const BATCH_BYTES: usize = 64 << 10;

type Batch = Vec<(Document, String)>;

/// Takes documents to index. The workers finish their segments once it is dropped.
pub struct Feed {
    sender: Option<SyncSender<Batch>>,
    batch: Batch,
    bytes: usize,
}

impl Feed {
    /// One that indexes nothing.
    pub fn closed() -> Self {
        Self { sender: None, batch: Vec::new(), bytes: 0 }
    }

    /// Waits while the workers are behind.
    pub fn add(&mut self, document: &Document, text: String) {
        self.bytes += size_of::<Document>() + text.len();
        self.batch.push((document.clone(), text));
        if self.bytes >= BATCH_BYTES {
            self.flush();
        }
    }

    fn flush(&mut self) {
        let batch = std::mem::take(&mut self.batch);
        self.bytes = 0;
        // If every worker has failed, `build` says why.
        if let Some(sender) = &self.sender {
            sender.send(batch).ok();
        }
    }
}

impl Drop for Feed {
    fn drop(&mut self) {
        self.flush();
    }
}

/// How many threads write segments, and how large.
#[derive(Clone, Copy)]
pub struct Workers {
    count: usize,
    scale: usize,
}

impl Workers {
    pub const ONE: Self = Self { count: 1, scale: 1 };

    /// As many as so much text is worth.
    pub fn for_bytes(bytes: u64) -> Self {
        let count = 1 + (bytes / BYTES_PER_WORKER) as usize;
        Self {
            count: count.min(rayon::current_num_threads()).min(MAX_WORKERS),
            scale: (1 + (bytes / BYTES_PER_SCALE) as usize).min(MAX_SCALE),
        }
    }
}

/// Indexes what `fill` adds, while it runs. Each worker writes segments of its own, which keeps a
/// document's rows together.
pub fn build<T>(
    index: &Index,
    Workers { count, scale }: Workers,
    fill: impl FnOnce(Feed) -> T,
) -> (T, tantivy::Result<Vec<SegmentMeta>>) {
    let (sender, receiver) = sync_channel(2 * count);
    let receivers = std::iter::repeat_n(Arc::new(Mutex::new(receiver)), count);
    // Not rayon's threads, which `fill` may need while these wait for it.
    std::thread::scope(|scope| {
        let start =
            |receiver| scope.spawn(move || work(SegmentBuilder::new(index, scale), receiver));
        let threads: Vec<_> = receivers.map(start).collect();
        let filled = fill(Feed { sender: Some(sender), batch: Vec::new(), bytes: 0 });
        let written = threads
            .into_iter()
            .map(|thread| thread.join().unwrap_or_else(|panic| std::panic::resume_unwind(panic)));
        (filled, written.collect::<tantivy::Result<Vec<_>>>().map(|each| each.concat()))
    })
}

fn work(
    mut builder: SegmentBuilder,
    batches: Arc<Mutex<Receiver<Batch>>>,
) -> tantivy::Result<Vec<SegmentMeta>> {
    for (document, text) in std::iter::from_fn(|| batches.lock().recv().ok()).flatten() {
        builder.add(&document, &text)?;
    }
    builder.finish()
}
