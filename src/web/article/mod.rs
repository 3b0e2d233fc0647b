//! A document's tree as HTML. Every tag and attribute is written here, and all that an author wrote
//! is escaped, so the page runs nothing and loads nothing.

mod markup;
mod parts;
#[cfg(test)]
mod tests;

pub use parts::Parts;
