//! Turning search by meaning on.

use super::model::ModelSource;

/// Asks for search by meaning, whatever `pressmark.toml` says.
#[derive(Clone, Debug, Default)]
pub struct Semantic {
    /// `owner/name` on Hugging Face, or a folder. By default that of `pressmark.toml`, else
    /// all-MiniLM-L6-v2.
    pub model: Option<String>,
}

impl Semantic {
    /// Of the model that is named here. A folder's path starts at the working directory.
    pub(crate) fn source(&self) -> Option<ModelSource> {
        Some(ModelSource::named(self.model.as_deref()?, ".".as_ref()))
    }
}
