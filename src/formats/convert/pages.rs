//! The comments that mark where a PDF's pages and a presentation's slides begin.

const OPENER: &str = "<!-- page ";
const CLOSER: &str = " -->";

/// It ends a line, and its page starts on the next.
pub(super) fn marker(page: u32) -> String {
    format!("{OPENER}{page}{CLOSER}")
}
