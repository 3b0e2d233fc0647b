//! The versions that the words around citations name, and whose each is.
//!
//! A version is a citation's if it is the next word and is tied to it, or leads into it as in
//! "version 2 of URI" and "[Title, version 2](URI)". Any other is in doubt.

/// In lower case. An assistant answers in its user's language.
pub const VERSION_WORDS: &str =
    "version|versions|v|versión|versione|versão|versie|версия|版本|バージョン|버전|إصدار";

#[derive(Clone, Copy, PartialEq)]
pub enum Owner {
    Previous,
    Next,
    Doubtful,
}

pub struct Mention {
    pub number: u32,
    pub owner: Owner,
    /// No word stands between it and the next citation.
    pub touches_next: bool,
}

/// Those in a text without citations. `has_next` says whether one follows it.
pub fn find(text: &str, has_next: bool) -> Vec<Mention> {
    let (mut found, mut rest) = (Vec::new(), text);
    while let Some(start) = rest.find(|c: char| c.is_ascii_digit()) {
        let (words, digits) = rest.split_at(start);
        let is_first = rest.len() == text.len();
        rest = digits.trim_start_matches(|c: char| c.is_ascii_digit());
        // "v2.1" is a product's.
        let is_decimal =
            rest.strip_prefix('.').is_some_and(|end| end.starts_with(char::is_numeric));
        let number = digits[..digits.len() - rest.len()].parse().ok().filter(|_| !is_decimal);
        let Some((number, (lead, word))) = number.zip(split_version_word(words)) else { continue };
        let of = rest.strip_prefix(" of").filter(|end| !end.starts_with(char::is_alphanumeric));
        let ends_text = !has_next && !rest.contains(char::is_alphanumeric);
        // A title may end in "v2".
        let leads_in = word == "version" && (of.is_some_and(is_wordless) || rest == "](");
        let owner = match is_first && is_wordless(&lead) && (ends_text || is_tied(&lead, rest)) {
            _ if leads_in && has_next => Owner::Next,
            true => Owner::Previous,
            false => Owner::Doubtful,
        };
        found.push(Mention {
            number,
            owner,
            touches_next: owner == Owner::Next || is_wordless(rest),
        });
    }
    found
}

/// Whether one mark ties a version to what comes before, and it starts no clause or label. Blanks
/// tie nothing: a field shows a line break as one. Two bars are the end of a table's row.
fn is_tied(lead: &str, rest: &str) -> bool {
    let next = rest.trim_start_matches(|c: char| c.is_whitespace() || c == '*');
    lead.matches([',', '(', '|', '，', '、', '،', '（']).count() == 1
        && !next.starts_with(|c: char| c.is_lowercase() || ":：".contains(c))
}

/// What comes before the word for a version that a text ends with, and that word.
fn split_version_word(text: &str) -> Option<(String, &'static str)> {
    let text = text.trim_end_matches(|c: char| !c.is_alphanumeric()).to_lowercase();
    VERSION_WORDS.split('|').find_map(|word| {
        let lead = text.strip_suffix(word)?;
        (!lead.ends_with(|c: char| c.is_ascii_alphabetic())).then(|| (lead.to_owned(), word))
    })
}

/// Whether it has neither a word nor the end of a sentence.
fn is_wordless(text: &str) -> bool {
    !text.contains(|c: char| c.is_alphanumeric() || ".!?。！？؟".contains(c))
}
