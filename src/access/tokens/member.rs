//! A user whom the members table names.

use std::sync::Arc;

use crate::Result;
use crate::access::Caller;
use crate::config::{Credentials, Rules, user_key};
use crate::store::Holder;

/// A user in one tenant. It carries no role: a shelf looks that up for each request.
#[derive(Clone, Debug)]
pub(crate) struct Member {
    pub(super) holder: Holder,
    caller: Arc<Caller>,
}

impl Member {
    /// `tenant` is needed for a member of several.
    pub fn named(user: &str, tenant: Option<&str>, rules: &Rules) -> Result<Self> {
        let credentials = |tenant: Option<&str>| Credentials {
            user: Some(user.to_owned()),
            tenant: tenant.map(str::to_owned),
            ..Credentials::default()
        };
        let tenant = rules.identify(&credentials(tenant))?.tenant;
        // With its tenant named, a caller never drifts into another.
        let caller = Arc::new(Caller::admitted(rules, credentials(Some(tenant)))?);
        let holder = Holder { user: user_key(user), tenant: tenant.to_owned() };
        Ok(Self { holder, caller })
    }

    /// The same user under later rules, in which the tenant may have a new name.
    pub(super) fn following(holder: &Holder, rules: &Rules) -> Option<Self> {
        Self::named(&holder.user, Some(rules.tenant_named(&holder.tenant)?), rules).ok()
    }

    pub fn remains(&self, rules: &Rules) -> bool {
        Self::following(&self.holder, rules).is_some()
    }

    /// Whether this is who `earlier` has become under these rules.
    pub fn continues(&self, earlier: &Self, rules: &Rules) -> bool {
        self.holder == earlier.holder
            || Self::following(&earlier.holder, rules).is_some_and(|now| now.holder == self.holder)
    }

    pub fn user(&self) -> &str {
        &self.holder.user
    }

    pub fn tenant(&self) -> &str {
        &self.holder.tenant
    }

    pub fn caller(&self) -> Arc<Caller> {
        self.caller.clone()
    }
}
