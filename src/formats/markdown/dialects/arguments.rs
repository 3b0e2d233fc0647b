//! The arguments of a tag or a component: `"first" second key="value" other={…}`.

use super::syntax;

#[derive(Default)]
pub struct Arguments<'a>(pub Vec<Argument<'a>>);

pub struct Argument<'a> {
    /// Empty for one that is known by its place.
    pub key: &'a str,
    pub value: &'a str,
    pub is_quoted: bool,
}

impl<'a> Arguments<'a> {
    pub fn of_tag(text: &'a str) -> Self {
        let (mut arguments, mut rest) = (Vec::new(), text.trim_start());
        while !rest.is_empty() {
            let key = syntax::name_at(rest);
            let named = rest[key.len()..].strip_prefix('=');
            let (key, written) = named.map_or(("", rest), |value| (key, value));
            let (value, after) = written.split_at(value_length(written));
            match value.strip_prefix('{') {
                // Of an expression, only the strings are for people.
                Some(expression) => arguments.extend(strings(expression).map(|value| Argument {
                    key,
                    value,
                    is_quoted: true,
                })),
                None => arguments.push(match unquoted(value) {
                    Some(value) => Argument { key, value, is_quoted: true },
                    None => Argument { key, value, is_quoted: false },
                }),
            }
            rest = after.trim_start_matches(|c: char| c.is_whitespace() || c == ',');
        }
        Self(arguments)
    }

    /// A component's bare words are switches.
    pub fn of_component(text: &'a str) -> Self {
        let mut arguments = Self::of_tag(text);
        arguments.0.retain(|argument| !argument.key.is_empty());
        arguments
    }

    /// The value of the first of these keys that is given.
    pub fn get(&self, keys: &[&str]) -> Option<&'a str> {
        let of = |key: &&str| self.named().find(|(own, _)| own.eq_ignore_ascii_case(key));
        keys.iter().find_map(of).map(|(_, value)| value)
    }

    pub fn named(&self) -> impl Iterator<Item = (&'a str, &'a str)> {
        self.0.iter().filter(|argument| !argument.key.is_empty()).map(|one| (one.key, one.value))
    }

    /// The first that is known by its place.
    pub fn first(&self) -> Option<&'a str> {
        self.0.iter().find(|argument| argument.key.is_empty()).map(|argument| argument.value)
    }
}

fn value_length(text: &str) -> usize {
    let mut depth = 0;
    let end = match text.chars().next() {
        Some('"' | '\'' | '`') => quoted_length(text),
        Some('{') => text
            .find(|c| {
                depth += i32::from(c == '{') - i32::from(c == '}');
                depth == 0
            })
            .map(|at| at + 1),
        _ => text.find(char::is_whitespace),
    };
    end.unwrap_or(text.len())
}

/// Of the string that a text starts with.
fn quoted_length(text: &str) -> Option<usize> {
    let (quote, inside) = text.split_at(1);
    let mut ends = inside.match_indices(quote).map(|(at, _)| at);
    ends.find(|&at| !inside[..at].ends_with('\\')).map(|at| at + 2)
}

fn unquoted(value: &str) -> Option<&str> {
    ['"', '\'', '`'].into_iter().find_map(|quote| value.strip_prefix(quote)?.strip_suffix(quote))
}

fn strings(mut expression: &str) -> impl Iterator<Item = &str> {
    std::iter::from_fn(move || {
        let rest = &expression[expression.find(['"', '\'', '`'])?..];
        let (string, after) = rest.split_at(quoted_length(rest)?);
        expression = after;
        unquoted(string)
    })
}

/// The title in what follows a fence: `js title="app.js"` or `js [app.js]`.
pub fn code_title(info: &str) -> Option<&str> {
    let bracketed = || info.split_once(" [")?.1.strip_suffix(']');
    let after_language = info.trim_start_matches(|c: char| c != ' ' && c != '{');
    let arguments = if info.starts_with("title=") { info } else { after_language };
    let title =
        Arguments::of_tag(arguments.trim_matches([' ', '{', '}'])).get(&["title", "filename"]);
    title.or_else(bracketed).filter(|title| !title.is_empty())
}

/// What a tag adds to a section's name. The rule is as fixed as the names.
pub fn label_in_names(tag: &str) -> Option<&str> {
    let value =
        [" title=\"", " label=\""].iter().find_map(|attribute| tag.split_once(attribute))?.1;
    value.split('"').next().filter(|label| !label.contains('\n'))
}
