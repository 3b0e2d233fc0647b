//! From a word to the terms that stand for it in the index.

use std::collections::BTreeSet;

use super::{Language, fold};

/// A term ends in the tag of the language that stemmed it, or in this. So a word's terms in all
/// languages lie together in the index, and are quick to look up one after another.
const UNSTEMMED: char = '=';

/// A word's terms in one language.
pub struct Stems {
    /// Of the word without accents, so that `RESUME` finds `résumé`.
    pub plain: String,
    /// Of the word as written, where that differs: some endings are known by their accents.
    pub accented: Option<String>,
}

impl Stems {
    pub fn of(word: &str, language: Language) -> Self {
        let word = singular(word);
        let folded = fold(word);
        Self::by_stemmer(word, &folded, language.for_word(&folded))
    }

    /// A word's terms in each of some languages, in order and each once.
    pub fn terms_in_each(word: &str, languages: &[Language]) -> Vec<String> {
        let word = singular(word);
        let folded = fold(word);
        let stemmers: BTreeSet<_> = languages.iter().map(|own| own.for_word(&folded)).collect();
        let stems = stemmers.into_iter().map(|stemmer| Self::by_stemmer(word, &folded, stemmer));
        let mut terms: Vec<_> = stems.flat_map(Self::into_terms).collect();
        terms.sort_unstable();
        terms
    }

    fn by_stemmer(word: &str, folded: &str, language: Option<Language>) -> Self {
        let Some(language) = language else {
            return Self { plain: glyph_term(folded), accented: None };
        };
        let tagged = |word: &str| with_tag(language.tag(), &fold(&language.stem(word)));
        let plain = tagged(folded);
        let lower = (!word.is_ascii()).then(|| word.to_lowercase()).filter(|lower| lower != folded);
        let accented = lower.map(|lower| tagged(&lower));
        Self { accented: accented.filter(|accented| *accented != plain), plain }
    }

    pub fn into_terms(self) -> impl Iterator<Item = String> {
        [self.plain].into_iter().chain(self.accented)
    }
}

/// No stemmer knows that "NDAs" is a plural.
fn singular(word: &str) -> &str {
    word.strip_suffix('s').filter(|rest| is_acronym(rest)).unwrap_or(word)
}

pub fn is_acronym(word: &str) -> bool {
    word.len() > 1 && word.bytes().all(|byte| byte.is_ascii_uppercase())
}

/// A Hebrew word without one, two and three of the letters that are written in front of a word
/// for "and", "the", "in" and the like. Which of them belong to the word, only a reader can tell.
pub fn without_prefixes(word: &str) -> impl Iterator<Item = &str> {
    let shorter = |word: &&'_ str| -> Option<usize> {
        let rest = word.strip_prefix(['ו', 'ה', 'ב', 'ל', 'מ', 'ש', 'כ'])?;
        (rest.chars().count() >= 3).then_some(word.len() - rest.len())
    };
    std::iter::successors(Some(word), move |word| Some(&word[shorter(word)?..])).skip(1).take(3)
}

/// The term for text that no language stems.
pub fn glyph_term(text: &str) -> String {
    with_tag(UNSTEMMED, text)
}

/// A term's stem and its tag.
pub fn split_tag(term: &str) -> (&str, &str) {
    term.split_at_checked(term.len().saturating_sub(1)).unwrap_or((term, ""))
}

fn with_tag(tag: char, text: &str) -> String {
    let mut term = String::with_capacity(text.len() + 1);
    term.push_str(text);
    term.push(tag);
    term
}

/// A compound as one word, so that `max_retry` meets `maxRetry` and `e-mail` meets `email`.
/// Between digits a dot stays: `1.21` is not `12.1`.
pub fn whole(compound: &str) -> String {
    let mut joined = String::with_capacity(compound.len());
    for piece in compound.split_inclusive(['_', '-', '.', ':', ',', '\u{2010}']) {
        if joined.ends_with('.') && !piece.starts_with(|c: char| c.is_ascii_digit()) {
            joined.pop();
        }
        let word = piece.trim_end_matches(['_', '-', '.', ':', ',', '\u{2010}']);
        joined.push_str(word);
        if word.len() < piece.len()
            && !piece.ends_with(',')
            && word.ends_with(|c: char| c.is_ascii_digit())
        {
            joined.push('.');
        }
    }
    joined
}

/// The words inside `maxRetryCount`, `HTTPServer`, `100GB` or `C++`. Empty for a simple word.
pub fn parts(word: &str) -> Vec<&str> {
    let bare = word.trim_end_matches(['+', '#']);
    let letters: Vec<_> = bare.char_indices().collect();
    let is =
        |index: usize, test: fn(char) -> bool| letters.get(index).is_some_and(|&(_, c)| test(c));
    let digits = letters.iter().take_while(|(_, c)| c.is_ascii_digit()).count();
    // A word with more numbers in it is a key or a hash.
    let is_noise =
        bare.split(|c: char| !c.is_ascii_digit()).filter(|number| !number.is_empty()).count() > 2;
    let is_start = |&index: &usize| {
        let ends_capitals = is(index + 1, char::is_lowercase) && is(index + 2, char::is_lowercase);
        let is_unit =
            index == digits && (index..letters.len()).all(|index| is(index, char::is_alphabetic));
        is_unit
            || is(index, char::is_uppercase) && (is(index - 1, char::is_lowercase) || ends_capitals)
    };
    let mut parts = Vec::new();
    let mut start = 0;
    for (next, _) in
        (1..letters.len()).filter(|_| !is_noise).filter(is_start).map(|index| letters[index])
    {
        parts.push(&bare[start..next]);
        start = next;
    }
    if start > 0 || bare.len() < word.len() {
        parts.push(&bare[start..]);
    }
    parts
}

/// A word in lower case and with its accents, if it is one that has a spelling.
pub fn spelling(word: &str) -> Option<String> {
    let is_word = (2..=30).contains(&word.chars().count()) && word.chars().all(char::is_alphabetic);
    is_word.then(|| word.to_lowercase())
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn identifiers_split_and_join() {
        assert_eq!(parts("maxRetryCount"), ["max", "Retry", "Count"]);
        assert_eq!(parts("HTTPServer"), ["HTTP", "Server"]);
        assert_eq!(parts("getISO8601Timestamp"), ["get", "ISO8601", "Timestamp"]);
        assert_eq!(parts("100GB"), ["100", "GB"]);
        assert_eq!(parts("C++"), ["C"]);
        assert_eq!([parts("APIs"), parts("Word"), parts("ec2")].concat(), [""; 0]);
        assert_eq!(
            ["max_retry", "2.14.1", "1,000", "s3-bucket", "a::b"].map(whole),
            ["maxretry", "2.14.1", "1000", "s3bucket", "ab"]
        );
    }

    #[test]
    fn folding_keeps_only_the_letters() {
        assert_eq!(
            ["Straße", "RÉSUMÉ", "Łódź", "İzmir", "مُحَمَّد", "ΟΔΌΣ"].map(fold),
            ["strasse", "resume", "lodz", "izmir", "محمد", "οδοσ"]
        );
    }
}
