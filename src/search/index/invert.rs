//! From a term buffer of numbered terms to tantivy's postings, by a counting sort.
//!
//! tantivy's own indexer would look up every occurrence by its text a second time, which is a
//! quarter of the whole work of indexing.

use std::io;
use std::sync::Arc;

use tantivy::postings::FieldSerializer;

use crate::search::analysis::TermBuffer;

/// Marks a row's number in a list, among the distances between positions that follow it.
const ROW: u32 = 1 << 31;

/// Keeps its memory from one field to the next.
#[derive(Default)]
pub struct Inverter {
    /// By term.
    cursors: Vec<Cursor>,
    /// Every term's list, one after another.
    lists: Vec<u32>,
}

#[derive(Clone, Copy, Default)]
struct Cursor {
    /// While counting, the length of the term's list. Then where its next entry goes.
    next: u32,
    /// The last row that had the term, marked.
    row: u32,
    position: u32,
}

impl Inverter {
    pub fn write(
        &mut self,
        buffer: &TermBuffer,
        terms: &[Arc<str>],
        has_positions: bool,
        mut field: FieldSerializer,
    ) -> io::Result<()> {
        let Self { cursors, lists } = self;
        cursors.clear();
        cursors.resize(terms.len(), Cursor::default());
        buffer.play(|term, row, _| {
            let cursor = &mut cursors[term as usize];
            cursor.next += u32::from(cursor.row != ROW | row) + u32::from(has_positions);
            cursor.row = ROW | row;
        });

        let mut spans = Vec::new();
        let mut total = 0;
        for (cursor, term) in cursors.iter_mut().zip(terms).filter(|(cursor, _)| cursor.next > 0) {
            spans.push((sort_key(term), total..total + cursor.next));
            (*cursor, total) = (Cursor { next: total, ..Cursor::default() }, total + cursor.next);
        }
        spans.sort_unstable_by_key(|(key, _)| *key);

        lists.resize(lists.len().max(total as usize), 0);
        buffer.play(|term, row, position| {
            let cursor = &mut cursors[term as usize];
            if cursor.row != ROW | row {
                lists[cursor.next as usize] = ROW | row;
                *cursor = Cursor { next: cursor.next + 1, row: ROW | row, position: 0 };
            }
            if has_positions {
                lists[cursor.next as usize] = position - cursor.position;
                (cursor.next, cursor.position) = (cursor.next + 1, position);
            }
        });

        for ((_, term), span) in spans {
            let rows =
                lists[span.start as usize..span.end as usize].chunk_by(|_, &next| next < ROW);
            // The number of rows is asked for only to prepare BM25, which is not used.
            field.new_term(term.as_bytes(), 0, has_positions)?;
            rows.for_each(|row| field.write_doc(row[0] - ROW, row.len() as u32 - 1, &row[1..]));
            field.close_term()?;
        }
        field.close()
    }
}

/// Sorts as the term does, mostly without reading it again.
fn sort_key(term: &str) -> (u64, &str) {
    let mut start = [0; 8];
    start.iter_mut().zip(term.bytes()).for_each(|(slot, byte)| *slot = byte);
    (u64::from_be_bytes(start), term)
}
