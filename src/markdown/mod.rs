//! From a file's bytes to its text, its facts, its sections and the words that a reader sees.
//! Pure functions: a malformed file is ordinary input.

mod decode;
mod facts;
mod front_matter;
mod html;
mod outline;
mod plain;
mod templates;
mod yaml;

pub use decode::{Decoded, decode};
pub use facts::facts;
pub use outline::{Section, SectionNames, outline};
pub use plain::{Block, BlockKind, Plain};

use crate::model::path;
use front_matter::FrontMatter;

/// A document's text, split at the end of its front matter.
pub struct Markdown<'a> {
    front_matter: FrontMatter,
    body: &'a str,
    /// The body's first line in the file, from 1.
    body_line: u32,
    is_mdx: bool,
}

impl<'a> Markdown<'a> {
    pub fn new(text: &'a str, path: &str) -> Self {
        let front_matter = FrontMatter::read(text);
        let (head, body) = text.split_at(front_matter.length);
        Self {
            front_matter,
            body,
            body_line: 1 + count_lines(head),
            is_mdx: path::has_extension(path, "mdx"),
        }
    }

    /// The front matter's values for a lower-case key.
    pub fn values(&self, key: &str) -> impl Iterator<Item = &str> {
        self.front_matter.values(key)
    }

    pub fn plain(&self) -> Plain {
        Plain::render(self.body, self.body_line, self.is_mdx)
    }
}

pub fn count_lines(text: &str) -> u32 {
    text.bytes().map(|byte| u32::from(byte == b'\n')).sum()
}

/// The start of `text`, up to a number of characters.
pub fn clip(text: &str, characters: usize) -> &str {
    if text.len() <= characters {
        return text;
    }
    text.char_indices().nth(characters).map_or(text, |(end, _)| &text[..end])
}
