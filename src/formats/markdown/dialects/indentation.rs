//! Which of a line's indentation means something, where none of it means code: in MDX and in
//! MkDocs' admonitions. It nests lists, and it belongs to fenced code.

use super::syntax;

/// With [`MAX_MARKER_BYTES`], it bounds what a line can grow by.
const MAX_LIST_DEPTH: usize = 12;
const MAX_MARKER_BYTES: usize = 8;

/// Where some content starts on its lines.
#[derive(Clone, Copy, Default)]
struct Column {
    written: usize,
    shown: usize,
}

#[derive(Default)]
pub struct Indentation {
    /// The open list items, outermost first.
    items: Vec<Column>,
    /// Of the last line outside code.
    last: Column,
}

impl Indentation {
    /// How many spaces a line outside code keeps.
    pub fn of_line(&mut self, margin: &str, content: &str) -> usize {
        if content.trim_ascii().is_empty() {
            return 0;
        }
        let written = width(margin);
        while self.items.pop_if(|item| written < item.written).is_some() {}
        let shown = self.items.last().map_or(0, |item| item.shown);
        self.last = Column { written, shown };
        let marker = content.len() - syntax::without_list_marker(content).len();
        if (1..=MAX_MARKER_BYTES).contains(&marker) && self.items.len() < MAX_LIST_DEPTH {
            self.last = Column { written: written + marker, shown: shown + marker };
            self.items.push(self.last);
        }
        shown
    }

    /// A line of fenced code gets its fence's spaces, and keeps what it has beyond that margin.
    pub fn of_code<'a>(&self, margin: &'a str) -> (usize, &'a str) {
        let mut passed = 0;
        let own = margin.trim_start_matches(|space| {
            passed += width_of(space);
            passed <= self.last.written
        });
        (self.last.shown, own)
    }

    pub fn end_lists(&mut self) {
        self.items.clear();
        self.last = Column::default();
    }
}

pub fn width(margin: &str) -> usize {
    margin.chars().map(width_of).sum()
}

fn width_of(space: char) -> usize {
    if space == '\t' { 4 } else { 1 }
}
