//! Cutting a document into the passages that are embedded.
//!
//! Passages end with a section or a paragraph where they can, so an edit changes few of them.

use std::ops::Range;

use super::page::{Page, Piece, Role};
use super::scope::{Scope, Slot};
use super::{Texts, page, schema};
use crate::Result;
use crate::formats::tree::Trail;
use crate::model::Document;
use crate::search::analysis::Language;
use crate::text::{clip, on_one_line};

/// In bytes, which follow a model's tokens more closely than characters do. A paragraph's end ends
/// a passage that has the first; none has much more than the second.
const ENOUGH: usize = 350;
const FULL: usize = 700;
/// Of the title, and of each heading.
const HEADING_CHARACTERS: usize = 120;

/// So many tell a document's language.
const SAMPLED_PASSAGES: usize = 4;

/// Changes when stored spans no longer fit: with the index's format, and with the rules here.
pub fn layout() -> String {
    format!("{}/passages-2", schema::FORMAT)
}

pub struct Passage {
    /// The positions of its words.
    pub span: Range<u32>,
    /// Its title and headings, then its prose. Code is left to full-text search.
    pub text: String,
}

pub struct Cut {
    /// At least one.
    pub passages: Vec<Passage>,
    /// The two-letter code of their language, if that is beyond doubt.
    pub language: Option<&'static str>,
}

pub fn cut(scope: &Scope, slot: Slot, texts: &Texts) -> Result<Cut> {
    let document = scope.document(slot);
    let markdown = page::dictionary(document, texts)?;
    let mut cutter = Cutter::new(document);
    for number in 0..=page::page_of(scope.body_length(slot).saturating_sub(1)) {
        let bytes = scope.page(slot, number, &markdown)?;
        // The headings that a later page repeats take no positions.
        let pieces = Page::read(&bytes)?.pieces;
        pieces.iter().filter(|piece| piece.start < piece.end).for_each(|piece| cutter.add(piece));
    }
    let passages = cutter.finish();
    let spread = passages.iter().step_by(passages.len().div_ceil(SAMPLED_PASSAGES));
    let sample: Vec<_> = spread.map(|passage| passage.text.as_str()).collect();
    Ok(Cut { language: Language::sure_code(&sample.join(" ")), passages })
}

struct Cutter<'a> {
    title: &'a str,
    trail: Trail<String>,
    span: Range<u32>,
    prose: String,
    /// The first of it, for a document that has no prose. A bare title is near to too much.
    code: String,
    passages: Vec<Passage>,
}

impl<'a> Cutter<'a> {
    fn new(document: &'a Document) -> Self {
        let title = clip(document.title(), HEADING_CHARACTERS);
        Self {
            title,
            trail: Trail::default(),
            span: 0..0,
            prose: String::new(),
            code: String::new(),
            passages: vec![],
        }
    }

    fn add(&mut self, piece: &Piece) {
        match piece.role {
            Role::Heading(level) => {
                self.close();
                self.trail.enter(level, clip(piece.text.trim(), HEADING_CHARACTERS).to_owned());
            }
            Role::Code if self.code.len() < ENOUGH => self.code.push_str(piece.text),
            Role::Code | Role::Label => {}
            Role::Sentence | Role::Clause | Role::Description => {
                if self.prose.len() + piece.text.len() > FULL {
                    self.close();
                }
                if self.prose.is_empty() {
                    self.span.start = piece.start;
                }
                self.span.end = piece.end;
                self.prose.push_str(piece.text);
                if self.prose.len() >= ENOUGH && piece.text.ends_with("\n\n") {
                    self.close();
                }
            }
        }
    }

    fn close(&mut self) {
        if !self.prose.is_empty() {
            self.push();
        }
    }

    fn push(&mut self) {
        let headings = self.trail.iter().map(|(_, heading)| heading.as_str());
        let headings = headings.filter(|heading| *heading != self.title);
        let context: Vec<_> = [self.title].into_iter().chain(headings).collect();
        // Blank lines and wrapping must not change a passage's hash.
        let text = format!("{}: {}", context.join(" > "), on_one_line(&self.prose));
        self.passages.push(Passage { span: self.span.clone(), text });
        self.prose.clear();
    }

    fn finish(mut self) -> Vec<Passage> {
        self.close();
        if self.passages.is_empty() {
            self.prose = std::mem::take(&mut self.code);
            self.push();
        }
        self.passages
    }
}
