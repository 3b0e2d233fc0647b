//! Models that run on the CPU: one turns a text into a vector, and one scores a passage for a query.
//! `absent.rs` has the same interface for a build without them.

mod attention;
#[cfg(target_arch = "x86_64")]
mod avx2;
mod bert;
mod cache;
mod encoder;
mod files;
mod gelu;
mod hub;
mod linear;
mod load;
mod norm;
mod quantize;
#[cfg(test)]
mod reference_tests;
mod reranker;
mod sketch;
mod source;
mod tokenizer;
mod usage;
mod vector;
mod weights;

pub use encoder::Model;
pub use reranker::Reranker;
pub use sketch::{Probe, Sketch};
pub use source::ModelSource;
pub use vector::Vector;
