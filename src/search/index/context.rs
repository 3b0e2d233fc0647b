//! What each piece of a document's text is, and what it stands under.

use serde::{Deserialize, Serialize};

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub enum Role {
    /// The first sentence of a paragraph, of a list item, and of a table row.
    Paragraph,
    ListItem,
    TableRow,
    /// A later sentence of one of those.
    Sentence,
    /// Goes on with a sentence that is too long for a snippet.
    Clause,
    /// One line.
    Code,
    TableHeader,
    /// With its level.
    Heading(u8),
    /// A bold line that stands for a heading. It starts no section.
    BoldHeading,
    /// The name of a tab or the title of a callout, and the end of what it covers.
    Label,
    LabelEnd,
    /// Of the front matter's description.
    Description,
    /// The title, a keyword or an entry of a table of contents: it is searched, and is no answer.
    Metadata,
}

/// Below that of every real heading.
const BOLD_LEVEL: u8 = 7;
/// Of labels that lie inside each other, only the outer ones are kept.
const MAX_LABELS: usize = 4;

/// Something about each heading, label and table header that a place stands under.
pub struct Context<T> {
    /// Outermost first.
    headings: Vec<(u8, T)>,
    labels: Vec<T>,
    open_labels: usize,
    table_header: Option<T>,
}

impl<T> Default for Context<T> {
    fn default() -> Self {
        Self { headings: Vec::new(), labels: Vec::new(), open_labels: 0, table_header: None }
    }
}

impl<T> Context<T> {
    /// Moves on to the next piece. `about` is asked if later pieces stand under it.
    pub fn pass(&mut self, role: Role, about: impl FnOnce() -> T) {
        if !matches!(role, Role::TableRow | Role::Sentence | Role::Clause) {
            self.table_header = None;
        }
        match role {
            Role::Heading(level) => self.enter(level, about()),
            Role::BoldHeading => self.enter(BOLD_LEVEL, about()),
            Role::TableHeader => self.table_header = Some(about()),
            Role::Label => {
                self.open_labels += 1;
                self.labels.extend((self.open_labels <= MAX_LABELS).then(about));
            }
            Role::LabelEnd => {
                self.open_labels = self.open_labels.saturating_sub(1);
                self.labels.truncate(self.open_labels);
            }
            _ => {}
        }
    }

    fn enter(&mut self, level: u8, about: T) {
        self.headings.truncate(self.headings.partition_point(|(outer, _)| *outer < level));
        self.headings.push((level, about));
    }

    /// The headings, outermost first, and then the labels.
    pub fn trail(&self) -> impl Iterator<Item = &T> {
        self.headings.iter().map(|(_, about)| about).chain(&self.labels)
    }

    /// The heading of the section, and the bold heading, labels and table header inside it.
    pub fn nearest(&self) -> impl Iterator<Item = &T> {
        let bold = self.headings.last().filter(|(level, _)| *level == BOLD_LEVEL);
        let inner = bold.map(|(_, about)| about).into_iter().chain(&self.labels);
        self.section().into_iter().chain(inner).chain(&self.table_header)
    }

    pub fn section(&self) -> Option<&T> {
        self.headings.iter().rfind(|(level, _)| *level < BOLD_LEVEL).map(|(_, about)| about)
    }

    pub fn table_header(&self) -> Option<&T> {
        self.table_header.as_ref()
    }

    /// The pieces that, passed in this order, make the same context.
    pub fn pieces(&self) -> impl Iterator<Item = (Role, &T)> {
        let role =
            |level| if level == BOLD_LEVEL { Role::BoldHeading } else { Role::Heading(level) };
        let headings = self.headings.iter().map(move |(level, about)| (role(*level), about));
        let labels = self.labels.iter().map(|about| (Role::Label, about));
        headings
            .chain(labels)
            .chain(self.table_header.iter().map(|about| (Role::TableHeader, about)))
    }
}
