//! Which document a new file continues. When in doubt, none: a citation that shows the wrong
//! policy is worse than one that shows nothing.

use std::hash::Hash;

use foldhash::{HashMap, HashSet};
use jiff::{SignedDuration, Timestamp};
use rayon::prelude::*;

use super::namesakes::{self, Member, Side, group};
use super::similarity::{HALF_ALIKE, NEARLY_THE_SAME, Sketch};
use crate::model::{Document, DocumentKey, Presence, TenantKey, TextHash, path};
use crate::sync::content::Content;

/// How long a document that vanished can turn up under another name.
pub const MOVE_WINDOW: SignedDuration = SignedDuration::from_secs(60);

/// A file at a path where there is no document.
pub struct Newcomer {
    pub path: String,
    tenant: TenantKey,
    pub hash: TextHash,
    pub file_id: Option<u64>,
    pub title: Option<Box<str>>,
    declared_id: Option<Box<str>>,
    is_blank: bool,
}

/// Texts are loaded only where hashes and titles do not decide.
pub trait Texts: Sync {
    fn of_document(&self, document: &Document) -> Option<String>;
    fn of_file(&self, path: &str) -> Option<String>;
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Claim {
    Continues(DocumentKey),
    /// An empty file where a document was: what is written into it will tell.
    Undecided,
}

impl Newcomer {
    pub fn new(path: &str, tenant: TenantKey, content: &Content) -> Self {
        let (title, declared_id) = (content.facts.title.clone(), content.facts.declared_id.clone());
        Self {
            path: path.to_owned(),
            tenant,
            hash: content.hash,
            file_id: content.file_id,
            title,
            declared_id,
            is_blank: content.text.trim().is_empty(),
        }
    }

    /// Whether it is this document, given that the two are half alike.
    pub fn is_renamed(&self, document: &Document, texts: &impl Texts) -> bool {
        let name = namesakes::telling_name(&self.path);
        let has_name = name.is_some() && name == namesakes::telling_name(&document.path);
        self.hash == document.hash
            || has_name
            || self.title.is_some() && self.has_title_of(document)
            || self.title.is_none()
                && document.facts.title.is_none()
                && similarity(self, document, texts) >= NEARLY_THE_SAME
    }

    fn could_be(&self, document: &Document) -> bool {
        let has_other_id = self
            .declared_id
            .as_ref()
            .zip(document.facts.declared_id.as_ref())
            .is_some_and(|(ours, theirs)| ours != theirs);
        self.tenant == document.tenant && !has_other_id
    }

    fn has_title_of(&self, document: &Document) -> bool {
        // Without titles there is only the file name to go by.
        !self.is_blank
            && (self.title.is_some() || namesakes::telling_name(&self.path).is_some())
            && self.title.as_deref().map(path::caseless)
                == document.facts.title.as_deref().map(path::caseless)
    }
}

pub fn vanished_lately(document: &Document, now: Timestamp) -> bool {
    matches!(document.presence, Presence::Gone { since, .. } if now.duration_since(since) <= MOVE_WINDOW)
}

/// Whether a new file could continue this document.
pub fn is_claimable(document: &Document) -> bool {
    document.is_gone() || document.is_live() && !document.former_paths.is_empty()
}

/// The claim of each newcomer that has one, by its path. Stronger evidence is used first.
pub fn claims(
    newcomers: &[Newcomer],
    documents: Vec<&Document>,
    now: Timestamp,
    texts: &impl Texts,
) -> HashMap<String, Claim> {
    let mut matching =
        Matching { newcomers: newcomers.iter().collect(), documents, claims: HashMap::default() };
    let is_recent = |document: &Document| vanished_lately(document, now);
    let is_return = |new: &Newcomer, old: &Document| {
        new.has_title_of(old) || similarity(new, old, texts) >= HALF_ALIKE
    };
    // Of several documents that were at one path, the last is tried first.
    matching.documents.sort_by_key(|document| std::cmp::Reverse(gone_since(document)));

    matching.pair_unique(
        |new| Some((new.tenant, new.declared_id.as_deref()?)),
        |old| old.is_gone().then_some((old.tenant, old.id.as_str())),
    );
    matching.pair_at_path(Document::is_gone, |new, old| new.hash == old.hash);
    matching.pair_at_path(is_recent, is_return);
    matching.pair_identical(is_recent);
    matching.pair_alike(is_recent, texts);
    matching.pair_at_path(Document::is_gone, is_return);
    matching.pair_new_editions(texts);
    matching.defer_blanks();
    matching.claims
}

fn gone_since(document: &Document) -> Option<(Timestamp, DocumentKey)> {
    match document.presence {
        Presence::Gone { since, .. } => Some((since, document.key)),
        _ => None,
    }
}

fn similarity(new: &Newcomer, old: &Document, texts: &impl Texts) -> f32 {
    texts
        .of_file(&new.path)
        .zip(texts.of_document(old))
        .map_or(0.0, |(new, old)| Sketch::of(&new).similarity(&Sketch::of(&old)))
}

/// What is still unpaired.
struct Matching<'a> {
    newcomers: Vec<&'a Newcomer>,
    documents: Vec<&'a Document>,
    claims: HashMap<String, Claim>,
}

impl<'a> Matching<'a> {
    /// Where pairs compete, the earlier wins.
    fn accept(&mut self, pairs: Vec<(&'a Newcomer, &'a Document)>) {
        let mut taken = HashSet::default();
        for (new, old) in pairs {
            if new.could_be(old) && !self.claims.contains_key(&new.path) && taken.insert(old.key) {
                self.claims.insert(new.path.clone(), Claim::Continues(old.key));
            }
        }
        self.newcomers.retain(|new| !self.claims.contains_key(&new.path));
        self.documents.retain(|old| !taken.contains(&old.key));
    }

    /// Pairs a newcomer and a document that share a key with each other alone.
    fn pair_unique<K: Hash + Eq>(
        &mut self,
        of_new: impl Fn(&'a Newcomer) -> Option<K>,
        of_old: impl Fn(&'a Document) -> Option<K>,
    ) {
        let newer = group(self.newcomers.iter().filter_map(|&new| Some((of_new(new)?, new))));
        let olds = group(self.documents.iter().filter_map(|&old| Some((of_old(old)?, old))));
        let pairs =
            newer.iter().filter_map(|(key, newer)| match (&newer[..], &olds.get(key)?[..]) {
                ([new], [old]) => Some((*new, *old)),
                _ => None,
            });
        self.accept(pairs.collect());
    }

    fn pair_at_path(
        &mut self,
        is_eligible: impl Fn(&Document) -> bool,
        is_same: impl Fn(&Newcomer, &Document) -> bool + Sync,
    ) {
        let olds = group(
            self.documents.iter().filter(|old| is_eligible(old)).map(|&old| (&*old.path, old)),
        );
        let pair = |&new: &&'a Newcomer| {
            Some((
                new,
                *olds
                    .get(new.path.as_str())?
                    .iter()
                    .find(|old| new.could_be(old) && is_same(new, old))?,
            ))
        };
        self.accept(self.newcomers.par_iter().filter_map(pair).collect());
    }

    /// Copies of one text are told apart by the ends of their paths, which a folder's move leaves
    /// alone.
    fn pair_identical(&mut self, is_eligible: impl Fn(&Document) -> bool) {
        let deepest =
            self.newcomers.iter().map(|new| new.path.split('/').count()).max().unwrap_or(0);
        for names in (0..=deepest).rev() {
            self.pair_unique(
                |new| {
                    Some((
                        new.tenant,
                        new.hash,
                        last_names(&new.path, names).filter(|_| !new.is_blank)?,
                    ))
                },
                |old| {
                    Some((
                        old.tenant,
                        old.hash,
                        last_names(&old.path, names).filter(|_| is_eligible(old))?,
                    ))
                },
            );
        }
    }

    fn pair_alike(&mut self, is_eligible: impl Fn(&Document) -> bool, texts: &impl Texts) {
        let newer: Vec<_> = self.newcomers.iter().copied().filter(|new| !new.is_blank).collect();
        let olds: Vec<_> = self.documents.iter().copied().filter(|old| is_eligible(old)).collect();
        let new_side = Side {
            members: newer
                .iter()
                .map(|new| Member {
                    tenant: new.tenant,
                    path: &new.path,
                    title: new.title.as_deref(),
                    file_id: new.file_id,
                })
                .collect(),
            text: &|index| texts.of_file(&newer[index].path),
        };
        let old_side = Side {
            members: olds
                .iter()
                .map(|old| Member {
                    tenant: old.tenant,
                    path: &old.path,
                    title: old.facts.title.as_deref(),
                    file_id: old.file_id,
                })
                .collect(),
            text: &|index| texts.of_document(olds[index]),
        };
        let pairs = namesakes::pair(&new_side, &old_side);
        self.accept(pairs.into_iter().map(|(new, old)| (newer[new], olds[old])).collect());
    }

    /// People move an old edition aside and write the new one in its place.
    fn pair_new_editions(&mut self, texts: &impl Texts) {
        let olds =
            group(self.documents.iter().flat_map(|&old| {
                old.former_paths.iter().map(move |former| (former.as_str(), old))
            }));
        let is_unedited = |old: &Document| {
            old.is_gone()
                || texts.of_file(&old.path).is_some_and(|text| TextHash::of(&text) == old.hash)
        };
        let pair = |&new: &&'a Newcomer| {
            Some((
                new,
                *olds
                    .get(new.path.as_str())?
                    .iter()
                    .find(|old| new.has_title_of(old) && is_unedited(old))?,
            ))
        };
        self.accept(self.newcomers.iter().filter_map(pair).collect());
    }

    fn defer_blanks(&mut self) {
        let places: HashSet<_> = self.documents.iter().flat_map(|old| old.places()).collect();
        let blanks =
            self.newcomers.iter().filter(|new| new.is_blank && places.contains(new.path.as_str()));
        self.claims.extend(blanks.map(|new| (new.path.clone(), Claim::Undecided)));
    }
}

/// The last `count` names of a path, if it has that many.
fn last_names(path: &str, count: usize) -> Option<&str> {
    let mut starts = path.rmatch_indices('/').map(|(slash, _)| slash + 1).chain([0]);
    count.checked_sub(1).map_or(Some(""), |skipped| Some(&path[starts.nth(skipped)?..]))
}
