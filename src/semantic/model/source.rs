//! Naming a model.

use std::fmt::{self, Display, Formatter};
use std::path::{Path, PathBuf};

use crate::Error;

pub(super) const EMBEDDER: &str = "sentence-transformers/all-MiniLM-L6-v2";
pub(super) const RERANKER: &str = "cross-encoder/ms-marco-MiniLM-L6-v2";

#[derive(Clone, Debug, PartialEq)]
pub enum ModelSource {
    /// `owner/name` or `owner/name@revision` on Hugging Face.
    Hub(String),
    Folder(PathBuf),
}

impl ModelSource {
    /// `owner/name` is on the hub, unless there is such a folder. A path starts at `base`.
    pub fn named(name: &str, base: &Path) -> Self {
        let folder = base.join(name);
        let (repository, revision) = name.split_once('@').unwrap_or((name, "main"));
        match repository.split_once('/') {
            Some((owner, model))
                if [owner, model, revision].into_iter().all(is_plain) && !folder.is_dir() =>
            {
                Self::Hub(name.to_owned())
            }
            _ => Self::Folder(crate::index_dir::resolve(&folder)),
        }
    }

    pub fn default_reranker() -> Self {
        Self::Hub(RERANKER.to_owned())
    }

    pub(super) fn fault(&self, cause: impl Display, remedy: impl Display) -> Error {
        Error::Model(format!("cannot use the model {self}: {cause}. {remedy}"))
    }
}

/// Whether it is safe as one part of a path or URL.
pub(super) fn is_plain(part: &str) -> bool {
    part.starts_with(|c: char| c.is_ascii_alphanumeric())
        && part.chars().all(|c| c.is_ascii_alphanumeric() || "-_.".contains(c))
}

impl Default for ModelSource {
    fn default() -> Self {
        Self::Hub(EMBEDDER.to_owned())
    }
}

impl Display for ModelSource {
    fn fmt(&self, f: &mut Formatter<'_>) -> fmt::Result {
        match self {
            Self::Hub(name) => f.write_str(name),
            Self::Folder(folder) => folder.display().fmt(f),
        }
    }
}
