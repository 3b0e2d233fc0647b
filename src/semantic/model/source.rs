//! Naming a model, and finding its files.

use std::fmt::{self, Display, Formatter};
use std::path::{Path, PathBuf};

use etcetera::BaseStrategy;

use super::files::Files;
use super::{Model, hub};
use crate::{Error, Result};

#[derive(Clone, Debug, PartialEq)]
pub enum ModelSource {
    /// `owner/name` on Hugging Face.
    Hub(String),
    Folder(PathBuf),
}

impl ModelSource {
    /// `owner/name` is on the hub, unless there is such a folder. A path starts at `base`.
    pub fn named(name: &str, base: &Path) -> Self {
        let is_plain = |part: &str| {
            part.starts_with(|c: char| c.is_ascii_alphanumeric())
                && part.chars().all(|c| c.is_ascii_alphanumeric() || "-_.".contains(c))
        };
        let folder = base.join(name);
        match name.split_once('/') {
            Some((owner, model)) if is_plain(owner) && is_plain(model) && !folder.is_dir() => {
                Self::Hub(name.to_owned())
            }
            _ => Self::Folder(crate::index_dir::resolve(&folder)),
        }
    }

    pub fn needs_download(&self) -> bool {
        matches!(self, Self::Hub(_)) && self.folder().is_ok_and(|folder| !folder.exists())
    }

    /// Downloads the model if this is its first use. `progress` hears how many bytes of how many
    /// have come.
    pub fn load(&self, progress: &dyn Fn(usize, usize)) -> Result<Model> {
        let folder = self.folder()?;
        let Self::Hub(name) = self else {
            return Files::read(&folder).and_then(|files| Model::new(&files)).map_err(|cause| {
                self.fault(cause, "Name a folder that has a BERT model of sentence-transformers")
            });
        };
        if !folder.exists() {
            hub::download(name, &folder, progress).map_err(|cause| {
                self.fault(cause, "Check its name and the network, or name a folder that has it")
            })?;
        }
        hub::read(&folder).and_then(|files| Model::new(&files)).map_err(|cause| {
            self.fault(
                cause,
                format!("Delete {} to download it again, or name another", folder.display()),
            )
        })
    }

    fn folder(&self) -> Result<PathBuf> {
        match self {
            Self::Folder(folder) => Ok(folder.clone()),
            Self::Hub(name) => etcetera::choose_base_strategy()
                .map(|base| base.cache_dir().join("pressmark").join("models").join(name))
                .map_err(|error| self.fault(error, "Name a folder that has it")),
        }
    }

    fn fault(&self, cause: impl Display, remedy: impl Display) -> Error {
        Error::Model(format!("cannot use the model {self}: {cause}. {remedy}"))
    }
}

impl Default for ModelSource {
    fn default() -> Self {
        Self::Hub("sentence-transformers/all-MiniLM-L6-v2".to_owned())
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
