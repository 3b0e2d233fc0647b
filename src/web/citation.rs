//! Finding the citations in what was typed or pasted, whatever was copied along with them.

use std::collections::BTreeSet;

use percent_encoding::percent_decode_str;

use super::mention::{self, Mention, Owner};
use super::numbers;
use crate::model::{Pin, Uri, slug};

/// Each is opened, to tell whether it leads anywhere.
pub const MAX_CITATIONS: usize = 50;
/// A narrow column wraps a citation this often at most.
const MAX_BREAKS: usize = 3;

pub struct Citation {
    /// Without line breaks.
    pub written: String,
    /// `None` if it is cut or misspelt.
    pub uri: Option<Uri>,
    /// Those that the words on either side name, and that may be meant instead.
    pub other_versions: BTreeSet<u32>,
    /// All that stand near it, if it has no version.
    pub numbers: BTreeSet<u32>,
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
    let (mut lead, mut rest) = split_at_uri(&text);
    let (mut found, mut before) = (Vec::<Citation>::new(), mention::find(lead, true));
    // No citation comes before these.
    before.iter_mut().for_each(disown);
    while !rest.is_empty() && found.len() < MAX_CITATIONS {
        let (written, after) = unwrapped(rest, &mut opens);
        let (anchor, after) = split_anchor(after);
        // The words of a Markdown link, which its address repeats.
        if let Some(address) = after.strip_prefix("](").filter(|own| own.starts_with(&written)) {
            rest = address;
            continue;
        }
        let words;
        (words, rest) = split_at_uri(after);
        let mut following = mention::find(words, !rest.is_empty());
        // As in a table with the versions first, where the following one is the next row's.
        if before.last().is_some_and(|last| last.touches_next && last.owner != Owner::Previous) {
            following.iter_mut().for_each(disown);
        }
        let mut citation = Citation::new(with_anchor(written, anchor), &before, &following);
        if citation.uri.as_ref().is_some_and(|uri| uri.pin.is_none()) {
            citation.numbers.extend(numbers::near(lead, words));
        }
        add(&mut found, citation);
        (lead, before) = (words, following);
    }
    found
}

fn split_at_uri(text: &str) -> (&str, &str) {
    text.split_at(text.find(Uri::SCHEME).unwrap_or(text.len()))
}

/// What follows the `#` that a text may start with, and the text after that.
fn split_anchor(text: &str) -> (&str, &str) {
    let Some(rest) = text.strip_prefix('#') else { return ("", text) };
    rest.split_at(trimmed(split_word(rest).0).len())
}

/// An anchor names the section of a URI that has none, unless it is one of the page's own.
fn with_anchor(written: String, anchor: &str) -> String {
    let name = slug::of(&percent_decode_str(anchor).decode_utf8_lossy());
    match Uri::parse(&written) {
        Some(uri) if uri.section.is_none() && !name.is_empty() && !anchor.starts_with('_') => {
            uri.with_section(Some(name)).to_string()
        }
        _ => written,
    }
}

fn disown(mention: &mut Mention) {
    if mention.owner == Owner::Previous {
        mention.owner = Owner::Doubtful;
    }
}

/// Of two that name the same, the more precise stays, with the other versions of both.
fn add(found: &mut Vec<Citation>, mut citation: Citation) {
    for mut refined in found.extract_if(.., |earlier| citation.refines(earlier)).collect::<Vec<_>>()
    {
        citation.other_versions.append(&mut refined.other_versions);
    }
    match found.iter_mut().find(|earlier| earlier.refines(&citation) || **earlier == citation) {
        Some(earlier) => {
            earlier.other_versions.append(&mut citation.other_versions);
            earlier.numbers.append(&mut citation.numbers);
        }
        None => found.push(citation),
    }
}

impl PartialEq for Citation {
    fn eq(&self, other: &Self) -> bool {
        self.uri == other.uri && (self.uri.is_some() || self.written == other.written)
    }
}

impl Citation {
    fn new(written: String, before: &[Mention], following: &[Mention]) -> Self {
        let before = before.iter().filter(|mention| mention.owner != Owner::Previous);
        let around = before.chain(following.iter().filter(|mention| mention.owner != Owner::Next));
        let stated = around.clone().find(|mention| mention.owner != Owner::Doubtful);
        let pin = stated.map(|mention| Pin { number: mention.number, short_hash: None });
        let uri = Uri::parse(&written).map(|uri| Uri { pin: uri.pin.or(pin), ..uri });
        let own = uri.as_ref().and_then(|uri| uri.pin.as_ref()).map(|pin| pin.number);
        let others = around.map(|mention| mention.number).filter(|&number| Some(number) != own);
        Self { written, uri, other_versions: others.collect(), numbers: BTreeSet::new() }
    }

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

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;

    const FULL: &str = "@/versions/12-9f2c1a07be/sections/late-fees";

    /// `@` stands for the one document there is. The other versions come each after a `?`.
    fn found(form: &str) -> String {
        let document = "policy://docs/room-rules";
        let opens = |uri: &Uri| {
            uri.id == "room-rules" && uri.section.as_ref().is_none_or(|name| name == "late-fees")
        };
        let show = |Citation { uri, other_versions, .. }| {
            let others: String = other_versions.iter().map(|number| format!("?{number}")).collect();
            uri.map_or("?".to_owned(), |uri| uri.to_string()) + &others
        };
        let all: Vec<_> = find(&form.replace('@', document), opens).into_iter().map(show).collect();
        all.join(" ").replace(document, "@")
    }

    #[test]
    fn a_citation_is_found_in_the_forms_that_people_copy() {
        let current = "cite: @|[A](@).|**@**|_@_|‘@’|见「@」。|@/|@?|@#|@#_main|@ # Heading|@ and @|@ says|[@](@)|\
            @ v2.1|@, a conversion 2 days later|@ (TV 2)";
        for form in current.split('|') {
            assert_eq!(found(form), "@", "{form}");
        }
        let first = "(@, version 1)|`@`, version 1|**@**, version 1|[A](@), version 1|\
            [@](@), version 1|@ (version 1)|@ — Version **1**.|@ (v1)|@,\nversion\n1|\
            version 1 of `@`|[A, version 1](@)|@/versions/1 2 weeks|@/versions/1, version 1|\
            @; version 1|@ → version #1|@\tVersion: 1|@\", \"version\": 1|@（バージョン1）|@, versión 1";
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
        assert_eq!(found("| @ | version 1 | | @ | version 3 |"), "@/versions/1 @/versions/3");
        assert_eq!(found(&format!("A (@, version 12) cite: {FULL}")), FULL);
    }

    #[test]
    fn a_version_that_is_not_clearly_a_citations_own_is_kept_beside_it() {
        let doubtful = "@ at version 1|@ (Alpha, version 1)|@. Version 1 says|[API v1](@)|\
            Version 1 says so: @|version 1: @|@, version 1 of the API|@ and @ in v1|@ في الإصدار 1";
        for form in doubtful.split('|') {
            assert_eq!(found(form), "@?1", "{form}");
        }
        assert_eq!(found("@/versions/1, version 3"), "@/versions/1?3");
        assert_eq!(found("@ (version 1, now version 3)"), "@/versions/1?3");
        assert_eq!(found("| version 1 | @ | | version 3 | @/sections/a |"), "@?1?3 @/sections/a?3");
        assert_eq!(found(&format!("@, version 12, not version 2: {FULL}")), format!("{FULL}?2"));
    }

    #[test]
    fn a_version_that_starts_the_next_line_is_in_doubt() {
        for line_break in ["\n", "\n\n", " "] {
            for form in [
                "Now: @¶Version 1: @/sections/a",
                "- @¶- **Version 1** @/sections/a",
                "Now: @,¶version 1: @/sections/a",
                "| Now | @ |¶| Version 1 | @/sections/a |",
            ] {
                assert_eq!(found(&form.replace('¶', line_break)), "@?1 @/sections/a?1", "{form}");
            }
            for form in ["Source: @¶Version 1 allowed only 10 days.", "(@)¶Version 1, it says"] {
                assert_eq!(found(&form.replace('¶', line_break)), "@?1", "{form}");
            }
            for form in ["@¶version 1", "@,¶version 1. So", "@¶(version 1) says"] {
                assert_eq!(found(&form.replace('¶', line_break)), "@/versions/1", "{form}");
            }
            let list = format!("A: @, version 1{line_break}B: @, version 2");
            assert_eq!(found(&list), "@/versions/1 @/versions/2");
        }
    }

    #[test]
    fn an_anchor_names_the_section() {
        for form in ["@#late-fees.", "@#Late%20Fees", "@/sections/late-fees#late-fees"] {
            assert_eq!(found(form), "@/sections/late-fees", "{form}");
        }
        assert_eq!(found("[@#a](@#a), version 1"), "@/versions/1/sections/a");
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
        fn any_text_is_read(text in "(policy://|docs/a|/versions/|[12 .:_/é>(#]|version| of ){0,14}") {
            prop_assert!(find(&text, |_| true).len() <= text.matches(Uri::SCHEME).count());
        }

        #[test]
        fn no_version_is_dropped(text in "(@ |@/versions/2 |[|;.] |at |of |v3 |version 4 |\\]\\(){0,8}@ ") {
            for (before, after) in text.match_indices(' ').map(|(at, _)| text.split_at(at)) {
                let all = found(&format!("{before} version 7 {after}"));
                prop_assert!(all.contains('7'), "{before} version 7 {after}: {all}");
            }
        }
    }
}
