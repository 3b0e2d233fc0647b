//! A file's text, with all that can be worked out from it alone.

use std::panic::catch_unwind;
use std::time::SystemTime;

use jiff::Timestamp;

use crate::folder::{self, FileBytes, Unread};
use crate::formats::Format;
use crate::formats::convert::{Converted, NOT_UTF8};
use crate::formats::markdown::{self, Decoded};
use crate::model::{Facts, Stamp, TextHash};
use crate::store::PackedText;

pub struct Content {
    pub text: String,
    pub hash: TextHash,
    pub facts: Facts,
    /// The hash of the bytes that it was converted from, if it was.
    pub source: Option<TextHash>,
    pub stamp: Option<Stamp>,
    pub file_id: Option<u64>,
    pub modified: Option<SystemTime>,
    /// When git last saw it change, if that was asked.
    pub committed: Option<Timestamp>,
    /// Made ahead, where it can be done in parallel.
    pub packed: Option<PackedText>,
}

impl Content {
    pub fn of_markdown(path: &str, bytes: &[u8]) -> Result<Self, Unread> {
        let Decoded { text, is_lossy } = folder::text_of(bytes)?;
        Self::new(path, Converted { text, note: is_lossy.then(|| NOT_UTF8.to_owned()) })
    }

    pub fn new(path: &str, Converted { text, note }: Converted) -> Result<Self, Unread> {
        let parsed = catch_unwind(|| {
            #[cfg(test)]
            crate::testing::panic_if_asked(&text, "reading");
            markdown::facts(&text)
        });
        let mut facts = parsed
            .map_err(|_| Unread::Refused("the parser failed on it. Please report this".to_owned()))?
            .map_err(|fault| Unread::Refused(fault.to_string()))?;
        // "Access: staff" at the top of a Word file is prose. In plain text it may well be meant.
        if Format::to_convert(path).is_some_and(|format| format != Format::Txt) {
            let Facts { title, comment_bytes, parser_version, .. } = facts;
            facts = Facts { title, comment_bytes, parser_version, ..Facts::default() };
        }
        facts.warnings = facts.warnings.into_iter().chain(note).collect();
        Ok(Self {
            hash: TextHash::of(&text),
            text,
            facts,
            source: None,
            stamp: None,
            file_id: None,
            modified: None,
            committed: None,
            packed: None,
        })
    }

    pub fn found_in(self, file: &FileBytes) -> Self {
        Self {
            stamp: Some(file.stamp),
            file_id: file.file_id,
            modified: file.modified,
            committed: file.committed,
            ..self
        }
    }
}
