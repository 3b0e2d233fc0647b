//! Narrowing a search or a list.

use std::collections::BTreeSet;
use std::sync::Arc;

use foldhash::HashSet;
use jiff::Timestamp;
use schemars::JsonSchema;
use serde::Deserialize;

use super::condition::Condition;
use crate::model::{Document, date, path};
use crate::text::clip;
use crate::{Error, Result};

const MAX_CONDITIONS: usize = 50;
/// In a notice.
const MAX_NAMES: usize = 20;

/// Ways to narrow a search or a list. A document must pass all.
#[derive(Clone, Debug, Default, Deserialize, JsonSchema)]
pub struct Filters {
    /// Only documents in this folder, such as guides/setup.
    pub folder: Option<String>,
    /// Conditions on front matter and `date` that must all hold, such as `status=current`,
    /// `tags!=draft` or `date>=2026-01-01`.
    #[serde(default, rename = "where")]
    pub conditions: Vec<String>,
    /// Only documents changed on or after this date, such as 2026-03-01.
    pub changed_since: Option<String>,
}

pub(super) struct Filter {
    folder: String,
    conditions: Vec<Condition>,
    changed_since: Option<Timestamp>,
}

impl Filters {
    pub(super) fn compile(&self) -> Result<Filter> {
        if self.conditions.len() > MAX_CONDITIONS {
            return Err(Error::invalid(format!(
                "`where` may have {MAX_CONDITIONS} conditions. Give fewer."
            )));
        }
        Ok(Filter {
            folder: path::caseless(&path::tidy(self.folder.as_deref().unwrap_or_default())),
            conditions: self
                .conditions
                .iter()
                .map(|written| Condition::parse(written))
                .collect::<Result<_>>()?,
            changed_since: self
                .changed_since
                .as_deref()
                .filter(|text| !text.is_empty())
                .map(|text| date::start_of("changed_since", text))
                .transpose()?,
        })
    }
}

impl Filter {
    pub fn is_open(&self) -> bool {
        self.folder.is_empty() && self.conditions.is_empty() && self.changed_since.is_none()
    }

    pub fn admits(&self, document: &Document) -> bool {
        self.changed_since.is_none_or(|since| document.changed_at.as_second() >= since.as_second())
            && (self.folder.is_empty() || self.below_folder(document).is_some())
            && self.conditions.iter().all(|condition| condition.admits(document))
    }

    /// A document's path below the folder, if it lies there.
    pub fn below_folder<'a>(&self, document: &'a Document) -> Option<&'a str> {
        let own = document.local_path();
        if self.folder.is_empty() {
            return Some(own);
        }
        let (end, _) = own.match_indices('/').nth(self.folder.matches('/').count())?;
        let is_same = own[..end].eq_ignore_ascii_case(&self.folder)
            || !own.is_ascii() && path::caseless(&own[..end]) == self.folder;
        is_same.then(|| &own[end + 1..])
    }

    /// What to tell a caller if it names a folder or a key that none of their documents has.
    pub fn mistake(&self, documents: &[Arc<Document>]) -> Option<String> {
        let listed = |names: BTreeSet<&str>| match names.is_empty() {
            true => "There are none.".to_owned(),
            false => {
                let shown: Vec<_> =
                    names.iter().take(MAX_NAMES).map(|name| clip(name, 80)).collect();
                format!(
                    "Choose from: {}{}.",
                    shown.join(", "),
                    if names.len() > MAX_NAMES { ", and others" } else { "" }
                )
            }
        };
        if !self.folder.is_empty()
            && documents.iter().all(|document| self.below_folder(document).is_none())
        {
            // Those that end as it does, else those at the top.
            let parents: HashSet<_> =
                documents.iter().map(|document| path::parent(document.local_path())).collect();
            let folders = || {
                let all =
                    parents.iter().flat_map(|parent| path::ancestors(parent).chain([*parent]));
                all.filter(|folder| !folder.is_empty())
            };
            let is_alike = |folder: &&str| {
                path::file_name(folder).eq_ignore_ascii_case(path::file_name(&self.folder))
            };
            let alike = Some(folders().filter(is_alike).collect::<BTreeSet<_>>())
                .filter(|alike| !alike.is_empty());
            let names =
                alike.unwrap_or_else(|| folders().filter(|folder| !folder.contains('/')).collect());
            return Some(format!(
                "There is no folder {:?}. {}",
                clip(&self.folder, 200),
                listed(names)
            ));
        }
        let unknown = self
            .conditions
            .iter()
            .find(|condition| !documents.iter().any(|document| condition.applies_to(document)))?;
        let keys =
            documents.iter().flat_map(|document| document.facts.fields.keys()).chain(["date"]);
        Some(format!(
            "No document has the key {:?}. {}",
            clip(&unknown.key, 80),
            listed(keys.collect())
        ))
    }
}
