//! Listing a shelf.

use std::cmp::Reverse;
use std::collections::{BTreeMap, BTreeSet};

use foldhash::HashMap;
use jiff::civil::Date;
use schemars::JsonSchema;
use serde::Deserialize;

use super::filter::Filter;
use super::{Filters, FolderCount, Listed, Listing, Shelf, TagCount};
use crate::model::{Document, Uri, path, slug};
use crate::{Error, Result};

/// A cursor is this and the sort key of the last document listed, so it holds through any change
/// and tells of no other document.
const CURSOR_PREFIX: &str = "after:";
/// The largest folders and the commonest tags are listed.
const MAX_FOLDERS: usize = 100;
const MAX_TAGS: usize = 30;

/// The order of a list.
#[derive(Clone, Copy, Debug, Default, PartialEq, Deserialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
pub enum Sort {
    /// By doc_id.
    #[default]
    Id,
    /// By date, the latest first.
    Newest,
}

type SortKey<'a> = (Option<Reverse<Date>>, &'a str);

impl Sort {
    fn key(self, document: &Document) -> SortKey<'_> {
        ((self == Self::Newest).then(|| Reverse(document.date())), &document.id)
    }

    fn cursor(self, last: &Document) -> String {
        let date = self.key(last).0.map(|Reverse(date)| format!("{date}:"));
        format!("{CURSOR_PREFIX}{}{}", date.unwrap_or_default(), last.id)
    }

    fn read_cursor(self, cursor: &str) -> Result<SortKey<'_>> {
        let key = cursor.strip_prefix(CURSOR_PREFIX).and_then(|key| match self {
            Self::Id => Some((None, key)),
            Self::Newest => key
                .split_once(':')
                .and_then(|(date, id)| Some((Some(Reverse(date.parse().ok()?)), id))),
        });
        key.filter(|(_, id)| slug::is_valid(id)).ok_or_else(|| {
            Error::invalid("The cursor is not valid. Pass the one from the last page with the same sort, or none to start again.")
        })
    }
}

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
        self.list_sorted(filters, Sort::Id, cursor, page_size)
    }

    /// One page of documents. The first also has an overview of all of them.
    pub fn list_sorted(
        &self,
        filters: &Filters,
        sort: Sort,
        cursor: Option<&str>,
        page_size: usize,
    ) -> Result<Listing> {
        let filter = filters.compile()?;
        let after = cursor
            .filter(|cursor| !cursor.is_empty())
            .map(|cursor| sort.read_cursor(cursor))
            .transpose()?;
        let mut all: Vec<&Document> = self.documents().iter().map(AsRef::as_ref).collect();
        if !filter.is_open() {
            all.retain(|document| filter.admits(document));
        }
        if sort != Sort::Id {
            // The sort is stable, and they come in the order of their IDs.
            all.sort_by_cached_key(|document| sort.key(document).0);
        }
        let rest = &all[after
            .map_or(0, |after| all.partition_point(|document| sort.key(document) <= after))..];
        let page = &rest[..rest.len().min(page_size)];
        let overview = if after.is_none() { &all[..] } else { &[] };
        let mistake = filter.mistake(self.documents());
        Ok(Listing {
            documents: page.iter().map(|document| self.listed(document)).collect(),
            total: all.len(),
            folders: folders(overview, &filter),
            tags: tags(overview),
            next_cursor: page
                .last()
                .filter(|_| rest.len() > page.len())
                .map(|last| sort.cursor(last)),
            notice: self.notice().map(str::to_owned).or(mistake),
        })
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
            let (own, folder) = (document.local_path(), path::parent(document.local_path()));
            (in_reading_order(folder), folder, in_reading_order(document.title()), own)
        });
        let mut folders = Vec::from_iter(folders);
        folders.sort_by_cached_key(|(name, _)| in_reading_order(name));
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
            date: document.date(),
            changed_at: document.changed_at,
            id: document.id.clone(),
            kind: document.facts.kind.as_deref().unwrap_or("document").to_owned(),
            size: self.size_of(document),
            is_staff_only: document.is_staff_only(),
        }
    }

    /// Every document with its URI, in the order of their IDs.
    pub(crate) fn catalogue(&self) -> impl Iterator<Item = (Uri, &Document)> {
        self.documents().iter().map(|document| (self.uri(document), &**document))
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

/// A key by which letter case does not count, and 2 comes before 10.
fn in_reading_order(name: &str) -> Vec<u8> {
    let (name, mut key) = (path::caseless(name), Vec::new());
    for run in name.as_bytes().chunk_by(|a, b| a.is_ascii_digit() == b.is_ascii_digit()) {
        let zeros = run.iter().take_while(|&&byte| byte == b'0').count();
        if run[0].is_ascii_digit() {
            key.extend([b'0', u8::try_from(run.len() - zeros).unwrap_or(u8::MAX)]);
        }
        key.extend(&run[zeros..]);
    }
    key
}

/// Those one level below the filter's, by path.
fn folders(documents: &[&Document], filter: &Filter) -> Vec<FolderCount> {
    let folders = documents.iter().filter_map(|document| {
        let (_, deeper) = filter.below_folder(document)?.split_once('/')?;
        Some(&document.local_path()[..document.local_path().len() - deeper.len() - 1])
    });
    let mut largest = commonest(folders, MAX_FOLDERS);
    largest.sort();
    largest.into_iter().map(|(path, documents)| FolderCount { path, documents }).collect()
}

fn tags(documents: &[&Document]) -> Vec<TagCount> {
    let of_each = documents
        .iter()
        .flat_map(|document| BTreeSet::from_iter(document.facts.fields.values("tags")));
    let tags = commonest(of_each.filter(|tag| !tag.is_empty()), MAX_TAGS);
    tags.into_iter().map(|(tag, documents)| TagCount { tag, documents }).collect()
}

fn commonest<'a>(names: impl Iterator<Item = &'a str>, most: usize) -> Vec<(String, usize)> {
    let mut counts = HashMap::<_, usize>::default();
    names.for_each(|name| *counts.entry(name).or_default() += 1);
    let mut counts: Vec<_> = counts.into_iter().collect();
    counts.sort_by_key(|&(name, count)| (Reverse(count), name));
    counts.into_iter().take(most).map(|(name, count)| (name.to_owned(), count)).collect()
}
