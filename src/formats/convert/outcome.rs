//! What a conversion gives, and its limits.

use serde::{Deserialize, Serialize};

/// Of a file that is not all text.
pub const MAX_SOURCE_BYTES: u64 = 128 << 20;
/// Of the XML in an Office or OpenDocument file.
pub const MAX_UNPACKED_BYTES: u64 = 128 << 20;
pub const MAX_TEXT_BYTES: usize = 16 << 20;
pub const MAX_MEMORY_BYTES: u64 = 2 << 30;
pub const MAX_PROCESSOR_SECONDS: u64 = 60;

pub type Outcome = Result<Converted, Fault>;

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Converted {
    pub text: String,
    /// What the text lacks, with the next step.
    pub note: Option<String>,
}

/// Each message completes "not served, because".
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, thiserror::Error)]
pub enum Fault {
    #[error("it is locked by a password. Save a copy without one")]
    Locked,
    #[error("it is a scan, or has no text that can be read. Run text recognition (OCR) on it")]
    Scanned,
    #[error("it is damaged, or is not what its name says ({0}). Open it and save it again")]
    Damaged(String),
    #[error("it is in the format of Office 2003. Open it and save it in the current format")]
    Outdated,
    #[error("it is binary, or its encoding is UTF-16 without a byte-order mark. Save it as UTF-8")]
    Binary,
    #[error("its text is over the limit of {} MiB. Split it into smaller files", MAX_TEXT_BYTES >> 20)]
    TooMuchText,
    #[error("unpacked, it is over the limit of {} MiB. Split it into smaller files", MAX_UNPACKED_BYTES >> 20)]
    UnpacksTooLarge,
    #[error("it is over a limit on its size or depth ({0}). Split it into smaller files")]
    TooComplex(String),
    #[error("converting it takes over the limit of {} GiB of memory. Split it into smaller files", MAX_MEMORY_BYTES >> 30)]
    OutOfMemory,
    #[error(
        "converting it takes over the limit of {MAX_PROCESSOR_SECONDS} seconds. Split it into smaller files"
    )]
    OutOfTime,
    #[error(
        "the whole page is hidden, by an attribute or a style of its <html> or <body>. Remove that, or save the page from a browser once it shows"
    )]
    Hidden,
    /// The one fault that says nothing about the file, so is not remembered.
    #[error("it could not be converted: {0}. It is tried again at the next start")]
    Unavailable(String),
}

impl Fault {
    /// A parser's message may quote the file at any length.
    pub(super) fn damaged(cause: impl ToString) -> Self {
        Self::Damaged(crate::text::clip(&cause.to_string(), 120).to_string())
    }
}
