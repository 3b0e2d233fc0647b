//! From a PDF, Office, OpenDocument, CSV, HTML or text file to Markdown, without what the file's own
//! program hides. Every reader fills the same tree of blocks, and `markdown` alone writes it out.

mod child;
#[cfg(feature = "formats")]
mod encoding;
mod escape;
#[cfg(feature = "formats")]
mod geometry;
#[cfg(feature = "formats")]
mod html;
#[cfg(feature = "formats")]
mod markdown;
#[cfg(feature = "formats")]
mod office;
mod outcome;
pub mod pages;
#[cfg(feature = "formats")]
mod paint;
#[cfg(feature = "formats")]
mod pdf;
mod plain_text;
#[cfg(feature = "formats")]
mod superscript;

pub use outcome::{Converted, Fault, MAX_SOURCE_BYTES, Outcome};
pub use plain_text::NOT_UTF8;

use super::Format;
use outcome::MAX_TEXT_BYTES;

/// Makes Pressmark convert PDF and Office files in child processes of this program, with limits on
/// time and memory. Call it first in `main`: in such a child it converts one file and exits.
///
/// Without it they are converted on a thread, where a hostile file can exhaust the whole program.
pub fn isolate_conversions() {
    child::enable(convert_here);
}

pub fn convert(format: Format, bytes: &[u8]) -> Outcome {
    match format {
        Format::Txt => convert_here(format, bytes),
        _ => child::run(convert_here, format, bytes),
    }
}

fn convert_here(format: Format, bytes: &[u8]) -> Outcome {
    let converted = match format {
        Format::Txt => plain_text::convert(bytes)?,
        _ => with_converters(format, bytes)?,
    };
    if converted.text.len() > MAX_TEXT_BYTES { Err(Fault::TooMuchText) } else { Ok(converted) }
}

#[cfg(feature = "formats")]
fn with_converters(format: Format, bytes: &[u8]) -> Outcome {
    let (document, note) = match format {
        Format::Pdf => pdf::read(bytes)?,
        Format::Html => html::read(bytes)?,
        Format::Csv => office::csv::read(bytes)?,
        _ => (office::read(format, bytes)?, None),
    };
    Ok(Converted { text: markdown::write(document, format), note })
}

#[cfg(not(feature = "formats"))]
fn with_converters(_: Format, _: &[u8]) -> Outcome {
    Err(Fault::Unavailable("this build lacks the Cargo feature `formats`".to_owned()))
}
