//! The kinds of file that `formats` in `pressmark.toml` can turn on.

use serde::{Deserialize, Serialize};

use crate::model::path;

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Format {
    Pdf,
    Docx,
    Pptx,
    Xlsx,
    Odt,
    Ods,
    Csv,
    Html,
    Txt,
    Qmd,
    Mdoc,
}

/// A format's first extension is its name.
const EXTENSIONS: [(&str, Format); 12] = [
    ("pdf", Format::Pdf),
    ("docx", Format::Docx),
    ("pptx", Format::Pptx),
    ("xlsx", Format::Xlsx),
    ("odt", Format::Odt),
    ("ods", Format::Ods),
    ("csv", Format::Csv),
    ("html", Format::Html),
    ("htm", Format::Html),
    ("txt", Format::Txt),
    ("qmd", Format::Qmd),
    ("mdoc", Format::Mdoc),
];

/// Whether a file is Markdown, or of a format that could be turned on.
pub fn may_be_document(path: &str) -> bool {
    path::is_markdown(path) || Format::of(path).is_some()
}

impl Format {
    /// `None` for Markdown, for unknown files, and for the lock files that Office keeps beside an
    /// open document.
    pub fn of(path: &str) -> Option<Self> {
        let (_, format) = EXTENSIONS.iter().find(|(name, _)| path::has_extension(path, name))?;
        (!path::file_name(path).starts_with("~$")).then_some(*format)
    }

    /// The same, unless the file is a dialect of Markdown and is read as it is.
    pub fn to_convert(path: &str) -> Option<Self> {
        Self::of(path).filter(|format| !matches!(format, Self::Qmd | Self::Mdoc))
    }

    pub fn name(self) -> &'static str {
        EXTENSIONS.iter().find(|(_, format)| *format == self).map_or("", |(name, _)| name)
    }

    pub fn has_pages(self) -> bool {
        matches!(self, Self::Pdf | Self::Pptx)
    }

    /// Whether its files are all text. The others are mostly fonts and pictures, so may be larger.
    pub fn is_text(self) -> bool {
        matches!(self, Self::Csv | Self::Html | Self::Txt | Self::Qmd | Self::Mdoc)
    }
}
