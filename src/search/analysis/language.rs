//! The languages that are told apart, and telling which one a document is in.

use std::borrow::Cow;
use std::sync::{LazyLock, OnceLock};

use foldhash::{HashMap, HashSet};
use frostem::{Algorithm, Stemmer};
use whatlang::{Detector, Lang};

use super::words::is_glyph;
use super::{arabic, fold};

#[derive(Clone, Copy, PartialEq)]
enum Script {
    Latin,
    Greek,
    Cyrillic,
    Armenian,
    Arabic,
    Devanagari,
    Tamil,
    Hebrew,
    /// Matched by characters, not by words.
    Unspaced,
}

/// The first language of a script stems that script's words in documents of other scripts.
/// The code names a list of function words. The search index stores places in this table.
const LANGUAGES: [(Lang, Option<Algorithm>, Script, &str); 34] = [
    (Lang::Eng, Some(Algorithm::English), Script::Latin, "en"),
    (Lang::Deu, Some(Algorithm::German), Script::Latin, "de"),
    (Lang::Fra, Some(Algorithm::French), Script::Latin, "fr"),
    (Lang::Spa, Some(Algorithm::Spanish), Script::Latin, "es"),
    (Lang::Por, Some(Algorithm::Portuguese), Script::Latin, "pt"),
    (Lang::Ita, Some(Algorithm::Italian), Script::Latin, "it"),
    (Lang::Nld, Some(Algorithm::Dutch), Script::Latin, "nl"),
    (Lang::Swe, Some(Algorithm::Swedish), Script::Latin, "sv"),
    (Lang::Dan, Some(Algorithm::Danish), Script::Latin, "da"),
    (Lang::Nob, Some(Algorithm::Norwegian), Script::Latin, "no"),
    (Lang::Fin, Some(Algorithm::Finnish), Script::Latin, "fi"),
    (Lang::Pol, Some(Algorithm::Polish), Script::Latin, "pl"),
    (Lang::Ces, Some(Algorithm::Czech), Script::Latin, "cs"),
    (Lang::Hun, Some(Algorithm::Hungarian), Script::Latin, "hu"),
    (Lang::Ron, Some(Algorithm::Romanian), Script::Latin, "ro"),
    (Lang::Tur, Some(Algorithm::Turkish), Script::Latin, "tr"),
    (Lang::Cat, Some(Algorithm::Catalan), Script::Latin, "ca"),
    (Lang::Est, Some(Algorithm::Estonian), Script::Latin, "et"),
    (Lang::Lit, Some(Algorithm::Lithuanian), Script::Latin, "lt"),
    (Lang::Ind, Some(Algorithm::Indonesian), Script::Latin, "id"),
    (Lang::Hrv, Some(Algorithm::Serbian), Script::Latin, "hr"),
    (Lang::Ell, Some(Algorithm::Greek), Script::Greek, "el"),
    (Lang::Rus, Some(Algorithm::Russian), Script::Cyrillic, "ru"),
    (Lang::Hye, Some(Algorithm::Armenian), Script::Armenian, "hy"),
    (Lang::Ara, Some(Algorithm::Arabic), Script::Arabic, "ar"),
    (Lang::Pes, Some(Algorithm::Persian), Script::Arabic, "fa"),
    (Lang::Hin, Some(Algorithm::Hindi), Script::Devanagari, "hi"),
    (Lang::Nep, Some(Algorithm::Nepali), Script::Devanagari, "ne"),
    (Lang::Tam, Some(Algorithm::Tamil), Script::Tamil, "ta"),
    (Lang::Heb, None, Script::Hebrew, "he"),
    (Lang::Cmn, None, Script::Unspaced, "zh"),
    (Lang::Jpn, None, Script::Unspaced, "ja"),
    (Lang::Kor, None, Script::Unspaced, "ko"),
    (Lang::Tha, None, Script::Unspaced, "th"),
];

/// What the published lists lack. Being rare in documents, these would count as a question's most
/// telling words.
const QUESTION_WORDS: [(&str, &str); 14] = [
    ("en", "could would might must shall whose please many much"),
    (
        "de",
        "wer wen wem wessen wann warum weshalb wieso wofür womit wozu woher wohin worum wodurch \
         viel viele wurde wurden",
    ),
    ("fr", "quel quelle quels quelles quoi quand comment pourquoi combien où puis peut dois doit"),
    ("es", "cuál cuáles cuánto cuánta cuántos cuántas puedo puede debo"),
    ("pt", "quais quanto quanta quantos quantas onde posso pode devo"),
    ("it", "quali quando cosa posso può devo"),
    ("nl", "waar wanneer waarom welke welk hoeveel"),
    ("sv", "vem varför vilken"),
    ("da", "hvordan hvornår hvorfor hvilken hvilke"),
    (
        "pl",
        "co kto kiedy gdzie dlaczego jak jaki jaka jakie ile czy który która które i w z na do \
         się nie jest",
    ),
    ("cs", "co kdo kdy kde proč jak jaký jaká jaké kolik který která které a v na se je"),
    ("tr", "hangi kaç nedir"),
    ("ru", "какая какое какие каких сколько почему откуда"),
    ("hi", "क्या कौन कब कहाँ क्यों कैसे कितने का की के में है हैं"),
];

/// More different function words of a language than its names bring into an English text.
const TELLING_WORDS: usize = 5;
/// A shorter text may be nothing but foreign names.
const TELLING_BYTES: usize = 200;

/// Frequent in English and rare in the other languages.
fn is_sign_of_english(word: &str) -> bool {
    matches!(
        word,
        "the"
            | "The"
            | "and"
            | "of"
            | "to"
            | "that"
            | "with"
            | "for"
            | "you"
            | "this"
            | "This"
            | "are"
            | "is"
            | "your"
            | "from"
            | "not"
    )
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Language(u8);

/// A document's language, as far as it can be told.
#[derive(Clone, Copy, Default)]
pub struct Guess {
    pub language: Language,
    /// The evidence is thin, so its words get their English stems too.
    pub may_be_english: bool,
}

impl Language {
    pub const ENGLISH: Self = Self(0);
    pub const COUNT: usize = LANGUAGES.len();

    pub fn from_number(number: u64) -> Self {
        if number < Self::COUNT as u64 { Self(number as u8) } else { Self::ENGLISH }
    }

    pub fn number(self) -> usize {
        self.0.into()
    }

    /// The two-letter code of a text's language, or `und` for one that has none here. `None` if the
    /// text may be English.
    pub fn sure_code(sample: &str) -> Option<&'static str> {
        use whatlang::Script::*;
        let Guess { language, may_be_english } = Self::guess(sample);
        // The detector may waver between two languages of which neither is English.
        let words = sample.split(|c: char| !c.is_alphabetic()).map(fold);
        let is_own = |word: &String| {
            language.is_function_word(word) && !Self::ENGLISH.is_function_word(word)
        };
        let is_doubtful = (may_be_english || sample.len() < TELLING_BYTES)
            && words.filter(is_own).collect::<HashSet<_>>().len() < TELLING_WORDS;
        Some(match whatlang::detect_script(sample)? {
            _ if LANGUAGES[language.number()].2 == Script::Unspaced => language.code(),
            Latin if is_doubtful || LANGUAGES[language.number()].2 != Script::Latin => return None,
            Mandarin => "zh",
            Hiragana | Katakana => "ja",
            Hangul => "ko",
            Hebrew => "he",
            Thai => "th",
            script if script != Latin && language == Self::ENGLISH => "und",
            _ => language.code(),
        })
    }

    /// Its two letters in ISO 639.
    pub fn code(self) -> &'static str {
        LANGUAGES[self.number()].3
    }

    pub(super) fn tag(self) -> char {
        char::from(b'A' + self.0)
    }

    /// A wrong guess costs only inflections, since queries are stemmed in every document's
    /// language.
    pub fn guess(sample: &str) -> Guess {
        // Technical text in these scripts has more Latin letters than its own.
        let glyphs: String =
            if sample.is_ascii() { String::new() } else { sample.matches(is_glyph).collect() };
        if let Some(language) = Self::of_glyphs(&glyphs).filter(|_| glyphs.len() * 5 > sample.len())
        {
            return Guess { language, may_be_english: false };
        }
        // The detector takes longer than all the rest of indexing a page.
        let (signs, all) = sample.split_ascii_whitespace().fold((0, 0), |(signs, all), word| {
            (signs + usize::from(is_sign_of_english(word)), all + 1)
        });
        let english = Guess { language: Self::ENGLISH, may_be_english: false };
        if signs * 14 >= all {
            return english;
        }
        let hits = function_words_by_language(sample);
        let (most, in_english) =
            (hits.into_iter().max().unwrap_or(0), hits[Self::ENGLISH.number()]);
        let is_accented = sample.contains(|c: char| !c.is_ascii() && c.is_alphabetic());
        if most == in_english && !is_accented {
            return english;
        }
        // It takes its time for each language, so it is spared those that the words speak against.
        let candidates = LANGUAGES.iter().zip(hits).filter(|((.., script, code), own)| {
            most < TELLING_WORDS
                || 2 * own >= most
                || *script != Script::Latin
                || stop_words::lookup(code).is_none()
        });
        let detector = Detector::with_allowlist(candidates.map(|((lang, ..), _)| *lang).collect());
        let guess = detector.detect(sample).and_then(|info| {
            let language =
                Self(LANGUAGES.iter().position(|(lang, ..)| *lang == info.lang())? as u8);
            let own = hits[language.number()];
            // Lists of names and identifiers look like any language to the detector.
            let is_worded = own > in_english && (info.is_reliable() || own * 12 >= all);
            let is_sure = is_worded && info.is_reliable() || language == Self::ENGLISH;
            (is_worded || is_accented && (info.is_reliable() || signs == 0))
                .then_some(Guess { language, may_be_english: !is_sure })
        });
        guess.unwrap_or(english)
    }

    fn of_glyphs(glyphs: &str) -> Option<Self> {
        let language = (!glyphs.is_empty()).then(|| whatlang::detect_lang(glyphs))??;
        LANGUAGES.iter().position(|(lang, ..)| *lang == language).map(|number| Self(number as u8))
    }

    /// The language that stems a folded word in a document of this language, if any does.
    pub fn for_word(self, word: &str) -> Option<Self> {
        let script = match word.chars().next()? as u32 {
            _ if word.bytes().any(|byte| byte.is_ascii() && !byte.is_ascii_alphabetic()) => {
                return None;
            }
            0..=0x24f => Script::Latin,
            0x370..=0x3ff => Script::Greek,
            0x400..=0x52f => Script::Cyrillic,
            0x530..=0x58f => Script::Armenian,
            0x5d0..=0x5ea => Script::Hebrew,
            0x600..=0x6ff => Script::Arabic,
            0x900..=0x97f => Script::Devanagari,
            0xb80..=0xbff => Script::Tamil,
            _ => return None,
        };
        if LANGUAGES[self.number()].2 == script {
            return Some(self);
        }
        LANGUAGES.iter().position(|(_, _, own, _)| *own == script).map(|number| Self(number as u8))
    }

    /// Whether the language writes "track gauge" as one word.
    pub fn joins_words(self) -> bool {
        matches!(self.code(), "de" | "nl" | "sv" | "da" | "no" | "fi" | "et" | "hu")
    }

    pub(super) fn stem(self, word: &str) -> Cow<'_, str> {
        match LANGUAGES[self.number()].1 {
            Some(Algorithm::Arabic) => Cow::Owned(arabic::stem(word)),
            Some(algorithm) => Stemmer::new(algorithm).stem(word),
            None => Cow::Borrowed(word),
        }
    }

    /// Whether a folded word is one such as "the" or "how".
    pub fn is_function_word(self, word: &str) -> bool {
        self.function_words().contains(word)
    }

    fn function_words(self) -> &'static HashSet<String> {
        static LISTS: [OnceLock<HashSet<String>>; Language::COUNT] =
            [const { OnceLock::new() }; Language::COUNT];
        LISTS[self.number()].get_or_init(|| {
            let code = self.code();
            let listed = stop_words::lookup(code).unwrap_or_default();
            let asking = QUESTION_WORDS
                .iter()
                .filter(|(own, _)| *own == code)
                .flat_map(|(_, words)| words.split(' '));
            listed.iter().copied().chain(asking).map(fold).collect()
        })
    }
}

/// How many of a text's words are function words of each language.
fn function_words_by_language(text: &str) -> [usize; Language::COUNT] {
    static LANGUAGES_OF: LazyLock<HashMap<&str, Vec<Language>>> = LazyLock::new(|| {
        let mut languages_of: HashMap<_, Vec<_>> = HashMap::default();
        for language in (0..Language::COUNT as u8).map(Language) {
            for word in language.function_words() {
                languages_of.entry(word.as_str()).or_default().push(language);
            }
        }
        languages_of
    });
    let mut hits = [0; Language::COUNT];
    for word in text.split(|c: char| !c.is_alphabetic()).filter(|word| word.len() > 1) {
        let languages = LANGUAGES_OF.get(fold(word).as_str()).into_iter().flatten();
        languages.for_each(|language| hits[language.number()] += 1);
    }
    hits
}
