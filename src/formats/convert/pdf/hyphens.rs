//! Words that a line's end has split. By now each is a hyphen and a space inside a paragraph.

use foldhash::HashSet;

/// After these a hyphen is meant, as in "short- and long-term".
const CONJUNCTIONS: [&str; 14] = [
    "and", "or", "nor", "to", "und", "oder", "bis", "bzw", "sowie", "en", "of", "och", "og",
    "eller",
];

/// The hyphen stays if the file has the word with one elsewhere, or has both halves as words and
/// never the two joined.
pub fn mend(pages: &mut [String]) {
    let is_in_word = |c: char| c.is_alphabetic() || c == '-';
    let mut words = HashSet::default();
    for page in pages.iter() {
        let all: Vec<_> = page.split(|c| !is_in_word(c)).collect();
        // A word's second half is no word.
        let whole =
            all.iter().enumerate().filter(|(at, _)| *at == 0 || !all[at - 1].ends_with('-'));
        words.extend(whole.map(|(_, word)| word.to_lowercase()));
    }
    for page in pages {
        let mut pieces = page.split("- ");
        let mut mended = pieces.next().unwrap_or_default().to_owned();
        for piece in pieces {
            let first = mended
                .rsplit(|c: char| !c.is_alphabetic())
                .next()
                .unwrap_or_default()
                .to_lowercase();
            let second = piece.split(|c: char| !c.is_alphabetic()).next().unwrap_or_default();
            let has = |word: &str| words.contains(&word.to_lowercase());
            mended += if first.is_empty() || second.is_empty() {
                "- "
            } else if has(&format!("{first}-{second}")) {
                "-"
            } else if has(&format!("{first}{second}")) {
                ""
            } else if CONJUNCTIONS.contains(&second) || !second.starts_with(char::is_lowercase) {
                "- "
            } else if has(&first) && has(second) && second.len() > 3 {
                "-"
            } else {
                ""
            };
            mended += piece;
        }
        *page = mended;
    }
}

#[cfg(test)]
mod tests {
    #[test]
    fn split_words_are_joined_and_real_hyphens_stay() {
        let mut pages = [
            "A reim- bursement for full- time staff, short- and long-term, 9 am - noon.\n- item"
                .to_owned(),
            "Only full-time staff.".to_owned(),
        ];
        super::mend(&mut pages);
        assert_eq!(
            pages[0],
            "A reimbursement for full-time staff, short- and long-term, 9 am - noon.\n- item"
        );
    }
}
