//! A file that is only appended to, with one JSON object a line.

use std::fs::File;
use std::io::{self, Write};
use std::path::{Path, PathBuf};
use std::sync::atomic::{AtomicBool, Ordering::Relaxed};

use serde::Serialize;

use crate::access::without_tokens;
use crate::text::{Inert, clip};
use crate::{Error, Result, index_dir};

const MAX_FIELD_CHARACTERS: usize = 300;

pub struct LogFile {
    path: PathBuf,
    file: File,
    is_failing: AtomicBool,
}

impl LogFile {
    /// `flag` is the option that named the path.
    pub fn open(path: &Path, flag: &str, docs_folder: &Path) -> Result<Self> {
        if index_dir::resolve(path).starts_with(index_dir::resolve(docs_folder)) {
            return Err(Error::invalid(format!(
                "the log {} would lie inside the docs folder, which Pressmark never writes into. \
                 Give {flag} a file outside it",
                path.display()
            )));
        }
        let file = index_dir::private_file().append(true).open(path);
        Ok(Self {
            path: path.to_owned(),
            file: file.map_err(|error| Error::storage(path, error))?,
            is_failing: AtomicBool::new(false),
        })
    }

    /// One write in append mode, so that lines of several threads or processes never mix. The
    /// first of a run of failures is logged, with its `consequence`.
    pub fn write(&self, line: &impl Serialize, consequence: &str) -> io::Result<()> {
        let mut bytes = serde_json::to_vec(line)?;
        bytes.push(b'\n');
        let outcome = (&self.file).write_all(&bytes);
        let was_failing = self.is_failing.swap(outcome.is_err(), Relaxed);
        if let Some(error) = outcome.as_ref().err().filter(|_| !was_failing) {
            tracing::error!("{}. Until then {consequence}", Error::storage(&self.path, error));
        }
        outcome
    }
}

/// A caller's text: short, inert, and without a token that was pasted into it.
pub fn tame(text: &str) -> String {
    let text = without_tokens(text);
    let kept = clip(&text, MAX_FIELD_CHARACTERS);
    format!("{}{}", Inert::line(kept), if kept.len() < text.len() { "…" } else { "" })
}
