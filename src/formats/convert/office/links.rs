//! Following the relationships between the parts of an Office file.

use std::collections::BTreeMap;

use super::xml::Element;
use crate::model::path;

/// The parts that are read while others are changed.
pub struct Related<'p, 'a>(BTreeMap<&'p str, &'p Element<'a>>);

impl<'p, 'a> Related<'p, 'a> {
    /// The parts whose root has this name, and all the others.
    pub fn split(
        parts: &'p mut [(&str, Element<'a>)],
        root_name: &str,
    ) -> (Vec<(&'p str, &'p mut Element<'a>)>, Self) {
        let (chosen, others): (Vec<_>, Vec<_>) = parts
            .iter_mut()
            .map(|(name, root)| (*name, root))
            .partition(|(_, it)| it.is(root_name));
        (chosen, Self(others.into_iter().map(|(name, root)| (name, &*root)).collect()))
    }

    pub fn roots(&self) -> impl Iterator<Item = &'p Element<'a>> {
        self.0.values().copied()
    }

    pub fn links(&self, part: &str) -> impl Iterator<Item = &'p Element<'a>> + use<'p, 'a> {
        self.0.get(list_of(part).as_str()).copied().into_iter().flat_map(Element::children)
    }

    /// The parts that one refers to.
    pub fn of(&self, part: &str) -> impl Iterator<Item = (&'p str, &'p Element<'a>)> {
        self.links(part).filter_map(move |link| {
            let target = link.attribute("Target")?;
            let start = if target.starts_with('/') { "" } else { path::parent(part) };
            let name = target.split('/').fold(start.to_owned(), |name, step| match step {
                "" | "." => name,
                ".." => path::parent(&name).to_owned(),
                _ => path::join(&name, step),
            });
            self.0.get_key_value(name.as_str()).map(|(name, root)| (*name, *root))
        })
    }
}

/// The name of the part that lists another's relationships.
pub fn list_of(part: &str) -> String {
    path::join(path::parent(part), &format!("_rels/{}.rels", path::file_name(part)))
}
