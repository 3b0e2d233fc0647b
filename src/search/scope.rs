//! The part of the index that one caller may see.
//!
//! Every posting is read through here, and those of other documents are dropped before anything
//! counts them. So hidden and deleted documents move no score and suggest no spelling.

use std::collections::BTreeSet;
use std::sync::Arc;

use rayon::prelude::*;
use tantivy::postings::Postings;
use tantivy::query::{EnableScoring, Query};
use tantivy::schema::{Field, IndexRecordOption, Value};
use tantivy::termdict::{TermDictionary, TermStreamer};
use tantivy::{DocId, DocSet, Result, TantivyDocument, Term};
use tantivy_fst::Automaton;

use super::schema::FIELDS;
use super::snapshot::Segment;
use super::{Snapshot, fault, page, phrases};
use crate::model::{Catalog, Document, DocumentKey};
use crate::search::analysis::Language;

/// A visible document's number within a scope. It rises with the segment and the row.
pub(super) type Slot = u32;
/// A word that one document has more often than this tells nothing more about where to look.
const MAX_POSITIONS: usize = 5000;
/// One that it has more often than this is everywhere, and its positions are not even read.
const EVERYWHERE: u32 = 100_000;
const HIDDEN: Slot = Slot::MAX;

pub struct Scope {
    catalog: Arc<Catalog>,
    /// Each segment, with the slot of each of its rows.
    segments: Vec<(Arc<Segment>, Vec<Slot>)>,
    members: Vec<Member>,
    /// By slot, relative to the average. Apart from the members, since every posting reads one.
    body_lengths: Vec<f32>,
    title_lengths: Vec<f32>,
    /// The commonest first. English is always among them.
    pub(super) languages: Vec<Language>,
}

struct Member {
    key: DocumentKey,
    body_length: u32,
    title_length: u16,
    segment: u16,
    row: DocId,
}

impl Scope {
    pub fn new(
        snapshot: &Snapshot,
        catalog: &Arc<Catalog>,
        is_visible: impl Fn(&Document) -> bool,
    ) -> Self {
        let mut members = Vec::new();
        let mut documents_in = [0; Language::COUNT];
        let mut segments = Vec::new();
        for segment in &snapshot.segments {
            let mut slots = vec![HIDDEN; segment.reader.max_doc() as usize];
            let first = members.len();
            for (number, row) in segment.rows() {
                if !row.is_current(catalog)
                    || !catalog.get(row.key).is_some_and(|document| is_visible(document))
                {
                    continue;
                }
                slots[number as usize] = members.len() as Slot;
                documents_in[row.language.number()] += 1;
                let (body_length, title_length) = (row.body_length, row.title_length);
                members.push(Member {
                    key: row.key,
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
        let mut languages: Vec<_> =
            (0..Language::COUNT as u64).map(Language::from_number).collect();
        languages.retain(|&language| {
            documents_in[language.number()] > 0 || language == Language::ENGLISH
        });
        languages.sort_by_key(|language| std::cmp::Reverse(documents_in[language.number()]));
        let relative = |length: fn(&Member) -> u64| {
            let average = (members.iter().map(length).sum::<u64>() as f32
                / members.len().max(1) as f32)
                .max(1.0);
            members.iter().map(|member| length(member) as f32 / average).collect()
        };
        Self {
            catalog: catalog.clone(),
            body_lengths: relative(|member| member.body_length.into()),
            title_lengths: relative(|member| member.title_length.into()),
            languages,
            segments,
            members,
        }
    }

    pub(super) fn size(&self) -> usize {
        self.members.len()
    }

    /// BM25's worth of a term that so many documents have.
    pub(super) fn idf(&self, having: usize) -> f32 {
        let (all, having) = (self.size() as f32, having as f32);
        (1.0 + (all - having + 0.5) / (having + 0.5)).ln()
    }

    /// Of its documents, by slot.
    pub fn keys(&self) -> impl Iterator<Item = DocumentKey> {
        self.members.iter().map(|member| member.key)
    }

    pub(super) fn key(&self, slot: Slot) -> DocumentKey {
        self.member(slot).key
    }

    pub(super) fn catalog(&self) -> &Catalog {
        &self.catalog
    }

    pub(super) fn relative_body_length(&self, slot: Slot) -> f32 {
        self.body_lengths[slot as usize]
    }

    pub(super) fn relative_title_length(&self, slot: Slot) -> f32 {
        self.title_lengths[slot as usize]
    }

    pub(super) fn document(&self, slot: Slot) -> &Arc<Document> {
        self.catalog.get(self.member(slot).key).expect("members come from this catalog")
    }

    pub(super) fn body_length(&self, slot: Slot) -> u32 {
        self.member(slot).body_length
    }

    fn member(&self, slot: Slot) -> &Member {
        &self.members[slot as usize]
    }

    /// The documents that have any of the terms in a field, by slot, each with its highest count.
    pub(super) fn postings(&self, field: Field, terms: &[String]) -> Result<Vec<(Slot, u32)>> {
        let mut all = Vec::new();
        for term in terms {
            let mut postings = Vec::new();
            self.append_postings(&Term::from_field_text(field, term), &mut postings)?;
            if postings.len() > all.len() {
                std::mem::swap(&mut all, &mut postings);
            }
            if !postings.is_empty() {
                all = merge(&all, &postings);
            }
        }
        Ok(all)
    }

    fn append_postings(&self, term: &Term, postings: &mut Vec<(Slot, u32)>) -> Result<()> {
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
                    if postings.seek(row) == row && postings.term_freq() <= EVERYWHERE {
                        let is_merged = !list.is_empty();
                        postings.append_positions_with_offset(0, list);
                        list.truncate(MAX_POSITIONS);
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

    /// The documents whose body has all of some phrases, by slot. Each phrase is given in all its
    /// forms.
    pub(super) fn with_phrases(&self, phrases: &[Vec<Vec<String>>]) -> Result<Vec<Slot>> {
        let in_segment = |(segment, slots): &(Arc<Segment>, Vec<Slot>)| {
            let query = phrases::query(phrases, &*segment.reader.inverted_index(FIELDS.body)?)?;
            let weight = query.weight(EnableScoring::disabled_from_schema(&FIELDS.schema))?;
            let mut found = Vec::new();
            weight.for_each_no_score(&segment.reader, &mut |rows| {
                found.extend(
                    rows.iter().map(|&row| slots[row as usize]).filter(|&slot| slot != HIDDEN),
                );
            })?;
            Ok(found)
        };
        Ok(self.segments.par_iter().map(in_segment).collect::<Result<Vec<_>>>()?.concat())
    }

    /// The terms of a field that have a start and that an automaton accepts, in order, each with
    /// the number of documents that have it.
    pub(super) fn terms_matching<A: Automaton<State: Clone>>(
        &self,
        field: Field,
        automaton: &A,
        start: &str,
    ) -> Result<Vec<(String, usize)>> {
        self.terms(field, |dictionary| {
            dictionary.search(automaton).ge(start).lt(beyond(start)).into_stream().map(keys)
        })
    }

    /// Likewise the longer terms that start with one.
    pub(super) fn terms_after(&self, field: Field, start: &str) -> Result<Vec<(String, usize)>> {
        self.terms(field, |dictionary| {
            dictionary.range().gt(start).lt(beyond(start)).into_stream().map(keys)
        })
    }

    fn terms(
        &self,
        field: Field,
        select: impl Fn(&TermDictionary) -> std::io::Result<Vec<String>>,
    ) -> Result<Vec<(String, usize)>> {
        let mut all = BTreeSet::new();
        for (segment, _) in &self.segments {
            all.extend(select(segment.reader.inverted_index(field)?.terms())?);
        }
        let mut visible = Vec::new();
        for term in all {
            let documents = self.postings(field, std::slice::from_ref(&term))?.len();
            visible.extend((documents > 0).then_some((term, documents)));
        }
        Ok(visible)
    }

    /// Unpacked with the document's [`page::dictionary`].
    pub(super) fn page(&self, slot: Slot, number: u32, dictionary: &str) -> crate::Result<Vec<u8>> {
        let member = self.member(slot);
        let pages = &self.segments[member.segment as usize].0.pages;
        let row: TantivyDocument = pages.get(member.row + number).map_err(fault)?;
        let packed = row.get_first(FIELDS.page).and_then(|page| page.as_bytes());
        packed
            .and_then(|packed| page::unpack(packed, dictionary))
            .ok_or_else(|| fault("a page of it cannot be unpacked"))
    }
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
fn merge(mut long: &[(Slot, u32)], short: &[(Slot, u32)]) -> Vec<(Slot, u32)> {
    let mut merged = Vec::with_capacity(long.len() + short.len());
    for &(slot, count) in short {
        let (before, rest) = long.split_at(long.partition_point(|&(other, _)| other < slot));
        let same = rest.first().filter(|(other, _)| *other == slot);
        merged.extend_from_slice(before);
        merged.push((slot, same.map_or(count, |(_, other)| count.max(*other))));
        long = &rest[usize::from(same.is_some())..];
    }
    merged.extend_from_slice(long);
    merged
}
