//! Cutting a document into the passages that are embedded.
//!
//! Passages end with a section or a paragraph where they can, so an edit changes few of them.

use std::ops::Range;

use crate::Result;
use crate::model::Document;
use crate::search::analysis::Language;
use crate::search::{Context, DocNumber, FORMAT, Piece, Role, Scope, Texts};
use crate::text::{clip, on_one_line};

/// In bytes, which follow a model's tokens more closely than characters do. A paragraph's end ends
/// a passage that has the first; none has much more than the second.
const ENOUGH: usize = 160;
const FULL: usize = 340;
/// Of the title, and of each heading.
const HEADING_CHARACTERS: usize = 120;

/// So many tell a document's language.
const SAMPLED_PASSAGES: usize = 4;

/// Changes when stored spans no longer fit: with the index's format, and with the rules here.
pub fn layout() -> String {
    format!("{}/passages-3", FORMAT)
}

pub struct Chunk {
    /// The positions of its words.
    pub span: Range<u32>,
    /// Its title and headings, then its prose. Code is left to full-text search.
    pub text: String,
}

pub struct Chunked {
    /// At least one.
    pub passages: Vec<Chunk>,
    /// The two-letter code of their language, if that is beyond doubt.
    pub language: Option<&'static str>,
}

pub fn chunk(scope: &Scope, doc: DocNumber, texts: &Texts) -> Result<Chunked> {
    let mut chunker = Chunker::new(scope.document(doc));
    scope.each_piece(doc, texts, |piece| chunker.add(piece))?;
    let passages = chunker.finish();
    let spread = passages.iter().step_by(passages.len().div_ceil(SAMPLED_PASSAGES));
    let sample: Vec<_> = spread.map(|passage| passage.text.as_str()).collect();
    Ok(Chunked { language: Language::sure_code(&sample.join(" ")), passages })
}

struct Chunker<'a> {
    title: &'a str,
    context: Context<String>,
    span: Range<u32>,
    prose: String,
    /// The first of it, for a document that has no prose. A bare title is near to too much.
    code: String,
    passages: Vec<Chunk>,
}

impl<'a> Chunker<'a> {
    fn new(document: &'a Document) -> Self {
        let title = clip(document.title(), HEADING_CHARACTERS);
        Self {
            title,
            context: Context::default(),
            span: 0..0,
            prose: String::new(),
            code: String::new(),
            passages: vec![],
        }
    }

    fn add(&mut self, piece: &Piece) {
        match piece.role {
            Role::Heading(_)
            | Role::BoldHeading
            | Role::Label
            | Role::LabelEnd
            | Role::TableHeader => self.close(),
            Role::Code if self.code.len() < FULL => self.code.push_str(piece.text),
            Role::Code | Role::Metadata => {}
            role => {
                let starts_block =
                    matches!(role, Role::Paragraph | Role::ListItem | Role::TableRow);
                if self.prose.len() + piece.text.len() > FULL
                    || starts_block && self.prose.len() >= ENOUGH
                {
                    self.close();
                }
                if self.prose.is_empty() {
                    self.span.start = piece.start;
                }
                self.span.end = piece.end;
                self.prose.push_str(piece.text);
            }
        }
        self.context.pass(piece.role, || clip(piece.text.trim(), HEADING_CHARACTERS).to_owned());
    }

    fn close(&mut self) {
        if !self.prose.is_empty() {
            self.push();
        }
    }

    fn push(&mut self) {
        let headings = self.context.trail().chain(self.context.table_header()).map(String::as_str);
        let headings = headings.filter(|heading| *heading != self.title);
        let context: Vec<_> = [self.title].into_iter().chain(headings).collect();
        // Blank lines and wrapping must not change a passage's hash.
        let text = format!("{}: {}", context.join(" > "), on_one_line(&self.prose));
        self.passages.push(Chunk { span: self.span.clone(), text });
        self.prose.clear();
    }

    fn finish(mut self) -> Vec<Chunk> {
        self.close();
        if self.passages.is_empty() {
            self.prose = std::mem::take(&mut self.code);
            self.push();
        }
        self.passages
    }
}
