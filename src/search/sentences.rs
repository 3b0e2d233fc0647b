//! Cutting a block of plain text at the places where a snippet may start.

use super::snippet::MAX_CHARACTERS;

/// A sentence too long for a snippet is cut into clauses of at most this many characters.
const CLAUSE_CHARACTERS: usize = 90;
const ABBREVIATIONS: [&str; 10] = ["Mr", "Mrs", "Ms", "Dr", "St", "No", "vs", "Inc", "Nr", "bzw"];

/// Gives all of `text` in order: each piece, and whether it starts a sentence.
pub fn split<'a>(text: &'a str, is_code: bool, mut emit: impl FnMut(&'a str, bool)) {
    let mut rest = text;
    while !rest.is_empty() {
        let length = if is_code { line_length(rest) } else { sentence_length(rest) };
        let (mut sentence, after) = rest.split_at(length);
        rest = after;
        let m = super::knob("long", 300.0) as usize; let is_long = sentence.len() > m && sentence.chars().nth(m).is_some();
        let mut is_start = true;
        while !sentence.is_empty() {
            let (piece, after) =
                sentence.split_at(if is_long { clause_length(sentence) } else { sentence.len() });
            emit(piece, is_start);
            (sentence, is_start) = (after, false);
        }
    }
}

fn line_length(text: &str) -> usize {
    text.find('\n').map_or(text.len(), |end| text.len() - text[end..].trim_start().len())
}

/// With the blank after it.
fn sentence_length(text: &str) -> usize {
    // 0x9f, 0x81, 0x82 and 0xa4 are the last bytes of ？ and ؟, ！, 。 and ।.
    let candidates = text
        .bytes()
        .enumerate()
        .filter(|(_, byte)| matches!(byte, b'.' | b'!' | b'?' | 0x9f | 0x81 | 0x82 | 0xa4));
    for (at, byte) in candidates {
        let Some((before, after)) = text.split_at_checked(at + 1) else { continue };
        let after = after.trim_start_matches(['"', '\'', ')', ']', '”', '’', '»', '」', '）']);
        let next = after.trim_start();
        let is_end = match byte.is_ascii() {
            true => {
                next.len() < after.len()
                    && !next.starts_with(char::is_lowercase)
                    && !is_abbreviation(before)
            }
            false => before.ends_with(['。', '！', '？', '؟', '।']),
        };
        if is_end {
            return text.len() - next.len();
        }
    }
    text.len()
}

fn is_abbreviation(text: &str) -> bool {
    let Some(text) = text.strip_suffix('.') else { return false };
    let word = &text[text.trim_end_matches(char::is_alphanumeric).len()..];
    let is_list_number = word.len() == text.len() && word.len() <= 2;
    is_list_number
        || word.len() == 1 && !word.as_bytes()[0].is_ascii_digit()
        || ABBREVIATIONS.contains(&word)
}

fn clause_length(text: &str) -> usize {
    let Some((limit, _)) = text.char_indices().nth(CLAUSE_CHARACTERS) else { return text.len() };
    let ends = || text[..limit].char_indices().rev().map(|(at, c)| (at + c.len_utf8(), c));
    let at_mark = ends().take_while(|&(end, _)| end > limit / 4).find(|&(end, c)| {
        matches!(c, '，' | '、' | '；')
            || c == ' ' && text[..end - 1].ends_with([',', ';', ':', '·', '،'])
    });
    at_mark.or_else(|| ends().find(|(_, c)| c.is_whitespace())).map_or(limit, |(end, _)| end)
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;

    fn pieces(text: &str, is_code: bool) -> Vec<&str> {
        let mut pieces = Vec::new();
        split(text, is_code, |piece, _| pieces.push(piece));
        pieces
    }

    #[test]
    fn sentences_end_where_a_reader_would_stop() {
        let expected =
            ["1. Ask Dr. Lee, e.g. in the U.S. Office. ", "Is v2.1 \"out?\" ", "好。", "Yes"];
        assert_eq!(pieces(&expected.concat(), false), expected);
    }

    proptest! {
        #![proptest_config(crate::seeded())]

        #[test]
        fn pieces_lose_nothing_and_fit_a_snippet(text in "[aA.,é。ß \n]{0,700}|[a好，]{0,700}", is_code: bool) {
            let pieces = pieces(&text, is_code);
            prop_assert_eq!(pieces.concat(), text.as_str());
            prop_assert!(pieces.iter().all(|piece| piece.chars().count() <= MAX_CHARACTERS));
        }
    }
}
