//! From the lines of `pdf-inspector` to blocks. It escapes nothing, so they cannot be served or
//! parsed as Markdown: only the few marks that it writes are taken for markup.

use anydoc::model::{Block, Cell, Inline, List, ListItem, MarkerKind, Style, Table, TableKind};

use crate::formats::convert::markdown::page_start;

/// It takes many a short or bold line for a heading. One with more words is a sentence.
const MAX_HEADING_WORDS: usize = 25;

pub fn of_pages(pages: &[String]) -> Vec<Block> {
    let mut blocks = Vec::new();
    for (page, number) in pages.iter().zip(1..) {
        let mut start = Some(page_start(number));
        let mut lines = page.lines().map(str::trim).peekable();
        while let Some(line) = lines.next() {
            if line.is_empty() {
                continue;
            }
            if let Some(words) = unfinished_sentence(&mut blocks).filter(|_| continues(line)) {
                words.push(start.take().unwrap_or_else(|| Inline::plain(" ")));
                words.extend(inlines(line.trim_start_matches(['#', ' '])));
                continue;
            }
            blocks.extend(start.take().map(|start| Block::Paragraph(vec![start])));
            if is_row(line) && lines.peek().is_some_and(|next| next.starts_with("|---")) {
                let body = std::iter::from_fn(|| lines.next_if(|line| is_row(line))).skip(1);
                let rows = [line].into_iter().chain(body).map(cells).collect();
                blocks.push(Block::Table(Table::from_rows(rows, 1, TableKind::Data)));
            } else {
                add(&mut blocks, line);
            }
        }
    }
    blocks
}

fn add(blocks: &mut Vec<Block>, line: &str) {
    let (first, rest) = line.split_once(' ').unwrap_or(("", line));
    let number = first.strip_suffix('.').and_then(|number| number.parse::<u8>().ok());
    if first == "-" || number.is_some() {
        let marker = if number.is_some() { MarkerKind::Decimal } else { MarkerKind::Bullet };
        let item = ListItem { blocks: vec![Block::Paragraph(inlines(rest))], marker_label: None };
        let is_next = |list: &List| {
            list.marker == marker
                && number.is_none_or(|it| u64::from(it) == list.start + list.items.len() as u64)
        };
        match blocks.last_mut() {
            Some(Block::List(list)) if is_next(list) => list.items.push(item),
            _ => blocks.push(Block::List(List {
                marker,
                start: number.map_or(1, u64::from),
                items: vec![item],
            })),
        }
    } else if (1..=6).contains(&first.len()) && first.bytes().all(|byte| byte == b'#') {
        let words = rest.split(' ').count();
        // The heading of a numbered clause may end in a full stop.
        let is_clause =
            words <= 8 && rest.split(' ').take(2).any(|word| word.contains(char::is_numeric));
        let is_sentence = words > MAX_HEADING_WORDS
            || rest.ends_with([',', ';'])
            || rest.ends_with('.') && !is_clause;
        blocks.push(match is_sentence {
            true => Block::Paragraph(inlines(rest)),
            false => Block::heading(first.len() as u8, inlines(rest)),
        });
    } else {
        blocks.push(Block::Paragraph(inlines(if first == ">" { rest } else { line })));
    }
}

/// The last paragraph, if a page or a column may have cut it.
fn unfinished_sentence(blocks: &mut [Block]) -> Option<&mut Vec<Inline>> {
    match blocks.last_mut()? {
        Block::List(list) => unfinished_sentence(&mut list.items.last_mut()?.blocks),
        Block::Paragraph(words) => {
            let Some(Inline::Text { text, .. }) = words.last() else { return None };
            (!text.trim_end().ends_with(['.', ':', ';', '?', '!'])).then_some(words)
        }
        _ => None,
    }
}

/// Whether it starts with a word in lower case, which the label of an item such as `a.` is not.
fn continues(line: &str) -> bool {
    let line = line.trim_start_matches(['#', '*', ' ']).trim_start_matches("<u>");
    let first = line.split(' ').next().unwrap_or_default();
    first.starts_with(char::is_lowercase) && !(first.len() <= 4 && first.ends_with(['.', ')']))
}

fn is_row(line: &str) -> bool {
    line.len() > 1 && line.starts_with('|') && line.ends_with('|')
}

/// The bars between cells have no spaces around them. One that has is the author's.
fn cells(row: &str) -> Vec<Cell> {
    let row = row[1..row.len() - 1].replace(" | ", " \0 ").replace("\\|", "\0");
    row.split('|').map(|cell| Cell::from_inlines(inlines(&cell.replace('\0', "|")))).collect()
}

fn inlines(line: &str) -> Vec<Inline> {
    // A raised number must not join its neighbour, or 10² would be 102.
    let tags =
        [("<u>", ""), ("</u>", ""), ("<sub>", ""), ("</sub>", ""), ("<sup>", "^"), ("</sup>", "")];
    let line = tags.iter().fold(line.to_owned(), |line, (tag, text)| line.replace(tag, text));
    let has_bold = line.matches("**").count() % 2 == 0;
    let (mut content, mut style, mut rest) = (Vec::new(), Style::PLAIN, line.as_str());
    let (mut start, mut at) = (0, 0);
    while let Some(offset) = rest.find(['*', '<']) {
        (at, rest) = (at + offset, &rest[offset..]);
        let (length, next) = match rest.as_bytes() {
            [b'*', b'*', ..] if has_bold => (2, Style { bold: !style.bold, ..style }),
            [b'<', b's', b'>', ..] => (3, Style { strike: true, ..style }),
            [b'<', b'/', b's', b'>', ..] => (4, Style { strike: false, ..style }),
            _ => (1, style),
        };
        if next != style {
            content.push(Inline::Text { text: line[start..at].to_owned(), style });
            (start, style) = (at + length, next);
        }
        (at, rest) = (at + length, &rest[length..]);
    }
    content.extend(
        (start < line.len()).then(|| Inline::Text { text: line[start..].to_owned(), style }),
    );
    content
}
