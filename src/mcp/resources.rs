//! Documents and the catalogue as resources.

use rmcp::ErrorData;
use rmcp::model::{
    CacheScope, JsonObject, ListResourcesResult, MetaObject, ReadResourceResult, Resource,
    ResourceContents, ResourceTemplate,
};
use serde::Serialize;

use super::record::Record;
use crate::api::{Filters, Listed, Shelf, Text};

pub const CATALOGUE_URI: &str = "docs://index";
const MARKDOWN: &str = "text/markdown";
const JSON: &str = "application/json";
const PAGE_SIZE: usize = 1000;

/// Each URI form with its name and description.
pub const TEMPLATES: [(&str, &str, &str); 4] = [
    ("policy://{tenant}/{doc_id}", "policy", "A document's current text"),
    (
        "policy://{tenant}/{doc_id}/versions/{version}",
        "policy_version",
        "One version of a document",
    ),
    (
        "policy://{tenant}/{doc_id}/sections/{section}",
        "policy_section",
        "One section of the current text",
    ),
    (
        "policy://{tenant}/{doc_id}/versions/{version}/sections/{section}",
        "policy_version_section",
        "One section of one version",
    ),
];

#[derive(Serialize)]
struct CatalogueEntry<'a> {
    slug: &'a str,
    title: &'a str,
    uri: String,
    version: u32,
}

pub fn templates() -> Vec<ResourceTemplate> {
    TEMPLATES
        .map(|(form, name, description)| {
            ResourceTemplate::new(form, name).with_description(description).with_mime_type(MARKDOWN)
        })
        .into()
}

pub fn list(shelf: &Shelf, cursor: Option<&str>) -> Result<ListResourcesResult, ErrorData> {
    let catalogue = cursor.is_none_or(str::is_empty).then(|| {
        Resource::new(CATALOGUE_URI, "docs_index")
            .with_title("Catalogue")
            .with_description("Every document that you may read")
            .with_mime_type(JSON)
    });
    let listing = shelf.list(&Filters::default(), cursor, PAGE_SIZE - catalogue.iter().len())?;
    let resource = |Listed { uri, id, title, kind, version, size, .. }| {
        Resource::new(uri, id)
            .with_title(title)
            .with_description(format!("{kind}, version {version}"))
            .with_mime_type(MARKDOWN)
            .with_size(size)
    };
    let mut result = ListResourcesResult::with_all_items(
        catalogue.into_iter().chain(listing.documents.into_iter().map(resource)).collect(),
    );
    result.next_cursor = listing.next_cursor;
    Ok(result.with_cache_scope(CacheScope::Private))
}

pub fn read(
    shelf: &mut Shelf,
    uri: String,
    record: &mut Record,
) -> Result<ReadResourceResult, ErrorData> {
    let contents = match uri == CATALOGUE_URI {
        true => catalogue(shelf)?,
        false => {
            let text = shelf.read(&uri, None)?;
            contents(uri, text, record)
        }
    };
    Ok(ReadResourceResult::new(vec![contents]).with_cache_scope(CacheScope::Private))
}

pub fn contents(uri: String, text: Text, record: &mut Record) -> ResourceContents {
    record.show(&uri, text.version);
    let meta = JsonObject::from_iter([("version".to_owned(), text.version.into())]);
    ResourceContents::text(text.text, uri).with_mime_type(MARKDOWN).with_meta(MetaObject(meta))
}

fn catalogue(shelf: &Shelf) -> Result<ResourceContents, ErrorData> {
    let entries = shelf.catalogue().map(|(uri, document)| CatalogueEntry {
        slug: &document.id,
        title: document.title(),
        uri: uri.to_string(),
        version: document.version,
    });
    let json = serde_json::to_string(&entries.collect::<Vec<_>>())
        .map_err(|error| ErrorData::internal_error(error.to_string(), None))?;
    Ok(ResourceContents::text(json, CATALOGUE_URI).with_mime_type(JSON))
}
