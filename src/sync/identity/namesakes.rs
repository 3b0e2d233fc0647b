//! Pairing files that moved and changed at once: they share half their wording, and have one
//! title or file name or are the very same file. Without titles, nearly all the wording is enough.

use std::hash::Hash;

use foldhash::{HashMap, HashSet};
use rayon::prelude::*;

use super::similarity::{HALF_ALIKE, NEARLY_THE_SAME, Sketch};
use crate::model::{TenantKey, path};

/// Among more namesakes than this, only those that share rare wording are compared.
const CROWD: usize = 16;

pub struct Side<'a> {
    pub members: Vec<Member<'a>>,
    /// Loads a member's text.
    pub text: &'a (dyn Fn(usize) -> Option<String> + Sync),
}

pub struct Member<'a> {
    pub tenant: TenantKey,
    pub path: &'a str,
    pub title: Option<&'a str>,
    pub file_id: Option<u64>,
}

impl Side<'_> {
    fn by_label(&self) -> HashMap<(TenantKey, Label), Vec<usize>> {
        let labelled =
            |(index, member): (usize, &Member)| labels(member).map(move |label| (label, index));
        group(self.members.iter().enumerate().flat_map(labelled))
    }

    fn sketches(&self, indexes: HashSet<usize>) -> std::collections::HashMap<usize, Sketch> {
        let sketch = |index| (index, Sketch::of(&(self.text)(index).unwrap_or_default()));
        Vec::from_iter(indexes).into_par_iter().map(sketch).collect()
    }
}

/// The indexes of the namesakes that are each other's closest text.
pub fn pair(new_side: &Side, old_side: &Side) -> Vec<(usize, usize)> {
    let (mut newer, olds) = (new_side.by_label(), old_side.by_label());
    newer.retain(|label, _| olds.contains_key(label));
    let new_sketches = new_side.sketches(newer.values().flatten().copied().collect());
    let old_sketches =
        old_side.sketches(newer.keys().flat_map(|label| &olds[label]).copied().collect());

    let mut candidates = Vec::new();
    for (label, newer) in &newer {
        let olds: Vec<_> = olds[label].iter().map(|old| (*old, &old_sketches[old])).collect();
        let needed = if label.1 == Label::Untitled { NEARLY_THE_SAME } else { HALF_ALIKE };
        let crowd = (olds.len() > CROWD).then(|| Crowd::new(&olds));
        for &new in newer {
            match &crowd {
                Some(crowd) => candidates
                    .extend(crowd.closest(&new_sketches[&new]).map(|old| (new, old, needed))),
                None => candidates.extend(olds.iter().map(|(old, _)| (new, *old, needed))),
            }
        }
    }
    // Of a pair's labels, the one that asks least counts.
    candidates.sort_unstable_by(|a, b| (a.0, a.1).cmp(&(b.0, b.1)).then(a.2.total_cmp(&b.2)));
    candidates.dedup_by_key(|(new, old, _)| (*new, *old));
    let scored = candidates.into_par_iter().filter_map(|(new, old, needed)| {
        let similarity = new_sketches[&new].similarity(&old_sketches[&old]);
        let closeness =
            (similarity, shared_names(new_side.members[new].path, old_side.members[old].path));
        (similarity >= needed).then_some((new, old, closeness))
    });
    mutual_best(&scored.collect::<Vec<_>>())
}

pub fn group<K: Hash + Eq, T>(items: impl IntoIterator<Item = (K, T)>) -> HashMap<K, Vec<T>> {
    let mut groups: HashMap<K, Vec<T>> = HashMap::default();
    items.into_iter().for_each(|(key, item)| groups.entry(key).or_default().push(item));
    groups
}

pub fn shared_names(a: &str, b: &str) -> usize {
    a.rsplit('/').zip(b.rsplit('/')).take_while(|(a, b)| a == b).count()
}

#[derive(PartialEq, Eq, Hash)]
enum Label {
    Title(String),
    FileName(String),
    File(u64),
    Untitled,
}

/// A title or name for comparing, unless any folder might have it.
fn telling(name: &str) -> Option<String> {
    Some(path::caseless(name))
        .filter(|name| !matches!(name.trim_start_matches('_'), "index" | "readme"))
}

pub fn telling_name(path: &str) -> Option<String> {
    telling(path::without_extension(path::file_name(path)))
}

fn labels(
    &Member { tenant, path, title, file_id }: &Member,
) -> impl Iterator<Item = (TenantKey, Label)> + use<> {
    let name = telling_name(path).map(Label::FileName);
    title
        .and_then(telling)
        .map(Label::Title)
        .into_iter()
        .chain(name)
        .chain(file_id.map(Label::File))
        .chain(title.is_none().then_some(Label::Untitled))
        .map(move |label| (tenant, label))
}

/// The pairs in which each side is closer to the other than to anything else.
fn mutual_best<Closeness: PartialOrd + Copy>(
    scored: &[(usize, usize, Closeness)],
) -> Vec<(usize, usize)> {
    let sole_best = |rivals: &Vec<(usize, Closeness)>| {
        let best = rivals.iter().reduce(|best, next| if next.1 > best.1 { next } else { best })?;
        (rivals.iter().filter(|rival| rival.1 == best.1).count() == 1).then_some(best.0)
    };
    let best_of = |groups: HashMap<usize, Vec<_>>| -> HashMap<_, _> {
        groups.iter().filter_map(|(own, rivals)| Some((*own, sole_best(rivals)?))).collect()
    };
    let for_new =
        best_of(group(scored.iter().map(|&(new, old, closeness)| (new, (old, closeness)))));
    let for_old =
        best_of(group(scored.iter().map(|&(new, old, closeness)| (old, (new, closeness)))));
    for_new.into_iter().filter(|(new, old)| for_old.get(old) == Some(new)).collect()
}

/// Many documents of one name, by the runs of words that few of them have.
struct Crowd(HashMap<u32, Vec<usize>>);

impl Crowd {
    /// How many runs of each sample are looked at.
    const RUNS: usize = 64;

    fn new(members: &[(usize, &Sketch)]) -> Self {
        let runs = members.iter().flat_map(|(index, sketch)| {
            sketch.sample().iter().take(Self::RUNS).map(|run| (*run, *index))
        });
        let mut by_run = group(runs);
        by_run.retain(|_, members| members.len() <= CROWD);
        Self(by_run)
    }

    fn closest(&self, sketch: &Sketch) -> impl Iterator<Item = usize> + use<> {
        let mut votes: Vec<_> = sketch
            .sample()
            .iter()
            .take(2 * Self::RUNS)
            .filter_map(|run| self.0.get(run))
            .flatten()
            .copied()
            .collect();
        votes.sort_unstable();
        let mut tally: Vec<_> = votes
            .chunk_by(|a, b| a == b)
            .map(|votes| (std::cmp::Reverse(votes.len()), votes[0]))
            .collect();
        tally.sort_unstable();
        tally.into_iter().take(4).map(|(_, index)| index)
    }
}
