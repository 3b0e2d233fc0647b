//! What reading front matter gives, in either of its languages.

/// Lower-case keys with their values, in the order written. A list or table is a `None`, followed
/// by what it holds.
pub type Entries = Vec<(String, Option<String>)>;
/// Bounds what aliases and nested keys can multiply.
pub const REPEATED_CHARACTERS: usize = 200;

pub struct Fault {
    /// From 1, within the block.
    pub line: usize,
    pub cause: String,
}
