//! A document's sections, and where each starts and ends in its text.

use std::ops::Range;

use super::{BlockKind, Plain, SectionNames, Trail, Tree};

/// A heading with all that stands under it, subsections included.
pub struct Section {
    pub name: String,
    pub heading: String,
    pub level: u8,
    /// In the whole text.
    pub bytes: Range<usize>,
}

impl Tree {
    /// `text` is the whole text that the tree was read from.
    pub fn outline(&self, text: &str) -> Vec<Section> {
        let mut line_ends = memchr::memchr_iter(b'\n', text.as_bytes());
        let (mut line, mut start) = (1, 0);
        let mut sections: Vec<Section> = Vec::new();
        let mut trail = Trail::default();
        for block in Plain::of(self).blocks() {
            let BlockKind::Heading(level) = block.kind else { continue };
            if block.line > line {
                let line_end = line_ends.nth((block.line - line - 1) as usize);
                (line, start) = (block.line, line_end.map_or(text.len(), |end| end + 1));
            }
            for ended in trail.enter(level, sections.len()) {
                let bytes = &mut sections[ended].bytes;
                // HTML can have several headings on one line.
                bytes.end = if bytes.start < start {
                    start
                } else {
                    text[start..].find('\n').map_or(text.len(), |length| start + length + 1)
                };
            }
            sections.push(Section {
                name: block.section.unwrap_or_default().to_owned(),
                heading: SectionNames::shown(block.text).to_owned(),
                level,
                bytes: start..text.len(),
            });
        }
        sections
    }
}
