//! What a view is given for one request.

use std::num::NonZeroUsize;

use serde::Deserialize;

use super::address::Addresses;
use crate::Error;
use crate::admin::Inspector;
use crate::api::Shelf;

pub struct Visit<'a> {
    pub shelf: Shelf<'a>,
    pub inspector: &'a Inspector,
    pub addresses: &'a Addresses,
    /// The `policy://` URI in the address of a document's view. It has not been checked.
    pub uri: String,
    pub parameters: Parameters,
}

#[derive(Default, Deserialize)]
#[serde(default)]
pub struct Parameters {
    #[serde(rename = "q")]
    pub query: String,
    /// The query may be unfinished.
    pub typing: bool,
    pub limit: Option<usize>,
    pub folder: String,
    pub page: Option<NonZeroUsize>,
    /// As a link in another document has it.
    pub anchor: Option<String>,
    pub from: Option<u32>,
    pub to: Option<u32>,
}

impl Visit<'_> {
    /// From 0.
    pub fn page(&self) -> usize {
        self.parameters.page.map_or(0, |number| number.get() - 1)
    }

    pub fn refusal(&self) -> Error {
        Error::NotFound(self.uri.clone())
    }
}
