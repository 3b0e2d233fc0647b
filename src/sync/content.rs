//! A file's text, with all that can be worked out from it alone.

use std::panic::catch_unwind;
use std::time::SystemTime;

use jiff::Timestamp;

use crate::folder::{FileText, Unread};
use crate::formats::markdown::{self, Decoded};
use crate::model::{Facts, Stamp, TextHash};
use crate::store::PackedText;

pub struct Content {
    pub text: String,
    pub hash: TextHash,
    pub facts: Facts,
    pub stamp: Option<Stamp>,
    pub file_id: Option<u64>,
    pub modified: Option<SystemTime>,
    /// When git last saw it change, if that was asked.
    pub committed: Option<Timestamp>,
    /// Made ahead, where it can be done in parallel.
    pub packed: Option<PackedText>,
}

impl Content {
    pub fn new(path: &str, Decoded { text, is_lossy }: Decoded) -> Result<Self, Unread> {
        let parsed = catch_unwind(|| {
            #[cfg(test)]
            crate::testing::panic_if_asked(&text, "reading");
            markdown::facts(&text, path)
        });
        let mut facts = parsed
            .map_err(|_| Unread::Refused("the parser failed on it. Please report this".to_owned()))?
            .map_err(|fault| Unread::Refused(fault.to_string()))?;
        if is_lossy {
            let warning =
                "its encoding is not UTF-8, so some characters show as \u{fffd}. Save it as UTF-8";
            facts.warnings = facts.warnings.into_iter().chain([warning.to_owned()]).collect();
        }
        Ok(Self {
            hash: TextHash::of(&text),
            text,
            facts,
            stamp: None,
            file_id: None,
            modified: None,
            committed: None,
            packed: None,
        })
    }

    pub fn of_file(path: &str, file: FileText) -> Result<Self, Unread> {
        Ok(Self {
            stamp: Some(file.stamp),
            file_id: file.file_id,
            modified: file.modified,
            committed: file.committed,
            ..Self::new(path, file.decoded)?
        })
    }
}
