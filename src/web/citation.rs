//! Finding the citations in what was typed or pasted, whatever was copied along with them.

use crate::model::{Pin, Uri};

/// Each is opened, to tell whether it leads anywhere.
pub const MAX_CITATIONS: usize = 50;
/// A narrow column wraps a citation this often at most.
const MAX_BREAKS: usize = 3;
/// What may stand between a URI and its version, beside blanks. A full stop may not.
const JOINTS: &str = "`*_~()[]<>\"'‘’“”«»「」（）,，、:—–-";

pub struct Citation {
    /// Without line breaks.
    pub written: String,
    /// `None` if it is cut or misspelt.
    pub uri: Option<Uri>,
}

/// Whether a query is a citation or the start of one, and so no words to search for.
pub fn is_meant(query: &str) -> bool {
    let name = Uri::SCHEME.trim_end_matches('/');
    query.trim() == name || query.contains(&format!("{name}/"))
}

/// In order, and each once. `opens` tells the rest of a wrapped URI from the word after a whole one.
pub fn find(query: &str, mut opens: impl FnMut(&Uri) -> bool) -> Vec<Citation> {
    // Markdown's escapes, and the marks by which programs steer wrapping.
    let text = query.replace(['\\', '\u{ad}', '\u{200b}', '\u{2060}'], "").replace('\u{2011}', "-");
    let (mut found, mut rest) = (Vec::<Citation>::new(), &*text);
    while let Some(start) = rest.find(Uri::SCHEME).filter(|_| found.len() < MAX_CITATIONS) {
        let (written, after) = unwrapped(&rest[start..], &mut opens);
        let stated = version_before(&rest[..start]);
        rest = after;
        // The words of a Markdown link, which its address repeats.
        if after.strip_prefix("](").is_some_and(|address| address.starts_with(&written)) {
            continue;
        }
        let following = version_after(after);
        rest = following.map_or(after, |(_, rest)| rest);
        let stated = following.map(|(number, _)| number).or(stated);
        let pin = stated.map(|number| Pin { number, short_hash: None });
        let uri = Uri::parse(&written).map(|uri| Uri { pin: uri.pin.or(pin), ..uri });
        let citation = Citation { written, uri };
        found.retain(|earlier| !citation.refines(earlier));
        if !found.iter().any(|earlier| earlier.refines(&citation) || *earlier == citation) {
            found.push(citation);
        }
    }
    found
}

impl PartialEq for Citation {
    fn eq(&self, other: &Self) -> bool {
        self.uri == other.uri && (self.uri.is_some() || self.written == other.written)
    }
}

impl Citation {
    /// Whether this names by its text the version that the other names by its number, as a match's
    /// `cite` does after its title.
    fn refines(&self, other: &Self) -> bool {
        let Some((own, other)) = self.uri.as_ref().zip(other.uri.as_ref()) else { return false };
        let Some(Pin { number, short_hash: Some(_) }) = own.pin else { return false };
        let by_number = Uri::new(&own.tenant, &own.id).with_pin(Pin { number, short_hash: None });
        *other == by_number
    }

    /// Its version without the section, and then its document.
    pub fn fallbacks(&self) -> impl Iterator<Item = Uri> {
        let whole = self.uri.as_ref().map_or_else(|| self.written.clone(), Uri::to_string);
        let ends: Vec<_> = whole.rmatch_indices('/').map(|(end, _)| end).collect();
        ends.into_iter().filter_map(move |end| Uri::parse(&whole[..end]))
    }
}

/// The URI that a text starts with, joined where it was wrapped, and the text after it.
fn unwrapped<'a>(text: &'a str, opens: &mut impl FnMut(&Uri) -> bool) -> (String, &'a str) {
    let (first, mut rest) = split_word(text);
    let mut joined = first.to_owned();
    let mut best = (trimmed(first).to_owned(), &text[trimmed(first).len()..]);
    for _ in 0..MAX_BREAKS {
        // A field shows a line break as a blank, and a quoted line starts with `>`.
        let line = rest.trim_start_matches(|c: char| c.is_whitespace() || c == '>');
        let (word, after) = split_word(line);
        if !rest.starts_with(char::is_whitespace) || word.is_empty() {
            break;
        }
        joined += word;
        rest = after;
        let whole = trimmed(&joined);
        let Some(uri) = Uri::parse(whole) else { continue };
        let known = Uri::parse(&best.0);
        let names_more = known.as_ref().is_none_or(|known| precision(&uri) > precision(known));
        // In "versions/1 2 weeks later", the 2 is no part of the version.
        let is_other_number = uri.pin.as_ref().is_some_and(|pin| pin.short_hash.is_none())
            && known.is_some_and(|known| known.pin != uri.pin && opens(&known));
        if names_more || !is_other_number && opens(&uri) {
            let left_over = (joined.len() - whole.len()).min(word.len());
            best = (whole.to_owned(), &line[word.len() - left_over..]);
        }
    }
    best
}

/// It takes more than a URI may hold, so that `policy://docs/a_b` is refused and does not open `a`.
fn split_word(text: &str) -> (&str, &str) {
    let is_inside = |c: char| c.is_ascii_alphanumeric() || "-/:._%".contains(c);
    text.split_at(text.find(|c| !is_inside(c)).unwrap_or(text.len()))
}

fn trimmed(word: &str) -> &str {
    word.trim_end_matches(['/', ':', '.', '_'])
}

/// How many it has of a version, a hash and a section.
fn precision(uri: &Uri) -> usize {
    let hash = uri.pin.iter().filter_map(|pin| pin.short_hash.as_ref());
    uri.pin.iter().count() + hash.count() + uri.section.iter().count()
}

fn is_joint(c: char) -> bool {
    c.is_whitespace() || JOINTS.contains(c)
}

/// The number in ", version 2" or " (v2)", and the text after it.
fn version_after(text: &str) -> Option<(u32, &str)> {
    let text = text.trim_start_matches(is_joint);
    let word = text.find(|c: char| !c.is_ascii_alphabetic())?;
    let digits = text[word..].trim_start_matches(is_joint);
    let (number, rest) =
        digits.split_at(digits.find(|c: char| !c.is_ascii_digit()).unwrap_or(digits.len()));
    // "v2.1" is a product's, and "version 2 of" belongs to what follows.
    let is_decimal = rest.strip_prefix('.').is_some_and(|rest| rest.starts_with(char::is_numeric));
    let is_next = rest.strip_prefix(" of").map(|rest| rest.trim_start_matches(is_joint));
    let is_own = !is_decimal && !is_next.is_some_and(|next| next.starts_with(Uri::SCHEME));
    Some((number.parse().ok()?, rest)).filter(|_| is_version_word(&text[..word]) && is_own)
}

/// The number in "version 2 of " or "[Returns, version 2](".
fn version_before(text: &str) -> Option<u32> {
    let text = text.trim_end_matches(is_joint);
    let text = text.strip_suffix(" of").unwrap_or(text).trim_end_matches(is_joint);
    let before = text.trim_end_matches(|c: char| c.is_ascii_digit());
    let word = before.trim_end().rsplit(|c: char| !c.is_alphanumeric()).next()?;
    // A title may end in "v2".
    text[before.len()..].parse().ok().filter(|_| word.eq_ignore_ascii_case("version"))
}

fn is_version_word(word: &str) -> bool {
    ["version", "v"].iter().any(|known| word.eq_ignore_ascii_case(known))
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;

    const FULL: &str = "@/versions/12-9f2c1a07be/sections/late-fees";

    /// `@` stands for the one document there is.
    fn found(form: &str) -> String {
        let document = "policy://docs/room-rules";
        let opens = |uri: &Uri| {
            uri.id == "room-rules" && uri.section.as_ref().is_none_or(|name| name == "late-fees")
        };
        let show = |Citation { uri, .. }| uri.map_or("?".to_owned(), |uri| uri.to_string());
        let all: Vec<_> = find(&form.replace('@', document), opens).into_iter().map(show).collect();
        all.join(" ").replace(document, "@")
    }

    #[test]
    fn a_citation_is_found_in_the_forms_that_people_copy() {
        let current = "cite: @|[A](@).|**@**|_@_|‘@’|见「@」。|@/|@?|@#x|@ and @|@ says|[@](@)|\
            @. Version 2 says|@ v2.1|[API v2](@)";
        for form in current.split('|') {
            assert_eq!(found(form), "@", "{form}");
        }
        let first = "(@, version 1)|`@`, version 1|**@**, version 1|[A](@), version 1|\
            [@](@), version 1|@ (version 1)|@ — Version **1**.|@ (v1)|@,\nversion\n1|\
            version 1 of `@`|[A, version 1](@)|@/versions/1 2 weeks|@/versions/1, version 3";
        for form in first.split('|') {
            assert_eq!(found(form), "@/versions/1", "{form}");
        }
        assert_eq!(found("@_b"), "?");
        assert!(is_meant("policy:") && is_meant("policy:/") && !is_meant("returns policy:"));
    }

    #[test]
    fn each_citation_of_an_answer_keeps_its_own_version() {
        assert_eq!(found("@, version 1, @"), "@/versions/1 @");
        assert_eq!(found("@, version 2 of @"), "@ @/versions/2");
        assert_eq!(found(&format!("A (@, version 12) cite: {FULL}")), FULL);
    }

    #[test]
    fn a_citation_may_be_wrapped_anywhere() {
        let whole = FULL.replace('@', "policy://docs/room-rules");
        for at in Uri::SCHEME.len()..whole.len() {
            for line_break in [" ", "\n  ", "\n> "] {
                let form = format!("See {}{line_break}{} for more.", &whole[..at], &whole[at..]);
                assert_eq!(found(&form), FULL, "{form}");
            }
        }
    }

    proptest! {
        #![proptest_config(crate::testing::seeded())]

        #[test]
        fn any_text_is_read(text in "(policy://|docs/a|/versions/|[12 .:_/é>(]|version| of ){0,14}") {
            prop_assert!(find(&text, |_| true).len() <= text.matches(Uri::SCHEME).count());
        }
    }
}
