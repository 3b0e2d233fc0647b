//! Checking a caller's role and groups against a document's stored audience.

use crate::config::Role;
use crate::model::{Audience, Document, TenantKey};

/// What the rules of one moment allow a caller. Callers with equal grants see the same.
#[derive(Clone, PartialEq, Eq, Hash)]
pub struct Grant {
    pub tenant: TenantKey,
    pub role: Role,
    /// In order.
    pub groups: Vec<String>,
    /// A `read_only` caller under rules that name tenants sees no comments, and no
    /// earlier version that stood for less than a day.
    pub is_outsider: bool,
}

impl Grant {
    /// Whether the caller may read a document's last version.
    pub fn opens(&self, document: &Document) -> bool {
        let access = &document.access;
        let is_served = match self.role.is_staff() {
            true => document.is_live() || document.is_gone(),
            false => document.is_live() && document.public_since.is_some(),
        };
        document.tenant == self.tenant
            && is_served
            && !access.is_closed_to_all()
            && self.is_in(&access.audience)
            && self.is_in(&access.limit)
    }

    /// The version since which a document has been open to the caller without a break.
    pub fn first_version(&self, document: &Document) -> u32 {
        let closed = document.access.earlier.iter().filter(|(audience, _)| !self.is_in(audience));
        let by_role = document.public_since.filter(|_| !self.role.is_staff());
        closed.map(|&(_, first)| first).chain(by_role).max().unwrap_or(1)
    }

    /// Whether the caller may learn that a document has had an ID.
    pub fn may_use_id(&self, document: &Document, id: &str) -> bool {
        id == document.id
            || document.access.audience_of_id(id).is_none_or(|audience| self.is_in(audience))
    }

    pub fn is_in(&self, audience: &Audience) -> bool {
        audience.admits(|name| match self.role {
            Role::Owner => true,
            Role::Staff if name == Audience::STAFF => true,
            Role::Staff | Role::ReadOnly => self.groups.iter().any(|group| group == name),
        })
    }
}
