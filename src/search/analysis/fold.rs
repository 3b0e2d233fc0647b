//! The form in which words are compared.

use unicode_normalization::UnicodeNormalization;

/// A word without letter case, accents or optional vowel signs.
pub fn fold(word: &str) -> String {
    if word.is_ascii() {
        return word.to_ascii_lowercase();
    }
    let mut folded = String::with_capacity(word.len());
    for c in word.nfd().flat_map(char::to_lowercase) {
        match c {
            '\u{300}'..='\u{36f}'
            | '\u{591}'..='\u{5c7}'
            | '\u{640}'
            | '\u{64b}'..='\u{65f}'
            | '\u{670}' => {}
            // Letters such as ß, ø and ł have no accent to take off.
            '\u{c0}'..='\u{24f}' => {
                let ascii = deunicode::deunicode_char(c)
                    .filter(|ascii| ascii.bytes().all(|byte| byte.is_ascii_lowercase()));
                folded.push_str(ascii.unwrap_or(c.encode_utf8(&mut [0; 4])));
            }
            'ς' => folded.push('σ'),
            '\u{660}'..='\u{669}' | '\u{6f0}'..='\u{6f9}' => {
                folded.push(char::from(b'0' + (c as u32 % 16) as u8))
            }
            _ => folded.push(c),
        }
    }
    folded
}
