//! What a query asks for, before anything is looked up.

use crate::search::analysis::{
    Language, Stems, Token, fold, glyph_term, is_acronym, normalise, parts, scan, whole,
};

use crate::search::weights;

const QUOTES: [char; 6] = ['"', '“', '”', '„', '«', '»'];

/// A word, or something else in a query that is looked up.
pub struct Wanted {
    pub text: String,
    pub folded: String,
    pub kind: Kind,
    pub weight: f32,
    /// Its place among the query's words, if it is one of them.
    pub place: Option<u32>,
    /// Such as `INV-2041`, `max_age` or `maxAge`: it means itself and nothing like it.
    pub is_identifier: bool,
    pub is_acronym: bool,
    /// It says little about the subject.
    pub is_filler: bool,
}

#[derive(Clone, Copy, PartialEq)]
pub enum Kind {
    Word,
    /// The start of a word, as in `kube*`.
    Prefix,
    /// Made from words: a compound, a part or a correction.
    Derived,
    Glyphs,
}

impl Wanted {
    pub fn derived(text: impl Into<String>, weight: f32) -> Self {
        let text = text.into();
        Self {
            folded: fold(&text),
            text,
            kind: Kind::Derived,
            weight,
            place: None,
            is_identifier: false,
            is_acronym: false,
            is_filler: false,
        }
    }

    pub fn all_in(text: &str) -> Vec<Self> {
        let mut all = Vec::new();
        let mut places = 0..;
        let glyphs = |text: &str, place| Self {
            kind: Kind::Glyphs,
            place,
            is_filler: is_grammar(text),
            ..Self::derived(
                text,
                if is_grammar(text) { weights::GRAMMAR_GLYPHS } else { weights::GLYPHS },
            )
        };
        let text = &*normalise(text);
        let is_shouted = !text.contains(char::is_lowercase) && text.split_whitespace().count() > 2;
        scan(text, |token| match token {
            Token::Word(word) => {
                let parts = parts(word);
                let is_code = word.contains(char::is_numeric) && word.len() > 2;
                let after = &text[word.as_ptr().addr() - text.as_ptr().addr() + word.len()..];
                all.push(Self {
                    is_acronym: is_acronym(word) && !is_shouted,
                    is_filler: false,
                    is_identifier: is_code || parts.len() > 1,
                    text: word.to_owned(),
                    folded: fold(word),
                    kind: if after.starts_with('*') { Kind::Prefix } else { Kind::Word },
                    weight: 1.0,
                    place: places.next(),
                });
                all.extend(
                    parts.iter().map(|part| {
                        Self::derived(*part, weights::PARTS / parts.len().max(2) as f32)
                    }),
                );
            }
            Token::Compound(text) if has_thousands(text) => {
                // One number, and not a 5 and a 000. The parts stay for phrases.
                all.iter_mut()
                    .rev()
                    .take(text.split(',').count())
                    .for_each(|part| part.weight = 0.0);
                all.push(Self { kind: Kind::Word, ..Self::derived(whole(text), 1.0) });
            }
            Token::Compound(text) => {
                let is_identifier = text.contains(|c: char| !c.is_alphabetic() && c != '-');
                all.push(Self { is_identifier, ..Self::derived(whole(text), weights::WHOLE) });
            }
            Token::Glyph { glyph, pair } => {
                all.push(glyphs(glyph, places.next()));
                all.extend(pair.map(|pair| glyphs(pair, None)));
            }
        });
        // A word in katakana has two terms for each of its letters, and is still one word.
        let is_katakana =
            |wanted: &Wanted| wanted.text.chars().all(|c| matches!(c, '\u{30a1}'..='\u{30fc}'));
        for word in
            all.chunk_by_mut(|a, b| is_katakana(a) && is_katakana(b)).filter(|word| word.len() > 1)
        {
            let weight = (weights::KATAKANA / word.len() as f32).min(weights::GLYPHS);
            word.iter_mut().for_each(|wanted| wanted.weight = weight);
        }
        all
    }

    /// Its terms in each of the languages, since a question is too short to tell its own.
    pub fn forms(&self, languages: &[Language]) -> Vec<String> {
        if self.kind == Kind::Glyphs {
            return vec![glyph_term(&self.text)];
        }
        Stems::terms_in_each(&self.text, languages)
    }

    /// "IT" and "US" are not "it" and "us", unless a whole sentence is in capitals.
    pub fn is_function_word(&self, language: Language) -> bool {
        !self.is_acronym && self.looks_like_function_word(language)
    }

    pub fn looks_like_function_word(&self, language: Language) -> bool {
        let word = &self.folded;
        language.for_word(word).is_some_and(|language| language.is_function_word(word))
    }
}

/// What stands between pairs of quotation marks. A lone mark is punctuation, and one after a number
/// means inches.
pub fn phrases(text: &str) -> Vec<&str> {
    let mut phrases = Vec::new();
    let mut start = None;
    for (at, mark) in text.match_indices(QUOTES) {
        match start.take() {
            Some(start) => phrases.push(&text[start..at]),
            None => {
                start =
                    (!text[..at].ends_with(|c: char| c.is_ascii_digit())).then_some(at + mark.len())
            }
        }
    }
    phrases.retain(|phrase| phrase.contains(char::is_alphanumeric));
    phrases
}

/// A text's term at each position, in one language.
pub fn sequence(text: &str, language: Language) -> Vec<String> {
    let term = |word: Wanted| match word.kind {
        Kind::Glyphs => glyph_term(&word.text),
        _ => Stems::of(&word.text, language).plain,
    };
    Wanted::all_in(text).into_iter().filter(|wanted| wanted.place.is_some()).map(term).collect()
}

/// The language whose words such as "how" and "the" a query has most of.
pub fn language_of(all: &[Wanted], languages: &[Language]) -> Language {
    // One hit is no evidence against the commonest language: "hat" and "war" are German function
    // words.
    let evidence = |language: &Language| {
        function_words(all, *language).saturating_sub(usize::from(*language != languages[0]))
    };
    languages.iter().copied().rev().max_by_key(evidence).unwrap_or_default()
}

pub fn function_words(all: &[Wanted], language: Language) -> usize {
    all.iter().filter(|wanted| wanted.is_function_word(language)).count()
}

/// Japanese writes its grammar in hiragana, and Chinese asks its questions with a few characters.
fn is_grammar(glyphs: &str) -> bool {
    glyphs.contains(|c: char| {
        matches!(c, '\u{3041}'..='\u{309f}') || "的了吗呢吧么什怎哪我你是如何".contains(c)
    })
}

/// Whether a number is written as `5,000` or `1,250,000`.
fn has_thousands(text: &str) -> bool {
    let is_group =
        |group: &str| group.len() == 3 && group.bytes().all(|byte| byte.is_ascii_digit());
    text.split_once(',').is_some_and(|(first, rest)| {
        first.bytes().all(|byte| byte.is_ascii_digit()) && rest.split(',').all(is_group)
    })
}
