//! From a text to a vector of its meaning, with a sentence-transformers model run on the CPU.

mod bert;
mod encoder;
mod files;
mod hub;
mod layers;
mod quantize;
mod source;
mod vector;

pub use encoder::Model;
pub use source::ModelSource;
pub use vector::Vector;
