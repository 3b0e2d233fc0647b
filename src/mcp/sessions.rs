//! The HTTP sessions of the earlier protocols. Each belongs to the member who opened it.

use std::collections::HashMap;
use std::sync::Arc;
use std::time::{Duration, Instant};

use axum::http::HeaderValue;
use parking_lot::Mutex;
use rmcp::transport::StreamableHttpService;
use rmcp::transport::streamable_http_server::session::local::LocalSessionManager;
use tokio_util::sync::DropGuard;

use super::handler::Handler;
use crate::access::Member;
use crate::config::Rules;

/// Hosts seldom end their sessions.
const LONGEST_IDLE: Duration = Duration::from_secs(60 * 60);

#[derive(Default)]
pub struct Sessions(Mutex<HashMap<HeaderValue, Entry>>);

pub struct Session {
    pub service: StreamableHttpService<Handler, LocalSessionManager>,
    last_used: Mutex<Instant>,
}

struct Entry {
    owner: Member,
    session: Arc<Session>,
    /// Ends the session's tasks and streams.
    _end: DropGuard,
}

impl Session {
    pub fn new(service: StreamableHttpService<Handler, LocalSessionManager>) -> Self {
        Self { service, last_used: Mutex::new(Instant::now()) }
    }

    pub fn touch(&self) {
        *self.last_used.lock() = Instant::now();
    }

    fn last_used(&self) -> Instant {
        *self.last_used.lock()
    }
}

impl Sessions {
    /// At the limit, the owner's least recently used session makes room.
    pub fn add(
        &self,
        id: HeaderValue,
        session: Session,
        end: DropGuard,
        owner: &Member,
        rules: &Rules,
    ) {
        let mut entries = self.0.lock();
        let mut own: Vec<_> = entries
            .iter()
            .filter(|(_, entry)| entry.is_of(owner, rules))
            .map(|(id, entry)| (entry.session.last_used(), id.clone()))
            .collect();
        own.sort();
        for (_, id) in own.iter().rev().skip(rules.http.sessions_per_member.get() - 1) {
            entries.remove(id);
        }
        entries.insert(id, Entry { owner: owner.clone(), session: Arc::new(session), _end: end });
    }

    /// Another member's session is as good as none.
    pub fn find(&self, id: &HeaderValue, member: &Member, rules: &Rules) -> Option<Arc<Session>> {
        let mut entries = self.0.lock();
        let entry = entries.get_mut(id).filter(|entry| entry.is_of(member, rules))?;
        // Its tenant may have been renamed, and may be again.
        entry.owner = member.clone();
        entry.session.touch();
        Some(entry.session.clone())
    }

    pub fn end(&self, id: &HeaderValue) {
        self.0.lock().remove(id);
    }

    /// Those that are idle, and those of removed members, which a namesake must not take over.
    pub fn end_abandoned(&self, rules: &Rules) {
        self.0.lock().retain(|_, Entry { owner, session, .. }| {
            session.last_used().elapsed() < LONGEST_IDLE && owner.remains(rules)
        });
    }
}

impl Entry {
    fn is_of(&self, member: &Member, rules: &Rules) -> bool {
        self.owner.user() == member.user() && member.continues(&self.owner, rules)
    }
}
