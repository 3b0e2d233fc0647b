//! A document as a reader sees it. Search text, sections, links and the page all come from this
//! one tree, so they agree. It holds no comment, script or style.

mod anchors;
mod builder;
mod links;
mod outline;
mod plain;
mod plain_writer;
mod section_names;
mod shapes;
mod trail;

pub use anchors::Anchors;
pub use builder::{Builder, Handle};
pub use links::{Link, LinkKind, Target};
pub use outline::Section;
pub use plain::{Block, BlockKind, Plain};
pub use section_names::SectionNames;
pub use trail::Trail;

/// The nodes are in reading order, and each `Open` has its `Close`, so no walk needs recursion.
#[derive(Default)]
pub struct Tree {
    /// Each with its line in the file, from 1.
    nodes: Vec<(Node, u32)>,
    /// What all spans point into.
    strings: String,
    section_names: Vec<String>,
    /// The images that name a file, by their places among the nodes.
    image_files: Vec<(usize, LinkKind, Span)>,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Node {
    Open(Element),
    Close(Element),
    Text(Span),
    LineBreak,
    /// The edge of a block that has no meaning of its own, such as a `<div>`.
    Edge,
    Rule,
    Task {
        is_done: bool,
    },
    /// A name by which links lead here.
    Anchor(Span),
    FootnoteReference(u32),
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Element {
    Paragraph,
    /// With its section's place in the outline.
    Heading {
        level: u8,
        section: u32,
    },
    /// It looks like a heading, and starts no section.
    BoldHeading,
    CodeBlock,
    /// Of the panel that it stands in.
    Label,

    Quote,
    List {
        start: Option<i32>,
        numbering: Numbering,
        is_contents: bool,
    },
    /// With its own number, from which the list counts on.
    Item(Option<i32>),
    Table,
    Row {
        is_header: bool,
    },
    Cell(Cell),
    Panel(Panel),
    Footnote(u32),

    Emphasis,
    Strong,
    Struck,
    Marked,
    Code,
    Superscript,
    Subscript,
    Link(LinkKind, Span),
    /// It holds its description.
    Image,
}

#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Numbering {
    pub numerals: Numerals,
    pub order: Order,
}

#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub enum Numerals {
    #[default]
    Decimal,
    LowerAlpha,
    UpperAlpha,
    LowerRoman,
    UpperRoman,
}

#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub enum Order {
    #[default]
    Up,
    Down,
    /// The list starts at the number of its items.
    DownToOne,
}

/// Blocks under a label.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Panel {
    Callout(Tone),
    Details,
    /// A tab, a card, or code with a title.
    Titled,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Tone {
    Note,
    Tip,
    Important,
    Warning,
    Danger,
}

#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Cell {
    pub is_header: bool,
    pub alignment: Option<Alignment>,
    /// How many it covers beside its own.
    pub more_columns: u8,
    pub more_rows: u8,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Alignment {
    Left,
    Center,
    Right,
}

/// A string of the tree's.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Span {
    start: u32,
    end: u32,
}

impl Tree {
    /// Each with its line in the file.
    pub fn nodes(&self) -> &[(Node, u32)] {
        &self.nodes
    }

    pub fn string(&self, span: Span) -> &str {
        &self.strings[span.start as usize..span.end as usize]
    }

    pub fn section_name(&self, place: usize) -> &str {
        &self.section_names[place]
    }
}

impl Element {
    /// One with bullets, or with plain numbers from `start` on.
    pub fn list(start: Option<i32>) -> Self {
        Self::List { start, numbering: Numbering::default(), is_contents: false }
    }

    pub fn is_inline(self) -> bool {
        use Element::*;
        matches!(self, Emphasis | Strong | Struck | Marked | Code | Superscript | Subscript)
            || matches!(self, Link(..) | Image)
    }

    /// Whether it is a block that holds words, and no other blocks.
    fn is_leaf(self) -> bool {
        use Element::*;
        matches!(self, Paragraph | Heading { .. } | BoldHeading | CodeBlock | Label)
    }
}
