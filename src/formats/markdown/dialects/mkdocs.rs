//! What MkDocs' extensions add beside admonitions: `/// note | Title` blocks, `--8<-- "a.md"` snippets
//! and the attributes of a link or an image.

use super::marks::{Meaning, Words};
use super::scanner::{Ending, Rule, Scanner, has};
use super::{callouts, syntax, vocabulary};
use crate::formats::tree::{LinkKind, Target};

const BLOCK: &str = "///";
const SNIPPET: &str = "--8<-- ";

pub const RULES: &[Rule] = &[
    Rule { start: None, may_apply: |source| has(source, "///\n"), read: block },
    Rule { start: None, may_apply: |source| has(source, SNIPPET), read: snippet },
    Rule { start: Some("{"), may_apply: |source| has(source, "){"), read: attributes },
];

fn block(scanner: &mut Scanner) -> Option<()> {
    let line = scanner.rest().starts_with(BLOCK).then(|| scanner.rest_of_line().trim_end())?;
    let opener = line.trim_start_matches('/');
    if opener.is_empty() {
        return scanner.end(line.len(), Ending::Tag(BLOCK));
    }
    let (kind, title) = opener.split_once('|').unwrap_or((opener, ""));
    let kind = kind.trim();
    if vocabulary::tone(kind).is_none() && !vocabulary::CONTAINERS.contains(&kind) {
        return None;
    }
    let (panel, label) = callouts::labelled(kind, title.trim());
    scanner.mark(line.len(), Meaning::panel(panel, label))?;
    scanner.expect(Ending::Tag(BLOCK));
    Some(())
}

fn snippet(scanner: &mut Scanner) -> Option<()> {
    let line = scanner.rest().starts_with(SNIPPET).then(|| scanner.rest_of_line().trim_end())?;
    let file = line.get(SNIPPET.len()..)?.strip_prefix('"')?.strip_suffix('"')?;
    scanner
        .mark(line.len(), Meaning::Words(Words::linking(file, Target::new(LinkKind::File, file))))
}

/// `[Start](a.md){ .md-button }`.
fn attributes(scanner: &mut Scanner) -> Option<()> {
    let length = scanner.kept.ends_with(')').then(|| scanner.through_nearby(1, "}"))??;
    let written = &scanner.rest()[..length];
    let inside = written[1..length - 1].trim();
    // `{#name}` is an anchor.
    let is_attributes = syntax::is_attribute_list(inside) && !inside.contains('#');
    is_attributes.then(|| scanner.mark_naming(length, Meaning::Nothing, written))?
}
