//! A document's sections, and the names that URIs give them.

use std::ops::Range;

use foldhash::HashMap;

use super::{BlockKind, Markdown, Trail};
use crate::model::slug;
use crate::text::clip;

/// A heading with all that stands under it, subsections included.
pub struct Section {
    pub name: String,
    pub heading: String,
    pub level: u8,
    /// In the file, from 1.
    pub line: u32,
    /// In the whole text.
    pub bytes: Range<usize>,
}

pub fn outline(text: &str, path: &str) -> Vec<Section> {
    let plain = Markdown::new(text, path).plain();
    let mut line_ends = memchr::memchr_iter(b'\n', text.as_bytes());
    let (mut line, mut start) = (1, 0);
    let mut names = SectionNames::default();
    let mut sections: Vec<Section> = Vec::new();
    let mut trail = Trail::default();
    for block in plain.blocks() {
        let BlockKind::Heading(level) = block.kind else { continue };
        if block.line > line {
            start =
                line_ends.nth((block.line - line - 1) as usize).map_or(text.len(), |end| end + 1);
            line = block.line;
        }
        for ended in trail.enter(level, sections.len()) {
            let bytes = &mut sections[ended].bytes;
            // HTML can have several headings on one line.
            bytes.end = if bytes.start < start {
                start
            } else {
                text[start..].find('\n').map_or(text.len(), |length| start + length + 1)
            };
        }
        let heading = SectionNames::shown(block.text).to_owned();
        sections.push(Section {
            name: names.next(block.text),
            heading,
            level,
            line: block.line,
            bytes: start..text.len(),
        });
    }
    sections
}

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

    /// Takes the next name, and returns it unless it is the unnumbered one.
    pub fn next_if_numbered(&mut self, heading: &str) -> Option<String> {
        let base = Self::unnumbered(heading);
        let Some(&last) = self.taken.get(&base) else {
            self.taken.insert(base, 1);
            return None;
        };
        let mut numbered =
            (last + 1..).map(|number| (number, slug::ending_in(&base, &number.to_string())));
        let (number, name) = numbered.find(|(_, name)| !self.taken.contains_key(name))?;
        self.taken.extend([(base, number), (name.clone(), 1)]);
        Some(name)
    }

    fn next(&mut self, heading: &str) -> String {
        self.next_if_numbered(heading).unwrap_or_else(|| Self::unnumbered(heading))
    }
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;

    #[test]
    fn a_section_runs_to_the_next_heading_of_its_rank() {
        let text = "---\na: b\n---\n# A\n\n## B\n{{< note\n x >}}\n### C\nc\n\nB\n-\nlast";
        let sections: Vec<_> = outline(text, "a.md")
            .into_iter()
            .map(|section| (section.name, &text[section.bytes]))
            .collect();
        let expected = [
            ("a", &text[13..]),
            ("b", "## B\n{{< note\n x >}}\n### C\nc\n\n"),
            ("c", "### C\nc\n\n"),
            ("b-2", "B\n-\nlast"),
        ];
        assert_eq!(sections, expected.map(|(name, text)| (name.to_owned(), text)));
    }

    proptest! {
        #![proptest_config(crate::testing::seeded())]

        #[test]
        fn names_are_valid_and_unique(headings in prop::collection::vec("a{0,1}( 2)?|(long ){14}|\\PC{0,9}", 0..30)) {
            let mut names = SectionNames::default();
            let given: std::collections::BTreeSet<_> = headings.iter().map(|heading| names.next(heading)).collect();
            prop_assert_eq!(given.len(), headings.len());
            prop_assert!(given.iter().all(|name| slug::is_valid(name)));
        }
    }
}
