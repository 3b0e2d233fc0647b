//! Highlights, and what only looks like a `[[link]]`. The parser takes any double brackets for one.

use super::marks::{Meaning, Words};
use super::scanner::{Rule, Scanner, has};

/// A wiki puts its table of contents in their place.
const CONTENTS_MARKS: [&str; 3] = ["_toc_", "toc", "_tosp_"];

pub const RULES: &[Rule] = &[
    Rule { start: Some("=="), may_apply: |source| has(source, "=="), read: highlight },
    Rule { start: Some("[["), may_apply: |source| has(source, "[["), read: brackets },
    Rule { start: None, may_apply: |source| has(source, "[TOC]"), read: contents },
];

/// `==marked==`, and not `a == b`.
fn highlight(scanner: &mut Scanner) -> Option<()> {
    let is_in_word = scanner.kept.ends_with(|c: char| c.is_ascii_alphanumeric() || c == '=');
    let length = scanner.through_nearby(2, "==").filter(|_| !is_in_word)?;
    let marked = &scanner.rest()[2..length - 2];
    let is_marked = marked.starts_with(|c: char| c.is_alphanumeric() || c == '*' || !c.is_ascii())
        && !marked.ends_with(' ')
        && !marked.contains(['\n', '%']);
    // In `x ==1 or y==2` the signs are shown, though they are no part of a section's name.
    if is_marked && scanner.rest()[length..].starts_with(|c: char| c.is_ascii_alphanumeric()) {
        let words = Words::new(&scanner.rest()[..length]);
        return scanner.mark_naming(length, Meaning::Words(words), marked);
    }
    is_marked.then(|| scanner.replace(length, marked))
}

/// Escapes the inner brackets of a lookalike, so that it is parsed as plain Markdown.
fn brackets(scanner: &mut Scanner) -> Option<()> {
    let length = scanner.through_nearby(2, "]]")?;
    let inside = &scanner.rest()[2..length - 2];
    if inside.contains("[[") || inside.contains("](") || inside.contains(['\n', '`', '%']) {
        return None;
    }
    if CONTENTS_MARKS.iter().any(|mark| inside.eq_ignore_ascii_case(mark)) {
        scanner.remove(length);
        return Some(());
    }
    let is_lookalike = scanner.rest()[length..].starts_with('(') || !is_name(inside);
    is_lookalike.then(|| scanner.replace(length, &format!(r"[\[{inside}\]]")))
}

/// As opposed to a shell's test, a character class, a nested list or a note's number.
fn is_name(inside: &str) -> bool {
    let name = inside.split('|').next().unwrap_or_default();
    let is_numbers = !name.contains(char::is_alphabetic) && (name.len() < 4 || name.contains(','));
    !(is_numbers || name.starts_with([' ', ':', '$', '"', '\'']) || name.contains(['[', ']']))
}

fn contents(scanner: &mut Scanner) -> Option<()> {
    let line = scanner.rest_of_line().trim_end();
    (line == "[TOC]").then(|| scanner.remove(line.len()))
}
