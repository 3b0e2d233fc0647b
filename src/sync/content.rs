//! A file's text, with all that can be worked out from it alone.

use std::time::SystemTime;

use crate::folder::{FileText, Unread};
use crate::formats::markdown::{self, Decoded};
use crate::model::{Facts, Stamp, TextHash};
use crate::store::PackedText;

pub struct Content {
    pub text: String,
    pub hash: TextHash,
    pub facts: Facts,
    pub stamp: Option<Stamp>,
    pub modified: Option<SystemTime>,
    /// Made ahead, where it can be done in parallel.
    pub packed: Option<PackedText>,
}

impl Content {
    pub fn new(path: &str, Decoded { text, is_lossy }: Decoded) -> Result<Self, Unread> {
        let mut facts =
            markdown::facts(&text, path).map_err(|fault| Unread::Refused(fault.to_string()))?;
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
            modified: None,
            packed: None,
        })
    }

    pub fn of_file(path: &str, file: FileText) -> Result<Self, Unread> {
        Ok(Self {
            stamp: Some(file.stamp),
            modified: file.modified,
            ..Self::new(path, file.decoded)?
        })
    }
}
