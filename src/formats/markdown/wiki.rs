//! Tells `[[Page]]` from what only looks like it. The parser takes any double brackets for a link.

use std::borrow::Cow;

use pulldown_cmark::{Event, LinkType, Parser, Tag};

use super::lines;
use super::render::{OPTIONS, PIECE_BYTES};

/// A wiki puts its table of contents in their place.
const CONTENTS_MARKS: [&str; 3] = ["_toc_", "toc", "_tosp_"];

/// Escapes the inner brackets of each lookalike, so that it is parsed as plain Markdown.
pub fn without_lookalikes(source: Cow<'_, str>) -> Cow<'_, str> {
    if !source.contains("[[") {
        return source;
    }
    let mut kept = String::with_capacity(source.len());
    let mut rest = &*source;
    while !rest.is_empty() {
        let (piece, after) = rest.split_at(lines::up_to(rest, PIECE_BYTES).len());
        rewrite(piece, &mut kept);
        rest = after;
    }
    kept.into()
}

fn rewrite(text: &str, kept: &mut String) {
    let mut done = 0;
    for (event, bytes) in Parser::new_ext(text, OPTIONS).into_offset_iter() {
        if let Event::Start(Tag::Link { link_type: LinkType::WikiLink { .. }, .. }) = event
            && let Some(before) = text.get(done..bytes.start)
            && let Some(opened) = text.get(bytes.clone()).and_then(|link| link.strip_prefix("[["))
            && let Some(inside) = opened.strip_suffix("]]")
        {
            if CONTENTS_MARKS.iter().any(|mark| inside.eq_ignore_ascii_case(mark)) {
                kept.push_str(before);
            } else if text[bytes.end..].starts_with('(') || !is_name(inside) {
                kept.extend([before, r"[\[", inside, r"\]]"]);
            } else {
                continue;
            }
            done = bytes.end;
        }
    }
    kept.push_str(&text[done..]);
}

/// As opposed to a shell's test, a character class, a nested list or a note's number.
fn is_name(inside: &str) -> bool {
    let name = inside.split('|').next().unwrap_or_default();
    let is_numbers = !name.contains(char::is_alphabetic) && (name.len() < 4 || name.contains(','));
    !(is_numbers || name.starts_with([' ', ':', '$', '"', '\'']) || name.contains(['[', ']']))
}
