//! A document's title is its first level-1 heading, but other formats use that level for chapters.

use anydoc::model::{Block, Inline, inlines_are_empty, inlines_to_plain_text};

/// How far down a title may stand, below a letterhead or the like.
const TOP_BLOCKS: usize = 8;
/// The level of heading that stands for a word processor's style "Title". No chapter lies so deep.
pub const TITLE_LEVEL: u8 = 99;

/// Puts the title, if there is one, before any other level-1 heading. It is in the style for titles,
/// else a lone level-1 heading near the top, else an unnumbered heading that opens the document.
pub fn settle(blocks: &mut [Block]) {
    let shown = blocks
        .iter_mut()
        .filter(|block| !matches!(block, Block::Paragraph(content) if inlines_are_empty(content)));
    let mut headings: Vec<_> = (shown.enumerate())
        .filter_map(|(position, block)| match block {
            Block::Heading { level, content, .. } => Some((position, level, &*content)),
            _ => None,
        })
        .collect();
    let chapters: Vec<_> = headings
        .iter()
        .filter(|(_, level, _)| **level == 1)
        .map(|(position, ..)| *position)
        .collect();
    let styled = headings.iter().position(|(_, level, _)| **level == TITLE_LEVEL);
    if styled.is_none() && matches!(chapters[..], [position] if position < TOP_BLOCKS) {
        return;
    }
    let is_numbered = |words: &str| {
        let first = words.split_whitespace().next().unwrap_or_default();
        first.split_terminator(['.', ')']).all(|number| number.parse::<u8>().is_ok())
    };
    let opens_with_title = matches!(
        headings.first(),
        Some((0, _, content)) if !is_numbered(&inlines_to_plain_text(content))
    );
    let title = styled.or(opens_with_title.then_some(0));
    for (index, (_, level, _)) in headings.iter_mut().enumerate() {
        **level = match **level {
            _ if title == Some(index) => 1,
            TITLE_LEVEL => 2,
            level => level.saturating_add(u8::from(!chapters.is_empty())),
        };
    }
}

/// Makes each slide a section, which starts with its title or else with its number.
pub fn head_each_slide(blocks: &[Block]) -> Vec<Block> {
    let is_start = |block: &Block| matches!(block, Block::Paragraph(content) if matches!(content[..], [Inline::Anchor(_)]));
    let mut headed = Vec::new();
    for (slide, number) in blocks.chunk_by(|_, next| !is_start(next)).zip(1..) {
        let mut slide = slide.to_vec();
        let heading = match slide.iter().position(|block| matches!(block, Block::Heading { .. })) {
            Some(title) => Some(slide.remove(title)),
            None => (slide.len() > 1)
                .then(|| Block::heading(2, vec![Inline::plain(format!("Slide {number}"))])),
        };
        let start = slide.len().min(1);
        slide.splice(start..start, heading);
        headed.extend(slide);
    }
    headed
}
