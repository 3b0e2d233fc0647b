//! Which named styles hide their text, by their own setting or by one that they inherit.

use foldhash::HashMap;

/// No real chain of styles is longer, and a damaged one may be a circle.
const MAX_ANCESTORS: usize = 64;

#[derive(Default)]
pub struct Styles(HashMap<String, Style>);

#[derive(Default)]
struct Style {
    hides: Option<bool>,
    parent: Option<String>,
}

impl Styles {
    /// Where two styles share a name, the one that hides wins.
    pub fn add(&mut self, name: &str, hides: Option<bool>, parent: Option<&str>) {
        let style = self.0.entry(name.to_owned()).or_default();
        style.hides = style.hides.max(hides);
        style.parent = parent.map(str::to_owned).or(style.parent.take());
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
