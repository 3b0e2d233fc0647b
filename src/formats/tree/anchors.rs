//! From the anchor in a link to the section that it means. Every site names its anchors in its own
//! way.

use foldhash::HashMap;
use percent_encoding::percent_decode_str;

use super::{Element, Node, Section, Tree};
use crate::model::slug;

/// Further headings with the same words are not tried for `Part#Detail`.
const MAX_NAMESAKES: u32 = 100;

/// A document's sections, by every name that a link may use for them.
#[derive(Default)]
pub struct Anchors {
    places: HashMap<String, usize>,
    names: Vec<String>,
}

impl Anchors {
    pub fn new(tree: &Tree, sections: &[Section]) -> Self {
        let mut places = HashMap::default();
        let mut add = |anchor: String, place| {
            places.entry(anchor).or_insert(place);
        };
        // An author's own anchor comes first, since the published site has it too.
        declared(tree, |anchor, place| add(anchor.to_owned(), place));
        let numbered = || sections.iter().enumerate();
        numbered().for_each(|(place, section)| add(section.name.clone(), place));
        // GitHub numbers a heading's namesakes from 1, and drops what sections have a hyphen for.
        let mut namesakes = HashMap::<_, u32>::default();
        for (place, section) in numbered() {
            let bare = letters(&section.heading);
            let earlier =
                namesakes.entry(bare.clone()).and_modify(|count| *count += 1).or_default();
            add(if *earlier == 0 { bare } else { format!("{bare}{earlier}") }, place);
        }
        places.remove("");
        Self { places, names: tree.section_names.clone() }
    }

    /// The section's place in the outline. In `Part#Detail`, the second is looked for after the first.
    pub fn find(&self, anchor: &str) -> Option<usize> {
        let anchor = percent_decode_str(anchor).decode_utf8_lossy();
        let one = |anchor: &str| {
            self.places.get(anchor).or_else(|| self.places.get(&letters(anchor))).copied()
        };
        let mut headings = anchor.split('#').filter(|heading| !heading.is_empty());
        let outermost = one(headings.next()?)?;
        headings.try_fold(outermost, |outer, heading| {
            let namesakes =
                (1..MAX_NAMESAKES).map_while(|number| one(&format!("{heading}{number}")));
            one(heading).into_iter().chain(namesakes).find(|&place| place > outer)
        })
    }

    pub fn section_name(&self, anchor: &str) -> Option<String> {
        self.names.get(self.find(anchor)?).cloned()
    }
}

fn letters(text: &str) -> String {
    slug::of(text).replace('-', "")
}

/// An anchor belongs to the section that it stands in, unless the next words are a heading's.
fn declared<'a>(tree: &'a Tree, mut add: impl FnMut(&'a str, usize)) {
    let (mut waiting, mut place, mut line_of_words) = (Vec::new(), None, 0);
    let mut settle = |waiting: &mut Vec<&'a str>, place: Option<usize>| {
        waiting.drain(..).for_each(|anchor| place.into_iter().for_each(|place| add(anchor, place)))
    };
    for &(node, line) in &tree.nodes {
        match node {
            Node::Anchor(name) => waiting.push(tree.string(name)),
            Node::Open(Element::Heading { section, .. }) => place = Some(section as usize),
            Node::Text(text) if !tree.string(text).trim_ascii().is_empty() => line_of_words = line,
            _ => continue,
        }
        if line == line_of_words {
            settle(&mut waiting, place);
        }
    }
    settle(&mut waiting, place);
}
