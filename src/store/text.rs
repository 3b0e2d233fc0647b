//! Texts as they are stored.

use std::cell::RefCell;

use zstd::bulk::{Compressor, Decompressor};
use zstd::zstd_safe::{self, CCtx, CParameter, DCtx};

const LEVEL: i32 = 1;
/// Higher, since no request waits for it.
const DELTA_LEVEL: i32 = 3;
/// Each byte of a file at the size limit may have become a three-byte U+FFFD.
const MAX_TEXT_BYTES: u64 = 64 << 20;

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

    /// A frame that holds only what `base` lacks, and can be read only with it.
    pub(super) fn against(text: &str, base: &str) -> Option<Self> {
        let window = (text.len() + base.len()).next_power_of_two().ilog2().max(10);
        let mut context = CCtx::try_create()?;
        for parameter in [
            CParameter::CompressionLevel(DELTA_LEVEL),
            CParameter::WindowLog(window),
            CParameter::EnableLongDistanceMatching(true),
        ] {
            context.set_parameter(parameter).ok()?;
        }
        context.ref_prefix(base.as_bytes()).ok()?;
        let mut frame = Vec::with_capacity(zstd_safe::compress_bound(text.len()));
        context.compress2(&mut frame, text.as_bytes()).ok()?;
        Some(Self(frame))
    }

    pub(super) fn unpack(&self) -> Option<Vec<u8>> {
        let size = self.size()?;
        DECOMPRESSOR.with_borrow_mut(|decompressor| decompressor.decompress(&self.0, size)).ok()
    }

    pub(super) fn unpack_against(&self, base: &[u8]) -> Option<Vec<u8>> {
        let (mut context, mut bytes) = (DCtx::try_create()?, Vec::with_capacity(self.size()?));
        context.ref_prefix(base).ok()?;
        context.decompress(&mut bytes, &self.0).ok()?;
        Some(bytes)
    }

    fn size(&self) -> Option<usize> {
        let size = zstd_safe::get_frame_content_size(&self.0).ok()??;
        (size <= MAX_TEXT_BYTES).then_some(size as usize)
    }
}
