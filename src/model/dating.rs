//! The day that a document is from.

use jiff::civil::Date;
use jiff::tz::TimeZone;

use super::{Document, path};

/// The keys of front matter that give a date, the first that it has.
const KEYS: [&str; 10] = [
    "date",
    "last_update.date",
    "updated",
    "last_updated",
    "lastmod",
    "last_modified",
    "modified",
    "publishdate",
    "pubdate",
    "created",
];
/// Those in which the day cannot be taken for the month.
const FORMATS: [&str; 9] = [
    "%Y-%m-%d",
    "%Y/%m/%d",
    "%Y_%m_%d",
    "%Y.%m.%d",
    "%d.%m.%Y",
    "%B %d, %Y",
    "%b %d, %Y",
    "%d %B %Y",
    "%d %b %Y",
];

impl Document {
    /// The front matter's, else the file name's, else that of its last change.
    pub fn date(&self) -> Date {
        let written = self.facts.fields.entries().filter_map(|(key, value)| {
            Some((KEYS.iter().position(|own| *own == key)?, day_at_start(value)?))
        });
        written
            .min_by_key(|(rank, _)| *rank)
            .map(|(_, day)| day)
            .or_else(|| day_in_name(self.local_path()))
            .unwrap_or_else(|| TimeZone::UTC.to_datetime(self.changed_at).date())
    }
}

/// A time may follow.
pub fn day_at_start(text: &str) -> Option<Date> {
    let read = |format| {
        jiff::fmt::strtime::BrokenDownTime::parse_prefix(format, text).ok()?.0.to_date().ok()
    };
    FORMATS.into_iter().filter_map(read).find(|day| day.year() >= 1000)
}

/// A post's folders count as its name, as in `2026-02-03-launch/index.md` and `2026/02/03/launch.md`.
fn day_in_name(local_path: &str) -> Option<Date> {
    let folder = path::parent(local_path);
    let name = path::file_name(path::without_extension(local_path));
    let name = if name == "index" { path::file_name(folder) } else { name };
    let is_start = |&at: &usize| !name[..at].ends_with(|c: char| c.is_ascii_digit());
    let day_at = |at: usize| {
        let digits = name[at..].bytes().take_while(u8::is_ascii_digit).count();
        match digits {
            4 => day_at_start(name.get(at..at + "2026-02-03".len())?),
            8 => name[at..at + 8].parse().ok(),
            _ => None,
        }
    };
    let in_name = name.match_indices("20").map(|(at, _)| at).filter(is_start).find_map(day_at);
    in_name.or_else(|| {
        let end = folder.get(folder.len().checked_sub("2026/02/03".len())?..)?;
        // A failure to parse takes long, and nearly every folder would be one.
        end.ends_with(|c: char| c.is_ascii_digit()).then(|| Date::strptime("%Y/%m/%d", end).ok())?
    })
}
