//! The fields of the index, and the tokenizer that plays analysed text into them.

use std::sync::LazyLock;

use tantivy::schema::{
    FAST, Field, INDEXED, IndexRecordOption, STORED, Schema, TextFieldIndexing, TextOptions,
};
use tantivy::tokenizer::{Token, TokenStream, Tokenizer};

use crate::analysis::Tape;

/// Change it with anything that changes what is indexed. An index of another format is rebuilt.
pub const FORMAT: &str = "pressmark-1";
pub const TOKENIZER: &str = "tape";

/// A document is one row, followed by a row for each further page of its text.
pub struct Fields {
    pub schema: Schema,
    /// One text of one document at one path. All its rows have it, and are deleted by it.
    pub edition: Field,
    pub key: Field,
    pub fingerprint: Field,
    pub language: Field,
    pub body_length: Field,
    pub title_length: Field,
    pub body: Field,
    pub title: Field,
    pub headings: Field,
    pub path: Field,
    /// A digest of the whole title, and of each alias.
    pub exact_title: Field,
    pub spellings: Field,
    pub page: Field,
}

pub static FIELDS: LazyLock<Fields> = LazyLock::new(|| {
    let mut builder = Schema::builder();
    let mut tape = |name, detail| {
        let indexing = TextFieldIndexing::default()
            .set_tokenizer(TOKENIZER)
            .set_index_option(detail)
            .set_fieldnorms(false);
        builder.add_text_field(name, TextOptions::default().set_indexing_options(indexing))
    };
    Fields {
        body: tape("body", IndexRecordOption::WithFreqsAndPositions),
        title: tape("title", IndexRecordOption::Basic),
        headings: tape("headings", IndexRecordOption::Basic),
        path: tape("path", IndexRecordOption::Basic),
        spellings: tape("spellings", IndexRecordOption::Basic),
        edition: builder.add_u64_field("edition", INDEXED),
        exact_title: builder.add_u64_field("exact_title", INDEXED),
        key: builder.add_u64_field("key", FAST),
        fingerprint: builder.add_u64_field("fingerprint", FAST),
        language: builder.add_u64_field("language", FAST),
        body_length: builder.add_u64_field("body_length", FAST),
        title_length: builder.add_u64_field("title_length", FAST),
        page: builder.add_bytes_field("page", STORED),
        schema: builder.build(),
    }
});

#[derive(Clone, Default)]
pub struct TapePlayer(Token);

pub struct Playing<'a> {
    rest: &'a str,
    /// How many positions the tape has moved on.
    steps: usize,
    token: &'a mut Token,
}

impl Tokenizer for TapePlayer {
    type TokenStream<'a> = Playing<'a>;

    fn token_stream<'a>(&'a mut self, text: &'a str) -> Playing<'a> {
        self.0.reset();
        Playing { rest: text, steps: 0, token: &mut self.0 }
    }
}

impl TokenStream for Playing<'_> {
    fn advance(&mut self) -> bool {
        let Some((term, steps, rest)) = Tape::split_first(self.rest) else { return false };
        self.rest = rest;
        self.steps += steps;
        self.token.position = self.steps.saturating_sub(1);
        self.token.text.clear();
        self.token.text.push_str(term);
        true
    }

    fn token(&self) -> &Token {
        self.token
    }

    fn token_mut(&mut self) -> &mut Token {
        self.token
    }
}
