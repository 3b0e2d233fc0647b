//! What a view is given for one request.

use std::cell::RefCell;
use std::num::NonZeroUsize;
use std::sync::Arc;

use serde::Deserialize;

use super::address::Addresses;
use crate::Error;
use crate::access::Caller;
use crate::admin::Inspector;
use crate::api::{SearchResult, Shelf};

/// Who asks for a view.
#[derive(Clone)]
pub struct Visitor {
    pub caller: Arc<Caller>,
    pub addresses: Addresses,
    /// The name of one who has signed in.
    pub user: Option<String>,
}

/// What a view was asked for and has shown, for the audit log.
#[derive(Clone, Default)]
pub struct Seen {
    pub uri: Option<String>,
    /// The citation and number of each version whose words or history it holds.
    pub versions: Vec<(String, u32)>,
    /// A search that was sent, and not just being typed.
    pub query: Option<String>,
    pub is_weak: bool,
}

pub struct Visit<'a> {
    pub shelf: Shelf<'a>,
    /// `None` while it is busy for long.
    pub inspector: Option<&'a Inspector>,
    pub addresses: &'a Addresses,
    pub user: Option<&'a str>,
    pub seen: RefCell<Seen>,
    /// The `policy://` URI in the address of a document's view. It has not been checked.
    pub uri: String,
    pub parameters: Parameters,
}

#[derive(Default, Deserialize)]
#[serde(default)]
pub struct Parameters {
    #[serde(rename = "q")]
    pub query: String,
    /// The query may be unfinished.
    pub typing: bool,
    pub limit: Option<usize>,
    pub folder: String,
    pub page: Option<NonZeroUsize>,
    /// As a link in another document has it.
    pub anchor: Option<String>,
    /// A match's passage: its line, its first and last letters, and the words to mark in it.
    pub line: Option<u32>,
    pub starts: String,
    pub ends: String,
    pub words: String,
    /// A picture's place in its document's tree.
    pub node: Option<usize>,
    pub from: Option<u32>,
    pub to: Option<u32>,
}

impl Visit<'_> {
    /// From 0.
    pub fn page(&self) -> usize {
        self.parameters.page.map_or(0, |number| number.get() - 1)
    }

    /// Every view that shows a version's words or history must say so.
    pub fn note_shown(&self, cite: &str, version: u32) {
        self.seen.borrow_mut().versions.push((cite.to_owned(), version));
    }

    pub fn note_search(&self, found: &SearchResult) {
        found.matches.iter().for_each(|found| self.note_shown(&found.cite, found.version));
        let mut seen = self.seen.borrow_mut();
        seen.query = (!self.parameters.typing).then(|| self.parameters.query.clone());
        seen.is_weak = found.weak;
    }

    pub fn refusal(&self) -> Error {
        Error::NotFound(self.uri.clone())
    }
}
