//! Light stemming for Arabic: the article and the commonest endings come off.
//!
//! Snowball's stemmer takes a word without the article for a verb, and so gives a noun
//! two stems: one with the article and one without.

const ARTICLES: [&str; 6] = ["وال", "بال", "كال", "فال", "لل", "ال"];
/// Each is tried once, in this order.
const ENDINGS: [&str; 9] = ["ها", "هم", "ان", "ات", "ون", "ين", "يه", "ه", "ي"];

pub fn stem(word: &str) -> String {
    let word: String = word.chars().map(unify).collect();
    let has = |letters: usize| move |rest: &&str| rest.chars().count() >= letters;
    let without_article =
        ARTICLES.iter().find_map(|article| word.strip_prefix(article).filter(has(2)));
    let start = without_article.or_else(|| word.strip_prefix('و').filter(has(3))).unwrap_or(&word);
    ENDINGS
        .iter()
        .fold(start, |stem, ending| stem.strip_suffix(ending).filter(has(2)).unwrap_or(stem))
        .to_owned()
}

/// Letters that writers use for each other.
fn unify(letter: char) -> char {
    match letter {
        'أ' | 'إ' | 'آ' => 'ا',
        'ة' => 'ه',
        'ى' => 'ي',
        other => other,
    }
}
