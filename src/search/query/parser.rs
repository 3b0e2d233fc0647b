//! Looking up each word of a query, and what may stand for it in a document.

use std::collections::BTreeSet;
use std::ops::Range;

use foldhash::HashSet;
use tantivy::Result;

use super::synonyms::Synonyms;
use super::wording::{self, Kind, Wanted};
use super::{Intent, Query, Term, everyday, prefixes, spelling, variants};
use crate::search::analysis::{
    self, Language, MIN_PREFIX_LETTERS, Stems, folded_words, glyph_term, without_prefixes,
};
use crate::search::index::{DocNumber, FIELDS, Scope};
use crate::search::weights;

/// These bound the work for a long text: so many words are widened, and so many corrected.
const MAX_WIDENED: usize = 12;
const MAX_CORRECTED: usize = 4;
/// A word that more documents have is not looked for as two words.
const MAX_DOCUMENTS_FOR_SPLITS: usize = 50;
/// A word that more documents have is their own word, and needs no formal one.
const MAX_DOCUMENTS_FOR_EVERYDAY: usize = 500;

struct Parser<'a> {
    scope: &'a Scope,
    is_real: &'a dyn Fn(&str) -> bool,
    /// Whose function words are left out.
    language: Language,
    expressions: Vec<everyday::Expression>,
    query: Query,
    widened: usize,
    corrected: usize,
}

/// Two neighbours in the query, written as one word.
struct Joined {
    /// Of the first.
    place: u32,
    has_particle: bool,
    term: Term,
}

/// A word for which `is_real` holds is not corrected, though no document has it.
pub fn parse(
    scope: &Scope,
    text: &str,
    synonyms: &[Vec<String>],
    is_real: &dyn Fn(&str) -> bool,
) -> Result<Query> {
    let phrases = wording::phrases(text);
    let required = (!phrases.is_empty()).then(|| with_phrases(scope, &phrases)).transpose()?;
    let synonyms = Synonyms::of(text, synonyms, &scope.languages);
    // Words that were quoted, or that the rules list, are meant as they stand.
    let exact: BTreeSet<_> =
        phrases.iter().flat_map(|phrase| folded_words(phrase)).chain(synonyms.asked).collect();
    let all = Wanted::all_in(text);
    let language = wording::language_of(&all, &scope.languages);
    let expressions =
        if language == Language::ENGLISH { everyday::expressions(text) } else { Vec::new() };
    let query =
        Query { text: text.to_owned(), required, intent: Intent::of(text), ..Query::default() };
    let mut parser =
        Parser { scope, is_real, language, expressions, query, widened: 0, corrected: 0 };

    let has_content = wording::function_words(&all, language) < all.len();
    let joined = parser.joined_pairs(&all)?;
    let mut seen = HashSet::default();
    for wanted in all.iter().filter(|wanted| wanted.weight > 0.0) {
        let is_exact = exact.contains(&wanted.folded);
        let is_dropped = has_content && !is_exact && wanted.is_function_word(language);
        if is_dropped {
            continue;
        }
        let forms = wanted.forms(&scope.languages);
        if seen.insert(forms.clone()) {
            let term = parser.look_up(wanted, forms, is_exact, &joined)?;
            parser.query.terms.push(term);
        }
    }
    // A particle has no term of its own, so "login" would count no more than "log".
    parser
        .query
        .terms
        .extend(joined.into_iter().filter(|pair| pair.has_particle).map(|pair| pair.term));
    parser.add_everyday_phrases()?;
    for (synonym, origin) in &synonyms.others {
        parser.add_phrase(synonym, origin)?;
    }
    // German has a capital on every noun, and a heading on every word.
    let is_capitalised = |wanted: &&Wanted| wanted.text.starts_with(char::is_uppercase);
    if language.code() != "de" && 2 * all.iter().filter(is_capitalised).count() <= all.len() {
        parser.mark_names();
    }
    parser.query.language = parser.askers_language(&all);
    Ok(parser.query)
}

impl Parser<'_> {
    /// "health care" as "healthcare", where some document has that.
    fn joined_pairs(&self, all: &[Wanted]) -> Result<Vec<Joined>> {
        let words: Vec<_> =
            all.iter().filter(|wanted| wanted.kind == Kind::Word).take(2 * MAX_WIDENED).collect();
        let is_content = |word: &Wanted| {
            !word.is_function_word(self.language) && word.text.chars().all(char::is_alphabetic)
        };
        let mut joined = Vec::new();
        for [first, second] in words.array_windows() {
            let text = format!("{}{}", first.text, second.text);
            let has_particle = variants::is_particle(&second.text);
            if is_content(first) && (is_content(second) || has_particle) {
                // Nearly no pair is a word, and stemming each in every language would take long.
                let (all, likeliest) =
                    (&self.scope.languages, [self.language, self.scope.languages[0]]);
                let is_for_all = all.len() <= likeliest.len()
                    || self.scope.has_term(FIELDS.spellings, &text.to_lowercase())?;
                let wanted = Wanted::derived(text, weights::WHOLE);
                let forms = wanted.forms(if is_for_all { all } else { &likeliest });
                let term = Term::with_forms(self.scope, &wanted, forms)?;
                joined.extend(
                    first.place.filter(|_| !term.postings.is_empty()).map(|place| Joined {
                        place,
                        has_particle,
                        term,
                    }),
                );
            }
        }
        Ok(joined)
    }

    /// Returns a word's own term, and adds those of what may stand for it.
    fn look_up(
        &mut self,
        wanted: &Wanted,
        mut forms: Vec<String>,
        is_exact: bool,
        joined: &[Joined],
    ) -> Result<Term> {
        self.query.words.extend(wanted.place.map(|_| wanted.text.clone()));
        let word = wanted.folded.clone();
        // "Long" in "how long" asks for a time, and is not the subject.
        let is_asking =
            wanted.place.is_some_and(|place| self.query.intent.asking_words.contains(&place));
        if wanted.is_acronym && wanted.looks_like_function_word(self.language) {
            return Term::with_forms(self.scope, wanted, vec![glyph_term(&wanted.text)]);
        }
        if is_exact || matches!(wanted.kind, Kind::Derived | Kind::Glyphs) {
            return Term::with_forms(self.scope, wanted, forms);
        }
        forms.extend(variants::spellings(&word).iter().map(|other| english_term(other)));
        let is_in_pair =
            |first: u32| wanted.place.is_some_and(|place| (first..=first + 1).contains(&place));
        forms.extend(
            joined
                .iter()
                .filter(|pair| is_in_pair(pair.place))
                .flat_map(|pair| pair.term.forms.clone()),
        );
        if wanted.kind == Kind::Prefix && word.chars().count() >= MIN_PREFIX_LETTERS {
            forms.extend(self.completions(&wanted.text.to_lowercase())?);
        }
        let mut term = Term::with_forms(self.scope, wanted, forms)?;
        term.spelling = analysis::spelling(&wanted.text).filter(|_| wanted.kind == Kind::Word);
        if is_asking || self.language == Language::ENGLISH && everyday::is_filler(&word) {
            (term.weight, term.is_filler) = (term.weight * weights::FILLER, true);
        } else if self.widened < MAX_WIDENED {
            self.widened += 1;
            let has_stand_in =
                self.add_related(wanted, &word, &mut term)? | self.add_splits(&word, &term)?;
            if term.postings.is_empty()
                && !has_stand_in
                && self.scope.postings(FIELDS.path, &term.forms)?.is_empty()
            {
                term = self.resolve_unknown(wanted, &word)?.unwrap_or(term);
            } else if term.postings.is_empty() && term.shared > 0.0 && word.is_ascii() {
                // That some document has "pet" does not put "dog" in it.
                self.query.unknown.push(wanted.text.clone());
            }
        }
        Ok(term)
    }

    /// Adds the words that documents use for a word, its compounds, and it without prefixes. True
    /// if a document has any.
    fn add_related(&mut self, wanted: &Wanted, word: &str, typed: &mut Term) -> Result<bool> {
        let is_own = |expression: &&everyday::Expression| {
            typed.postings.len() <= MAX_DOCUMENTS_FOR_EVERYDAY
                && expression.words == 1
                && Some(expression.place) == wanted.place
        };
        let written =
            self.expressions.iter().filter(is_own).flat_map(|expression| expression.written);
        let everyday: Vec<_> =
            written.copied().chain(without_prefixes(word)).map(english_term).collect();
        // The typed word is in this family too, and its weight stays the same in all.
        typed.shared = if everyday.is_empty() { 0.0 } else { weights::EVERYDAY };
        typed.weight *= 1.0 - typed.shared;
        let mut is_found = false;
        for (mut forms, weight) in [
            (everyday, weights::EVERYDAY),
            (prefixes::compounds_of(self.scope, word)?, weights::COMPOUND),
        ] {
            if forms.is_empty() {
                continue;
            }
            // With the word itself among them, the IDF is that of the whole family, and not of its
            // oddest member.
            forms.extend(typed.forms.iter().cloned());
            let mut family = Term::with_forms(self.scope, &Wanted::derived(word, weight), forms)?;
            family.origin = typed.origin.clone();
            is_found |= !family.postings.is_empty();
            self.query.terms.push(family);
        }
        Ok(is_found)
    }

    /// "healthcare" as "health care". True if a document has that.
    fn add_splits(&mut self, word: &str, typed: &Term) -> Result<bool> {
        let mut is_found = false;
        let is_word = |half: &str| self.scope.has_term(FIELDS.spellings, half);
        for (first, second) in
            variants::splits(word).filter(|_| typed.postings.len() <= MAX_DOCUMENTS_FOR_SPLITS)
        {
            if is_word(first)? && (variants::is_particle(second) || is_word(second)?) {
                is_found |= self.add_phrase(&format!("{first} {second}"), &typed.origin)?;
            }
        }
        Ok(is_found)
    }

    /// For a word that no document has: the words that it starts, else its correction, else its parts.
    fn resolve_unknown(&mut self, wanted: &Wanted, word: &str) -> Result<Option<Term>> {
        // In lower case, "ndas" looks like no plural to the stemmer.
        if let Some(singular) = word.strip_suffix('s').filter(|rest| rest.len() > 1) {
            let term = Term::with_forms(self.scope, wanted, vec![english_term(singular)])?;
            if !term.postings.is_empty() && !spelling::is_english(word) {
                return Ok(Some(term));
            }
        }
        let typed = analysis::spelling(&wanted.text)
            .filter(|typed| typed.chars().count() >= spelling::MIN_LETTERS);
        let Some(typed) = typed.filter(|_| self.corrected < MAX_CORRECTED) else {
            self.query.unknown.push(wanted.text.clone());
            return Ok(None);
        };
        self.corrected += 1;
        let guess = |text: &str| Wanted {
            place: wanted.place,
            ..Wanted::derived(text, weights::CORRECTION)
        };
        let completions = self.completions(&typed)?;
        let correction = match completions.is_empty() && !(self.is_real)(word) {
            true => spelling::correct(self.scope, &typed, self.language)?,
            false => None,
        };
        let is_english = || self.language == Language::ENGLISH && spelling::is_english(word);
        if !completions.is_empty() && !is_english() {
            return Term::with_forms(self.scope, &guess(word), completions).map(Some);
        }
        if let Some(correction) = correction.filter(|_| !is_english()) {
            let term = Term::of(self.scope, &guess(&correction))?;
            self.query.words.last_mut().into_iter().for_each(|last| last.clone_from(&correction));
            self.query.corrections.push((wanted.text.clone(), correction));
            return Ok(Some(term));
        }
        let parts = prefixes::parts_of(self.scope, word)?;
        self.query.unknown.extend(parts.is_empty().then(|| wanted.text.clone()));
        for part in parts {
            let mut term = Term::of(
                self.scope,
                &Wanted { place: wanted.place, ..Wanted::derived(part, weights::COMPOUND) },
            )?;
            term.place = None;
            self.query.terms.push(term);
        }
        Ok(None)
    }

    fn completions(&self, start: &str) -> Result<Vec<String>> {
        let words = prefixes::completions(self.scope, start)?;
        Ok(words
            .into_iter()
            .flat_map(|word| Wanted::derived(word, 1.0).forms(&self.scope.languages))
            .collect())
    }

    /// "money back" as "refund".
    fn add_everyday_phrases(&mut self) -> Result<()> {
        for expression in
            self.expressions.iter().filter(|expression| expression.words > 1).take(MAX_WIDENED)
        {
            let forms = expression.written.iter().map(|word| english_term(word)).collect();
            let mut term = Term::with_forms(
                self.scope,
                &Wanted::derived(expression.written[0], weights::EVERYDAY_PHRASE),
                forms,
            )?;
            term.origin = expression.place..expression.place + expression.words as u32;
            self.query.terms.push(term);
        }
        Ok(())
    }

    /// Its words count only in documents that have them in a row. True if there are any.
    fn add_phrase(&mut self, phrase: &str, origin: &Range<u32>) -> Result<bool> {
        let documents = with_phrases(self.scope, &[phrase])?;
        let mut words = Wanted::all_in(phrase);
        words.retain(|word| word.place.is_some() && !documents.is_empty());
        if wording::function_words(&words, self.language) < words.len() {
            words.retain(|word| !word.is_function_word(self.language));
        }
        let weight = weights::SYNONYM / words.len() as f32;
        for word in words {
            let mut term = Term::of(self.scope, &Wanted { weight, place: None, ..word })?;
            term.origin = origin.clone();
            self.query.terms.push(term.confined_to(&documents));
        }
        Ok(!documents.is_empty())
    }

    /// A name has a capital, and does not start a sentence.
    fn mark_names(&mut self) {
        let text = &self.query.text;
        let is_inside_sentence =
            |at: usize| text[..at].trim_end().ends_with(|c: char| c.is_alphanumeric() || c == ',');
        for term in self.query.terms.iter_mut().filter(|term| term.place.is_some()) {
            term.is_name = term.text.contains(char::is_uppercase)
                && text.find(&term.text).is_some_and(is_inside_sentence);
        }
    }

    /// The language that has most of the query's words, as function words or in its documents. A
    /// tie goes to the language with more function words, and then to the commoner.
    fn askers_language(&self, all: &[Wanted]) -> Language {
        let words = || {
            self.query.terms.iter().filter(|term| term.place.is_some() && !term.postings.is_empty())
        };
        let mut best = ((0, 0), self.scope.languages[0]);
        for &language in &self.scope.languages {
            let function_words = wording::function_words(all, language);
            if (function_words + words().count(), function_words) > best.0 {
                let is_used = |term: &&Term| {
                    term.postings.iter().any(|(doc, _)| self.scope.language(*doc) == language)
                };
                let evidence = (function_words + words().filter(is_used).count(), function_words);
                best = if evidence > best.0 { (evidence, language) } else { best };
            }
        }
        best.1
    }
}

/// Words of other scripts are stemmed as their own language does.
fn english_term(word: &str) -> String {
    Stems::of(word, Language::ENGLISH).plain
}

fn with_phrases(scope: &Scope, phrases: &[&str]) -> Result<Vec<DocNumber>> {
    let forms = |phrase: &&str| {
        let each = scope.languages.iter().map(|language| wording::sequence(phrase, *language));
        Vec::from_iter(BTreeSet::from_iter(each))
    };
    scope.with_phrases(&Vec::from_iter(BTreeSet::from_iter(phrases.iter().map(forms))))
}
