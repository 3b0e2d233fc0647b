//! The first score of every document: BM25 in its body, title, headings and path.

use tantivy::Result;

use super::proximity::saturate;
use crate::search::index::{DocNumber, FIELDS, Scope};
use crate::search::query::{Query, Term};
use crate::search::weights;

/// A term with what the first scoring learnt about it.
pub struct Weighted<'a> {
    pub term: &'a Term,
    pub number: usize,
    /// Its weight times its IDF.
    pub value: f32,
    pub in_title: Vec<(DocNumber, u32)>,
    pub in_path: Vec<(DocNumber, u32)>,
}

/// The scores by document number, and the terms that some document has.
pub fn score_all<'a>(scope: &Scope, query: &'a Query) -> Result<(Vec<f32>, Vec<Weighted<'a>>)> {
    let mut scores = vec![0.0; scope.size()];
    let mut terms = Vec::new();
    for (number, term) in query.terms.iter().enumerate() {
        let value_of =
            |postings: &[(DocNumber, u32)]| term.weight * scope.idf_in(query.language, postings);
        let value = value_of(&term.postings);
        for &(doc, count) in &term.postings {
            scores[doc as usize] += value * saturate(count as f32, scope.relative_body_length(doc));
        }
        let mut score_field = |field, weight: f32| -> Result<_> {
            let forms = if field == FIELDS.path { &term.forms } else { &term.found_forms };
            let postings = scope.postings(field, forms)?;
            let value = weight * value_of(&postings);
            for &(doc, _) in postings.iter().filter(|(doc, _)| term.counts_in(*doc)) {
                let share = if field == FIELDS.title {
                    saturate(1.0, scope.relative_title_length(doc))
                } else {
                    1.0
                };
                scores[doc as usize] += value * share;
            }
            Ok(postings)
        };
        let naming = if query.is_lead_in(term) { weights::LEAD_IN } else { 1.0 };
        let in_title = score_field(FIELDS.title, weights::TITLE * naming)?;
        score_field(FIELDS.headings, weights::HEADINGS)?;
        let in_path = score_field(FIELDS.path, weights::PATH * naming)?;
        if !term.postings.is_empty() {
            terms.push(Weighted { term, number, value, in_title, in_path });
        }
    }
    Ok((scores, terms))
}
