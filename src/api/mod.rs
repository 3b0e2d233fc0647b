//! The library's interface. Front ends reach documents only through a [`Shelf`], which cannot be
//! had without a [`Caller`](crate::Caller).

mod changes;
mod condition;
#[cfg(test)]
mod crash_tests;
mod filter;
mod history;
mod layout;
mod library;
mod links;
mod listing;
mod live;
mod options;
mod reading;
mod responses;
mod searching;
mod shelf;
mod version_text;

pub(crate) use changes::Follower;
pub use filter::Filters;
pub(crate) use history::Comparison;
pub use history::HistoryRequest;
pub(crate) use layout::{Layout, Piece};
pub use library::Library;
pub(crate) use links::{Destination, LinkMap};
pub(crate) use listing::Contents;
pub use listing::Sort;
pub use live::LiveLibrary;
pub use options::Options;
pub(crate) use reading::{Excerpt, ReadRequest};
pub use responses::{
    FolderCount, History, Listed, Listing, Match, Passage, SearchResult, TagCount, Text,
    VersionEntry,
};
pub(crate) use responses::{LinkEntry, OutlineEntry, Page};
pub use searching::SearchRequest;
pub use shelf::Shelf;
