//! What a search asks of the models, when it goes by meaning too.

use std::ops::Range;

use super::{DocNumber, Query, Scope};

pub trait Models: Sync {
    /// Whether a word is a real one, and so no misspelling.
    fn knows(&self, word: &str) -> bool;

    /// `None` if the model can read no word of the query.
    fn compare<'a>(&'a self, scope: &'a Scope, query: &Query)
    -> Option<Box<dyn Similarities + 'a>>;

    /// Whether there is a cross-encoder for the language with this two-letter code.
    fn can_rerank(&self, language: &str) -> bool;

    /// The log-odds that each passage answers the query.
    fn rerank(&self, query: &str, passages: &[&str]) -> Vec<f32>;
}

/// How similar in meaning the texts of a scope are to one query: about 0 if they are unrelated, and
/// 1 if they are the same.
pub trait Similarities: Sync {
    /// Of each document's most similar passage and of its average one, by document number. `None`
    /// for a document that has no vectors. They are quick to get, and off by about 0.05.
    fn estimates(&self) -> Vec<Option<(f32, f32)>>;

    /// The same for a few documents, from the vectors of so many likely `passages` of each.
    fn of_documents(&self, docs: &[DocNumber], passages: usize) -> Vec<Option<(f32, f32)>>;

    /// In the document's order.
    fn of_passages(&self, doc: DocNumber) -> Vec<PassageScore>;

    /// Whether the model can read enough of the query to find documents that have none of its words.
    fn stands_alone(&self) -> bool;
}

pub struct PassageScore {
    /// The positions of its words.
    pub span: Range<u32>,
    pub similarity: f32,
}
