//! From a model's name to the loaded model.

use super::cache::CachedModel;
use super::files::Files;
use super::hub::Hub;
use super::{Model, ModelSource, Reranker};
use crate::Result;

/// Hears how many bytes of how many have come.
pub type Progress<'a> = &'a dyn Fn(usize, usize);

impl ModelSource {
    /// Downloads the model if this is its first use.
    pub fn load(&self, progress: Progress) -> Result<Model> {
        let build = |files: &Files| Model::new(files, &self.to_string());
        self.load_with(build, "a BERT model of sentence-transformers", progress)
    }

    /// Downloads the model if this is its first use.
    pub fn load_reranker(&self, progress: Progress) -> Result<Reranker> {
        self.load_with(Reranker::new, "a BERT cross-encoder with one output", progress)
    }

    pub fn needs_download(&self) -> bool {
        let Self::Hub(name) = self else { return false };
        !Hub::is_offline() && CachedModel::named(name).is_ok_and(|model| !model.is_complete())
    }

    fn load_with<T>(
        &self,
        build: impl Fn(&Files) -> Result<T, String>,
        kind: &str,
        progress: Progress,
    ) -> Result<T> {
        let cached = match self {
            Self::Hub(name) => CachedModel::named(name)
                .map_err(|cause| self.fault(cause, "Set HF_HOME, or name a folder that has it"))?,
            Self::Folder(folder) => {
                let model = Files::read(folder).and_then(|files| build(&files));
                return model
                    .map_err(|it| self.fault(it, format!("Name a folder that has {kind}")));
            }
        };
        if self.needs_download() {
            Hub::from_env().and_then(|hub| cached.download(&hub, progress)).map_err(|cause| {
                self.fault(cause, "Check its name and the network, or name a folder that has it")
            })?;
        }
        let files = cached.read().map_err(|cause| match cached.is_complete() {
            true => self.fault(cause, format!("Delete {} to download it again", cached.display())),
            false => self.fault(cause, "Unset HF_HUB_OFFLINE to download it"),
        })?;
        build(&files).map_err(|cause| self.fault(cause, format!("Name {kind}")))
    }
}
