//! Running headers and footers. `pdf-inspector` removes most, but not their first appearance, and
//! none in a short file.

use foldhash::{HashMap, HashSet};

/// How many lines at each end of a page may be one.
const EDGE_LINES: usize = 2;
const MAX_BYTES: usize = 200;
/// By this page, both the left and the right pages have shown their header twice.
const SAMPLED_PAGES: usize = 4;

/// `all_text` gives a page's text with nothing removed, by its number.
pub fn remove(pages: &mut [String], all_text: impl Fn(u32) -> String) {
    let mut counts = HashMap::<String, usize>::default();
    for page in pages.iter() {
        let patterns: HashSet<_> = edge_lines(page).map(pattern).collect();
        patterns.into_iter().for_each(|pattern| *counts.entry(pattern).or_default() += 1);
    }
    let sample: Vec<_> = (pages.iter().zip(1..).skip(1).take(SAMPLED_PAGES - 1))
        .map(|(page, number)| (letters(page), letters(&all_text(number))))
        .collect();
    let least = pages.len().div_ceil(2).max(2);
    for (page, number) in pages.iter_mut().zip(1..) {
        let is_running = |line: &&str| {
            let own = letters(line);
            let was_removed = |(kept, all): &(String, String)| {
                all.matches(&own).count() > kept.matches(&own).count()
            };
            // A header often repeats the title.
            let is_title = number == 1 && line.starts_with("# ");
            !is_title
                && (counts[&pattern(line)] >= least
                    || number < 3
                        && own.len() > 3
                        && !line.starts_with('#')
                        && sample.iter().any(was_removed))
        };
        let running: Vec<_> = edge_lines(page).filter(is_running).map(str::as_ptr).collect();
        let kept = page.lines().filter(|line| !running.contains(&line.as_ptr()));
        *page = kept.collect::<Vec<_>>().join("\n");
    }
}

/// A page always keeps a line in its middle.
fn edge_lines(page: &str) -> impl Iterator<Item = &str> {
    let mut lines: Vec<_> = page.lines().filter(|line| !line.is_empty()).collect();
    let edge = EDGE_LINES.min(lines.len().saturating_sub(1) / 2);
    lines.drain(edge..lines.len() - edge);
    lines.into_iter().filter(|line| line.len() <= MAX_BYTES && !line.starts_with(['|', '-']))
}

/// What stays the same from page to page: the line without its numbers. But a heading or a sentence
/// with another number says something else.
fn pattern(line: &str) -> String {
    let keeps_numbers = line.starts_with('#') || line.ends_with('.');
    line.chars().filter(|c| c.is_alphabetic() || keeps_numbers && c.is_numeric()).collect()
}

fn letters(text: &str) -> String {
    let text = ["<u>", "</u>"].iter().fold(text.to_owned(), |text, tag| text.replace(tag, ""));
    text.chars().filter(|c| c.is_alphabetic()).collect()
}
