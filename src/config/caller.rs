//! From what a connection says about itself to a tenant, a role and groups.

use serde::Deserialize;

use super::{FILE_NAME, Rules, TenantRules};
use crate::{Error, Result};

/// How much of a tenant a caller may read.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash, Deserialize)]
#[cfg_attr(feature = "cli", derive(clap::ValueEnum), value(rename_all = "snake_case"))]
#[serde(rename_all = "snake_case")]
pub enum Role {
    /// Reads public documents
    #[default]
    #[serde(alias = "read-only")]
    #[cfg_attr(feature = "cli", value(alias = "read-only"))]
    ReadOnly,
    /// Also reads staff-only documents
    Staff,
    /// Reads everything, every group's documents included
    Owner,
}

/// Who a connection says it is. Looked up again for each request, so that changed rules apply at
/// once.
#[derive(Clone, Debug, Default)]
pub struct Credentials {
    /// A member, whose role the rules give.
    pub user: Option<String>,
    /// Needed where there are several to choose from.
    pub tenant: Option<String>,
    /// The role when there is no `user`.
    pub role: Role,
    /// The groups when there is no `user`, by their names in the rules.
    pub groups: Vec<String>,
    /// The groups that an identity provider puts the `user` in. They count only where the rules
    /// `admit` them.
    pub provider_groups: Vec<String>,
}

/// Who the rules take a connection for.
pub(crate) struct Membership<'a> {
    pub tenant: &'a str,
    pub role: Role,
    /// In order.
    pub groups: Vec<&'a str>,
}

/// The form in which users are compared: an e-mail address in any letter case, and other names
/// exactly. Only ASCII is folded, so that no look-alike letter passes for a member's.
pub(crate) fn user_key(name: &str) -> String {
    if name.contains('@') { name.to_ascii_lowercase() } else { name.to_owned() }
}

impl Role {
    pub(crate) fn is_staff(self) -> bool {
        self != Self::ReadOnly
    }
}

impl TenantRules {
    /// A member's own entry decides. Anyone else gets the highest role that a group of theirs gives.
    fn role_of(&self, credentials: &Credentials) -> Option<Role> {
        let Some(user) = &credentials.user else { return Some(credentials.role) };
        let admitted = credentials.provider_groups.iter().filter_map(|group| self.admit.get(group));
        self.members.get(&user_key(user)).or_else(|| admitted.max()).copied()
    }

    fn groups_of(&self, credentials: &Credentials) -> Vec<&str> {
        let user = credentials.user.as_deref().map(user_key);
        let own = self.groups.iter().filter(|(name, group)| match &user {
            Some(user) => {
                group.members.contains(user)
                    || credentials.provider_groups.iter().any(|own| group.admit.contains(own))
            }
            None => credentials.groups.contains(name),
        });
        own.map(|(name, _)| name.as_str()).collect()
    }
}

impl Rules {
    /// Fails unless the credentials lead to exactly one tenant.
    pub fn identify(&self, credentials: &Credentials) -> Result<Membership<'_>> {
        let Credentials { user, tenant, .. } = credentials;
        let all = || self.tenants.keys().map(String::as_str).collect::<Vec<_>>().join(", ");
        if let Some(tenant) = tenant.as_ref().filter(|tenant| !self.tenants.contains_key(*tenant)) {
            return Err(Error::Caller(format!(
                "there is no tenant {tenant:?}. Give --tenant one of: {}",
                all()
            )));
        }
        let chosen = self
            .tenants
            .iter()
            .filter(|(name, _)| tenant.as_ref().is_none_or(|wanted| wanted == *name));
        let grants: Vec<_> = chosen
            .filter_map(|(name, rules)| Some((name.as_str(), rules.role_of(credentials)?)))
            .collect();
        match (&grants[..], user) {
            (&[(tenant, role)], _) => {
                Ok(Membership { tenant, role, groups: self.tenants[tenant].groups_of(credentials) })
            }
            ([], Some(user)) => {
                let place = tenant
                    .as_ref()
                    .map_or("any tenant".to_owned(), |tenant| format!("tenant {tenant}"));
                Err(Error::Caller(format!(
                    "{user:?} is not a member of {place}. Add the user to `members` in \
                     {FILE_NAME}, or leave out --user"
                )))
            }
            _ => {
                let names: Vec<_> = grants.iter().map(|(name, _)| *name).collect();
                Err(Error::Caller(format!(
                    "there are several tenants to choose from. Add --tenant with one of: {}",
                    names.join(", ")
                )))
            }
        }
    }
}
