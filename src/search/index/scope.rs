//! The part of the index that one caller may see.
//!
//! Every posting is read through a scope, and those of other documents are dropped before anything
//! counts them. So hidden and deleted documents move no score and suggest no spelling.

use std::sync::Arc;

use tantivy::schema::Value;
use tantivy::{DocId, TantivyDocument};

use super::page::{self, Page, Piece};
use super::schema::FIELDS;
use super::snapshot::{Row, Segment};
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
    addresses: Vec<Address>,
    /// By document number, relative to the average. These three are copied from the rows, since
    /// every search reads them all.
    body_lengths: Vec<f32>,
    document_languages: Vec<Language>,
    name_digests: Vec<u32>,
    average_title_length: f32,
    documents_in: [usize; Language::COUNT],
    /// The commonest first. English is always among them.
    pub languages: Vec<Language>,
}

/// Where a document's first row is.
#[derive(Clone, Copy)]
pub(super) struct Address {
    pub segment: u32,
    pub row: DocId,
}

impl Scope {
    pub fn new(
        snapshot: &Snapshot,
        catalog: &Arc<Catalog>,
        is_visible: impl Fn(&Document) -> bool,
    ) -> Self {
        let mut is_wanted = vec![false; catalog.fingerprints().len()];
        for document in catalog.documents() {
            is_wanted[document.key.0 as usize] = is_visible(document);
        }
        let most = is_wanted.iter().filter(|is_wanted| **is_wanted).count();
        let (mut segments, mut addresses) = (Vec::new(), Vec::with_capacity(most));
        let mut body_lengths = Vec::with_capacity(most);
        let mut document_languages = Vec::with_capacity(most);
        let mut name_digests = Vec::with_capacity(most);
        let (mut documents_in, mut body_words, mut title_words) = ([0; Language::COUNT], 0, 0);
        for segment in &snapshot.segments {
            let mut docs = vec![HIDDEN; segment.reader.max_doc() as usize];
            let first = addresses.len();
            for (number, row) in segment.current_rows(catalog) {
                if !std::mem::take(&mut is_wanted[row.key.0 as usize]) {
                    continue;
                }
                docs[number as usize] = addresses.len() as DocNumber;
                addresses.push(Address { segment: segments.len() as u32, row: number });
                body_lengths.push(row.body_length as f32);
                document_languages.push(row.language);
                name_digests.push(row.name_digest);
                documents_in[row.language.number()] += 1;
                body_words += u64::from(row.body_length);
                title_words += u64::from(row.title_length);
            }
            if addresses.len() > first {
                segments.push((segment.clone(), docs));
            }
        }
        let mut languages: Vec<_> =
            (0..Language::COUNT as u64).map(Language::from_number).collect();
        languages.retain(|&language| {
            documents_in[language.number()] > 0 || language == Language::ENGLISH
        });
        languages.sort_by_key(|language| std::cmp::Reverse(documents_in[language.number()]));
        let [average_body_length, average_title_length] = [body_words, title_words]
            .map(|words| (words as f32 / addresses.len().max(1) as f32).max(1.0));
        body_lengths.iter_mut().for_each(|length| *length /= average_body_length);
        Self {
            catalog: catalog.clone(),
            segments,
            addresses,
            body_lengths,
            document_languages,
            name_digests,
            average_title_length,
            documents_in,
            languages,
        }
    }

    pub fn size(&self) -> usize {
        self.addresses.len()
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
        (0..self.size() as DocNumber).map(|doc| self.key(doc))
    }

    pub fn key(&self, doc: DocNumber) -> DocumentKey {
        self.row(doc).key
    }

    pub fn catalog(&self) -> &Catalog {
        &self.catalog
    }

    pub fn relative_body_length(&self, doc: DocNumber) -> f32 {
        self.body_lengths[doc as usize]
    }

    pub fn relative_title_length(&self, doc: DocNumber) -> f32 {
        f32::from(self.row(doc).title_length) / self.average_title_length
    }

    pub fn document(&self, doc: DocNumber) -> &Arc<Document> {
        self.catalog.get(self.row(doc).key).expect("its documents come from this catalog")
    }

    pub fn language(&self, doc: DocNumber) -> Language {
        self.document_languages[doc as usize]
    }

    /// By document number.
    pub fn name_digests(&self) -> &[u32] {
        &self.name_digests
    }

    pub fn is_edition(&self, doc: DocNumber) -> bool {
        self.row(doc).is_edition
    }

    pub fn body_length(&self, doc: DocNumber) -> u32 {
        self.row(doc).body_length
    }

    pub(super) fn address(&self, doc: DocNumber) -> Address {
        self.addresses[doc as usize]
    }

    fn row(&self, doc: DocNumber) -> &Row {
        let Address { segment, row } = self.address(doc);
        self.segments[segment as usize].0.row(row).expect("its documents come from these rows")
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
        let member = self.address(doc);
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
