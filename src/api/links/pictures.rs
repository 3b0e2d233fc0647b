//! The file behind an image in a document. One that is hidden from the caller is like one that is
//! missing.

use std::path::PathBuf;
use std::time::Instant;

use super::map::is_absolute;
use super::routes::{path_in, walk};
use crate::api::{Excerpt, Shelf};
use crate::folder::{self, Attachments, Hint};
use crate::formats::tree::{LinkKind, Target};
use crate::model::path;

const MEDIA_TYPES: [(&str, &str); 7] = [
    ("png", "image/png"),
    ("jpg", "image/jpeg"),
    ("jpeg", "image/jpeg"),
    ("gif", "image/gif"),
    ("webp", "image/webp"),
    ("avif", "image/avif"),
    ("svg", "image/svg+xml"),
];
/// Where sites and note apps keep the files that documents name without a way to them.
const PICTURE_FOLDERS: [&str; 5] = ["", "static", "public", "assets", "attachments"];

/// Those of one document that the caller has opened.
pub(crate) struct Pictures<'a> {
    shelf: &'a Shelf<'a>,
    /// The document's, below the tenant's folder.
    path: &'a str,
    /// `None` while the rules are in doubt.
    attachments: Option<Attachments>,
}

pub(crate) struct Picture {
    pub media_type: &'static str,
    place: PathBuf,
}

impl Shelf<'_> {
    pub(crate) fn pictures<'a>(&'a self, excerpt: &'a Excerpt) -> Pictures<'a> {
        Pictures { shelf: self, path: &excerpt.version().path, attachments: self.attachments() }
    }
}

impl Pictures<'_> {
    /// `target` is that of an image in the document.
    pub fn find(&mut self, target: &Target) -> Option<Picture> {
        let written = target.address.split(['?', '#']).next().filter(|own| !is_absolute(own))?;
        let written = path_in(written);
        let (_, media_type) = MEDIA_TYPES
            .into_iter()
            .find(|(extension, _)| path::has_extension(&written, extension))?;
        let folders: Vec<_> = match target.kind == LinkKind::Url && !written.starts_with('/') {
            true => vec![path::parent(self.path).to_owned()],
            // A site's root may be any folder around the document. The nearest comes first.
            false => (self.path.rmatch_indices('/').map(|(end, _)| &self.path[..end]).chain([""]))
                .flat_map(|root| PICTURE_FOLDERS.map(|name| path::join(root, name)))
                .collect(),
        };
        let (tenant, attachments) = (&self.shelf.rules()?.path, self.attachments.as_mut()?);
        let files = folders.iter().filter_map(|folder| walk(folder, &written));
        let mut files =
            files.map(|file| path::join(tenant, &file)).filter(|file| self.shelf.may_attach(file));
        Some(Picture { media_type, place: files.find_map(|file| attachments.locate(&file))? })
    }
}

impl Picture {
    /// `None` if it is being saved, unreadable, or larger than a document may be.
    pub fn read(&self) -> Option<Vec<u8>> {
        Some(folder::read(&self.place, "", Hint::default(), Instant::now()).ok()?.bytes)
    }
}
