//! The index at one commit, opened and verified.

use std::sync::Arc;

use tantivy::directory::META_LOCK;
use tantivy::index::{SegmentComponent, SegmentMeta};
use tantivy::store::StoreReader;
use tantivy::{Directory, DocId, Index, SegmentReader, TantivyError};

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
    /// By row number. `None` for the rows of further pages.
    rows: Arc<[Option<Row>]>,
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

impl Row {
    /// Whether its document is live, and still as it was indexed.
    pub fn is_current(&self, catalog: &Catalog) -> bool {
        catalog.is_current(self.key, self.fingerprint)
    }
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
        let open = |meta: SegmentMeta| match self
            .segments
            .iter()
            .find(|known| known.reader.segment_id() == meta.id())
        {
            Some(known) if known.reader.delete_opstamp() == meta.delete_opstamp() => {
                Ok(known.clone())
            }
            known => {
                Segment::open(index, meta, known.map(|known| known.rows.clone())).map(Arc::new)
            }
        };
        Ok(Self { segments: meta.segments.into_iter().map(open).collect::<tantivy::Result<_>>()? })
    }

    /// The documents that have more distinct words than are indexed.
    pub fn partly_indexed(&self) -> impl Iterator<Item = DocumentKey> {
        self.rows().filter(|row| row.is_partial).map(|row| row.key)
    }

    pub fn rows(&self) -> impl Iterator<Item = &Row> {
        self.segments.iter().flat_map(|segment| segment.rows().map(|(_, row)| row))
    }
}

impl Segment {
    /// With `rows`, the segment has been opened before and only its deletions are new.
    fn open(
        index: &Index,
        meta: SegmentMeta,
        rows: Option<Arc<[Option<Row>]>>,
    ) -> tantivy::Result<Self> {
        use SegmentComponent::{Delete, FastFields, FieldNorms, Positions, Postings, Store, Terms};
        let unchanging = [Postings, Positions, Terms, Store, FastFields, FieldNorms]
            .into_iter()
            .filter(|_| rows.is_none());
        for component in unchanging.chain(meta.has_deletes().then_some(Delete)) {
            let file = meta.relative_path(component);
            if !index.directory().validate_checksum(&file)? {
                return Err(TantivyError::InternalError(format!(
                    "{} fails its checksum",
                    file.display()
                )));
            }
        }
        let reader = SegmentReader::open(&index.segment(meta))?;
        let rows = rows.map_or_else(|| read_rows(&reader), Ok)?;
        Ok(Self { pages: reader.get_store_reader(0)?, reader, rows })
    }

    /// The first row of each document that is not deleted.
    pub fn rows(&self) -> impl Iterator<Item = (DocId, &Row)> {
        let rows =
            (0..).zip(self.rows.iter()).filter(|(number, _)| !self.reader.is_deleted(*number));
        rows.filter_map(|(number, row)| Some((number, row.as_ref()?)))
    }
}

fn read_rows(reader: &SegmentReader) -> tantivy::Result<Arc<[Option<Row>]>> {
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
