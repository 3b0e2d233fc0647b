//! A tree as a flat list of blocks of plain text, for search. Struck words and the descriptions of
//! images are left out.

use super::plain_writer::PlainWriter;
use super::{Cell, Element, Node, Tree};

/// Further columns are not kept in line under a cell that covers several rows.
const MAX_SPANNED_COLUMNS: usize = 32;
/// Raised, they are no power.
const ORDINAL_ENDINGS: [&str; 8] = ["st", "nd", "rd", "th", "e", "er", "re", "o"];

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum BlockKind {
    Heading(u8),
    /// A bold line that stands for a heading. It starts no section.
    BoldHeading,
    /// Of a tab, or the title of a callout, `<details>`, block of code or component.
    Label,
    /// The end of what the last open `Label` covers. It has no text.
    LabelEnd,
    #[default]
    Paragraph,
    ListItem,
    /// Cells are parted by " · ", and an empty one is "–".
    TableHeader,
    TableRow,
    Code,
    /// An entry of a list that only links to the page's own headings.
    Contents,
}

#[derive(Clone, Copy)]
pub struct Block<'a> {
    pub kind: BlockKind,
    /// In the file, from 1.
    pub line: u32,
    /// Empty only for `LabelEnd`. Words are parted by one space, or by a `\n` for each line end in
    /// the source.
    pub text: &'a str,
    /// The name of the section that a `Heading` starts.
    pub section: Option<&'a str>,
}

pub struct Plain {
    text: String,
    /// Each block's kind, its line, and where its text ends.
    blocks: Vec<(BlockKind, u32, u32)>,
    section_names: Vec<String>,
}

impl Plain {
    pub fn of(tree: &Tree) -> Self {
        let writer = PlainWriter::with_capacity(tree.strings.len());
        let mut walk = Walk { writer, ..Walk::default() };
        for &(node, line) in &tree.nodes {
            match node {
                Node::Text(text) => walk.text(tree.string(text), line),
                Node::Open(element) => walk.open(element, line),
                Node::Close(element) => walk.close(element, line),
                Node::LineBreak => walk.writer.space(),
                Node::Edge | Node::Rule => walk.part(),
                Node::Task { .. } | Node::Anchor(_) | Node::FootnoteReference(_) => {}
            }
        }
        walk.writer.begin(BlockKind::Paragraph);
        let PlainWriter { text, blocks, .. } = walk.writer;
        Self { text, blocks, section_names: tree.section_names.clone() }
    }

    pub fn blocks(&self) -> impl Iterator<Item = Block<'_>> {
        let (mut start, mut names) = (0, self.section_names.iter().map(String::as_str));
        self.blocks.iter().map(move |&(kind, line, end)| Block {
            kind,
            line,
            text: &self.text[std::mem::replace(&mut start, end as usize)..end as usize],
            section: matches!(kind, BlockKind::Heading(_)).then(|| names.next()).flatten(),
        })
    }
}

#[derive(Default)]
struct Walk {
    writer: PlainWriter,
    /// For each open block, the kind that words in it have.
    kinds: Vec<BlockKind>,
    /// For each open panel, how many labels it has shown.
    labels: Vec<u32>,
    /// How many elements are open whose words are left out.
    unseen: u32,
    /// A superscript or subscript that has no word yet.
    script: Option<Element>,
    column: usize,
    /// For each column, how many more rows a cell above covers.
    covered: [u8; MAX_SPANNED_COLUMNS],
}

impl Walk {
    fn kind(&self) -> BlockKind {
        self.kinds.last().copied().unwrap_or_default()
    }

    fn is_in_row(&self) -> bool {
        matches!(self.kind(), BlockKind::TableHeader | BlockKind::TableRow)
    }

    fn is_in_heading(&self) -> bool {
        matches!(self.kind(), BlockKind::Heading(_))
    }

    /// Ends a block, unless it is a row, a heading or a label: all in those stays together.
    fn part(&mut self) {
        match self.is_in_row() || self.is_in_heading() || self.kind() == BlockKind::Label {
            true => self.writer.space(),
            false => self.writer.begin(self.kind()),
        }
    }

    fn text(&mut self, text: &str, line: u32) {
        if self.unseen > 0 {
            return;
        }
        if let Some(script) = self.script.take() {
            self.writer.write(script_sign(script, self.writer.touching(), text), line);
        }
        self.writer.write(text, line);
    }

    fn open(&mut self, element: Element, line: u32) {
        let outer = self.kind();
        let kind = match element {
            // A heading is shown whole, since it stands for its section.
            Element::Struck if self.is_in_heading() => return self.text("~~", line),
            Element::Struck | Element::Image => return self.unseen += 1,
            Element::Superscript | Element::Subscript => return self.script = Some(element),
            Element::Cell(cell) => return self.cell(cell),
            _ if element.is_inline() => return,
            Element::Heading { level, .. } => BlockKind::Heading(level),
            Element::Label => BlockKind::Label,
            Element::Table => BlockKind::Paragraph,
            Element::Row { is_header: true } => BlockKind::TableHeader,
            Element::Row { is_header: false } => BlockKind::TableRow,
            _ if self.is_in_row() => outer,
            Element::BoldHeading => BlockKind::BoldHeading,
            Element::CodeBlock => BlockKind::Code,
            Element::List { is_contents: true, .. } => BlockKind::Contents,
            Element::List { .. } => BlockKind::ListItem,
            _ => outer,
        };
        self.kinds.push(kind);
        match element {
            Element::Panel(_) => self.labels.push(0),
            Element::Table => self.covered.fill(0),
            Element::Row { .. } => self.column = 0,
            _ => {}
        }
        match kind == outer && !matches!(element, Element::Row { .. }) {
            true => self.part(),
            false => self.writer.begin(kind),
        }
    }

    fn close(&mut self, element: Element, line: u32) {
        match element {
            Element::Struck if self.is_in_heading() => return self.text("~~", line),
            Element::Struck | Element::Image => return self.unseen -= 1,
            Element::Superscript | Element::Subscript => return self.script = None,
            Element::Cell(cell) => return (0..cell.more_columns).for_each(|_| self.writer.cell()),
            _ if element.is_inline() => return,
            // Each section has its block.
            Element::Heading { .. } if !self.writer.has_words() => self.writer.write("…", line),
            Element::Label if self.writer.has_words() => {
                self.labels.last_mut().into_iter().for_each(|labels| *labels += 1)
            }
            Element::Panel(_) => (0..self.labels.pop().unwrap_or(0))
                .for_each(|_| self.writer.empty_block(BlockKind::LabelEnd)),
            _ => {}
        }
        match self.kinds.pop() == Some(self.kind()) {
            true => self.part(),
            false => self.writer.begin(self.kind()),
        }
    }

    fn cell(&mut self, cell: Cell) {
        while let Some(rows @ 1..) = self.covered.get_mut(self.column) {
            (*rows, self.column) = (*rows - 1, self.column + 1);
            self.writer.cell();
        }
        let columns = 1 + usize::from(cell.more_columns);
        self.covered
            .iter_mut()
            .skip(self.column)
            .take(columns)
            .for_each(|rows| *rows = cell.more_rows);
        self.column += columns;
        self.writer.cell();
    }
}

/// What keeps `10<sup>3</sup>` from reading as 103.
fn script_sign(script: Element, before: Option<char>, text: &str) -> &'static str {
    let is_value = text.starts_with(|c: char| c.is_alphanumeric() || "+-−(".contains(c));
    match (script, before) {
        (Element::Superscript, Some(_)) if is_value && !ORDINAL_ENDINGS.contains(&text) => "^",
        (Element::Subscript, Some(before)) if is_value && before.is_numeric() => "_",
        _ => "",
    }
}
