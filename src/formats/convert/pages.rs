//! The comments that mark where a PDF's pages and a presentation's slides begin.

const OPENER: &str = "<!-- page ";
const CLOSER: &str = " -->";

/// It ends a line, and its page starts on the next.
pub(super) fn marker(page: u32) -> String {
    format!("{OPENER}{page}{CLOSER}")
}

/// The page on which a line of a converted text stands. Lines count from 1.
pub fn page_of(text: &str, line: u32) -> Option<u32> {
    let marked = |line: &str| line.strip_suffix(CLOSER)?.rsplit_once(OPENER)?.1.parse().ok();
    text.lines().take(line.saturating_sub(1) as usize).filter_map(marked).last()
}
