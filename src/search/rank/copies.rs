//! Folding older editions and duplicates into the current page.
//!
//! Two documents are copies if they have one title, and either the same text and file name or the
//! same path, but for what names an edition. Only the caller's own documents are compared.
//! Folders such as `1.1` and `1.2` may as well be chapters, so there the texts must be alike too.

use std::cmp::Reverse;

use foldhash::{HashMap, HashSet, HashSetExt};

use super::likeness::are_alike;
use crate::search::index::editions::{Edition, EditionPath};
use crate::search::index::{DocNumber, Scope, Texts};
use crate::search::weights;

/// Among more documents with one title, a page is not looked for in deeper folders, which takes
/// comparing each with all.
const MAX_NAMESAKES: usize = 200;

/// What becomes of a document.
#[derive(Clone, Copy)]
pub enum Fold {
    Into(DocNumber),
    /// It is a match, with the best score of the copies that are folded into it.
    Kept {
        copies: u32,
        score: f32,
    },
    /// It is a match, but stays below that other edition.
    Below(DocNumber),
}

pub struct Copies<'a> {
    scope: &'a Scope,
    texts: &'a Texts<'a>,
    query: &'a str,
    scores: &'a [f32],
    /// Whether a document can be a match.
    matches: &'a dyn Fn(DocNumber) -> bool,
    folds: HashMap<DocNumber, Fold>,
}

impl<'a> Copies<'a> {
    pub fn new(
        scope: &'a Scope,
        texts: &'a Texts<'a>,
        query: &'a str,
        scores: &'a [f32],
        matches: &'a dyn Fn(DocNumber) -> bool,
    ) -> Self {
        Self { scope, texts, query, scores, matches, folds: HashMap::default() }
    }

    /// The matches that stand for some documents, in order and each once.
    pub fn fold(&mut self, docs: &[DocNumber]) -> Vec<DocNumber> {
        self.namesakes(docs)
            .into_values()
            .filter(|docs| docs.len() > 1)
            .for_each(|docs| self.settle(docs));
        let mut kept = Vec::new();
        for &doc in docs {
            let doc = if let Fold::Into(other) = self.of(doc) { other } else { doc };
            let standing =
                if let Fold::Below(above) = self.of(doc) { [above, doc] } else { [doc, doc] };
            standing.into_iter().for_each(|doc| kept.extend((!kept.contains(&doc)).then_some(doc)));
        }
        kept
    }

    pub fn of(&self, doc: DocNumber) -> Fold {
        let alone = Fold::Kept { copies: 0, score: self.scores[doc as usize] };
        self.folds.get(&doc).copied().unwrap_or(alone)
    }

    /// The matches that have the name of any of some documents, by that name.
    fn namesakes(&self, docs: &[DocNumber]) -> HashMap<u32, Vec<DocNumber>> {
        let names = self.scope.name_digests();
        let unsettled = docs.iter().filter(|doc| !self.folds.contains_key(doc));
        let mut namesakes: HashMap<_, _> =
            unsettled.map(|&doc| (names[doc as usize], vec![])).collect();
        if namesakes.is_empty() {
            return namesakes;
        }
        // Every document's name is looked at, and this spares nearly all of them the map.
        let mut may_be_wanted = [false; 4096];
        namesakes.keys().for_each(|&name| may_be_wanted[name as usize % 4096] = true);
        for (doc, name) in
            (0..).zip(names).filter(|(_, name)| may_be_wanted[**name as usize % 4096])
        {
            namesakes
                .get_mut(name)
                .filter(|_| (self.matches)(doc))
                .into_iter()
                .for_each(|docs| docs.push(doc));
        }
        namesakes
    }

    fn settle(&mut self, mut docs: Vec<DocNumber>) {
        let has_editions = docs.iter().any(|&doc| self.scope.is_edition(doc));
        if !has_editions && self.all_differ(&docs) {
            return;
        }
        docs.sort_by_cached_key(|&doc| &self.scope.document(doc).id);
        let path = |&doc| {
            if has_editions {
                EditionPath::of(self.scope.document(doc).local_path())
            } else {
                EditionPath::default()
            }
        };
        let paths: Vec<_> = docs.iter().map(path).collect();
        let mut groups = HashMap::<_, Vec<_>>::default();
        for ((&doc, path), current) in docs.iter().zip(&paths).zip(current_pages(&paths)) {
            let is_doubtful = path.edition.may_be_chapter || paths[current].edition.may_be_chapter;
            let is_apart = is_doubtful && !are_alike(self.scope, self.texts, [doc, docs[current]]);
            let current = &**self.scope.document(if is_apart { doc } else { docs[current] });
            groups.entry(current.hash).or_default().push((current, doc, &path.edition));
        }
        for same_text in groups.into_values().filter(|group| group.len() > 1) {
            // A copy under another name is about another subject, as a template is before it is filled in.
            let mut by_name = HashMap::<_, Vec<_>>::default();
            let mut names = HashMap::default();
            for (current, doc, edition) in same_text {
                let name_of = || EditionPath::of(current.local_path()).into_file_name();
                let name = names.entry(current.key).or_insert_with(name_of).clone();
                by_name.entry(name).or_default().push((doc, edition));
            }
            by_name
                .into_values()
                .filter(|group| group.len() > 1)
                .for_each(|group| self.choose(group));
        }
    }

    /// As translations do, which are most of the documents that share a title.
    fn all_differ(&self, docs: &[DocNumber]) -> bool {
        let mut seen = HashSet::with_capacity(docs.len());
        docs.iter().all(|&doc| seen.insert(self.scope.document(doc).hash))
    }

    /// Keeps the edition that is asked for and the current page; else the current page, and an
    /// older one that matches much better.
    fn choose(&mut self, mut group: Vec<(DocNumber, &Edition)>) {
        let (scope, score) = (self.scope, |doc: DocNumber| self.scores[doc as usize]);
        group.sort_by_cached_key(|&(doc, edition)| {
            Reverse((edition, score(doc).to_bits(), scope.document(doc).date()))
        });
        let current = group[0].0;
        let differs = |doc: &DocNumber| scope.document(*doc).hash != scope.document(current).hash;
        let asked = group
            .iter()
            .find(|(_, edition)| !edition.is_current() && edition.is_named_in(self.query));
        let (first, second) = match asked {
            Some(&(asked, _)) => (asked, differs(&asked).then_some(current)),
            None => {
                let says_more = |doc: &DocNumber| {
                    differs(doc) && score(*doc) > weights::SAYS_MORE * score(current)
                };
                (current, group.iter().map(|(doc, _)| *doc).find(says_more))
            }
        };
        let kept = Fold::Kept {
            copies: group.len() as u32 - 1 - u32::from(second.is_some()),
            score: group.iter().map(|(doc, _)| score(*doc)).fold(0.0, f32::max),
        };
        let into = second.filter(|_| asked.is_some()).unwrap_or(first);
        self.folds.extend(group.iter().map(|(doc, _)| (*doc, Fold::Into(into))));
        self.folds
            .extend([(first, kept)].into_iter().chain(second.map(|doc| (doc, Fold::Below(first)))));
    }
}

/// For each path, the place of the most current edition of its page.
fn current_pages(paths: &[EditionPath]) -> Vec<usize> {
    let mut newest = HashMap::<Vec<_>, usize>::default();
    for (place, path) in paths.iter().enumerate() {
        let best = newest.entry(path.names().collect()).or_insert(place);
        *best = if path.edition > paths[*best].edition { place } else { *best };
    }
    let current = |(own, path): (usize, &EditionPath)| match path.edition.is_current() {
        true => own,
        false => {
            let newest = newest[&path.names().collect::<Vec<_>>()];
            deeper_page(&paths[newest], paths).unwrap_or(newest)
        }
    };
    paths.iter().enumerate().map(current).collect()
}

/// `hr/pay.md` for `archive/pay.md`, unless that could be either of two pages.
fn deeper_page(own: &EditionPath, paths: &[EditionPath]) -> Option<usize> {
    if own.edition.is_current() || paths.len() > MAX_NAMESAKES {
        return None;
    }
    let current = paths.iter().enumerate().filter(|(_, other)| other.edition.is_current());
    let mut fitting: Vec<_> =
        current.filter_map(|(place, other)| Some((own.distance_to(other)?, place))).collect();
    fitting.sort_unstable();
    let &(nearest, place) = fitting.first()?;
    fitting.get(1).is_none_or(|(next, _)| *next > nearest).then_some(place)
}
