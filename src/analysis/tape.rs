//! A document's terms in order, as the search index takes them in.

use foldhash::{HashMap, HashMapExt};

use super::{
    Language, Stems, Token, fold, glyph_term, is_spellable, normalise, parts, scan, whole,
};

/// Beyond this many words the analyzer starts afresh, so that its memory is bounded.
const MAX_REMEMBERED: usize = 100_000;
const NEXT: char = ' ';
const SAME: char = '\t';

/// Terms, each after a mark: a space moves on by one position and a tab stays.
#[derive(Default)]
pub struct Tape {
    text: String,
    positions: u32,
}

impl Tape {
    /// How many positions are taken.
    pub fn positions(&self) -> u32 {
        self.positions
    }

    pub fn as_str(&self) -> &str {
        &self.text
    }

    /// Leaves a position empty, so that no phrase runs across it.
    pub fn skip(&mut self) {
        self.text.push(NEXT);
        self.positions += 1;
    }

    /// The first term of a tape's text, how many positions it moves on, and the rest.
    pub fn split_first(text: &str) -> Option<(&str, usize, &str)> {
        let bytes = text.as_bytes();
        let start = bytes.iter().position(|&byte| byte > NEXT as u8)?;
        let steps = bytes[..start].iter().filter(|&&byte| byte == NEXT as u8).count();
        let end = bytes[start..]
            .iter()
            .position(|&byte| byte <= NEXT as u8)
            .map_or(bytes.len(), |length| start + length);
        Some((&text[start..end], steps, &text[end..]))
    }

    fn add(&mut self, term: &str) {
        self.text.push(SAME);
        self.text.push_str(term);
    }
}

/// Writes tapes, and remembers each word's terms: stemming every occurrence would double the time to index.
pub struct Analyzer {
    language: Language,
    known: [HashMap<Box<str>, Known>; Language::COUNT],
    /// Counts documents.
    document: u32,
    spellings: Tape,
}

struct Known {
    /// The word's stretch of tape, and after it the word's spelling.
    text: Box<str>,
    spelling_start: u32,
    last_document: u32,
}

impl Analyzer {
    pub fn new() -> Self {
        Self {
            language: Language::ENGLISH,
            known: std::array::from_fn(|_| HashMap::new()),
            document: 0,
            spellings: Tape::default(),
        }
    }

    pub fn begin_document(&mut self, language: Language) {
        self.language = language;
        self.document += 1;
    }

    /// The folded words met since the document began, for spelling correction.
    pub fn take_spellings(&mut self) -> Tape {
        std::mem::take(&mut self.spellings)
    }

    pub fn write(&mut self, text: &str, tape: &mut Tape) {
        scan(&normalise(text), |token| match token {
            Token::Word(word) => {
                tape.skip();
                self.recall(word, tape, Self::learn_word);
            }
            Token::Compound { text, .. } => self.recall(text, tape, Self::learn_compound),
            Token::Glyph { glyph, pair } => {
                tape.skip();
                [glyph].into_iter().chain(pair).for_each(|text| tape.add(&glyph_term(text)));
            }
        });
    }

    fn recall(&mut self, word: &str, tape: &mut Tape, learn: fn(&str, Language) -> (Tape, Tape)) {
        let known = &mut self.known[self.language.number()];
        let mut play = |known: &mut Known| {
            let (terms, spelling) = known.text.split_at(known.spelling_start as usize);
            tape.text.push_str(terms);
            if std::mem::replace(&mut known.last_document, self.document) != self.document {
                self.spellings.text.push_str(spelling);
            }
        };
        if let Some(known) = known.get_mut(word) {
            return play(known);
        }
        if known.len() >= MAX_REMEMBERED {
            known.clear();
        }
        let (terms, spelling) = learn(word, self.language);
        let spelling_start = terms.text.len() as u32;
        let learnt =
            Known { text: (terms.text + &spelling.text).into(), spelling_start, last_document: 0 };
        play(known.entry(word.into()).or_insert(learnt));
    }

    fn learn_word(word: &str, language: Language) -> (Tape, Tape) {
        let (mut terms, mut spelling) = (Tape::default(), Tape::default());
        let mut stems: Vec<_> = [word]
            .into_iter()
            .chain(parts(word))
            .flat_map(|word| Stems::of(word, language).into_terms())
            .collect();
        stems.sort_unstable();
        stems.dedup();
        stems.iter().for_each(|stem| terms.add(stem));
        let folded = fold(word);
        if is_spellable(&folded) {
            spelling.add(&folded);
        }
        (terms, spelling)
    }

    fn learn_compound(compound: &str, language: Language) -> (Tape, Tape) {
        let mut terms = Tape::default();
        terms.add(&Stems::of(&whole(compound), language).plain);
        (terms, Tape::default())
    }
}
