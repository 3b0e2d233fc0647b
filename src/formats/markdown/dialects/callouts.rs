//! Callouts and tabs that are marked by punctuation: `:::tip Title` (Docusaurus, VitePress, Pandoc),
//! `!!! note "Title"` and `=== "Tab"` (MkDocs), and `> [!NOTE] Title` (GitHub, Obsidian).

use super::arguments::Arguments;
use super::marks::{Meaning, Words};
use super::scanner::{Ending, Rule, Scanner, has};
use super::{indentation, syntax, vocabulary};
use crate::formats::tree::{Panel, Tone};

const MKDOCS: [&str; 4] = ["!!! ", "??? ", "???+ ", "=== "];

pub const RULES: &[Rule] = &[
    Rule { start: None, may_apply: |source| has(source, ":::"), read: colons },
    Rule { start: None, may_apply: |source| has(source, "[!"), read: alert },
    Rule {
        start: None,
        may_apply: |source| MKDOCS.iter().any(|sign| has(source, sign)),
        read: admonition,
    },
];

/// The panel of a kind, and its label: "Warning: Mind the gap".
pub fn labelled(kind: &str, title: &str) -> (Panel, String) {
    let Some(tone) = vocabulary::tone(kind) else { return (Panel::Titled, title.to_owned()) };
    (Panel::Callout(tone), label(kind, title))
}

fn label(kind: &str, title: &str) -> String {
    let (initial, rest) = kind.split_at(kind.ceil_char_boundary(1));
    let kind = initial.to_uppercase() + &rest.to_lowercase();
    match title {
        "" => kind,
        _ if title.to_lowercase().starts_with(&kind.to_lowercase()) => title.to_owned(),
        _ => format!("{kind}: {title}"),
    }
}

fn split_kind(text: &str) -> (&str, &str) {
    text.split_at(text.find(|c: char| !c.is_ascii_alphanumeric() && c != '-').unwrap_or(text.len()))
}

fn colons(scanner: &mut Scanner) -> Option<()> {
    let line = scanner.rest().starts_with(":::").then(|| scanner.rest_of_line().trim_end())?;
    let opener = line.trim_matches([':', ' ']);
    if opener.is_empty() {
        if scanner.end(line.len(), Ending::Colons).is_none() {
            scanner.remove(line.len());
        }
        return Some(());
    }
    let (word, rest) = split_kind(opener);
    // In `::: shop.orders` the word is no kind.
    let is_kind = rest.is_empty()
        || rest.starts_with([' ', '\t', '[', '{'])
        || vocabulary::tone(word).is_some();
    let (mut kind, rest) = if is_kind { (word, rest) } else { ("", opener) };
    let is_said = !kind.is_empty() && !vocabulary::CONTAINERS.contains(&&*kind.to_lowercase());
    let (title, attributes) = match rest.strip_suffix('}').and_then(|open| open.rsplit_once('{')) {
        Some((title, inside)) if syntax::is_attribute_list(inside) => (title, inside),
        _ => (rest, ""),
    };
    if kind.is_empty() {
        kind = split_kind(attributes.trim_start_matches('.').trim_start_matches("callout-")).0;
    }
    let title = title.trim();
    let bracketed = title.strip_prefix('[').and_then(|title| title.strip_suffix(']'));
    let title = Arguments::of_tag(attributes).get(&["title"]).or(bracketed).unwrap_or(title);
    let (panel, label) = labelled(kind, title);
    let label = if is_said { self::label(kind, title) } else { label };
    let is_empty = line.ends_with(":::");
    let (label, more) = (Words::new(label), Words::default());
    scanner.mark(line.len(), Meaning::Panel { panel, label, more, is_empty })?;
    if !is_empty {
        scanner.expect(Ending::Colons);
    }
    Some(())
}

fn admonition(scanner: &mut Scanner) -> Option<()> {
    let sign = MKDOCS.iter().find(|sign| scanner.rest().starts_with(**sign))?;
    let line = scanner.rest_of_line().trim_end();
    let (kind, title) = split_kind(line.get(sign.len()..)?);
    let title =
        title.trim_start().trim_start_matches("inline").trim_start_matches(" end").trim_start();
    let title = (title.is_empty() || title.starts_with('"')).then_some(title)?;
    let title =
        title.strip_prefix('"').map_or(title, |open| open.strip_suffix('"').unwrap_or(open));
    let (panel, label) = labelled(kind, title);
    let label = if label.is_empty() { self::label(kind, "") } else { label };
    scanner.mark(line.len(), Meaning::panel(panel, label))?;
    scanner.expect(Ending::Margin(indentation::width(scanner.margin)));
    scanner.is_in_admonition = true;
    Some(())
}

fn alert(scanner: &mut Scanner) -> Option<()> {
    let marked = scanner.rest().strip_prefix("[!").filter(|_| scanner.margin.contains('>'))?;
    let line = scanner.rest_of_line().trim_end();
    let (kind, title) = marked[..line.len() - 2].split_once(']')?;
    let kind = kind.split('|').next().filter(|kind| !kind.is_empty() && !kind.contains('['))?;
    let panel = Panel::Callout(vocabulary::tone(kind).unwrap_or(Tone::Note));
    let title = title.trim_start_matches(['+', '-']).trim();
    // A title with markup that other rules must see, or that is a whole sentence, is the first line.
    let is_text =
        title.contains(['{', '<', '%']) || title.ends_with([',', '.']) || title.len() > 80;
    let (length, title) =
        if is_text { (line.len() - title.len(), "") } else { (line.len(), title) };
    scanner.mark(length, Meaning::Alert { panel, label: Words::new(label(kind, title)) })
}
