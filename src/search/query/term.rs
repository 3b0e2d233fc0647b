//! One thing that is looked up, in all its forms.

use std::ops::Range;

use tantivy::Result;

use super::wording::Wanted;
use crate::search::index::{DocNumber, FIELDS, Scope, union};

pub struct Term {
    pub text: String,
    pub forms: Vec<String>,
    /// Those of its forms that some body has. The words of titles and headings are in bodies too.
    pub found_forms: Vec<String>,
    pub weight: f32,
    /// The share of the word's weight that has gone to the term of its related words.
    pub shared: f32,
    /// Its place among the query's words, if it is one of them.
    pub place: Option<u32>,
    /// The places of the words that it is, or that it stands for.
    pub origin: Range<u32>,
    pub is_identifier: bool,
    /// Such as that of a product or a place.
    pub is_name: bool,
    /// It says little about the subject.
    pub is_filler: bool,
    /// The word as it was typed, in lower case.
    pub spelling: Option<String>,
    /// In the body.
    pub postings: Vec<(DocNumber, u32)>,
    /// It counts in no document beyond its postings, not even in a title.
    is_confined: bool,
}

impl Term {
    pub(super) fn of(scope: &Scope, wanted: &Wanted) -> Result<Self> {
        Self::with_forms(scope, wanted, wanted.forms(&scope.languages))
    }

    pub(super) fn with_forms(
        scope: &Scope,
        wanted: &Wanted,
        mut forms: Vec<String>,
    ) -> Result<Self> {
        forms.sort();
        forms.dedup();
        let &Wanted { weight, place, is_identifier, is_filler, .. } = wanted;
        let lists = scope.postings_of_each(FIELDS.body, &forms)?;
        let found = forms.iter().zip(&lists).filter(|(_, list)| !list.is_empty());
        Ok(Self {
            text: wanted.text.clone(),
            found_forms: found.map(|(form, _)| form.clone()).collect(),
            postings: union(lists),
            forms,
            weight,
            place,
            is_identifier,
            spelling: None,
            shared: 0.0,
            is_name: false,
            is_filler,
            is_confined: false,
            origin: place.map_or(0..0, |place| place..place + 1),
        })
    }

    /// The same, counting only in some documents.
    pub(super) fn confined_to(mut self, documents: &[DocNumber]) -> Self {
        self.postings.retain(|(doc, _)| documents.binary_search(doc).is_ok());
        Self { is_confined: true, ..self }
    }

    pub fn counts_in(&self, doc: DocNumber) -> bool {
        !self.is_confined || self.is_in(doc)
    }

    pub fn is_in(&self, doc: DocNumber) -> bool {
        self.postings.binary_search_by_key(&doc, |(doc, _)| *doc).is_ok()
    }
}
