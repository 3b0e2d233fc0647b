//! Finding documents and the passage to show. The only module that names tantivy.
//!
//! The index is a cache of the store, and is rebuilt whenever it cannot be trusted. It holds every
//! tenant's documents, but it can be read only through a [`Scope`], which takes statistics,
//! vocabulary and matches from one caller's documents alone.

pub mod analysis;
mod compounds;
mod cutting;
mod directory;
mod entry;
mod find;
mod fusion;
mod index;
mod invert;
mod meaning;
mod merge;
#[cfg(test)]
pub mod outage;
mod page;
mod passage;
mod phrases;
mod query;
mod rank;
mod schema;
mod scope;
mod segment;
mod sentences;
mod snapshot;
mod snippet;
mod spelling;
mod wording;

pub use cutting::{Passage, cut, layout};
pub use find::{Found, Hit, Question, find};
pub use index::SearchIndex;
pub use meaning::Embeddings;
pub use scope::Scope;
pub use snapshot::Snapshot;

/// The documents of every tenant at one moment, with their search index.
#[derive(Clone)]
pub struct Corpus {
    pub catalog: std::sync::Arc<crate::model::Catalog>,
    pub snapshot: Snapshot,
}

/// Gives a document's current text.
pub type Texts<'a> = dyn Fn(&crate::model::Document) -> crate::Result<String> + Sync + 'a;

fn fault(cause: impl ToString) -> crate::Error {
    crate::Error::storage("the search index".as_ref(), cause)
}
