//! Who read or was refused what: one JSON object a line.

use std::io;
use std::num::NonZeroU32;
use std::sync::atomic::{AtomicU64, Ordering::Relaxed};

use governor::{DefaultDirectRateLimiter, Quota, RateLimiter};
use jiff::Timestamp;
use serde::Serialize;

use super::identity::{Denial, Identity, Sender};
use super::log_file::{LogFile, tame};
use crate::mcp::{Record, Shown};

/// No member's rate limit holds back requests that are turned away, so they have their own here.
const DENIALS: Quota =
    Quota::per_second(NonZeroU32::new(10).unwrap()).allow_burst(NonZeroU32::new(1000).unwrap());

pub struct AuditLog {
    file: LogFile,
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
    pub fn new(file: LogFile) -> Self {
        Self {
            file,
            denials_of_users: RateLimiter::direct(DENIALS),
            denials_of_strangers: RateLimiter::direct(DENIALS),
            denials_left_out: AtomicU64::new(0),
        }
    }

    pub fn answered(&self, identity: &Identity, record: &Record) -> io::Result<()> {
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

    pub fn denied(&self, Denial { refusal, sender }: &Denial) {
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

    fn write(&self, line: &Line) -> io::Result<()> {
        self.file.write(line, "no document is served")
    }
}
