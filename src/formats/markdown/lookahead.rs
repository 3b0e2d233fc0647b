//! Finding the signs that close markup.

use foldhash::HashMap;
use memchr::memmem;

/// Remembers where each sign was last found, so that a run of unclosed openers costs one search.
#[derive(Default)]
pub struct Lookahead(HashMap<&'static str, usize>);

impl Lookahead {
    /// The end of the first `sign` from an offset on. Always to be asked with the same text.
    pub fn end_of(&mut self, sign: &'static str, text: &str, from: usize) -> Option<usize> {
        let start = self.0.entry(sign).or_default();
        if *start < from {
            let found = memmem::find(&text.as_bytes()[from..], sign.as_bytes());
            *start = found.map_or(usize::MAX, |offset| from + offset);
        }
        start.checked_add(sign.len())
    }
}
