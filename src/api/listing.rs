//! Listing a shelf.

use std::collections::BTreeMap;

use super::{Filters, Listed, Listing, Shelf};
use crate::model::{Document, path, slug};
use crate::{Error, Result};

/// A cursor is this and the last ID listed, so it holds through any change and tells of no other
/// document.
const CURSOR_PREFIX: &str = "after:";

/// One page of what a folder holds.
pub(crate) struct Contents {
    /// The documents in it, at any depth.
    pub total: usize,
    /// Each by its path, with its number of documents. None if all documents fit on one page.
    pub folders: Vec<(String, usize)>,
    /// Those in none of `folders`, by folder and title.
    pub documents: Vec<Listed>,
    pub pages: usize,
}

impl Shelf<'_> {
    /// One page of documents, in the order of their IDs.
    pub fn list(
        &self,
        filters: &Filters,
        cursor: Option<&str>,
        page_size: usize,
    ) -> Result<Listing> {
        let filter = filters.compile()?;
        let after = cursor.filter(|cursor| !cursor.is_empty()).map_or(Some(""), |cursor| {
            cursor.strip_prefix(CURSOR_PREFIX).filter(|id| slug::is_valid(id))
        });
        let after = after.ok_or_else(|| {
            Error::invalid(
                "The cursor is not valid. Pass the one from the last page, or none to start again.",
            )
        })?;
        let all = self.documents();
        let mut rest = all[all.partition_point(|document| document.id.as_str() <= after)..]
            .iter()
            .filter(|document| filter.admits(document));
        let documents: Vec<_> =
            rest.by_ref().take(page_size).map(|document| self.listed(document)).collect();
        let next_cursor =
            rest.next().and(documents.last()).map(|last| format!("{CURSOR_PREFIX}{}", last.id));
        Ok(Listing { documents, next_cursor, notice: self.notice() })
    }

    /// `page` counts from 0.
    pub(crate) fn contents(&self, folder: &str, page: usize, page_size: usize) -> Contents {
        let inside = self
            .documents()
            .iter()
            .filter_map(|document| Some((path::below(document.local_path(), folder)?, document)));
        let inside: Vec<_> = inside.collect();
        let (mut folders, mut documents) = (BTreeMap::<_, usize>::new(), Vec::new());
        for &(rest, document) in &inside {
            match rest.split_once('/').filter(|_| inside.len() > page_size) {
                Some((name, _)) => *folders.entry(name).or_default() += 1,
                None => documents.push(document),
            }
        }
        documents.sort_by_cached_key(|document| {
            (path::parent(document.local_path()), path::caseless(document.title()))
        });
        let shown = documents.chunks(page_size).nth(page).unwrap_or_default();
        Contents {
            total: inside.len(),
            folders: folders
                .into_iter()
                .map(|(name, count)| (path::join(folder, name), count))
                .collect(),
            documents: shown.iter().map(|document| self.listed(document)).collect(),
            pages: documents.len().div_ceil(page_size),
        }
    }

    fn listed(&self, document: &Document) -> Listed {
        Listed {
            uri: self.uri(document).to_string(),
            title: document.title().to_owned(),
            version: document.version,
            path: document.local_path().to_owned(),
            changed_at: document.changed_at,
            id: document.id.clone(),
            kind: document.facts.kind.as_deref().unwrap_or("document").to_owned(),
            size: self.size_of(document),
            is_staff_only: document.is_staff_only(),
        }
    }

    /// In order.
    pub(crate) fn ids(&self) -> impl Iterator<Item = &str> {
        self.documents().iter().map(|document| document.id.as_str())
    }

    /// The numbers of the versions behind a URI, newest first.
    pub(crate) fn version_numbers(&mut self, uri: &str) -> Result<Vec<u32>> {
        Ok(self.open(uri)?.versions()?.iter().map(|version| version.number).collect())
    }
}
