//! The synonyms that `pressmark.toml` lists.

use std::collections::{BTreeMap, BTreeSet};
use std::ops::Range;

use super::wording::sequence;
use crate::search::analysis::{Language, folded_words};

/// The groups of synonyms that a query touches.
#[derive(Default)]
pub struct Synonyms<'a> {
    /// The folded words of the members that it has.
    pub asked: BTreeSet<String>,
    /// The members that it does not have, each with the places of the words that it stands for.
    pub others: BTreeMap<&'a str, Range<u32>>,
}

impl<'a> Synonyms<'a> {
    pub fn of(text: &str, groups: &'a [Vec<String>], languages: &[Language]) -> Self {
        let mut found = Self::default();
        if groups.is_empty() {
            return found;
        }
        let sequences: Vec<_> =
            languages.iter().map(|&language| (language, sequence(text, language))).collect();
        let places = |member: &String| {
            sequences.iter().find_map(|(language, asked)| {
                let member = Some(sequence(member, *language)).filter(|words| !words.is_empty())?;
                let start = asked.windows(member.len()).position(|words| words == member)?;
                Some(start as u32..(start + member.len()) as u32)
            })
        };
        for group in groups {
            let Some(origin) = group.iter().find_map(places) else { continue };
            let (asked, others): (Vec<_>, Vec<_>) =
                group.iter().partition(|member| places(member).is_some());
            found.asked.extend(asked.iter().flat_map(|member| folded_words(member)));
            found.others.extend(others.into_iter().map(|other| (other.as_str(), origin.clone())));
        }
        found
    }
}
