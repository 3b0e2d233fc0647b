//! Whether named styles hide their text, and their colours, by their own settings or inherited ones.

use foldhash::HashMap;

use crate::formats::convert::paint::Look;

/// No real chain of styles is longer, and a damaged one may be a circle.
const MAX_ANCESTORS: usize = 64;

#[derive(Default)]
pub struct Styles(HashMap<String, Style>);

#[derive(Default)]
struct Style {
    hides: Option<bool>,
    look: Look,
    parent: Option<String>,
}

impl Styles {
    /// Where two styles share a name, the one that hides wins.
    pub fn add(&mut self, name: &str, hides: Option<bool>, parent: Option<&str>) {
        let style = self.0.entry(name.to_owned()).or_default();
        style.hides = style.hides.max(hides);
        style.parent = parent.map(str::to_owned).or(style.parent.take());
    }

    pub fn add_look(&mut self, name: &str, look: Look, parent: Option<&str>) {
        let parent = parent.map(str::to_owned);
        self.0.insert(name.to_owned(), Style { hides: None, look, parent });
    }

    pub fn look(&self, name: &str) -> Look {
        let looks = self.lineage(name).filter_map(|name| Some(self.0.get(name)?.look));
        looks.fold(Look::default(), Look::or)
    }

    pub fn hides(&self, name: &str) -> bool {
        self.lineage(name).find_map(|name| self.0.get(name)?.hides).unwrap_or(false)
    }

    /// A style's name, then its parent's, and so on.
    pub fn lineage<'a>(&'a self, name: &'a str) -> impl Iterator<Item = &'a str> {
        std::iter::successors(Some(name), |name| self.0.get(*name)?.parent.as_deref())
            .take(MAX_ANCESTORS)
    }
}
