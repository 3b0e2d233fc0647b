//! Models that run on the CPU: one turns a text into a vector, and one scores a passage for a query.
//! `absent.rs` has the same interface for a build without them.

mod bert;
mod cache;
mod encoder;
mod files;
mod hub;
mod layers;
mod load;
mod quantize;
#[cfg(test)]
mod reference_tests;
mod reranker;
mod source;
mod tokenizer;
mod usage;
mod vector;
mod weights;

pub use encoder::Model;
pub use reranker::Reranker;
pub use source::ModelSource;
pub use vector::Vector;
