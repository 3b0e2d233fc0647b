//! An answer has one layout as text, with or without colour.

/// What a stretch of an answer is.
#[derive(Clone, Copy)]
pub(crate) enum Piece {
    Title,
    Snippet,
    Label,
    Detail,
    Path,
    Address,
    Notice,
    /// A line of a unified diff.
    Change,
}

pub(crate) trait Layout {
    /// `paint` gives each piece as it is to be shown.
    fn painted(&self, paint: &dyn Fn(Piece, &str) -> String) -> String;

    fn plain(&self) -> String {
        self.painted(&|_, text| text.to_owned())
    }
}
