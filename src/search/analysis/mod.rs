//! One analysis for documents and queries: from text to words, and from words to index terms.

mod analyzer;
mod arabic;
mod fold;
mod highlight;
mod language;
mod term_buffer;
mod terms;
mod words;

pub use analyzer::{Analyzer, MAX_DISTINCT_WORDS};
pub use fold::fold;
pub use highlight::Highlighter;
pub use language::{Guess, Language};
pub use term_buffer::TermBuffer;
pub use terms::{
    Stems, glyph_term, is_acronym, parts, spelling, split_tag, whole, without_prefixes,
};
pub use words::{Token, is_glyph, normalise, scan};

/// A shorter word before `*` matches only as a whole.
pub const MIN_PREFIX_LETTERS: usize = 3;

/// Gives a text's words as written, and its characters where it has no spaces.
pub fn each_word(text: &str, mut hear: impl FnMut(&str)) {
    scan(&normalise(text), |token| match token {
        Token::Word(word) | Token::Glyph { glyph: word, .. } => hear(word),
        Token::Compound(_) => {}
    });
}

/// The words of a text without case or accents, for comparing titles and answers.
pub fn folded_words(text: &str) -> Vec<String> {
    let mut words = Vec::new();
    each_word(text, |word| words.push(fold(word)));
    words
}
