//! From offsets in the scanned text to lines of the file.

/// Gives the line of each of some rising offsets.
pub struct Lines<'a> {
    text: &'a str,
    /// Where line ends were taken out, with their count. Only those that lie ahead.
    joined: &'a [(usize, u32)],
    line: u32,
    /// Of that line.
    end: usize,
}

impl<'a> Lines<'a> {
    pub fn new(text: &'a str, joined: &'a [(usize, u32)], first_line: u32) -> Self {
        Self { text, joined, line: first_line - 1, end: 0 }
    }

    /// Of the text that starts at an offset.
    pub fn at(&mut self, offset: usize) -> u32 {
        self.count(offset, offset + 1)
    }

    /// Of the markup that was taken out at an offset.
    pub fn before(&mut self, offset: usize) -> u32 {
        self.count(offset, offset)
    }

    fn count(&mut self, offset: usize, joined_before: usize) -> u32 {
        while self.end <= offset {
            let length = memchr::memchr(b'\n', &self.text.as_bytes()[self.end..]);
            (self.line, self.end) =
                (self.line + 1, length.map_or(usize::MAX, |length| self.end + length + 1));
        }
        while let [(at, lines), later @ ..] = self.joined
            && *at < joined_before
        {
            (self.line, self.joined) = (self.line + lines, later);
        }
        self.line
    }
}
