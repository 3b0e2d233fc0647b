//! Narrowing a search or a list.

use jiff::Timestamp;
use schemars::JsonSchema;
use serde::Deserialize;

use crate::model::{Document, Fields, date, path};
use crate::{Error, Result};

/// Ways to narrow a search or a list. A document must pass all.
#[derive(Clone, Debug, Default, Deserialize, JsonSchema)]
pub struct Filters {
    /// Only documents in this folder, such as guides/setup.
    pub folder: Option<String>,
    /// Conditions on front matter that must all hold, such as `status=current`.
    #[serde(default, rename = "where")]
    pub conditions: Vec<String>,
    /// Only documents changed on or after this date, such as 2026-03-01.
    pub changed_since: Option<String>,
}

pub(super) struct Filter {
    folder: String,
    field_lines: Vec<String>,
    changed_since: Option<Timestamp>,
}

impl Filters {
    pub(super) fn compile(&self) -> Result<Filter> {
        let line = |condition: &String| match condition.split_once('=') {
            Some((key, value)) if !key.trim().is_empty() => Ok(Fields::line(key, value)),
            _ => Err(Error::invalid(format!(
                "{condition:?} is not a `where` condition. Write key=value, such as status=current."
            ))),
        };
        let mut field_lines = self.conditions.iter().map(line).collect::<Result<Vec<_>>>()?;
        field_lines.sort();
        field_lines.dedup();
        Ok(Filter {
            folder: path::caseless(&path::tidy(self.folder.as_deref().unwrap_or_default())),
            field_lines,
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
        self.folder.is_empty() && self.field_lines.is_empty() && self.changed_since.is_none()
    }

    pub fn admits(&self, document: &Document) -> bool {
        self.changed_since.is_none_or(|since| document.changed_at.as_second() >= since.as_second())
            && self.field_lines.iter().all(|line| document.facts.fields.has(line))
            && (self.folder.is_empty()
                || path::below(&path::caseless(document.local_path()), &self.folder).is_some())
    }
}
