//! What a text says about itself: title, ID, access and filterable fields.

mod code_lines;
mod comments;
mod head_comments;
mod marks;
mod stray;

use std::borrow::Cow;

pub(super) use comments::without_body_comments;

use super::Markdown;
use super::front_matter::MAX_BYTES;
use super::title::one_line;
use crate::formats::PARSER_VERSION;
use crate::model::{Facts, Fields, Marks, slug};
use crate::text::clip;

#[derive(Debug, thiserror::Error)]
#[error("its front matter is over the limit of {} KiB. Shorten it", MAX_BYTES >> 10)]
pub struct FrontMatterTooLarge;

pub fn facts(text: &str) -> Result<Facts, FrontMatterTooLarge> {
    let markdown = Markdown::new(text);
    if markdown.front_matter.is_too_large {
        return Err(FrontMatterTooLarge);
    }
    let (marks, doubt) = marks::read(text, &markdown.front_matter);
    // Outsiders see titles and can filter on fields, so no comment may reach either.
    let shown = comments::strip(text, markdown.front_matter.length);
    let fault = markdown.front_matter.fault.clone();
    let markdown = if matches!(shown, Cow::Owned(_)) { Markdown::new(&shown) } else { markdown };
    let front_matter = &markdown.front_matter;
    let broken = |fault| {
        format!(
            "broken front matter: {fault}. Correct it, and quote any value that has a colon or starts with a sign"
        )
    };
    let mut warnings: Vec<_> = fault.iter().map(broken).collect();
    let first = |key| front_matter.values(key).find(|value| !value.is_empty());
    let declared_id = first("doc_id").filter(|id| slug::is_valid(id)).map(Box::from);
    if let Some(id) = first("doc_id").filter(|_| declared_id.is_none()) {
        warnings.push(format!(
            "doc_id {:?} is invalid and was not used. Use 1 to 60 of a-z, 0-9 and -",
            clip(id, 80)
        ));
    }
    warnings.extend(doubt.map(|cause| format!("restricted, because {cause}")));
    let values =
        front_matter.entries.iter().filter_map(|(key, value)| Some((key, value.as_deref()?)));
    let values = values.chain(markdown.page_properties.iter().map(|(key, value)| (key, *value)));
    // `tags: hr, us` is a list to whoever wrote it.
    let lines = values.flat_map(|(key, value)| {
        value
            .split(move |c| c == ',' && matches!(key.as_str(), "tags" | "keywords"))
            .map(|item| Fields::line(key, item))
    });
    let mut lines: Vec<_> = lines.collect();
    for tag in markdown.inline_tags() {
        let line = Fields::line("tags", &tag);
        if !lines.contains(&line) {
            lines.push(line);
        }
    }
    let fields = Fields(lines.join("\n").into());
    Ok(Facts {
        title: markdown.title(),
        kind: first("kind").map(one_line),
        declared_id,
        restricted: marks.restricts(),
        marks: (marks != Marks::default()).then(|| marks.into()),
        comment_bytes: (text.len() - shown.len()) as u32,
        parser_version: PARSER_VERSION,
        fields,
        warnings: warnings.into(),
    })
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;

    fn of(text: &str) -> Facts {
        facts(text).unwrap()
    }

    #[test]
    fn scalars_stay_as_written_and_lists_and_tables_flatten() {
        let facts =
            of("---\nTitle: 1.10\ntags: [Tax, eu]\nowner:\n  team: &t Legal\nagain: *t\n---\n");
        assert_eq!(facts.title.as_deref(), Some("1.10"));
        assert_eq!(
            &*facts.fields.0,
            "title=1.10\ntags=tax\ntags=eu\nowner.team=legal\nagain=legal"
        );
    }

    #[test]
    fn doubt_closes_the_door() {
        for head in [
            "---\naccess:\n---",
            "---\naccess: []\n---",
            "---\naccess: {role: public}\n---",
            "---\naccess: public\nAccess: staff\n---",
            "---\nbase: &b {access: staff}\n<<: *b\n---",
            "---\naccess：staff\n---",
            "---\ndraft: maybe\n---",
            "---\npublished: nein\n---",
            "----\naccess: staff\n----",
            "—\naccess: staff\n—",
            "--- access: staff ---",
            "+++\naccess: staff\n+++",
            "---\ntitle: x\n\naccess: staff\n--",
        ] {
            let facts = of(&format!("{head}\n# T\n"));
            assert!(facts.restricted && !facts.warnings.is_empty(), "{head}");
        }
    }

    #[test]
    fn ordinary_pages_stay_public_and_unreported() {
        for head in [
            "---\npublished: March 2026\ndraft: false\naccess: Public\n---",
            "---\ntitle: Draft access rules\ndraft:\n---",
            "---\n---",
            "--------\n\n# Reference\n\nThe request has these fields.\n\n```\n\"Access\": \"ALLOW\"\n```",
            "---\n\nAccess to the roof needs a key.",
            "---\n\nJust prose between rules.\n\n---",
        ] {
            let facts = of(&format!("{head}\n# T\n"));
            assert!(!facts.restricted && facts.warnings.is_empty(), "{head}: {facts:?}");
        }
    }

    proptest! {
        #![proptest_config(crate::testing::seeded())]

        #[test]
        fn no_other_line_reopens_a_staff_document(
            before in "([a-z]{1,3}[ :\\[\\]{},&*!|>'?-]{0,4}[a-zé]{0,3}\n){0,3}",
            after in "([a-z :\\[\\]{},&*!|>'\"#?é-]{0,12}\n){0,3}(---\n)?",
        ) {
            let text = format!("---\n{before}access: staff\n{after}body\n");
            // A quote that opens before the line and closes after it makes the line part of a
            // value.
            prop_assume!(!(before.contains('\'') && after.contains('\'')));
            prop_assert!(of(&text).restricted);
        }
    }
}
