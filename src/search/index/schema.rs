//! The fields of the index.

use std::sync::LazyLock;

use tantivy::schema::{
    FAST, Field, IndexRecordOption, STORED, Schema, TextFieldIndexing, TextOptions,
};

/// Change it with anything that changes what is indexed. An index of another format is rebuilt.
pub const FORMAT: &str = "pressmark-11";

/// A document is one row, followed by a row for each further page of its text.
pub struct Fields {
    pub schema: Schema,
    pub key: Field,
    pub fingerprint: Field,
    pub language: Field,
    /// Shared by documents that may be copies of each other.
    pub name_digest: Field,
    /// Its path names an edition other than the current one.
    pub is_edition: Field,
    /// Some of its words were not indexed.
    pub is_partial: Field,
    pub body_length: Field,
    pub title_length: Field,
    pub body: Field,
    pub title: Field,
    pub headings: Field,
    pub path: Field,
    /// A digest of the whole title, and of each alias.
    pub exact_title: Field,
    /// Each distinct word as it is written, in lower case.
    pub spellings: Field,
    pub page: Field,
}

pub static FIELDS: LazyLock<Fields> = LazyLock::new(|| {
    let mut builder = Schema::builder();
    let mut terms = |name, detail| {
        let indexing = TextFieldIndexing::default()
            .set_tokenizer("raw")
            .set_index_option(detail)
            .set_fieldnorms(false);
        builder.add_text_field(name, TextOptions::default().set_indexing_options(indexing))
    };
    Fields {
        body: terms("body", IndexRecordOption::WithFreqsAndPositions),
        title: terms("title", IndexRecordOption::Basic),
        headings: terms("headings", IndexRecordOption::Basic),
        path: terms("path", IndexRecordOption::Basic),
        spellings: terms("spellings", IndexRecordOption::Basic),
        exact_title: terms("exact_title", IndexRecordOption::Basic),
        key: builder.add_u64_field("key", FAST),
        fingerprint: builder.add_u64_field("fingerprint", FAST),
        language: builder.add_u64_field("language", FAST),
        name_digest: builder.add_u64_field("name_digest", FAST),
        is_edition: builder.add_u64_field("is_edition", FAST),
        is_partial: builder.add_u64_field("is_partial", FAST),
        body_length: builder.add_u64_field("body_length", FAST),
        title_length: builder.add_u64_field("title_length", FAST),
        page: builder.add_bytes_field("page", STORED),
        schema: builder.build(),
    }
});
