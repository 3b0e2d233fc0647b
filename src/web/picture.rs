//! An image that a document shows. Its address is the document's and a number, so no request names
//! a file.

use axum::http::header::{CONTENT_SECURITY_POLICY, CONTENT_TYPE};
use axum::response::{IntoResponse, Response};

use super::visit::Visit;
use crate::Result;

/// An SVG that is opened by itself is a page, and must run and load nothing.
const POLICY: &str = "default-src 'none'; style-src 'unsafe-inline'; img-src data:; sandbox";

pub fn show(visit: &mut Visit) -> Result<Response> {
    let passage = visit.shelf.passage(&visit.uri, None)?;
    let target = visit.parameters.node.and_then(|node| passage.tree().image_at(node));
    let picture = target.and_then(|target| visit.shelf.pictures(&passage).find(&target));
    let picture = picture.ok_or_else(|| visit.refusal())?;
    let bytes = picture.read().ok_or_else(|| visit.refusal())?;
    let headers = [(CONTENT_TYPE, picture.media_type), (CONTENT_SECURITY_POLICY, POLICY)];
    Ok((headers, bytes).into_response())
}
