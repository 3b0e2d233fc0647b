//! Following tenants through changes of the rules.

use crate::model::{Tenant, TenantKey};
use crate::rules::Rules;

/// The tenants under new rules. One is known by its folder, else by its name.
pub fn under(rules: &Rules, known: &[Tenant]) -> Vec<Tenant> {
    let mut tenants: Vec<_> =
        known.iter().map(|tenant| Tenant { active: false, ..tenant.clone() }).collect();
    let mut unplaced: Vec<_> =
        rules.tenants.iter().map(|(name, tenant)| (name, &tenant.path)).collect();
    let tests: [fn(&Tenant, &str, &str) -> bool; 4] = [
        |old, name, path| old.path == path && old.name == name,
        |old, _, path| old.path == path && old.active,
        |old, name, _| old.name == name && old.active,
        |old, name, path| old.path == path || old.name == name,
    ];
    for is_same in tests {
        unplaced.retain(|&(name, path)| {
            let found = known
                .iter()
                .zip(&mut tenants)
                .rev()
                .find(|(old, new)| !new.active && is_same(old, name, path));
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
