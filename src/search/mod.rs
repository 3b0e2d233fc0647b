//! Finding documents and the passage to show. The only module that names tantivy.
//!
//! The index is a cache of the store, and is rebuilt whenever it cannot be trusted. It holds every
//! tenant's documents, but it can be read only through a [`Scope`], which takes statistics,
//! vocabulary and matches from one caller's documents alone.

mod directory;
mod entry;
mod index;
mod merge;
mod page;
mod passage;
mod query;
mod rank;
mod schema;
mod scope;
mod sentences;
mod snapshot;
mod snippet;
mod spelling;

pub use index::SearchIndex;
pub use rank::{Found, Hit, search};
pub use scope::Scope;
pub use snapshot::Snapshot;

pub fn knob(name: &str, default: f32) -> f32 {
    static K: std::sync::LazyLock<std::collections::HashMap<String, f32>> =
        std::sync::LazyLock::new(|| {
            std::env::vars()
                .filter_map(|(k, v)| Some((k.strip_prefix("K_")?.to_owned(), v.parse().ok()?)))
                .collect()
        });
    K.get(name).copied().unwrap_or(default)
}
