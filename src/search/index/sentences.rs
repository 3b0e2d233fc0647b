//! Cutting a block of plain text at the places where a snippet may start.

use super::Role;
use crate::text::is_longer;

/// Of a snippet.
pub const MAX_CHARACTERS: usize = 300;
/// A sentence too long for a snippet is cut into clauses of at most this many characters.
const CLAUSE_CHARACTERS: usize = 90;
const STOPS: [char; 8] = ['.', '!', '?', '。', '！', '？', '؟', '।'];
const ABBREVIATIONS: [&str; 10] = ["Mr", "Mrs", "Ms", "Dr", "St", "No", "vs", "Inc", "Nr", "bzw"];
/// In German, a number with a full stop after one of these is an ordinal: "am 6. Oktober".
const BEFORE_ORDINAL: [&str; 10] =
    ["am", "im", "vom", "zum", "zur", "dem", "den", "der", "des", "das"];

/// Gives all of a block in order, each piece with its role. `first` is that of the first.
pub fn split<'a>(text: &'a str, first: Role, mut emit: impl FnMut(&'a str, Role)) {
    let is_one_piece = matches!(first, Role::TableHeader | Role::BoldHeading | Role::Label);
    if is_one_piece && !is_longer(text, MAX_CHARACTERS) {
        return emit(text, first);
    }
    let (is_code, mut role) = (first == Role::Code, first);
    let is_uniform = matches!(first, Role::Code | Role::Description | Role::Metadata);
    let mut rest = text;
    let is_ascii = text.is_ascii();
    while !rest.is_empty() {
        let length = match (is_code, is_ascii) {
            (true, _) => line_length(rest),
            (false, true) => sentence_length(
                rest,
                memchr::memchr3_iter(b'.', b'!', b'?', rest.as_bytes()).map(|at| at + 1),
            ),
            (false, false) => {
                sentence_length(rest, rest.match_indices(STOPS).map(|(at, stop)| at + stop.len()))
            }
        };
        let (mut sentence, after) = rest.split_at(length);
        rest = after;
        let is_long = is_longer(sentence, MAX_CHARACTERS);
        while !sentence.is_empty() {
            let (piece, after) =
                sentence.split_at(if is_long { clause_length(sentence) } else { sentence.len() });
            emit(piece, if is_uniform { first } else { role });
            (sentence, role) =
                (after, if after.is_empty() { Role::Sentence } else { Role::Clause });
        }
    }
}

fn line_length(text: &str) -> usize {
    memchr::memchr(b'\n', text.as_bytes())
        .map_or(text.len(), |end| text.len() - text[end..].trim_start().len())
}

/// With the blank after it. `stops` are the places after each of [`STOPS`].
fn sentence_length(text: &str, mut stops: impl Iterator<Item = usize>) -> usize {
    let end_at = |stop| {
        let (before, after) = text.split_at(stop);
        let after = after.trim_start_matches(['"', '\'', ')', ']', '”', '’', '»', '」', '）']);
        let next = after.trim_start();
        let is_unmistakable = !before.ends_with(['.', '!', '?']);
        let is_end = is_unmistakable
            || next.len() < after.len()
                && !next.starts_with(char::is_lowercase)
                && !is_abbreviation(before);
        is_end.then_some(text.len() - next.len())
    };
    stops.find_map(end_at).unwrap_or(text.len())
}

fn is_abbreviation(text: &str) -> bool {
    let Some(text) = text.strip_suffix('.') else { return false };
    let word = &text[text.trim_end_matches(char::is_alphanumeric).len()..];
    let is_list_number = word.len() == text.len() && word.len() <= 2;
    let is_ordinal = word.len() <= 2 && word.parse::<u8>().is_ok() && {
        let last = text[..text.len() - word.len()].split_whitespace().next_back().unwrap_or("");
        BEFORE_ORDINAL.iter().any(|article| article.eq_ignore_ascii_case(last))
    };
    is_list_number
        || is_ordinal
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
        split(text, if is_code { Role::Code } else { Role::Paragraph }, |piece, _| {
            pieces.push(piece)
        });
        pieces
    }

    #[test]
    fn sentences_end_where_a_reader_would_stop() {
        let expected =
            ["1. Ask Dr. Lee, e.g. in the U.S. Office. ", "Is v2.1 \"out?\" ", "好。", "Yes"];
        assert_eq!(pieces(&expected.concat(), false), expected);
        let expected = ["Am 6. Oktober endet das 3. Quartal. ", "Es sind 13. ", "Mehr nicht."];
        assert_eq!(pieces(&expected.concat(), false), expected);
    }

    proptest! {
        #![proptest_config(crate::testing::seeded())]

        #[test]
        fn pieces_lose_nothing_and_fit_a_snippet(text in "[aA.,é。ß \n]{0,700}|[a好，]{0,700}", is_code: bool) {
            let pieces = pieces(&text, is_code);
            prop_assert_eq!(pieces.concat(), text.as_str());
            prop_assert!(pieces.iter().all(|piece| piece.chars().count() <= MAX_CHARACTERS));
        }
    }
}
