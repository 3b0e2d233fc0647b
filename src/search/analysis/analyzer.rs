//! Writing text onto term buffers.

use std::sync::Arc;

use foldhash::HashMap;

use super::term_buffer::{NONE, TermBuffer, TermId};
use super::{
    Guess, Language, Stems, Token, fold, glyph_term, is_acronym, normalise, parts, scan, spelling,
    whole, without_prefixes,
};

/// Bounds the memory for one document. Natural text of any allowed length stays far below it.
pub const MAX_DISTINCT_WORDS: u32 = 500_000;

/// Numbers terms, and remembers each word's: stemming every occurrence would double the time to
/// index.
#[derive(Default)]
pub struct Analyzer {
    guess: Guess,
    /// Counts documents.
    document: u32,
    /// By language, and by whether it may be English.
    known: Vec<[KnownWords; 2]>,
    vocabulary: Vocabulary,
    /// How many more new words the document may bring.
    words_left: u32,
    /// The spellings of the words met since the document began.
    spellings: Vec<TermId>,
}

#[derive(Default)]
struct Vocabulary {
    terms: Vec<Arc<str>>,
    ids: HashMap<Arc<str>, TermId>,
    /// The further terms of words that have several, each list ended by [`NONE`].
    lists: Vec<TermId>,
}

/// Most words fit in the key itself, which saves a cache miss for each.
#[derive(Default)]
struct KnownWords {
    short: HashMap<u128, Known>,
    long: HashMap<Box<str>, Known>,
}

#[derive(Clone, Copy)]
struct Known {
    term: TermId,
    /// Where its further terms start in [`Vocabulary::lists`].
    list: u32,
    spelling: TermId,
    last_document: u32,
}

/// A word's terms, and its spelling if it has one.
type WordTerms = (Vec<String>, Option<String>);

impl Analyzer {
    pub fn begin_document(&mut self, guess: Guess) {
        self.known.resize_with(Language::COUNT, Default::default);
        self.guess = guess;
        self.document += 1;
        self.words_left = MAX_DISTINCT_WORDS;
    }

    /// Whether the document has more distinct words than are indexed.
    pub fn has_left_words_out(&self) -> bool {
        self.words_left == 0
    }

    /// By their numbers.
    pub fn terms(&self) -> &[Arc<str>] {
        &self.vocabulary.terms
    }

    /// The number of a term that needs no analysis.
    pub fn id(&mut self, term: &str) -> TermId {
        self.vocabulary.id(term)
    }

    /// Writes the words met since the document began, for spelling correction.
    pub fn write_spellings(&mut self, buffer: &mut TermBuffer) {
        buffer.add_all(self.spellings.drain(..));
    }

    pub fn write(&mut self, text: &str, buffer: &mut TermBuffer) {
        let text = &*normalise(text);
        scan(text, |token| match token {
            Token::Word(word) => {
                let Known { term, list, .. } = self.recall(word, text, learn_word);
                buffer.advance(term);
                if list != NONE {
                    buffer.add_all(
                        self.vocabulary.lists[list as usize..]
                            .iter()
                            .copied()
                            .take_while(|&term| term != NONE),
                    );
                }
            }
            Token::Compound(words) => buffer.add(self.recall(words, text, learn_compound).term),
            Token::Glyph { glyph, pair } => {
                buffer.advance(self.recall(glyph, text, learn_glyphs).term);
                pair.into_iter()
                    .for_each(|pair| buffer.add(self.recall(pair, text, learn_glyphs).term));
            }
        });
    }

    #[inline(always)]
    fn recall(
        &mut self,
        word: &str,
        text: &str,
        learn: impl Fn(&str, Guess) -> WordTerms,
    ) -> Known {
        let words =
            &mut self.known[self.guess.language.number()][usize::from(self.guess.may_be_english)];
        let key = packed(word, text);
        let known =
            match key.map_or_else(|| words.long.get_mut(word), |key| words.short.get_mut(&key)) {
                Some(known) => known,
                None if self.words_left == 0 => {
                    return Known { term: NONE, list: NONE, spelling: NONE, last_document: 0 };
                }
                None => {
                    self.words_left -= 1;
                    let learnt = self.vocabulary.enter(learn(word, self.guess));
                    key.map_or_else(
                        || words.long.entry(word.into()).or_insert(learnt),
                        |key| words.short.entry(key).or_insert(learnt),
                    )
                }
            };
        if known.last_document != self.document && known.spelling != NONE {
            known.last_document = self.document;
            self.spellings.push(known.spelling);
        }
        *known
    }
}

/// A word of up to 16 bytes as a number. It is cut from the text that holds it, which takes no
/// branch on its length.
#[inline(always)]
fn packed(word: &str, text: &str) -> Option<u128> {
    let unused_bytes = 16usize.checked_sub(word.len())?;
    let from_word = &text.as_bytes()[word.as_ptr().addr() - text.as_ptr().addr()..];
    let bytes = from_word
        .first_chunk()
        .copied()
        .unwrap_or_else(|| std::array::from_fn(|at| from_word.get(at).copied().unwrap_or(0)));
    Some(u128::from_le_bytes(bytes) & u128::MAX >> (8 * unused_bytes))
}

impl Vocabulary {
    fn id(&mut self, term: &str) -> TermId {
        self.ids.get(term).copied().unwrap_or_else(|| {
            let (id, term) = (self.terms.len() as TermId, Arc::<str>::from(term));
            self.ids.insert(term.clone(), id);
            self.terms.push(term);
            id
        })
    }

    #[cold]
    fn enter(&mut self, (terms, spelling): WordTerms) -> Known {
        let ids: Vec<_> = terms.iter().map(|term| self.id(term)).collect();
        let mut known = Known {
            term: ids[0],
            list: NONE,
            spelling: spelling.map_or(NONE, |word| self.id(&word)),
            last_document: 0,
        };
        if ids.len() > 1 {
            known.list = self.lists.len() as u32;
            self.lists.extend(ids[1..].iter().chain([&NONE]));
        }
        known
    }
}

fn learn_word(word: &str, Guess { language, may_be_english }: Guess) -> WordTerms {
    let languages = || [language].into_iter().chain(may_be_english.then_some(Language::ENGLISH));
    let folded = fold(word);
    let mut terms: Vec<_> = [word]
        .into_iter()
        .chain(parts(word))
        .chain(without_prefixes(&folded))
        .flat_map(|word| {
            languages().flat_map(move |language| Stems::of(word, language).into_terms())
        })
        .collect();
    let is_function_word = language.is_function_word(&folded);
    // "IT" and "US" get a term that "it" and "us" lack.
    if is_acronym(word) && (is_function_word || Language::ENGLISH.is_function_word(&folded)) {
        terms.push(glyph_term(word));
    }
    terms.sort_unstable();
    terms.dedup();
    (terms, spelling(word).filter(|_| !is_function_word))
}

fn learn_compound(compound: &str, guess: Guess) -> WordTerms {
    (vec![Stems::of(&whole(compound), guess.language).plain], None)
}

fn learn_glyphs(glyphs: &str, _: Guess) -> WordTerms {
    (vec![glyph_term(glyphs)], None)
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;

    proptest! {
        #![proptest_config(crate::testing::seeded())]

        #[test]
        fn remembered_words_get_the_terms_of_fresh_ones(words in prop::collection::vec("[ab]{1,2}|a{14,17}[bé]", 1..12)) {
            let (mut analyzer, mut buffer) = (Analyzer::default(), TermBuffer::default());
            analyzer.begin_document(Guess::default());
            analyzer.write(&words.join(" "), &mut buffer);
            buffer.end_document();
            let mut played = Vec::new();
            buffer.play(|term, _, position| played.push((position, analyzer.terms()[term as usize].to_string())));
            let terms_of = |word| learn_word(word, Guess::default()).0.into_iter();
            let fresh = (0..).zip(&words).flat_map(|(at, word)| terms_of(word).map(move |term| (at, term)));
            prop_assert_eq!(played, fresh.collect::<Vec<_>>());
        }
    }
}
