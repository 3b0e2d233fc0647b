//! Turning search by meaning on.

use std::path::Path;

use super::model::ModelSource;
use crate::config::Rules;

/// Asks for search by meaning, whatever `pressmark.toml` says.
#[derive(Clone, Debug, Default)]
pub struct Semantic {
    /// `owner/name` on Hugging Face, or a folder. By default that of `pressmark.toml`, else
    /// all-MiniLM-L6-v2.
    pub model: Option<String>,
    /// Also have a second model read the best passages.
    pub rerank: bool,
}

impl Semantic {
    /// Of the model that is named here. A folder's path starts at the working directory.
    pub(crate) fn source(&self) -> Option<ModelSource> {
        Some(ModelSource::named(self.model.as_deref()?, ".".as_ref()))
    }
}

/// The models to use.
#[derive(Clone, PartialEq)]
pub struct ModelChoice {
    pub encoder: ModelSource,
    pub reranker: Option<ModelSource>,
}

impl ModelChoice {
    /// What is asked for goes before the rules. `None` if search by meaning is off.
    pub fn of(asked: Option<&Semantic>, rules: &Rules, root: &Path) -> Option<Self> {
        let written = rules.semantic.as_ref();
        let named = |name: &Option<String>| Some(ModelSource::named(name.as_deref()?, root));
        let is_written = written.is_some_and(|written| written.enabled);
        let reranks = asked.is_some_and(|asked| asked.rerank)
            || written.is_some_and(|written| written.rerank);
        (asked.is_some() || is_written).then(|| Self {
            encoder: asked
                .and_then(Semantic::source)
                .or_else(|| named(&written?.model))
                .unwrap_or_default(),
            reranker: reranks.then(|| {
                written
                    .and_then(|written| named(&written.rerank_model))
                    .unwrap_or_else(ModelSource::default_reranker)
            }),
        })
    }

    pub fn needs_download(&self) -> bool {
        self.reranker.iter().chain([&self.encoder]).any(ModelSource::needs_download)
    }
}
