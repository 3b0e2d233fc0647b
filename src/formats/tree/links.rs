//! The links that a document's author wrote.

use super::{Element, Node, Tree};
use crate::text::{clip, on_one_line};

const MAX_TEXT_CHARACTERS: usize = 200;

/// How a link's address is to be read.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum LinkKind {
    /// A URL, or a path from the linking document.
    Url,
    /// A note's name, as in `[[Page]]`.
    Name,
    /// A page that a site generator looks up, as in `{{< ref "page" >}}`.
    Page,
    /// Looked up likewise, but it may well lie outside the folder: an included file, or a path
    /// after a variable.
    File,
}

#[derive(Clone, Debug, PartialEq)]
pub struct Target {
    pub kind: LinkKind,
    pub address: String,
}

pub struct Link {
    pub target: Target,
    pub text: String,
    /// In the file, from 1.
    pub line: u32,
}

impl Target {
    pub fn new(kind: LinkKind, address: impl Into<String>) -> Self {
        Self { kind, address: address.into() }
    }

    /// Most links are to the web or the same page, and not worth looking up.
    pub fn may_be_local(&self) -> bool {
        !["#", "http://", "https://"].iter().any(|start| self.address.starts_with(start))
    }
}

impl Tree {
    /// The file of the image that opens at a place among the nodes.
    pub fn image_at(&self, place: usize) -> Option<Target> {
        let entry = self.image_files.binary_search_by_key(&place, |&(place, ..)| place).ok()?;
        let (_, kind, address) = self.image_files[entry];
        Some(Target::new(kind, self.string(address)))
    }

    /// In order.
    pub fn links(&self) -> Vec<Link> {
        let (mut links, mut is_in_link) = (Vec::new(), false);
        for &(node, line) in &self.nodes {
            match node {
                Node::Open(Element::Link(kind, address)) => {
                    let target = Target::new(kind, self.string(address));
                    // GitBook puts a link to a page inside a card that leads there too.
                    links.pop_if(|outer: &mut Link| is_in_link && outer.text.trim().is_empty());
                    links.push(Link { target, text: String::new(), line });
                    is_in_link = true;
                }
                Node::Close(Element::Link(..)) => is_in_link = false,
                Node::Text(text) if is_in_link && let Some(link) = links.last_mut() => {
                    link.text.push_str(self.string(text))
                }
                _ => {}
            }
        }
        for link in &mut links {
            link.text = on_one_line(clip(&link.text, MAX_TEXT_CHARACTERS));
        }
        links
    }
}
