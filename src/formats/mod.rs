//! Reading a file as its author meant it. Other formats are converted to Markdown, Markdown is read
//! into a [`tree::Tree`], and all else is derived from that.

pub mod convert;
mod format;
mod html;
pub mod markdown;
pub mod tree;

pub use format::{Format, may_be_document};

/// Stored with each document's facts. Raise it when the same text would give other facts, such as
/// another title or restriction: every index then reads its files again.
pub const PARSER_VERSION: u32 = 3;
