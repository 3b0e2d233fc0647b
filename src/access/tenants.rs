//! Which tenant of the rules is which of the store. A tenant is its name.

use crate::config::{Rules, TenantRules};
use crate::model::{Tenant, TenantKey};

/// The tenants under new rules. `known` are those under the rules `in_force`.
pub(crate) fn under(
    rules: &Rules,
    in_force: &Rules,
    known: &[Tenant],
) -> Result<Vec<Tenant>, String> {
    let mut tenants: Vec<_> =
        known.iter().map(|tenant| Tenant { active: false, ..tenant.clone() }).collect();
    let left: Vec<_> =
        known.iter().filter(|tenant| !rules.tenants.contains_key(&tenant.name)).collect();
    for (name, written) in &rules.tenants {
        let namesake = latest(known.iter().filter(|tenant| tenant.name == *name));
        let continued = namesake.or_else(|| predecessor(name, written, &left, rules, in_force));
        let key = match continued.filter(|old| !tenants[old.key.0 as usize].active) {
            Some(old) => old.key,
            None => {
                refuse_unexplained(name, written, &left)?;
                let (key, name) = (TenantKey(tenants.len() as u32), name.clone());
                let (former_names, path) = Default::default();
                tenants.push(Tenant { key, name, former_names, path, active: true });
                key
            }
        };
        let tenant = &mut tenants[key.0 as usize];
        tenant.former_names.push(std::mem::replace(&mut tenant.name, name.clone()));
        tenant.former_names.retain(|former| rules.tenant_named(former).is_none());
        tenant.former_names.extend_from_slice(written.former_names());
        (tenant.path, tenant.active) = (written.path.clone(), true);
    }
    Ok(tenants)
}

/// The tenant that one with a new name continues, among those whose names have left the rules.
fn predecessor<'a>(
    name: &str,
    written: &TenantRules,
    left: &[&'a Tenant],
    rules: &Rules,
    in_force: &Rules,
) -> Option<&'a Tenant> {
    let is_continued = |old: &&Tenant| match &written.formerly {
        Some(names) => names.contains(&old.name),
        None if rules.tenant_named(&old.name).is_some() => false,
        None => {
            let is_first_named = !in_force.names_tenants && written.path.is_empty();
            // An older checkout of the rules brings an earlier name back.
            old.active && (is_first_named || old.answers_to(name))
        }
    };
    latest(left.iter().copied().filter(is_continued))
}

fn latest<'a>(tenants: impl Iterator<Item = &'a Tenant>) -> Option<&'a Tenant> {
    tenants.max_by_key(|tenant| (tenant.active, tenant.key))
}

/// A new name in the place of an old one may be a rename or a stranger, and only a person knows.
fn refuse_unexplained(name: &str, written: &TenantRules, left: &[&Tenant]) -> Result<(), String> {
    let in_place = latest(left.iter().copied().filter(|old| old.path == written.path));
    match in_place.filter(|_| written.formerly.is_none()) {
        Some(Tenant { name: old, .. }) => Err(format!(
            "tenant {name} has the path that tenant {old} had. Add `formerly = [{old:?}]` to it \
             to continue that tenant's documents, URIs and tokens, or `formerly = []` to start anew"
        )),
        None => Ok(()),
    }
}
