//! What lets a model follow what it reads: a text's links as URIs, and a link or a title as the
//! name of a document.

use std::ops::Range;
use std::sync::Arc;

use foldhash::HashSet;
use parking_lot::Mutex;

use super::map::LinkedSections;
use super::{Destination, LinkMap};
use crate::api::version_text::VersionText;
use crate::api::{Excerpt, LinkEntry, Shelf};
use crate::formats::tree::{Anchors, Link};
use crate::model::{Document, Pin, Uri, path};
use crate::{Error, Result};

/// One is kept for each kind of caller that has asked lately.
const MAX_MAPS: usize = 8;
const MAX_LINKS: usize = 500;
const MAX_NAMESAKES_SHOWN: usize = 10;
const MAX_SIGNS_IN_NAME: usize = 2;

/// The last used comes last.
#[derive(Default)]
pub(crate) struct LinkMaps(Mutex<Vec<Arc<LinkMap>>>);

impl Shelf<'_> {
    /// The same map for as long as the caller's documents stay the same.
    pub(crate) fn link_map(&self) -> Arc<LinkMap> {
        let mut maps = self.last_opened().link_maps.0.lock();
        let known = maps.iter().rposition(|map| map.is_of(self)).map(|place| maps.remove(place));
        let map = known.unwrap_or_else(|| Arc::new(LinkMap::of(self, &maps)));
        if maps.len() == MAX_MAPS {
            maps.remove(0);
        }
        maps.push(map.clone());
        map
    }

    /// The links on some lines that lead to another of the caller's documents, each once.
    pub(in crate::api) fn links_on(&self, excerpt: &Excerpt, lines: Range<u32>) -> Vec<LinkEntry> {
        let mut links = excerpt.tree().links();
        links.retain(|link| lines.contains(&link.line) && link.target.may_be_local());
        if links.is_empty() {
            return Vec::new();
        }
        let (map, mut seen) = (self.link_map(), HashSet::default());
        let entry = |Link { target, text, .. }| {
            let uri = match map.resolve(&excerpt.version().path, &target) {
                Destination::Document(uri, "") => uri.to_string(),
                Destination::Document(uri, anchor) => {
                    let LinkedSections { anchors, pin } =
                        map.sections(&uri.id, |document| self.sections_of(document))?;
                    Uri { pin: pin.clone(), section: anchors.section_name(anchor), ..uri }
                        .to_string()
                }
                Destination::Citation(uri) => self.key_of(uri).map(|_| uri.to_owned())?,
                _ => return None,
            };
            seen.insert((text.clone(), uri.clone())).then_some(LinkEntry { text, uri })
        };
        links.into_iter().filter_map(entry).take(MAX_LINKS).collect()
    }

    /// What a URI, a doc_id, a path or a title names, with or without `#anchor`.
    pub(crate) fn look_up(&mut self, reference: &str, as_of: Option<&str>) -> Result<Excerpt> {
        if let Some(uri) = self.uri_named(reference)? {
            return self.passage(&uri, as_of);
        }
        let (reference, mut found) = (reference.trim(), None);
        // A name may have the sign too, as `C# guide` has.
        for (at, _) in reference.match_indices('#').take(MAX_SIGNS_IN_NAME + 1) {
            if let Some(uri) = self.uri_named(&reference[..at])? {
                found = Some((uri, &reference[at + 1..]));
                break;
            }
        }
        let Some((uri, anchor)) = found else { return self.passage(reference, as_of) };
        let whole = self.passage(&uri, as_of)?;
        let section = Anchors::new(whole.tree(), whole.sections()).section_name(anchor);
        if section.is_none() && !anchor.is_empty() {
            return Err(Error::invalid(format!(
                "{} has no heading with that anchor. Read it without the part after #.",
                whole.uri
            )));
        }
        let uri = whole.section_uri(section);
        self.passage(&uri.to_string(), as_of.filter(|_| uri.pin.is_none()))
    }

    fn uri_named(&self, name: &str) -> Result<Option<String>> {
        let decoded = percent_encoding::percent_decode_str(name).decode_utf8_lossy();
        let mut uris = [name, &decoded].into_iter().map(|name| self.uri_for(name));
        if let Some(uri) = uris.find(|uri| Uri::parse(uri).is_some()) {
            return Ok(Some(uri));
        }
        let title = path::caseless(name.trim());
        let has_title = |document: &&Arc<Document>| match document.title() {
            own if own.is_ascii() => own.eq_ignore_ascii_case(&title),
            own => path::caseless(own) == title,
        };
        let titled = self.documents().iter().filter(has_title).take(MAX_NAMESAKES_SHOWN);
        let mut uris: Vec<_> = titled.map(|document| self.uri(document).to_string()).collect();
        if uris.len() > 1 {
            let uris = uris.join(", ");
            return Err(Error::invalid(format!(
                "Several documents have that title. Pass one of: {uris}."
            )));
        }
        Ok(uris.pop())
    }

    /// If its text cannot be had just now, links lead to its top.
    fn sections_of(&self, document: &Document) -> LinkedSections {
        let text = VersionText::new(document.current(), self.texts()(document).unwrap_or_default());
        LinkedSections {
            anchors: Anchors::new(text.tree(), text.outline()),
            pin: text.needs_pin(document).then(|| Pin::new(document.version, &document.hash)),
        }
    }
}
