//! One version's text, as it is being read.

use std::sync::{Arc, OnceLock};

use parking_lot::Mutex;

use crate::Result;
use crate::formats::markdown::{self, Section};
use crate::model::Version;

pub struct VersionText {
    pub version: Version,
    pub text: String,
    outline: OnceLock<Vec<Section>>,
}

impl VersionText {
    pub fn outline(&self) -> &[Section] {
        self.outline.get_or_init(|| markdown::outline(&self.text, &self.version.path))
    }
}

/// The text that was read last, since the next request is often for its next page or a section.
#[derive(Default)]
pub struct LastOpened(Mutex<Option<Arc<VersionText>>>);

impl LastOpened {
    pub fn open(
        &self,
        version: &Version,
        load: impl FnOnce() -> Result<String>,
    ) -> Result<Arc<VersionText>> {
        if let Some(last) = self.0.lock().clone().filter(|last| last.version == *version) {
            return Ok(last);
        }
        let version_text = Arc::new(VersionText {
            text: load()?,
            version: version.clone(),
            outline: OnceLock::new(),
        });
        *self.0.lock() = Some(version_text.clone());
        Ok(version_text)
    }
}
