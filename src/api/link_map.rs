//! Where a link in a document leads. A map holds one shelf's documents, so a link to a hidden
//! document leads where one to a missing document does.

use std::sync::{Arc, OnceLock};

use foldhash::{HashMap, HashMapExt};
use percent_encoding::percent_decode_str;

use super::Shelf;
use crate::formats::markdown::WIKI_SCHEME;
use crate::model::{Document, Uri, path};

/// The files that stand for their folders, best first.
const FOLDER_PAGES: [&str; 3] = ["index", "_index", "readme"];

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

/// A document's route is its path without letter case or extension.
pub(crate) struct LinkMap {
    tenant: String,
    documents: Vec<Arc<Document>>,
    /// Places in `documents`. Folders that have a page are routes too.
    by_route: HashMap<String, Vec<usize>>,
    /// Routes by their last name. Most folders have no link that needs them.
    by_name: OnceLock<HashMap<String, Vec<String>>>,
}

impl LinkMap {
    pub fn of(shelf: &Shelf) -> Self {
        let documents = shelf.documents().to_vec();
        let mut by_route: HashMap<_, Vec<_>> = HashMap::with_capacity(documents.len());
        let mut folder_pages = Vec::new();
        for (place, document) in documents.iter().enumerate() {
            let route = route(document.local_path());
            let rank = FOLDER_PAGES.iter().position(|page| *page == path::file_name(&route));
            folder_pages.extend(rank.map(|rank| (rank, path::parent(&route).to_owned(), place)));
            by_route.entry(route).or_default().push(place);
        }
        folder_pages.sort();
        for (_, folder, place) in folder_pages {
            by_route.entry(folder).or_default().push(place);
        }
        let tenant = shelf.tenant_name().unwrap_or_default().to_owned();
        Self { tenant, documents, by_route, by_name: OnceLock::new() }
    }

    /// Whether [`Self::of`] would give the same map.
    pub fn is_of(&self, shelf: &Shelf) -> bool {
        shelf.tenant_name().unwrap_or_default() == self.tenant
            && shelf.documents().iter().map(Arc::as_ptr).eq(self.documents.iter().map(Arc::as_ptr))
    }

    /// `from` is the linking document's path below the tenant's folder.
    pub fn resolve<'a>(&self, from: &str, target: &'a str) -> Destination<'a> {
        if target.starts_with(Uri::SCHEME) {
            return Destination::Citation(target);
        }
        let name = target.strip_prefix(WIKI_SCHEME);
        if name.is_none() && is_absolute(target) {
            return Destination::Elsewhere;
        }
        let local = name.unwrap_or(target);
        let (written, anchor) = local.split_once('#').unwrap_or((local, ""));
        let written = written.split('?').next().filter(|_| name.is_none()).unwrap_or(written);
        let written = percent_decode_str(written).decode_utf8_lossy().replace('\\', "/");
        if written.is_empty() {
            return Destination::Here(anchor);
        }
        let found = match name.is_some() {
            true => self.named(from, &written),
            false if written.starts_with('/') => self.below_root(from, &written),
            false => self.beside(from, &written),
        };
        if let Some(document) = found {
            return Destination::Document(Uri::new(&self.tenant, &document.id), anchor);
        }
        let is_rooted = written.starts_with('/');
        let path = walk(if is_rooted { "" } else { path::parent(from) }, &written);
        let means_document = match (name, &path) {
            (Some(_), _) => path::is_markdown(&written) || !has_file_extension(&written),
            (None, Some(path)) => path::is_markdown(path) && !(is_rooted && self.has_end_of(path)),
            (None, None) => false,
        };
        if means_document { Destination::Missing(path) } else { Destination::Unknown }
    }

    /// Of the document with exactly this path.
    pub fn uri_at(&self, path: &str) -> Option<Uri> {
        let document = self.at(path).filter(|document| document.local_path() == path)?;
        Some(Uri::new(&self.tenant, &document.id))
    }

    pub(crate) fn with_id(&self, id: &str) -> Option<&Document> {
        let place =
            self.documents.binary_search_by(|document| document.id.as_str().cmp(id)).ok()?;
        Some(&self.documents[place])
    }

    fn at(&self, path: &str) -> Option<&Document> {
        let mut namesakes =
            self.by_route.get(&route(path))?.iter().map(|&place| &*self.documents[place]);
        namesakes.clone().find(|document| document.local_path() == path).or(namesakes.next())
    }

    fn beside(&self, from: &str, written: &str) -> Option<&Document> {
        let below = |folder| self.at(&walk(folder, written)?);
        // Many sites publish `a/b.md` as `a/b/`, and links without an extension start from there.
        let as_published =
            || below(path::without_extension(from)).filter(|_| !path::is_markdown(written));
        below(path::parent(from)).or_else(as_published)
    }

    /// A site's root is often not the tenant's folder. It may be any folder around the link, the
    /// one above them all, or the only one that has the path. No name in the link is ever ignored:
    /// `/v1/auth` is not `v2/auth.md`, nor `/blog/faq` `faq.md`.
    fn below_root(&self, from: &str, written: &str) -> Option<&Document> {
        let path = walk("", written)?;
        let from_above =
            || self.at(path::below(&path, &self.tenant).or((path == self.tenant).then_some(""))?);
        let elsewhere = || match self.ending_in(&route(&path))[..] {
            [only] if path.contains('/') => self.at_route(only),
            _ => None,
        };
        let mut roots = [""].into_iter().chain(path::ancestors(from));
        let found = roots.find_map(|root| self.at(&path::join(root, &path)));
        found.or_else(from_above).or_else(elsewhere)
    }

    /// Whether a path would lead to a document without its first names, which may be the site's own.
    fn has_end_of(&self, path: &str) -> bool {
        let wanted = route(path);
        let is_end =
            |route: &String| wanted.strip_suffix(route).is_some_and(|rest| rest.ends_with('/'));
        self.named_like(&wanted).is_some_and(|routes| routes.iter().any(is_end))
    }

    /// The routes whose last names are all of these.
    fn ending_in(&self, wanted: &str) -> Vec<&String> {
        let ending = format!("/{wanted}");
        let routes = self.named_like(wanted).into_iter().flatten();
        routes.filter(|route| *route == wanted || route.ends_with(&ending)).collect()
    }

    /// As in a note app: the document beside the link, else the one nearest the top.
    fn named(&self, from: &str, written: &str) -> Option<&Document> {
        let anywhere = || {
            let fitting = self.ending_in(&route(written.trim_matches('/'))).into_iter();
            self.at_route(fitting.min_by_key(|route| (route.len(), *route))?)
        };
        walk(path::parent(from), written).and_then(|path| self.at(&path)).or_else(anywhere)
    }

    /// The routes with the same last name.
    fn named_like(&self, route: &str) -> Option<&Vec<String>> {
        let by_name = self.by_name.get_or_init(|| {
            let mut by_name = HashMap::<_, Vec<_>>::new();
            for route in self.by_route.keys() {
                by_name.entry(path::file_name(route).to_owned()).or_default().push(route.clone());
            }
            by_name
        });
        by_name.get(path::file_name(route))
    }

    fn at_route(&self, route: &str) -> Option<&Document> {
        Some(&self.documents[*self.by_route.get(route)?.first()?])
    }
}

fn route(path: &str) -> String {
    let is_page = path::is_markdown(path) || path::has_extension(path, "html");
    path::caseless(if is_page { path::without_extension(path) } else { path })
}

/// `plan.pdf` has one, and `Release 1.2` has none.
fn has_file_extension(name: &str) -> bool {
    name.rsplit_once('.').is_some_and(|(_, end)| {
        end.starts_with(|c: char| c.is_ascii_alphabetic())
            && end.bytes().all(|byte| byte.is_ascii_alphanumeric())
    })
}

fn is_absolute(target: &str) -> bool {
    target.starts_with("//")
        || target.contains(':')
            && url::Url::parse(target) != Err(url::ParseError::RelativeUrlWithoutBase)
}

/// Where a relative path leads from a folder. `None` if it leaves the tenant's.
fn walk(folder: &str, relative: &str) -> Option<String> {
    let mut names = Vec::new();
    for name in folder.split('/').chain(relative.split('/')) {
        match name {
            "" | "." => {}
            ".." => drop(names.pop()?),
            name => names.push(name),
        }
    }
    Some(names.join("/"))
}
