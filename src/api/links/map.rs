//! Where a link in a document leads. A map holds one shelf's documents, so a link to a hidden
//! document leads where one to a missing document does.

use std::sync::{Arc, OnceLock};

use super::routes::{Routes, are_routed_alike, ends_in, path_in, route, walk};
use crate::api::Shelf;
use crate::formats::tree::{Anchors, LinkKind, Target};
use crate::model::{Document, Pin, Uri, path};

/// In an address, they stand for the version that has no folder of its own.
const CURRENT_VERSIONS: [&str; 4] = ["next", "latest", "current", "stable"];
/// The folder whose pages a site shows where a translation is missing.
const DEFAULT_LANGUAGE: &str = "en";
/// With these, Docusaurus and MyST name a file of the site.
const SITE_PREFIXES: [&str; 2] = ["@site/", "project:"];
/// A site puts no more names than these before the paths of its documents.
const MAX_SITE_NAMES: usize = 2;

pub(crate) enum Destination<'a> {
    /// An anchor in the linking document.
    Here(&'a str),
    /// With the anchor, which may be empty.
    Document(Uri, &'a str),
    /// As it is written. It may be refused.
    Citation(&'a str),
    /// An address with a scheme or a host of its own.
    Elsewhere,
    /// It clearly means a document, and there is none. With the path that it names, if any.
    Missing(Option<String>),
    /// No document, but it may be another file, or a page of the site that publishes the folder.
    Unknown,
}

/// What a link needs to lead to one of a document's sections.
pub(super) struct LinkedSections {
    pub anchors: Anchors,
    pub pin: Option<Pin>,
}

pub(crate) struct LinkMap {
    tenant: String,
    /// In the order of their IDs.
    documents: Vec<Arc<Document>>,
    routes: Arc<AllRoutes>,
    sections: Vec<OnceLock<Box<LinkedSections>>>,
}

struct AllRoutes {
    files: Routes,
    // Most folders have no link that needs the rest.
    published: OnceLock<Routes>,
    names: OnceLock<Routes>,
}

impl LinkMap {
    /// Most saves change no route, so those of an `earlier` map are shared where they fit.
    pub(super) fn of(shelf: &Shelf, earlier: &[Arc<Self>]) -> Self {
        let documents = shelf.documents().to_vec();
        let fits = |map: &&Arc<Self>| {
            let mut pairs = map.documents.iter().zip(&documents);
            map.documents.len() == documents.len()
                && pairs.all(|(old, new)| Arc::ptr_eq(old, new) || are_routed_alike(old, new))
        };
        let shared = earlier.iter().rfind(fits).map(|map| map.routes.clone());
        let routes = shared.unwrap_or_else(|| {
            let (published, names) = Default::default();
            Arc::new(AllRoutes { files: Routes::of_files(&documents), published, names })
        });
        Self {
            tenant: shelf.tenant_name().unwrap_or_default().to_owned(),
            routes,
            sections: documents.iter().map(|_| OnceLock::new()).collect(),
            documents,
        }
    }

    /// Whether [`Self::of`] would give the same map.
    pub(super) fn is_of(&self, shelf: &Shelf) -> bool {
        shelf.tenant_name().unwrap_or_default() == self.tenant
            && shelf.documents().iter().map(Arc::as_ptr).eq(self.documents.iter().map(Arc::as_ptr))
    }

    /// `from` is the linking document's path below the tenant's folder.
    pub fn resolve<'a>(&self, from: &str, target: &'a Target) -> Destination<'a> {
        let of_site = SITE_PREFIXES.iter().find_map(|prefix| target.address.strip_prefix(prefix));
        let (kind, address) = match of_site.filter(|_| target.kind == LinkKind::Url) {
            Some(path) => (LinkKind::File, path),
            None => (target.kind, target.address.as_str()),
        };
        if address.starts_with(Uri::SCHEME) {
            return Destination::Citation(address);
        }
        if kind != LinkKind::Name && is_absolute(address) {
            return Destination::Elsewhere;
        }
        let (written, anchor) = address.split_once('#').unwrap_or((address, ""));
        let written =
            written.split('?').next().filter(|_| kind != LinkKind::Name).unwrap_or(written);
        let written = path_in(written);
        if written.is_empty() {
            return Destination::Here(anchor);
        }
        let untranslated = || self.find(&in_default_language(from)?, kind, &written);
        if let Some(place) = self.find(from, kind, &written).or_else(untranslated) {
            return Destination::Document(
                Uri::new(&self.tenant, &self.documents[place].id),
                anchor,
            );
        }
        let is_rooted = written.starts_with('/');
        let path = walk(if is_rooted { "" } else { path::parent(from) }, &written);
        let means_document = match (kind, &path) {
            (LinkKind::Name | LinkKind::Page, _) => {
                path::is_markdown(&written) || !path::has_file_extension(&written)
            }
            (LinkKind::Url, Some(path)) => {
                path::is_markdown(path) && !(is_rooted && self.has_end_of(path))
            }
            (LinkKind::Url, None) | (LinkKind::File, _) => false,
        };
        if means_document { Destination::Missing(path) } else { Destination::Unknown }
    }

    /// Of the document with exactly this path.
    pub fn uri_at(&self, path: &str) -> Option<Uri> {
        let document = &self.documents[self.file_at(path)?];
        (document.local_path() == path).then(|| Uri::new(&self.tenant, &document.id))
    }

    pub fn with_id(&self, id: &str) -> Option<&Document> {
        Some(&self.documents[self.place_of(id)?])
    }

    /// A document's sections, which are read once.
    pub(super) fn sections(
        &self,
        id: &str,
        read: impl FnOnce(&Document) -> LinkedSections,
    ) -> Option<&LinkedSections> {
        let place = self.place_of(id)?;
        Some(self.sections[place].get_or_init(|| read(&self.documents[place]).into()))
    }

    fn place_of(&self, id: &str) -> Option<usize> {
        self.documents.binary_search_by(|document| document.id.as_str().cmp(id)).ok()
    }

    fn published(&self) -> &Routes {
        self.routes.published.get_or_init(|| Routes::published(&self.documents))
    }

    fn find(&self, from: &str, kind: LinkKind, written: &str) -> Option<usize> {
        match kind {
            LinkKind::Name => self.named(from, written),
            _ if written.starts_with('/') => self.below_root(from, &walk("", written)?),
            LinkKind::Url => self.beside(from, written),
            LinkKind::Page | LinkKind::File => self.beside(from, written).or_else(|| {
                // `@site/` and the like are a bundler's names for folders.
                let path = written.split_once('/').filter(|_| written.starts_with(['@', '~']));
                let path = walk("", path.map_or(written, |(_, rest)| rest))?;
                let included = || self.below_root(from, &path::join("_includes", &path));
                self.below_root(from, &path)
                    .or_else(included)
                    .or_else(|| self.only_ending_in(&route(&path)))
            }),
        }
    }

    fn file_at(&self, path: &str) -> Option<usize> {
        let mut namesakes = self.routes.files.at(&route(path)).iter().copied();
        namesakes
            .clone()
            .find(|&place| self.documents[place].local_path() == path)
            .or(namesakes.next())
    }

    /// A file's own path comes before any address that a document claims.
    fn first_of(&self, paths: impl Iterator<Item = String> + Clone) -> Option<usize> {
        let published = |path: String| self.published().only_at(&route(&path));
        paths
            .clone()
            .find_map(|path| self.file_at(&path))
            .or_else(|| paths.clone().find_map(published))
    }

    fn beside(&self, from: &str, written: &str) -> Option<usize> {
        // Many sites publish `a/b.md` as `a/b/`, and links without an extension start from there.
        let as_published = (!path::is_markdown(written)).then(|| path::without_extension(from));
        let folders = [path::parent(from)].into_iter().chain(as_published);
        self.first_of(folders.filter_map(|folder| walk(folder, written)))
    }

    /// A site's root is often not the tenant's folder. It may be any folder around the link, the
    /// one above them all, or the only one that has the path.
    fn below_root(&self, from: &str, path: &str) -> Option<usize> {
        let roots: Vec<_> = [""].into_iter().chain(path::ancestors(from)).collect();
        let from_above = path::below(path, &self.tenant).or((path == self.tenant).then_some(""));
        let paths =
            roots.iter().map(|root| path::join(root, path)).chain(from_above.map(str::to_owned));
        let wanted = route(path);
        let elsewhere = || wanted.contains('/').then(|| self.only_ending_in(&wanted)).flatten();
        let unversioned = || {
            let names = wanted.split('/').filter(|name| !CURRENT_VERSIONS.contains(name));
            let path = names.collect::<Vec<_>>().join("/");
            let is_other = path != wanted && ends_in(&path, path::file_name(&wanted));
            is_other.then(|| self.below_root(from, &path)).flatten()
        };
        self.first_of(paths)
            .or_else(elsewhere)
            .or_else(unversioned)
            .or_else(|| self.under_site_names(&wanted))
    }

    /// A site may have names of its own for the top folders. A number is never passed over, nor a
    /// folder that is here, and two names must be left: `/v1/api/auth` is not `v2/api/auth.md`, nor
    /// `/blog/faq` `faq.md`.
    fn under_site_names(&self, wanted: &str) -> Option<usize> {
        let is_number = |c: char| c.is_ascii_digit();
        let top = wanted.split('/').next()?;
        let cuts = wanted.match_indices('/').take(MAX_SITE_NAMES);
        let mut ends = cuts.map(|(at, _)| (&wanted[..at], &wanted[at + 1..]));
        let place = ends.find_map(|(skipped, end)| {
            (end.contains('/') && !skipped.contains(is_number)).then(|| self.only_ending_in(end))?
        });
        place.filter(|_| !self.routes.files.has_top_folder(top))
    }

    fn only_ending_in(&self, wanted: &str) -> Option<usize> {
        let only = |routes: &Routes| {
            let mut places = routes.ending_in(wanted).filter_map(|route| routes.only_at(route));
            let first = places.next()?;
            places.all(|other| other == first).then_some(first)
        };
        match self.routes.files.ending_in(wanted).take(2).collect::<Vec<_>>()[..] {
            [route] => self.routes.files.at(route).first().copied(),
            [] => only(self.published()),
            _ => None,
        }
    }

    /// Whether a path would lead to a document without its first names, which may be the site's own.
    fn has_end_of(&self, path: &str) -> bool {
        let wanted = route(path);
        self.routes.files.named_like(&wanted).any(|route| ends_in(&wanted, route))
    }

    /// As in a note app: the document beside the link, else the one nearest the top, else the one
    /// with that title or alias.
    fn named(&self, from: &str, written: &str) -> Option<usize> {
        let wanted = route(written.trim_matches('/'));
        let anywhere = || {
            let nearest =
                self.routes.files.ending_in(&wanted).min_by_key(|route| (route.len(), *route))?;
            self.routes.files.at(nearest).first().copied()
        };
        let by_name =
            || self.routes.names.get_or_init(|| Routes::of_names(&self.documents)).only_at(&wanted);
        let beside = walk(path::parent(from), written).and_then(|path| self.file_at(&path));
        beside.or_else(anywhere).or_else(by_name)
    }
}

/// The path that a document in a folder such as `ja` or `pt-br` is a translation of.
fn in_default_language(path: &str) -> Option<String> {
    let is_language = |name: &str| {
        let language = name.split(['-', '_']).next().unwrap_or(name);
        language.len() == 2 && name.len() <= "zh-hant".len() && name != DEFAULT_LANGUAGE
    };
    let folder = path::ancestors(path).find(|folder| is_language(path::file_name(folder)))?;
    Some(path::join(path::parent(folder), DEFAULT_LANGUAGE) + &path[folder.len()..])
}

pub(super) fn is_absolute(target: &str) -> bool {
    target.starts_with("//")
        || target.contains(':')
            && url::Url::parse(target) != Err(url::ParseError::RelativeUrlWithoutBase)
}
