//! A user whom the members table names.

use std::sync::Arc;

use crate::Result;
use crate::access::Caller;
use crate::config::{Credentials, Role, Rules};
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
            role: Role::default(),
        };
        let (tenant, _) = rules.identify(&credentials(tenant))?;
        // With its tenant named, a caller never drifts into another.
        let caller = Arc::new(Caller::admitted(rules, credentials(Some(tenant)))?);
        let tenant_path = rules.tenants[tenant].path.clone();
        let holder = Holder { user: user.to_owned(), tenant: tenant.to_owned(), tenant_path };
        Ok(Self { holder, caller })
    }

    /// The same user under later rules: in the tenant of that name, else in the one that has its
    /// folder under a new name.
    pub(super) fn following(holder: &Holder, rules: &Rules) -> Option<Self> {
        tenants_of(holder, rules)
            .find_map(|tenant| Self::named(&holder.user, Some(tenant), rules).ok())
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

/// The tenants that may be a holder's under these rules, the likeliest first.
pub(super) fn tenants_of<'a>(
    holder: &'a Holder,
    rules: &'a Rules,
) -> impl Iterator<Item = &'a str> {
    let in_place = rules.tenants.iter().find(|(_, tenant)| tenant.path == holder.tenant_path);
    rules.tenants.get_key_value(&holder.tenant).into_iter().chain(in_place).map(|(name, _)| &**name)
}
