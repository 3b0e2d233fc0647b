//! Finding and reading front matter, and noticing when one that is broken speaks of access.

mod keys;

pub use keys::Key;

use super::entries::{Entries, Fault, REPEATED_CHARACTERS};
use super::yaml;
use crate::text::{clip, count_lines};

pub const MAX_BYTES: usize = 64 << 10;
pub const SIGNS: [char; 3] = [':', '=', '：'];

#[derive(Default)]
pub struct FrontMatter {
    /// How much of the text is not body.
    pub length: usize,
    pub entries: Entries,
    pub is_too_large: bool,
    /// Why it could not be read.
    pub fault: Option<String>,
    /// It speaks of access in a way that could not be read.
    pub is_doubtful: bool,
}

impl FrontMatter {
    pub fn read(text: &str) -> Self {
        let from_opener = text.trim_start_matches(|c: char| c.is_whitespace() || c == '\u{feff}');
        let (opener, rest) = from_opener.split_once('\n').unwrap_or((from_opener, ""));
        let block_start = text.len() - rest.len();
        let opener_line = count_lines(&text[..text.len() - from_opener.len()]) as usize + 1;
        let (closers, parse): (&[&str], fn(&str) -> _) = match opener.trim_end() {
            "---" => (&["---", "..."], yaml::flatten),
            "+++" => (&["+++"], flatten_toml),
            _ if ["--", "++", "–", "—"].iter().any(|start| opener.starts_with(start)) => {
                return Self::unclosed(
                    from_opener,
                    format!("line {opener_line} should be exactly --- or +++"),
                );
            }
            _ => return Self::default(),
        };
        let Some((block, closer)) = split_at_line(rest, closers) else {
            return Self::unclosed(
                rest,
                format!("the block that opens on line {opener_line} is never closed"),
            );
        };
        let length = block_start + block.len() + closer.len();
        // Otherwise the two lines are thematic breaks around prose.
        let is_meant = starts_with_setting(block);
        if block.len() > MAX_BYTES {
            return Self {
                is_too_large: is_meant,
                is_doubtful: sets_access_key(block),
                ..Self::default()
            };
        }
        match parse(block) {
            Ok(entries) if entries.is_empty() && !block.trim().is_empty() => Self::default(),
            Ok(entries) => {
                let is_doubtful = entries.iter().any(|(key, _)| key.starts_with("<<"))
                    && mentions_access_key(block);
                Self { length, entries, is_doubtful, ..Self::default() }
            }
            Err(Fault { line, cause }) => {
                let is_doubtful = mentions_access_key(block);
                let fault = (is_meant || is_doubtful)
                    .then(|| format!("line {}: {cause}", opener_line + line));
                Self {
                    length: if is_meant { length } else { 0 },
                    fault,
                    is_doubtful,
                    ..Self::default()
                }
            }
        }
    }

    fn unclosed(text: &str, fault: String) -> Self {
        let first_paragraph = text.trim_start().split("\n\n").next().unwrap_or_default();
        let is_meant = starts_with_setting(text);
        let is_doubtful = sets_access_key(text) || is_meant && mentions_access_key(first_paragraph);
        Self { fault: (is_meant || is_doubtful).then_some(fault), is_doubtful, ..Self::default() }
    }

    pub fn values(&self, key: &str) -> impl Iterator<Item = &str> {
        self.entries
            .iter()
            .filter(move |(own, _)| own == key)
            .filter_map(|(_, value)| Some(value.as_deref()?.trim()))
    }
}

/// The text before the first line that is one of `lines`, and that line with its end.
fn split_at_line<'a>(text: &'a str, lines: &[&str]) -> Option<(&'a str, &'a str)> {
    let mut start = 0;
    for line in text.split_inclusive('\n') {
        if lines.contains(&line.trim_end()) {
            return Some((&text[..start], line));
        }
        start += line.len();
    }
    None
}

/// Whether the first line that is not blank or a comment reads `key:` or `key =`.
fn starts_with_setting(block: &str) -> bool {
    let first =
        block.lines().map(str::trim).find(|line| !line.is_empty() && !line.starts_with('#'));
    let key = first.and_then(|line| line.split_once(SIGNS)).map(|(key, _)| key.trim_end());
    key.is_some_and(|key| {
        !key.is_empty() && key.chars().all(|c| c.is_alphanumeric() || "_-.\"'".contains(c))
    })
}

/// Whether one of the keys stands where a key could: first on its line, or before a colon or equals
/// sign.
fn mentions_access_key(text: &str) -> bool {
    fn words(text: &str) -> impl DoubleEndedIterator<Item = &str> {
        text.split(|c: char| !c.is_alphanumeric()).filter(|word| !word.is_empty())
    }
    let before_signs = text
        .lines()
        .flat_map(|line| line.rsplit(SIGNS).skip(1))
        .filter_map(|before| words(before).next_back());
    text.lines().filter_map(|line| words(line).next()).chain(before_signs).any(is_access_key)
}

/// Whether a line before the first paragraph of prose starts as `access:` does.
fn sets_access_key(text: &str) -> bool {
    let is_prose = |paragraph: &str| {
        paragraph.starts_with(char::is_alphabetic) && !starts_with_setting(paragraph)
    };
    let mut paragraphs = text[..text.floor_char_boundary(MAX_BYTES)].split("\n\n");
    let head = paragraphs
        .next()
        .into_iter()
        .chain(paragraphs.take_while(|paragraph| !is_prose(paragraph)));
    let keys = head.flat_map(str::lines).filter_map(|line| line.split_once(SIGNS));
    keys.map(|(key, _)| key.trim_matches(|c: char| !c.is_alphanumeric())).any(is_access_key)
}

fn is_access_key(word: &str) -> bool {
    // A misspelt `access` counts, but `drafts` and `publisher` are ordinary words.
    Key::of(word).is_some_and(|(key, is_exact)| is_exact || key == Key::Access)
}

fn flatten_toml(source: &str) -> Result<Entries, Fault> {
    fn add(key: &str, value: toml::Value, entries: &mut Entries) {
        let key = clip(key, REPEATED_CHARACTERS).to_lowercase();
        let scalar = match &value {
            toml::Value::Table(_) | toml::Value::Array(_) => None,
            toml::Value::String(text) => Some(text.clone()),
            toml::Value::Datetime(date) => Some(date.to_string()),
            other => Some(other.to_string()),
        };
        entries.push((key.clone(), scalar));
        match value {
            toml::Value::Table(table) => table
                .into_iter()
                .for_each(|(inner, value)| add(&format!("{key}.{inner}"), value, entries)),
            toml::Value::Array(items) => {
                items.into_iter().for_each(|item| add(&key, item, entries))
            }
            _ => {}
        }
    }
    let table: toml::Table = source.parse().map_err(|error: toml::de::Error| {
        let before = error.span().and_then(|span| source.get(..span.start)).unwrap_or_default();
        Fault { line: count_lines(before) as usize + 1, cause: error.message().to_owned() }
    })?;
    let mut entries = Entries::new();
    table.into_iter().for_each(|(key, value)| add(&key, value, &mut entries));
    Ok(entries)
}
