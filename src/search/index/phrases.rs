//! Phrases as one of tantivy's queries.

use tantivy::query::{BooleanQuery, PhraseQuery, Query, TermQuery};
use tantivy::schema::IndexRecordOption;
use tantivy::{InvertedIndexReader, Result, Term};

use super::schema::FIELDS;

/// Matches the rows that have each phrase in one of its forms. As one query, it reads positions
/// only in rows that have all the words.
pub fn query(phrases: &[Vec<Vec<String>>], body: &InvertedIndexReader) -> Result<BooleanQuery> {
    let mut required = Vec::new();
    for forms in phrases {
        let mut queries: Vec<Box<dyn Query>> = Vec::new();
        for form in forms {
            let mut terms: Vec<_> =
                form.iter().map(|term| Term::from_field_text(FIELDS.body, term)).collect();
            let rarest = terms.iter().try_fold(u32::MAX, |least, term| {
                body.doc_freq(term).map(|rows| least.min(rows))
            })?;
            match (terms.len(), rarest) {
                (0, _) | (_, 0) => {}
                (1, _) => queries
                    .push(Box::new(TermQuery::new(terms.remove(0), IndexRecordOption::Basic))),
                _ => queries.push(Box::new(PhraseQuery::new(terms))),
            }
        }
        required.push(if queries.len() == 1 {
            queries.remove(0)
        } else {
            Box::new(BooleanQuery::union(queries))
        });
    }
    Ok(BooleanQuery::intersection(required))
}
