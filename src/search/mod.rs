//! Finding documents and the passages to show. The only module that names tantivy.

pub mod analysis;
mod confidence;
mod find;
mod hit;
mod index;
mod models;
mod query;
mod rank;
mod rerank;
mod snippet;
mod weights;

pub use find::{Found, Question, find};
pub use hit::Hit;
pub use index::editions::{Edition, EditionPath};
#[cfg(test)]
pub use index::outage;
pub use index::{
    Context, Corpus, DocNumber, Effort, FORMAT, Feed, Piece, Role, Scope, SearchIndex, Snapshot,
    Texts,
};
pub use models::{Models, PassageScore, Similarities};
pub use query::Query;
pub use snippet::Snippet;
