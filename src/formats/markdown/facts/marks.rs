//! What a text says about who may read it. When in doubt it is restricted, and the cause is given.

use std::collections::BTreeSet;

use jiff::Timestamp;
use jiff::civil::Date;
use jiff::tz::TimeZone;

use super::stray;
use crate::formats::markdown::Markdown;
use crate::formats::markdown::front_matter::Key;
use crate::formats::markdown::front_matter::{FrontMatter, MAX_BYTES};
use crate::model::{Audience, Marks, date};
use crate::text::clip;

const YES: &[&str] = &["true", "yes", "y", "on", "1"];
const NO: &[&str] = &["false", "no", "n", "off", "0"];
const NOT_FOR_ALL: &[&str] =
    &["private", "internal", "confidential", "restricted", "secret", "staff", "members", "draft"];

/// What one value of one key says.
#[derive(PartialEq)]
pub(super) enum Says {
    Nothing,
    Open,
    Closed,
    From(Timestamp),
    /// With what should be written instead.
    Unclear(&'static str),
}

impl Markdown<'_> {
    /// With the cause of the first doubt, if there is any.
    pub fn marks(text: &str) -> (Marks, Option<String>) {
        read(text, &FrontMatter::read(text))
    }
}

pub(super) fn read(text: &str, front_matter: &FrontMatter) -> (Marks, Option<String>) {
    let mut reading = Reading::default();
    if front_matter.is_doubtful {
        let length = Some(front_matter.length).filter(|&length| length > 0).unwrap_or(MAX_BYTES);
        reading.broken(&text[..text.floor_char_boundary(length)]);
    }
    for entries in front_matter.entries.chunk_by(|(a, _), (b, _)| a == b) {
        let values: Vec<_> = entries.iter().map(|(_, value)| value.as_deref()).collect();
        reading.setting(&entries[0].0, &values);
    }
    if let Some(stray) = stray::find(text, front_matter.length).reduce(stray::Setting::graver) {
        let cause = format!(
            "line {} sets {} outside the front matter. Move the front matter to the very top, \
             or put an example in a code block",
            stray.line,
            stray.key.name()
        );
        reading.doubt(stray.is_unclear_access, cause);
    }
    (reading.marks, reading.doubt)
}

#[derive(Default)]
struct Reading {
    marks: Marks,
    doubt: Option<String>,
}

impl Reading {
    /// An `access` that is unclear may have named a group, and then staff are not enough.
    fn doubt(&mut self, is_unclear_access: bool, cause: String) {
        self.marks.has_unclear_access |= is_unclear_access;
        self.marks.is_unpublished = true;
        self.doubt.get_or_insert(cause);
    }

    fn broken(&mut self, head: &str) {
        let is_unclear = |line: &str| {
            let line = line.to_lowercase();
            let value = line.rsplit_once("acces").map(|(_, rest)| rest.trim_start_matches('s'));
            value.is_some_and(|value| {
                may_name_group(value.trim_start_matches([':', '=', '：', ' ']))
            })
        };
        let cause = "front matter that cannot be read has a key about access or publishing";
        self.doubt(head.lines().any(is_unclear), cause.to_owned());
    }

    /// A `None` among the values stands for a list or table, and comes before what that holds.
    fn setting(&mut self, written: &str, values: &[Option<&str>]) {
        // Hugo and Zola keep a site's own keys in these tables.
        let name = ["params.", "extra."].iter().find_map(|table| written.strip_prefix(table));
        let Some((key, is_exact)) = Key::of(name.unwrap_or(written)) else {
            if written.ends_with(".access") && values.contains(&Some(Audience::STAFF)) {
                self.doubt(false, format!("access is indented, as {written:?}. Remove the indent"));
            }
            return;
        };
        if !is_exact {
            return self.misspelt(written, key, values);
        } else if key == Key::Access {
            return self.access(values);
        }
        for value in values {
            match value.map_or(Says::Unclear("one value"), |value| says(key, value)) {
                Says::Nothing | Says::Open => {}
                Says::Closed => self.marks.is_unpublished = true,
                Says::From(date) => self.marks.publish_at = self.marks.publish_at.max(Some(date)),
                Says::Unclear(expected) => {
                    let value = clip(value.unwrap_or("a list or table"), 80);
                    self.doubt(false, format!("{} is {value:?}. Write {expected}", key.name()));
                }
            }
        }
    }

    fn misspelt(&mut self, written: &str, key: Key, values: &[Option<&str>]) {
        for value in values.iter().flatten() {
            match says(key, value) {
                Says::From(date) => self.marks.publish_at = self.marks.publish_at.max(Some(date)),
                Says::Closed => {
                    let cause =
                        format!("the key {written:?} looks like {}. Correct it", key.name());
                    self.doubt(key == Key::Access && may_name_group(value), cause);
                }
                _ => {}
            }
        }
    }

    fn access(&mut self, values: &[Option<&str>]) {
        let is_list = values[0].is_none();
        let is_repeated = !self.marks.access.is_empty() || !is_list && values.len() > 1;
        let written = values.iter().flatten().flat_map(|value| value.split(','));
        let mut names: BTreeSet<_> =
            written.map(|name| clip(name.trim(), 80).to_lowercase()).collect();
        names.extend(std::mem::take(&mut self.marks.access));
        if names.is_empty() || names.contains("") || values[1..].contains(&None) {
            self.doubt(true, "access names nobody. Write public, staff or a group".to_owned());
        } else if names.len() > 1 && is_repeated
            || names.contains(Audience::PUBLIC) && (is_list || names.len() > 1)
        {
            let is_unclear = names.iter().any(|name| may_name_group(name));
            self.doubt(is_unclear, "access has values that disagree. Keep one".to_owned());
        } else {
            self.marks.access = names.into_iter().collect();
        }
    }
}

pub(super) fn may_name_group(value: &str) -> bool {
    let value = value.trim_matches(|c: char| !c.is_alphanumeric());
    !is_one_of(value, &[Audience::PUBLIC, Audience::STAFF])
}

fn is_one_of(value: &str, words: &[&str]) -> bool {
    words.iter().any(|word| value.eq_ignore_ascii_case(word))
}

pub(super) fn says(key: Key, value: &str) -> Says {
    let value = value.trim();
    let (closing, opening) = match key {
        _ if is_one_of(value, &["", "~", "null"]) => return Says::Nothing,
        Key::Access if is_one_of(value, &[Audience::PUBLIC]) => return Says::Open,
        Key::Access => return Says::Closed,
        Key::Visibility if is_one_of(value, NOT_FOR_ALL) => return Says::Closed,
        Key::Public if is_one_of(value, NO) => return Says::Closed,
        Key::Visibility | Key::Public => return Says::Nothing,
        Key::PublishDate => {
            return moment(value).map_or(Says::Unclear("a date such as 2026-03-01"), Says::From);
        }
        Key::Draft | Key::Private | Key::Confidential => (YES, NO),
        Key::Published | Key::Publish => (NO, YES),
    };
    if is_one_of(value, closing) {
        Says::Closed
    } else if is_one_of(value, opening) {
        Says::Open
    } else if closing == NO && value.contains(|c: char| c.is_ascii_digit()) {
        // Many sites keep a date under these keys.
        moment(value).map_or(Says::Nothing, Says::From)
    } else {
        Says::Unclear("true or false")
    }
}

/// A date without an offset is in UTC.
fn moment(value: &str) -> Option<Timestamp> {
    let with_offset = || Timestamp::strptime("%Y-%m-%d %H:%M:%S %z", value).ok();
    let day = || {
        let in_words = ["%b %d, %Y", "%B %d, %Y", "%b %d %Y", "%d %b %Y", "%d %B %Y"];
        let in_words = in_words.iter().find_map(|format| Date::strptime(format, value).ok());
        let in_digits =
            || Date::strptime("%Y-%m-%d", clip(value, 10).trim().replace('/', "-")).ok();
        TimeZone::UTC.to_timestamp(in_words.or_else(in_digits)?.into()).ok()
    };
    date::start_of("", value).ok().or_else(with_offset).or_else(day)
}

#[cfg(test)]
mod tests {
    use super::*;

    fn of(head: &str) -> (Marks, Option<String>) {
        Markdown::marks(&format!("{head}\n# T\n"))
    }

    #[test]
    fn the_common_ways_to_say_private_are_heard_without_complaint() {
        for line in [
            "private: true",
            "Confidential: yes",
            "publish: false",
            "public: false",
            "visibility: Private",
            "ac\u{200b}cess: staff",
            "params:\n  private: true",
            "publishDate: 2099-01-01",
            "publish_date: 2099-01-01 10:00:00 +0100",
            "publishDate: Jan 5, 2099",
        ] {
            let (marks, doubt) = of(&format!("---\n{line}\n---"));
            assert!(marks.restricts() && doubt.is_none(), "{line}: {doubt:?}");
        }
        assert_eq!(of("---\naccess: [HR, finance]\n---").0.access, ["finance", "hr"]);
    }

    #[test]
    fn an_access_that_may_name_a_group_is_unclear_wherever_it_stands() {
        for head in [
            "<!-- lint -->\n---\naccess: X\n---",
            "# Pay\n\n---\ntitle: a\n\naccess: X\n---",
            "s---\naccess: X\n---",
            "---\ntitle: a\n---\n---\naccess: X\n---",
            "<<<<<<< HEAD\n---\naccess: X\n---\n=======\n>>>>>>> next",
            "---\n<<<<<<< HEAD\naccess: X\n=======\n>>>>>>> next\n---",
            "---\nacces: X\n---",
            "---\ntitle: [oops\naccess: X\n---",
            "---\naccess: public\ntitle: a\naccess: X\n---",
            "{\n    \"access\": \"X\"\n}",
            "access: X\n",
        ] {
            for (value, is_unclear) in [("staff", false), ("hr", true)] {
                let (marks, doubt) = of(&head.replace('X', value));
                assert!(marks.is_unpublished && doubt.is_some(), "{head}");
                assert_eq!(marks.has_unclear_access, is_unclear, "{head}");
            }
        }
    }

    #[test]
    fn examples_and_prose_restrict_nothing() {
        for head in [
            "Write:\n\n```yaml\n---\naccess: staff\n---\n```",
            "Write:\n\n    ---\n    draft: true\n    ---",
            "# Roof\n\nAccess: stairs\n",
            "Text.\n\n---\n\nAccess: by the side door\nPublished: 2020-01-01",
            "---\npublisher: Acme\naccessed: today\nvisibility: public\nprivate: false\n---",
        ] {
            assert_eq!(of(head), (Marks::default(), None), "{head}");
        }
    }
}
