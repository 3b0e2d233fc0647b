//! A document as the store knows it, without its text.

use std::hash::{Hash, Hasher};
use std::num::NonZeroU64;
use std::sync::Arc;

use jiff::Timestamp;

use super::{Access, Marks, TenantKey, TextHash, path};

/// A document's row. It never changes and never reaches a caller.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct DocumentKey(pub u32);

#[derive(Clone, Debug, PartialEq)]
pub struct Document {
    pub key: DocumentKey,
    pub tenant: TenantKey,
    /// The doc_id in its URI.
    pub id: String,
    /// Below the docs folder.
    pub path: Arc<str>,
    /// Where in `path` the part below the tenant's folder starts.
    pub local_start: usize,
    /// Where it lay before, since its text last changed.
    pub former_paths: Box<[String]>,
    pub presence: Presence,
    /// The file's state when it was last read.
    pub stamp: Option<Stamp>,
    /// Tells that file from every other, under any name and through edits in place.
    pub file_id: Option<u64>,
    pub version: u32,
    pub hash: TextHash,
    /// Of the text, in bytes.
    pub size: u64,
    pub changed_at: Timestamp,
    pub facts: Facts,
    pub access: Arc<Access>,
    /// The first version that `read_only` callers may see, if they are in its audience. Earlier ones
    /// came from git's history or were deleted. `None` until it is first served.
    pub public_since: Option<u32>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Presence {
    Live,
    /// Its file is there but cannot be read, so the last text may have been withdrawn.
    Withheld,
    /// `witnessed`: it went at `since`, and not at some unknown time before.
    Gone {
        since: Timestamp,
        witnessed: bool,
    },
    /// Erased, but for the ID, which no other document may have.
    Forgotten,
}

/// What a text says about itself.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Facts {
    /// From the front matter or the first level-1 heading.
    pub title: Option<Box<str>>,
    pub kind: Option<Box<str>>,
    /// A valid `doc_id` key.
    pub declared_id: Option<Box<str>>,
    /// `None` if the front matter says nothing about access.
    pub marks: Option<Box<Marks>>,
    /// Whether they may keep it from some callers.
    pub restricted: bool,
    /// How much shorter the text is without its comments.
    pub comment_bytes: u32,
    /// Of the parser that found these facts.
    pub parser_version: u32,
    pub fields: Fields,
    /// Faults in the file that do not keep it from being served.
    pub warnings: Box<[String]>,
}

/// Front matter for filtering: a line `key=value` for each value, without letter case.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Fields(pub Box<str>);

/// A digest of a file's size, times and inode: if it is the same, so is the content.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Stamp {
    pub digest: u64,
    /// The file was read so soon after a write that another might leave the digest as it is.
    pub racy: bool,
}

/// One entry of a document's history.
#[derive(Clone, Debug, PartialEq)]
pub struct Version {
    pub number: u32,
    pub hash: TextHash,
    /// Below the tenant's folder: the last place where this version lay.
    pub path: String,
    pub changed_at: Timestamp,
}

impl Document {
    /// The path below the tenant's folder.
    pub fn local_path(&self) -> &str {
        self.path.get(self.local_start..).unwrap_or(&self.path)
    }

    /// Every path at which its last version has been.
    pub fn places(&self) -> impl Iterator<Item = &str> {
        self.former_paths.iter().map(String::as_str).chain([&*self.path])
    }

    pub fn title(&self) -> &str {
        self.facts.title_or_name(&self.path)
    }

    pub fn is_live(&self) -> bool {
        self.presence == Presence::Live
    }

    /// Empty, but for a line end. Such a file is a copy of nothing.
    pub fn is_blank(&self) -> bool {
        self.size <= 1
    }

    /// Whether a `read_only` caller who is in no group is kept from it.
    pub fn is_staff_only(&self) -> bool {
        let Access { audience, limit, .. } = &*self.access;
        self.public_since.is_none() || !audience.is_public() || !limit.is_public()
    }

    pub fn set_access(&mut self, access: Access) {
        if *self.access != access {
            self.access = access.shared();
        }
    }

    pub fn edit_access(&mut self, change: impl FnOnce(&mut Access)) {
        let mut access = Access::clone(&self.access);
        change(&mut access);
        self.set_access(access);
    }

    pub fn has_file(&self) -> bool {
        matches!(self.presence, Presence::Live | Presence::Withheld)
    }

    pub fn is_gone(&self) -> bool {
        matches!(self.presence, Presence::Gone { .. })
    }

    pub fn current(&self) -> Version {
        let path = self.local_path().to_owned();
        Version { number: self.version, hash: self.hash, path, changed_at: self.changed_at }
    }

    /// A digest of all that the search index is built from.
    pub fn fingerprint(&self) -> NonZeroU64 {
        // Should a compiler release hash differently, the only cost is one rebuild of that index.
        let mut hasher = std::hash::DefaultHasher::new();
        (self.hash, self.local_path()).hash(&mut hasher);
        NonZeroU64::MIN | hasher.finish()
    }
}

impl Facts {
    pub fn title_or_name<'a>(&'a self, path: &'a str) -> &'a str {
        self.title.as_deref().unwrap_or_else(|| path::without_extension(path::file_name(path)))
    }
}

impl Fields {
    pub fn line(key: &str, value: &str) -> String {
        path::caseless(&format!("{}={}", key.trim(), value.trim())).replace('\n', " ")
    }

    /// Of a key in lower case.
    pub fn values<'a>(&'a self, key: &'a str) -> impl Iterator<Item = &'a str> {
        self.0.split('\n').filter_map(move |line| line.strip_prefix(key)?.strip_prefix('='))
    }

    pub fn keys(&self) -> impl Iterator<Item = &str> {
        self.entries().map(|(key, _)| key)
    }

    pub fn entries(&self) -> impl Iterator<Item = (&str, &str)> {
        self.0.split('\n').filter_map(|line| line.split_once('='))
    }
}
