//! Search by meaning: the models, and keeping their vectors in line with the documents.

mod chunking;
mod embedder;
#[cfg_attr(not(feature = "semantic"), path = "model/absent.rs")]
pub mod model;
mod options;
mod readiness;
mod scoring;
mod sketches;
mod status;
mod worker;

pub use options::Semantic;
pub(crate) use readiness::Readiness;
pub(crate) use status::EmbeddingStatus;
pub(crate) use worker::EmbeddingWorker;
