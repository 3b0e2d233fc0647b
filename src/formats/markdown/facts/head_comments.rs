//! Finding the `#` comments of YAML and TOML front matter, be it well-formed or not.

use std::ops::Range;

/// Each with the blanks before it, in order.
pub fn find(head: &str) -> Vec<Range<usize>> {
    let mut comments = Vec::new();
    let is_toml = head.trim_start().starts_with('+');
    // The indentation of the key whose value is a block of text, in which `#` is a character.
    let mut block_under: Option<usize> = None;
    let mut at = 0;
    while at < head.len() && head[at..].contains('#') {
        let line = head[at..].split_inclusive('\n').next().unwrap_or_default();
        let indentation = line.len() - line.trim_start_matches([' ', '-']).len();
        if block_under.is_some_and(|key| indentation > key || line.trim().is_empty()) {
            at += line.len();
            continue;
        }
        let (content, rest) = head[at..].split_at(content_length(&head[at..], is_toml));
        let comment = rest.split('\n').next().unwrap_or_default();
        let (content, end) = (content.trim_end(), at + content.len() + comment.len());
        comments.extend((!comment.is_empty()).then_some(at + content.len()..end));
        let indicator = content.trim_end_matches(|c: char| c.is_ascii_digit() || "+-".contains(c));
        block_under =
            [": |", ": >"].iter().any(|end| indicator.ends_with(end)).then_some(indentation);
        at = end + 1;
    }
    comments
}

/// Up to the end of the line or its comment. A quoted value may run over further lines.
fn content_length(text: &str, is_toml: bool) -> usize {
    let mut at = 0;
    while let Some(offset) = text[at..].find(['\n', '#', '"', '\'']) {
        at += offset;
        let before = &text[..at];
        let starts_value = || {
            let before = before.trim_end_matches(' ');
            before.is_empty() || before.ends_with([':', '=', '-', '[', '{', ',', '"', '\''])
        };
        match text.as_bytes()[at] {
            b'\n' => return at,
            b'#' if is_toml || before.is_empty() || before.ends_with([' ', '\t']) => return at,
            b'"' | b'\'' if starts_value() => at += quoted_length(&text[at..]).unwrap_or(1),
            _ => at += 1,
        }
    }
    text.len()
}

/// `None` unless the quote is closed where a value can end.
fn quoted_length(text: &str) -> Option<usize> {
    let bytes = text.as_bytes();
    let mut at = 1;
    while *bytes.get(at)? != bytes[0] {
        at += if bytes[at] == b'\\' && bytes[0] == b'"' { 2 } else { 1 };
    }
    let after = text[at + 1..].trim_start_matches(' ');
    after.starts_with(['\n', '#', ',', ']', '}', ':', '=', '"', '\'']).then_some(at + 1)
}
