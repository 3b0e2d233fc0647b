//! Small shapes that several dialects share.

use std::borrow::Cow;
use std::cell::OnceCell;

use foldhash::HashSet;

/// The run of backticks or tildes with which a line opens or closes a code block.
pub fn fence(line: &str) -> Option<&str> {
    let mark = line.chars().next().filter(|mark| matches!(mark, '`' | '~'))?;
    let (run, info) = line.split_at(line.len() - line.trim_start_matches(mark).len());
    (run.len() >= 3 && !info.contains('`')).then_some(run)
}

/// Whether a line closes the code that this fence opened.
pub fn closes(line: &str, opener: &str) -> bool {
    fence(line).is_some_and(|closer| closer.starts_with(opener) && closer == line.trim_end())
}

pub fn without_list_marker(line: &str) -> &str {
    let rest = line
        .trim_start_matches(|c: char| c.is_ascii_digit())
        .strip_prefix(['-', '*', '+', '.', ')']);
    rest.filter(|rest| rest.starts_with(' ')).map_or(line, str::trim_start)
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
            ["#", "http://", "https://"].iter().any(|start| target.starts_with(start))
                && !target.contains(char::is_whitespace)
        });
        match link.and_then(|(before, _)| before.rsplit_once('[')) {
            Some((before, text)) => kept.extend([before, text]),
            None => kept.push_str(piece),
        }
    }
    Cow::Owned(kept)
}

/// A block's text before the anchor at its end, and that anchor: Obsidian's `^a1b2`, or after a
/// heading `{#setup}` and any classes with it.
pub fn anchor_at_end(text: &str, is_heading: bool) -> Option<(&str, &str)> {
    if let Some(open) = text.trim_end().strip_suffix('}').filter(|_| is_heading) {
        let (before, inside) = open.rsplit_once('{')?;
        let anchor = inside.split(' ').find_map(|word| word.strip_prefix('#'));
        let is_attributes = inside.trim_start().starts_with(['#', '.']) && !inside.contains("..");
        return is_attributes.then(|| (before.trim_end(), anchor.unwrap_or_default()));
    }
    let name = text.trim_end_matches(|c: char| c.is_ascii_alphanumeric() || c == '-');
    let before =
        name.strip_suffix('^').filter(|before| before.is_empty() || before.ends_with(' '))?;
    let id = &text[name.len()..];
    // Obsidian makes names of six signs. Any other number is a power.
    let is_name = id.len() == 6 || id.len() > 3 && !id.bytes().all(|byte| byte.is_ascii_digit());
    is_name.then(|| (before.trim_end(), &text[before.len()..]))
}

/// Whether what stands between braces starts with `.class`, `#id` or `key=value`.
pub fn is_attribute_list(inside: &str) -> bool {
    let inside = inside.trim_start();
    let key = name_at(inside);
    inside.starts_with(['.', '#']) || !key.is_empty() && inside[key.len()..].starts_with('=')
}

/// The name that a text starts with, of a tag or a component.
pub fn name_at(text: &str) -> &str {
    let is_inside = |c: char| c.is_alphanumeric() || "_-.:/".contains(c);
    text[..text.find(|c| !is_inside(c)).unwrap_or(text.len())].trim_end_matches(['/', '-'])
}

/// The names that some tag of a source closes, in HTML or a template language.
#[derive(Default)]
pub struct Closers(OnceCell<HashSet<String>>);

impl Closers {
    /// Always to be asked with the same source.
    pub fn has(&self, source: &str, name: &str) -> bool {
        let read = || {
            let starts = memchr::memchr2_iter(b'<', b'%', source.as_bytes());
            let names = starts.filter_map(|at| {
                let inside = source[at + 1..].trim_start_matches(['-', ' ']);
                let is_liquid = source[..at].ends_with('{');
                inside.strip_prefix('/').or(inside.strip_prefix("end").filter(|_| is_liquid))
            });
            names.map(|name| name_at(name.trim_start_matches(' ')).to_lowercase()).collect()
        };
        self.0.get_or_init(read).contains(&name.to_lowercase())
    }
}
