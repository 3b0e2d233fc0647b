//! A document's terms as numbers, in order, as the search index takes them in.

use std::sync::Arc;

use foldhash::HashMap;

use super::{
    Language, Stems, Token, fold, glyph_term, is_spellable, normalise, parts, scan, whole,
};

/// A term's number in an [`Analyzer`].
pub type TermId = u32;

/// Set on an entry that moves on by one position.
const NEXT: u32 = 1 << 31;
/// An entry that has no term.
const NONE: TermId = NEXT - 1;

/// The terms of one field, for one document after another.
#[derive(Default)]
pub struct Tape {
    entries: Vec<u32>,
    /// Where each finished document's entries end.
    ends: Vec<usize>,
    positions: u32,
}

impl Tape {
    /// How many positions the open document has taken.
    pub fn positions(&self) -> u32 {
        self.positions
    }

    pub fn entries(&self) -> usize {
        self.entries.len()
    }

    /// Leaves a position empty, so that no phrase runs across it.
    pub fn skip(&mut self) {
        self.advance(NONE);
    }

    /// Puts a term at the last position.
    pub fn add(&mut self, term: TermId) {
        self.entries.push(term);
    }

    fn advance(&mut self, term: TermId) {
        self.entries.push(NEXT | term);
        self.positions += 1;
    }

    pub fn end_document(&mut self) {
        self.ends.push(self.entries.len());
        self.positions = 0;
    }

    /// Keeps the memory.
    pub fn clear(&mut self) {
        self.entries.clear();
        self.ends.clear();
    }

    /// Gives each term with its document's number and its position.
    pub fn play(&self, mut hear: impl FnMut(TermId, u32, u32)) {
        let mut start = 0;
        for (document, &end) in (0..).zip(&self.ends) {
            let mut taken = 0u32;
            for &entry in &self.entries[start..end] {
                taken += u32::from(entry >= NEXT);
                if entry & NONE != NONE {
                    hear(entry & NONE, document, taken.saturating_sub(1));
                }
            }
            start = end;
        }
    }
}

/// Numbers terms, and remembers each word's: stemming every occurrence would double the time to index.
#[derive(Default)]
pub struct Analyzer {
    language: Language,
    /// Counts documents.
    document: u32,
    known: [KnownWords; Language::COUNT],
    vocabulary: Vocabulary,
    /// The folded words met since the document began.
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
type Lesson = (Vec<String>, Option<String>);

impl Analyzer {
    pub fn begin_document(&mut self, language: Language) {
        self.language = language;
        self.document += 1;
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
    pub fn write_spellings(&mut self, tape: &mut Tape) {
        tape.entries.append(&mut self.spellings);
    }

    pub fn write(&mut self, text: &str, tape: &mut Tape) {
        scan(&normalise(text), |token| match token {
            Token::Word(word) => {
                let Known { term, list, .. } = self.recall(word, learn_word);
                tape.advance(term);
                if list != NONE {
                    tape.entries.extend(
                        self.vocabulary.lists[list as usize..]
                            .iter()
                            .take_while(|&&term| term != NONE),
                    );
                }
            }
            Token::Compound(text) => tape.add(self.recall(text, learn_compound).term),
            Token::Glyph { glyph, pair } => {
                tape.advance(self.recall(glyph, learn_glyphs).term);
                pair.into_iter().for_each(|pair| tape.add(self.recall(pair, learn_glyphs).term));
            }
        });
    }

    #[inline(always)]
    fn recall(&mut self, word: &str, learn: impl Fn(&str, Language) -> Lesson) -> Known {
        let words = &mut self.known[self.language.number()];
        let mut learn = || self.vocabulary.enter(learn(word, self.language));
        let known = match packed(word.as_bytes()) {
            Some(key) => words.short.entry(key).or_insert_with(learn),
            None => match words.long.get_mut(word) {
                Some(known) => known,
                None => words.long.entry(word.into()).or_insert(learn()),
            },
        };
        if known.last_document != self.document && known.spelling != NONE {
            known.last_document = self.document;
            self.spellings.push(known.spelling);
        }
        *known
    }
}

/// A word of up to 15 bytes with its length. Overlapping loads cover every byte without a loop.
#[inline]
fn packed(word: &[u8]) -> Option<u128> {
    let length = word.len() as u64;
    let join = |high: u64, low: u64| u128::from(high) << 64 | u128::from(low);
    if let Some((first, last)) = word.first_chunk().zip(word.last_chunk()) {
        return (length < 16)
            .then(|| join(u64::from_le_bytes(*first), u64::from_le_bytes(*last) & !0xff | length));
    }
    if let Some((first, last)) = word.first_chunk().zip(word.last_chunk()) {
        return Some(join(
            u64::from(u32::from_le_bytes(*first)) << 32 | u64::from(u32::from_le_bytes(*last)),
            length,
        ));
    }
    let bytes = [*word.first()?, word[word.len() / 2], *word.last()?, 0];
    Some(join(u32::from_le_bytes(bytes).into(), length))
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
    fn enter(&mut self, (terms, spelling): Lesson) -> Known {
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

fn learn_word(word: &str, language: Language) -> Lesson {
    let mut terms: Vec<_> = [word]
        .into_iter()
        .chain(parts(word))
        .flat_map(|word| Stems::of(word, language).into_terms())
        .collect();
    terms.sort_unstable();
    terms.dedup();
    (terms, Some(fold(word)).filter(|word| is_spellable(word) && !language.is_function_word(word)))
}

fn learn_compound(compound: &str, language: Language) -> Lesson {
    (vec![Stems::of(&whole(compound), language).plain], None)
}

fn learn_glyphs(glyphs: &str, _: Language) -> Lesson {
    (vec![glyph_term(glyphs)], None)
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;

    proptest! {
        #![proptest_config(crate::seeded())]

        #[test]
        fn words_that_differ_in_one_byte_or_in_length_have_different_keys(word in "[ab]{1,15}", at in 0..15usize) {
            let mut other = word.clone().into_bytes();
            other[at % word.len()] = b'c';
            prop_assert_ne!(packed(word.as_bytes()), packed(&other));
            prop_assert_ne!(packed(word.as_bytes()), packed(format!("{word}a").as_bytes()));
        }
    }
}
