//! The `[tenants]` tables.

use std::collections::{BTreeMap, BTreeSet};

use percent_encoding::{AsciiSet, NON_ALPHANUMERIC, utf8_percent_encode};
use serde::Deserialize;
use url::Url;

use super::caller::user_key;
use super::{Patterns, Role};
use crate::model::{Audience, Uri, path};

#[derive(Debug, Default, Deserialize)]
#[serde(deny_unknown_fields)]
pub(crate) struct TenantRules {
    pub path: String,
    pub description: Option<String>,
    /// Its earlier names. An empty list says that it continues no other tenant.
    pub formerly: Option<Vec<String>>,
    pub site: Option<Site>,
    #[serde(default)]
    pub staff_only: Patterns,
    /// Publishes what has moved here from under a pattern.
    #[serde(default)]
    pub public: Patterns,
    /// By [`user_key`].
    #[serde(default)]
    pub members: BTreeMap<String, Role>,
    /// The role that each of the identity provider's groups gives.
    #[serde(default)]
    pub admit: BTreeMap<String, Role>,
    #[serde(default)]
    pub groups: BTreeMap<String, GroupRules>,
    /// Groups of words and phrases that mean the same, the folder's own included.
    #[serde(default)]
    pub synonyms: Vec<Vec<String>>,
}

#[derive(Debug, Default, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub(crate) struct GroupRules {
    pub only: Patterns,
    /// By [`user_key`].
    pub members: BTreeSet<String>,
    /// The identity provider's groups.
    pub admit: BTreeSet<String>,
}

/// Where a tenant's documents are published: an address with `{path}` in it.
#[derive(Debug, Deserialize)]
#[serde(try_from = "String")]
pub(crate) struct Site(String);

impl TenantRules {
    pub fn former_names(&self) -> &[String] {
        self.formerly.as_deref().unwrap_or_default()
    }

    /// Each list of patterns that hides documents, with the role or group that they are left to.
    pub fn hiding_lists(&self) -> impl Iterator<Item = (&str, &Patterns)> {
        let groups = self.groups.iter().map(|(name, group)| (name.as_str(), &group.only));
        [(Audience::STAFF, &self.staff_only)].into_iter().chain(groups)
    }

    /// Checks what the file's syntax cannot, and puts paths and users in the form that is compared.
    fn normalise(&mut self, name: &str) -> Result<(), String> {
        let names = || self.former_names().iter().map(String::as_str).chain([name]);
        if let Some(name) = names().find(|name| !Uri::is_tenant_name(name)) {
            return Err(format!("{name:?} cannot name a tenant. Use the letters a to z alone"));
        }
        let tidy = path::tidy(&self.path);
        let is_absolute = self.path.starts_with(['/', '\\']) || self.path.get(1..2) == Some(":");
        if is_absolute || tidy.split('/').any(|name| name == "..") {
            return Err(format!(
                "the path {:?} of tenant {name} leaves this folder. Give a folder below this \
                 file, or \".\"",
                self.path
            ));
        }
        self.path = tidy;
        for (user, role) in std::mem::take(&mut self.members) {
            if self.members.insert(user_key(&user), role).is_some() {
                return Err(format!("tenant {name} lists the member {user:?} twice. Keep one"));
            }
        }
        for (group, rules) in &mut self.groups {
            if !is_group_name(group) {
                return Err(format!(
                    "{group:?} cannot name a group of tenant {name}. Use a to z, 0 to 9, - and _, \
                     and neither \"public\" nor the name of a role"
                ));
            }
            rules.members = rules.members.iter().map(|user| user_key(user)).collect();
        }
        Ok(())
    }
}

fn is_group_name(name: &str) -> bool {
    !["", Audience::PUBLIC, Audience::STAFF, Audience::OWNER, "read_only"].contains(&name)
        && name.bytes().all(|byte| matches!(byte, b'a'..=b'z' | b'0'..=b'9' | b'-' | b'_'))
}

pub(super) fn normalise(tenants: &mut BTreeMap<String, TenantRules>) -> Result<(), String> {
    tenants.iter_mut().try_for_each(|(name, tenant)| tenant.normalise(name))?;
    let mut taken: BTreeSet<_> = tenants.keys().collect();
    let mut former_names = tenants.values().flat_map(TenantRules::former_names);
    if let Some(name) = former_names.find(|name| !taken.insert(name)) {
        return Err(format!(
            "the name {name} is used twice among the tenants and their `formerly` lists, so its \
             URIs would be ambiguous. Keep one"
        ));
    }
    refuse_overlap(tenants)
}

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

impl Site {
    const PLACEHOLDER: &str = "{path}";

    /// `file` is below the tenant's folder.
    pub fn url(&self, file: &str, section: Option<&str>) -> String {
        const ESCAPED: &AsciiSet =
            &NON_ALPHANUMERIC.remove(b'/').remove(b'-').remove(b'_').remove(b'.').remove(b'~');
        let page = utf8_percent_encode(path::without_extension(file), ESCAPED).to_string();
        let url = self.0.replace(Self::PLACEHOLDER, &page);
        // A site that routes by the fragment has no room for a second one.
        match section.filter(|_| !url.contains('#')) {
            Some(section) => format!("{url}#{section}"),
            None => url,
        }
    }
}

impl TryFrom<String> for Site {
    type Error = String;

    fn try_from(written: String) -> Result<Self, String> {
        let is_web = |url: Url| {
            matches!(url.scheme(), "http" | "https") && !url.authority().contains(Self::PLACEHOLDER)
        };
        let is_one_word = !written.contains(|c: char| c.is_whitespace() || c.is_control());
        match is_one_word
            && written.contains(Self::PLACEHOLDER)
            && Url::parse(&written).is_ok_and(is_web)
        {
            true => Ok(Self(written)),
            false => Err(format!(
                "{written:?} is no site. Write it as \"https://help.example.com/{{path}}\""
            )),
        }
    }
}
