//! Counting lines, and cutting at them.

/// Gives the line of each of some rising offsets.
pub struct Lines<'a> {
    pub text: &'a str,
    line: u32,
    /// Of that line.
    end: usize,
}

impl<'a> Lines<'a> {
    pub fn new(text: &'a str, first_line: u32) -> Self {
        Self { text, line: first_line - 1, end: 0 }
    }

    pub fn at(&mut self, offset: usize) -> u32 {
        while self.end <= offset {
            let length = memchr::memchr(b'\n', &self.text.as_bytes()[self.end..]);
            (self.line, self.end) =
                (self.line + 1, length.map_or(usize::MAX, |length| self.end + length + 1));
        }
        self.line
    }
}

/// The start of a text, within a number of bytes. It ends with a line if it can, else with a word.
pub fn up_to(text: &str, bytes: usize) -> &str {
    let start = &text[..text.floor_char_boundary(bytes)];
    let last_break = || start.rfind('\n').or_else(|| start.rfind(' '));
    if start.len() == text.len() { text } else { last_break().map_or(start, |end| &start[..=end]) }
}
