//! One version's text, as it is being read.

use std::sync::{Arc, OnceLock};

use parking_lot::Mutex;

use super::links::LinkMaps;
use crate::Result;
use crate::formats::markdown::Markdown;
use crate::formats::tree::{Section, Tree};
use crate::model::Version;

pub struct VersionText {
    pub version: Version,
    pub text: String,
    tree: OnceLock<Tree>,
    outline: OnceLock<Vec<Section>>,
}

impl VersionText {
    pub fn tree(&self) -> &Tree {
        self.tree.get_or_init(|| Markdown::new(&self.text).tree())
    }

    pub fn outline(&self) -> &[Section] {
        self.outline.get_or_init(|| self.tree().outline(&self.text))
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
        let version_text = Arc::new(VersionText {
            text: load()?,
            version: version.clone(),
            tree: OnceLock::new(),
            outline: OnceLock::new(),
        });
        *self.text.lock() = Some(version_text.clone());
        Ok(version_text)
    }
}
