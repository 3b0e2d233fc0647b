//! A document's passages with their vectors.

use std::ops::Range;

use super::DocumentKey;

/// One text of one document, as one model read it. It has no passages if the model does not know
/// its language.
pub struct Embedded {
    pub document: DocumentKey,
    /// Of the document when it was read. For any other, the vectors count for nothing.
    pub fingerprint: u64,
    pub passages: Vec<StoredPassage>,
}

#[derive(Clone)]
pub struct StoredPassage {
    /// The positions of its words.
    pub span: Range<u32>,
    /// Its vector's row, and the start of its hash. Another process may give the row to another.
    pub key: u32,
    pub hash: [u8; 4],
}
