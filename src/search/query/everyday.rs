//! Questions are asked in everyday English, and documents are written in formal English.

use std::sync::LazyLock;

use foldhash::{HashMap, HashSet};

use super::wording::sequence;
use crate::search::analysis::Language;

/// The most words that an everyday expression has.
const LONGEST: usize = 3;

/// By the terms of an everyday expression, the words that documents use for it.
static WRITTEN: LazyLock<HashMap<Vec<String>, Vec<&str>>> = LazyLock::new(|| {
    let mut table = HashMap::<_, Vec<_>>::default();
    let lines = include_str!("everyday.txt").lines().filter(|line| !line.starts_with('#'));
    for (asked, written) in lines.filter_map(|line| line.split_once(": ")) {
        for expression in asked.split(", ") {
            table
                .entry(sequence(expression, Language::ENGLISH))
                .or_default()
                .extend(written.split(", "));
        }
    }
    table
});

/// An everyday expression in a query.
pub struct Expression {
    /// Of its first word among the query's, and how many it has.
    pub place: u32,
    pub words: usize,
    pub written: &'static [&'static str],
}

/// Where two overlap, the first and then the longer counts.
pub fn expressions(query: &str) -> Vec<Expression> {
    let terms = sequence(query, Language::ENGLISH);
    let (mut found, mut place) = (Vec::new(), 0);
    while place < terms.len() {
        let longest = (1..=LONGEST).rev().find_map(|words| {
            let written = WRITTEN.get(terms.get(place..place + words)?)?;
            Some(Expression { place: place as u32, words, written })
        });
        place += longest.as_ref().map_or(1, |expression| expression.words);
        found.extend(longest);
    }
    found
}

/// Whether a folded word is one such as "need" or "actually". Formal documents seldom have them, so
/// by their IDF they would pass for the most telling words of a question.
pub fn is_filler(word: &str) -> bool {
    static FILLER: LazyLock<HashSet<&str>> =
        LazyLock::new(|| include_str!("filler.txt").split_whitespace().collect());
    FILLER.contains(word)
}
