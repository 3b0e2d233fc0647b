//! Finding a word by its start: "config" finds "configuration" and, in languages that write compounds
//! as one word, "Urlaub" finds "Urlaubsantrag" and the reverse.

use std::cmp::Reverse;

use tantivy::Result;

use crate::search::analysis::{Language, Stems, split_tag};
use crate::search::index::{FIELDS, Scope};

/// Shorter words turn up inside others by chance.
pub const MIN_LETTERS: usize = 4;
const MAX_WORDS: usize = 30;

/// A folded word's terms in those of the scope's languages that join words.
fn terms_of(scope: &Scope, word: &str) -> Vec<String> {
    let joins = |language: &&Language| {
        language.joins_words() && language.for_word(word) == Some(**language)
    };
    scope.languages.iter().filter(joins).map(|language| Stems::of(word, *language).plain).collect()
}

/// The terms of the commonest compounds that start with a folded word.
pub fn compounds_of(scope: &Scope, word: &str) -> Result<Vec<String>> {
    let terms = terms_of(scope, word);
    let mut stems: Vec<_> = terms.iter().map(|term| split_tag(term)).collect();
    stems.retain(|(stem, _)| stem.chars().count() >= MIN_LETTERS);
    stems.sort_unstable();
    let mut longer = Vec::new();
    for alike in stems.chunk_by(|a, b| a.0 == b.0) {
        let (start, _) = alike[0];
        let is_compound = |term: &str| {
            let (stem, tag) = split_tag(term);
            stem.len() > start.len() && alike.contains(&(start, tag))
        };
        longer.extend(scope.terms_after(FIELDS.body, start, is_compound)?);
    }
    Ok(commonest(longer))
}

/// The commonest longer words that start with some letters in lower case.
pub fn completions(scope: &Scope, start: &str) -> Result<Vec<String>> {
    scope.terms_after(FIELDS.spellings, start, |_| true).map(commonest)
}

fn commonest(mut words: Vec<(String, usize)>) -> Vec<String> {
    words.sort_by_key(|(_, documents)| Reverse(*documents));
    words.into_iter().take(MAX_WORDS).map(|(word, _)| word).collect()
}

/// The longest known words that a folded word starts and ends with.
pub fn parts_of<'a>(scope: &Scope, word: &'a str) -> Result<Vec<&'a str>> {
    let cuts: Vec<_> = word.char_indices().map(|(at, _)| at).collect();
    let cuts = cuts.get(MIN_LETTERS..=cuts.len().saturating_sub(MIN_LETTERS)).unwrap_or_default();
    let (starts, ends): (Vec<_>, Vec<_>) = cuts.iter().map(|&cut| word.split_at(cut)).unzip();
    let mut parts = Vec::new();
    for longest_first in [starts.into_iter().rev().collect(), ends] {
        for part in longest_first {
            if !scope.postings(FIELDS.body, &terms_of(scope, part))?.is_empty() {
                parts.push(part);
                break;
            }
        }
    }
    Ok(parts)
}
