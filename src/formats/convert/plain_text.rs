//! Plain text as Markdown that shows the same words on the same lines.

use super::escape;
use super::outcome::{Converted, Fault};
use crate::formats::markdown::decode;

pub const NOT_UTF8: &str =
    "its encoding is not UTF-8, so some characters show as \u{fffd}. Save it as UTF-8";

pub fn convert(bytes: &[u8]) -> Result<Converted, Fault> {
    let decoded = decode(bytes);
    if decoded.text.contains('\0') {
        return Err(Fault::Binary);
    }
    let mut text = String::with_capacity(decoded.text.len());
    let mut lines_in_paragraph = 0;
    for line in decoded.text.lines().map(str::trim) {
        let underlines_heading = lines_in_paragraph == 1
            && line.len() >= 3
            && ['=', '-'].iter().any(|&sign| line.chars().all(|c| c == sign));
        text += &if underlines_heading { line.to_owned() } else { escaped(line) };
        text.push('\n');
        let ends_paragraph = line.is_empty() || underlines_heading;
        lines_in_paragraph = if ends_paragraph { 0 } else { lines_in_paragraph + 1 };
    }
    Ok(Converted { text, note: decoded.is_lossy.then(|| NOT_UTF8.to_owned()) })
}

/// A list's bullets and numbers mean the same in plain text, so they stay.
fn escaped(line: &str) -> String {
    let is_marker = |word: &str| {
        matches!(word, "-" | "*") || word.strip_suffix('.').is_some_and(|n| n.parse::<u8>().is_ok())
    };
    let item = line.split_once(' ').filter(|(first, _)| is_marker(first));
    let mut words = String::new();
    escape::push(&mut words, item.map_or(line, |(_, rest)| rest));
    let mut words = words.trim_start().to_owned();
    escape::guard_start(&mut words);
    item.map_or_else(String::new, |(marker, _)| format!("{marker} ")) + &words
}
