//! CSV as people save it: with any of four delimiters, and perhaps a title above the header.

use anydoc::model::Document;
use foldhash::HashMap;

use crate::formats::convert::encoding;
use crate::formats::convert::outcome::Fault;

/// Of two that fit equally well the later wins, since commas are common in text and in numbers.
const DELIMITERS: [char; 4] = ['|', ',', ';', '\t'];
const SAMPLED_CHARACTERS: usize = 64 << 10;
/// As many as `anydoc` looks at to guess the delimiter.
const SAMPLED_ROWS: usize = 20;

/// With a note if its encoding is in doubt.
pub fn read(bytes: &[u8]) -> Result<(Document, Option<String>), Fault> {
    let (text, note) = encoding::decode(bytes, None)?;
    let (delimiter, rows) = declared(&text).unwrap_or_else(|| {
        let best = DELIMITERS.into_iter().max_by_key(|delimiter| fit(&text, *delimiter));
        (best.unwrap_or(','), &text)
    });
    // `anydoc` cannot be told the delimiter, and would split 12,50 in two. So its sample is made
    // of empty rows, which are never served.
    let sample = format!("{delimiter}\n").repeat(SAMPLED_ROWS);
    Ok((anydoc::to_document((sample + rows).as_bytes(), anydoc::Format::Csv)?, note))
}

/// The delimiter that a first line such as `sep=;` names, and the other lines.
fn declared(text: &str) -> Option<(char, &str)> {
    let (line, rows) = text.strip_prefix("sep=")?.split_once('\n')?;
    Some((line.trim_end_matches('\r').parse().ok()?, rows))
}

/// How many of the first rows it splits into the same number of cells.
fn fit(text: &str, delimiter: char) -> usize {
    let unquoted = text.split('"').step_by(2).flat_map(str::chars).take(SAMPLED_CHARACTERS);
    let (mut rows_by_width, mut width) = (HashMap::<usize, usize>::default(), 1);
    for c in unquoted.chain(['\n']) {
        if c == delimiter {
            width += 1;
        } else if matches!(c, '\n' | '\r') && width > 1 {
            *rows_by_width.entry(width).or_default() += 1;
            width = 1;
        }
    }
    rows_by_width.into_values().max().unwrap_or(0)
}
