//! The runs of a page's pieces that fit a snippet, and the text of one.

use std::cell::OnceCell;

use super::Snippet;
use super::likelihood::{Score, Scorer, TermSet};
use crate::formats::tree::SectionNames;
use crate::search::index::page::Page;
use crate::search::index::{Context, MAX_CHARACTERS, Piece, Role};
use crate::search::weights;
use crate::text::{clip, is_longer, on_one_line};

/// A sentence is not begun with less room than this.
const MIN_FRAGMENT: usize = 20;
/// So much of a table's header is shown in front of even the longest row.
const MIN_HEADER: usize = 120;
/// A piece with less than this share of the odds of the page's best starts no run.
const NEGLIGIBLE: f32 = 0.01;
const ELLIPSIS: char = '…';

pub struct Runs<'a> {
    page: &'a Page<'a>,
    scorer: &'a Scorer<'a>,
    cells: Vec<Cell>,
}

/// What is known of one piece.
struct Cell {
    /// Of being the answer, where the document's likeliest piece has 1.
    odds: f32,
    terms: TermSet,
    matches: bool,
    /// Pieces of one kind may stand in one snippet. `None` for one that stands alone, or is taken.
    kind: Option<Kind>,
    /// The table header that it stands under.
    header: Option<usize>,
    /// In a snippet. Counted when it is first needed, since most pieces are in no run.
    length: OnceCell<usize>,
}

#[derive(Clone, Copy, PartialEq)]
enum Kind {
    Body,
    Description,
}

pub struct Run {
    start: usize,
    /// After its last whole piece.
    end: usize,
    /// The characters that are left.
    room: usize,
    pub odds: f32,
    /// Of its first word.
    pub position: u32,
}

impl<'a> Runs<'a> {
    /// `top` is the best score in the document.
    pub fn new(page: &'a Page, scorer: &'a Scorer, scores: Vec<Score>, top: f32) -> Self {
        let mut header = None;
        let cell = |(index, (piece, score)): (usize, (&Piece, Score))| {
            let is_in_row = matches!(piece.role, Role::TableRow | Role::Sentence | Role::Clause);
            let own_header = header.filter(|_| is_in_row);
            header = if piece.role == Role::TableHeader { Some(index) } else { own_header };
            let kind = match piece.role {
                _ if piece.is_repeated => None,
                Role::Heading(_) | Role::Metadata => None,
                Role::Description => Some(Kind::Description),
                _ => Some(Kind::Body),
            };
            Cell {
                odds: (score.log_odds - top).exp(),
                terms: score.terms,
                matches: score.matches,
                kind,
                length: OnceCell::new(),
                header: own_header,
            }
        };
        Self { page, scorer, cells: page.pieces.iter().zip(scores).enumerate().map(cell).collect() }
    }

    /// The first of the likeliest.
    pub fn best(&self, must_match: bool) -> Option<Run> {
        let eligible = self.cells.iter().filter(|cell| cell.matches || !must_match);
        let least = NEGLIGIBLE * eligible.map(|cell| cell.odds).reduce(f32::max)?;
        let is_start = |&index: &usize| self.cells[index].odds > least;
        let runs = (0..self.cells.len()).filter(is_start).map(|start| self.run_from(start));
        let runs = runs.filter(|run| {
            !must_match || self.cells[run.start..run.end].iter().any(|cell| cell.matches)
        });
        runs.rev().max_by(|a, b| a.odds.total_cmp(&b.odds))
    }

    fn run_from(&self, start: usize) -> Run {
        let header = self.cells[start]
            .header
            .map_or(0, |header| self.length(header).min(self.header_room(start) + 2));
        // The blank after the last piece is not shown. The first is shown even if it must be cut.
        let mut room = (MAX_CHARACTERS + 1 - header).saturating_sub(self.length(start));
        let (mut end, mut odds) = (start + 1, self.cells[start].odds);
        while self.continues(start, end) {
            let length = self.length(end);
            if length > room {
                let shown = if room > MIN_FRAGMENT { room as f32 / length as f32 } else { 0.0 };
                odds += weights::FRAGMENT * shown.powi(2) * self.cells[end].odds;
                break;
            }
            (room, odds, end) = (room - length, odds + self.cells[end].odds, end + 1);
        }
        let terms = self.cells[start..end].iter().fold(0, |all, cell| all | cell.terms);
        odds *= (weights::COVERAGE * self.scorer.worth(terms)).exp();
        let first = &self.page.pieces[start];
        odds *= if first.role == Role::Clause { weights::FROM_CLAUSE } else { 1.0 };
        Run { start, end, room, odds, position: first.start }
    }

    /// A table's header may take all that the first row leaves.
    fn header_room(&self, start: usize) -> usize {
        MAX_CHARACTERS.saturating_sub(self.length(start) + 2).max(MIN_HEADER)
    }

    fn continues(&self, start: usize, index: usize) -> bool {
        self.cells
            .get(index)
            .is_some_and(|cell| cell.kind.is_some() && cell.kind == self.cells[start].kind)
    }

    /// With the mark and the blank that follow it.
    fn length(&self, index: usize) -> usize {
        *self.cells[index].length.get_or_init(|| self.count(index))
    }

    fn count(&self, index: usize) -> usize {
        let text = self.page.pieces[index].text;
        let words = text.trim_ascii_end();
        let characters = if words.is_ascii() { words.len() } else { words.chars().count() };
        characters
            + usize::from(words.len() < text.len() && characters > 0)
            + usize::from(self.mark_after(index).is_some())
    }

    /// What parts a piece that ends with no mark of its own from the block that follows.
    fn mark_after(&self, index: usize) -> Option<&'static str> {
        let (piece, next) = (&self.page.pieces[index], self.page.pieces.get(index + 1)?);
        let is_unmarked = piece
            .text
            .trim_ascii_end()
            .ends_with(|c: char| c.is_alphanumeric() || matches!(c, '%' | '–'));
        match (piece.role, next.role) {
            (Role::TableHeader, _) | (_, Role::TableRow) => Some("; "),
            (Role::Label | Role::BoldHeading, _) if is_unmarked => Some(": "),
            (Role::Code, Role::Code) | (_, Role::Clause | Role::Sentence) => None,
            _ => is_unmarked.then_some("; "),
        }
    }

    /// No later run has its pieces.
    pub fn take(&mut self, Run { mut start, end, mut room, .. }: Run) -> Snippet {
        let pieces = &self.page.pieces;
        let (has_more, header_room) = (self.continues(start, end), self.header_room(start));
        // Where the section ends early, the sentences before take the room.
        let (mut earlier, header) = (start, self.cells[start].header);
        while !has_more
            && earlier > 0
            && self.continues(start, earlier - 1)
            && self.cells[earlier - 1].header == header
            && pieces[earlier - 1].role != Role::LabelEnd
            && pieces[earlier].role != Role::Label
            && self.length(earlier - 1) < room
        {
            earlier -= 1;
            room -= self.length(earlier);
            if pieces[earlier].role != Role::Clause || pieces[start].role == Role::Clause {
                start = earlier;
            }
        }
        let mut text = String::new();
        if let Some(header) = header {
            text.extend([&fit(pieces[header].text, header_room), "; "]);
        }
        if pieces[start].role == Role::Clause {
            text.push(ELLIPSIS);
        }
        let is_cut = has_more && (room > MIN_FRAGMENT || pieces[end].role == Role::Clause);
        let shown = start..end + usize::from(is_cut);
        let last = shown.clone().rfind(|&index| pieces[index].role != Role::LabelEnd);
        for index in shown {
            match self.mark_after(index).filter(|_| Some(index) < last) {
                Some(mark) if pieces[index].role != Role::LabelEnd => {
                    text.extend([pieces[index].text.trim_ascii_end(), mark])
                }
                _ => text.push_str(pieces[index].text),
            }
        }
        let likeliest =
            (start..end).rev().max_by(|&a, &b| self.cells[a].odds.total_cmp(&self.cells[b].odds));
        let best_line = self.page.line(likeliest.unwrap_or(start));
        self.cells[start..end].iter_mut().for_each(|cell| (cell.odds, cell.kind) = (0.0, None));
        Snippet { best_line, ..self.placed(start, &text) }
    }

    pub fn first_piece(&self) -> Snippet {
        self.page.pieces.first().map(|piece| self.placed(0, piece.text)).unwrap_or_default()
    }

    fn placed(&self, index: usize, text: &str) -> Snippet {
        let mut context = Context::default();
        for (index, piece) in self.page.pieces[..=index].iter().enumerate() {
            context.pass(piece.role, || (index, piece.text));
        }
        let name = |&(index, heading): &(usize, &str)| {
            self.page.name(index).map_or_else(|| SectionNames::unnumbered(heading), str::to_owned)
        };
        Snippet {
            // A run may start at the mark between two table cells.
            text: fit(text.trim_start_matches("· "), MAX_CHARACTERS),
            line: self.page.line(index),
            section: context.section().map(name),
            trail: context
                .trail()
                .map(|(_, heading)| on_one_line(SectionNames::shown(heading)))
                .collect(),
            ..Snippet::default()
        }
    }
}

/// On one line, and cut at a word if it is too long.
fn fit(text: &str, characters: usize) -> String {
    let text = on_one_line(text);
    if !is_longer(&text, characters) {
        return text;
    }
    let kept = clip(&text, characters - 1);
    let at_word = clip(&text, characters)
        .rfind(' ')
        .filter(|&space| kept[space..].chars().count() < MIN_FRAGMENT);
    format!("{}{ELLIPSIS}", &kept[..at_word.unwrap_or(kept.len())])
}
