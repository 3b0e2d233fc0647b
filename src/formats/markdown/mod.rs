//! From a file's bytes to its text, its facts, its sections and the words that a reader sees.
//! Pure functions: a malformed file is ordinary input.

mod anchors;
mod cost;
mod decode;
mod dialects;
mod entries;
mod facts;
mod front_matter;
mod html;
mod hypertext;
mod indentation;
mod lines;
mod links;
mod outline;
mod parts;
mod plain;
mod render;
mod sanitize;
mod stand_ins;
mod table;
mod templates;
mod trail;
mod wiki;
mod yaml;

pub use anchors::Anchors;
pub use decode::{Decoded, decode};
pub use facts::facts;
pub use links::{Link, WIKI_SCHEME};
pub use outline::{Section, SectionNames, outline};
pub use parts::Parts;
pub use plain::{Block, BlockKind, Plain};
pub use trail::Trail;

use std::borrow::Cow;

use crate::model::path;
use crate::text::count_lines;
use front_matter::FrontMatter;

/// A document's text, split at the end of its front matter.
pub struct Markdown<'a> {
    front_matter: FrontMatter,
    head: &'a str,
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
            head,
            body,
            body_line: 1 + count_lines(head),
            is_mdx: path::has_extension(path, "mdx"),
        }
    }

    /// The front matter's values for a lower-case key.
    pub fn values(&self, key: &str) -> impl Iterator<Item = &str> {
        self.front_matter.values(key)
    }

    /// The front matter's lower-case keys, each with all its values, in the order written.
    pub fn properties(&self) -> Vec<(&str, Vec<&str>)> {
        let same_key = self.front_matter.entries.chunk_by(|(a, _), (b, _)| a == b);
        let properties = same_key.filter_map(|entries| {
            let values: Vec<_> = entries.iter().filter_map(|(_, value)| value.as_deref()).collect();
            Some((entries.first()?.0.as_str(), values)).filter(|(_, values)| !values.is_empty())
        });
        properties.collect()
    }

    /// The line of the file on which a key of the front matter stands.
    pub fn line_of(&self, key: &str) -> u32 {
        let has_key =
            |line: &str| line.get(..key.len()).is_some_and(|start| start.eq_ignore_ascii_case(key));
        self.head.lines().position(has_key).map_or(1, |index| index as u32 + 1)
    }

    /// The body as the page and its links are parsed from it. Every line keeps its number.
    fn source(&self) -> Cow<'a, str> {
        wiki::without_lookalikes(templates::strip_keeping_shape(self.body, self.is_mdx))
    }

    pub fn plain(&self) -> Plain {
        Plain::render(self.body, self.body_line, self.is_mdx)
    }
}
