//! The language and direction of a text. Left alone, a browser goes by the first letter, and so
//! turns an Arabic sentence round if it starts with a Latin name.

use crate::search::analysis::Language;
use crate::text::up_to;

const DIRECTION_SAMPLE_BYTES: usize = 16 << 10;
const LANGUAGE_SAMPLE_BYTES: usize = 2 << 10;

#[derive(Clone, Copy)]
pub struct Writing {
    pub language: &'static str,
    /// Some of its letters run from right to left, so its blocks may differ in direction.
    pub is_mixed: bool,
    pub is_right_to_left: bool,
}

impl Writing {
    pub fn of(document: &str) -> Self {
        let start = up_to(document, DIRECTION_SAMPLE_BYTES);
        let is_right_to_left = runs_right_to_left(start);
        let words = start.split_inclusive(char::is_whitespace);
        let own: String =
            words.filter(|word| !is_right_to_left || has_right_to_left(word)).collect();
        let language = Language::sure_code(up_to(&own, LANGUAGE_SAMPLE_BYTES)).unwrap_or("en");
        Self { language, is_mixed: has_right_to_left(document), is_right_to_left }
    }

    pub fn direction(self) -> &'static str {
        name(self.is_right_to_left)
    }

    /// Of a passage in the document, which may quote another language.
    pub fn direction_of(self, passage: &str) -> &'static str {
        name(match self.is_right_to_left {
            true => has_right_to_left(passage) || !passage.contains(char::is_alphabetic),
            false => runs_right_to_left(passage),
        })
    }
}

fn name(is_right_to_left: bool) -> &'static str {
    if is_right_to_left { "rtl" } else { "ltr" }
}

/// A third of the words is enough, since code, names and addresses are Latin in any language.
pub fn runs_right_to_left(text: &str) -> bool {
    let words = || text.split_whitespace().filter(|word| word.contains(char::is_alphabetic));
    has_right_to_left(text)
        && 3 * words().filter(|word| has_right_to_left(word)).count() > words().count()
}

/// Hebrew, Arabic and their neighbours in Unicode.
fn has_right_to_left(text: &str) -> bool {
    !text.is_ascii()
        && text.contains(|c| matches!(c, '\u{590}'..='\u{8ff}' | '\u{fb1d}'..='\u{fdff}' | '\u{fe70}'..='\u{fefc}'))
}
