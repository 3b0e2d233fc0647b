//! Blank lines between a table's rows, such as a comment leaves. They would end the table.

use memchr::memmem;

use super::scanner::{Rule, Scanner};

pub const RULES: &[Rule] = &[Rule { start: None, may_apply, read }];

fn may_apply(source: &str) -> bool {
    memmem::find_iter(source.as_bytes(), "|\n\n").any(|at| gap(&source[at + 2..]).is_some())
}

fn read(scanner: &mut Scanner) -> Option<()> {
    let length = scanner.kept.ends_with("|\n").then(|| gap(scanner.rest()))??;
    scanner.replace(length, "");
    Some(())
}

/// The length of the blank lines that a text starts with, if a row follows them that heads nothing.
fn gap(text: &str) -> Option<usize> {
    let rest = text.trim_start_matches('\n');
    let is_row = rest.len() < text.len() && rest.starts_with('|');
    let next = is_row.then(|| rest.lines().nth(1).unwrap_or_default())?;
    let is_underline = !next.is_empty() && next.chars().all(|c| "|-:= ".contains(c));
    (!is_underline).then_some(text.len() - rest.len())
}
