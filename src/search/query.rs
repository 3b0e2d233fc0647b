//! From a question to weighted terms with their postings. A query is text and never a syntax error.

use std::collections::BTreeSet;

use foldhash::HashSet;
use tantivy::Result;

use super::schema::FIELDS;
use super::scope::{Scope, Slot};
use super::{knob, spelling};
use crate::analysis::{
    Language, Stems, Token, fold, folded_words, glyph_term, normalise, parts, scan, whole,
};

/// Bounds the work for a text that is all unknown words.
const MAX_CORRECTIONS_TRIED: usize = 6;
const QUOTES: [char; 6] = ['"', '“', '”', '„', '«', '»'];

pub struct Query {
    pub terms: Vec<Term>,
    /// The documents that have every quoted phrase, if any is quoted.
    pub required: Option<Vec<Slot>>,
    /// Each unknown word with the word that was searched for in its place.
    pub corrections: Vec<(String, String)>,
}

/// One word of the query, in all its forms.
pub struct Term {
    pub forms: Vec<String>,
    /// 1 for a word that the caller typed.
    pub weight: f32,
    /// Its place among the query's words, if it is one of them.
    pub place: Option<u32>,
    /// In the body.
    pub postings: Vec<(Slot, u32)>,
    /// It counts in no document beyond its postings, not even in a title.
    pub is_confined: bool,
}

/// A term before it is looked up.
struct Wanted {
    text: String,
    kind: Kind,
    weight: f32,
    place: Option<u32>,
}

#[derive(Clone, Copy, PartialEq)]
enum Kind {
    Word,
    /// A compound, or a part of a word.
    Derived,
    Glyphs,
}

impl Query {
    pub fn new(scope: &Scope, text: &str, synonyms: &[Vec<String>]) -> Result<Self> {
        let mut query = Self { terms: Vec::new(), required: None, corrections: Vec::new() };
        let phrases = quoted(text);
        for phrase in &phrases {
            let found = with_phrase(scope, phrase)?;
            query
                .required
                .get_or_insert_with(|| found.clone())
                .retain(|slot| found.binary_search(slot).is_ok());
        }
        let quoted_words: BTreeSet<_> =
            phrases.iter().flat_map(|phrase| folded_words(phrase)).collect();
        let synonyms = synonyms_for(text, synonyms, &scope.languages);
        let mut seen = HashSet::default();
        let mut corrections_left = MAX_CORRECTIONS_TRIED;
        for wanted in without_function_words(wanted(text), text, &quoted_words, &scope.languages) {
            let forms = forms(&wanted, &scope.languages);
            if !seen.insert(forms.clone()) {
                continue;
            }
            let mut term = Term::look_up(scope, forms, wanted.weight, wanted.place)?;
            let folded = fold(&wanted.text);
            let is_explained =
                quoted_words.contains(&folded) || synonyms.known_words.contains(&folded);
            if term.postings.is_empty()
                && wanted.kind == Kind::Word
                && !is_explained
                && corrections_left > 0
                && !term.is_in_a_path(scope)?
            {
                corrections_left -= 1;
                if let Some(text) = spelling::correct(scope, &folded)? {
                    let corrected = Wanted { text, ..wanted };
                    term = Term::look_up(
                        scope,
                        self::forms(&corrected, &scope.languages),
                        wanted.weight * knob("fix", 0.7),
                        wanted.place,
                    )?;
                    query.corrections.push((wanted.text, corrected.text));
                }
            }
            query.terms.push(term);
        }
        for synonym in synonyms.others {
            query.add_synonym(scope, synonym)?;
        }
        Ok(query)
    }

    /// The words of a synonym count only in documents that have them in a row.
    fn add_synonym(&mut self, scope: &Scope, synonym: &str) -> Result<()> {
        let documents = with_phrase(scope, synonym)?;
        let words: Vec<_> =
            wanted(synonym).into_iter().filter(|wanted| wanted.place.is_some()).collect();
        for wanted in &words {
            let mut term = Term::look_up(
                scope,
                forms(wanted, &scope.languages),
                0.8 / words.len() as f32,
                None,
            )?;
            term.postings.retain(|(slot, _)| documents.binary_search(slot).is_ok());
            term.is_confined = true;
            self.terms.extend((!term.postings.is_empty()).then_some(term));
        }
        Ok(())
    }
}

impl Term {
    fn look_up(scope: &Scope, forms: Vec<String>, weight: f32, place: Option<u32>) -> Result<Self> {
        Ok(Self {
            postings: scope.postings(FIELDS.body, &forms)?,
            forms,
            weight,
            place,
            is_confined: false,
        })
    }

    fn is_in_a_path(&self, scope: &Scope) -> Result<bool> {
        Ok(!scope.postings(FIELDS.path, &self.forms)?.is_empty())
    }
}

/// What stands between pairs of quotation marks. A lone mark is punctuation.
fn quoted(text: &str) -> Vec<&str> {
    let stretches: Vec<_> = text.split(QUOTES).collect();
    let closed = stretches[1..].chunks_exact(2).map(|pair| pair[0]);
    closed.filter(|phrase| phrase.contains(char::is_alphanumeric)).collect()
}

fn wanted(text: &str) -> Vec<Wanted> {
    let mut all: Vec<Wanted> = Vec::new();
    let mut places = 0..;
    scan(&normalise(text), |token| match token {
        Token::Word(word) => {
            all.push(Wanted {
                text: word.to_owned(),
                kind: Kind::Word,
                weight: 1.0,
                place: places.next(),
            });
            let parts = parts(word);
            let weight = knob("part", 0.5) / parts.len().max(2) as f32;
            all.extend(parts.into_iter().map(|part| Wanted {
                text: part.to_owned(),
                kind: Kind::Derived,
                weight,
                place: None,
            }));
        }
        Token::Compound { text, words } => {
            all.iter_mut()
                .rev()
                .filter(|wanted| wanted.place.is_some())
                .take(words)
                .for_each(|word| word.weight = knob("cpart", 0.7));
            all.push(Wanted {
                text: whole(text),
                kind: Kind::Derived,
                weight: knob("whole", 0.7),
                place: None,
            });
        }
        Token::Glyph { glyph, pair } => {
            all.push(Wanted {
                text: glyph.to_owned(),
                kind: Kind::Glyphs,
                weight: knob("glyph", 0.5),
                place: places.next(),
            });
            all.extend(pair.map(|pair| Wanted {
                text: pair.to_owned(),
                kind: Kind::Glyphs,
                weight: knob("pair", 0.6),
                place: None,
            }));
        }
    });
    all
}

/// A word's terms in each of the languages, since a question is too short to tell its own.
fn forms(wanted: &Wanted, languages: &[Language]) -> Vec<String> {
    if wanted.kind == Kind::Glyphs {
        return vec![glyph_term(&wanted.text)];
    }
    let forms: BTreeSet<_> = languages
        .iter()
        .flat_map(|language| Stems::of(&wanted.text, *language).into_terms())
        .collect();
    forms.into_iter().collect()
}

/// A text's term at each position, in one language.
fn sequence(text: &str, language: Language) -> Vec<String> {
    let words = wanted(text).into_iter().filter(|wanted| wanted.place.is_some());
    words
        .map(|word| {
            if word.kind == Kind::Glyphs {
                glyph_term(&word.text)
            } else {
                Stems::of(&word.text, language).plain
            }
        })
        .collect()
}

fn with_phrase(scope: &Scope, phrase: &str) -> Result<Vec<Slot>> {
    let sequences: BTreeSet<_> =
        scope.languages.iter().map(|language| sequence(phrase, *language)).collect();
    let mut found = sequences
        .iter()
        .map(|terms| scope.with_phrase(terms))
        .collect::<Result<Vec<_>>>()?
        .concat();
    found.sort();
    found.dedup();
    Ok(found)
}

/// Drops the words such as "how" and "the" of the language that has most of them, unless that leaves nothing.
fn without_function_words(
    mut all: Vec<Wanted>,
    text: &str,
    quoted: &BTreeSet<String>,
    languages: &[Language],
) -> Vec<Wanted> {
    let is_shouted = !text.contains(char::is_lowercase);
    let is_function_word = |wanted: &Wanted, language: Language| {
        // "IT" and "US" are not "it" and "us".
        let is_acronym =
            !is_shouted && wanted.text.chars().filter(|c| c.is_uppercase()).count() > 1;
        let word = fold(&wanted.text);
        !is_acronym
            && language.for_word(&word).is_some_and(|language| language.is_function_word(&word))
    };
    let count = |language: &Language| {
        all.iter().filter(|wanted| is_function_word(wanted, *language)).count()
    };
    // The last of equals wins, and English comes first.
    let language = languages.iter().copied().rev().max_by_key(count).unwrap_or_default();
    if count(&language) < all.len() {
        all.retain(|wanted| {
            !is_function_word(wanted, language) || quoted.contains(&fold(&wanted.text))
        });
    }
    all
}

#[derive(Default)]
struct Synonyms<'a> {
    /// The folded words of the query that the rules list, which are no typos.
    known_words: BTreeSet<String>,
    others: BTreeSet<&'a str>,
}

fn synonyms_for<'a>(text: &str, groups: &'a [Vec<String>], languages: &[Language]) -> Synonyms<'a> {
    let mut found = Synonyms::default();
    for &language in languages.iter().filter(|_| !groups.is_empty()) {
        let asked = sequence(text, language);
        let is_asked = |member: &&String| {
            let member = sequence(member, language);
            !member.is_empty() && asked.windows(member.len()).any(|words| words == member)
        };
        for group in groups {
            let (asked, others): (Vec<_>, Vec<_>) = group.iter().partition(is_asked);
            if !asked.is_empty() {
                found.known_words.extend(asked.iter().flat_map(|member| folded_words(member)));
                found.others.extend(others.into_iter().map(String::as_str));
            }
        }
    }
    found
}
