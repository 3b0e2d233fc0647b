//! Reading from a shelf: whole, by version, by section and in pages.

use std::ops::Range;
use std::sync::Arc;

use jiff::Timestamp;
use schemars::JsonSchema;
use serde::Deserialize;

use super::version_text::VersionText;
use super::{Match, OutlineEntry, Page, Shelf, Text};
use crate::formats::markdown::{self, payloads};
use crate::formats::tree::{Section, Tree};
use crate::model::{Document, Pin, Presence, Uri, Version, date};
use crate::text::{clip, count_lines, is_longer};
use crate::{Error, Result};

/// A longer outline loses its deepest levels first.
const MAX_OUTLINE_ENTRIES: usize = 100;

#[derive(Clone, Debug, Default, Deserialize, JsonSchema)]
pub(crate) struct ReadRequest {
    /// A policy:// URI, a doc_id, a path or a title, with or without #anchor.
    pub uri: String,
    /// The character to start at.
    #[serde(default)]
    pub offset: usize,
    /// 20,000 by default.
    #[schemars(range(min = 1))]
    pub max_chars: Option<usize>,
    /// Read the version in force on this date, such as 2026-03-01.
    pub as_of: Option<String>,
}

impl ReadRequest {
    pub const DEFAULT_MAX_CHARS: usize = 20_000;
}

/// The part of one version that a URI names.
pub(crate) struct Excerpt {
    document: Arc<Document>,
    version_text: Arc<VersionText>,
    bytes: Range<usize>,
    /// As it was asked for, with today's names.
    pub uri: Uri,
    pub title: String,
}

impl Excerpt {
    fn text(&self) -> &str {
        &self.version_text.text[self.bytes.clone()]
    }

    pub fn cite(&self) -> Uri {
        let Version { number, hash, .. } = self.version();
        self.uri.clone().with_pin(Pin::new(*number, hash))
    }

    /// Of one of [`Self::sections`], pinned where its name alone would be refused.
    pub fn section_uri(&self, section: Option<String>) -> Uri {
        let needs_pin = section.is_some() && self.version_text.needs_pin(&self.document);
        if needs_pin { self.cite() } else { self.uri.clone() }.with_section(section)
    }

    pub fn version(&self) -> &Version {
        &self.version_text.version
    }

    /// All of the version, even if the URI names a section.
    pub fn whole_text(&self) -> &str {
        &self.version_text.text
    }

    /// Of the whole text.
    pub fn tree(&self) -> &Tree {
        self.version_text.tree()
    }

    /// Of the whole text.
    pub fn sections(&self) -> &[Section] {
        self.version_text.outline()
    }

    /// The document's last version, unless it is this one.
    pub fn newer_version(&self) -> Option<u32> {
        Some(self.document.version).filter(|&last| last != self.version().number)
    }

    pub fn is_deleted(&self) -> bool {
        self.document.is_gone()
    }

    /// When its file was found to be gone.
    pub fn deleted_at(&self) -> Option<Timestamp> {
        match self.document.presence {
            Presence::Gone { since, .. } => Some(since),
            _ => None,
        }
    }

    pub fn is_staff_only(&self) -> bool {
        let Document { access, public_since, .. } = &*self.document;
        let mut firsts = access.earlier.iter().map(|&(_, first)| first).chain(*public_since);
        self.is_deleted()
            || self.document.is_staff_only()
            || firsts.any(|first| self.version().number < first)
    }

    fn with_text(&self, text: &str) -> Text {
        Text {
            uri: self.uri.to_string(),
            cite: self.cite().to_string(),
            title: self.title.clone(),
            version: self.version_text.version.number,
            text: text.to_owned(),
        }
    }

    fn outline(&self) -> Vec<OutlineEntry> {
        let mut sections: Vec<_> = self
            .version_text
            .outline()
            .iter()
            .filter(|section| self.bytes.contains(&section.bytes.start))
            .collect();
        let mut levels: Vec<_> = sections.iter().map(|section| section.level).collect();
        levels.sort_unstable();
        // The first level that does not fit whole goes, unless that would leave next to nothing.
        if let Some(&crowded) =
            levels.get(MAX_OUTLINE_ENTRIES).filter(|&&crowded| levels[1] < crowded)
        {
            sections.retain(|section| section.level < crowded);
        }
        let (mut counted, mut offset) = (self.bytes.start, 0);
        let entry = |section: &Section| {
            let passed = &self.version_text.text[counted..section.bytes.start];
            offset += payloads::shortened(passed).chars().count();
            counted = section.bytes.start;
            OutlineEntry {
                heading: section.heading.clone(),
                level: section.level,
                section: section.name.clone(),
                offset,
            }
        };
        sections.into_iter().take(MAX_OUTLINE_ENTRIES).map(entry).collect()
    }
}

impl Shelf<'_> {
    /// All the text behind a `policy://` URI, as it is now or was on a date.
    pub fn read(&mut self, uri: &str, as_of: Option<&str>) -> Result<Text> {
        let passage = self.passage(uri, as_of)?;
        Ok(passage.with_text(passage.text()))
    }

    pub(crate) fn read_page(&mut self, request: &ReadRequest) -> Result<Page> {
        let max_chars = request.max_chars.unwrap_or(ReadRequest::DEFAULT_MAX_CHARS);
        let passage = self.look_up(&request.uri, request.as_of.as_deref())?;
        let whole = payloads::shortened(passage.text());
        let skipped = clip(&whole, request.offset);
        let rest = &whole[skipped.len()..];
        if rest.is_empty() && skipped.chars().count() < request.offset {
            return Err(Error::invalid(format!(
                "offset is past the end: the text has {} characters.",
                skipped.chars().count()
            )));
        }
        let shown = clip(rest, max_chars);
        let is_cut = shown.len() < rest.len();
        let first_line =
            1 + count_lines(&passage.whole_text()[..passage.bytes.start]) + count_lines(skipped);
        let last_line = first_line + count_lines(shown.strip_suffix('\n').unwrap_or(shown));
        let Text { uri, cite, title, version, text } = passage.with_text(shown);
        Ok(Page {
            uri: if is_cut || request.as_of.is_some() { cite.clone() } else { uri },
            next_offset: is_cut.then(|| request.offset + max_chars),
            outline: is_cut.then(|| passage.outline()),
            url: self.url(&passage.document, passage.uri.section.as_deref()),
            links: self.links_on(&passage, first_line..last_line + 1),
            title,
            version,
            cite,
            text,
        })
    }

    /// The names of the sections behind a URI.
    pub(crate) fn section_names(&mut self, uri: &str) -> Result<Vec<String>> {
        Ok(self
            .passage(uri, None)?
            .version_text
            .outline()
            .iter()
            .map(|section| section.name.clone())
            .collect())
    }

    /// A match's document if it has at most `room` characters, else its section, else that from the
    /// match on.
    pub(super) fn excerpt(&mut self, found: &Match, room: usize) -> Result<Text> {
        let mut passage = self.passage(&found.cite, None)?;
        let text = &passage.version_text.text;
        if !is_longer(text, room) {
            (passage.bytes, passage.uri.section) = (0..text.len(), None);
        } else if is_longer(passage.text(), room) {
            passage.bytes.start =
                lead_in(text, found, room / 8).clamp(passage.bytes.start, passage.bytes.end);
        }
        Ok(passage.with_text(clip(&payloads::shortened(passage.text()), room)))
    }

    pub(crate) fn passage(&mut self, uri: &str, as_of: Option<&str>) -> Result<Excerpt> {
        let as_of: Option<Timestamp> = as_of
            .filter(|text| !text.is_empty())
            .map(|text| date::end_of("as_of", text))
            .transpose()?;
        if as_of.is_some() && Uri::parse(uri).is_some_and(|uri| uri.pin.is_some()) {
            return Err(Error::invalid("Give either as_of or a URI with a version, not both."));
        }
        let refusal = || Error::NotFound(uri.to_owned());
        let mut opened = self.open(uri)?;
        let document = &opened.document;
        let version = match (&opened.uri.pin, as_of) {
            (Some(pin), _) => opened.pinned(pin)?,
            (None, Some(moment)) => Some(opened.version_at(moment)?),
            (None, None) => document.is_live().then(|| document.current()),
        };
        let version = version.ok_or_else(refusal)?;
        let version_text =
            self.last_opened().open(&version, || opened.text(&version)?.ok_or_else(refusal))?;
        let mut bytes = 0..version_text.text.len();
        if let Some(name) = &opened.uri.section {
            let section = version_text.section(name, opened.uri.pin.as_ref(), document);
            let section = section.ok_or_else(refusal)?;
            (bytes, opened.uri.section) = (section.bytes.clone(), Some(section.name.clone()));
        }
        let path = &version_text.version.path;
        let title = match version_text.version.number == document.version {
            true => document.title().to_owned(),
            false => markdown::facts(&version_text.text)
                .unwrap_or_default()
                .title_or_name(path)
                .to_owned(),
        };
        Ok(Excerpt { document: opened.document, version_text, bytes, uri: opened.uri, title })
    }
}

/// Where to start so that a match's snippet comes within about `bytes`: at its line, unless that is
/// very long.
fn lead_in(text: &str, found: &Match, bytes: usize) -> usize {
    let mut lines = text.split_inclusive('\n');
    let line_start: usize = lines.by_ref().take(found.line as usize - 1).map(str::len).sum();
    let line = lines.next().unwrap_or_default();
    // Markup may part the snippet's words, so ever shorter starts of it are tried.
    let snippet = found.snippet.trim_matches('…');
    let offset =
        [300, 100, 40, 15].into_iter().find_map(|characters| line.find(clip(snippet, characters)));
    line_start + line.floor_char_boundary(offset.unwrap_or(0).saturating_sub(bytes))
}
