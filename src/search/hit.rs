//! A document that was found.

use std::sync::Arc;

use super::Snippet;
use crate::model::Document;

pub struct Hit {
    pub document: Arc<Document>,
    /// Best first. There is at least one.
    pub snippets: Vec<Snippet>,
    /// How many older editions and duplicates it stands for.
    pub copies: u32,
}
