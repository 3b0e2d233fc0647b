//! A tenant as the store knows it.

use serde::{Deserialize, Serialize};

use super::path;

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
pub struct TenantKey(pub u32);

/// A tenant's lasting identity. What it may do is in the rules.
#[derive(Clone, Debug, PartialEq)]
pub struct Tenant {
    pub key: TenantKey,
    pub name: String,
    pub former_names: Vec<String>,
    /// Below the docs folder.
    pub path: String,
    /// False once the rules no longer name it. Its history stays.
    pub active: bool,
}

impl Tenant {
    /// The one whose folder holds a file.
    pub fn of<'a>(tenants: &'a [Self], path: &str) -> Option<&'a Self> {
        tenants.iter().find(|tenant| tenant.active && path::below(path, &tenant.path).is_some())
    }

    pub fn answers_to(&self, name: &str) -> bool {
        self.name == name || self.former_names.iter().any(|former| former == name)
    }

    /// Where the part below this tenant's folder starts in a path inside it.
    pub fn local_start(&self) -> usize {
        if self.path.is_empty() { 0 } else { self.path.len() + 1 }
    }
}
