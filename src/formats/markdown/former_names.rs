//! The first release left `{expressions}` out of a section's name, but only in an `.mdx` file. Its
//! citations of such files hold those names.

use crate::formats::tree::{Section, SectionNames};

/// The section to which that release gave a name, if the text was an `.mdx` file's.
pub fn formerly_named<'a>(sections: &'a [Section], name: &str) -> Option<&'a Section> {
    let mut names = SectionNames::default();
    sections.iter().find(|section| {
        let mut parts = section.heading.split('{');
        let start = parts.next().unwrap_or_default().to_owned();
        let bare = parts
            .fold(start, |bare, part| bare + part.split_once('}').map_or(part, |(_, rest)| rest));
        // A heading may show more than it is named after.
        let is_named_as_shown =
            section.name.starts_with(&SectionNames::unnumbered(&section.heading));
        names.next(if is_named_as_shown { &bare } else { &section.name }).as_deref() == Some(name)
    })
}
