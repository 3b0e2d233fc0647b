//! From a question to weighted terms with their postings. A query is text and never a syntax error.

use std::collections::BTreeSet;

use foldhash::HashSet;
use tantivy::Result;

use super::schema::FIELDS;
use super::scope::{Scope, Slot};
use super::wording::{self, Kind, Synonyms, Wanted};
use super::{compounds, spelling};
use crate::search::analysis::{fold, folded_words, is_spellable};

/// The weights of what is searched for on the caller's behalf, where a typed word has 1.
const SYNONYM: f32 = 0.8;
const CORRECTION: f32 = 0.7;
const COMPOUND: f32 = 0.5;
/// These bound the work for a long text: so many words are corrected, and so many looked for in
/// compounds.
const MAX_CORRECTED: usize = 4;
const MAX_EXPANDED: usize = 12;

#[derive(Default)]
pub struct Query {
    pub terms: Vec<Term>,
    /// Each unknown word with the word that was searched for in its place.
    pub corrections: Vec<(String, String)>,
    /// What it is about: its words but for "the" and the like, corrected.
    pub words: Vec<String>,
    /// The documents that have every quoted phrase, if any is quoted.
    required: Option<Vec<Slot>>,
    /// How many have been widened, and how many of those were unknown.
    widened_words: usize,
    unknown_words: usize,
}

/// One word of the query, in all its forms.
pub struct Term {
    pub forms: Vec<String>,
    pub weight: f32,
    /// Its place among the query's words, if it is one of them.
    pub place: Option<u32>,
    pub is_identifier: bool,
    /// In the body.
    pub postings: Vec<(Slot, u32)>,
    /// It counts in no document beyond its postings, not even in a title.
    is_confined: bool,
}

impl Query {
    /// A word for which `is_real` holds is not corrected, though no document has it.
    pub fn new(
        scope: &Scope,
        text: &str,
        synonyms: &[Vec<String>],
        is_real: &dyn Fn(&str) -> bool,
    ) -> Result<Self> {
        let phrases = wording::phrases(text);
        let required = (!phrases.is_empty()).then(|| with_phrases(scope, &phrases)).transpose()?;
        let mut query = Self { required, ..Self::default() };
        let synonyms = Synonyms::of(text, synonyms, &scope.languages);
        // Words that were quoted, or that the rules list, are meant as they stand.
        let meant: BTreeSet<_> =
            phrases.iter().flat_map(|phrase| folded_words(phrase)).chain(synonyms.asked).collect();
        let mut seen = HashSet::default();
        for wanted in wording::content(text, &meant, &scope.languages) {
            let forms = wanted.forms(&scope.languages);
            if seen.insert(forms.clone()) {
                let term = Term::look_up(scope, forms, &wanted)?;
                query.words.extend(wanted.place.map(|_| wanted.text.clone()));
                let is_open_to_doubt =
                    wanted.kind == Kind::Word && !meant.contains(&fold(&wanted.text));
                let term = if is_open_to_doubt {
                    query.widen(scope, wanted, term, is_real)?
                } else {
                    term
                };
                query.terms.push(term);
            }
        }
        synonyms.others.into_iter().try_for_each(|synonym| query.add_synonym(scope, synonym))?;
        Ok(query)
    }

    /// Adds a word's compounds or parts. Returns its term, or that of its correction.
    fn widen(
        &mut self,
        scope: &Scope,
        wanted: Wanted,
        term: Term,
        is_real: &dyn Fn(&str) -> bool,
    ) -> Result<Term> {
        let word = fold(&wanted.text);
        self.widened_words += 1;
        let is_in_compounds =
            self.widened_words <= MAX_EXPANDED && self.add_compounds(scope, &word, &term)?;
        let is_known = !term.postings.is_empty()
            || is_in_compounds
            || !scope.postings(FIELDS.path, &term.forms)?.is_empty();
        if is_known || !is_spellable(&word) || self.unknown_words == MAX_CORRECTED {
            return Ok(term);
        }
        self.unknown_words += 1;
        let correction = if is_real(&word) { None } else { spelling::correct(scope, &word)? };
        let Some(correction) = correction else {
            return self.add_parts(scope, &word).map(|()| term);
        };
        let corrected = Wanted { place: wanted.place, ..Wanted::derived(&correction, CORRECTION) };
        self.words.last_mut().into_iter().for_each(|word| word.clone_from(&correction));
        self.corrections.push((wanted.text, correction));
        Term::of(scope, &corrected)
    }

    pub fn has_phrase(&self) -> bool {
        self.required.is_some()
    }

    pub fn allows(&self, slot: Slot) -> bool {
        self.required.as_ref().is_none_or(|required| required.binary_search(&slot).is_ok())
    }

    /// Adds the compounds that start with a word. True if there are any.
    fn add_compounds(&mut self, scope: &Scope, word: &str, term: &Term) -> Result<bool> {
        let mut forms = compounds::starting_with(scope, word)?;
        if forms.is_empty() {
            return Ok(false);
        }
        // With the word itself among them, the IDF is that of the whole family, and not of its
        // oddest members.
        forms.extend(term.forms.iter().cloned());
        self.terms.push(Term::look_up(scope, forms, &Wanted::derived(word, COMPOUND))?);
        Ok(true)
    }

    fn add_parts(&mut self, scope: &Scope, word: &str) -> Result<()> {
        for part in compounds::parts_of(scope, word)? {
            self.terms.push(Term::of(scope, &Wanted::derived(part, COMPOUND))?);
        }
        Ok(())
    }

    /// The words of a synonym count only in documents that have them in a row.
    fn add_synonym(&mut self, scope: &Scope, synonym: &str) -> Result<()> {
        let documents = with_phrases(scope, &[synonym])?;
        let words: Vec<_> =
            Wanted::all_in(synonym).into_iter().filter(|wanted| wanted.place.is_some()).collect();
        let weight = SYNONYM / words.len() as f32;
        for word in words.into_iter().filter(|_| !documents.is_empty()) {
            let mut term = Term {
                is_confined: true,
                ..Term::of(scope, &Wanted { weight, place: None, ..word })?
            };
            term.postings.retain(|(slot, _)| documents.binary_search(slot).is_ok());
            self.terms.push(term);
        }
        Ok(())
    }
}

impl Term {
    fn of(scope: &Scope, wanted: &Wanted) -> Result<Self> {
        Self::look_up(scope, wanted.forms(&scope.languages), wanted)
    }

    fn look_up(
        scope: &Scope,
        forms: Vec<String>,
        &Wanted { weight, place, is_identifier, .. }: &Wanted,
    ) -> Result<Self> {
        Ok(Self {
            postings: scope.postings(FIELDS.body, &forms)?,
            forms,
            weight,
            place,
            is_identifier,
            is_confined: false,
        })
    }

    pub fn counts_in(&self, slot: Slot) -> bool {
        !self.is_confined || self.is_in(slot)
    }

    pub fn is_in(&self, slot: Slot) -> bool {
        self.postings.binary_search_by_key(&slot, |(slot, _)| *slot).is_ok()
    }
}

fn with_phrases(scope: &Scope, phrases: &[&str]) -> Result<Vec<Slot>> {
    let forms = |phrase: &&str| {
        Vec::from_iter(BTreeSet::from_iter(
            scope.languages.iter().map(|language| wording::sequence(phrase, *language)),
        ))
    };
    scope.with_phrases(&Vec::from_iter(BTreeSet::from_iter(phrases.iter().map(forms))))
}
