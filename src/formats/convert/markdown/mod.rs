//! Writing the tree of blocks as Markdown. The result depends only on what a reader sees, and not on
//! how a program happened to save it, so that saving again makes no version.

mod inline;
mod table;
mod title;

use anydoc::model::{Block, Document, List, MarkerKind};
use foldhash::HashMap;

pub use inline::page_start;
pub use title::TITLE_LEVEL;

use crate::formats::Format;
use inline::Place;

pub fn write(mut document: Document, format: Format) -> String {
    let mut writer = Writer { format, note_numbers: HashMap::default() };
    if !writer.is_sheet() {
        title::settle(&mut document.blocks);
    }
    if format == Format::Pptx {
        document.blocks = title::head_each_slide(&document.blocks);
    }
    let mut parts = writer.blocks(&document.blocks);
    // A note that only hidden text refers to is hidden too.
    let mut notes: Vec<_> = (document.notes.iter())
        .filter_map(|note| Some((*writer.note_numbers.get(&note.id)?, &note.blocks)))
        .collect();
    notes.sort_by_key(|(number, _)| *number);
    for (number, blocks) in notes {
        parts.push(format!("[^{number}]: {}", writer.one_line(blocks)));
    }
    parts.join("\n\n") + "\n"
}

struct Writer {
    format: Format,
    /// By the notes' IDs, in the order of their first mention.
    note_numbers: HashMap<String, usize>,
}

impl Writer {
    fn is_sheet(&self) -> bool {
        matches!(self.format, Format::Xlsx | Format::Ods | Format::Csv)
    }

    /// Leaves out those that show nothing.
    fn blocks(&mut self, blocks: &[Block]) -> Vec<String> {
        blocks.iter().map(|block| self.block(block)).filter(|text| !text.is_empty()).collect()
    }

    fn block(&mut self, block: &Block) -> String {
        match block {
            Block::Heading { level, content, .. } => match self.inlines(content, Place::Heading) {
                text if text.is_empty() => text,
                text => format!("{} {text}", "#".repeat(usize::from(*level).clamp(1, 6))),
            },
            Block::Paragraph(content) => self.inlines(content, Place::Paragraph),
            Block::List(list) => self.list(list),
            Block::Table(table) => self.table(table),
            Block::BlockQuote(blocks) => indent(&self.blocks(blocks).join("\n\n"), "> ", "> "),
            Block::CodeBlock { text, .. } | Block::Math(text) => fenced(text),
            Block::Rule => String::new(),
        }
    }

    /// A number that Markdown cannot count, such as `2.2` or `(a)`, becomes the item's first word.
    fn list(&mut self, list: &List) -> String {
        let items = list.items.iter().zip(list.start..).filter_map(|(item, number)| {
            let mut text = String::new();
            for block in &item.blocks {
                let written = self.block(block);
                let is_tight = matches!(block, Block::List(_)) && written.starts_with("- ");
                if !text.is_empty() && !written.is_empty() {
                    text += if is_tight { "\n" } else { "\n\n" };
                }
                text += &written;
            }
            let marker = match (list.marker, &item.marker_label) {
                _ if text.is_empty() => return None,
                (MarkerKind::Bullet, _) => "- ".to_owned(),
                (MarkerKind::Decimal, None) => format!("{number}. "),
                (kind, label) => {
                    let label = label.clone().unwrap_or_else(|| kind.label(number));
                    let label =
                        self.inlines(&[anydoc::model::Inline::plain(label)], Place::Paragraph);
                    let starts_with_words = matches!(item.blocks[0], Block::Paragraph(_));
                    text = [label, text].join(if starts_with_words { " " } else { "\n\n" });
                    "- ".to_owned()
                }
            };
            Some(indent(&text, &marker, &" ".repeat(marker.len())))
        });
        items.collect::<Vec<_>>().join("\n")
    }
}

fn indent(text: &str, first: &str, others: &str) -> String {
    let margins = [first].into_iter().chain(std::iter::repeat(others));
    let lines = margins.zip(text.lines()).map(|(margin, line)| match line {
        "" => margin.trim_end().to_owned(),
        _ => format!("{margin}{line}"),
    });
    lines.collect::<Vec<_>>().join("\n")
}

fn fenced(code: &str) -> String {
    let code = code.replace(|c: char| c.is_control() && !"\n\t".contains(c), "");
    let fence = "`".repeat(code.split(|c| c != '`').map(str::len).fold(2, usize::max) + 1);
    match code.trim_end().trim_start_matches('\n') {
        "" => String::new(),
        code => format!("{fence}\n{code}\n{fence}"),
    }
}
