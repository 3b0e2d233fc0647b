//! The HTTP sessions of the earlier protocols. Each belongs to the member who opened it.
//!
//! Many clients never initialize again after a 404. So an ID says whose it is, and any process takes
//! it up for that member. The ID is no secret and opens nothing: each request needs a token.

use std::collections::HashMap;
use std::sync::Arc;
use std::time::{Duration, Instant};

use parking_lot::Mutex;

use super::session::Session;
use crate::access::Member;
use crate::config::Rules;

/// Hosts seldom end their sessions.
const LONGEST_IDLE: Duration = Duration::from_secs(60 * 60);
const MAX_ID_BYTES: usize = 100;
const OWNER_DIGITS: usize = 16;

#[derive(Default)]
pub struct Sessions(Mutex<HashMap<String, Entry>>);

pub enum Lookup {
    Open(Arc<Session>),
    /// It is the member's own, but this process holds nothing of it.
    Forgotten,
    /// It was ended, or is another member's, or never was.
    Refused,
}

struct Entry {
    owner: Member,
    /// `None` once the client has ended it.
    session: Option<Arc<Session>>,
    last_used: Instant,
}

impl Sessions {
    /// The ID that the client gets.
    pub fn public_id(unique: &str, owner: &Member) -> String {
        id_for(unique, owner.user(), owner.tenant())
    }

    /// At the limit, the owner's least recently used session makes room. If another request has
    /// taken up the same ID meanwhile, its session stays and is returned.
    pub fn add(&self, id: String, session: Session, owner: &Member, rules: &Rules) -> Arc<Session> {
        let mut entries = self.0.lock();
        let earlier = entries.get(&id).filter(|entry| owner.continues(&entry.owner, rules));
        if let Some(session) = earlier.and_then(|entry| entry.session.clone()) {
            return session;
        }
        let mut own: Vec<_> = entries
            .iter()
            .filter(|(_, entry)| owner.is_same_person(&entry.owner, rules))
            .map(|(id, entry)| (entry.session.is_some(), entry.last_used, id.clone()))
            .collect();
        own.sort();
        for (.., id) in own.iter().rev().skip(rules.http.sessions_per_member.get() - 1) {
            entries.remove(id);
        }
        let (owner, session) = (owner.clone(), Arc::new(session));
        let last_used = Instant::now();
        entries.insert(id, Entry { owner, session: Some(session.clone()), last_used });
        session
    }

    pub fn find(&self, id: &str, member: &Member, rules: &Rules) -> Lookup {
        let mut entries = self.0.lock();
        let Some(entry) = entries.get_mut(id) else {
            return if is_of(id, member, rules) { Lookup::Forgotten } else { Lookup::Refused };
        };
        let session = entry.session.clone().filter(|_| member.is_same_person(&entry.owner, rules));
        let Some(session) = session else { return Lookup::Refused };
        // Its handler would go on telling of the documents of groups that the member has left.
        if !member.continues(&entry.owner, rules) {
            entries.remove(id);
            return Lookup::Forgotten;
        }
        // Its tenant may have been renamed, and may be again.
        (entry.owner, entry.last_used) = (member.clone(), Instant::now());
        Lookup::Open(session)
    }

    pub fn end(&self, id: &str) {
        self.0.lock().get_mut(id).map(|entry| entry.session.take());
    }

    /// Those that are idle, and those of removed members, whose subscriptions a namesake must not
    /// take over.
    pub fn end_abandoned(&self, rules: &Rules) {
        self.0.lock().retain(|_, Entry { owner, session, last_used }| {
            let is_in_use = session.as_ref().is_some_and(|session| session.has_open_stream());
            (is_in_use || last_used.elapsed() < LONGEST_IDLE) && owner.remains(rules)
        });
    }
}

fn id_for(unique: &str, user: &str, tenant: &str) -> String {
    let digest = blake3::hash(format!("{unique} {tenant} {user}").as_bytes());
    format!("{unique}.{}", &digest.to_hex()[..OWNER_DIGITS])
}

fn is_of(id: &str, member: &Member, rules: &Rules) -> bool {
    let former_names = rules.tenants.get(member.tenant()).map_or(&[][..], |it| it.former_names());
    let mut tenants = former_names.iter().map(String::as_str).chain([member.tenant()]);
    let unique = id.split('.').next().unwrap_or_default();
    id.len() <= MAX_ID_BYTES && tenants.any(|tenant| id_for(unique, member.user(), tenant) == id)
}
