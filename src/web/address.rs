//! The page's own addresses. That of a document is its URI with `/{root}/{tab}/` for the scheme.

use std::sync::Arc;

use percent_encoding::{AsciiSet, NON_ALPHANUMERIC, utf8_percent_encode};

use crate::model::Uri;

const RESERVED: &AsciiSet = &NON_ALPHANUMERIC.remove(b'-').remove(b'_').remove(b'.').remove(b'/');

/// The ways to look at a document.
#[derive(Clone, Copy, PartialEq)]
pub enum Tab {
    Document,
    Source,
    History,
}

impl Tab {
    pub fn name(self) -> &'static str {
        match self {
            Self::Document => "document",
            Self::Source => "source",
            Self::History => "history",
        }
    }
}

#[derive(Clone)]
pub struct Addresses {
    root: Arc<str>,
}

impl Addresses {
    /// `root` is a path or a URL, with a closing slash.
    pub fn below(root: String) -> Self {
        Self { root: root.into() }
    }

    pub fn uri_in(path: &str) -> String {
        format!("{}{}", Uri::SCHEME, path.splitn(4, '/').nth(3).unwrap_or_default())
    }

    pub fn of(&self, name: &str) -> String {
        format!("{}{name}", self.root)
    }

    pub fn folder(&self, folder: &str) -> String {
        if folder.is_empty() { self.of("") } else { with(&self.of(""), "folder", folder) }
    }

    pub fn search(&self, query: &str, folder: &str) -> String {
        let everywhere = with(&self.of("search"), "q", query);
        if folder.is_empty() { everywhere } else { with(&everywhere, "folder", folder) }
    }

    pub fn tab(&self, tab: Tab, uri: &Uri) -> String {
        self.view(tab.name(), uri)
    }

    pub fn picture(&self, document: &Uri, node: usize) -> String {
        with(&self.view("picture", document), "node", node)
    }

    fn view(&self, name: &str, uri: &Uri) -> String {
        format!("{}{name}/{}", self.root, &uri.to_string()[Uri::SCHEME.len()..])
    }

    /// Scrolled to the section, if the URI names one.
    pub fn document(&self, uri: &Uri) -> String {
        let anchor = uri.section.iter().flat_map(|section| ["#", section]);
        self.tab(Tab::Document, uri) + &anchor.collect::<String>()
    }

    /// The same for a section of another version: if this one lacks it, it opens at its top.
    pub fn same_place(&self, uri: &Uri) -> String {
        let top = self.document(&uri.clone().with_section(None));
        uri.section.as_ref().map_or(top.clone(), |name| with(&top, "anchor", name))
    }

    /// A text with the URI in the place of each address of a document, under any host name.
    pub fn as_citations(&self, text: &str) -> String {
        let path = self.of(&format!("{}/", Tab::Document.name()));
        let rewrite = |piece: &str| {
            let before = piece.strip_suffix(&path)?;
            let start = before.rfind("http://").max(before.rfind("https://"))?;
            let is_one_address = !before[start..].contains(char::is_whitespace);
            is_one_address.then(|| format!("{}{}", &before[..start], Uri::SCHEME))
        };
        let pieces = text.split_inclusive(path.as_str());
        pieces.map(|piece| rewrite(piece).unwrap_or_else(|| piece.to_owned())).collect()
    }

    /// `None` if it is no URI.
    pub fn citation(&self, uri: &str) -> Option<String> {
        Uri::parse(uri).map(|uri| self.document(&uri))
    }
}

/// An address with one more parameter.
pub fn with(address: &str, name: &str, value: impl ToString) -> String {
    let joint = if address.contains('?') { '&' } else { '?' };
    format!("{address}{joint}{name}={}", utf8_percent_encode(&value.to_string(), RESERVED))
}
