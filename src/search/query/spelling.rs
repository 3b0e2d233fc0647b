//! The nearest word in the caller's own vocabulary.

use std::cmp::Reverse;
use std::sync::LazyLock;

use levenshtein_automata::{DFA, Distance, LevenshteinAutomatonBuilder, SINK_STATE};
use tantivy_fst::Automaton;

use crate::search::analysis::Language;
use crate::search::index::{FIELDS, Scope};
use crate::text::clip;

/// Shorter words are two slips away from too many others.
const LETTERS_FOR_TWO_SLIPS: usize = 9;
const LETTERS_FOR_ANY_SLIP: usize = 7;
pub const MIN_LETTERS: usize = 4;

/// Whether a word in lower case is in the dictionary. Its first use takes some milliseconds.
pub fn is_english(word: &str) -> bool {
    random_word::all(random_word::Lang::En).binary_search(&word).is_ok()
}

/// The commonest word that is one slip from a word in lower case: a letter added, dropped, changed or
/// swapped.
pub fn correct(scope: &Scope, word: &str, language: Language) -> tantivy::Result<Option<String>> {
    static ONE_SLIP: LazyLock<LevenshteinAutomatonBuilder> =
        LazyLock::new(|| LevenshteinAutomatonBuilder::new(1, true));
    static TWO_SLIPS: LazyLock<LevenshteinAutomatonBuilder> =
        LazyLock::new(|| LevenshteinAutomatonBuilder::new(2, true));
    // People seldom get the first letter wrong, and hardly ever that and another.
    let first_letter = clip(word, 1);
    let mut near = scope.terms_matching(FIELDS.spellings, &Near(ONE_SLIP.build_dfa(word)), "")?;
    if near.is_empty() && word.chars().count() >= LETTERS_FOR_TWO_SLIPS {
        near = scope.terms_matching(
            FIELDS.spellings,
            &Near(TWO_SLIPS.build_dfa(word)),
            first_letter,
        )?;
    }
    // Without a dictionary, a short word with another letter is as likely another word as a slip.
    let is_doubtful = language != Language::ENGLISH && word.chars().count() < LETTERS_FOR_ANY_SLIP;
    near.retain(|(other, _)| {
        other != word
            && other.chars().count() >= MIN_LETTERS
            && !(is_doubtful && strsim::hamming(word, other) == Ok(1))
    });
    let best = near
        .into_iter()
        .min_by_key(|(other, documents)| (!other.starts_with(first_letter), Reverse(*documents)));
    Ok(best.map(|(word, _)| word))
}

struct Near(DFA);

impl Automaton for Near {
    type State = u32;

    fn start(&self) -> u32 {
        self.0.initial_state()
    }

    fn is_match(&self, state: &u32) -> bool {
        matches!(self.0.distance(*state), Distance::Exact(_))
    }

    fn can_match(&self, state: &u32) -> bool {
        *state != SINK_STATE
    }

    fn accept(&self, state: &u32, byte: u8) -> u32 {
        self.0.transition(*state, byte)
    }
}
