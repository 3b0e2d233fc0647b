//! The text of a web page.

mod colours;
mod css;
mod hidden;

use anydoc::model::{
    Block, Cell, Document, Inline, LinkTarget, List, ListItem, MarkerKind, Style, Table, TableKind,
    inlines_to_plain_text,
};
use encoding_rs::Encoding;
use scraper::{ElementRef, Html};

use super::outcome::Fault;
use super::{encoding, superscript};
use hidden::Hidden;

/// Browsers stop at the same depth.
const MAX_DEPTH: usize = 512;
const MAX_SPAN: usize = 100;
/// Those that start a new line, and mean nothing more here.
const BLOCKS: &str = "address article aside caption center dd details dialog div dl dt fieldset \
    figcaption figure footer form header hr legend li main p section summary";

/// With a note if its encoding is in doubt.
pub fn read(bytes: &[u8]) -> Result<(Document, Option<String>), Fault> {
    let (text, note) = encoding::decode(bytes, declared_encoding(bytes))?;
    let page = Html::parse_document(&text);
    let (hidden, root) = (Hidden::of(&page), page.root_element());
    let named = |name| root.descendent_elements().filter(move |found| found.value().name() == name);
    let is_shown = |element: &ElementRef| {
        !hidden.has(*element)
            && !element.ancestors().filter_map(ElementRef::wrap).any(|it| hidden.has(it))
    };
    let body = Some(named("body").next().unwrap_or(root)).filter(is_shown).ok_or(Fault::Hidden)?;
    let mut flow = Flow::new(&hidden, 0);
    flow.children(named("main").find(is_shown).unwrap_or(body), Style::PLAIN)?;
    let mut blocks = flow.finish();
    if !blocks.iter().any(|block| matches!(block, Block::Heading { level: 1, .. })) {
        let title = named("head")
            .flat_map(|head| head.child_elements())
            .find(|it| it.value().name() == "title");
        let title = title.map(|title| Inline::plain(title.text().collect::<String>()));
        blocks.splice(..0, title.map(|title| Block::heading(1, vec![title])));
    }
    Ok((Document { blocks, ..Document::default() }, note))
}

fn declared_encoding(bytes: &[u8]) -> Option<&'static Encoding> {
    let head = String::from_utf8_lossy(&bytes[..bytes.len().min(2048)]).to_ascii_lowercase();
    let label = head.split_once("charset=")?.1.trim_start_matches(['"', '\'']);
    Encoding::for_label(label.split(['"', '\'', ' ', '>', ';', '/']).next()?.as_bytes())
}

/// The content of one element, as it is gathered.
struct Flow<'a> {
    hidden: &'a Hidden,
    depth: usize,
    blocks: Vec<Block>,
    /// The paragraph under way.
    words: Vec<Inline>,
}

impl<'a> Flow<'a> {
    fn new(hidden: &'a Hidden, depth: usize) -> Self {
        Self { hidden, depth, blocks: Vec::new(), words: Vec::new() }
    }

    fn finish(mut self) -> Vec<Block> {
        self.end_paragraph();
        self.blocks
    }

    fn end_paragraph(&mut self) {
        let words = std::mem::take(&mut self.words);
        if !inlines_to_plain_text(&words).trim().is_empty() {
            self.blocks.push(Block::Paragraph(words));
        }
    }

    fn add(&mut self, blocks: impl IntoIterator<Item = Block>) {
        self.end_paragraph();
        self.blocks.extend(blocks);
    }

    fn inside(&self, element: ElementRef, style: Style) -> Result<Flow<'a>, Fault> {
        let mut flow = Self::new(self.hidden, self.depth);
        flow.children(element, style).map(|()| flow)
    }

    fn children(&mut self, parent: ElementRef, style: Style) -> Result<(), Fault> {
        self.depth += 1;
        if self.depth > MAX_DEPTH {
            return Err(Fault::TooComplex(format!("{MAX_DEPTH} levels of HTML")));
        }
        for node in parent.children() {
            if let Some(text) = node.value().as_text() {
                let text = if self.hidden.colours.hide_text_of(parent) { " " } else { &**text };
                self.words.push(Inline::Text { text: text.to_owned(), style });
            } else if let Some(element) = ElementRef::wrap(node).filter(|it| !self.hidden.has(*it))
            {
                self.element(element, style)?;
            }
        }
        self.depth -= 1;
        Ok(())
    }

    fn element(&mut self, element: ElementRef, style: Style) -> Result<(), Fault> {
        match element.value().name() {
            "br" => self.words.push(Inline::LineBreak),
            "b" | "strong" => self.children(element, Style { bold: true, ..style })?,
            "i" | "em" => self.children(element, Style { italic: true, ..style })?,
            "s" | "del" | "strike" => self.children(element, Style { strike: true, ..style })?,
            "code" | "kbd" | "samp" | "tt" => {
                self.children(element, Style { code: true, ..style })?
            }
            "sup" => {
                let start = self.words.len();
                self.children(element, style)?;
                for word in self.words.iter_mut().skip(start) {
                    if let Inline::Text { text, .. } = word {
                        *text = superscript::raise(text);
                    }
                }
            }
            "a" => self.link(element, style)?,
            name @ ("h1" | "h2" | "h3" | "h4" | "h5" | "h6") => {
                let mut blocks = self.inside(element, style)?.finish();
                if let Some(Block::Paragraph(words)) = blocks.first() {
                    blocks[0] = Block::heading(name.as_bytes()[1] - b'0', words.clone());
                }
                self.add(blocks);
            }
            "pre" => {
                let lines =
                    self.inside(element, style)?.finish().into_iter().map(|block| match block {
                        Block::Paragraph(words) => {
                            Block::CodeBlock { lang: None, text: inlines_to_plain_text(&words) }
                        }
                        other => other,
                    });
                self.add(lines);
            }
            "blockquote" => self.add([Block::BlockQuote(self.inside(element, style)?.finish())]),
            "ul" | "ol" => self.add([self.list(element, style)?]),
            "table" => self.table(element, style)?,
            name if BLOCKS.split(' ').any(|block| block == name) => {
                self.end_paragraph();
                self.children(element, style)?;
                self.end_paragraph();
            }
            _ => self.children(element, style)?,
        }
        Ok(())
    }

    fn link(&mut self, element: ElementRef, style: Style) -> Result<(), Fault> {
        let inside = self.inside(element, style)?;
        let target = match element.attr("href").unwrap_or_default().trim().to_owned() {
            to if to.contains(':') => LinkTarget::External(to),
            to => LinkTarget::Relative(to),
        };
        match inside.blocks.is_empty() {
            true => self.words.push(Inline::Link { content: inside.words, target }),
            false => self.add(inside.finish()),
        }
        Ok(())
    }

    fn list(&self, list: ElementRef, style: Style) -> Result<Block, Fault> {
        let marker = match (list.value().name(), list.attr("type")) {
            ("ul", _) => MarkerKind::Bullet,
            (_, Some("a")) => MarkerKind::LowerAlpha,
            (_, Some("A")) => MarkerKind::UpperAlpha,
            (_, Some("i")) => MarkerKind::LowerRoman,
            (_, Some("I")) => MarkerKind::UpperRoman,
            _ => MarkerKind::Decimal,
        };
        let number =
            |element: ElementRef, name| Some(u64::from(element.attr(name)?.parse::<u32>().ok()?));
        let start = number(list, "start").unwrap_or(1);
        let (mut items, mut next) = (Vec::<ListItem>::new(), start);
        for child in self.shown_children(list) {
            let mut flow = Self::new(self.hidden, self.depth + 1);
            flow.element(child, style)?;
            match items.last_mut() {
                // Editors put a sublist beside its item.
                Some(last) if child.value().name() != "li" => last.blocks.extend(flow.finish()),
                _ => {
                    let own = number(child, "value").unwrap_or(next);
                    let is_out_of_turn = own != start + items.len() as u64;
                    let marker_label = is_out_of_turn.then(|| marker.label(own));
                    items.push(ListItem { blocks: flow.finish(), marker_label });
                    next = own + 1;
                }
            }
        }
        Ok(Block::List(List { marker, start, items }))
    }

    fn table(&mut self, table: ElementRef, style: Style) -> Result<(), Fault> {
        let (mut rows, mut header_rows, mut kind) = (Vec::new(), 0, TableKind::Data);
        // By column: for how many more rows the cell above goes on.
        let mut reach = Vec::<usize>::new();
        for part in self.shown_children(table) {
            if part.value().name() == "caption" {
                self.element(part, style)?;
                continue;
            }
            for row in self.shown_children(part).filter(|row| row.value().name() == "tr") {
                let mut cells = Vec::new();
                let mut written = self.shown_children(row).peekable();
                while written.peek().is_some()
                    || reach.iter().skip(cells.len()).any(|left| *left > 0)
                {
                    let column = cells.len();
                    if let Some(left) = reach.get_mut(column).filter(|left| **left > 0) {
                        *left -= 1;
                        let above = rows.last().and_then(|row: &Vec<Cell>| row.get(column));
                        cells.push(above.cloned().unwrap_or_default());
                        continue;
                    }
                    let Some(cell) = written.next() else {
                        cells.push(Cell::default());
                        continue;
                    };
                    let blocks = self.inside(cell, style)?.finish();
                    if blocks.len() > 1
                        && blocks.iter().any(|block| matches!(block, Block::Heading { .. }))
                    {
                        kind = TableKind::Layout;
                    }
                    header_rows |=
                        usize::from(rows.is_empty() && cell.value().name() == "th" && column > 0);
                    cells.push(Cell::new(blocks));
                    cells.resize(column + span(cell, "colspan"), Cell::default());
                    reach.resize(reach.len().max(cells.len()), 0);
                    reach[column..cells.len()].fill(span(cell, "rowspan") - 1);
                }
                rows.push(cells);
            }
        }
        self.add([Block::Table(Table::from_rows(rows, header_rows, kind))]);
        Ok(())
    }

    fn shown_children<'e>(
        &self,
        parent: ElementRef<'e>,
    ) -> impl Iterator<Item = ElementRef<'e>> + use<'a, 'e> {
        let hidden = self.hidden;
        parent.child_elements().filter(move |child| !hidden.has(*child))
    }
}

fn span(cell: ElementRef, attribute: &str) -> usize {
    cell.attr(attribute).and_then(|span| span.parse().ok()).unwrap_or(1).clamp(1, MAX_SPAN)
}
