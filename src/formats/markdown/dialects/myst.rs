//! MyST, the Markdown of Sphinx and Jupyter Book: directives in fences, roles and targets. Also the
//! fence in which Docusaurus hides MDX from other tools.

use super::marks::{Meaning, Words};
use super::scanner::{Ending, Rule, Scanner, has};
use super::{callouts, syntax, vocabulary};
use crate::formats::tree::{LinkKind, Panel, Target};

const MDX_FENCE: &str = "mdx-code-block";

pub const RULES: &[Rule] = &[
    Rule { start: None, may_apply: has_directive, read: fence_end },
    Rule { start: None, may_apply: has_directive, read: directive },
    Rule { start: None, may_apply: |source| has(source, ")=\n"), read: target },
    Rule { start: Some("{"), may_apply: |source| has(source, "}`"), read: role },
];

fn has_directive(source: &str) -> bool {
    ["``{", "~~{", "::{", MDX_FENCE].iter().any(|sign| has(source, sign))
}

fn fence_end(scanner: &mut Scanner) -> Option<()> {
    let line = scanner.rest_of_line().trim_end();
    let is_closed = |(ending, _): &&(Ending, usize)| matches!(ending, Ending::Fence(opener) if syntax::closes(line, opener));
    let depth = scanner.containers.iter().rposition(|container| is_closed(&container))?;
    // What was opened in the fence may go on after it.
    let (_, opener) = scanner.containers.remove(depth);
    let end = scanner.kept.len();
    if !scanner.containers.iter().any(|(ending, _)| matches!(ending, Ending::Fence(_))) {
        scanner.scanned.unfenced.last_mut().into_iter().for_each(|range| range.end = end);
    }
    scanner.mark(line.len(), Meaning::End(opener))
}

fn directive(scanner: &mut Scanner) -> Option<()> {
    let line = scanner.rest_of_line().trim_end();
    let fence = syntax::fence(line);
    let info = match fence {
        Some(fence) => &line[fence.len()..],
        None => line.strip_prefix(":::")?.trim_start_matches(':'),
    };
    let (name, argument) = match info {
        MDX_FENCE => (MDX_FENCE, ""),
        _ => info.strip_prefix('{')?.split_once('}').filter(|(name, _)| is_name(name))?,
    };
    let (options, caption) = options(&scanner.rest()[line.len()..]);
    let (length, argument) = (line.len() + options, argument.trim());
    let is_prose = vocabulary::tone(name).is_some() || vocabulary::PROSE_DIRECTIVES.contains(&name);
    if let Some(fence) = fence.filter(|_| !is_prose && name != MDX_FENCE) {
        // It stays code. Its fence is written again without the options, and read as any other.
        return (options > 0).then(|| code(scanner, length, fence, caption));
    }
    let meaning = match name {
        "include" => Meaning::Span(Words::linking(argument, Target::new(LinkKind::File, argument))),
        "figure" | "image" => {
            Meaning::Span(Words { image: Some(caption.into()), ..Words::default() })
        }
        _ => {
            let title = if argument.contains(char::is_alphabetic) || name.starts_with("version") {
                argument
            } else {
                caption
            };
            let (panel, label) = callouts::labelled(name, title);
            Meaning::panel(if name == "dropdown" { Panel::Details } else { panel }, label)
        }
    };
    scanner.mark(length, meaning)?;
    let unfenced = &mut scanner.scanned.unfenced;
    if fence.is_some() && unfenced.last().is_none_or(|last| last.end < usize::MAX) {
        unfenced.push(scanner.kept.len()..usize::MAX);
    }
    scanner.expect(fence.map_or(Ending::Colons, Ending::Fence));
    Some(())
}

fn code(scanner: &mut Scanner, length: usize, fence: &str, caption: &str) {
    scanner.replace(length, &format!("{fence} title=\"{}\"", caption.replace(['`', '"'], "'")));
    scanner.keep(scanner.rest_of_line().len());
    while !scanner.rest().is_empty() {
        let line = scanner.rest_of_line();
        if syntax::closes(line.trim_start_matches([' ', '\t', '>']), fence) {
            return scanner.keep(line.trim_end().len());
        }
        scanner.keep(line.len());
    }
}

/// The length of the lines such as `:class: wide` after a directive's, and the words among them.
fn options(after_line: &str) -> (usize, &str) {
    let (mut length, mut caption) = (0, "");
    let mut lines = after_line.split('\n');
    let blanks = lines.next().map_or(0, str::len);
    for line in lines {
        let option = line.trim_start().strip_prefix(':').and_then(|rest| rest.split_once(':'));
        let Some((key, value)) = option.filter(|(key, _)| is_name(key)) else { break };
        if matches!(key, "caption" | "title" | "alt") {
            caption = value.trim();
        }
        length += 1 + line.len();
    }
    (if length > 0 { blanks + length } else { 0 }, caption)
}

fn is_name(text: &str) -> bool {
    !text.is_empty() && text.chars().all(|c| c.is_ascii_alphanumeric() || "-_:".contains(c))
}

/// `(label)=` names what follows it.
fn target(scanner: &mut Scanner) -> Option<()> {
    let line = scanner.rest_of_line().trim_end();
    let label =
        line.strip_prefix('(')?.strip_suffix(")=").filter(|label| !label.contains([' ', '(']))?;
    scanner.mark(line.len(), Meaning::Anchor(label.to_owned()))
}

/// ``{doc}`text <target>` ``, and others that show their text.
fn role(scanner: &mut Scanner) -> Option<()> {
    let name = syntax::name_at(&scanner.rest()[1..]);
    let opener = name.len() + "{}`".len();
    if !is_name(name) || !scanner.rest()[1 + name.len()..].starts_with("}`") {
        return None;
    }
    let length = scanner.through_nearby(opener, "`")?;
    let content = &scanner.rest()[opener..length - 1];
    let titled = content.strip_suffix('>').and_then(|open| open.rsplit_once(" <"));
    let (text, address) = titled.unwrap_or((content, content));
    let words = match name {
        "doc" => Words::linking(text, Target::new(LinkKind::Page, address)),
        "sup" | "superscript" => Words::new(format!("^{text}")),
        _ => Words::new(text),
    };
    scanner.mark_naming(length, Meaning::Words(words), &scanner.rest()[..length])
}
