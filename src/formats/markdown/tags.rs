//! The `#tags` in a document's prose.

use unicode_normalization::char::is_combining_mark;

use super::Markdown;
use crate::formats::tree::{Element, Node};

const MAX_TAGS: usize = 100;
const MAX_TAG_BYTES: usize = 100;

impl Markdown<'_> {
    /// Each once, without its sign. Code and links have none.
    pub fn inline_tags(&self) -> Vec<String> {
        let mut tags = Vec::new();
        // Few documents have any, and the others need not be parsed.
        if tags_in(self.body, true).next().is_none() {
            return tags;
        }
        let (tree, mut verbatim, mut is_after_blank) = (self.tree(), 0, true);
        for &(node, _) in tree.nodes() {
            match node {
                Node::Open(element) if is_verbatim(element) => verbatim += 1,
                Node::Close(element) if is_verbatim(element) => verbatim -= 1,
                Node::Text(text) if verbatim == 0 => {
                    for tag in tags_in(tree.string(text), is_after_blank) {
                        if tags.len() < MAX_TAGS && !tags.iter().any(|known| known == tag) {
                            tags.push(tag.to_owned());
                        }
                    }
                }
                _ => {}
            }
            is_after_blank = match node {
                Node::Text(text) => tree.string(text).ends_with(char::is_whitespace),
                Node::Open(element) | Node::Close(element) => !element.is_inline(),
                _ => true,
            };
        }
        tags
    }
}

fn is_verbatim(element: Element) -> bool {
    use Element::*;
    matches!(element, Code | CodeBlock | Link(..) | Image | Struck)
}

fn tags_in(text: &str, is_after_blank: bool) -> impl Iterator<Item = &str> {
    memchr::memchr_iter(b'#', text.as_bytes()).filter_map(move |at| {
        let starts_word =
            text[..at].chars().next_back().map_or(is_after_blank, char::is_whitespace);
        let rest = &text[at + 1..];
        // Beyond ASCII, the vowel signs of many scripts are not all alphanumeric.
        let is_inside = |c: char| c.is_alphanumeric() || "_-/".contains(c) || is_combining_mark(c);
        let tag =
            starts_word.then(|| &rest[..rest.find(|c| !is_inside(c)).unwrap_or(rest.len())])?;
        let is_colour = tag.len() == 6
            && tag.chars().all(|c| c.is_ascii_hexdigit())
            && tag.contains(|c: char| c.is_ascii_digit());
        let is_tag = tag.len() <= MAX_TAG_BYTES && tag.contains(char::is_alphabetic) && !is_colour;
        is_tag.then(|| tag.trim_end_matches(['-', '/']))
    })
}
