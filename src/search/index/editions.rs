//! What a path says about which edition of a page a file is: `v2/limits.md`, `archive/pay.md`,
//! `Expenses (old).md`.

use std::hash::{DefaultHasher, Hash, Hasher};

use crate::model::path;

/// Words for what has been replaced or is a spare copy.
const OUTDATED: [&str; 24] = [
    "archive",
    "archives",
    "archived",
    "old",
    "older",
    "legacy",
    "deprecated",
    "obsolete",
    "outdated",
    "superseded",
    "previous",
    "retired",
    "backup",
    "backups",
    "bak",
    "copy",
    "archiv",
    "veraltet",
    "kopie",
    "archivo",
    "copia",
    "ancien",
    "copie",
    "archief",
];
/// Words that name an edition without making it the current one or an outdated one.
const UNRELEASED: [&str; 4] = ["next", "beta", "canary", "nightly"];
const CURRENT: [&str; 3] = ["current", "latest", "stable"];
/// Words that stand beside a version's number or one of those above.
const VERSION: [&str; 6] = ["v", "version", "versions", "versioned", "release", "rev"];
const FILLER: [&str; 3] = ["docs", "of", "x"];

/// Of two editions of a page, the greater is the more current.
#[derive(Clone, Debug, Default, PartialEq, Eq, PartialOrd, Ord)]
pub struct Edition {
    status: Status,
    pub version: Vec<u32>,
    /// The words of the path that say so, in lower case.
    pub words: Vec<String>,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord)]
enum Status {
    Outdated,
    Unreleased,
    Numbered,
    #[default]
    Current,
}

/// A path, parted into its edition and the page that it is an edition of.
#[derive(Default)]
pub struct EditionPath {
    pub edition: Edition,
    /// The folders before the first one that names an edition, and the other names after it.
    outer: Vec<String>,
    inner: Vec<String>,
    /// A folder names the edition. The current page may then lie deeper, as `hr/pay.md` does for
    /// `archive/pay.md`.
    is_filed_apart: bool,
}

impl EditionPath {
    pub fn of(local_path: &str) -> Self {
        let mut parted = Self::default();
        let lower = path::caseless(path::without_extension(local_path));
        for folder in path::parent(&lower).split('/').filter(|name| !name.is_empty()) {
            if parted.edition.take(folder) {
                parted.is_filed_apart = true;
                // Docusaurus keeps these in the site's folder, and the current pages often beside it.
                parted.outer.pop_if(|_| folder == "versioned_docs");
            } else if !parted.is_filed_apart {
                parted.outer.push(folder.to_owned());
            } else if parted.edition.status != Status::Outdated || numbers(folder).is_none() {
                parted.inner.push(folder.to_owned());
            }
        }
        let name = parted.edition.take_from_file_name(path::file_name(&lower));
        parted.inner.push(name.to_owned());
        parted
    }

    /// The same for documents that may be copies of each other: those with one title or, without a
    /// title, one file name.
    pub fn name_digest(&self, title: Option<&str>) -> u32 {
        let mut hasher = DefaultHasher::new();
        title.map(path::caseless).as_ref().or(self.inner.last()).hash(&mut hasher);
        hasher.finish() as u32
    }

    /// How many more folders the other path has, if it can be an edition of the same page.
    pub fn distance_to(&self, other: &Self) -> Option<usize> {
        let names: Vec<_> = other.outer.iter().chain(&other.inner).collect();
        let extra = names.len().checked_sub(self.outer.len() + self.inner.len())?;
        let fits = self.outer.iter().eq(names[..self.outer.len()].iter().copied())
            && self.inner.iter().eq(names[self.outer.len() + extra..].iter().copied());
        (fits && (extra == 0 || self.is_filed_apart && !other.is_filed_apart)).then_some(extra)
    }
}

impl Edition {
    pub fn is_current(&self) -> bool {
        self.status == Status::Current
    }

    /// Takes in a name if all of it tells the edition. A bare number may be a year or a chapter.
    fn take(&mut self, name: &str) -> bool {
        let words = || name.split(|c: char| !c.is_alphabetic()).filter(|word| !word.is_empty());
        let lists = [&OUTDATED[..], &UNRELEASED, &CURRENT, &VERSION, &FILLER];
        if !words().all(|word| lists.iter().any(|list| list.contains(&word))) {
            return false;
        }
        let has = |list: &[&str]| words().any(|word| list.contains(&word));
        let version = numbers(name.trim_matches(|c: char| !c.is_ascii_digit()));
        let is_dotted = name.contains('.') && version.as_ref().is_some_and(|own| own[0] < 1000);
        let status = match () {
            () if has(&OUTDATED) => Status::Outdated,
            () if has(&UNRELEASED) => Status::Unreleased,
            () if has(&CURRENT) => Status::Current,
            () if version.is_some() && has(&VERSION) || is_dotted => Status::Numbered,
            () if has(&["versions", "versioned"]) => Status::Current,
            () => return false,
        };
        self.status = self.status.min(status);
        self.version.extend(version.into_iter().flatten());
        let is_telling = |word: &&str| OUTDATED.contains(word) || UNRELEASED.contains(word);
        self.words.extend(words().filter(is_telling).map(str::to_owned));
        true
    }

    /// Returns the name without an end such as ` (old)` or `-v2`, or the start `Copy of `.
    fn take_from_file_name<'a>(&mut self, name: &'a str) -> &'a str {
        const GAPS: [char; 4] = [' ', '-', '_', '('];
        if let Some(rest) = name.strip_prefix("copy of ") {
            self.take("copy");
            return rest;
        }
        let mut starts = name.match_indices(GAPS).map(|(at, _)| name.split_at(at));
        starts.find(|(rest, end)| !rest.is_empty() && self.take(end)).map_or(name, |(rest, _)| rest)
    }
}

/// Those of `2.14` or `2024-03`.
pub fn numbers(text: &str) -> Option<Vec<u32>> {
    text.split(['.', '-', '_']).map(|number| number.parse().ok()).collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn an_older_edition_knows_its_page() {
        for (older, newer, distance) in [
            ("api/v1/users.md", "api/v2/users.md", Some(0)),
            ("api/v9/users.md", "api/v10/users.md", Some(0)),
            ("1.x/a.md", "2.3/a.md", Some(0)),
            ("v2/a.md", "latest/a.md", Some(0)),
            ("next/a.md", "v2/a.md", Some(0)),
            ("site/versioned_docs/version-3.0/a/b.md", "docs/a/b.mdx", Some(1)),
            ("Archive/2021/pay.md", "hr/pay.md", Some(1)),
            ("hr/Pay (old).md", "hr/Pay.md", Some(0)),
            ("hr/Pay - Copy 2.md", "hr/Pay.md", Some(0)),
            ("Copy of Pay.md", "Pay.md", Some(0)),
            ("pay_v1.md", "pay_v2.md", Some(0)),
            ("saw/v1/install.md", "drill/install.md", None),
            ("archive/north/terms.md", "south/terms.md", None),
            ("pay-old.md", "hr/pay.md", None),
        ] {
            let [old, new] = [older, newer].map(EditionPath::of);
            assert!(old.edition < new.edition, "{older}");
            assert_eq!(old.distance_to(&new), distance, "{older}");
        }
    }

    #[test]
    fn years_chapters_and_subjects_are_no_editions() {
        for path in ["minutes/2023/may.md", "01/a.md", "legacy-systems/a.md", "docs/backup.md"] {
            assert!(EditionPath::of(path).edition.is_current(), "{path}");
        }
    }
}
