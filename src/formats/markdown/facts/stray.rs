//! Finding keys about access in front matter that is not at the top, or not marked as such.

use super::code_lines::CodeLines;
use super::marks::{Says, may_name_group, says};
use crate::formats::markdown::front_matter::Key;
use crate::formats::markdown::front_matter::SIGNS;
use crate::text::count_lines;

/// No line of a setting is longer.
const MAX_LINE_BYTES: usize = 1000;

pub struct Setting {
    /// In the file, from 1.
    pub line: u32,
    pub key: Key,
    pub is_unclear_access: bool,
}

impl Setting {
    /// The one that restricts more, else the first.
    pub fn graver(self, later: Self) -> Self {
        if later.is_unclear_access && !self.is_unclear_access { later } else { self }
    }
}

/// Where a line stands.
#[derive(Clone, Copy, PartialEq)]
enum Place {
    /// Before the body's first prose.
    Top,
    /// After a line that could open front matter, and before the next prose.
    Block,
    Prose,
}

/// The first `head_length` bytes are the real front matter.
pub fn find(text: &str, head_length: usize) -> impl Iterator<Item = Setting> {
    let (mut code, mut place, mut has_settings) = (CodeLines::default(), Place::Top, false);
    let (head, body) = text.split_at(head_length);
    // Most texts have none, and then only their first lines need a closer look.
    let has_delimiter = body.split('\n').any(is_delimiter);
    let lines = (count_lines(head) + 1..).zip(body.split('\n'));
    let found = lines.map_while(move |(number, line)| {
        if place == Place::Prose && !has_delimiter {
            return None;
        } else if code.is_code(line) {
            place = Place::Prose;
        } else if is_delimiter(line) {
            (place, has_settings) = (Place::Block, false);
        } else if place != Place::Prose && line.len() <= MAX_LINE_BYTES {
            let settings: Vec<_> = settings(line).collect();
            has_settings |= !settings.is_empty();
            // After a rule, a heading starts prose, whereas among settings it is a comment.
            let is_heading = line.starts_with('#') && place == Place::Block && !has_settings;
            let is_prose = line.starts_with(|c: char| c.is_alphanumeric() || "*|".contains(c));
            if settings.is_empty() && (is_prose || is_heading) {
                place = Place::Prose;
            }
            let meant = settings.into_iter().filter_map(|(name, value)| {
                let key = meant_key(name, value, place)?;
                let is_unclear_access = key == Key::Access && may_name_group(value);
                Some(Setting { line: number, key, is_unclear_access })
            });
            return Some(meant.reduce(Setting::graver));
        }
        Some(None)
    });
    found.flatten()
}

/// With room for a stray character or two, or the end of a comment, before it.
fn is_delimiter(line: &str) -> bool {
    let line = line.trim_ascii_end();
    let rest = line.trim_end_matches(['-', '+', '–', '—']);
    line.len() - rest.len() >= 3 && (rest.len() <= 4 || rest.ends_with('>'))
}

/// The keys and values on a line of YAML, TOML or JSON.
fn settings(line: &str) -> impl Iterator<Item = (&str, &str)> {
    let is_json = line.starts_with('{');
    line.split(move |c| is_json && c == ',').filter_map(|part| {
        let (name, value) = part.split_once(SIGNS)?;
        let name = name.trim_matches(|c: char| c.is_whitespace() || "{\"'".contains(c));
        let value = value.split(" #").next().unwrap_or_default();
        let value = value.trim_matches(|c: char| c.is_whitespace() || "},\"'".contains(c));
        (!name.is_empty() && !name.contains([' ', '*', '#', '<', '[', '`']))
            .then_some((name, value))
    })
}

/// The key, if this reads as one of ours rather than as prose such as `Access: by the side door`.
fn meant_key(name: &str, value: &str, place: Place) -> Option<Key> {
    let (key, is_exact) = Key::of(name)?;
    let is_typed_as_key = is_exact && name.starts_with(char::is_lowercase);
    let is_meant = match says(key, value) {
        Says::Nothing | Says::Closed if key == Key::Access => {
            let is_names = value.split(',').all(|name| !name.trim().contains(' '));
            let is_in_block = place == Place::Block && is_exact && !value.is_empty();
            is_names && (is_typed_as_key || is_in_block) || !may_name_group(value)
        }
        Says::Closed => true,
        Says::From(_) => key == Key::PublishDate,
        Says::Open => place == Place::Block && is_typed_as_key,
        Says::Nothing | Says::Unclear(_) => false,
    };
    is_meant.then_some(key)
}
