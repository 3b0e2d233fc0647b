//! Lists of gitignore patterns that match in any letter case.

use ignore::gitignore::{Gitignore, GitignoreBuilder};
use serde::Deserialize;

use crate::model::path;

#[derive(Debug, Default, Deserialize)]
#[serde(try_from = "Vec<Entry>")]
pub(crate) struct Patterns {
    /// Less the exceptions (`!…`).
    patterns: Vec<Pattern>,
    /// Of the whole list. `None` if that is empty.
    matcher: Option<Gitignore>,
}

#[derive(Debug)]
pub(crate) struct Pattern {
    pub written: String,
    /// Whether it may name nothing.
    pub is_optional: bool,
    normalised: String,
    matcher: Gitignore,
}

#[derive(Deserialize)]
#[serde(
    untagged,
    deny_unknown_fields,
    expecting = "write a pattern as \"drafts/\", or as { pattern = \"drafts/\", optional = true }"
)]
enum Entry {
    Plain(String),
    Table {
        pattern: String,
        #[serde(default)]
        optional: bool,
    },
}

impl TryFrom<Vec<Entry>> for Patterns {
    type Error = ignore::Error;

    fn try_from(entries: Vec<Entry>) -> Result<Self, Self::Error> {
        let mut patterns = Vec::new();
        for entry in entries {
            let (written, is_optional) = match entry {
                Entry::Plain(pattern) => (pattern, false),
                Entry::Table { pattern, optional } => (pattern, optional),
            };
            let normalised = normalise(&written);
            let matcher = compile([&normalised])?;
            patterns.push(Pattern { written, is_optional, normalised, matcher });
        }
        let whole = compile(patterns.iter().map(|pattern| &pattern.normalised))?;
        patterns.retain(|pattern| !pattern.normalised.starts_with('!'));
        Ok(Self { patterns, matcher: Some(whole).filter(|whole| !whole.is_empty()) })
    }
}

impl Patterns {
    pub fn iter(&self) -> impl Iterator<Item = &Pattern> {
        self.patterns.iter()
    }

    pub fn is_empty(&self) -> bool {
        self.patterns.is_empty()
    }

    /// The pattern that is this one, however the two are typed.
    pub fn get(&self, written: &str) -> Option<&Pattern> {
        let normalised = normalise(written);
        self.iter().find(|pattern| pattern.normalised == normalised)
    }

    /// Each pattern that names a path. None does if an exception lifts them.
    pub fn naming(&self, path: &str, is_folder: bool) -> impl Iterator<Item = &Pattern> {
        let is_named = self.matcher.as_ref().is_some_and(|whole| names(whole, path, is_folder));
        let is_alone = self.patterns.len() == 1;
        let candidates = if is_named { &self.patterns[..] } else { &[] };
        candidates.iter().filter(move |pattern| is_alone || pattern.names(path, is_folder))
    }

    /// The first of them, as written.
    pub fn find(&self, path: &str, is_folder: bool) -> Option<&str> {
        self.naming(path, is_folder).next().map(|pattern| pattern.written.as_str())
    }
}

impl Pattern {
    /// Taken alone, whatever exceptions its list has.
    pub fn names(&self, path: &str, is_folder: bool) -> bool {
        names(&self.matcher, path, is_folder)
    }
}

/// As in git, to name a folder is to name all that it holds.
fn names(matcher: &Gitignore, path: &str, is_folder: bool) -> bool {
    let path = path::caseless(path);
    let mut places =
        path::ancestors(&path).map(|folder| (folder, true)).chain([(path.as_str(), is_folder)]);
    places.any(|(place, is_folder)| matcher.matched(place, is_folder).is_ignore())
}

fn compile<'a>(lines: impl IntoIterator<Item = &'a String>) -> Result<Gitignore, ignore::Error> {
    let mut builder = GitignoreBuilder::new("");
    builder.allow_unclosed_class(false);
    for line in lines {
        builder.add_line(None, line)?;
    }
    builder.build()
}

/// The usual ways to type a path all work.
fn normalise(written: &str) -> String {
    let mut pattern = String::new();
    let caseless = path::caseless(written.trim_start());
    let mut characters = caseless.chars().peekable();
    while let Some(character) = characters.next() {
        let is_separator =
            character == '\\' && !characters.peek().is_some_and(|next| "#![] ".contains(*next));
        pattern.push(if is_separator { '/' } else { character });
    }
    pattern.strip_prefix("./").map(|anchored| format!("/{anchored}")).unwrap_or(pattern)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_folder_is_named_however_it_is_typed() {
        for written in [
            "Intérieur/",
            "INTÉRIEUR",
            "./intérieur/",
            "Inte\u{301}rieur\\",
            " /intérieur/** ",
            "intérieur\\*",
        ] {
            let patterns = Patterns::try_from(vec![Entry::Plain(written.to_owned())]).unwrap();
            assert_eq!(patterns.find("intÉrieur/pay/2026.md", false), Some(written));
            assert_eq!(patterns.find("extérieur/pay.md", false), None);
        }
    }
}
