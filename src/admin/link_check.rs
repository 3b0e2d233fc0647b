//! Finding the links that a reader cannot follow.

use std::path::Path;

use foldhash::HashMap;
use rayon::prelude::*;

use crate::Result;
use crate::api::{Destination, LinkMap, Shelf};
use crate::formats::markdown::Markdown;
use crate::formats::tree::{Link, Target};
use crate::model::{Document, DocumentKey, Problem, TextHash, Uri};
use crate::text::clip;

const MAX_TARGET_CHARACTERS: usize = 200;

/// Remembers each text's links, so that a later run parses only what has changed.
#[derive(Default)]
pub struct LinkCheck {
    links: HashMap<TextHash, Vec<Link>>,
}

impl LinkCheck {
    /// One problem for each link. Those of one document are in order. Only the operator may learn
    /// of files that are not served, and gives the docs folder as `root`.
    pub fn run(
        &mut self,
        shelf: &Shelf,
        map: &LinkMap,
        root: Option<&Path>,
    ) -> Result<Vec<Problem>> {
        self.read_links(shelf)?;
        let by_key = shelf.documents().iter().map(|document| (document.key, &**document)).collect();
        let judge = &Judge { shelf, map, by_key, root };
        let problems = shelf.documents().par_iter().flat_map_iter(|document| {
            self.links.get(&document.hash).into_iter().flatten().filter_map(move |link| {
                let fault = judge.fault(document, &link.target)?;
                let target = clip(&link.target.address, MAX_TARGET_CHARACTERS);
                let message = format!("line {}: the link to {target:?} {fault}", link.line);
                Some(Problem::new(&*document.path, message))
            })
        });
        Ok(problems.collect())
    }

    fn read_links(&mut self, shelf: &Shelf) -> Result<()> {
        let (mut known, text_of) = (std::mem::take(&mut self.links), shelf.texts());
        let mut unread = Vec::new();
        for document in shelf.documents() {
            match known.remove_entry(&document.hash) {
                Some(entry) => self.links.extend([entry]),
                None if self.links.contains_key(&document.hash) => {}
                None => unread.push(document),
            }
        }
        let read = unread.into_par_iter().map(|document| {
            let mut links = Markdown::new(&text_of(document)?).tree().links();
            links.retain(|link| link.target.may_be_local());
            Ok((document.hash, links))
        });
        self.links.extend(read.collect::<Result<Vec<_>>>()?);
        Ok(())
    }
}

struct Judge<'a> {
    shelf: &'a Shelf<'a>,
    map: &'a LinkMap,
    by_key: HashMap<DocumentKey, &'a Document>,
    root: Option<&'a Path>,
}

impl Judge<'_> {
    fn fault(&self, from: &Document, target: &Target) -> Option<&'static str> {
        const MISSING: &str = "leads to no document. Correct or remove it";
        const UNSERVED: &str = "leads to a file that is not served, such as a hidden or ignored one. \
            Link to a copy that is, or remove the link";
        const HIDDEN: &str = "leads to a staff-only document, which read_only callers \
            cannot open. Remove the link, or make that document public";
        let is_hidden = match self.map.resolve(from.local_path(), target) {
            Destination::Missing(Some(path)) if self.has_file(from, &path) => {
                return Some(UNSERVED);
            }
            Destination::Missing(_) => return Some(MISSING),
            Destination::Document(uri, _) => self.map.with_id(&uri.id)?.is_staff_only(),
            Destination::Citation(uri) => {
                // Another tenant's name may be that of another folder.
                if Uri::parse(uri).is_some_and(|uri| !self.shelf.answers_to(&uri.tenant)) {
                    return None;
                }
                let Some(key) = self.shelf.key_of(uri) else { return Some(MISSING) };
                match self.by_key.get(&key) {
                    Some(document) => document.is_staff_only(),
                    // Only staff can read a deleted document, and only its pinned versions.
                    None => {
                        return (!from.is_staff_only() || Uri::parse(uri)?.pin.is_none())
                            .then_some(MISSING);
                    }
                }
            }
            Destination::Here(_) | Destination::Elsewhere | Destination::Unknown => false,
        };
        (is_hidden && !from.is_staff_only()).then_some(HIDDEN)
    }

    /// `path` is below the folder of the linking document's tenant.
    fn has_file(&self, from: &Document, path: &str) -> bool {
        let tenant = from.path.get(..from.local_start).unwrap_or_default();
        self.root.is_some_and(|root| root.join(tenant).join(path).is_file())
    }
}
