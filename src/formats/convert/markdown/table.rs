//! Tables, with a line for each row.

use anydoc::model::{Block, Cell, CellSlot, Inline, Table, TableKind};

use super::Writer;
use super::inline::Place;
use crate::formats::convert::escape;

/// A longer table starts again under its header. Markdown is parsed in pieces of 1 MiB, and a block
/// is sure to stay whole only if it is under half of that.
const MAX_TABLE_BYTES: usize = 256 << 10;

impl Writer {
    pub(super) fn table(&mut self, table: &Table) -> String {
        let cells = || table.grid.iter().flatten().filter_map(own_cell);
        let holds_layout = |block: &Block| matches!(block, Block::Table(_));
        let only_arranges = table.kind == TableKind::Layout
            || table.grid.iter().all(|row| row.len() < 2)
            || cells().flat_map(|cell| &cell.blocks).any(holds_layout);
        if only_arranges {
            let parts: Vec<_> = cells().flat_map(|cell| self.blocks(&cell.blocks)).collect();
            return parts.join("\n\n");
        }
        let mut rows = self.filled_rows(table);
        // A title or a remark above the header stands alone in its row. But so does the header
        // of two columns whose corner is empty.
        let is_title = |row: &&Vec<String>| match &row[..] {
            [corner, _] if corner.is_empty() => false,
            _ => row.iter().filter(|cell| !cell.is_empty()).count() == 1,
        };
        let titles = rows.iter().take_while(is_title).count();
        let mut parts: Vec<_> = rows.drain(..titles).map(|row| row.concat()).collect();
        parts.iter_mut().for_each(escape::guard_start);

        let width = rows.iter().map(Vec::len).max().unwrap_or(0);
        let is_used = |column: &usize| {
            rows.iter().any(|row| row.get(*column).is_some_and(|cell| !cell.is_empty()))
        };
        let columns: Vec<_> = (0..width).filter(is_used).collect();
        let line = |row: &[String]| {
            let cells = columns.iter().map(|&column| row.get(column).map_or("", String::as_str));
            format!("| {} |", cells.collect::<Vec<_>>().join(" | "))
        };
        let mut lines: Vec<_> = rows.iter().map(|row| line(row)).collect();
        if !lines.is_empty() {
            // Two columns without a header are names and their values, and neither heads the other.
            if columns.len() == 2 && table.header_rows == 0 && titles == 0 && !self.is_sheet() {
                lines.insert(0, line(&[]));
            }
            let head = format!("{}\n|{}", lines[0], " --- |".repeat(columns.len()));
            let mut text = head.clone();
            for line in &lines[1..] {
                if text.len() - head.len() > MAX_TABLE_BYTES {
                    parts.push(std::mem::replace(&mut text, head.clone()));
                }
                text.extend(["\n", line]);
            }
            parts.push(text);
        }
        parts.join("\n\n")
    }

    /// A cell that spans rows is repeated in each, so that a row can be read alone.
    fn filled_rows(&mut self, table: &Table) -> Vec<Vec<String>> {
        let mut rows = Vec::new();
        for row in &table.grid {
            if row.iter().filter_map(own_cell).all(Cell::is_empty) {
                continue;
            }
            let texts = row.iter().enumerate().map(|(column, slot)| {
                let cell = match *slot {
                    CellSlot::Covered { origin_row, origin_col } if origin_col == column => {
                        table.grid.get(origin_row).and_then(|row| own_cell(row.get(column)?))
                    }
                    _ => own_cell(slot),
                };
                cell.map(|cell| self.one_line(&cell.blocks)).unwrap_or_default()
            });
            rows.push(texts.collect::<Vec<_>>());
        }
        rows.retain(|row| row.iter().any(|cell| !cell.is_empty()));
        rows
    }

    pub(super) fn one_line(&mut self, blocks: &[Block]) -> String {
        let mut content = Vec::new();
        flatten(blocks, &mut content);
        self.inlines(&content, Place::OneLine)
    }
}

fn own_cell(slot: &CellSlot) -> Option<&Cell> {
    match slot {
        CellSlot::Origin(cell) => Some(cell),
        CellSlot::Covered { .. } => None,
    }
}

fn flatten(blocks: &[Block], line: &mut Vec<Inline>) {
    for block in blocks {
        match block {
            Block::Heading { content, .. } | Block::Paragraph(content) => {
                line.extend_from_slice(content)
            }
            Block::List(list) => {
                for (item, number) in list.items.iter().zip(list.start..) {
                    let label = match list.ordered() {
                        true => {
                            item.marker_label.clone().unwrap_or_else(|| list.marker.label(number))
                        }
                        false => "•".to_owned(),
                    };
                    line.push(Inline::plain(label + " "));
                    flatten(&item.blocks, line);
                }
            }
            Block::Table(table) => {
                let cells = table.grid.iter().flatten().filter_map(own_cell);
                cells.for_each(|cell| flatten(&cell.blocks, line));
            }
            Block::BlockQuote(blocks) => flatten(blocks, line),
            Block::CodeBlock { text, .. } | Block::Math(text) => line.push(Inline::plain(text)),
            Block::Rule => {}
        }
        line.push(Inline::LineBreak);
    }
}
