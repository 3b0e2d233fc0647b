//! From a Markdown file's bytes to its text, its facts and its tree. Pure functions: a malformed
//! file is ordinary input.

mod decode;
mod dialects;
mod entries;
mod facts;
mod former_names;
mod front_matter;
mod lookahead;
mod parse;
pub mod payloads;
mod properties;
mod tags;
#[cfg(test)]
mod tests;
mod title;
mod yaml;

pub use decode::{Decoded, decode};
pub use facts::facts;
pub use former_names::former_sections;

use super::tree::{Plain, Tree};
use crate::text::count_lines;
use front_matter::FrontMatter;

/// A document's text, split at the end of its front matter.
pub struct Markdown<'a> {
    front_matter: FrontMatter,
    head: &'a str,
    body: &'a str,
    /// The body's first line in the file, from 1.
    body_line: u32,
    page_properties: Vec<(String, &'a str)>,
}

impl<'a> Markdown<'a> {
    pub fn new(text: &'a str) -> Self {
        let front_matter = FrontMatter::read(text);
        let (head, body) = text.split_at(front_matter.length);
        Self {
            front_matter,
            head,
            body,
            body_line: 1 + count_lines(head),
            page_properties: properties::read(body),
        }
    }

    /// The front matter's values for a lower-case key, and the page's properties'.
    pub fn values(&self, key: &str) -> impl Iterator<Item = &str> {
        let properties = self.page_properties.iter().filter(move |(own, _)| own == key);
        self.front_matter.values(key).chain(properties.map(|(_, value)| *value))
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

    pub fn tree(&self) -> Tree {
        parse::parse(&facts::without_body_comments(self.body), self.body_line)
    }

    pub fn plain(&self) -> Plain {
        Plain::of(&self.tree())
    }
}

impl Plain {
    /// Of Markdown that stands outside a document's body, such as its description.
    pub fn of_line(markdown: &str) -> Self {
        Self::of(&parse::parse(markdown, 1))
    }
}
