//! The names that URIs give sections. Citations hold them, so the rule is fixed.
//!
//! A name is made from a heading's own words, which are not always the words shown: struck words
//! count, and what stands in for a tag, an image or a variable does not. So a reader may learn to
//! show more of a heading, and its name stays.

use foldhash::HashMap;

use crate::model::slug;
use crate::text::clip;

/// Names a document's headings in order: `setup`, then `setup-2` for its namesake.
#[derive(Default)]
pub struct SectionNames {
    /// Each name given out, with the last number that was tried after it.
    taken: HashMap<String, u32>,
}

impl SectionNames {
    /// As much of a heading as is worth repeating in an outline or a trail.
    pub fn shown(heading: &str) -> &str {
        clip(heading, 120)
    }

    /// The name of the first section with this heading.
    pub fn unnumbered(heading: &str) -> String {
        let mut name = slug::of(Self::shown(heading));
        name.truncate(slug::MAX_LENGTH);
        name.truncate(name.trim_end_matches('-').len());
        if name.is_empty() { "section".to_owned() } else { name }
    }

    /// `None` for a heading without words of its own, which starts no section.
    pub fn next(&mut self, heading: &str) -> Option<String> {
        let mut tidy = String::with_capacity(heading.len());
        let words = heading.split(|c: char| c.is_whitespace() || c.is_control());
        words.filter(|word| !word.is_empty()).for_each(|word| tidy.extend([" ", word]));
        let base = Self::unnumbered(without_anchor(tidy.get(1..)?));
        let Some(&last) = self.taken.get(&base) else {
            self.taken.insert(base.clone(), 1);
            return Some(base);
        };
        let mut numbered =
            (last + 1..).map(|number| (number, slug::ending_in(&base, &number.to_string())));
        let (number, name) = numbered.find(|(_, name)| !self.taken.contains_key(name))?;
        self.taken.extend([(base, number), (name.clone(), 1)]);
        Some(name)
    }
}

/// Without `{#setup}` or `^a1b2` at its end.
fn without_anchor(heading: &str) -> &str {
    let before = match heading.strip_suffix('}') {
        Some(open) => open.rsplit_once("{#").map(|(before, _)| before),
        None => heading
            .trim_end_matches(|c: char| c.is_ascii_alphanumeric() || c == '-')
            .strip_suffix(" ^")
            .filter(|before| heading.len() - before.len() > 5),
    };
    before.map(str::trim_end).filter(|before| !before.is_empty()).unwrap_or(heading)
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;

    proptest! {
        #![proptest_config(crate::testing::seeded())]

        #[test]
        fn names_are_valid_and_unique(headings in prop::collection::vec("a( 2)?|(long ){14}|[!a]\\PC{0,9}", 0..30)) {
            let mut names = SectionNames::default();
            let given: std::collections::BTreeSet<_> = headings.iter().filter_map(|heading| names.next(heading)).collect();
            prop_assert_eq!(given.len(), headings.len());
            prop_assert!(given.iter().all(|name| slug::is_valid(name)));
        }
    }
}
