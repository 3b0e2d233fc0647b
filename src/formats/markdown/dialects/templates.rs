//! The tags of template languages: `{% … %}` (Liquid, Nunjucks, GitBook, Markdoc), `{{< … >}}` and
//! `{{% … %}}` (Hugo), and `{{ variable }}`.

use super::arguments::{self, Arguments};
use super::marks::{Meaning, Words};
use super::scanner::{Ending, Rule, Scanner, has};
use super::{comments, shortcodes, syntax, vocabulary};
use crate::formats::tree::{LinkKind, Target};
use crate::text::on_one_line;

pub const RULES: &[Rule] = &[
    Rule {
        start: Some("{{"),
        may_apply: |source| has(source, "{{"),
        read: |scanner| tag(scanner, "}}"),
    },
    Rule {
        start: Some("{%"),
        may_apply: |source| has(source, "{%"),
        read: |scanner| tag(scanner, "%}"),
    },
];

fn tag(scanner: &mut Scanner, closer: &'static str) -> Option<()> {
    let length = scanner.through_nearby(2, closer)?;
    let length = length
        + usize::from(
            scanner.rest().starts_with("{{{") && scanner.rest()[length..].starts_with('}'),
        );
    let written = &scanner.rest()[..length];
    let inside = written.trim_matches(['{', '}', '%', '<', '>', '-', ' ', '\n']);
    let is_shortcode = closer == "%}" || written[2..].starts_with(['<', '%']);
    let (name, rest) = inside.split_once([' ', '\n']).unwrap_or((inside, ""));
    if verbatim_block(scanner, length, name).is_some() {
        return Some(());
    }
    let in_names = in_names(scanner, written, rest);
    let closed = inside.strip_prefix('/').or_else(|| inside.strip_prefix("end"));
    let closed = closed.map(|closed| syntax::name_at(closed.trim_start()));
    let meaning = match closed {
        // Hugo shows `{{</* x */>}}` as `{{< x >}}`, and takes `{{/* x */}}` for a comment.
        _ if inside.starts_with("/*") && is_shortcode => {
            Meaning::Words(Words::new(written.replacen("/*", "", 1).replace("*/", "")))
        }
        _ if inside.starts_with("/*") || is_comment(inside) => Meaning::Nothing,
        Some(closed) if scanner.end(length, Ending::Tag(closed)).is_some() => return Some(()),
        Some(closed) if closed.is_empty() || vocabulary::CONDITIONS.contains(&closed) => {
            Meaning::Variable("end".to_owned())
        }
        Some(_) if closer == "%}" && rest.is_empty() || inside.starts_with('/') => Meaning::Nothing,
        // Its words are shown wherever the variable is.
        _ if vocabulary::ASSIGNMENTS.contains(&name) && has_phrase(rest) => {
            Meaning::Variable(on_one_line(inside))
        }
        _ if vocabulary::CONDITIONS.contains(&name) => Meaning::Variable(on_one_line(inside)),
        _ if is_shortcode => return shortcode(scanner, length, (name, rest), in_names),
        _ => output(inside),
    };
    scanner.mark_naming(length, meaning, in_names)
}

/// Whether some quoted argument has several words.
fn has_phrase(arguments: &str) -> bool {
    Arguments::of_tag(arguments).0.iter().any(|one| one.is_quoted && one.value.trim().contains(' '))
}

/// In Handlebars and in Liquid.
fn is_comment(inside: &str) -> bool {
    inside.starts_with('!') || inside.starts_with("# ")
}

fn shortcode<'a>(
    scanner: &mut Scanner<'a>,
    length: usize,
    (name, rest): (&'a str, &str),
    in_names: &'a str,
) -> Option<()> {
    let closes_itself = rest.ends_with(" /") || rest.ends_with("\"/") || rest == "/";
    let is_paired = !closes_itself && scanner.closers.has(scanner.source, name);
    let arguments = Arguments::of_tag(if closes_itself { &rest[..rest.len() - 1] } else { rest });
    let file = arguments.first().or(arguments.get(&["path", "file"])).filter(|_| !is_paired);
    let link =
        |kind, file: &str| Meaning::Words(Words::linking(file, Target::new(kind, file.trim())));
    let meaning = match file {
        Some(page) if vocabulary::PAGE_LINKS.contains(&name) => link(LinkKind::Page, page),
        Some(file) if vocabulary::INCLUDES.contains(&name) && arguments.0.len() == 1 => {
            link(LinkKind::File, file)
        }
        _ => shortcodes::meaning(name, &arguments, is_paired, scanner.is_at_line_start()),
    };
    scanner.mark_naming(length, meaning, in_names)?;
    if is_paired {
        scanner.expect(Ending::Tag(name));
    }
    Some(())
}

/// What stands between `{{` and `}}`.
fn output(inside: &str) -> Meaning {
    let value = inside.split(" | ").next().unwrap_or(inside);
    let embedded = inside.strip_prefix("embed [[").and_then(|rest| rest.strip_suffix("]]"));
    match &Arguments::of_tag(value).0[..] {
        _ if let Some(page) = embedded => {
            Meaning::Words(Words::linking(page, Target::new(LinkKind::Name, page)))
        }
        _ if inside.is_empty() || inside.contains(":=") => Meaning::Nothing,
        [only] if only.is_quoted && inside.ends_with("url") => {
            Meaning::Words(Words::linking(only.value, Target::new(LinkKind::File, only.value)))
        }
        [only] if only.is_quoted => Meaning::Words(Words::new(only.value)),
        _ if inside.contains("| default") => Meaning::Variable(on_one_line(inside)),
        _ => Meaning::Variable(on_one_line(value)),
    }
}

/// What a tag adds to a section's name. The rule is as fixed as the names.
fn in_names<'a>(scanner: &Scanner<'a>, written: &'a str, arguments: &'a str) -> &'a str {
    let is_enclosed = scanner.kept.ends_with(['*', '['])
        && scanner.rest()[written.len()..].starts_with(['*', ']']);
    let label = arguments::label_in_names(written).filter(|_| written.starts_with("{{"));
    let word = arguments.strip_prefix('"').and_then(|rest| rest.strip_suffix('"')).filter(|word| {
        !word.contains(['"', '/', '.', '_', '\n'])
            && scanner.kept.ends_with(' ')
            && !scanner.kept.ends_with("  ")
    });
    if is_enclosed { "…" } else { label.or(word).unwrap_or_default() }
}

/// Passes a comment, or a block in which tags are text.
fn verbatim_block(scanner: &mut Scanner, length: usize, name: &str) -> Option<()> {
    let is_hugo = scanner.rest().starts_with("{{");
    let (liquid, hugo) = match name {
        "comment" => ("endcomment", "/comment"),
        "raw" => ("endraw", "/raw"),
        "highlight" => ("endhighlight", "/highlight"),
        _ => return None,
    };
    let (closer, opener, closing) = if is_hugo { (hugo, "{{", "}}") } else { (liquid, "{%", "%}") };
    let named = scanner.through(length, closer)?;
    let near = scanner.rest().floor_char_boundary(named.saturating_sub(32)).max(length);
    let content_end = near + scanner.rest()[near..named].rfind(opener)?;
    let end = scanner.through(named, closing)?;
    if name == "comment" {
        comments::remove(scanner, end);
        return Some(());
    }
    let is_fenced = name == "highlight" && scanner.rest()[length..].starts_with('\n');
    let edge = if is_fenced { "~~~~~~" } else { "" };
    scanner.replace(length, edge);
    scanner.keep(content_end - length);
    scanner.replace(end - content_end, edge);
    Some(())
}
