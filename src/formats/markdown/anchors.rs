//! From the anchor in a link to the section that it means. Every site names its anchors in its own
//! way.

use foldhash::HashMap;
use percent_encoding::percent_decode_str;

use super::Section;
use super::html::{self, Shown};
use crate::model::slug;
use crate::text::clip;

const MAX_ANCHOR_CHARACTERS: usize = 200;
/// How far above a heading its anchor may stand.
const MAX_GAP_BYTES: usize = 500;

/// The places in an outline, by every name that a link may use for them.
pub struct Anchors(HashMap<String, usize>);

impl Anchors {
    pub fn new(text: &str, sections: &[Section]) -> Self {
        let mut places = HashMap::default();
        let mut add = |anchor: String, place| {
            places.entry(anchor).or_insert(place);
        };
        let numbered = || sections.iter().enumerate();
        numbered().for_each(|(place, section)| add(section.name.clone(), place));
        for (at, anchor) in declared(text) {
            let after = sections.partition_point(|section| section.bytes.start <= at);
            let is_for_next =
                sections.get(after).is_some_and(|next| stands_just_above(text, at, next));
            add(anchor.to_owned(), if is_for_next { after } else { after.saturating_sub(1) });
        }
        // GitHub numbers a heading's namesakes from 1, and drops what sections have a hyphen for.
        let mut namesakes = HashMap::<_, u32>::default();
        for (place, section) in numbered() {
            let bare = letters(&section.heading);
            let earlier =
                namesakes.entry(bare.clone()).and_modify(|count| *count += 1).or_default();
            add(if *earlier == 0 { bare } else { format!("{bare}{earlier}") }, place);
        }
        places.retain(|_, place| *place < sections.len());
        Self(places)
    }

    /// The section's place in the outline.
    pub fn find(&self, anchor: &str) -> Option<usize> {
        let anchor = percent_decode_str(anchor).decode_utf8_lossy();
        self.0.get(&*anchor).or_else(|| self.0.get(&letters(&anchor))).copied()
    }
}

/// Whether a reader sees nothing from the start of the line at an offset to a later section.
fn stands_just_above(text: &str, at: usize, section: &Section) -> bool {
    let end = section.bytes.start;
    let near = text.ceil_char_boundary(end.saturating_sub(MAX_GAP_BYTES));
    let Some(before) = text.get(near..at) else { return false };
    let line_start = near + before.rfind('\n').unwrap_or(0);
    let mut is_blank = true;
    html::Reader::default().read(&text[line_start..end], |shown, _| {
        is_blank &= !matches!(shown, Shown::Text(words) if !words.trim().is_empty());
    });
    is_blank
}

fn letters(text: &str) -> String {
    slug::of(text).replace('-', "")
}

/// The anchors in `{#name}` and in HTML, each with its offset.
fn declared(text: &str) -> impl Iterator<Item = (usize, &str)> {
    let in_braces = text.match_indices("{#").filter_map(|(at, opener)| {
        Some((at, clip(&text[at + opener.len()..], MAX_ANCHOR_CHARACTERS).split_once('}')?.0))
    });
    ["name", "id"].into_iter().flat_map(|name| html::attribute_values(text, name)).chain(in_braces)
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::formats::markdown::outline;

    #[test]
    fn an_anchor_just_above_a_heading_is_that_headings() {
        let text = "# A <a id=\"a1\"></a>\n<a id=\"b1\"></a>\n\n<a name=\"b2\"/>\n\n## B\n<a id=\"b3\"></a>\nText\n## C";
        let anchors = Anchors::new(text, &outline(text, "a.md"));
        assert_eq!(["a1", "b1", "b2", "b3"].map(|name| anchors.find(name)), [0, 1, 1, 1].map(Some));
    }

    #[test]
    fn anchors_of_any_site_find_their_sections() {
        let text = "# What's new?\n## Fees {#cost}\n## Fees\n## Größe\n<a name=\"Size_2\"></a>";
        let sections = outline(text, "a.md");
        let anchors = Anchors::new(text, &sections);
        for (anchor, name) in [
            ("what-s-new", Some("what-s-new")),
            ("whats-new", Some("what-s-new")),
            ("cost", Some("fees")),
            ("fees-1", Some("fees-2")),
            ("gr%C3%B6%C3%9Fe", Some("grosse")),
            ("Size_2", Some("grosse")),
            ("absent", None),
        ] {
            assert_eq!(anchors.find(anchor).map(|place| &*sections[place].name), name, "{anchor}");
        }
    }
}
