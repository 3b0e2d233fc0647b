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
use tantivy::{DocId, DocSet, Result, TERMINATED, TantivyDocument, Term};
use tantivy_fst::Automaton;

use super::page::{self, Page, Piece};
use super::schema::FIELDS;
use super::snapshot::Segment;
use super::{Snapshot, Texts, fault, phrases};
use crate::model::{Catalog, Document, DocumentKey};
use crate::search::analysis::Language;

/// A visible document's number within a scope. It rises with the segment and the row.
pub type DocNumber = u32;
/// A word that one document has more often than this tells nothing more about where to look.
const MAX_POSITIONS: usize = 5000;
/// One that it has more often than this is everywhere, and its positions are not even read.
const EVERYWHERE: u32 = 100_000;
/// Among fewer documents of a language, all their words would look common.
const MIN_DOCUMENTS_FOR_IDF: usize = 20;

const HIDDEN: DocNumber = DocNumber::MAX;

pub struct Scope {
    catalog: Arc<Catalog>,
    /// Each segment, with the doc of each of its rows.
    segments: Vec<(Arc<Segment>, Vec<DocNumber>)>,
    indexed: Vec<Indexed>,
    /// By document number, relative to the average. Apart from the indexed, since every posting reads one.
    body_lengths: Vec<f32>,
    title_lengths: Vec<f32>,
    documents_in: [usize; Language::COUNT],
    document_languages: Vec<Language>,
    name_digests: Vec<u32>,
    /// The commonest first. English is always among them.
    pub languages: Vec<Language>,
}

struct Indexed {
    key: DocumentKey,
    body_length: u32,
    title_length: u16,
    segment: u16,
    row: DocId,
    is_edition: bool,
}

impl Scope {
    pub fn new(
        snapshot: &Snapshot,
        catalog: &Arc<Catalog>,
        is_visible: impl Fn(&Document) -> bool,
    ) -> Self {
        let mut indexed = Vec::new();
        let mut documents_in = [0; Language::COUNT];
        let (mut segments, mut document_languages, mut name_digests) = (vec![], vec![], vec![]);
        for segment in &snapshot.segments {
            let mut docs = vec![HIDDEN; segment.reader.max_doc() as usize];
            let first = indexed.len();
            for (number, row) in segment.rows() {
                if !row.is_current(catalog)
                    || !catalog.get(row.key).is_some_and(|document| is_visible(document))
                {
                    continue;
                }
                docs[number as usize] = indexed.len() as DocNumber;
                documents_in[row.language.number()] += 1;
                document_languages.push(row.language);
                name_digests.push(row.name_digest);
                let (body_length, title_length) = (row.body_length, row.title_length);
                indexed.push(Indexed {
                    key: row.key,
                    body_length,
                    title_length,
                    segment: segments.len() as u16,
                    row: number,
                    is_edition: row.is_edition,
                });
            }
            if indexed.len() > first {
                segments.push((segment.clone(), docs));
            }
        }
        let mut languages: Vec<_> =
            (0..Language::COUNT as u64).map(Language::from_number).collect();
        languages.retain(|&language| {
            documents_in[language.number()] > 0 || language == Language::ENGLISH
        });
        languages.sort_by_key(|language| std::cmp::Reverse(documents_in[language.number()]));
        let relative = |length: fn(&Indexed) -> u64| {
            let average = (indexed.iter().map(length).sum::<u64>() as f32
                / indexed.len().max(1) as f32)
                .max(1.0);
            indexed.iter().map(|member| length(member) as f32 / average).collect()
        };
        Self {
            catalog: catalog.clone(),
            body_lengths: relative(|member| member.body_length.into()),
            title_lengths: relative(|member| member.title_length.into()),
            languages,
            documents_in,
            document_languages,
            name_digests,
            segments,
            indexed,
        }
    }

    pub fn size(&self) -> usize {
        self.indexed.len()
    }

    /// BM25's worth of a term that so many documents have.
    pub fn idf(&self, having: usize) -> f32 {
        idf(self.size(), having)
    }

    /// The same among the documents of one language. Every Japanese word is rare in a folder that
    /// is mostly English.
    pub fn idf_in(&self, language: Language, postings: &[(DocNumber, u32)]) -> f32 {
        let all = self.documents_in[language.number()];
        let is_nearly_all = all >= self.size() - self.size() / 20;
        let own = postings.iter().filter(|(doc, _)| self.language(*doc) == language);
        match if is_nearly_all { 0 } else { own.count() } {
            0 => self.idf(postings.len()),
            having => idf(all.max(MIN_DOCUMENTS_FOR_IDF.min(self.size())), having),
        }
    }

    /// Of its documents, by document number.
    pub fn keys(&self) -> impl Iterator<Item = DocumentKey> {
        self.indexed.iter().map(|member| member.key)
    }

    pub fn key(&self, doc: DocNumber) -> DocumentKey {
        self.indexed(doc).key
    }

    pub fn catalog(&self) -> &Catalog {
        &self.catalog
    }

    pub fn relative_body_length(&self, doc: DocNumber) -> f32 {
        self.body_lengths[doc as usize]
    }

    pub fn relative_title_length(&self, doc: DocNumber) -> f32 {
        self.title_lengths[doc as usize]
    }

    pub fn document(&self, doc: DocNumber) -> &Arc<Document> {
        self.catalog.get(self.indexed(doc).key).expect("indexed come from this catalog")
    }

    pub fn language(&self, doc: DocNumber) -> Language {
        self.document_languages[doc as usize]
    }

    /// By document number.
    pub fn name_digests(&self) -> &[u32] {
        &self.name_digests
    }

    pub fn is_edition(&self, doc: DocNumber) -> bool {
        self.indexed(doc).is_edition
    }

    pub fn body_length(&self, doc: DocNumber) -> u32 {
        self.indexed(doc).body_length
    }

    fn indexed(&self, doc: DocNumber) -> &Indexed {
        &self.indexed[doc as usize]
    }

    /// The documents that have any of the terms in a field, by document number, each with its highest count.
    pub fn postings(&self, field: Field, terms: &[String]) -> Result<Vec<(DocNumber, u32)>> {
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

    /// Whether any document has a term. Quicker than its postings.
    pub fn has_term(&self, field: Field, term: &str) -> Result<bool> {
        let term = Term::from_field_text(field, term);
        for (segment, docs) in &self.segments {
            let index = segment.reader.inverted_index(field)?;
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

    fn append_postings(&self, term: &Term, postings: &mut Vec<(DocNumber, u32)>) -> Result<()> {
        let is_counted = term.field() == FIELDS.body;
        let detail =
            if is_counted { IndexRecordOption::WithFreqs } else { IndexRecordOption::Basic };
        for (segment, docs) in &self.segments {
            let Some(mut blocks) =
                segment.reader.inverted_index(term.field())?.read_block_postings(term, detail)?
            else {
                continue;
            };
            postings.reserve(blocks.doc_freq() as usize);
            while !blocks.docs().is_empty() {
                let block = blocks.docs().iter().enumerate().map(|(index, &row)| {
                    (docs[row as usize], if is_counted { blocks.freq(index) } else { 1 })
                });
                postings.extend(block.filter(|(doc, _)| *doc != HIDDEN));
                blocks.advance();
            }
        }
        Ok(())
    }

    /// For each of some docs, in rising order, where any of the terms stands in its body.
    pub fn positions(&self, terms: &[String], docs: &[DocNumber]) -> Result<Vec<Vec<u32>>> {
        let mut all = vec![Vec::new(); docs.len()];
        for term in terms {
            let term = Term::from_field_text(FIELDS.body, term);
            let mut lists = all.iter_mut();
            for group in docs.chunk_by(|a, b| self.indexed(*a).segment == self.indexed(*b).segment)
            {
                let (segment, _) = &self.segments[self.indexed(group[0]).segment as usize];
                let mut postings = segment
                    .reader
                    .inverted_index(FIELDS.body)?
                    .read_postings(&term, IndexRecordOption::WithFreqsAndPositions)?;
                for (doc, list) in group.iter().zip(&mut lists) {
                    let row = self.indexed(*doc).row;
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

    /// The documents whose body has all of some phrases, by document number. Each phrase is given in all its
    /// forms.
    pub fn with_phrases(&self, phrases: &[Vec<Vec<String>>]) -> Result<Vec<DocNumber>> {
        let in_segment = |(segment, docs): &(Arc<Segment>, Vec<DocNumber>)| {
            let query = phrases::query(phrases, &*segment.reader.inverted_index(FIELDS.body)?)?;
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

    /// Likewise the longer terms that start with one.
    pub fn terms_after(&self, field: Field, start: &str) -> Result<Vec<(String, usize)>> {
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

    /// Gives every piece of a document's text, in order.
    pub fn each_piece(
        &self,
        doc: DocNumber,
        texts: &Texts,
        mut hear: impl FnMut(&Piece),
    ) -> crate::Result<()> {
        let dictionary = page::dictionary(self.document(doc), texts)?;
        for number in 0..=page::page_of(self.body_length(doc).saturating_sub(1)) {
            let bytes = self.page(doc, number, &dictionary)?;
            Page::read(&bytes)?
                .pieces
                .iter()
                .filter(|piece| !piece.is_repeated)
                .for_each(&mut hear);
        }
        Ok(())
    }

    /// Unpacked with the document's [`page::dictionary`].
    pub fn page(&self, doc: DocNumber, number: u32, dictionary: &str) -> crate::Result<Vec<u8>> {
        let member = self.indexed(doc);
        let pages = &self.segments[member.segment as usize].0.pages;
        let row: TantivyDocument = pages.get(member.row + number).map_err(fault)?;
        let packed = row.get_first(FIELDS.page).and_then(|page| page.as_bytes());
        packed
            .and_then(|packed| page::unpack(packed, dictionary))
            .ok_or_else(|| fault("a page of it cannot be unpacked"))
    }
}

fn idf(all: usize, having: usize) -> f32 {
    (1.0 + (all as f32 - having as f32 + 0.5) / (having as f32 + 0.5)).ln()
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
        let (before, rest) = long.split_at(long.partition_point(|&(other, _)| other < doc));
        let same = rest.first().filter(|(other, _)| *other == doc);
        merged.extend_from_slice(before);
        merged.push((doc, same.map_or(count, |(_, other)| count.max(*other))));
        long = &rest[usize::from(same.is_some())..];
    }
    merged.extend_from_slice(long);
    merged
}
