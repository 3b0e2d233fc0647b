//! Reading a file as its author meant it.

pub mod markdown;

/// Stored with each document's facts. Raise it when the same text would give other facts, such as
/// another title or restriction: every index then reads its files again.
pub const PARSER_VERSION: u32 = 1;
