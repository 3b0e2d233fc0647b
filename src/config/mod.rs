//! `pressmark.toml`: which files are served, to whom, and in which words.

mod caller;
mod file;
mod last_good;
mod patterns;
mod serving;

use std::collections::BTreeMap;

use serde::Deserialize;

pub use caller::{Credentials, Role};
pub(crate) use file::{FILE_NAME, load, refuse_enclosed};
pub(crate) use last_good::{LastGood, Reading};
pub(crate) use patterns::Patterns;
pub(crate) use serving::{HttpRules, OAuthRules, SecureUrl};

use crate::model::{Tenant, TenantKey, Uri, path};

const DEFAULT_TENANT: &str = "docs";

/// Rules that have passed every check.
#[derive(Debug)]
pub(crate) struct Rules {
    /// The file's text. `None` for a folder without one.
    pub source: Option<String>,
    pub exclude: Patterns,
    pub tenants: BTreeMap<String, TenantRules>,
    pub semantic: Option<SemanticRules>,
    pub http: HttpRules,
    pub oauth: Option<OAuthRules>,
    names_tenants: bool,
}

/// The `[semantic]` table.
#[derive(Debug, Deserialize)]
#[serde(default, deny_unknown_fields, expecting = "a table: write [semantic] on a line of its own")]
pub(crate) struct SemanticRules {
    pub enabled: bool,
    pub model: Option<String>,
}

impl Default for SemanticRules {
    fn default() -> Self {
        Self { enabled: true, model: None }
    }
}

#[derive(Debug, Default, Deserialize)]
#[serde(deny_unknown_fields)]
pub(crate) struct TenantRules {
    pub path: String,
    pub description: Option<String>,
    #[serde(default)]
    pub staff_only: Patterns,
    #[serde(default)]
    pub members: BTreeMap<String, Role>,
    /// Groups of words and phrases that mean the same, the folder's own included.
    #[serde(default)]
    pub synonyms: Vec<Vec<String>>,
}

#[derive(Default, Deserialize)]
#[serde(deny_unknown_fields)]
struct Written {
    exclude: Option<Patterns>,
    synonyms: Option<Vec<Vec<String>>>,
    semantic: Option<SemanticRules>,
    #[serde(default)]
    tenants: BTreeMap<String, TenantRules>,
    #[serde(default)]
    http: HttpRules,
    oauth: Option<OAuthRules>,
}

impl Default for Rules {
    fn default() -> Self {
        Self::complete(None, Written::default())
    }
}

impl Rules {
    pub fn parse(source: &str) -> Result<Self, String> {
        let mut written: Written = toml::from_str(source).map_err(|error| {
            format!(
                "{}\nMend the file; docs/access.md lists its keys",
                error.to_string().trim_end()
            )
        })?;
        if written.exclude.is_none()
            && written.synonyms.is_none()
            && written.semantic.is_none()
            && written.tenants.is_empty()
        {
            return Err(format!(
                "it sets nothing about documents. Restore its rules, or {OPEN_TO_ALL}"
            ));
        }
        for (name, tenant) in &mut written.tenants {
            if !Uri::is_tenant_name(name) {
                return Err(format!("{name:?} cannot name a tenant. Use the letters a to z alone"));
            }
            let tidy = path::tidy(&tenant.path);
            let is_absolute =
                tenant.path.starts_with(['/', '\\']) || tenant.path.get(1..2) == Some(":");
            if is_absolute || tidy.split('/').any(|name| name == "..") {
                return Err(format!(
                    "the path {:?} of tenant {name} leaves this folder. Give a folder below this \
                     file, or \".\"",
                    tenant.path
                ));
            }
            tenant.path = tidy;
        }
        refuse_overlap(&written.tenants)?;
        Ok(Self::complete(Some(source.to_owned()), written))
    }

    /// The rules that an index was last updated under.
    pub fn stored(source: Option<&str>) -> crate::Result<Self> {
        let unreadable = |message| {
            crate::Error::WrongIndex(format!(
                "the rules stored in the index are not ones that this release reads: {message}. \
                 Upgrade Pressmark"
            ))
        };
        Ok(source.map(Rules::parse).transpose().map_err(unreadable)?.unwrap_or_default())
    }

    fn complete(source: Option<String>, written: Written) -> Self {
        let Written { exclude, synonyms, semantic, mut tenants, http, oauth } = written;
        let names_tenants = !tenants.is_empty();
        if !names_tenants {
            tenants.insert(DEFAULT_TENANT.to_owned(), TenantRules::default());
        }
        for tenant in tenants.values_mut() {
            tenant.synonyms.extend(synonyms.iter().flatten().cloned());
        }
        let exclude = exclude.unwrap_or_default();
        Self { source, exclude, tenants, semantic, http, oauth, names_tenants }
    }

    /// Refuses a change that looks like an accident and would open what was closed.
    fn may_follow(&self, in_force: &Rules) -> Result<(), String> {
        if self.source.is_none() && in_force.source.is_some() {
            Err(format!(
                "it has vanished, and this index was built under its rules. Restore it, or \
                 {OPEN_TO_ALL}"
            ))
        } else if !self.names_tenants && in_force.names_tenants {
            Err(format!("it no longer names a tenant. Restore its tenants, or {OPEN_TO_ALL}"))
        } else {
            Ok(())
        }
    }

    /// `None` for a tenant that these rules no longer name.
    pub fn staff_only(&self, tenants: &[Tenant], tenant: TenantKey) -> Option<&Patterns> {
        let tenant = tenants.iter().find(|other| other.key == tenant && other.active)?;
        Some(&self.tenants.get(&tenant.name)?.staff_only)
    }

    /// Whether a folder lies in a tenant's folder or on the way to one.
    pub fn reaches(&self, folder: &str) -> bool {
        self.tenants.values().any(|tenant| {
            path::is_within(folder, &tenant.path) || path::is_within(&tenant.path, folder)
        })
    }
}

const OPEN_TO_ALL: &str =
    "serve the whole folder as one tenant by writing in it:\n  [tenants.docs]\n  path = \".\"";

fn refuse_overlap(tenants: &BTreeMap<String, TenantRules>) -> Result<(), String> {
    // With a closing slash, a folder sorts right before those inside it.
    let mut folders: Vec<_> = tenants
        .iter()
        .map(|(name, tenant)| (path::join(&path::caseless(&tenant.path), ""), name))
        .collect();
    folders.sort();
    match folders.array_windows().find(|[(outer, _), (inner, _)]| inner.starts_with(outer)) {
        Some([(_, outer), (_, inner)]) => Err(format!(
            "the folders of tenants {outer} and {inner} overlap. Give each a folder of its own"
        )),
        None => Ok(()),
    }
}
