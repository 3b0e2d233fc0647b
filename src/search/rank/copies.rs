//! Folding older editions and duplicates into the current page.
//!
//! Two documents are copies if they have one title, and either the same text or the same path but
//! for what names an edition. Only the caller's own documents are compared.

use foldhash::HashMap;

use crate::search::analysis::folded_words;
use crate::search::index::editions::{self, Edition, EditionPath};
use crate::search::index::{DocNumber, Scope};

/// A copy that scores this many times as much as the current page says something else, and stays.
const SAYS_MORE: f32 = 1.6;
/// Of more documents with one title, only duplicates fold: each edition is compared with all.
const MAX_NAMESAKES: usize = 500;

/// What becomes of a document.
#[derive(Clone, Copy)]
pub enum Fold {
    Into(DocNumber),
    /// It is a match, with the best score of the copies that are folded into it.
    Kept {
        copies: u32,
        score: f32,
        is_asked_for: bool,
    },
    /// It is a match, but stays below the current page.
    Below(DocNumber),
}

pub struct Copies<'a> {
    scope: &'a Scope,
    query: &'a str,
    scores: &'a [f32],
    /// Whether a document can be a match.
    matches: &'a dyn Fn(DocNumber) -> bool,
    folds: HashMap<DocNumber, Fold>,
}

impl<'a> Copies<'a> {
    pub fn new(
        scope: &'a Scope,
        query: &'a str,
        scores: &'a [f32],
        matches: &'a dyn Fn(DocNumber) -> bool,
    ) -> Self {
        Self { scope, query, scores, matches, folds: HashMap::default() }
    }

    /// The matches that stand for some documents, in order and each once.
    pub fn fold(&mut self, docs: &[DocNumber]) -> Vec<DocNumber> {
        self.namesakes(docs)
            .into_values()
            .filter(|docs| docs.len() > 1)
            .for_each(|docs| self.settle(docs));
        let mut kept = Vec::new();
        for &doc in docs {
            let standing = match self.of(doc) {
                Fold::Into(current) => [current, current],
                Fold::Below(current) => [current, doc],
                Fold::Kept { .. } => [doc, doc],
            };
            standing.into_iter().for_each(|doc| kept.extend((!kept.contains(&doc)).then_some(doc)));
        }
        kept
    }

    pub fn of(&self, doc: DocNumber) -> Fold {
        let alone = Fold::Kept { copies: 0, score: self.scores[doc as usize], is_asked_for: false };
        self.folds.get(&doc).copied().unwrap_or(alone)
    }

    /// The matches that have the name of any of some documents, by that name.
    fn namesakes(&self, docs: &[DocNumber]) -> HashMap<u32, Vec<DocNumber>> {
        let names = self.scope.name_digests();
        let unsettled = docs.iter().filter(|doc| !self.folds.contains_key(doc));
        let mut namesakes: HashMap<_, _> =
            unsettled.map(|&doc| (names[doc as usize], vec![])).collect();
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
        docs.sort_by_key(|&doc| &self.scope.document(doc).id);
        let has_editions =
            docs.len() <= MAX_NAMESAKES && docs.iter().any(|&doc| self.scope.is_edition(doc));
        let path = |&doc| {
            if has_editions {
                EditionPath::of(self.scope.document(doc).local_path())
            } else {
                EditionPath::default()
            }
        };
        let paths: Vec<_> = docs.iter().map(path).collect();
        let mut groups = HashMap::<_, Vec<_>>::default();
        for (own, &doc) in docs.iter().enumerate() {
            let current = docs[current_page(own, &paths)];
            groups
                .entry(self.scope.document(current).hash)
                .or_default()
                .push((doc, &paths[own].edition));
        }
        groups.into_values().filter(|group| group.len() > 1).for_each(|group| self.choose(&group));
    }

    fn choose(&mut self, group: &[(DocNumber, &Edition)]) {
        let score = |doc: DocNumber| self.scores[doc as usize];
        let key = |&(doc, edition): &(_, _)| {
            (is_named(edition, self.query), edition, score(doc).to_bits())
        };
        let Some(&(chosen, edition)) = group.iter().rev().max_by_key(|member| key(member)) else {
            return;
        };
        let best = group.iter().map(|(doc, _)| score(*doc)).fold(0.0, f32::max);
        let is_asked_for = is_named(edition, self.query);
        let says_more = |&&(doc, _): &&(_, _)| {
            !is_asked_for
                && score(doc) > SAYS_MORE * score(chosen)
                && self.scope.document(doc).hash != self.scope.document(chosen).hash
        };
        let older = group
            .iter()
            .rev()
            .filter(says_more)
            .max_by_key(|member| key(member))
            .map(|(doc, _)| *doc);
        let copies = group.len() as u32 - 1 - u32::from(older.is_some());
        let kept = Fold::Kept { copies, score: best, is_asked_for };
        self.folds.extend(group.iter().map(|(doc, _)| (*doc, Fold::Into(chosen))));
        self.folds.extend(
            [(chosen, kept)].into_iter().chain(older.map(|doc| (doc, Fold::Below(chosen)))),
        );
    }
}

/// The most current edition of the page at a path, unless that could be either of two pages.
fn current_page(own: usize, paths: &[EditionPath]) -> usize {
    if paths[own].edition.is_current() {
        return own;
    }
    let newer = paths.iter().enumerate().filter(|(_, other)| other.edition > paths[own].edition);
    let mut fitting: Vec<_> = newer
        .filter_map(|(place, other)| {
            Some((paths[own].distance_to(other)?, std::cmp::Reverse(&other.edition), place))
        })
        .collect();
    fitting.sort();
    match fitting[..] {
        [(distance, edition, _), (next_distance, next_edition, _), ..]
            if distance > 0 && (distance, edition) == (next_distance, next_edition) =>
        {
            own
        }
        [(.., nearest), ..] => current_page(nearest, paths),
        [] => own,
    }
}

/// Whether a query names an edition: by "v2", "version 2" or "2.0", or by its word, as "archived".
fn is_named(edition: &Edition, query: &str) -> bool {
    let lower = query.to_lowercase().replace("version ", "v");
    let mut words = lower
        .split(|c: char| !c.is_alphanumeric() && c != '.')
        .map(|word| word.trim_end_matches('.'));
    let names_version = |word: &str| {
        let number = word.strip_prefix('v').or(word.contains('.').then_some(word));
        let asked = number.and_then(|number| editions::numbers(number.trim_end_matches(".x")));
        asked.is_some_and(|asked| {
            !edition.version.is_empty() && asked.iter().zip(&edition.version).all(|(a, b)| a == b)
        })
    };
    let names_word = |own: &String| {
        // "How old" and "years old" are about age.
        let asked = folded_words(&lower.replace("how old", "").replace("years old", ""));
        asked
            .iter()
            .any(|word| word.trim_end_matches(['d', 's']) == own.trim_end_matches(['d', 's']))
    };
    words.any(names_version) || edition.words.iter().any(names_word)
}
