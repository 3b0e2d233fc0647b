//! Counting, cutting and showing text that users wrote.

use std::fmt::{self, Display, Formatter};

pub fn count_lines(text: &str) -> u32 {
    memchr::memchr_iter(b'\n', text.as_bytes()).count() as u32
}

/// The start of `text`, up to a number of characters.
pub fn clip(text: &str, characters: usize) -> &str {
    if text.len() <= characters {
        return text;
    }
    text.char_indices().nth(characters).map_or(text, |(end, _)| &text[..end])
}

/// The start of a text, within a number of bytes. It ends with a line if it can, else with a word.
pub fn up_to(text: &str, bytes: usize) -> &str {
    let start = &text[..text.floor_char_boundary(bytes)];
    let last_break = || start.rfind('\n').or_else(|| start.rfind(' '));
    if start.len() == text.len() { text } else { last_break().map_or(start, |end| &start[..=end]) }
}

pub fn is_longer(text: &str, characters: usize) -> bool {
    clip(text, characters).len() < text.len()
}

/// With one space for each run of blanks, and none at the ends.
pub fn on_one_line(text: &str) -> String {
    text.split_ascii_whitespace().collect::<Vec<_>>().join(" ")
}

/// "1 document", "2 documents".
pub fn count(number: usize, noun: &str) -> String {
    format!("{number} {noun}{}", if number == 1 { "" } else { "s" })
}

/// Shows users' text with its control characters escaped, so that it cannot steer a terminal or
/// forge a line.
pub struct Inert<'a> {
    text: &'a str,
    keeps_layout: bool,
}

impl<'a> Inert<'a> {
    pub fn line(text: &'a str) -> Self {
        Self { text, keeps_layout: false }
    }

    /// Keeps line ends and tabs.
    pub fn lines(text: &'a str) -> Self {
        Self { text, keeps_layout: true }
    }
}

impl Display for Inert<'_> {
    fn fmt(&self, f: &mut Formatter<'_>) -> fmt::Result {
        let is_active =
            |c: char| c.is_control() && !(self.keeps_layout && matches!(c, '\n' | '\t'));
        let mut written = 0;
        for (at, active) in self.text.match_indices(is_active) {
            write!(f, "{}{}", &self.text[written..at], active.escape_debug())?;
            written = at + active.len();
        }
        f.write_str(&self.text[written..])
    }
}

/// Whether a text is exactly `length` hex digits, in lower case.
pub fn is_hex(text: &str, length: usize) -> bool {
    text.len() == length && text.bytes().all(|byte| matches!(byte, b'0'..=b'9' | b'a'..=b'f'))
}
