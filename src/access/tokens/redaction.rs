//! Keeping tokens out of logs. People paste them into any field.

use super::TOKEN_PREFIX;

/// How every JWT starts.
const JWT_PREFIX: &str = "eyJ";
/// A shorter run of characters is a name such as `JoeyJones`, and gives no token away.
const SHORTEST_TOKEN: usize = 16;

/// The text with `[token]` in the place of each token, ours or an identity provider's.
pub(crate) fn without_tokens(text: &str) -> String {
    let is_inside = |c: char| c.is_ascii_alphanumeric() || "-_.".contains(c);
    let mut kept = String::new();
    for piece in text.split_inclusive(|c| !is_inside(c)) {
        let word = piece.trim_end_matches(|c| !is_inside(c));
        let start = [TOKEN_PREFIX, JWT_PREFIX].iter().filter_map(|prefix| word.find(prefix)).min();
        match start.filter(|start| word.len() - start >= SHORTEST_TOKEN) {
            Some(start) => kept.extend([&word[..start], "[token]", &piece[word.len()..]]),
            None => kept.push_str(piece),
        }
    }
    kept
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn tokens_go_wherever_they_stand_and_names_stay() {
        for token in ["pmk_0123456789abcdef", "eyJhbGciOiJub25lIn0.eyJhIjoxfQ.c2-ln_"] {
            for form in ["@", "policy://a/@/b", "é@é", "x@", "\"Bearer @\" and @"] {
                assert_eq!(without_tokens(&form.replace('@', token)), form.replace('@', "[token]"));
            }
        }
        assert_eq!(without_tokens("JoeyJones has no pmk_…"), "JoeyJones has no pmk_…");
    }
}
