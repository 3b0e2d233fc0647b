//! Lists of gitignore patterns that match in any letter case.

use ignore::gitignore::{Gitignore, GitignoreBuilder};
use serde::Deserialize;

use crate::model::path;

#[derive(Debug, Default, Deserialize)]
#[serde(try_from = "Vec<String>")]
pub(crate) struct Patterns {
    /// Each pattern as it is matched, and as it was written.
    patterns: Vec<(String, String)>,
    matcher: Option<Gitignore>,
}

impl TryFrom<Vec<String>> for Patterns {
    type Error = ignore::Error;

    fn try_from(written: Vec<String>) -> Result<Self, Self::Error> {
        let patterns: Vec<_> =
            written.into_iter().map(|pattern| (normalise(&pattern), pattern)).collect();
        let mut builder = GitignoreBuilder::new("");
        builder.allow_unclosed_class(false);
        for (pattern, _) in &patterns {
            builder.add_line(None, pattern)?;
        }
        let matcher = Some(builder.build()?).filter(|matcher| !matcher.is_empty());
        Ok(Self { patterns, matcher })
    }
}

impl Patterns {
    /// The patterns as written, less the exceptions (`!…`).
    pub fn written(&self) -> impl Iterator<Item = &str> {
        self.patterns
            .iter()
            .filter(|(pattern, _)| !pattern.starts_with('!'))
            .map(|(_, written)| written.as_str())
    }

    /// The pattern that names a path or, as in git, a folder that holds it.
    pub fn find(&self, path: &str, is_folder: bool) -> Option<&str> {
        let matcher = self.matcher.as_ref()?;
        let path = path::caseless(path);
        let mut places =
            path::ancestors(&path).map(|folder| (folder, true)).chain([(path.as_str(), is_folder)]);
        let found = places.find_map(|(place, is_folder)| {
            Some(matcher.matched(place, is_folder)).filter(|found| found.is_ignore())
        })?;
        let original = found.inner()?.original();
        self.patterns
            .iter()
            .find(|(pattern, _)| pattern.trim_end() == original.trim_end())
            .map(|(_, written)| written.as_str())
    }

    /// The patterns that, each taken alone, name none of these files.
    pub fn idle(&self, files: &[&str]) -> Vec<&str> {
        let names_any = |alone: Self| files.iter().any(|file| alone.find(file, false).is_some());
        self.written()
            .filter(|pattern| !Self::try_from(vec![(*pattern).to_owned()]).is_ok_and(names_any))
            .collect()
    }
}

/// A pattern that matches nothing leaves documents open, so the usual ways to type a path all work.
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
            let patterns = Patterns::try_from(vec![written.to_owned()]).unwrap();
            assert_eq!(patterns.find("intÉrieur/pay/2026.md", false), Some(written));
            assert_eq!(patterns.find("extérieur/pay.md", false), None);
        }
    }
}
