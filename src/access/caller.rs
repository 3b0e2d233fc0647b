//! Who is asking, and the place that the rules of a moment give them.

use std::sync::OnceLock;

use crate::Result;
use crate::config::{Credentials, Rules};
use crate::model::{Catalog, Tenant, TenantKey};

/// Someone whom the rules admitted when the connection began.
#[derive(Debug)]
pub struct Caller {
    credentials: Credentials,
    tenant: String,
    /// That tenant, whatever it or another is named later.
    tenant_key: OnceLock<TenantKey>,
    description: Option<String>,
}

/// The callers who see the same documents.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub struct Audience {
    pub tenant: TenantKey,
    pub is_staff: bool,
}

/// What the rules of one moment allow a caller.
pub(crate) struct Grant {
    pub tenant: Tenant,
    pub is_staff: bool,
}

impl Caller {
    pub(crate) fn admitted(rules: &Rules, credentials: Credentials) -> Result<Self> {
        let (tenant, _) = rules.identify(&credentials)?;
        let description = rules.tenants.get(tenant).and_then(|tenant| tenant.description.clone());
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
        let (name, role) =
            in_own.iter().chain(afresh).find_map(|credentials| rules.identify(credentials).ok())?;
        let tenant = catalog.tenant_named(name)?.clone();
        Some(Grant { tenant, is_staff: role.is_staff() })
    }
}

impl Grant {
    pub fn audience(&self) -> Audience {
        Audience { tenant: self.tenant.key, is_staff: self.is_staff }
    }
}
