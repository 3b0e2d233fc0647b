//! A document's versions, and what changed between two.

use std::time::Duration;

use jiff::Timestamp;
use schemars::JsonSchema;
use serde::Deserialize;
use similar::TextDiff;

use super::shelf::Opened;
use super::{History, Shelf, VersionEntry};
use crate::model::{Pin, Presence, Version};
use crate::text::{clip, is_longer};
use crate::{Error, Result};

const MAX_VERSIONS: usize = 50;
/// After this the diff is still right, but no longer the shortest.
const DIFF_TIMEOUT: Duration = Duration::from_secs(1);

/// Which document, and which two of its versions to compare.
#[derive(Clone, Debug, Default, Deserialize, JsonSchema)]
pub struct HistoryRequest {
    /// A policy:// URI, a doc_id or a path.
    pub uri: String,
    /// By default the one before `to_version`.
    #[schemars(range(min = 1))]
    pub from_version: Option<u32>,
    /// By default the one that `uri` is pinned to, else the newest.
    #[schemars(range(min = 1))]
    pub to_version: Option<u32>,
}

/// A document's versions, and the texts of two of them.
pub(crate) struct Comparison {
    pub versions: Vec<VersionEntry>,
    /// The number and text of the version compared from, and of the one compared to.
    pub sides: Option<[(u32, String); 2]>,
    pub notices: Vec<String>,
}

impl Comparison {
    pub fn diff(&self) -> Option<TextDiff<'_, '_, str>> {
        let [(_, old), (_, new)] = self.sides.as_ref()?;
        Some(TextDiff::configure().timeout(DIFF_TIMEOUT).diff_lines(old.as_str(), new.as_str()))
    }

    fn unified_diff(&self) -> Option<String> {
        let [from, to] =
            self.sides.as_ref()?.each_ref().map(|(number, _)| format!("version {number}"));
        Some(self.diff()?.unified_diff().header(&from, &to).to_string())
    }
}

impl Shelf<'_> {
    /// A diff of more than `max_diff_chars` is cut, with a notice.
    pub fn history(&mut self, request: &HistoryRequest, max_diff_chars: usize) -> Result<History> {
        let comparison = self.compare(request)?;
        let mut diff = comparison.unified_diff();
        let Comparison { versions, mut notices, .. } = comparison;
        if let Some(diff) = diff.as_mut().filter(|diff| is_longer(diff, max_diff_chars)) {
            diff.truncate(clip(diff, max_diff_chars).len());
            notices.push(format!(
                "The diff is cut after {max_diff_chars} characters. Read the two \
                versions for the rest."
            ));
        }
        Ok(History { versions, diff, notice: (!notices.is_empty()).then(|| notices.join(" ")) })
    }

    pub(crate) fn compare(&mut self, request: &HistoryRequest) -> Result<Comparison> {
        let uri = self.uri_for(&request.uri);
        let refusal = || Error::NotFound(uri.clone());
        let opened = self.open(&uri)?;
        let versions = opened.versions()?;
        let place_of = |number: u32| {
            let oldest = versions.last().map_or(0, |version| version.number);
            let unknown = || {
                Error::invalid(format!(
                    "There is no version {number} to compare. Choose listed versions, from \
                     {oldest} to {}.",
                    opened.document.version
                ))
            };
            versions.iter().position(|version| version.number == number).ok_or_else(unknown)
        };
        let pinned = opened.uri.pin.as_ref().map(|pin| opened.pinned(pin)?.ok_or_else(refusal));
        // The history behind a version that is not listed is that of the document.
        let pinned = pinned.transpose()?.filter(|version| versions.contains(version));
        let pinned = pinned.map(|version| version.number);
        let to = request.to_version.or(pinned).map_or(Ok(0), place_of)?;
        let from = request.from_version.map_or(Ok(to + 1), place_of)?;

        let mut notices = Vec::new();
        if let Presence::Gone { since, .. } = opened.document.presence {
            notices.push(format!("The document was found deleted at {since}."));
        }
        let first = if to < MAX_VERSIONS { 0 } else { to };
        if let Some(older) = versions.get(first + MAX_VERSIONS) {
            notices.push(format!(
                "There are older versions: compare up to version {} to list them.",
                older.number
            ));
        }
        let side = |version: &Version| -> Result<_> {
            Ok((version.number, opened.text(version)?.ok_or_else(refusal)?))
        };
        let sides = match versions.get(from).zip(versions.get(to)) {
            Some((from, to)) => Some([side(from)?, side(to)?]),
            None => None,
        };
        let entry = |version: &Version| VersionEntry {
            version: version.number,
            changed_at: version.changed_at,
            path: version.path.clone(),
            cite: self
                .uri(&opened.document)
                .with_pin(Pin::new(version.number, &version.hash))
                .to_string(),
        };
        let versions = versions.iter().skip(first).take(MAX_VERSIONS).map(entry).collect();
        Ok(Comparison { versions, sides, notices })
    }
}

impl Opened {
    /// The version that was in force at a moment.
    pub(super) fn version_at(&self, moment: Timestamp) -> Result<Version> {
        if let Presence::Gone { since, .. } = self.document.presence
            && since <= moment
        {
            return Err(Error::invalid(format!(
                "The document was deleted by then, at {since}. Give an earlier as_of."
            )));
        }
        let versions = self.all_versions()?;
        let place = versions.iter().position(|version| version.changed_at <= moment);
        let oldest = versions.last().map(|version| version.changed_at).unwrap_or_default();
        let place = place.ok_or_else(|| {
            Error::invalid(format!(
                "No version is that old: the first is from {oldest}. Give a later as_of."
            ))
        })?;
        // When the next version has been erased, nobody knows whether it had come by then.
        let next =
            place.checked_sub(1).map_or(self.document.version + 1, |newer| versions[newer].number);
        if next != versions[place].number + 1 || self.is_unlisted(&versions, place) {
            return Err(Error::invalid(
                "The version from around that date has been erased or is not listed. Choose one \
                 from the document's history.",
            ));
        }
        Ok(versions[place].clone())
    }
}
