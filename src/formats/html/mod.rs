//! HTML, as far as it says something about text. What the tree has no element for leaves its words
//! and nothing else, so no author's markup ever reaches a browser.

mod elements;
mod tokens;

pub use elements::{Reader, is_known, is_unseen, needs_closing};
pub use tokens::{Tag, Token, tokenize};
