//! Texts as they are stored.

use std::cell::RefCell;

use zstd::bulk::{Compressor, Decompressor};

use crate::model::TextHash;

const LEVEL: i32 = 1;

thread_local! {
    // Setting up a context takes longer than most texts do.
    static COMPRESSOR: RefCell<Compressor<'static>> = RefCell::new(Compressor::new(LEVEL).expect("the level is valid"));
    static DECOMPRESSOR: RefCell<Decompressor<'static>> = RefCell::default();
}

/// One zstd frame.
pub struct PackedText(pub(super) Vec<u8>);

impl PackedText {
    pub fn new(text: &str) -> Self {
        Self(
            COMPRESSOR
                .with_borrow_mut(|compressor| compressor.compress(text.as_bytes()))
                .expect("the buffer is sized for any input"),
        )
    }

    /// `None` unless it gives exactly the text that was hashed.
    pub(super) fn unpack(&self, hash: &TextHash) -> Option<String> {
        // Each byte of a file at the size limit may have become a three-byte U+FFFD.
        let size = zstd::zstd_safe::get_frame_content_size(&self.0)
            .ok()?
            .filter(|&size| size <= 64 << 20)?;
        let bytes = DECOMPRESSOR
            .with_borrow_mut(|decompressor| decompressor.decompress(&self.0, size as usize))
            .ok()?;
        String::from_utf8(bytes).ok().filter(|text| TextHash::of(text) == *hash)
    }
}
