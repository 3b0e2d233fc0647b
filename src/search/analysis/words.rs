//! Cutting text into words.

use std::borrow::Cow;

use unicode_normalization::char::is_combining_mark;
use unicode_normalization::{IsNormalized, UnicodeNormalization, is_nfkc_quick};

/// Longer runs are keys and encoded data, of which the start is enough to find them.
const MAX_WORD_BYTES: usize = 96;

#[derive(Debug, PartialEq)]
pub enum Token<'a> {
    /// Letters and digits. Takes one position.
    Word(&'a str),
    /// Follows the words of an identifier such as `std::vec` or `2.14.1`. Takes no position.
    Compound(&'a str),
    /// One character of a script that is written without spaces, and the pair that it ends.
    /// Takes one position.
    Glyph { glyph: &'a str, pair: Option<&'a str> },
}

/// One Unicode form, without the invisible characters that may stand inside a word.
pub fn normalise(text: &str) -> Cow<'_, str> {
    let is_invisible = |c: char| {
        matches!(
            c,
            '\u{ad}' | '\u{200c}' | '\u{200d}' | '\u{2060}' | '\u{feff}' | '\u{fe00}'..='\u{fe0f}'
        )
    };
    if text.is_ascii()
        || is_nfkc_quick(text.chars()) == IsNormalized::Yes && !text.contains(is_invisible)
    {
        Cow::Borrowed(text)
    } else {
        Cow::Owned(text.chars().filter(|&c| !is_invisible(c)).nfkc().collect())
    }
}

/// Gives the tokens of a text that [`normalise`] has passed.
pub fn scan<'a>(text: &'a str, mut emit: impl FnMut(Token<'a>)) {
    let bytes = text.as_bytes();
    let mut at = 0;
    while let Some(&byte) = bytes.get(at) {
        if byte.is_ascii_alphanumeric() {
            at = compound(text, at, &mut emit);
        } else if byte.is_ascii() {
            at += 1;
        } else {
            at = match char_at(text, at) {
                c if is_glyph(c) => glyphs(text, at, &mut emit),
                c if c.is_alphanumeric() => compound(text, at, &mut emit),
                c => at + c.len_utf8(),
            };
        }
    }
}

fn char_at(text: &str, at: usize) -> char {
    text[at..].chars().next().unwrap_or(' ')
}

/// Thai, Lao, Myanmar, Khmer, kana, Han and Hangul. Korean has spaces, but its endings join the
/// word.
pub fn is_glyph(c: char) -> bool {
    // The commonest, for which the table of letters is slow.
    if matches!(c as u32, 0x3041..=0x3096 | 0x30a1..=0x30fa | 0x4e00..=0x9fff | 0xac00..=0xd7a3) {
        return true;
    }
    let is_southeast = matches!(c as u32, 0xe00..=0xeff | 0x1000..=0x109f | 0x1780..=0x17ff);
    let is_east = matches!(c as u32, 0x3005..=0x3007 | 0x3040..=0x9fff | 0xac00..=0xd7af);
    let is_rare_han = matches!(c as u32, 0xf900..=0xfaff | 0x20000..=0x323af);
    (is_southeast || is_east || is_rare_han) && c.is_alphabetic()
}

fn glyphs<'a>(text: &'a str, mut at: usize, emit: &mut impl FnMut(Token<'a>)) -> usize {
    let mut previous = None;
    while is_glyph(char_at(text, at)) {
        let mut end = at + char_at(text, at).len_utf8();
        while end - at < MAX_WORD_BYTES && is_combining_mark(char_at(text, end)) {
            end += char_at(text, end).len_utf8();
        }
        emit(Token::Glyph { glyph: &text[at..end], pair: previous.map(|start| &text[start..end]) });
        (previous, at) = (Some(at), end);
    }
    at
}

fn compound<'a>(text: &'a str, start: usize, emit: &mut impl FnMut(Token<'a>)) -> usize {
    let mut at = start;
    loop {
        let end = word_end(text, at);
        let word = &text[at..end];
        emit(Token::Word(&word[..word.floor_char_boundary(MAX_WORD_BYTES)]));
        let joint = match &text.as_bytes()[end - 1..] {
            [_, b':', b':', ..] | [_, b'_', b'_', ..] => 2,
            [_, b'_' | b'-' | b'.', ..] | [b'0'..=b'9', b',', b'0'..=b'9', ..] => 1,
            [_, 0xe2, 0x80, 0x90, ..] => '\u{2010}'.len_utf8(),
            _ => 0,
        };
        if joint > 0 && starts_word(char_at(text, end + joint)) {
            at = end + joint;
            continue;
        }
        if at > start && end - start <= MAX_WORD_BYTES {
            emit(Token::Compound(&text[start..end]));
        }
        return end;
    }
}

fn starts_word(c: char) -> bool {
    !is_glyph(c) && c.is_alphanumeric()
}

/// How many of the bytes are letters and digits before any other. Without a branch, since no branch
/// could guess.
fn ascii_word_length(bytes: &[u8; 16]) -> usize {
    let each = |byte: u8| u128::from_le_bytes([byte; 16]);
    // In a seven-bit byte, the sum carries into the top bit if the byte is at least the bound.
    let within = |bytes: u128, first: u8, last: u8| {
        (bytes + each(0x80 - first)) & !(bytes + each(0x7f - last))
    };
    let all = u128::from_le_bytes(*bytes);
    let low = all & each(0x7f);
    let in_word = (within(low | each(0x20), b'a', b'z') | within(low, b'0', b'9')) & !all;
    (!in_word & each(0x80)).trailing_zeros() as usize / 8
}

#[inline]
fn word_end(text: &str, start: usize) -> usize {
    let bytes = text.as_bytes();
    let mut end = start + bytes[start..].first_chunk().map_or(0, ascii_word_length);
    while let Some(&byte) = bytes.get(end) {
        if byte.is_ascii_alphanumeric() {
            end += 1;
        } else if byte.is_ascii() {
            break;
        } else {
            match char_at(text, end) {
                c if starts_word(c) || is_combining_mark(c) => end += c.len_utf8(),
                _ => break,
            }
        }
    }
    let sign = match &bytes[end..] {
        [b'+', b'+', ..] => 2,
        [b'#', ..] if end - start == 1 && bytes[start].is_ascii_alphabetic() => 1,
        _ => 0,
    };
    end + sign
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;

    fn tokens(text: &str) -> String {
        let mut shown = Vec::new();
        scan(&normalise(text), |token| {
            shown.push(match token {
                Token::Word(word) => word.to_owned(),
                Token::Compound(text) => format!("[{text}]"),
                Token::Glyph { glyph, pair } => {
                    pair.map_or(glyph.to_owned(), |pair| format!("{glyph} [{pair}]"))
                }
            });
        });
        shown.join(" ")
    }

    #[test]
    fn identifiers_come_in_parts_and_whole() {
        assert_eq!(
            tokens("Use std::vec, --dry-run or C++."),
            "Use std vec [std::vec] dry run [dry-run] or C++"
        );
        assert_eq!(tokens("in 2.14.1. It's ＡＢ\u{ad}c"), "in 2 14 1 [2.14.1] It s ABc");
        assert_eq!(tokens("用SQL备份。"), "用 SQL 备 份 [备份]");
    }

    proptest! {
        #![proptest_config(crate::testing::seeded())]

        #[test]
        fn word_lengths_agree_with_a_plain_loop(word in "[09AZaz]{0,16}", rest: [u8; 16]) {
            let bytes: Vec<_> = word.bytes().chain(rest).take(16).collect();
            let expected = bytes.iter().take_while(|byte| byte.is_ascii_alphanumeric()).count();
            prop_assert_eq!(ascii_word_length(bytes.first_chunk().unwrap()), expected);
        }

        #[test]
        fn unicode_forms_read_alike(text in "[a-cé한がй ._+#\u{301}\u{e48}ก-]{0,20}|\\PC{0,20}") {
            prop_assert_eq!(tokens(&text.nfd().collect::<String>()), tokens(&text));
        }
    }
}
