//! What the index holds of one document.

use tantivy::TantivyDocument;
use tantivy::schema::Field;

use super::Role;
use super::editions::EditionPath;
use super::page::PageWriter;
use super::schema::FIELDS;
use super::sentences::{self, MAX_CHARACTERS};
use crate::formats::markdown::Markdown;
use crate::formats::tree::{Block, BlockKind, Plain, SectionNames};
use crate::model::{Document, TextHash, path};
use crate::search::analysis::{Analyzer, Language, TermBuffer, folded_words};
use crate::text::is_longer;

const LANGUAGE_SAMPLE_BYTES: usize = 600;

/// The terms of each indexed field.
#[derive(Default)]
pub struct TermBuffers {
    pub body: TermBuffer,
    title: TermBuffer,
    headings: TermBuffer,
    path: TermBuffer,
    spellings: TermBuffer,
    exact_title: TermBuffer,
}

/// What a document has beside its terms.
pub struct Entry {
    pub columns: TantivyDocument,
    pub pages: Vec<Vec<u8>>,
}

impl TermBuffers {
    pub fn by_field(&mut self) -> [(Field, &mut TermBuffer); 6] {
        let fields = &*FIELDS;
        [
            (fields.body, &mut self.body),
            (fields.title, &mut self.title),
            (fields.headings, &mut self.headings),
            (fields.path, &mut self.path),
            (fields.spellings, &mut self.spellings),
            (fields.exact_title, &mut self.exact_title),
        ]
    }
}

/// How a text names a document, weakest first.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Naming {
    Alias,
    Title,
}

/// The same for two names that differ only in case, accents or punctuation.
pub fn name_term(name: &str, naming: Naming) -> Option<String> {
    let words = folded_words(name);
    (!words.is_empty())
        .then(|| format!("{}{:010x}", naming as u8, TextHash::of(&words.join(" ")).as_u64() >> 24))
}

pub fn analyse(
    document: &Document,
    text: &str,
    analyzer: &mut Analyzer,
    buffers: &mut TermBuffers,
) -> Entry {
    // Outsiders get no comments, so none may be found or shown in a snippet.
    let text = match document.facts.comment_bytes {
        0 => text.into(),
        _ => Markdown::without_comments(text),
    };
    let markdown = Markdown::new(&text);
    let plain = markdown.plain();
    let title = document.title();
    let guess = Language::guess(&language_sample(title, &plain));
    analyzer.begin_document(guess);
    // On many sites an alias is an old address, not another name.
    let aliases = || markdown.values("aliases").filter(|alias| !alias.contains('/'));

    let mut body = Body { analyzer, buffers, title, pages: PageWriter::default() };
    let opens_with_title = plain
        .blocks()
        .next()
        .is_some_and(|block| block.kind == BlockKind::Heading(1) && block.text == title);
    let labels = (!opens_with_title)
        .then_some(title)
        .into_iter()
        .chain(aliases())
        .chain(markdown.values("tags"))
        .chain(markdown.values("keywords"));
    labels.for_each(|label| body.front_matter(label, 1, Role::Metadata));
    for description in markdown.values("description") {
        Plain::of_line(description).blocks().for_each(|block| {
            body.front_matter(block.text, markdown.line_of("description"), Role::Description)
        });
    }
    body.blocks(&plain);
    let pages = body.pages.finish();

    let fields = &*FIELDS;
    let mut columns = TantivyDocument::new();
    analyzer.write(title, &mut buffers.title);
    columns.add_u64(fields.title_length, buffers.title.positions().into());
    columns.add_u64(fields.body_length, buffers.body.positions().into());
    columns.add_u64(fields.key, document.key.0.into());
    columns.add_u64(fields.fingerprint, document.fingerprint().get());
    columns.add_u64(fields.language, guess.language.number() as u64);
    let path = EditionPath::of(document.local_path());
    columns.add_u64(fields.name_digest, path.name_digest(document.facts.title.as_deref()).into());
    columns.add_u64(fields.is_edition, (!path.edition.is_current()).into());
    columns.add_u64(fields.is_partial, analyzer.has_left_words_out().into());

    aliases().for_each(|alias| analyzer.write(alias, &mut buffers.title));
    analyzer.write(path::without_extension(document.local_path()), &mut buffers.path);
    analyzer.write_spellings(&mut buffers.spellings);
    let names =
        [(title, Naming::Title)].into_iter().chain(aliases().map(|alias| (alias, Naming::Alias)));
    for term in names.filter_map(|(name, naming)| name_term(name, naming)) {
        buffers.exact_title.add(analyzer.id(&term));
    }
    Entry { columns, pages }
}

fn language_sample(title: &str, plain: &Plain) -> String {
    let mut sample = title.to_owned();
    for block in plain.blocks().filter(|block| block.kind != BlockKind::Code) {
        if sample.len() >= LANGUAGE_SAMPLE_BYTES {
            break;
        }
        sample.push(' ');
        sample.push_str(&block.text[..block.text.floor_char_boundary(LANGUAGE_SAMPLE_BYTES)]);
    }
    sample
}

/// Writes the body's terms and its pages side by side, so that their positions agree.
struct Body<'a> {
    analyzer: &'a mut Analyzer,
    buffers: &'a mut TermBuffers,
    title: &'a str,
    pages: PageWriter,
}

impl Body<'_> {
    fn front_matter(&mut self, value: &str, line: u32, role: Role) {
        let text = value.replace(char::is_control, " ");
        self.block(&Block { kind: BlockKind::Paragraph, line, text: &text, section: None }, role);
    }

    fn blocks(&mut self, plain: &Plain) {
        for block in plain.blocks() {
            match block.kind {
                BlockKind::Heading(level) => {
                    self.heading(&block, level, block.section.map(str::to_owned))
                }
                BlockKind::LabelEnd => {
                    self.pages.begin_block(block.line);
                    self.pages.push(Role::LabelEnd, "", self.buffers.body.positions());
                }
                BlockKind::BoldHeading => self.block(&block, Role::BoldHeading),
                BlockKind::Label => self.block(&block, Role::Label),
                BlockKind::Paragraph => self.block(&block, Role::Paragraph),
                BlockKind::ListItem => self.block(&block, Role::ListItem),
                BlockKind::TableHeader => self.block(&block, Role::TableHeader),
                BlockKind::TableRow => self.block(&block, Role::TableRow),
                BlockKind::Code => self.block(&block, Role::Code),
                BlockKind::Contents => self.block(&block, Role::Metadata),
            }
        }
    }

    fn heading(&mut self, block: &Block, level: u8, name: Option<String>) {
        let shown = SectionNames::shown(block.text);
        // A paragraph that is underlined by accident is a heading too, and should still give
        // snippets.
        let is_prose = is_longer(block.text, MAX_CHARACTERS);
        if !is_prose {
            self.analyzer.write(block.text, &mut self.buffers.body);
        }
        if block.text != self.title {
            self.analyzer.write(shown, &mut self.buffers.headings);
        }
        self.buffers.body.skip();
        self.pages.begin_block(block.line);
        self.pages.push_named(Role::Heading(level), shown, name, self.buffers.body.positions());
        if is_prose {
            self.block(block, Role::Paragraph);
        }
    }

    fn block(&mut self, block: &Block, role: Role) {
        // A cover page or a running head repeats the title.
        let is_title = matches!(role, Role::Paragraph | Role::BoldHeading)
            && block.text.eq_ignore_ascii_case(self.title);
        let role = if is_title { Role::Metadata } else { role };
        let buffer = &mut self.buffers.body;
        let mut left = block.text.len();
        self.pages.begin_block(block.line);
        sentences::split(block.text, role, |piece, role| {
            let start = buffer.positions();
            self.analyzer.write(piece, buffer);
            left -= piece.len();
            // Every piece takes a position, so that a page is bounded even if it has no words.
            if left == 0 || buffer.positions() == start {
                buffer.skip();
            }
            self.pages.push(role, piece, buffer.positions());
        });
    }
}
