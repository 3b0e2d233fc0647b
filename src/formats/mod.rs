//! Reading a file as its author meant it. A format's reader makes a [`tree::Tree`], and all else is
//! derived from that.

mod html;
pub mod markdown;
pub mod tree;

/// Stored with each document's facts. Raise it when the same text would give other facts, such as
/// another title or restriction: every index then reads its files again.
pub const PARSER_VERSION: u32 = 2;
