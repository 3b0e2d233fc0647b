//! Pressmark serves a folder of Markdown to AI assistants: searched, read whole, and cited by URIs
//! that never break. This library is the engine behind the `pressmark` command.
//!
//! Open a [`Library`], admit a [`Caller`], and ask that caller's [`Shelf`]. A shelf holds only what
//! the caller's tenant and role allow.
//!
//! ```
//! use pressmark::{Credentials, Library, Options, SearchRequest};
//!
//! # let scratch = tempfile::tempdir()?;
//! # let index = Some(scratch.path().into());
//! let mut library = Library::open(&Options { folder: "corpus".into(), index, ..Options::default() })?;
//! library.update(&|_, _, _| {})?;
//! let caller = library.admit(Credentials { user: Some("omar".into()), ..Credentials::default() })?;
//!
//! let mut shelf = library.shelf(&caller);
//! let found = shelf.search(&SearchRequest::new("return a damaged item"))?;
//! assert_eq!(found.matches[0].uri, "policy://larkfield/damaged-or-wrong-items");
//! println!("{}", shelf.read(&found.matches[0].cite, None)?.text);
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```
//!
//! A program that keeps running calls [`Library::watch`] instead of [`Library::update`], as
//! `examples/ask.rs` does. Every call blocks, and none needs an async runtime.

#![warn(missing_docs)]
// The full build finds what is unused. A smaller one only leaves more of the core uncalled.
#![cfg_attr(not(all(feature = "http", feature = "semantic")), allow(dead_code, unused_imports))]

mod access;
mod admin;
mod api;
#[cfg(feature = "cli")]
#[doc(hidden)]
pub mod cli;
mod config;
mod error;
mod folder;
mod formats;
#[cfg(feature = "http")]
mod http;
mod index_dir;
#[cfg(feature = "http")]
mod listen;
#[cfg(feature = "cli")]
mod mcp;
mod model;
#[cfg(any(feature = "http", feature = "semantic"))]
mod net;
mod search;
mod secret;
mod semantic;
mod store;
mod sync;
#[cfg(test)]
mod testing;
mod text;
#[cfg(feature = "http")]
mod web;
#[cfg(windows)]
mod windows;

pub use access::Caller;
pub use api::{
    Filters, FolderCount, History, HistoryRequest, Library, Listed, Listing, LiveLibrary, Match,
    Options, Passage, SearchRequest, SearchResult, Shelf, Sort, TagCount, Text, VersionEntry,
};
pub use config::{Credentials, Role};
pub use error::{Error, Result};
pub use formats::convert::isolate_conversions;
pub use model::{Progress, Stage};
pub use semantic::Semantic;
