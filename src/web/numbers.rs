//! The numbers that stand near a citation. Any may be its version, whatever the words call it.

use std::ops::Range;

/// On either side. `page.js` keeps as many when it shortens a text.
const NEAR_CHARACTERS: usize = 30;
/// From one to ten.
const NUMBER_WORDS: [&str; 3] = [
    "one two three four five six seven eight nine ten",
    "first second third fourth fifth sixth seventh eighth ninth tenth",
    "一 二 三 四 五 六 七 八 九 十",
];

#[derive(Clone, Copy, PartialEq)]
enum Kind {
    Digit,
    Letter,
    Other,
}

/// Those at the end of the text before a citation, and at the start of the text after it.
pub fn near(before: &str, after: &str) -> Vec<u32> {
    let start = before.char_indices().nth_back(NEAR_CHARACTERS - 1).map_or(0, |(at, _)| at);
    let end = after.char_indices().nth(NEAR_CHARACTERS).map_or(after.len(), |(at, _)| at);
    [reaching(before, start..before.len()), reaching(after, 0..end)].concat()
}

/// Those with a character in the range, each read whole.
fn reaching(text: &str, range: Range<usize>) -> Vec<u32> {
    let characters: Vec<_> = text.char_indices().map(|(at, c)| (at, c, kind(c))).collect();
    let words = characters.chunk_by(|a, b| a.2 == b.2 && a.2 != Kind::Other);
    let words = words.filter(|word| word.iter().any(|(at, ..)| range.contains(at)));
    words.filter_map(|word| value(&word.iter().map(|&(_, c, _)| c).collect::<String>())).collect()
}

fn kind(c: char) -> Kind {
    match c {
        _ if c.is_numeric() => Kind::Digit,
        _ if c.is_ascii_alphabetic() => Kind::Letter,
        _ => Kind::Other,
    }
}

fn value(word: &str) -> Option<u32> {
    if word.starts_with(char::is_numeric) {
        return deunicode::deunicode(word).trim().parse().ok();
    }
    NUMBER_WORDS.iter().find_map(|words| {
        words.split(' ').zip(1..).find_map(|(own, n)| own.eq_ignore_ascii_case(word).then_some(n))
    })
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_number_is_read_whole_in_any_script_and_only_nearby() {
        assert_eq!(near("Second: ", " ١٢ ۳ ४ 第５版 第六版 often"), [2, 12, 3, 4, 5, 6]);
        let gap = " ".repeat(NEAR_CHARACTERS - 1);
        assert_eq!(near(&format!("7 12{gap}"), &format!("{gap}34 8")), [12, 34]);
    }
}
