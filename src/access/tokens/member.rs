//! A user whom the rules admit, by name or by a group at the identity provider.

use std::sync::Arc;

use crate::Result;
use crate::access::Caller;
use crate::config::{Credentials, Rules, user_key};
use crate::store::Holder;

/// A user in one tenant. It carries no role: a shelf looks that up for each request.
#[derive(Clone, Debug)]
pub(crate) struct Member {
    pub(super) holder: Holder,
    /// In order.
    provider_groups: Arc<[String]>,
    caller: Arc<Caller>,
}

impl Member {
    /// `tenant` is needed for a member of several.
    pub fn named(user: &str, tenant: Option<&str>, rules: &Rules) -> Result<Self> {
        Self::in_provider_groups(user, tenant, Vec::new(), rules)
    }

    /// The same for a user whom the identity provider puts in these groups.
    pub fn in_provider_groups(
        user: &str,
        tenant: Option<&str>,
        mut groups: Vec<String>,
        rules: &Rules,
    ) -> Result<Self> {
        groups.sort_unstable();
        let provider_groups = groups.as_slice().into();
        let mut credentials = Credentials {
            user: Some(user.to_owned()),
            tenant: tenant.map(str::to_owned),
            provider_groups: groups,
            ..Credentials::default()
        };
        let tenant = rules.identify(&credentials)?.tenant.to_owned();
        // With its tenant named, a caller never drifts into another.
        credentials.tenant = Some(tenant.clone());
        let caller = Arc::new(Caller::admitted(rules, credentials)?);
        Ok(Self { holder: Holder { user: user_key(user), tenant }, provider_groups, caller })
    }

    /// The same user under later rules, in which the tenant may have a new name.
    pub(super) fn following(holder: &Holder, rules: &Rules) -> Option<Self> {
        Self::named(&holder.user, Some(rules.tenant_named(&holder.tenant)?), rules).ok()
    }

    pub fn remains(&self, rules: &Rules) -> bool {
        rules.tenant_named(self.tenant()).is_some_and(|tenant| {
            let groups = self.provider_groups.to_vec();
            Self::in_provider_groups(self.user(), Some(tenant), groups, rules).is_ok()
        })
    }

    /// Whether this is the same user, in the tenant that `earlier`'s has become under these rules.
    pub fn is_same_person(&self, earlier: &Self, rules: &Rules) -> bool {
        self.user() == earlier.user() && rules.tenant_named(earlier.tenant()) == Some(self.tenant())
    }

    /// Whether what was opened for `earlier` may go on for this member.
    pub fn continues(&self, earlier: &Self, rules: &Rules) -> bool {
        self.is_same_person(earlier, rules) && self.provider_groups == earlier.provider_groups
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
