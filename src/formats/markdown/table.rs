//! The cells of a Markdown table, as HTML. The parser's own have a `style`, which is not let through.

use pulldown_cmark::{Alignment, Event};

/// The parser fills each row up to the head's width, so a short row can bring thousands of cells.
const MAX_EMPTY_CELLS_AT_END: usize = 8;

#[derive(Default)]
pub struct Table {
    alignments: Vec<Alignment>,
    is_in_head: bool,
    column: usize,
    /// How many events there were when the open cell's content began.
    content_start: usize,
    /// Since the row's last cell with content.
    empty_cells: usize,
}

impl Table {
    pub fn new(alignments: Vec<Alignment>) -> Self {
        Self { alignments, is_in_head: true, ..Self::default() }
    }

    pub fn start_cell(&mut self, events: &mut Vec<Event>) {
        let align = match self.alignments.get(self.column) {
            Some(Alignment::Left) => r#" align="left""#,
            Some(Alignment::Center) => r#" align="center""#,
            Some(Alignment::Right) => r#" align="right""#,
            Some(Alignment::None) | None => "",
        };
        events.push(Event::Html(format!("<{}{align}>", self.cell_name()).into()));
        (self.column, self.content_start) = (self.column + 1, events.len());
    }

    pub fn end_cell(&mut self, events: &mut Vec<Event>) {
        self.empty_cells =
            if events.len() == self.content_start { self.empty_cells + 1 } else { 0 };
        events.push(Event::Html(format!("</{}>", self.cell_name()).into()));
    }

    pub fn end_row(&mut self, events: &mut Vec<Event>) {
        if self.empty_cells > MAX_EMPTY_CELLS_AT_END {
            events.truncate(events.len().saturating_sub(2 * self.empty_cells));
        }
        (self.is_in_head, self.column, self.empty_cells) = (false, 0, 0);
    }

    fn cell_name(&self) -> &'static str {
        if self.is_in_head { "th" } else { "td" }
    }
}
