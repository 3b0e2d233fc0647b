//! A field's terms as numbers, in order, as the search index takes them in.

/// A term's number in an [`Analyzer`](super::Analyzer).
pub type TermId = u32;

/// Set on an entry that moves on by one position.
const NEXT: u32 = 1 << 31;
/// An entry that has no term.
pub(super) const NONE: TermId = NEXT - 1;

/// The terms of one field, for one document after another.
#[derive(Default)]
pub struct TermBuffer {
    entries: Vec<u32>,
    /// Where each finished document's entries end.
    ends: Vec<usize>,
    positions: u32,
}

impl TermBuffer {
    /// How many positions the open document has taken.
    pub fn positions(&self) -> u32 {
        self.positions
    }

    pub fn entries(&self) -> usize {
        self.entries.len()
    }

    /// Leaves a position empty, so that no phrase runs across it.
    pub fn skip(&mut self) {
        self.advance(NONE);
    }

    /// Puts a term at the last position.
    pub fn add(&mut self, term: TermId) {
        self.entries.push(term);
    }

    /// Puts a term at a new position.
    pub(super) fn advance(&mut self, term: TermId) {
        self.entries.push(NEXT | term);
        self.positions += 1;
    }

    /// Puts further terms at the last position.
    pub(super) fn add_all(&mut self, terms: impl Iterator<Item = TermId>) {
        self.entries.extend(terms);
    }

    pub fn end_document(&mut self) {
        self.ends.push(self.entries.len());
        self.positions = 0;
    }

    /// Takes back the open document's terms.
    pub fn discard_document(&mut self) {
        self.entries.truncate(self.ends.last().copied().unwrap_or_default());
        self.positions = 0;
    }

    /// Keeps the memory.
    pub fn clear(&mut self) {
        self.entries.clear();
        self.ends.clear();
    }

    /// Gives each term with its document's number and its position.
    pub fn play(&self, mut hear: impl FnMut(TermId, u32, u32)) {
        let mut start = 0;
        for (document, &end) in (0..).zip(&self.ends) {
            let mut taken = 0u32;
            for &entry in &self.entries[start..end] {
                taken += u32::from(entry >= NEXT);
                if entry & NONE != NONE {
                    hear(entry & NONE, document, taken.saturating_sub(1));
                }
            }
            start = end;
        }
    }
}
