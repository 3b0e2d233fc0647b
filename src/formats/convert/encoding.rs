//! The text of a CSV or HTML file, which older programs do not save as UTF-8.

use encoding_rs::{Encoding, UTF_8, WINDOWS_1252};

use super::outcome::Fault;
use super::plain_text::NOT_UTF8;

const GUESSED: &str = "its encoding is not UTF-8, so it was read as Windows-1252 and its letters may \
    be wrong. Save it as UTF-8";

/// By the byte-order mark, else as UTF-8 if it is that, else as the file declares, else as Excel
/// saves it in the West. With a note if the text may be wrong.
pub fn decode(
    bytes: &[u8],
    declared: Option<&'static Encoding>,
) -> Result<(String, Option<String>), Fault> {
    let known = (Encoding::for_bom(bytes).map(|(encoding, _)| encoding))
        .or(str::from_utf8(bytes).is_ok().then_some(UTF_8))
        .or(declared);
    let (text, _, is_lossy) = known.unwrap_or(WINDOWS_1252).decode(bytes);
    if text.contains('\0') {
        return Err(Fault::Binary);
    }
    let note = if known.is_none() { Some(GUESSED) } else { is_lossy.then_some(NOT_UTF8) };
    Ok((text.into_owned(), note.map(str::to_owned)))
}
