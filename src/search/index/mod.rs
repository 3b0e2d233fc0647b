//! The full-text index: a cache of the store, rebuilt whenever it cannot be trusted.
//!
//! It holds every tenant's documents, but it can be read only through a [`Scope`], which takes
//! statistics, vocabulary and matches from one caller's documents alone.

mod context;
mod directory;
pub mod editions;
mod entry;
mod invert;
mod merge;
#[cfg(test)]
pub mod outage;
pub mod page;
mod phrases;
mod postings;
mod schema;
mod scope;
mod segment;
mod sentences;
mod snapshot;
mod workers;
mod writer;

use std::sync::Arc;

pub use context::{Context, Role};
pub use entry::{Naming, name_term};
pub use merge::Effort;
pub use page::Piece;
pub use postings::union;
pub use schema::{FIELDS, FORMAT};
pub use scope::{DocNumber, Scope};
pub use sentences::MAX_CHARACTERS;
pub use snapshot::Snapshot;
pub use workers::Feed;
pub use writer::SearchIndex;

use crate::model::{Catalog, Document};

/// The documents of every tenant at one moment, with their search index.
#[derive(Clone)]
pub struct Corpus {
    pub catalog: Arc<Catalog>,
    pub snapshot: Snapshot,
}

/// Gives a document's current text.
pub type Texts<'a> = dyn Fn(&Document) -> crate::Result<String> + Sync + 'a;

pub fn fault(cause: impl ToString) -> crate::Error {
    crate::Error::storage("the search index".as_ref(), cause)
}
