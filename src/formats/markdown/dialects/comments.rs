//! Attribute lists, and the comments that `facts/comments.rs` has left because it took them for code.
//! The first release knew only these comments, so its sections are found by them.

use super::marks::{Meaning, Words};
use super::scanner::{Rule, Scanner, has};
use super::syntax;

const MAX_ATTRIBUTES_BYTES: usize = 200;

pub const RULES: &[Rule] = &[
    Rule { start: Some("<!--"), may_apply: |source| has(source, "<!--"), read: html },
    Rule { start: Some("{/*"), may_apply: |source| has(source, "{/*"), read: mdx },
    Rule { start: Some("%%"), may_apply: |source| has(source, "%%"), read: obsidian },
    Rule { start: Some("{:"), may_apply: |source| has(source, "{:"), read: kramdown },
];

/// Only one that starts a line, or stands in an element, can run over blank lines.
fn html(scanner: &mut Scanner) -> Option<()> {
    let near = scanner.kept.floor_char_boundary(scanner.kept.len().saturating_sub(80));
    let before = scanner.kept[near..].trim_end_matches([' ', '\t']);
    let is_block = before.is_empty() || before.ends_with(['\n', '>']);
    let length =
        if is_block { scanner.through(4, "-->") } else { scanner.through_nearby(4, "-->") };
    length.map(|length| remove(scanner, length))
}

fn mdx(scanner: &mut Scanner) -> Option<()> {
    scanner.through(3, "*/}").map(|length| remove(scanner, length))
}

fn obsidian(scanner: &mut Scanner) -> Option<()> {
    let is_block = scanner.is_at_line_start() && scanner.rest().starts_with("%%\n");
    // In `100%% sure` the signs are text.
    let is_in_word = scanner.kept.ends_with(|c: char| !c.is_whitespace());
    let length = if is_block { scanner.through(2, "%%") } else { scanner.through_nearby(2, "%%") };
    // In `%%time or %%bash` both open something.
    let is_closer = |&length: &usize| !scanner.rest()[length..].starts_with(char::is_alphanumeric);
    length.filter(is_closer).filter(|_| !is_in_word).map(|length| remove(scanner, length))
}

/// `{: .class}` and `{:toc}`, and not Elixir's `{:ok, result}`, which is shown and names no section.
fn kramdown(scanner: &mut Scanner) -> Option<()> {
    let length = scanner.through_nearby(2, "}").filter(|&length| length <= MAX_ATTRIBUTES_BYTES)?;
    let written = &scanner.rest()[..length];
    let inside = &written[2..length - 1];
    if inside.starts_with([' ', ':', '/']) || inside == "toc" || syntax::is_attribute_list(inside) {
        scanner.remove(length);
        return Some(());
    }
    scanner.mark(length, Meaning::Words(Words::new(written)))
}

/// What follows a comment of several lines is on a line of its own, as it was written.
pub fn remove(scanner: &mut Scanner, length: usize) {
    let first_line = scanner.rest()[..length].find('\n').filter(|_| !scanner.is_at_line_start());
    if let Some(before) = first_line {
        scanner.at += before;
        scanner.keep(1);
        (scanner.line_start, scanner.content_start) = (scanner.kept.len(), scanner.kept.len());
    }
    scanner.remove(length - first_line.map_or(0, |before| before + 1));
}
