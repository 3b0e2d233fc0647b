//! Telling two editions of one page from two pages, by their words.

use std::hash::BuildHasher;
use std::sync::{LazyLock, Mutex, PoisonError};

use foldhash::fast::FixedState;
use foldhash::{HashMap, HashSet};

use crate::Result;
use crate::model::TextHash;
use crate::search::analysis::folded_words;
use crate::search::index::{DocNumber, Role, Scope, Texts};

/// So many words at the start of each text are compared.
const WORDS: usize = 1000;
const MAX_VERDICTS: usize = 20_000;

/// Whether two documents share at least half of their pairs of words. One that cannot be read is
/// like no other.
pub fn are_alike(scope: &Scope, texts: &Texts, docs: [DocNumber; 2]) -> bool {
    // Every search meets the same pages again.
    static VERDICTS: LazyLock<Mutex<HashMap<[TextHash; 2], bool>>> = LazyLock::new(Mutex::default);
    let verdicts = || VERDICTS.lock().unwrap_or_else(PoisonError::into_inner);
    let hashes = docs.map(|doc| scope.document(doc).hash);
    if hashes[0] == hashes[1] {
        return true;
    }
    if let Some(&verdict) = verdicts().get(&hashes) {
        return verdict;
    }
    let [Ok(own), Ok(other)] = docs.map(|doc| word_pairs(scope, texts, doc)) else { return false };
    let verdict = 4 * own.intersection(&other).count() >= (own.len() + other.len()).max(1);
    let mut verdicts = verdicts();
    if verdicts.len() == MAX_VERDICTS {
        verdicts.clear();
    }
    verdicts.insert(hashes, verdict);
    verdict
}

/// Without headings, which pages from one template share.
fn word_pairs(scope: &Scope, texts: &Texts, doc: DocNumber) -> Result<HashSet<u64>> {
    let mut words = Vec::new();
    scope.each_piece(doc, texts, |piece| {
        if words.len() < WORDS && !matches!(piece.role, Role::Heading(_) | Role::Metadata) {
            words.extend(folded_words(piece.text));
        }
    })?;
    Ok(words.windows(2).map(|pair| FixedState::default().hash_one(pair)).collect())
}
