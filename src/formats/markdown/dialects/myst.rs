//! MyST, the Markdown of Sphinx and Jupyter Book: directives in fences, roles and targets. Also the
//! fence in which Docusaurus hides MDX from other tools.

use super::marks::{Meaning, Words};
use super::scanner::{Ending, Rule, Scanner, has};
use super::{callouts, syntax, vocabulary};
use crate::formats::tree::{LinkKind, Panel, Target};

const MDX_FENCE: &str = "mdx-code-block";

pub const RULES: &[Rule] = &[
    Rule {
        start: None,
        may_apply: has_directive,
        read: |scanner| fence_end(scanner).or_else(|| directive(scanner)),
    },
    Rule { start: None, may_apply: |source| has(source, ")=\n"), read: target },
    Rule { start: Some("{"), may_apply: |source| has(source, "}`"), read: role },
];

pub fn is_myst(source: &str) -> bool {
    source.lines().any(|line| {
        let fenced = line.trim_start_matches(['`', ':']);
        // Quarto's `{r}` and `{python}` are code, and Pandoc's `{.note}` is a class.
        line.len() - fenced.len() >= 3 && fenced.starts_with('{') && holds_prose(fenced)
            || label_of_target(line).is_some()
    })
}

/// Whether a fence with this after it holds Markdown.
pub fn holds_prose(info: &str) -> bool {
    let is_prose =
        |name| vocabulary::tone(name).is_some() || vocabulary::PROSE_DIRECTIVES.contains(&name);
    name_and_argument(info).is_some_and(|(name, _)| name == MDX_FENCE || is_prose(name))
}

fn name_and_argument(info: &str) -> Option<(&str, &str)> {
    match info {
        MDX_FENCE => Some((MDX_FENCE, "")),
        _ => info.strip_prefix('{')?.split_once('}').filter(|(name, _)| is_name(name)),
    }
}

fn has_directive(source: &str) -> bool {
    let follows_fence =
        |at: usize| ["``", "~~", "::"].iter().any(|end| source[..at].ends_with(end));
    memchr::memchr_iter(b'{', source.as_bytes()).any(follows_fence) || has(source, MDX_FENCE)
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
    let (name, argument) = name_and_argument(info)?;
    let (options, said) =
        options(&scanner.rest()[line.len()..], fence.is_some() && holds_prose(info));
    let (length, argument) = (line.len() + options, argument.trim());
    if let Some(fence) = fence.filter(|_| !holds_prose(info)) {
        let title = Some(argument).filter(|title| name.ends_with("table") && !title.is_empty());
        let title = title.into_iter().chain(said).collect::<Vec<_>>().join("; ");
        // It stays code. Its fence is written again without the options, and read as any other.
        return (options > 0).then(|| code(scanner, length, fence, &title));
    }
    let said = said.join("; ");
    let meaning = match name {
        "include" => Meaning::Span(Words::linking(argument, Target::new(LinkKind::File, argument))),
        "figure" | "image" => {
            let file = Target::new(LinkKind::Url, argument);
            Meaning::Span(Words { image: Some((said, Some(file))), ..Words::default() })
        }
        _ => {
            // A grid's argument is its numbers of columns.
            let has_title = !argument.is_empty() && name != "grid";
            let (title, more) = if has_title { (argument, &*said) } else { (&*said, "") };
            let (panel, label) = callouts::labelled(name, title);
            let panel = if name == "dropdown" { Panel::Details } else { panel };
            Meaning::Panel {
                panel,
                label: Words::new(label),
                more: Words::new(more),
                is_empty: false,
            }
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

/// The length of the options after a directive's line, and the words among them. They are lines such
/// as `:class: wide`, or YAML between two rules.
fn options(after_line: &str, may_be_yaml: bool) -> (usize, Vec<&str>) {
    let (mut length, mut said) = (0, Vec::new());
    let mut lines = after_line.split('\n').peekable();
    let blanks = lines.next().map_or(0, str::len);
    let is_yaml = may_be_yaml && lines.next_if_eq(&"---").is_some();
    let sign = if is_yaml { "" } else { ":" };
    while let Some(&line) = lines.peek()
        && let Some(option) = line.trim_start().strip_prefix(sign)
        && let Some((key, value)) = option.split_once(':').filter(|(key, _)| is_name(key))
    {
        if matches!(key, "caption" | "title" | "alt" | "header" | "footer") {
            said.push(value.trim());
        }
        length += 1 + line.len();
        lines.next();
    }
    match is_yaml {
        true if lines.next() == Some("---") => (blanks + length + 2 * "\n---".len(), said),
        false if length > 0 => (blanks + length, said),
        _ => (0, Vec::new()),
    }
}

fn is_name(text: &str) -> bool {
    !text.is_empty() && text.chars().all(|c| c.is_ascii_alphanumeric() || "-_:".contains(c))
}

/// `(label)=` names what follows it.
fn target(scanner: &mut Scanner) -> Option<()> {
    let line = scanner.rest_of_line().trim_end();
    scanner.mark(line.len(), Meaning::Anchor(label_of_target(line)?.to_owned()))
}

fn label_of_target(line: &str) -> Option<&str> {
    line.strip_prefix('(')?.strip_suffix(")=").filter(|label| !label.contains([' ', '(']))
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
        "del" | "strike" => Words::new(format!("~~{text}~~")),
        _ => Words::new(text),
    };
    scanner.mark_naming(length, Meaning::Words(words), &scanner.rest()[..length])
}
