//! Who read or was refused what: one JSON object a line.

use std::fs::File;
use std::io::{self, Write};
use std::num::NonZeroU32;
use std::path::{Path, PathBuf};
use std::sync::atomic::{AtomicBool, AtomicU64, Ordering::Relaxed};

use governor::{DefaultDirectRateLimiter, Quota, RateLimiter};
use jiff::Timestamp;
use serde::Serialize;

use super::identity::{Denial, Identity, Sender};
use crate::access::TOKEN_PREFIX;
use crate::mcp::{Record, Shown};
use crate::text::{Inert, clip};
use crate::{Error, Result, index_dir};

const MAX_FIELD_CHARACTERS: usize = 300;
/// How every JWT starts.
const JWT_PREFIX: &str = "eyJ";
/// No member's rate limit holds back requests that are turned away, so they have their own here.
const DENIALS: Quota =
    Quota::per_second(NonZeroU32::new(10).unwrap()).allow_burst(NonZeroU32::new(1000).unwrap());

pub struct AuditLog {
    path: PathBuf,
    file: File,
    is_failing: AtomicBool,
    /// Apart, so that a flood without tokens crowds out no user's line.
    denials_of_users: DefaultDirectRateLimiter,
    denials_of_strangers: DefaultDirectRateLimiter,
    denials_left_out: AtomicU64,
}

#[derive(Default, Serialize)]
struct Line<'a> {
    time: Timestamp,
    #[serde(flatten)]
    sender: Option<&'a Sender>,
    action: &'a str,
    #[serde(skip_serializing_if = "Option::is_none")]
    uri: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    shown: Option<&'a [Shown]>,
    #[serde(skip_serializing_if = "Option::is_none")]
    refused: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    status: Option<u16>,
    #[serde(skip_serializing_if = "Option::is_none")]
    left_out: Option<u64>,
}

impl AuditLog {
    pub fn open(path: &Path, docs_folder: &Path) -> Result<Self> {
        if index_dir::resolve(path).starts_with(docs_folder) {
            return Err(Error::invalid(format!(
                "the audit log {} would lie inside the docs folder, which Pressmark never writes \
                 into. Give --audit-log a file outside it",
                path.display()
            )));
        }
        let file = index_dir::private_file().append(true).open(path);
        Ok(Self {
            path: path.to_owned(),
            file: file.map_err(|error| Error::storage(path, error))?,
            is_failing: AtomicBool::new(false),
            denials_of_users: RateLimiter::direct(DENIALS),
            denials_of_strangers: RateLimiter::direct(DENIALS),
            denials_left_out: AtomicU64::new(0),
        })
    }

    pub(super) fn answered(&self, identity: &Identity, record: &Record) -> io::Result<()> {
        self.write(&Line {
            time: Timestamp::now(),
            sender: Some(&identity.sender()),
            action: record.action,
            uri: record.uri.as_deref().map(tame),
            shown: record.refused.is_none().then_some(&record.shown),
            refused: record.refused.as_deref().map(tame),
            ..Line::default()
        })
    }

    pub(super) fn denied(&self, Denial { refusal, sender }: &Denial) {
        let budget =
            if sender.user.is_some() { &self.denials_of_users } else { &self.denials_of_strangers };
        if budget.check().is_err() {
            self.denials_left_out.fetch_add(1, Relaxed);
            return;
        }
        let line = Line {
            time: Timestamp::now(),
            sender: Some(sender),
            action: "http",
            refused: Some(refusal.to_string()),
            status: Some(refusal.status().as_u16()),
            left_out: Some(self.denials_left_out.swap(0, Relaxed)).filter(|&count| count > 0),
            ..Line::default()
        };
        // The request is refused either way.
        self.write(&line).ok();
    }

    /// One write in append mode, so that lines of several threads or processes never mix.
    fn write(&self, line: &Line) -> io::Result<()> {
        let mut bytes = serde_json::to_vec(line)?;
        bytes.push(b'\n');
        let outcome = (&self.file).write_all(&bytes);
        let was_failing = self.is_failing.swap(outcome.is_err(), Relaxed);
        if let Some(error) = outcome.as_ref().err().filter(|_| !was_failing) {
            let error = Error::storage(&self.path, error);
            tracing::error!("{error}. Until then no document is served");
        }
        outcome
    }
}

/// A caller's text: short, inert, and cut where a token may have been pasted into it.
fn tame(text: &str) -> String {
    let short = clip(text, MAX_FIELD_CHARACTERS);
    let token_start = [TOKEN_PREFIX, JWT_PREFIX].iter().filter_map(|start| short.find(start)).min();
    let kept = &short[..token_start.unwrap_or(short.len())];
    format!("{}{}", Inert::line(kept), if kept.len() < text.len() { "…" } else { "" })
}
