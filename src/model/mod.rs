//! Plain values that every layer shares. Nothing here does I/O.

mod access;
mod catalog;
pub(crate) mod date;
pub(crate) mod dating;
mod document;
mod embedded;
mod hash;
pub(crate) mod path;
mod progress;
pub(crate) mod slug;
mod tenant;
mod uri;

pub(crate) use access::{Access, Audience, HidingPattern, Marks, Wait};
pub(crate) use catalog::Catalog;
pub(crate) use document::{Document, DocumentKey, Facts, Fields, Presence, Stamp, Version};
pub(crate) use embedded::{Embedded, StoredPassage};
pub(crate) use hash::TextHash;
pub use progress::{Progress, Stage};
pub(crate) use tenant::{Tenant, TenantKey};
pub(crate) use uri::{Pin, Uri};

/// Something wrong with one path, for the operator to mend.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, serde::Serialize)]
pub struct Problem {
    /// Below the docs folder.
    pub path: String,
    pub message: String,
}

impl Problem {
    pub(crate) fn new(path: impl Into<String>, message: impl Into<String>) -> Self {
        Self { path: path.into(), message: message.into() }
    }

    /// By path. Those of one file stay in the order in which they were found.
    pub(crate) fn order(problems: &mut [Self]) {
        problems.sort_by(|a, b| a.path.cmp(&b.path));
    }
}
