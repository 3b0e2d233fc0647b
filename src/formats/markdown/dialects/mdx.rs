//! MDX: imports, exports and components. They are known by their looks and never by the file's
//! name, so that a renamed file keeps its sections.

use memchr::memmem;

use super::arguments::{self, Arguments};
use super::marks::{Meaning, Words};
use super::scanner::{Ending, Rule, Scanner, has};
use super::{shortcodes, syntax};
use crate::formats::html;
use crate::formats::tree::{LinkKind, Target};
use crate::model::path;

const MAX_COMPONENT_BYTES: usize = 16_000;
const MAX_IMPORT_LINES: usize = 50;

pub const RULES: &[Rule] = &[
    Rule { start: None, may_apply: |source| starts_a_line(source, "import "), read: import },
    Rule { start: None, may_apply: |source| starts_a_line(source, "export "), read: export },
    Rule { start: Some("<"), may_apply: has_component, read: component },
    Rule { start: Some("{"), may_apply: has_string_expression, read: string_expression },
];

fn starts_a_line(source: &str, word: &str) -> bool {
    let bytes = source.as_bytes();
    memmem::find_iter(bytes, word).any(|at| at == 0 || bytes[at - 1] == b'\n')
}

/// It is read only after an import or an export.
fn has_string_expression(source: &str) -> bool {
    let is_string = |at: usize| source[at + 1..].starts_with(['\'', '"']);
    memchr::memchr_iter(b'{', source.as_bytes()).any(is_string) && has(source, "port ")
}

fn has_component(source: &str) -> bool {
    let bytes = source.as_bytes();
    let is_component = |at: usize| bytes.get(at + 1).is_some_and(u8::is_ascii_uppercase);
    memchr::memchr_iter(b'<', bytes).any(is_component) || has(source, "={")
}

fn import(scanner: &mut Scanner) -> Option<()> {
    let imported = scanner.rest().strip_prefix("import ").filter(|_| scanner.margin.is_empty())?;
    let is_list = imported.starts_with('{') || scanner.rest_of_line().trim_end().ends_with('{');
    let mut length = 0;
    for line in
        scanner.rest().split_inclusive('\n').take(if is_list { MAX_IMPORT_LINES } else { 1 })
    {
        length += line.len();
        let code = line.split(" //").next().unwrap_or(line);
        let Some(before_quote) = code.trim_end().trim_end_matches(';').strip_suffix(['\'', '"'])
        else {
            continue;
        };
        let (before, file) = before_quote.rsplit_once(['\'', '"'])?;
        if file.contains(' ') || !(before.ends_with("from ") || before == "import ") {
            return None;
        }
        if path::is_markdown(file) {
            scanner.imports.insert(syntax::name_at(imported), file);
        }
        scanner.is_mdx = true;
        scanner.remove(length - usize::from(line.ends_with('\n')));
        return Some(());
    }
    None
}

/// It runs to the first blank line outside its brackets.
fn export(scanner: &mut Scanner) -> Option<()> {
    const KINDS: [&str; 6] = ["const ", "let ", "default ", "function ", "async ", "{"];
    let exported = scanner.rest_of_line().strip_prefix("export ")?;
    let is_code = KINDS.iter().any(|kind| exported.starts_with(kind))
        && exported.contains(['=', '{', '(', ';'])
        && (exported.contains('=') || !exported.trim_end().ends_with('.'));
    if !is_code || !scanner.margin.is_empty() {
        return None;
    }
    let (mut length, mut depth) = (0, 0);
    for paragraph in scanner.rest().split_inclusive("\n\n") {
        if length > 0 && (depth <= 0 || !paragraph.starts_with([' ', '\t', '}', ')', ']'])) {
            break;
        }
        depth += paragraph.matches(['{', '(', '[']).count() as isize;
        depth -= paragraph.matches(['}', ')', ']']).count() as isize;
        length += paragraph.len();
    }
    scanner.is_mdx = true;
    scanner.remove(scanner.rest()[..length].trim_end().len());
    Some(())
}

fn component(scanner: &mut Scanner) -> Option<()> {
    let rest = scanner.rest();
    if let Some(closed) = rest.strip_prefix("</") {
        let name = syntax::name_at(closed);
        let length = closed[name.len()..].starts_with('>').then_some(name.len() + "</>".len())?;
        // The opening tag may have been closed along with one around it.
        return scanner
            .end(length, Ending::Component(name))
            .or_else(|| (scanner.is_mdx && is_component(name)).then(|| scanner.remove(length)));
    }
    let name = syntax::name_at(&rest[1..]);
    if scanner.at < scanner.no_tag_before
        || !name.starts_with(|c: char| c.is_ascii_alphabetic())
        || name.contains('/')
    {
        return None;
    }
    let near = &rest[..rest.floor_char_boundary(MAX_COMPONENT_BYTES)];
    let Some(length) = tag_length(near) else {
        scanner.no_tag_before = scanner.at + near.len();
        return None;
    };
    let tag = Some(&near[..length]).filter(|tag| tag.ends_with('>'))?;
    if !is_component(name) {
        return html_with_expressions(scanner, tag, name);
    }
    let closes_itself = tag.ends_with("/>");
    let is_paired = !closes_itself && scanner.closers.has(scanner.source, name);
    // `Vec<String>` and `<Your name>` are prose.
    let is_in_word = scanner.kept.ends_with(char::is_alphanumeric) && !scanner.is_mdx;
    if !(closes_itself || tag.contains('=') || is_paired && !is_in_word) {
        return None;
    }
    let meaning = match scanner.imports.get(name) {
        Some(file) => Meaning::Words(Words::linking(name, Target::new(LinkKind::File, *file))),
        None => {
            let arguments =
                Arguments::of_component(tag[1 + name.len()..].trim_end_matches(['/', '>']));
            shortcodes::meaning(name, &arguments, is_paired, scanner.is_at_line_start())
        }
    };
    scanner.mark_naming(length, meaning, arguments::label_in_names(tag).unwrap_or(" "))?;
    if is_paired {
        scanner.expect(Ending::Component(name));
    }
    Some(())
}

/// Old HTML is in capitals too, and `<Table>` is a component.
fn is_component(name: &str) -> bool {
    name.starts_with(|c: char| c.is_ascii_uppercase())
        && (name.contains(char::is_lowercase) || {
            let name = name.to_lowercase();
            !html::is_known(&name) && !html::is_unseen(&name)
        })
}

/// HTML has no values in braces, so such a tag is written again without them.
fn html_with_expressions(scanner: &mut Scanner, tag: &str, name: &str) -> Option<()> {
    let is_template = tag.contains("{%") || tag.contains("\"{{");
    let inside =
        Some(&tag[1 + name.len()..]).filter(|inside| inside.contains("={") && !is_template)?;
    let mut html = format!("<{name}");
    for (key, value) in Arguments::of_component(inside.trim_end_matches(['/', '>'])).named() {
        html += &format!(" {key}=\"{}\"", value.replace('"', "&quot;").replace('\n', " "));
    }
    html += if tag.ends_with("/>") { "/>" } else { ">" };
    // Alone on its line, it would keep the Markdown below it from being parsed.
    let is_alone = scanner.is_at_line_start() && scanner.rest()[tag.len()..].starts_with('\n');
    match is_alone && matches!(name, "div" | "span" | "section" | "p") {
        true => scanner.remove(tag.len()),
        false => scanner.replace(tag.len(), &html),
    }
    Some(())
}

/// `{' '}` is how MDX writes a space or a brace. Any other expression stays as a visible mark.
fn string_expression(scanner: &mut Scanner) -> Option<()> {
    let closer = match scanner.rest().as_bytes().get(1)? {
        b'\'' if scanner.is_mdx => "'}",
        b'"' if scanner.is_mdx => "\"}",
        _ => return None,
    };
    let length = scanner.through_nearby(2, closer)?;
    let string =
        Some(&scanner.rest()[2..length - 2]).filter(|text| !text.contains(&closer[..1]))?;
    scanner.mark_naming(length, Meaning::Words(Words::new(string)), string)
}

/// The length of the tag that `markup` starts with. A `>` in a quoted or braced value does not end
/// it.
fn tag_length(markup: &str) -> Option<usize> {
    let (mut quote, mut depth, mut previous) = (None, 0u32, 0);
    for (at, byte) in markup.bytes().enumerate() {
        match (quote, byte) {
            (Some(open), _) => quote = (byte != open).then_some(open),
            (None, b'"' | b'\'') if previous == b'=' && depth == 0 => quote = Some(byte),
            (None, b'{') if previous == b'=' || depth > 0 => depth += 1,
            (None, b'}') => depth = depth.saturating_sub(1),
            (None, b'>') if depth == 0 => return Some(at + 1),
            // This was no tag, and the next may be.
            (None, b'<') if depth == 0 && at > 0 => return Some(1),
            _ => {}
        }
        previous = byte;
    }
    None
}
