//! The addresses at which sites publish documents. A route is a path without letter case or
//! extension.

use std::sync::{Arc, OnceLock};

use foldhash::{HashMap, HashSet};
use jiff::civil::Date;
use percent_encoding::percent_decode_str;

use crate::model::{Document, path};

/// The files that stand for their folders, best first.
const FOLDER_PAGES: [&str; 3] = ["index", "_index", "readme"];
/// Keys of the front matter that give a page's address, or an earlier one.
const ADDRESS_KEYS: [&str; 6] = ["permalink", "url", "slug", "id", "aliases", "redirect_from"];
/// Those that give a note's other names.
const NAME_KEYS: [&str; 3] = ["title", "alias", "aliases"];

/// Documents' places in a list, by their routes.
#[derive(Default)]
pub struct Routes {
    places: HashMap<String, Vec<usize>>,
    // Few links need these.
    /// Routes by their last name.
    by_name: OnceLock<HashMap<String, Vec<String>>>,
    top_folders: OnceLock<HashSet<String>>,
}

impl Routes {
    /// Folders that have a page are routes too.
    pub fn of_files(documents: &[Arc<Document>]) -> Self {
        let (mut routes, mut folder_pages) = (Self::default(), Vec::new());
        for (place, document) in documents.iter().enumerate() {
            let route = route(document.local_path());
            let rank = FOLDER_PAGES.iter().position(|page| *page == path::file_name(&route));
            folder_pages.extend(rank.map(|rank| (rank, path::parent(&route).to_owned(), place)));
            routes.add(route, place);
        }
        folder_pages.sort();
        folder_pages.into_iter().for_each(|(_, folder, place)| routes.add(folder, place));
        routes
    }

    /// Those that front matter declares, or that generators make of a file's name.
    pub fn published(documents: &[Arc<Document>]) -> Self {
        let mut routes = Self::default();
        for (place, document) in documents.iter().enumerate() {
            let own = route(document.local_path());
            let declared = values(document, &ADDRESS_KEYS).filter(|value| !value.contains(':'));
            let declared = declared.filter_map(|value| match value.starts_with('/') {
                true => walk("", value),
                false => walk(path::parent(&own), value),
            });
            for address in declared.chain([own.clone()]) {
                let address = route(&address);
                routes.add(as_generated(&address, false), place);
                routes.add(as_generated(&address, true), place);
                routes.add(address, place);
            }
        }
        routes
    }

    /// The titles and aliases by which note apps link.
    pub fn of_names(documents: &[Arc<Document>]) -> Self {
        let mut routes = Self::default();
        for (place, document) in documents.iter().enumerate() {
            let file = logseq_name(&route(path::file_name(document.local_path())));
            let names = values(document, &NAME_KEYS).map(str::to_owned).chain([file]);
            names.for_each(|name| routes.add(name, place));
        }
        routes
    }

    /// Best first.
    pub fn at(&self, route: &str) -> &[usize] {
        self.places.get(route).map_or(&[], Vec::as_slice)
    }

    /// The document at a route, if there is just one.
    pub fn only_at(&self, route: &str) -> Option<usize> {
        <[usize; 1]>::try_from(self.at(route)).ok().map(|[only]| only)
    }

    /// The routes with the same last name.
    pub fn named_like(&self, route: &str) -> impl Iterator<Item = &str> {
        let by_name = self.by_name.get_or_init(|| {
            let mut by_name: HashMap<_, Vec<_>> = HashMap::default();
            for route in self.places.keys() {
                by_name.entry(path::file_name(route).to_owned()).or_default().push(route.clone());
            }
            by_name
        });
        by_name.get(path::file_name(route)).into_iter().flatten().map(String::as_str)
    }

    /// The routes whose last names are all of these.
    pub fn ending_in(&self, wanted: &str) -> impl Iterator<Item = &str> {
        self.named_like(wanted).filter(move |route| ends_in(route, wanted))
    }

    pub fn has_top_folder(&self, name: &str) -> bool {
        let tops =
            || self.places.keys().filter_map(|route| Some(route.split_once('/')?.0.to_owned()));
        self.top_folders.get_or_init(|| tops().collect()).contains(name)
    }

    fn add(&mut self, route: String, place: usize) {
        let places = self.places.entry(route).or_default();
        if places.last() != Some(&place) {
            places.push(place);
        }
    }
}

/// Whether two documents have the same routes of every kind.
pub fn are_routed_alike(one: &Document, other: &Document) -> bool {
    (one.local_path(), &one.facts.fields) == (other.local_path(), &other.facts.fields)
}

pub fn route(path: &str) -> String {
    let is_page = path::is_markdown(path) || path::has_extension(path, "html");
    path::caseless(if is_page { path::without_extension(path) } else { path })
}

pub fn ends_in(route: &str, names: &str) -> bool {
    route.strip_suffix(names).is_some_and(|rest| rest.is_empty() || rest.ends_with('/'))
}

/// The path that an address spells, with its escapes decoded and `/` between its names.
pub fn path_in(address: &str) -> String {
    percent_decode_str(address.trim()).decode_utf8_lossy().replace('\\', "/")
}

/// Where a relative path leads from a folder. `None` if it leaves the tenant's.
pub fn walk(folder: &str, relative: &str) -> Option<String> {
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

fn values<'a>(document: &'a Document, keys: &'a [&str]) -> impl Iterator<Item = &'a str> {
    let fields = document.facts.fields.entries();
    fields.filter(|(key, value)| keys.contains(key) && !value.is_empty()).map(|(_, value)| value)
}

/// The page that Logseq keeps in a file: `a___b%3f` is `a/b?`, and `2026_03_01` is `mar 1st, 2026`.
fn logseq_name(file: &str) -> String {
    let Ok(date) = Date::strptime("%Y_%m_%d", file) else {
        return percent_decode_str(&file.replace("___", "/")).decode_utf8_lossy().into_owned();
    };
    let ending = match date.day() {
        1 | 21 | 31 => "st",
        2 | 22 => "nd",
        3 | 23 => "rd",
        _ => "th",
    };
    format!("{} {}{ending}, {}", date.strftime("%b"), date.day(), date.year()).to_lowercase()
}

/// With hyphens for spaces and without the numbers that order files. A post's date becomes folders
/// or is dropped, and Docusaurus's `versioned_docs/version-2.1` is `docs/2.1`.
fn as_generated(route: &str, keeps_dates: bool) -> String {
    let is_number = |text: &str| !text.is_empty() && text.bytes().all(|byte| byte.is_ascii_digit());
    let generated = |name: &str| match name.splitn(4, '-').collect::<Vec<_>>()[..] {
        [year, month, day, rest]
            if year.len() == 4 && [year, month, day].into_iter().all(is_number) =>
        {
            if keeps_dates {
                [year, month, day, rest].join("/")
            } else {
                rest.to_owned()
            }
        }
        [order, _, ..] if is_number(order) && order.len() < 4 => name[order.len() + 1..].to_owned(),
        _ => name.to_owned(),
    };
    let route = route.replace("versioned_docs/version-", "docs/").replace(' ', "-");
    let mut names: Vec<_> = route.split('/').map(generated).collect();
    names.pop_if(|last| FOLDER_PAGES[..2].contains(&last.as_str()));
    names.join("/")
}
