//! Which of a line's indentation means something, where none of it means code: in MDX and in
//! MkDocs' admonitions. It nests lists, and it belongs to fenced code.

use super::dialects;

/// With [`MAX_MARKER_BYTES`], it bounds what a line can grow by.
const MAX_LIST_DEPTH: usize = 12;
const MAX_MARKER_BYTES: usize = 8;

/// Where some content starts on its lines.
#[derive(Clone, Copy, Default)]
struct Column {
    written: usize,
    shown: usize,
}

/// Notes what each line lost, to give it back.
#[derive(Default)]
pub struct Indentation<'a> {
    /// The open list items, outermost first.
    items: Vec<Column>,
    /// Of the last line outside code.
    last: Column,
    /// An offset in the flat text, with the spaces and then the code's own margin that go there.
    lost: Vec<(usize, usize, &'a str)>,
}

impl<'a> Indentation<'a> {
    /// A line outside code, which starts at `offset` in the flat text.
    pub fn line(&mut self, offset: usize, margin: &str, content: &str) {
        if content.trim_ascii().is_empty() {
            return;
        }
        let written = margin.chars().map(width).sum();
        while self.items.pop_if(|item| written < item.written).is_some() {}
        let shown = self.items.last().map_or(0, |item| item.shown);
        self.note(offset, shown, "");
        self.last = Column { written, shown };
        let marker = content.len() - dialects::without_list_marker(content).len();
        if (1..=MAX_MARKER_BYTES).contains(&marker) && self.items.len() < MAX_LIST_DEPTH {
            self.last = Column { written: written + marker, shown: shown + marker };
            self.items.push(self.last);
        }
    }

    /// A line of fenced code keeps what it has beyond its fence's margin.
    pub fn code(&mut self, offset: usize, margin: &'a str) {
        let mut passed = 0;
        let own = margin.trim_start_matches(|c| {
            passed += width(c);
            passed <= self.last.written
        });
        self.note(offset, self.last.shown, own);
    }

    pub fn end_lists(&mut self) {
        self.items.clear();
        self.last = Column::default();
    }

    pub fn restore(&self, flat: &str) -> String {
        let (mut text, mut done) = (String::with_capacity(flat.len()), 0);
        for &(offset, spaces, own) in &self.lost {
            text.extend([&flat[done..offset], &" ".repeat(spaces), own]);
            done = offset;
        }
        text + &flat[done..]
    }

    fn note(&mut self, offset: usize, spaces: usize, own: &'a str) {
        if spaces > 0 || !own.is_empty() {
            self.lost.push((offset, spaces, own));
        }
    }
}

fn width(space: char) -> usize {
    if space == '\t' { 4 } else { 1 }
}
