//! From what a connection says about itself to a tenant and a role.

use serde::Deserialize;

use super::{FILE_NAME, Rules};
use crate::{Error, Result};

/// How much of a tenant a caller may read.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Deserialize, clap::ValueEnum)]
#[serde(rename_all = "snake_case")]
#[value(rename_all = "snake_case")]
pub enum Role {
    /// Reads public documents
    #[default]
    #[serde(alias = "read-only")]
    #[value(alias = "read-only")]
    ReadOnly,
    /// Also reads staff-only documents
    Staff,
    /// Reads what staff reads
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
}

impl Role {
    pub(crate) fn is_staff(self) -> bool {
        self != Self::ReadOnly
    }
}

impl Rules {
    /// The name of the caller's tenant, and the caller's role in it.
    pub fn identify(&self, credentials: &Credentials) -> Result<(&str, Role)> {
        let Credentials { user, tenant, role } = credentials;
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
            .filter_map(|(name, rules)| {
                Some((
                    name.as_str(),
                    *user.as_ref().map_or(Some(role), |user| rules.members.get(user))?,
                ))
            })
            .collect();
        match (&grants[..], user) {
            ([grant], _) => Ok(*grant),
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
