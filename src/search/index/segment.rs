//! Writing one segment of the index.

use std::panic::{AssertUnwindSafe, catch_unwind};

use tantivy::directory::TerminatingWrite;
use tantivy::fastfield::FastFieldsWriter;
use tantivy::fieldnorm::FieldNormsSerializer;
use tantivy::index::{SegmentComponent, SegmentMeta};
use tantivy::postings::InvertedIndexSerializer;
use tantivy::store::StoreWriter;
use tantivy::tokenizer::TokenizerManager;
use tantivy::{Index, Result, Segment, TantivyDocument};

use super::entry::{self, TermBuffers};
use super::invert::Inverter;
use super::page::PagePacker;
use super::schema::FIELDS;
use crate::model::Document;
use crate::search::analysis::Analyzer;

/// A segment is finished at this many occurrences of terms, which take about 60 MB to sort.
const MAX_OCCURRENCES: usize = 6_500_000;
/// Or at this many distinct terms, and then they are numbered afresh.
pub const MAX_TERMS: usize = 400_000;

/// Writes segments one after another, and reuses its memory.
pub struct SegmentBuilder<'a> {
    index: &'a Index,
    /// The limits are multiplied by this.
    scale: usize,
    analyzer: Analyzer,
    buffers: TermBuffers,
    packer: PagePacker,
    inverter: Inverter,
    open: Option<Open>,
    finished: Vec<SegmentMeta>,
}

struct Open {
    segment: Segment,
    pages: StoreWriter,
    columns: FastFieldsWriter,
    rows: u32,
}

impl<'a> SegmentBuilder<'a> {
    pub fn new(index: &'a Index, scale: usize) -> Self {
        let (analyzer, buffers, packer, inverter) = Default::default();
        Self { index, scale, analyzer, buffers, packer, inverter, open: None, finished: Vec::new() }
    }

    pub fn add(&mut self, document: &Document, text: &str) -> Result<()> {
        let mut open = self.open.take().map_or_else(|| Open::new(self.index), Ok)?;
        let entry = self.analyse(document, text);
        let mut columns = entry.columns;
        for page in entry.pages {
            let mut stored = TantivyDocument::new();
            stored.add_bytes(FIELDS.page, &self.packer.pack(&page, text)?);
            open.pages.store(&stored, &FIELDS.schema)?;
            // Only the first row has them.
            open.columns.add_document(&std::mem::take(&mut columns))?;
            self.buffers.by_field().into_iter().for_each(|(_, buffer)| buffer.end_document());
            open.rows += 1;
        }
        let is_full = self.buffers.body.entries() >= MAX_OCCURRENCES * self.scale
            || self.analyzer.terms().len() >= MAX_TERMS * self.scale;
        self.open = Some(open);
        if is_full { self.close() } else { Ok(()) }
    }

    /// A text that the parser fails on is indexed by its title alone, and stops no other.
    fn analyse(&mut self, document: &Document, text: &str) -> entry::Entry {
        let whole = AssertUnwindSafe(|| {
            let entry = entry::analyse(document, text, &mut self.analyzer, &mut self.buffers);
            #[cfg(test)]
            crate::testing::panic_if_asked(text, "indexing");
            entry
        });
        catch_unwind(whole).unwrap_or_else(|_| {
            tracing::error!("{:?} is found by its title alone: the parser failed", document.path);
            self.buffers.by_field().into_iter().for_each(|(_, buffer)| buffer.discard_document());
            entry::analyse(document, "", &mut self.analyzer, &mut self.buffers)
        })
    }

    pub fn finish(mut self) -> Result<Vec<SegmentMeta>> {
        self.close()?;
        Ok(self.finished)
    }

    fn close(&mut self) -> Result<()> {
        let Some(Open { segment, pages, mut columns, rows }) = self.open.take() else {
            return Ok(());
        };
        pages.close()?;
        let mut columns_file = segment.open_write(SegmentComponent::FastFields)?;
        columns.serialize(&mut columns_file, None)?;
        columns_file.terminate()?;
        FieldNormsSerializer::from_write(segment.open_write(SegmentComponent::FieldNorms)?)?
            .close()?;
        let mut postings = InvertedIndexSerializer::open(&segment)?;
        for (field, buffer) in self.buffers.by_field() {
            let serializer = postings.new_field(field, buffer.entries() as u64, None)?;
            self.inverter.write(buffer, self.analyzer.terms(), field == FIELDS.body, serializer)?;
            buffer.clear();
        }
        postings.close()?;
        if self.analyzer.terms().len() >= MAX_TERMS * self.scale * 3 / 4 {
            self.analyzer = Analyzer::default();
        }
        self.finished.push(segment.with_max_doc(rows).meta().clone());
        Ok(())
    }
}

impl Open {
    fn new(index: &Index) -> Result<Self> {
        let (segment, settings) = (index.new_segment(), index.settings());
        let file = segment.open_write(SegmentComponent::Store)?;
        let pages = StoreWriter::new(
            file,
            settings.docstore_compression,
            settings.docstore_blocksize,
            false,
        )?;
        Ok(Self {
            segment,
            pages,
            columns: FastFieldsWriter::from_schema_and_tokenizer_manager(
                &FIELDS.schema,
                TokenizerManager::new(),
            )?,
            rows: 0,
        })
    }
}
