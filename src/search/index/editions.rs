//! What a path says about which edition of a page a file is: `v2/limits.md`, `archive/pay.md`,
//! `Expenses (old).md`.

use std::hash::{DefaultHasher, Hash, Hasher};
use std::sync::LazyLock;

use foldhash::HashMap;

use crate::model::path;

/// Words for what has been replaced or is a spare copy. "Backup", "next" and "release" are not in
/// these lists, since they are as often a folder's subject.
const OUTDATED: &str = "archive archives archived old older legacy deprecated obsolete outdated \
    superseded previous retired bak copy archiv veraltet kopie copia ancien copie archief";
const UNRELEASED: &str = "beta canary nightly";
const CURRENT: &str = "current latest stable";
const VERSION: &str = "v version rev";
/// Words for a folder that holds all the versions.
const ALL_VERSIONS: &str = "versions versioned";
/// Words that may stand beside the others.
const OTHERS: &str = "docs of x";

/// Each word, with its list. Nearly every name fails at its first word, by one look in here.
static KNOWN: LazyLock<HashMap<&str, &str>> = LazyLock::new(|| {
    [OUTDATED, UNRELEASED, CURRENT, VERSION, ALL_VERSIONS, OTHERS]
        .into_iter()
        .flat_map(|list| list.split(' ').map(move |word| (word, list)))
        .collect()
});

/// Of two editions of a page, the greater is the more current.
#[derive(Clone, Debug, Default, PartialEq, Eq, PartialOrd, Ord)]
pub struct Edition {
    status: Status,
    version: Vec<u32>,
    /// The words of the path that say so, in lower case.
    words: Vec<String>,
    /// A folder is named by a number alone, such as `1.2`.
    pub may_be_chapter: bool,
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
    /// That folder says that it is outdated.
    pub is_archived: bool,
}

impl EditionPath {
    pub fn of(local_path: &str) -> Self {
        let mut parted = Self::default();
        let lower = path::caseless(path::without_extension(local_path));
        for folder in path::parent(&lower).split('/').filter(|name| !name.is_empty()) {
            if parted.edition.take(folder) {
                parted.is_filed_apart = true;
                parted.is_archived = parted.edition.status == Status::Outdated;
                // Docusaurus keeps these in the site's folder, and the current pages often beside it.
                parted.outer.pop_if(|_| folder == "versioned_docs");
            } else if !parted.is_archived || numbers(folder).is_none() {
                let names =
                    if parted.is_filed_apart { &mut parted.inner } else { &mut parted.outer };
                names.push(parted.edition.take_end(folder).to_owned());
            }
        }
        let name = parted.edition.take_end(without_counter(path::file_name(&lower)));
        parted.inner.push(name.to_owned());
        parted
    }

    /// The same for documents that may be copies of each other: those with one title but for an end
    /// such as "(old)" or, without a title, one file name.
    pub fn name_digest(&self, title: Option<&str>) -> u32 {
        let title = title.map(path::caseless);
        let name = title.as_deref().map(|title| {
            let mut edition = Edition::default();
            let rest = edition.take_end(title);
            // "Release v2" and "Release v3" are about different things.
            if edition.status == Status::Outdated { rest } else { title }
        });
        let mut hasher = DefaultHasher::new();
        name.or(self.inner.last().map(String::as_str)).hash(&mut hasher);
        hasher.finish() as u32
    }

    /// In lower case, without its extension and what names its edition.
    pub fn into_file_name(mut self) -> Option<String> {
        self.inner.pop()
    }

    /// The path without what names its edition.
    pub fn names(&self) -> impl Iterator<Item = &String> {
        self.outer.iter().chain(&self.inner)
    }

    /// How many more folders the other path has, if it can be an edition of the same page.
    pub fn distance_to(&self, other: &Self) -> Option<usize> {
        let names: Vec<_> = other.names().collect();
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

    /// Whether a query asks for it: by "v2", "version 2" or its whole number "2.0"; or by its word
    /// before one such as "version", as in "the old travel policy". "My old laptop" does not.
    pub fn is_named_in(&self, query: &str) -> bool {
        const KINDS: &str =
            "version versions edition docs documentation page policy handbook guide";
        let lower = query.to_lowercase();
        let words = lower.split(|c: char| !c.is_alphanumeric() && c != '.');
        let words: Vec<_> =
            words.map(|word| word.trim_end_matches('.')).filter(|word| !word.is_empty()).collect();
        let after_version = |place: usize| {
            place.checked_sub(1).filter(|&before| words[before] == "version").map(|_| words[place])
        };
        let names_version = |(place, word): (usize, &&str)| match word
            .strip_prefix('v')
            .or(after_version(place))
            .and_then(|rest| numbers(rest.trim_end_matches(".x")))
        {
            Some(asked) => {
                !self.version.is_empty() && asked.iter().zip(&self.version).all(|(a, b)| a == b)
            }
            None => {
                self.version.len() > 1 && numbers(word).is_some_and(|asked| asked == self.version)
            }
        };
        let names_word = |(place, word): (usize, &&str)| {
            let is_own = |own: &String| {
                own.trim_end_matches(['d', 's']) == word.trim_end_matches(['d', 's'])
            };
            self.words.iter().any(is_own)
                && words[place + 1..].iter().take(3).any(|next| is_among(next, KINDS))
        };
        words.iter().enumerate().any(names_version) || words.iter().enumerate().any(names_word)
    }

    /// Takes in a name if all of it tells the edition. A whole number may be a year or a chapter.
    fn take(&mut self, name: &str) -> bool {
        let words = || name.split(|c: char| !c.is_alphabetic()).filter(|word| !word.is_empty());
        let lists: Option<Vec<&str>> = words().map(|word| KNOWN.get(word).copied()).collect();
        let Some(lists) = lists else { return false };
        let has = |list| lists.contains(&list);
        let version = numbers(name.trim_matches(|c: char| !c.is_ascii_digit()));
        let is_dotted = name.starts_with(|c: char| c.is_ascii_digit())
            && name.contains('.')
            && version.as_ref().is_some_and(|own| own[0] < 1000);
        let status = match () {
            () if has(OUTDATED) => Status::Outdated,
            () if has(UNRELEASED) => Status::Unreleased,
            () if has(CURRENT) || has(ALL_VERSIONS) => Status::Current,
            () if version.is_some() && has(VERSION) || is_dotted => Status::Numbered,
            () => return false,
        };
        self.status = self.status.min(status);
        self.may_be_chapter |= lists.is_empty();
        self.version.extend(version.into_iter().flatten());
        let is_telling = |word: &&str| [OUTDATED, UNRELEASED].contains(&KNOWN[*word]);
        self.words.extend(words().filter(is_telling).map(str::to_owned));
        true
    }

    /// Returns the name without an end such as ` (old)` or `-v2`, or the start `Copy of `.
    fn take_end<'a>(&mut self, name: &'a str) -> &'a str {
        const GAPS: [char; 4] = [' ', '-', '_', '('];
        if let Some(rest) = name.strip_prefix("copy of ") {
            self.take("copy");
            return rest;
        }
        let mut starts = name.match_indices(GAPS).map(|(at, _)| name.split_at(at));
        starts.find(|(rest, end)| !rest.is_empty() && self.take(end)).map_or(name, |(rest, _)| rest)
    }
}

/// Without the ` (2)` that a browser or a file manager gives a second file of one name.
fn without_counter(name: &str) -> &str {
    let counted = name.strip_suffix(')').and_then(|name| name.rsplit_once(" ("));
    counted.filter(|(_, number)| number.parse::<u8>().is_ok()).map_or(name, |(name, _)| name)
}

fn is_among(word: &str, list: &str) -> bool {
    list.split(' ').any(|listed| listed == word)
}

/// Those of `2.14` or `2024-03`.
fn numbers(text: &str) -> Option<Vec<u32>> {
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
            ("beta/a.md", "v2/a.md", Some(0)),
            ("sdk-v1/a.md", "sdk-v2/a.md", Some(0)),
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
        for path in [
            "minutes/2023/may.md",
            "01/a.md",
            "legacy-systems/a.md",
            "ops/backup/runbook.md",
            "next/router.md",
            "release-1.2.md",
        ] {
            assert!(EditionPath::of(path).edition.is_current(), "{path}");
        }
    }
}
