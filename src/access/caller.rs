//! Who is asking, and the place that the rules of a moment give them.

use std::sync::OnceLock;

use super::Grant;
use crate::config::{Credentials, FILE_NAME, Role, Rules};
use crate::model::{Catalog, TenantKey};
use crate::{Error, Result};

/// Someone whom the rules admitted when the connection began.
#[derive(Debug)]
pub struct Caller {
    credentials: Credentials,
    tenant: String,
    /// That tenant, whatever it or another is named later.
    tenant_key: OnceLock<TenantKey>,
    description: Option<String>,
}

impl Caller {
    pub(crate) fn admitted(rules: &Rules, credentials: Credentials) -> Result<Self> {
        let membership = rules.identify(&credentials)?;
        let tenant = membership.tenant;
        let mut asked = credentials.groups.iter();
        if let Some(group) = asked.find(|group| !membership.groups.contains(&group.as_str())) {
            let known: Vec<_> = rules.tenants[tenant].groups.keys().collect();
            return Err(Error::Caller(format!(
                "this caller cannot be in a group {group:?}: tenant {tenant} has the groups \
                 {known:?}. Correct --group, or add the group to {FILE_NAME}"
            )));
        }
        let description = rules.tenants[tenant].description.clone();
        Ok(Self {
            tenant: tenant.to_owned(),
            tenant_key: OnceLock::new(),
            description,
            credentials,
        })
    }

    /// The name of the caller's tenant then.
    pub fn tenant(&self) -> &str {
        &self.tenant
    }

    /// What can be found in the caller's tenant.
    pub fn description(&self) -> Option<&str> {
        self.description.as_deref()
    }

    /// The caller's place under some rules. `None` if they no longer give one.
    pub(crate) fn grant(&self, catalog: &Catalog, rules: &Rules) -> Option<Grant> {
        let own = catalog
            .tenant_named(&self.tenant)
            .map(|tenant| self.tenant_key.get_or_init(|| tenant.key))
            .or(self.tenant_key.get());
        let own = catalog.active_tenants().find(|tenant| Some(&tenant.key) == own);
        let in_own = own.map(|tenant| Credentials {
            tenant: Some(tenant.name.clone()),
            ..self.credentials.clone()
        });
        // Credentials that name no tenant lead wherever they would for a new connection.
        let afresh = Some(&self.credentials).filter(|credentials| credentials.tenant.is_none());
        let membership =
            in_own.iter().chain(afresh).find_map(|credentials| rules.identify(credentials).ok())?;
        let role = membership.role;
        // Owners read every group's documents, so all of them can share one grant.
        let groups = membership.groups.into_iter().filter(|_| role != Role::Owner);
        Some(Grant {
            tenant: catalog.tenant_named(membership.tenant)?.key,
            role,
            groups: groups.map(str::to_owned).collect(),
            is_outsider: rules.names_tenants && !role.is_staff(),
        })
    }
}
