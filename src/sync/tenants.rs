//! Following tenants through changes of the rules.

use crate::config::Rules;
use crate::model::{Document, Tenant, TenantKey, path};

/// The tenants under new rules. One is known by its folder, else by its name.
pub fn under(rules: &Rules, known: &[Tenant]) -> Vec<Tenant> {
    let mut tenants: Vec<_> =
        known.iter().map(|tenant| Tenant { active: false, ..tenant.clone() }).collect();
    let mut unplaced: Vec<_> =
        rules.tenants.iter().map(|(name, tenant)| (name, &tenant.path)).collect();
    for evidence in [Evidence::Both, Evidence::Folder, Evidence::Name, Evidence::Past] {
        unplaced.retain(|&(name, path)| {
            let found = known
                .iter()
                .zip(&mut tenants)
                .rev()
                .find(|(old, new)| !new.active && evidence.links(old, name, path));
            let Some((old, tenant)) = found else { return true };
            if old.name != *name && !old.former_names.contains(&old.name) {
                tenant.former_names.push(old.name.clone());
            }
            (tenant.name, tenant.path, tenant.active) = (name.clone(), path.clone(), true);
            false
        });
    }
    for (name, path) in unplaced {
        let key = TenantKey(tenants.len() as u32);
        tenants.push(Tenant {
            key,
            name: name.clone(),
            former_names: Vec::new(),
            path: path.clone(),
            active: true,
        });
    }
    tenants
}

/// What a tenant of the rules may share with a known one, strongest first.
#[derive(Clone, Copy)]
enum Evidence {
    Both,
    Folder,
    Name,
    /// Either, with a tenant that had been dropped.
    Past,
}

impl Evidence {
    fn links(self, old: &Tenant, name: &str, path: &str) -> bool {
        match self {
            Self::Both => old.path == path && old.name == name,
            Self::Folder => old.active && old.path == path,
            Self::Name => old.active && old.name == name,
            Self::Past => old.path == path || old.name == name,
        }
    }
}

/// Puts a document's path in terms of its tenant's folder as it is now.
pub fn follow(document: &mut Document, tenants: &[Tenant]) {
    let Some(tenant) = tenants.iter().find(|tenant| tenant.key == document.tenant) else { return };
    let is_inside = path::below(&document.path, &tenant.path).is_some();
    // The folder was renamed before the rules were, so its documents return at their old places in
    // it.
    if document.is_gone() && !is_inside {
        document.path = path::join(&tenant.path, document.local_path()).into();
    }
    if document.is_gone() || is_inside {
        document.local_start = tenant.local_start();
    }
}
