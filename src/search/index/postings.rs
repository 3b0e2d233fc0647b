//! Reading terms and postings through a scope, which drops those of other documents.

use std::collections::BTreeSet;
use std::sync::Arc;

use rayon::prelude::*;
use tantivy::postings::{Postings, SegmentPostings};
use tantivy::query::{EnableScoring, Query};
use tantivy::schema::{Field, IndexRecordOption};
use tantivy::termdict::{TermDictionary, TermStreamer};
use tantivy::{DocSet, Result, TERMINATED, Term};
use tantivy_fst::Automaton;

use super::phrases;
use super::schema::FIELDS;
use super::scope::{DocNumber, HIDDEN, Scope};
use super::snapshot::Segment;

/// A word that one document has more often than this tells nothing more about where to look.
const MAX_POSITIONS: usize = 5000;
/// One that it has more often than this is everywhere, and its positions are not even read.
const EVERYWHERE: u32 = 100_000;
/// Fewer are read before another thread has woken.
const SEGMENTS_A_THREAD: usize = 24;
/// tantivy decodes so many postings at a time.
const BLOCK: usize = 128;

impl Scope {
    /// The documents that have any of the terms in a field, by document number, each with its highest count.
    pub fn postings(&self, field: Field, terms: &[String]) -> Result<Vec<(DocNumber, u32)>> {
        self.postings_of_each(field, terms).map(union)
    }

    /// The same for each term apart.
    pub fn postings_of_each(
        &self,
        field: Field,
        terms: &[String],
    ) -> Result<Vec<Vec<(DocNumber, u32)>>> {
        let of_term = |term: &String| match self.segments.len() > SEGMENTS_A_THREAD {
            true => {
                let shares = self.segments.par_chunks(SEGMENTS_A_THREAD);
                let lists = shares.map(|segments| read_postings(segments, field, term));
                Ok(lists.collect::<Result<Vec<_>>>()?.concat())
            }
            false => read_postings(&self.segments, field, term),
        };
        terms.iter().map(of_term).collect()
    }

    /// Whether any document has a term. Quicker than its postings.
    pub fn has_term(&self, field: Field, term: &str) -> Result<bool> {
        let term = Term::from_field_text(field, term);
        for (segment, docs) in &self.segments {
            let index = segment.inverted(field);
            let Some(mut rows) = index.read_postings(&term, IndexRecordOption::Basic)? else {
                continue;
            };
            while rows.doc() != TERMINATED {
                if docs[rows.doc() as usize] != HIDDEN {
                    return Ok(true);
                }
                rows.advance();
            }
        }
        Ok(false)
    }

    /// For each of some documents, in rising order, where any of the terms stands in its body.
    pub fn positions(&self, terms: &[String], docs: &[DocNumber]) -> Result<Vec<Vec<u32>>> {
        let mut all = vec![Vec::new(); docs.len()];
        for term in terms {
            let term = Term::from_field_text(FIELDS.body, term);
            self.seek_each(
                &term,
                IndexRecordOption::WithFreqsAndPositions,
                docs,
                |place, postings| {
                    let list = &mut all[place];
                    if postings.term_freq() <= EVERYWHERE {
                        let is_merged = !list.is_empty();
                        postings.append_positions_with_offset(0, list);
                        list.truncate(MAX_POSITIONS);
                        if is_merged {
                            list.sort();
                            list.dedup();
                        }
                    }
                },
            )?;
        }
        Ok(all)
    }

    /// Calls `hear` for those of some documents, in rising order, that have a term: with the
    /// document's place among them, and the postings standing at it.
    fn seek_each(
        &self,
        term: &Term,
        detail: IndexRecordOption,
        docs: &[DocNumber],
        mut hear: impl FnMut(usize, &mut SegmentPostings),
    ) -> Result<()> {
        let mut places = 0..;
        for group in docs.chunk_by(|a, b| self.address(*a).segment == self.address(*b).segment) {
            let (segment, _) = &self.segments[self.address(group[0]).segment as usize];
            let mut postings = segment.inverted(term.field()).read_postings(term, detail)?;
            for (doc, place) in group.iter().zip(&mut places) {
                let row = self.address(*doc).row;
                if let Some(postings) = postings.as_mut().filter(|postings| postings.doc() <= row)
                    && postings.seek(row) == row
                {
                    hear(place, postings);
                }
            }
        }
        Ok(())
    }

    /// The places of those of some documents, in rising order, that have a word spelt just so.
    pub fn with_spelling(&self, spelling: &str, docs: &[DocNumber]) -> Result<Vec<usize>> {
        let (term, mut places) = (Term::from_field_text(FIELDS.spellings, spelling), Vec::new());
        self.seek_each(&term, IndexRecordOption::Basic, docs, |place, _| places.push(place))?;
        Ok(places)
    }

    /// The documents whose body has all of some phrases, by document number. Each phrase is given in all its
    /// forms.
    pub fn with_phrases(&self, phrases: &[Vec<Vec<String>>]) -> Result<Vec<DocNumber>> {
        let in_segment = |(segment, docs): &(Arc<Segment>, Vec<DocNumber>)| {
            let query = phrases::query(phrases, segment.inverted(FIELDS.body))?;
            let weight = query.weight(EnableScoring::disabled_from_schema(&FIELDS.schema))?;
            let mut found = Vec::new();
            weight.for_each_no_score(&segment.reader, &mut |rows| {
                found.extend(
                    rows.iter().map(|&row| docs[row as usize]).filter(|&doc| doc != HIDDEN),
                );
            })?;
            Ok(found)
        };
        Ok(self.segments.par_iter().map(in_segment).collect::<Result<Vec<_>>>()?.concat())
    }

    /// The terms of a field that have a start and that an automaton accepts, in order, each with
    /// the number of documents that have it.
    pub fn terms_matching<A: Automaton<State: Clone>>(
        &self,
        field: Field,
        automaton: &A,
        start: &str,
    ) -> Result<Vec<(String, usize)>> {
        self.terms(field, |dictionary| {
            dictionary.search(automaton).ge(start).lt(beyond(start)).into_stream().map(keys)
        })
    }

    /// Likewise the longer terms that start with one, and are wanted.
    pub fn terms_after(
        &self,
        field: Field,
        start: &str,
        is_wanted: impl Fn(&str) -> bool,
    ) -> Result<Vec<(String, usize)>> {
        self.terms(field, |dictionary| {
            let mut terms = keys(dictionary.range().gt(start).lt(beyond(start)).into_stream()?);
            terms.retain(|term| is_wanted(term));
            Ok(terms)
        })
    }

    fn terms(
        &self,
        field: Field,
        select: impl Fn(&TermDictionary) -> std::io::Result<Vec<String>>,
    ) -> Result<Vec<(String, usize)>> {
        let mut all = BTreeSet::new();
        for (segment, _) in &self.segments {
            all.extend(select(segment.inverted(field).terms())?);
        }
        let mut visible = Vec::new();
        for term in all {
            let documents = self.postings(field, std::slice::from_ref(&term))?.len();
            visible.extend((documents > 0).then_some((term, documents)));
        }
        Ok(visible)
    }
}

fn read_postings(
    segments: &[(Arc<Segment>, Vec<DocNumber>)],
    field: Field,
    term: &str,
) -> Result<Vec<(DocNumber, u32)>> {
    let mut postings = Vec::new();
    let is_counted = field == FIELDS.body;
    let detail = if is_counted { IndexRecordOption::WithFreqs } else { IndexRecordOption::Basic };
    for (segment, docs) in segments {
        let index = segment.inverted(field);
        let Some(found) = index.terms().get(term)? else { continue };
        let mut blocks = index.read_block_postings_from_terminfo(&found, detail)?;
        postings.reserve(found.doc_freq as usize);
        while !blocks.docs().is_empty() {
            let counts = if is_counted { blocks.freqs() } else { &[1; BLOCK] };
            // Without a branch, which hidden documents would make hard to predict.
            let (mut block, mut kept) = ([(HIDDEN, 0); BLOCK], 0);
            for (&row, &count) in blocks.docs().iter().zip(counts) {
                block[kept] = (docs[row as usize], count);
                kept += usize::from(block[kept].0 != HIDDEN);
            }
            postings.extend_from_slice(&block[..kept]);
            blocks.advance();
        }
    }
    Ok(postings)
}

/// The documents of any of some lists, each with its highest count.
pub fn union(mut lists: Vec<Vec<(DocNumber, u32)>>) -> Vec<(DocNumber, u32)> {
    // The shortest first, so that the longest is copied once.
    lists.retain(|list| !list.is_empty());
    lists.sort_by_key(Vec::len);
    lists.into_iter().reduce(|short, long| merge(&long, &short)).unwrap_or_default()
}

/// Sorts after every text with this start.
fn beyond(start: &str) -> Vec<u8> {
    [start.as_bytes(), &[0xff]].concat()
}

fn keys<A: Automaton<State: Clone>>(mut stream: TermStreamer<A>) -> Vec<String> {
    std::iter::from_fn(|| stream.next().map(|(key, _)| String::from_utf8_lossy(key).into_owned()))
        .collect()
}

/// Copies the long list in stretches, since a word is nearly always much commoner in one of its
/// forms.
fn merge(mut long: &[(DocNumber, u32)], short: &[(DocNumber, u32)]) -> Vec<(DocNumber, u32)> {
    let mut merged = Vec::with_capacity(long.len() + short.len());
    for &(doc, count) in short {
        let (before, rest) =
            long.split_at(long.iter().take_while(|&&(other, _)| other < doc).count());
        let same = rest.first().filter(|(other, _)| *other == doc);
        merged.extend_from_slice(before);
        merged.push((doc, same.map_or(count, |(_, other)| count.max(*other))));
        long = &rest[usize::from(same.is_some())..];
    }
    merged.extend_from_slice(long);
    merged
}
