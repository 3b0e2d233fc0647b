//! The shapes of what Markdown's dialects add to it.

use std::borrow::Cow;

/// The run of backticks or tildes with which a line opens or closes a code block.
pub fn fence(line: &str) -> Option<&str> {
    let mark = line.chars().next().filter(|mark| matches!(mark, '`' | '~'))?;
    let (run, info) = line.split_at(line.len() - line.trim_start_matches(mark).len());
    (run.len() >= 3 && !info.contains('`')).then_some(run)
}

pub fn without_list_marker(line: &str) -> &str {
    let rest = line
        .trim_start_matches(|c: char| c.is_ascii_digit())
        .strip_prefix(['-', '*', '+', '.', ')']);
    rest.filter(|rest| rest.starts_with(' ')).map_or(line, str::trim_start)
}

/// The length of the JavaScript `import` or, in MDX, `export` that a text starts with.
pub fn module_length(text: &str, is_mdx: bool) -> Option<usize> {
    const EXPORTS: [&str; 6] = ["const ", "let ", "default ", "function ", "async ", "{"];
    const MAX_IMPORT_LINES: usize = 50;
    if let Some(exported) = text.strip_prefix("export ") {
        let is_export = is_mdx && EXPORTS.iter().any(|start| exported.starts_with(start));
        return is_export.then(|| text.find("\n\n").unwrap_or(text.len()));
    }
    let imported = text.strip_prefix("import ")?;
    let mut length = 0;
    for line in text.split_inclusive('\n').take(if imported.starts_with('{') {
        MAX_IMPORT_LINES
    } else {
        1
    }) {
        length += line.len();
        let Some(before_quote) = line.trim_end().trim_end_matches(';').strip_suffix(['\'', '"'])
        else {
            continue;
        };
        let (before, path) = before_quote.rsplit_once(['\'', '"'])?;
        return (!path.contains(' ') && (before.ends_with("from ") || before == "import "))
            .then_some(length);
    }
    None
}

/// What a reader sees of `:::tip[Label]`, `!!! note "Label"`, `=== "Label"` or, in a quote,
/// `[!NOTE] Label`.
pub fn admonition_label(line: &str, is_quoted: bool) -> Option<&str> {
    let is_kind = |c: char| c.is_ascii_alphanumeric() || c == '-';
    let label = if line.starts_with(":::") {
        line.trim_start_matches([':', ' ']).trim_start_matches(is_kind)
    } else if let Some(rest) =
        ["!!! ", "??? ", "???+ ", "=== "].iter().find_map(|marks| line.strip_prefix(marks))
    {
        Some(rest.trim_start_matches(is_kind).trim_start())
            .filter(|label| label.is_empty() || label.starts_with('"'))?
    } else {
        line.strip_prefix("[!")
            .filter(|_| is_quoted)?
            .split_once(']')
            .filter(|(kind, _)| !kind.contains('['))?
            .1
    };
    let label = label.split('{').next().unwrap_or_default();
    Some(label.trim_start_matches(['[', '"', ' ', '+', '-']).trim_end_matches([']', '"', ' ']))
}

/// The word in `> [!NOTE]`, with which a line makes its quote an alert.
pub fn alert_kind(line: &str) -> Option<&str> {
    let (kind, _) = line.split_once('>')?.1.trim_start().strip_prefix("[!")?.split_once(']')?;
    (!kind.is_empty() && kind.bytes().all(|byte| byte.is_ascii_alphabetic())).then_some(kind)
}

/// The name and the arguments of a Hugo or Liquid tag.
pub fn tag_parts(tag: &str) -> (&str, &str) {
    let inside = tag.trim_matches(['{', '}', '%', '<', '>', '-', ' ', '\n']);
    inside.split_once([' ', '\n']).unwrap_or((inside, ""))
}

/// Within a sentence, a tag such as `{% channel "sales" %}` shows its argument, unless that is a
/// file or a setting.
pub fn shown_argument(arguments: &str) -> Option<&str> {
    arguments
        .strip_prefix('"')?
        .strip_suffix('"')
        .filter(|text| !text.contains(['"', '/', '.', '_', '\n']))
}

/// The caption of a component such as a tab or a card.
pub fn component_label(tag: &str) -> Option<&str> {
    let value =
        [" title=\"", " label=\""].iter().find_map(|attribute| tag.split_once(attribute))?.1;
    value.split('"').next().filter(|label| !label.contains('\n'))
}

/// Code without the targets of its links. Generated references put links in code, which their own
/// sites render.
pub fn without_link_targets(code: &str) -> Cow<'_, str> {
    if !code.contains("](") {
        return Cow::Borrowed(code);
    }
    let mut kept = String::with_capacity(code.len());
    for piece in code.split_inclusive(')') {
        let link = piece.strip_suffix(')').and_then(|piece| piece.rsplit_once("]("));
        let link = link.filter(|(_, target)| {
            (target.starts_with('#') || target.starts_with("http"))
                && !target.contains(char::is_whitespace)
        });
        match link.and_then(|(before, _)| before.rsplit_once('[')) {
            Some((before, text)) => kept.extend([before, text]),
            None => kept.push_str(piece),
        }
    }
    Cow::Owned(kept)
}

/// A block's text without the anchor at its end: `{#setup}` after a heading, or Obsidian's `^a1b2`.
pub fn without_anchor(text: &str, is_heading: bool) -> &str {
    let is_name = |c: char| c.is_ascii_alphanumeric() || c == '-';
    let before = match text.strip_suffix('}').filter(|_| is_heading) {
        Some(open) => open.rsplit_once("{#").map(|(before, _)| before),
        None => text
            .trim_end_matches(is_name)
            .strip_suffix(" ^")
            .filter(|before| text.len() - before.len() > 5),
    };
    before.map(str::trim_end).filter(|before| !before.is_empty()).unwrap_or(text)
}

/// The length of the short expression in braces that a text starts with.
pub fn braces_length(text: &str) -> Option<usize> {
    const MAX_BYTES: usize = 200;
    let mut depth = 0;
    let is_end = |byte| {
        depth += i32::from(byte == b'{') - i32::from(byte == b'}');
        depth == 0
    };
    let length = text.bytes().take(MAX_BYTES).position(is_end)? + 1;
    (!text[..length].contains("\n\n")).then_some(length)
}
