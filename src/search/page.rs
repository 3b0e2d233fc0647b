//! A document's plain text as the index stores it, so that a snippet needs no parsing or analysis.
//!
//! Each piece knows the positions of its words, and page `n` holds the pieces that start in the
//! `n`th stretch of positions. A search loads one page of a document, however long that is.

use serde::{Deserialize, Serialize};

const POSITIONS_PER_PAGE: u32 = 4096;

pub fn page_of(position: u32) -> u32 {
    position / POSITIONS_PER_PAGE
}

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub enum Role {
    /// Starts a paragraph, list item or table row.
    Opening,
    Sentence,
    /// Goes on with a sentence that is too long for a snippet.
    Clause,
    Code,
    /// Of the front matter's description.
    Description,
    /// The title or a keyword: searchable, and shown only if there is nothing else.
    Label,
    /// With its level. Its text is the section's name, a space and the heading.
    Heading(u8),
}

/// Small differences from the piece before, which compress well.
#[derive(Serialize, Deserialize)]
struct Step {
    role: Role,
    bytes: u32,
    positions: u32,
    lines: u32,
}

#[derive(Default, Serialize, Deserialize)]
struct Stored<Text> {
    first_position: u32,
    steps: Vec<Step>,
    text: Text,
}

pub struct Piece<'a> {
    pub role: Role,
    /// With any blank that follows it.
    pub text: &'a str,
    pub line: u32,
    /// The position of its first word, and the one after its last.
    pub start: u32,
    pub end: u32,
}

impl<'a> Piece<'a> {
    /// A heading's section name and text.
    pub fn heading(&self) -> Option<(&'a str, &'a str)> {
        self.text.split_once(' ').filter(|_| matches!(self.role, Role::Heading(_)))
    }
}

/// The pieces of a stored page. A later page starts with the headings that it stands under.
pub fn read(page: &[u8]) -> Option<Vec<Piece<'_>>> {
    let Stored { first_position, steps, mut text } =
        postcard::from_bytes::<Stored<&str>>(page).ok()?;
    let (mut end, mut line) = (first_position, 0);
    let pieces = steps.into_iter().map(|step| {
        let own;
        (own, text) = text.split_at_checked(step.bytes as usize)?;
        end += step.positions;
        line += step.lines;
        Some(Piece { role: step.role, text: own, line, start: end - step.positions, end })
    });
    pieces.collect()
}

#[derive(Default)]
pub struct PageWriter {
    done: Vec<Vec<u8>>,
    open: Stored<String>,
    position: u32,
    line: u32,
    trail: Vec<(u8, String)>,
}

impl PageWriter {
    /// Adds a piece whose words run from the end of the last one to `end`.
    pub fn push(&mut self, role: Role, text: &[&str], line: u32, end: u32) {
        while (self.done.len() as u32) < page_of(self.position) {
            self.turn();
        }
        let start = self.open.text.len();
        text.iter().for_each(|part| self.open.text.push_str(part));
        if let Role::Heading(level) = role {
            self.trail.retain(|(outer, _)| *outer < level);
            self.trail.push((level, self.open.text[start..].to_owned()));
        }
        let bytes = (self.open.text.len() - start) as u32;
        let lines = line.saturating_sub(self.line);
        self.open.steps.push(Step { role, bytes, positions: end - self.position, lines });
        (self.position, self.line) = (end, self.line + lines);
    }

    /// At least one page, and one for every position.
    pub fn finish(mut self) -> Vec<Vec<u8>> {
        while self.done.len() as u32 <= page_of(self.position.saturating_sub(1)) {
            self.turn();
        }
        self.done
    }

    fn turn(&mut self) {
        self.done.push(postcard::to_allocvec(&self.open).unwrap_or_default());
        let heading = |(level, text): &(u8, String)| Step {
            role: Role::Heading(*level),
            bytes: text.len() as u32,
            positions: 0,
            lines: 0,
        };
        self.open = Stored {
            first_position: self.position,
            steps: self.trail.iter().map(heading).collect(),
            text: self.trail.iter().map(|(_, text)| text.as_str()).collect(),
        };
        self.line = 0;
    }
}
