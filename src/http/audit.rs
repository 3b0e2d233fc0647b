//! Who signed in, and who read or was refused what: one JSON object a line.

use std::io;
use std::num::NonZeroU32;
use std::sync::atomic::{AtomicU64, Ordering::Relaxed};

use governor::{DefaultDirectRateLimiter, Quota, RateLimiter};
use jiff::Timestamp;
use serde::Serialize;

use super::identity::{Denial, Identity, Sender};
use super::log_file::{LogFile, tame};
use crate::mcp::{Record, Shown};

const SIGN_IN: &str = "sign-in";
/// No member's rate limit holds back refusals and sign-outs, so they have their own here.
const QUOTA: Quota =
    Quota::per_second(NonZeroU32::new(10).unwrap()).allow_burst(NonZeroU32::new(1000).unwrap());

pub struct AuditLog {
    file: LogFile,
    /// Apart, so that a flood without tokens crowds out no user's line.
    quota_of_users: DefaultDirectRateLimiter,
    quota_of_strangers: DefaultDirectRateLimiter,
    left_out: AtomicU64,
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

impl<'a> Line<'a> {
    fn of(sender: &'a Sender, action: &'a str) -> Self {
        Self { time: Timestamp::now(), sender: Some(sender), action, ..Self::default() }
    }
}

impl AuditLog {
    pub fn new(file: LogFile) -> Self {
        Self {
            file,
            quota_of_users: RateLimiter::direct(QUOTA),
            quota_of_strangers: RateLimiter::direct(QUOTA),
            left_out: AtomicU64::new(0),
        }
    }

    pub fn answered(&self, identity: &Identity, record: &Record) -> io::Result<()> {
        self.write(&Line {
            uri: record.uri.as_deref().map(tame),
            shown: record.refused.is_none().then_some(&record.shown),
            refused: record.refused.as_deref().map(tame),
            ..Line::of(&identity.sender(), record.action)
        })
    }

    pub fn denied(&self, denial: &Denial) {
        self.refused("http", denial);
    }

    pub fn signed_in(&self, identity: &Identity) -> io::Result<()> {
        self.write(&Line::of(&identity.sender(), SIGN_IN))
    }

    pub fn sign_in_failed(&self, denial: &Denial) {
        self.refused(SIGN_IN, denial);
    }

    pub fn signed_out(&self, sender: &Sender) {
        self.write_within_quota(Line::of(sender, "sign-out"));
    }

    fn refused(&self, action: &str, Denial { refusal, sender }: &Denial) {
        self.write_within_quota(Line {
            refused: Some(refusal.to_string()),
            status: Some(refusal.status().as_u16()),
            ..Line::of(sender, action)
        });
    }

    /// For requests whose answer is the same whether or not they can be recorded.
    fn write_within_quota(&self, line: Line) {
        let has_user = line.sender.is_some_and(|sender| sender.user.is_some());
        let quota = if has_user { &self.quota_of_users } else { &self.quota_of_strangers };
        if quota.check().is_err() {
            self.left_out.fetch_add(1, Relaxed);
            return;
        }
        let left_out = Some(self.left_out.swap(0, Relaxed)).filter(|&count| count > 0);
        self.write(&Line { left_out, ..line }).ok();
    }

    fn write(&self, line: &Line) -> io::Result<()> {
        self.file.write(line, "no document is served")
    }
}
