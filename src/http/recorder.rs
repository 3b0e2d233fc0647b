//! Where each answer is noted before it goes out.

use std::io;

use super::audit::AuditLog;
use super::identity::Identity;
use super::metrics::Metrics;
use super::questions::QuestionLog;
use crate::mcp::Record;

pub struct Recorder {
    pub audit: AuditLog,
    pub questions: Option<QuestionLog>,
    pub metrics: Metrics,
}

impl Recorder {
    /// Fails if the audit log does, and then the answer must be withheld.
    pub fn answered(&self, identity: &Identity, record: &Record) -> io::Result<()> {
        if let Some(query) = record.query.as_ref().filter(|_| record.refused.is_none()) {
            self.metrics.count_search(record.is_weak);
            if let Some(questions) = self.questions.as_ref().filter(|_| record.is_weak) {
                questions.add(identity.member.tenant(), query);
            }
        }
        self.audit.answered(identity, record)
    }
}
