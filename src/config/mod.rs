//! `pressmark.toml`: which files are served, to whom, and in which words.

mod caller;
mod file;
mod last_good;
mod patterns;
mod serving;
mod tenant;

use std::collections::BTreeMap;

use serde::Deserialize;

pub(crate) use caller::user_key;
pub use caller::{Credentials, Role};
pub(crate) use file::{FILE_NAME, is_on_disk, load, names_rules, refuse_enclosed};
pub(crate) use last_good::{LastGood, Reading};
pub(crate) use patterns::{Pattern, Patterns};
pub(crate) use serving::{HttpRules, OAuthRules, SecureUrl};
pub(crate) use tenant::TenantRules;

use crate::formats::Format;
use crate::model::{Tenant, TenantKey, path};

const DEFAULT_TENANT: &str = "docs";

/// Rules that have passed every check.
#[derive(Debug)]
pub(crate) struct Rules {
    /// The file's text. `None` for a folder without one.
    pub source: Option<String>,
    pub exclude: Patterns,
    /// Those that are served beside Markdown.
    formats: Vec<Format>,
    pub tenants: BTreeMap<String, TenantRules>,
    pub semantic: Option<SemanticRules>,
    pub http: HttpRules,
    pub oauth: Option<OAuthRules>,
    pub names_tenants: bool,
}

/// The `[semantic]` table.
#[derive(Debug, Deserialize)]
#[serde(default, deny_unknown_fields, expecting = "a table: write [semantic] on a line of its own")]
pub(crate) struct SemanticRules {
    pub enabled: bool,
    pub model: Option<String>,
    pub rerank: bool,
    pub rerank_model: Option<String>,
}

impl Default for SemanticRules {
    fn default() -> Self {
        Self { enabled: true, model: None, rerank: false, rerank_model: None }
    }
}

#[derive(Default, Deserialize)]
#[serde(deny_unknown_fields)]
struct Written {
    description: Option<String>,
    exclude: Option<Patterns>,
    formats: Option<Vec<Format>>,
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
                "{}\nMend the file; docs/configuration.md lists its keys",
                error.to_string().trim_end()
            )
        })?;
        if written.exclude.is_none()
            && written.formats.is_none()
            && written.description.is_none()
            && written.synonyms.is_none()
            && written.semantic.is_none()
            && written.tenants.is_empty()
        {
            return Err(format!(
                "it sets nothing about documents. Restore its rules, or {OPEN_TO_ALL}"
            ));
        }
        tenant::normalise(&mut written.tenants)?;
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
        let Written { description, exclude, formats, synonyms, semantic, mut tenants, http, oauth } =
            written;
        let names_tenants = !tenants.is_empty();
        if !names_tenants {
            tenants.insert(DEFAULT_TENANT.to_owned(), TenantRules::default());
        }
        for tenant in tenants.values_mut() {
            tenant.description = tenant.description.take().or_else(|| description.clone());
            tenant.synonyms.extend(synonyms.iter().flatten().cloned());
        }
        let (exclude, formats) = (exclude.unwrap_or_default(), formats.unwrap_or_default());
        Self { source, exclude, formats, tenants, semantic, http, oauth, names_tenants }
    }

    /// Whether a file is Markdown, or of a format that is listed.
    pub fn serves_kind_of(&self, file: &str) -> bool {
        path::is_markdown(file) || Format::of(file).is_some_and(|it| self.formats.contains(&it))
    }

    pub fn formats(&self) -> &[Format] {
        &self.formats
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
    pub fn of_tenant(&self, tenants: &[Tenant], tenant: TenantKey) -> Option<&TenantRules> {
        self.tenants.get(&tenants.get(tenant.0 as usize).filter(|tenant| tenant.active)?.name)
    }

    /// Today's name of the tenant that has this name, or lists it in `formerly`.
    pub fn tenant_named(&self, name: &str) -> Option<&str> {
        let successor = || {
            let mut tenants = self.tenants.iter();
            tenants.find(|(_, tenant)| tenant.former_names().iter().any(|former| former == name))
        };
        self.tenants.get_key_value(name).or_else(successor).map(|(name, _)| name.as_str())
    }

    pub fn hides_by_pattern(&self) -> bool {
        let mut lists = self.tenants.values().flat_map(TenantRules::hiding_lists);
        !self.exclude.is_empty() || lists.any(|(_, patterns)| !patterns.is_empty())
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
