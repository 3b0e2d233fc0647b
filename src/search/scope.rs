//! The part of the index that one caller may see.
//!
//! Every posting is read through here, and those of other documents are dropped before anything
//! counts them. So hidden and deleted documents move no score and suggest no spelling.

use std::collections::BTreeSet;
use std::sync::Arc;

use tantivy::postings::Postings;
use tantivy::query::{EnableScoring, PhraseQuery, Query, TermQuery};
use tantivy::schema::{Field, IndexRecordOption, Value};
use tantivy::{DocId, DocSet, Result, TantivyDocument, Term};
use tantivy_fst::Automaton;

use super::Snapshot;
use super::schema::FIELDS;
use super::snapshot::Segment;
use crate::analysis::Language;
use crate::model::{Catalog, Document};

/// A visible document's number within a scope. It rises with the segment and the row.
pub(super) type Slot = u32;
const HIDDEN: Slot = Slot::MAX;

pub struct Scope {
    /// Each segment, with the slot of each of its rows.
    segments: Vec<(Arc<Segment>, Vec<Slot>)>,
    pub(super) members: Vec<Member>,
    pub(super) average_body_length: f32,
    pub(super) average_title_length: f32,
    pub(super) languages: Vec<Language>,
}

pub(super) struct Member {
    pub document: Arc<Document>,
    pub body_length: u32,
    pub title_length: u16,
    segment: u16,
    row: DocId,
}

impl Scope {
    pub fn new(
        snapshot: &Snapshot,
        catalog: &Catalog,
        is_visible: impl Fn(&Document) -> bool,
    ) -> Self {
        let mut members = Vec::new();
        let mut languages = BTreeSet::from([Language::ENGLISH]);
        let mut segments = Vec::new();
        for segment in &snapshot.segments {
            let mut slots = vec![HIDDEN; segment.reader.max_doc() as usize];
            let first = members.len();
            for (number, row) in segment.rows() {
                let Some(document) = row.document(catalog).filter(|document| is_visible(document))
                else {
                    continue;
                };
                slots[number as usize] = members.len() as Slot;
                languages.insert(row.language);
                let (body_length, title_length) = (row.body_length, row.title_length);
                members.push(Member {
                    document: document.clone(),
                    body_length,
                    title_length,
                    segment: segments.len() as u16,
                    row: number,
                });
            }
            if members.len() > first {
                segments.push((segment.clone(), slots));
            }
        }
        let average = |length: fn(&Member) -> u64| {
            (members.iter().map(length).sum::<u64>() as f32 / members.len().max(1) as f32).max(1.0)
        };
        Self {
            average_body_length: average(|member| member.body_length.into()),
            average_title_length: average(|member| member.title_length.into()),
            languages: languages.into_iter().collect(),
            segments,
            members,
        }
    }

    pub(super) fn member(&self, slot: Slot) -> &Member {
        &self.members[slot as usize]
    }

    /// The documents that have any of the terms in a field, by slot, each with its highest count.
    pub(super) fn postings(&self, field: Field, terms: &[String]) -> Result<Vec<(Slot, u32)>> {
        let mut postings = Vec::new();
        let mut lists = 0;
        for term in terms {
            let before = postings.len();
            self.append_postings(&Term::from_field_text(field, term), &mut postings)?;
            lists += usize::from(postings.len() > before);
        }
        if lists > 1 {
            postings.sort_by_key(|&(slot, count)| (slot, std::cmp::Reverse(count)));
            postings.dedup_by_key(|(slot, _)| *slot);
        }
        Ok(postings)
    }

    pub(super) fn append_postings(
        &self,
        term: &Term,
        postings: &mut Vec<(Slot, u32)>,
    ) -> Result<()> {
        let is_counted = term.field() == FIELDS.body;
        let detail =
            if is_counted { IndexRecordOption::WithFreqs } else { IndexRecordOption::Basic };
        for (segment, slots) in &self.segments {
            let Some(mut blocks) =
                segment.reader.inverted_index(term.field())?.read_block_postings(term, detail)?
            else {
                continue;
            };
            postings.reserve(blocks.doc_freq() as usize);
            while !blocks.docs().is_empty() {
                let block = blocks.docs().iter().enumerate().map(|(index, &row)| {
                    (slots[row as usize], if is_counted { blocks.freq(index) } else { 1 })
                });
                postings.extend(block.filter(|(slot, _)| *slot != HIDDEN));
                blocks.advance();
            }
        }
        Ok(())
    }

    /// For each of some slots, in rising order, where any of the terms stands in its body.
    pub(super) fn positions(&self, terms: &[String], slots: &[Slot]) -> Result<Vec<Vec<u32>>> {
        let mut all = vec![Vec::new(); slots.len()];
        for term in terms {
            let term = Term::from_field_text(FIELDS.body, term);
            let mut lists = all.iter_mut();
            for group in slots.chunk_by(|a, b| self.member(*a).segment == self.member(*b).segment) {
                let (segment, _) = &self.segments[self.member(group[0]).segment as usize];
                let mut postings = segment
                    .reader
                    .inverted_index(FIELDS.body)?
                    .read_postings(&term, IndexRecordOption::WithFreqsAndPositions)?;
                for (slot, list) in group.iter().zip(&mut lists) {
                    let row = self.member(*slot).row;
                    let Some(postings) = postings.as_mut().filter(|postings| postings.doc() <= row)
                    else {
                        continue;
                    };
                    if postings.seek(row) == row {
                        let is_merged = !list.is_empty();
                        postings.append_positions_with_offset(0, list);
                        if is_merged {
                            list.sort();
                            list.dedup();
                        }
                    }
                }
            }
        }
        Ok(all)
    }

    /// The documents whose body has these terms in a row, by slot.
    pub(super) fn with_phrase(&self, terms: &[String]) -> Result<Vec<Slot>> {
        let mut terms: Vec<_> =
            terms.iter().map(|term| Term::from_field_text(FIELDS.body, term)).collect();
        let query: Box<dyn Query> = match terms.len() {
            0 => return Ok(Vec::new()),
            1 => Box::new(TermQuery::new(terms.remove(0), IndexRecordOption::Basic)),
            _ => Box::new(PhraseQuery::new(terms)),
        };
        let weight = query.weight(EnableScoring::disabled_from_schema(&FIELDS.schema))?;
        let mut found = Vec::new();
        for (segment, slots) in &self.segments {
            weight.for_each_no_score(&segment.reader, &mut |rows| {
                found.extend(
                    rows.iter().map(|&row| slots[row as usize]).filter(|&slot| slot != HIDDEN),
                );
            })?;
        }
        Ok(found)
    }

    /// The words that an automaton accepts, each with the number of documents that have it.
    pub(super) fn spellings<A: Automaton<State: Clone>>(
        &self,
        automaton: &A,
    ) -> Result<Vec<(String, usize)>> {
        let mut words = BTreeSet::new();
        for (segment, _) in &self.segments {
            let index = segment.reader.inverted_index(FIELDS.spellings)?;
            let mut stream = index.terms().search(automaton).into_stream()?;
            while stream.advance() {
                words.insert(String::from_utf8_lossy(stream.key()).into_owned());
            }
        }
        let mut visible = Vec::new();
        for word in words {
            let documents = self.postings(FIELDS.spellings, std::slice::from_ref(&word))?.len();
            visible.extend((documents > 0).then_some((word, documents)));
        }
        Ok(visible)
    }

    pub(super) fn page(&self, slot: Slot, number: u32) -> Result<Vec<u8>> {
        let member = self.member(slot);
        let row: TantivyDocument =
            self.segments[member.segment as usize].0.pages.get(member.row + number)?;
        Ok(row.get_first(FIELDS.page).and_then(|page| page.as_bytes()).unwrap_or_default().to_vec())
    }
}
