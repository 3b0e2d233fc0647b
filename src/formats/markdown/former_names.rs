//! The names that the first release gave sections, which its citations hold. It left `{expressions}`
//! out of a name, but only in an `.mdx` file, and it took the headings in some comments for sections.

use std::borrow::Cow;

use super::{Markdown, facts, parse};
use crate::formats::tree::{Section, SectionNames};

/// Each name, with the offset at which its section starts. `sections` are today's.
pub fn former_sections(text: &str, sections: &[Section], is_mdx: bool) -> Vec<(String, usize)> {
    let Markdown { body, body_line, .. } = Markdown::new(text);
    let has_comments = matches!(facts::without_body_comments(body), Cow::Owned(_));
    let with_comments = has_comments.then(|| parse::parse(body, body_line).outline(text));
    let mut names = SectionNames::default();
    let named = with_comments.as_deref().unwrap_or(sections).iter().filter_map(|section| {
        let name = if is_mdx { names.next(&in_mdx(section))? } else { section.name.clone() };
        Some((name, section.bytes.start))
    });
    named.collect()
}

/// What a section of an `.mdx` file was named after.
fn in_mdx(section: &Section) -> String {
    // A heading may show more than it is named after.
    if !section.name.starts_with(&SectionNames::unnumbered(&section.heading)) {
        return section.name.clone();
    }
    let mut parts = section.heading.split('{');
    let start = parts.next().unwrap_or_default().to_owned();
    parts.fold(start, |bare, part| bare + part.split_once('}').map_or(part, |(_, rest)| rest))
}
