//! One version's text, as it is being read.

use std::sync::{Arc, OnceLock};

use foldhash::HashMap;
use parking_lot::Mutex;

use super::links::LinkMaps;
use crate::Result;
use crate::formats::markdown::{self, Markdown};
use crate::formats::tree::{Section, Tree};
use crate::model::{Document, Pin, Version, path};

pub struct VersionText {
    pub version: Version,
    pub text: String,
    tree: OnceLock<Tree>,
    outline: OnceLock<Vec<Section>>,
}

impl VersionText {
    pub fn new(version: Version, text: String) -> Self {
        Self { version, text, tree: OnceLock::new(), outline: OnceLock::new() }
    }

    pub fn tree(&self) -> &Tree {
        self.tree.get_or_init(|| Markdown::new(&self.text).tree())
    }

    pub fn outline(&self) -> &[Section] {
        self.outline.get_or_init(|| self.tree().outline(&self.text))
    }

    /// The first release named some sections differently. A pin of six digits is that release's and
    /// one of ten is not. Without either, a name that may mean two sections means none.
    pub fn section(&self, name: &str, pin: Option<&Pin>, document: &Document) -> Option<&Section> {
        let named = self.outline().iter().find(|section| section.name == name);
        if pin.is_some_and(|pin| pin.hash_range().is_some()) {
            return named;
        }
        let Some(&start) = self.former_starts(document).get(name) else { return named };
        let is_there = |section: &&Section| Some(section.bytes.start) == start;
        match named {
            Some(named) if is_there(&named) => Some(named),
            Some(_) if pin.is_none_or(|pin| pin.short_hash.is_none()) => None,
            _ => self.outline().iter().find(is_there),
        }
    }

    /// Whether some section opens only through a pinned URI, since its name was another's.
    pub fn needs_pin(&self, document: &Document) -> bool {
        let starts = self.former_starts(document);
        let was_anothers = |section: &Section| {
            starts.get(&section.name).is_some_and(|&start| start != Some(section.bytes.start))
        };
        self.outline().iter().any(was_anothers)
    }

    /// By the first release's names. `None` where the file has had extensions that disagree.
    fn former_starts(&self, document: &Document) -> HashMap<String, Option<usize>> {
        let paths = document.places().filter(|_| self.version.number == document.version);
        let is_mdx = |path: &str| path::has_extension(path, "mdx");
        let were_mdx: Vec<_> = paths.chain([&*self.version.path]).map(is_mdx).collect();
        let mut starts = HashMap::default();
        for is_mdx in [true, false].into_iter().filter(|is_mdx| were_mdx.contains(is_mdx)) {
            for (name, start) in markdown::former_sections(&self.text, self.outline(), is_mdx) {
                starts.entry(name).or_insert(Some(start)).take_if(|other| *other != start);
            }
        }
        starts
    }
}

/// The text that was read last, since the next request is often for its next page or a section.
#[derive(Default)]
pub struct LastOpened {
    text: Mutex<Option<Arc<VersionText>>>,
    /// By which the links of such texts were followed.
    pub(super) link_maps: LinkMaps,
}

impl LastOpened {
    pub fn open(
        &self,
        version: &Version,
        load: impl FnOnce() -> Result<String>,
    ) -> Result<Arc<VersionText>> {
        if let Some(last) = self.text.lock().clone().filter(|last| last.version == *version) {
            return Ok(last);
        }
        let version_text = Arc::new(VersionText::new(version.clone(), load()?));
        *self.text.lock() = Some(version_text.clone());
        Ok(version_text)
    }
}
