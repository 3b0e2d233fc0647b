//! A document's tree as HTML. Every tag and attribute is written here, and all that an author wrote
//! is escaped, so the page runs nothing and loads only the pictures that it is given.

mod markup;
mod parts;
mod passage;
#[cfg(test)]
mod tests;

pub use markup::Setting;
pub use parts::Parts;
pub use passage::{Passage, cues, locate};
