//! One document as rows of the index.

use tantivy::TantivyDocument;

use super::page::{PageWriter, Role};
use super::schema::FIELDS;
use super::sentences;
use crate::analysis::{Analyzer, Language, Tape, folded_words};
use crate::markdown::{BlockKind, Markdown, Plain, SectionNames, clip};
use crate::model::{Document, DocumentKey, TextHash, path};

const LANGUAGE_SAMPLE_BYTES: usize = 1200;

pub fn edition(key: DocumentKey, fingerprint: u64) -> u64 {
    fingerprint ^ u64::from(key.0)
}

/// The same for two titles that differ only in case, accents or punctuation.
pub fn title_digest(title: &str) -> Option<u64> {
    let words = folded_words(title);
    (!words.is_empty()).then(|| TextHash::of(&words.join(" ")).as_u64())
}

pub fn rows(document: &Document, text: &str, analyzer: &mut Analyzer) -> Vec<TantivyDocument> {
    let markdown = Markdown::new(text, &document.path);
    let plain = markdown.plain();
    let language = Language::of(&language_sample(document.title(), &plain));
    analyzer.begin_document(language);
    // On many sites an alias is an old address, not another name.
    let aliases = || markdown.values("aliases").filter(|alias| !alias.contains('/'));

    let mut body = Body { analyzer, title: document.title(), tape: Tape::default(),
        headings: Tape::default(),
        pages: PageWriter::default(),
    };
    let opens_with_title = plain
        .blocks()
        .next()
        .is_some_and(|block| block.kind == BlockKind::Heading(1) && block.text == document.title());
    let title = (!opens_with_title).then(|| document.title());
    for label in title
        .into_iter()
        .chain(aliases())
        .chain(markdown.values("tags"))
        .chain(markdown.values("keywords"))
    {
        body.block(label, false, 1, |_| Role::Label);
    }
    for description in markdown.values("description") {
        Plain::of_line(description)
            .blocks()
            .for_each(|block| body.block(block.text, false, 1, |_| Role::Description));
    }
    body.blocks(&plain);
    let Body { tape: body, headings, pages, .. } = body;

    let (mut title, mut folders) = (Tape::default(), Tape::default());
    analyzer.write(document.title(), &mut title);
    let title_length = title.positions();
    aliases().for_each(|alias| analyzer.write(alias, &mut title));
    analyzer.write(path::without_extension(document.local_path()), &mut folders);

    let fields = &*FIELDS;
    let fingerprint = document.fingerprint();
    let mut rows: Vec<_> = pages
        .finish()
        .iter()
        .map(|page| page_row(page, edition(document.key, fingerprint)))
        .collect();
    let first = &mut rows[0];
    first.add_u64(fields.key, document.key.0.into());
    first.add_u64(fields.fingerprint, fingerprint);
    first.add_u64(fields.language, language.number() as u64);
    first.add_u64(fields.body_length, body.positions().into());
    first.add_u64(fields.title_length, title_length.into());
    let spellings = analyzer.take_spellings();
    for (field, tape) in [
        (fields.body, body),
        (fields.title, title),
        (fields.headings, headings),
        (fields.path, folders),
        (fields.spellings, spellings),
    ] {
        first.add_text(field, tape.as_str());
    }
    for digest in [document.title()].into_iter().chain(aliases()).filter_map(title_digest) {
        first.add_u64(fields.exact_title, digest);
    }
    rows
}

fn page_row(page: &[u8], edition: u64) -> TantivyDocument {
    let mut row = TantivyDocument::new();
    row.add_u64(FIELDS.edition, edition);
    row.add_bytes(FIELDS.page, page);
    row
}

fn language_sample(title: &str, plain: &Plain) -> String {
    let mut sample = title.to_owned();
    for block in plain.blocks().filter(|block| block.kind != BlockKind::Code) {
        if sample.len() >= LANGUAGE_SAMPLE_BYTES {
            break;
        }
        sample.push(' ');
        sample.push_str(&block.text[..block.text.floor_char_boundary(LANGUAGE_SAMPLE_BYTES / 2)]);
    }
    sample
}

/// Writes the body's terms and its pages side by side, so that their positions agree.
struct Body<'a> {
    analyzer: &'a mut Analyzer,
    title: &'a str,
    tape: Tape,
    headings: Tape,
    pages: PageWriter,
}

impl Body<'_> {
    fn blocks(&mut self, plain: &Plain) {
        let mut names = SectionNames::default();
        for block in plain.blocks() {
            match block.kind {
                BlockKind::Heading(level) => {
                    self.heading(block.text, level, &names.next(block.text), block.line)
                }
                BlockKind::Code => self.block(block.text, true, block.line, |_| Role::Code),
                BlockKind::Prose => self.block(block.text, false, block.line, |role| role),
            }
        }
    }

    fn heading(&mut self, text: &str, level: u8, name: &str, line: u32) {
        let shown = SectionNames::shown(text);
        // A paragraph that is underlined by accident is a heading too, and should still give snippets.
        let is_prose = clip(text, super::snippet::MAX_CHARACTERS).len() < text.len();
        if !is_prose {
            self.analyzer.write(text, &mut self.tape);
        }
        if text != self.title {
            self.analyzer.write(shown, &mut self.headings);
        }
        self.tape.skip();
        self.pages.push(Role::Heading(level), &[name, " ", shown], line, self.tape.positions());
        if is_prose {
            self.block(text, false, line, |role| role);
        }
    }

    fn block(&mut self, text: &str, is_code: bool, mut line: u32, role_for: fn(Role) -> Role) {
        let mut written = 0;
        sentences::split(text, is_code, |piece, starts_sentence| {
            let role = match (written, starts_sentence) {
                (0, _) => Role::Opening,
                (_, true) => Role::Sentence,
                (_, false) => Role::Clause,
            };
            written += piece.len();
            let (start, is_last) = (self.tape.positions(), written == text.len());
            self.analyzer.write(piece, &mut self.tape);
            // Every piece takes a position, so that a page is bounded even if it has no words.
            if is_last || self.tape.positions() == start {
                self.tape.skip();
            }
            self.pages.push(
                role_for(role),
                &[piece, if is_last { " " } else { "" }],
                line,
                self.tape.positions(),
            );
            line += piece.bytes().filter(|&byte| byte == b'\n').count() as u32;
        });
    }
}
