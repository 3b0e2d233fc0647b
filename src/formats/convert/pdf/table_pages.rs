//! Finding the pages of a long table. `pdf-inspector` marks no page that is all table: it adds
//! those rows to the page before.

use foldhash::HashSet;

/// Moves each row from the first of `pages` to the one that has most of its words. `alone` is each
/// page's text as it was read by itself, which has the right words in a poorer layout.
pub fn spread(pages: &mut [String], alone: &[&str]) {
    let vocabularies: Vec<HashSet<_>> = alone.iter().map(|text| words(text).collect()).collect();
    let all = std::mem::take(&mut pages[0]);
    let mut lines = all.lines().peekable();
    // The header of the table under way, and the page on which it was last written.
    let (mut current, mut header, mut headed) = (0, String::new(), None);
    while let Some(line) = lines.next() {
        if let Some(rule) = lines.next_if(|next| next.starts_with("|---")) {
            (header, headed) = (format!("\n{line}\n{rule}\n"), None);
            if lines.peek().is_none_or(|next| !next.starts_with('|')) {
                pages[current] += &header;
            }
            continue;
        }
        if line.starts_with('|') {
            let known =
                |page: usize| words(line).filter(|word| vocabularies[page].contains(word)).count();
            let next = (current + 1..pages.len()).find(|&page| !vocabularies[page].is_empty());
            current = next.filter(|&next| known(next) > known(current)).unwrap_or(current);
            if headed.replace(current) != Some(current) {
                pages[current] += &header;
            }
        }
        pages[current].extend([line, "\n"]);
    }
}

fn words(text: &str) -> impl Iterator<Item = &str> {
    text.split(|c: char| !c.is_alphanumeric()).filter(|word| !word.is_empty())
}

#[cfg(test)]
mod tests {
    #[test]
    fn rows_go_to_their_pages_under_their_header() {
        let mut pages =
            ["Fares\n|To|Fare|\n|---|---|\n|Ayr|5|\n|Ely|5|\n", "", ""].map(str::to_owned);
        super::spread(&mut pages, &["Fares To Fare Ayr 5", "", "To Fare Ely 5"]);
        assert_eq!(
            pages,
            ["Fares\n\n|To|Fare|\n|---|---|\n|Ayr|5|\n", "", "\n|To|Fare|\n|---|---|\n|Ely|5|\n"]
        );
    }
}
