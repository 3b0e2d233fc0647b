//! Finding a query's words in a short text, in any of their forms, to show them to a person.

use std::ops::Range;

use foldhash::HashSet;

use super::{
    Language, MIN_PREFIX_LETTERS, Stems, Token, fold, glyph_term, normalise, parts, scan, whole,
};

#[derive(Default)]
pub struct Highlighter {
    words: Vec<String>,
    /// Folded. A query writes them as `warran*`.
    starts: Vec<String>,
    /// The terms of scripts without spaces: pairs of characters, and characters that stand alone.
    glyphs: HashSet<String>,
}

impl Highlighter {
    pub fn new<'a>(queries: impl IntoIterator<Item = &'a str>) -> Self {
        let (mut words, mut starts, mut glyphs) = (Vec::new(), Vec::new(), Vec::new());
        for query in queries {
            let starred = query.split_inclusive('*').filter_map(|piece| piece.strip_suffix('*'));
            let last_words =
                starred.filter_map(|text| text.rsplit(|c: char| !c.is_alphanumeric()).next());
            starts.extend(
                last_words.filter(|word| word.chars().count() >= MIN_PREFIX_LETTERS).map(fold),
            );
            scan(&normalise(query), |token| match token {
                Token::Word(word) => {
                    words.extend([word].into_iter().chain(parts(word)).map(str::to_owned))
                }
                Token::Compound(compound) => words.push(whole(compound)),
                Token::Glyph { glyph, pair: None } => glyphs.push(glyph.to_owned()),
                Token::Glyph { pair: Some(pair), .. } => {
                    glyphs.pop_if(|last| pair.starts_with(&**last) && pair != last);
                    glyphs.push(pair.to_owned());
                }
            });
        }
        Self { words, starts, glyphs: glyphs.iter().map(|glyphs| glyph_term(glyphs)).collect() }
    }

    /// All of the text in pieces, each with whether it matches.
    pub fn split<'t>(&self, text: &'t str) -> Vec<(&'t str, bool)> {
        let mut pieces = Vec::new();
        let mut done = 0;
        for found in self.find(text) {
            pieces.extend([(&text[done..found.start], false), (&text[found.clone()], true)]);
            done = found.end;
        }
        pieces.push((&text[done..], false));
        pieces.retain(|(piece, _)| !piece.is_empty());
        pieces
    }

    /// In order, and apart from each other.
    fn find(&self, text: &str) -> Vec<Range<usize>> {
        // A snippet is short, so the guess may be wrong.
        let mut languages = vec![Language::guess(text).language, Language::ENGLISH];
        languages.dedup();
        let terms = |word: &str| -> Vec<_> {
            let stems = |&language| Stems::of(&normalise(word), language).into_terms();
            languages.iter().flat_map(stems).collect()
        };
        let wanted: HashSet<_> =
            self.telling_words(&languages).into_iter().flat_map(terms).collect();
        let is_wanted = |word: &str| {
            self.starts.iter().any(|start| fold(word).starts_with(start))
                || terms(word).iter().any(|term| wanted.contains(term))
        };

        let mut found: Vec<Range<usize>> = Vec::new();
        let mut mark = |piece: &str| {
            let mut start = piece.as_ptr().addr() - text.as_ptr().addr();
            let end = start + piece.len();
            while let Some(touching) = found.pop_if(|last| last.end >= start) {
                start = start.min(touching.start);
            }
            found.push(start..end);
        };
        scan(text, |token| match token {
            Token::Word(word) if is_wanted(word) => mark(word),
            Token::Word(word) => {
                parts(word).into_iter().filter(|part| is_wanted(part)).for_each(&mut mark)
            }
            Token::Compound(compound) if is_wanted(&whole(compound)) => mark(compound),
            Token::Compound(_) => {}
            Token::Glyph { glyph, pair } => {
                let is_asked = |piece: &&str| self.glyphs.contains(&glyph_term(&normalise(piece)));
                pair.into_iter().chain([glyph]).filter(is_asked).for_each(&mut mark);
            }
        });
        found
    }

    /// Without words such as "how" and "the", unless they are all there is.
    fn telling_words(&self, languages: &[Language]) -> Vec<&str> {
        let is_idle = |word: &&str| {
            let word = fold(word);
            let mut own = languages.iter().filter_map(|language| language.for_word(&word));
            own.any(|language| language.is_function_word(&word))
        };
        let (idle, telling): (Vec<_>, Vec<_>) =
            self.words.iter().map(String::as_str).partition(is_idle);
        if telling.is_empty() && self.glyphs.is_empty() { idle } else { telling }
    }
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;

    fn marked(query: &str, text: &str) -> String {
        let show =
            |(piece, is_match)| if is_match { format!("[{piece}]") } else { String::from(piece) };
        Highlighter::new([query]).split(text).into_iter().map(show).collect()
    }

    #[test]
    fn words_are_marked_in_any_form() {
        for (query, expected) in [
            ("how is the refund paid", "The [Refunds] are [refunded] in the end"),
            ("resume", "Send a [résumé] to the desk"),
            ("retry email", "Set max[Retry]Count to the [e-mail]"),
            ("warran* a*", "A [Warranty] and a warning"),
            ("the who", "[The] band"),
            ("Kinder", "Die Eltern gehen mit den [Kindern] und dem Hund über die große Straße"),
            ("备份数据", "先[备份数据]，准备好"),
            ("المكتبة", "ذهب الطالب إلى [مكتبة] الجامعة"),
        ] {
            assert_eq!(marked(query, &expected.replace(['[', ']'], "")), expected);
        }
    }

    proptest! {
        #![proptest_config(crate::testing::seeded())]

        #[test]
        fn the_pieces_are_the_text(query in "[abAé备份 _-]{0,8}", text in "[abAé备份 _+\u{301}\u{ad}-]{0,20}|\\PC{0,20}") {
            let pieces = Highlighter::new([&*query]).split(&text);
            prop_assert_eq!(&pieces.iter().map(|(piece, _)| *piece).collect::<String>(), &text);
        }
    }
}
