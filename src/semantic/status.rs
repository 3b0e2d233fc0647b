//! How far each model has got with the documents, whichever process is embedding them.

use std::fmt::{self, Display, Formatter};
use std::path::PathBuf;
use std::sync::Arc;

use serde::Serialize;

use crate::Result;
use crate::index_dir::IndexDir;
use crate::model::Catalog;
use crate::semantic::model::ModelSource;
use crate::store::VectorStore;
use crate::text::{Inert, count};

#[derive(Debug, Serialize)]
pub struct EmbeddingStatus {
    pub model: String,
    /// Documents that can be found by meaning, and their passages.
    pub embedded: usize,
    pub passages: usize,
    /// Documents in a language that the model does not know.
    pub foreign: usize,
    pub pending: usize,
    #[serde(skip)]
    first_foreign: Option<Arc<str>>,
}

impl EmbeddingStatus {
    /// Of each model that has been used on an index, or is `asked` for now.
    pub fn all(index_dir: &IndexDir, catalog: &Catalog, asked: Option<ModelSource>) -> Vec<Self> {
        // A file that cannot be read is made anew by the next process that embeds.
        let read = |file| Self::read(file, catalog);
        let mut all: Vec<_> = VectorStore::files(index_dir).into_iter().flat_map(read).collect();
        let asked = asked.map(|source| source.to_string());
        let unused = asked.filter(|asked| all.iter().all(|status| status.model != *asked));
        all.extend(unused.map(|model| Self::new(model, catalog)));
        all
    }

    fn read(file: PathBuf, catalog: &Catalog) -> Result<Self> {
        let vectors = VectorStore::connect(file)?;
        let mut status = Self::new(vectors.model()?, catalog);
        for (document, fingerprint, passages) in vectors.done()? {
            if catalog.is_current(document, fingerprint) {
                status.pending -= 1;
                status.passages += passages;
                match passages {
                    0 => {
                        status.foreign += 1;
                        status.first_foreign.get_or_insert_with(|| {
                            catalog.get(document).map(|own| own.path.clone()).unwrap_or_default()
                        });
                    }
                    _ => status.embedded += 1,
                }
            }
        }
        Ok(status)
    }

    fn new(model: String, catalog: &Catalog) -> Self {
        let pending = catalog.fingerprints().iter().flatten().count();
        Self { model, embedded: 0, passages: 0, foreign: 0, pending, first_foreign: None }
    }
}

impl Display for EmbeddingStatus {
    fn fmt(&self, f: &mut Formatter<'_>) -> fmt::Result {
        let Self { model, embedded, passages, foreign, pending, first_foreign } = self;
        write!(
            f,
            "{}: {embedded} embedded, in {}",
            Inert::line(model),
            count(*passages, "passage")
        )?;
        if *pending > 0 {
            write!(f, "; {pending} to do, by `serve --semantic` or `index --semantic`")?;
        }
        if let Some(path) = first_foreign.as_deref().map(Inert::line) {
            write!(
                f,
                "; {foreign} in languages that it does not know, such as {path}, which need another model"
            )?;
        }
        Ok(())
    }
}
