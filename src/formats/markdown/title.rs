//! The title that a document's text gives it.

use super::Markdown;
use crate::formats::tree::{BlockKind, Plain};
use crate::text::clip;

const MAX_TITLE_CHARACTERS: usize = 300;
/// A banner, some badges or a line of navigation may stand above the title.
const MAX_LEAD_CHARACTERS: usize = 300;
/// Their tools write the files' headings.
const KEYS_OF_DRAWINGS: [&str; 3] = ["excalidraw-plugin", "tldraw-file", "kanban-plugin"];

impl Markdown<'_> {
    /// From the front matter, else the level-1 heading that the page starts with.
    pub fn title(&self) -> Option<Box<str>> {
        let is_drawing = || KEYS_OF_DRAWINGS.iter().any(|key| self.values(key).next().is_some());
        match self.values("title").find(|title| !title.is_empty()) {
            Some(title) => Some(without_html(title)),
            None if is_drawing() => None,
            None => self.leading_heading(),
        }
    }

    fn leading_heading(&self) -> Option<Box<str>> {
        // Nearly every document starts with its title, and then the rest need not be parsed.
        let first_line = self.body.trim_start_matches('\n').lines().next();
        let alone = first_line.filter(|line| line.starts_with("# ") && !line.contains(['[', '{']));
        let is_complete = |line: &&str| !line.contains("<!--") && !line.contains("%%");
        let early = alone.filter(is_complete).and_then(|line| heading_of(&Plain::of_line(line)));
        early.or_else(|| heading_of(&self.plain()))
    }
}

fn heading_of(plain: &Plain) -> Option<Box<str>> {
    let (mut blocks, mut lead, mut labels) = (plain.blocks(), 0, 0);
    let heading = blocks.find(|block| {
        match block.kind {
            BlockKind::Heading(_) => return true,
            BlockKind::Label => labels += 1,
            BlockKind::LabelEnd => labels -= 1,
            BlockKind::Contents => {}
            _ if labels == 0 => lead += block.text.chars().count(),
            _ => {}
        }
        false
    })?;
    let is_one_of_many = lead > 0 && blocks.any(|block| block.kind == BlockKind::Heading(1));
    let is_title = heading.kind == BlockKind::Heading(1) && lead <= MAX_LEAD_CHARACTERS;
    (is_title && !is_one_of_many).then(|| one_line(heading.text))
}

/// A title is not Markdown, but sites print it into their pages as it is.
fn without_html(title: &str) -> Box<str> {
    let shown = || Plain::of_line(title).blocks().next().map(|block| one_line(block.text));
    title.contains("</").then(shown).flatten().unwrap_or_else(|| one_line(title))
}

pub fn one_line(text: &str) -> Box<str> {
    clip(text, MAX_TITLE_CHARACTERS).split_whitespace().collect::<Vec<_>>().join(" ").into()
}
