//! Logseq's properties, `key:: value`, its logbooks and its callouts.

use super::marks::{FILLER, Meaning};
use super::scanner::{Ending, Rule, Scanner, has};
use super::{callouts, syntax, vocabulary};

/// At the top of a page, they are read as front matter is.
const PAGE_KEYS: [&str; 3] = ["title", "alias", "tags"];
/// The program keeps these for itself, and shows none of them as text.
const HIDDEN_KEYS: [&str; 7] =
    ["collapsed", "icon", "public", "filters", "background-color", "created-at", "updated-at"];
/// Page properties stand within so many bytes of the start.
const TOP_BYTES: usize = 4096;
const HIDDEN_PREFIXES: [&str; 4] = ["logseq.", "card-", "query-", "hl-"];

pub const RULES: &[Rule] = &[
    Rule { start: None, may_apply: |source| has(source, ":: "), read: property },
    Rule { start: None, may_apply: |source| has(source, ":LOGBOOK:"), read: logbook },
    Rule { start: None, may_apply: |source| has(source, "#+BEGIN_"), read: callout },
];

/// The properties that a page starts with, which describe all of it.
pub fn page_properties(body: &str) -> impl Iterator<Item = (&str, &str)> {
    let lines = body[..body.floor_char_boundary(TOP_BYTES)].trim_start_matches('\n').lines();
    lines.map_while(|line| key_and_value(syntax::without_list_marker(line).trim_start()))
}

fn key_and_value(line: &str) -> Option<(&str, &str)> {
    let key =
        line.find(|c: char| !c.is_alphanumeric() && !"-_.".contains(c)).filter(|&end| end > 0)?;
    Some((&line[..key], line[key..].strip_prefix(":: ")?.trim()))
}

fn property(scanner: &mut Scanner) -> Option<()> {
    let line = scanner.rest_of_line().trim_end();
    let content = syntax::without_list_marker(line);
    let (key, value) = key_and_value(content)?;
    let is_of_page = scanner.at < TOP_BYTES
        && page_properties(scanner.source).any(|(own, _)| std::ptr::eq(own, key));
    scanner.keep(line.len() - content.len());
    // Dataview has fields of the same form, and its users choose their names.
    let is_id = key == "id" && value.chars().all(|c| matches!(c, '0'..='9' | 'a'..='f' | '-'));
    let is_level = key == "heading" && (matches!(value, "true" | "false") || value.len() == 1);
    let is_hidden = is_id
        || is_level
        || HIDDEN_PREFIXES.iter().any(|prefix| key.starts_with(prefix))
        || HIDDEN_KEYS.contains(&key)
        || is_of_page && PAGE_KEYS.contains(&&*key.to_lowercase());
    match key {
        _ if is_id && !is_of_page => {
            scanner.mark(content.len(), Meaning::Anchor(value.to_owned()))?
        }
        // A bare `-` would underline the line above it.
        _ if is_hidden => scanner.replace(content.len(), if line == content { "" } else { FILLER }),
        _ => scanner.replace(key.len() + 1, key),
    }
    Some(())
}

fn logbook(scanner: &mut Scanner) -> Option<()> {
    let opener = scanner.rest().starts_with(":LOGBOOK:").then_some(":LOGBOOK:".len())?;
    scanner.through_nearby(opener, ":END:").map(|length| scanner.remove(length))
}

/// `#+BEGIN_TIP` and `#+END_TIP`.
fn callout(scanner: &mut Scanner) -> Option<()> {
    let line = scanner.rest_of_line().trim_end();
    let content = syntax::without_list_marker(line);
    if let Some(kind) = line.strip_prefix("#+END_") {
        return scanner.end(line.len(), Ending::Tag(kind));
    }
    let kind = content.strip_prefix("#+BEGIN_").filter(|kind| vocabulary::tone(kind).is_some())?;
    let (panel, label) = callouts::labelled(kind, "");
    scanner.keep(line.len() - content.len());
    // A bare `-` would underline the line above it.
    scanner.replace(0, if line == content { "" } else { FILLER });
    scanner.mark(content.len(), Meaning::panel(panel, label))?;
    scanner.expect(Ending::Tag(kind));
    Some(())
}
