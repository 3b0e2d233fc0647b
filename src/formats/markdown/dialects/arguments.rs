//! The arguments of a tag or a component: `"first" second key="value" other={…}`.

use super::{syntax, vocabulary};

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
                Some(expression) => {
                    arguments.extend(words_in(expression).into_iter().map(|value| Argument {
                        key,
                        value,
                        is_quoted: true,
                    }))
                }
                None => arguments.push(match unquoted(value) {
                    Some(value) => Argument { key, value, is_quoted: true },
                    None => Argument { key, value, is_quoted: false },
                }),
            }
            rest = after.trim_start_matches(|c: char| c.is_whitespace() || c == ',');
        }
        Self(arguments)
    }

    /// A component's bare words are switches, and few of those are shown.
    pub fn of_component(text: &'a str) -> Self {
        let mut arguments = Self::of_tag(text);
        arguments.0.retain_mut(|Argument { key, value, .. }| {
            if key.is_empty() && vocabulary::SHOWN_SWITCHES.contains(value) {
                *key = *value;
            }
            !key.is_empty()
        });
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

/// What is for people in the rest of an expression, after its `{`: a number, the text of an element,
/// the labels of a list, or else its strings.
fn words_in(expression: &str) -> Vec<&str> {
    let inside = expression.strip_suffix('}').unwrap_or(expression).trim();
    if inside.parse::<f64>().is_ok() {
        vec![inside]
    } else if inside.starts_with('<') {
        let texts = inside.split('<').filter_map(|tag| Some(tag.rsplit_once('>')?.1.trim()));
        texts.filter(|text| !text.is_empty()).collect()
    } else if inside.contains("label:") && inside.contains("value:") {
        let is_identifier = |before: &str| before.trim_end().ends_with("value:");
        strings(inside).filter(|(before, _)| !is_identifier(before)).map(|(_, it)| it).collect()
    } else {
        strings(inside).map(|(_, string)| string).collect()
    }
}

/// Each with what stands before it.
fn strings(mut expression: &str) -> impl Iterator<Item = (&str, &str)> {
    std::iter::from_fn(move || {
        let (before, rest) = expression.split_at(expression.find(['"', '\'', '`'])?);
        let (string, after) = rest.split_at(quoted_length(rest)?);
        expression = after;
        Some((before, unquoted(string)?))
    })
}

/// The title in what follows a fence: `js title="app.js"`, `js [app.js]` or `js app.js`.
pub fn code_title(info: &str) -> Option<String> {
    let after_language = info.trim_start_matches(|c: char| c != ' ' && c != '{');
    let written = if info.starts_with("title=") { info } else { after_language };
    let arguments = Arguments::of_tag(written.trim_matches([' ', '{', '}']));
    let bracketed = || info.split_once(" [")?.1.strip_suffix(']');
    let bare = || {
        let is_word = |word: &&str| !word.contains(['=', '{', '[']);
        let is_switch = |word: &str| vocabulary::CODE_SWITCHES.contains(&&*word.to_lowercase());
        // After MyST's `{code-block}` comes the language.
        let has_title = !info.starts_with('{') || info.contains("table} ");
        let words = info.split_whitespace().skip(1).take_while(is_word);
        words.filter(|word| has_title && !is_switch(word)).collect::<Vec<_>>().join(" ")
    };
    let title = arguments.get(&["title", "filename"]).or_else(bracketed);
    Some(title.map_or_else(bare, str::to_owned)).filter(|title| !title.is_empty())
}

/// What a tag adds to a section's name. The rule is as fixed as the names.
pub fn label_in_names(tag: &str) -> Option<&str> {
    let value =
        [" title=\"", " label=\""].iter().find_map(|attribute| tag.split_once(attribute))?.1;
    value.split('"').next().filter(|label| !label.contains('\n'))
}
