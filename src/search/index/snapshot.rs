//! The index at one commit, opened and verified.

use std::sync::Arc;

use tantivy::directory::META_LOCK;
use tantivy::index::{SegmentComponent, SegmentMeta};
use tantivy::schema::Field;
use tantivy::store::StoreReader;
use tantivy::{Directory, DocId, Index, InvertedIndexReader, SegmentReader, TantivyError};

use super::schema::{FIELDS, FORMAT};
use crate::model::{Catalog, DocumentKey};
use crate::search::analysis::Language;

#[derive(Clone, Default)]
pub struct Snapshot {
    pub segments: Vec<Arc<Segment>>,
}

pub struct Segment {
    pub reader: SegmentReader,
    pub pages: StoreReader,
    /// By field. The reader has them too, but behind a lock.
    inverted: Vec<Arc<InvertedIndexReader>>,
    /// By row number. `None` for the rows of further pages.
    rows: Vec<Option<Row>>,
}

#[derive(Clone, Copy)]
pub struct Row {
    pub key: DocumentKey,
    pub fingerprint: u64,
    pub language: Language,
    pub name_digest: u32,
    pub is_edition: bool,
    pub is_partial: bool,
    pub body_length: u32,
    pub title_length: u16,
}

impl Snapshot {
    /// Opens the last commit, sharing with `self` what has not changed.
    pub fn reopen(&self, index: &Index) -> tantivy::Result<Self> {
        // Keeps another process from collecting the files between listing and opening them.
        let _listing = index.directory().acquire_lock(&META_LOCK)?;
        let meta = index.load_metas()?;
        if meta.schema != FIELDS.schema
            || !meta.segments.is_empty() && meta.payload.as_deref() != Some(FORMAT)
        {
            return Err(TantivyError::SchemaError("the index has another format".to_owned()));
        }
        let open = |meta: SegmentMeta| {
            let known = self.segments.iter().find(|known| known.reader.segment_id() == meta.id());
            known.cloned().map_or_else(|| Segment::open(index, meta).map(Arc::new), Ok)
        };
        Ok(Self { segments: meta.segments.into_iter().map(open).collect::<tantivy::Result<_>>()? })
    }

    /// The documents that have more distinct words than are indexed.
    pub fn partly_indexed(&self, catalog: &Catalog) -> impl Iterator<Item = DocumentKey> {
        let rows = self.needed_rows(catalog).flat_map(|(_, rows)| rows);
        rows.filter(|row| row.is_partial).map(|row| row.key)
    }

    /// Each segment, with its current rows whose documents no earlier segment has.
    pub fn needed_rows(
        &self,
        catalog: &Catalog,
    ) -> impl Iterator<Item = (&Arc<Segment>, Vec<&Row>)> {
        let mut is_seen = vec![false; catalog.fingerprints().len()];
        self.segments.iter().map(move |segment| {
            let rows = segment.current_rows(catalog).map(|(_, row)| row);
            let is_first = |row: &&Row| !std::mem::replace(&mut is_seen[row.key.0 as usize], true);
            (segment, rows.filter(is_first).collect())
        })
    }

    pub fn current_rows(&self, catalog: &Catalog) -> impl Iterator<Item = &Row> {
        self.segments.iter().flat_map(|segment| segment.current_rows(catalog).map(|(_, row)| row))
    }
}

impl Segment {
    fn open(index: &Index, meta: SegmentMeta) -> tantivy::Result<Self> {
        use SegmentComponent::{FastFields, FieldNorms, Positions, Postings, Store, Terms};
        for component in [Postings, Positions, Terms, Store, FastFields, FieldNorms] {
            let file = meta.relative_path(component);
            if !index.directory().validate_checksum(&file)? {
                return Err(TantivyError::InternalError(format!(
                    "{} fails its checksum",
                    file.display()
                )));
            }
        }
        let reader = SegmentReader::open(&index.segment(meta))?;
        // They come first in the schema.
        let indexed = FIELDS.schema.fields().take_while(|(_, entry)| entry.is_indexed());
        let inverted = indexed.map(|(field, _)| reader.inverted_index(field));
        Ok(Self {
            inverted: inverted.collect::<tantivy::Result<_>>()?,
            pages: reader.get_store_reader(0)?,
            rows: read_rows(&reader)?,
            reader,
        })
    }

    pub fn inverted(&self, field: Field) -> &InvertedIndexReader {
        &self.inverted[field.field_id() as usize]
    }

    /// How many it has in all fields together.
    pub fn terms(&self) -> usize {
        self.inverted.iter().map(|field| field.terms().num_terms()).sum()
    }

    pub fn row(&self, number: DocId) -> Option<&Row> {
        self.rows.get(number as usize)?.as_ref()
    }

    /// The first row of each document.
    pub fn rows(&self) -> impl Iterator<Item = (DocId, &Row)> {
        (0..).zip(&self.rows).filter_map(|(number, row)| Some((number, row.as_ref()?)))
    }

    /// Those whose documents are live, and still as they were indexed. A document that went back
    /// to an earlier text may have one in each of two segments.
    pub fn current_rows(&self, catalog: &Catalog) -> impl Iterator<Item = (DocId, &Row)> {
        self.rows().filter(|(_, row)| catalog.is_current(row.key, row.fingerprint))
    }
}

fn read_rows(reader: &SegmentReader) -> tantivy::Result<Vec<Option<Row>>> {
    let fields = &*FIELDS;
    let column = |field| reader.fast_fields().u64(fields.schema.get_field_name(field));
    let (keys, fingerprints, languages) =
        (column(fields.key)?, column(fields.fingerprint)?, column(fields.language)?);
    let (body_lengths, title_lengths) = (column(fields.body_length)?, column(fields.title_length)?);
    let (partial, names) = (column(fields.is_partial)?, column(fields.name_digest)?);
    let editions = column(fields.is_edition)?;
    let row = |number| {
        Some(Row {
            key: DocumentKey(keys.first(number)? as u32),
            fingerprint: fingerprints.first(number)?,
            language: Language::from_number(languages.first(number)?),
            name_digest: names.first(number)? as u32,
            is_edition: editions.first(number)? != 0,
            is_partial: partial.first(number)? != 0,
            body_length: body_lengths.first(number)? as u32,
            title_length: title_lengths.first(number)? as u16,
        })
    };
    Ok((0..reader.max_doc()).map(row).collect())
}
