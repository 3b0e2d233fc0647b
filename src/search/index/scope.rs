//! The part of the index that one caller may see.
//!
//! Every posting is read through a scope, and those of other documents are dropped before anything
//! counts them. So hidden and deleted documents move no score and suggest no spelling.

use std::sync::Arc;

use tantivy::schema::Value;
use tantivy::{DocId, TantivyDocument};

use super::page::{self, Page, Piece};
use super::schema::FIELDS;
use super::snapshot::Segment;
use super::{Snapshot, Texts, fault};
use crate::model::{Catalog, Document, DocumentKey};
use crate::search::analysis::Language;

/// A visible document's number within a scope. It rises with the segment and the row.
pub type DocNumber = u32;
/// Among fewer documents of a language, all their words would look common.
const MIN_DOCUMENTS_FOR_IDF: usize = 20;

pub(super) const HIDDEN: DocNumber = DocNumber::MAX;

pub struct Scope {
    catalog: Arc<Catalog>,
    /// Each segment, with the document number of each of its rows.
    pub(super) segments: Vec<(Arc<Segment>, Vec<DocNumber>)>,
    indexed: Vec<Indexed>,
    /// By document number, relative to the average. Apart from `indexed`, since every posting
    /// reads one.
    body_lengths: Vec<f32>,
    title_lengths: Vec<f32>,
    documents_in: [usize; Language::COUNT],
    document_languages: Vec<Language>,
    name_digests: Vec<u32>,
    /// The commonest first. English is always among them.
    pub languages: Vec<Language>,
}

pub(super) struct Indexed {
    key: DocumentKey,
    body_length: u32,
    title_length: u16,
    pub segment: u16,
    pub row: DocId,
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
        self.catalog.get(self.indexed(doc).key).expect("its documents come from this catalog")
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

    pub(super) fn indexed(&self, doc: DocNumber) -> &Indexed {
        &self.indexed[doc as usize]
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
