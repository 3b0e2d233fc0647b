//! Names that fit in a URI: document IDs and section names. Citations hold them, so the rules are
//! fixed.

use unicode_normalization::UnicodeNormalization;

use super::{TextHash, path};

pub const MAX_LENGTH: usize = 60;

pub fn is_valid(name: &str) -> bool {
    (1..=MAX_LENGTH).contains(&name.len())
        && name.bytes().all(|byte| matches!(byte, b'a'..=b'z' | b'0'..=b'9' | b'-'))
}

/// `text` transliterated, in lower case, with one hyphen between its words. It may be empty or too
/// long.
pub fn of(text: &str) -> String {
    let transliterated;
    let ascii = if text.is_ascii() {
        text
    } else {
        transliterated = deunicode::deunicode_with_tofu(&text.nfc().collect::<String>(), "-");
        &transliterated
    };
    let mut slug = String::with_capacity(ascii.len());
    for word in ascii.split(|c: char| !c.is_ascii_alphanumeric()).filter(|word| !word.is_empty()) {
        if !slug.is_empty() {
            slug.push('-');
        }
        slug.push_str(word);
    }
    slug.make_ascii_lowercase();
    slug
}

/// As much of `slug` as leaves room for `-{ending}`, and that ending.
pub fn ending_in(slug: &str, ending: &str) -> String {
    let room = MAX_LENGTH - ending.len() - 1;
    format!("{}-{ending}", slug[..slug.len().min(room)].trim_end_matches('-'))
}

/// The IDs that a document at `path` may have, best first and without end.
pub fn ids_for(path: &str) -> impl Iterator<Item = String> + use<> {
    let mut names: Vec<_> = path::without_extension(path).split('/').map(of).collect();
    if names.len() > 1 && names.last().is_some_and(|name| name == "index") {
        names.pop();
    }
    names.retain(|name| !name.is_empty());
    let whole = names.join("-");
    let path = path.to_owned();
    let hashed = (0..).map(move |attempt| {
        let fits = |tail: &String| tail.len() + 1 + TextHash::SHORT_LENGTH <= MAX_LENGTH;
        let tail = (0..names.len()).map(|first| names[first..].join("-")).find(fits);
        let stem = tail.or_else(|| names.last().cloned()).unwrap_or_else(|| "doc".to_owned());
        ending_in(
            &stem,
            &TextHash::of(&(path.nfc().collect::<String>() + &"/".repeat(attempt))).short(),
        )
    });
    is_valid(&whole).then_some(whole).into_iter().chain(hashed)
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;

    #[test]
    fn ids_follow_the_path() {
        for (path, id) in [
            ("Returns Policy.md", "returns-policy"),
            ("guides/setup.md", "guides-setup"),
            ("guides/index.md", "guides"),
            ("guides/_index.md", "guides"),
            ("index.md", "index"),
            ("Отчёт.MD", "otchiot"),
        ] {
            assert_eq!(ids_for(path).next().unwrap(), id);
        }
    }

    #[test]
    fn a_long_path_loses_its_leading_folders() {
        let id = ids_for(&format!("{}guides/setup.md", "organisation/".repeat(6))).next().unwrap();
        assert!(id.starts_with("organisation-organisation-organisation-guides-setup-"), "{id}");
    }

    proptest! {
        #![proptest_config(crate::testing::seeded())]

        #[test]
        fn every_path_has_valid_and_distinct_ids(path in "(\\PC{0,30}/){0,4}\\PC{0,80}\\.md") {
            let ids: std::collections::BTreeSet<_> = ids_for(&path).take(3).collect();
            prop_assert_eq!(ids.len(), 3);
            prop_assert!(ids.iter().all(|id| is_valid(id)), "{:?}", ids);
        }
    }
}
