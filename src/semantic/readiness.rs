//! How far search by meaning has got, and what a caller is told of that.

use std::sync::Arc;
use std::time::Instant;

use super::scoring::Embeddings;

#[derive(Clone, Default)]
pub enum Readiness {
    #[default]
    Off,
    /// Searches wait for it until this time.
    Loading(Instant),
    Failed,
    /// Some documents may still lack their vectors.
    Ready(Arc<Embeddings>),
}

impl Readiness {
    pub fn embeddings(&self) -> Option<&Embeddings> {
        match self {
            Self::Ready(embeddings) => Some(embeddings),
            _ => None,
        }
    }

    /// What a caller should know, of whose documents `pending` lack their vectors.
    pub fn notice(&self, pending: usize) -> Option<String> {
        const WORDS: &str = "matched by words alone";
        match self {
            Self::Off => None,
            Self::Loading(_) => {
                Some(format!("Search by meaning is being prepared, so documents are {WORDS}."))
            }
            Self::Failed => Some(format!(
                "Search by meaning has failed, so documents are {WORDS}. Pressmark has logged the cause."
            )),
Self::Ready(_) if pending > 0 => Some(format!("Search by meaning is being prepared. Documents still {WORDS}: {pending}.")),
Self::Ready(own) => (own.wants_reranker && own.reranker.get().is_none()).then(|| "Reranking has failed, so passages are ranked without it. Pressmark has logged the cause.".to_owned()),
        }
    }
}
