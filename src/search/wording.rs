//! What a query asks for, before anything is looked up.

use std::collections::BTreeSet;

use crate::search::analysis::{
    Language, Stems, Token, fold, folded_words, glyph_term, normalise, parts, scan, whole,
};

const QUOTES: [char; 6] = ['"', '“', '”', '„', '«', '»'];
/// The weights of what comes beside a word, which has 1: a compound as a whole, and all the parts
/// of `camelCase` together.
const WHOLE: f32 = 0.5;
const PARTS: f32 = 0.5;
/// In scripts without spaces, of each character and of each pair.
const GLYPHS: f32 = 0.5;

pub struct Wanted {
    pub text: String,
    pub kind: Kind,
    pub weight: f32,
    /// Its place among the query's words, if it is one of them.
    pub place: Option<u32>,
    /// Such as `INV-2041`, `max_age` or `maxAge`: it means itself and nothing like it.
    pub is_identifier: bool,
}

#[derive(Clone, Copy, PartialEq)]
pub enum Kind {
    Word,
    /// Made from words: a compound, a part or a correction.
    Derived,
    Glyphs,
}

impl Wanted {
    pub fn derived(text: impl Into<String>, weight: f32) -> Self {
        Self { text: text.into(), kind: Kind::Derived, weight, place: None, is_identifier: false }
    }

    pub fn all_in(text: &str) -> Vec<Self> {
        let mut all = Vec::new();
        let mut places = 0..;
        let glyphs = |text: &str, place| Self {
            text: text.to_owned(),
            kind: Kind::Glyphs,
            weight: GLYPHS,
            place,
            is_identifier: false,
        };
        scan(&normalise(text), |token| match token {
            Token::Word(word) => {
                let parts = parts(word);
                let is_code = word.contains(char::is_numeric) && word.len() > 2;
                all.push(Self {
                    is_identifier: is_code || parts.len() > 1,
                    text: word.to_owned(),
                    kind: Kind::Word,
                    weight: 1.0,
                    place: places.next(),
                });
                all.extend(
                    parts
                        .iter()
                        .map(|part| Self::derived(*part, PARTS / parts.len().max(2) as f32)),
                );
            }
            Token::Compound(text) => {
                let is_identifier = text.contains(|c: char| !c.is_alphabetic() && c != '-');
                all.push(Self { is_identifier, ..Self::derived(whole(text), WHOLE) });
            }
            Token::Glyph { glyph, pair } => {
                all.push(glyphs(glyph, places.next()));
                all.extend(pair.map(|pair| glyphs(pair, None)));
            }
        });
        all
    }

    /// Its terms in each of the languages, since a question is too short to tell its own.
    pub fn forms(&self, languages: &[Language]) -> Vec<String> {
        if self.kind == Kind::Glyphs {
            return vec![glyph_term(&self.text)];
        }
        let forms =
            languages.iter().flat_map(|language| Stems::of(&self.text, *language).into_terms());
        forms.collect::<BTreeSet<_>>().into_iter().collect()
    }

    fn is_function_word(&self, language: Language, is_shouted: bool) -> bool {
        // "IT" and "US" are not "it" and "us".
        let is_acronym = !is_shouted && self.text.chars().filter(|c| c.is_uppercase()).count() > 1;
        let word = fold(&self.text);
        !is_acronym
            && language.for_word(&word).is_some_and(|language| language.is_function_word(&word))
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

/// All that a query wants but words such as "how" and "the", of the language that has most of them.
/// Those stay if they are in `kept`, or are all there is.
pub fn content(text: &str, kept: &BTreeSet<String>, languages: &[Language]) -> Vec<Wanted> {
    let mut all = Wanted::all_in(text);
    let is_shouted = !text.contains(char::is_lowercase);
    let count = |language: &Language| {
        all.iter().filter(|wanted| wanted.is_function_word(*language, is_shouted)).count()
    };
    // One hit is no evidence against the commonest language: "hat" and "war" are German function
    // words.
    let evidence = |language: &Language| {
        count(language).saturating_sub(usize::from(*language != languages[0]))
    };
    let language = languages.iter().copied().rev().max_by_key(evidence).unwrap_or_default();
    if count(&language) < all.len() {
        all.retain(|wanted| {
            !wanted.is_function_word(language, is_shouted) || kept.contains(&fold(&wanted.text))
        });
    }
    all
}

/// The groups of synonyms that a query touches.
#[derive(Default)]
pub struct Synonyms<'a> {
    /// The folded words of the members that it has.
    pub asked: BTreeSet<String>,
    /// The members that it does not have.
    pub others: BTreeSet<&'a str>,
}

impl<'a> Synonyms<'a> {
    pub fn of(text: &str, groups: &'a [Vec<String>], languages: &[Language]) -> Self {
        let mut found = Self::default();
        if groups.is_empty() {
            return found;
        }
        let sequences: Vec<_> =
            languages.iter().map(|&language| (language, sequence(text, language))).collect();
        let is_asked = |member: &&String| {
            sequences.iter().any(|(language, asked)| {
                let member = sequence(member, *language);
                !member.is_empty() && asked.windows(member.len()).any(|words| words == member)
            })
        };
        for group in groups {
            let (asked, others): (Vec<_>, Vec<_>) = group.iter().partition(is_asked);
            if !asked.is_empty() {
                found.asked.extend(asked.iter().flat_map(|member| folded_words(member)));
                found.others.extend(others.into_iter().map(String::as_str));
            }
        }
        found
    }
}
