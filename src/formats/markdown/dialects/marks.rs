//! Plain Markdown, and beside it what the dialects in its source meant.

use std::borrow::Cow;
use std::ops::Range;

use crate::formats::tree::{Panel, Target};

/// A mark within a line is its number between these two. They are rare punctuation, beside which
/// emphasis opens and closes.
pub const PLACEHOLDER: (&str, &str) = ("\u{2e00}", "\u{2e01}");
/// Counts as a letter to the parser, and is never shown.
pub const FILLER: &str = "\u{fdd0}";

#[derive(Default)]
pub struct Scanned<'a> {
    pub text: Cow<'a, str>,
    pub marks: Vec<Mark<'a>>,
    /// The marks that have no placeholder, so that the blocks around them stay as they are: each
    /// one's offset in `text`, and its number.
    pub between_blocks: Vec<(usize, usize)>,
    /// Offsets in `text` at which line ends were taken out, with their count.
    pub joined_lines: Vec<(usize, u32)>,
    /// What stood in a fence. A heading there starts no section.
    pub unfenced: Vec<Range<usize>>,
    pub has_placeholders: bool,
}

pub struct Mark<'a> {
    pub meaning: Meaning,
    pub written: &'a str,
    /// What it adds to the name of a section in whose heading it stands.
    pub in_names: &'a str,
}

pub enum Meaning {
    Nothing,
    Words(Words),
    /// A variable, which may also be part of a link's address.
    Variable(String),
    Anchor(String),
    /// `more` is what it says beside its label.
    Panel {
        panel: Panel,
        label: Words,
        more: Words,
        is_empty: bool,
    },
    /// Makes the quote that it stands in a panel.
    Alert {
        panel: Panel,
        label: Words,
    },
    /// Around some words, which its own follow.
    Span(Words),
    /// Of the panel or span with this number.
    End(usize),
}

#[derive(Default)]
pub struct Words {
    pub text: String,
    pub link: Option<Target>,
    /// The description and file of an image that comes before them.
    pub image: Option<(String, Option<Target>)>,
}

impl Words {
    pub fn new(text: impl Into<String>) -> Self {
        Self { text: text.into(), ..Self::default() }
    }

    pub fn linking(text: impl Into<String>, link: Target) -> Self {
        Self { link: Some(link), ..Self::new(text) }
    }

    pub fn is_empty(&self) -> bool {
        self.text.is_empty() && self.image.is_none()
    }
}

impl Meaning {
    pub fn panel(panel: Panel, label: impl Into<String>) -> Self {
        Self::Panel { panel, label: Words::new(label), more: Words::default(), is_empty: false }
    }
}

pub enum Piece<'a> {
    Text(&'a str),
    /// Its number.
    Mark(usize),
}

impl Scanned<'_> {
    /// Some of `text`, cut at its placeholders and without fillers.
    pub fn pieces<'t>(&self, text: &'t str) -> Vec<Piece<'t>> {
        let mut pieces = Vec::new();
        for (index, part) in text.split(PLACEHOLDER.0).enumerate() {
            let numbered = part.split_once(PLACEHOLDER.1).filter(|_| index > 0);
            let mark = numbered.and_then(|(number, rest)| {
                Some((number.parse().ok().filter(|&number| number < self.marks.len())?, rest))
            });
            match mark {
                Some((number, _)) => pieces.push(Piece::Mark(number)),
                None if index > 0 => pieces.push(Piece::Text(PLACEHOLDER.0)),
                None => {}
            }
            pieces.extend(mark.map_or(part, |(_, rest)| rest).split(FILLER).map(Piece::Text));
        }
        pieces
    }
}
