//! From a question to weighted terms with their postings. A query is text and never a syntax error.

mod everyday;
mod intent;
mod parser;
mod prefixes;
mod spelling;
mod synonyms;
mod term;
mod variants;
mod wording;

pub use intent::{Expected, Intent};
pub use parser::parse;
pub use term::Term;

use super::analysis::Language;
use super::index::DocNumber;

#[derive(Default)]
pub struct Query {
    /// As it was typed.
    pub text: String,
    pub terms: Vec<Term>,
    /// What it is about: its words but for "the" and the like, corrected.
    pub words: Vec<String>,
    /// Each misspelt word, with the word that was searched for in its place.
    pub corrections: Vec<(String, String)>,
    /// The words that no document has, in any form.
    pub unknown: Vec<String>,
    /// The asker's.
    pub language: Language,
    pub intent: Intent,
    /// The documents that have every quoted phrase, if any is quoted.
    required: Option<Vec<DocNumber>>,
}

impl Query {
    pub fn has_phrase(&self) -> bool {
        self.required.is_some()
    }

    pub fn allows(&self, doc: DocNumber) -> bool {
        self.required.as_ref().is_none_or(|required| required.binary_search(&doc).is_ok())
    }

    /// Whether a term is of an opening such as "In the travel guide," or "Travel guide:".
    pub fn is_lead_in(&self, term: &Term) -> bool {
        !term.origin.is_empty() && term.origin.start < self.intent.lead_in
    }

    /// Its text, with each correction in its word's place.
    pub fn corrected(&self) -> String {
        let is_gap = |c: char| !c.is_alphanumeric();
        let pieces = self.text.split_inclusive(is_gap).flat_map(|piece| {
            let (word, gap) = piece.split_at(piece.trim_end_matches(is_gap).len());
            let correction = self.corrections.iter().find(|(typed, _)| typed == word);
            [correction.map_or(word, |(_, meant)| meant), gap]
        });
        pieces.collect()
    }
}
