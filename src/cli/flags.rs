//! The options that several commands share.

use std::path::PathBuf;

use clap::{ArgGroup, Args};

use crate::api::{Filters, Options};
use crate::config::{Credentials, Role};
use crate::semantic::Semantic;

const USER_VARIABLE: &str = "PRESSMARK_USER";

#[derive(Args)]
#[command(group = ArgGroup::new("meaning").multiple(true))]
pub struct FolderArgs {
    /// The folder of Markdown files. Pressmark never writes into it
    #[arg(id = "docs", value_name = "FOLDER")]
    folder: PathBuf,
    /// Where the index lives [default: a directory for this folder under your data directory]
    #[arg(long, env = "PRESSMARK_INDEX", value_name = "DIR")]
    index: Option<PathBuf>,
    /// Also serve what the folder's symbolic links lead to
    #[arg(long)]
    follow_links: bool,
    /// Search by meaning as well as by words. Downloads a model on first use
    #[arg(long, group = "meaning")]
    semantic: bool,
    /// That, and have a second model read the best passages: better snippets, slower searches
    #[arg(long, group = "meaning")]
    rerank: bool,
    /// The model for --semantic: OWNER/NAME on Hugging Face, or a folder
    /// [default: sentence-transformers/all-MiniLM-L6-v2]
    #[arg(long, value_name = "MODEL", requires = "meaning")]
    model: Option<String>,
}

#[derive(Args)]
#[command(next_help_heading = "Who is calling")]
pub struct CallerArgs {
    /// A member named in pressmark.toml, whose tenant, role and groups apply
    #[arg(long, env = USER_VARIABLE, value_name = "NAME", conflicts_with = "role")]
    user: Option<String>,
    /// Needed where there are several tenants to choose from
    #[arg(long, value_name = "NAME")]
    tenant: Option<String>,
    /// The role, without --user [default: read_only]
    #[arg(long)]
    role: Option<Role>,
    /// A group of the tenant to be in, without --user. May be repeated
    #[arg(long = "group", value_name = "NAME", conflicts_with = "user")]
    groups: Vec<String>,
}

#[derive(Args)]
pub struct FilterArgs {
    /// Only documents in this folder, below the tenant's own
    #[arg(long, value_name = "PATH")]
    folder: Option<String>,
    /// A condition on front matter or the date, such as status=current or 'date>=2026-01-01'. May be
    /// repeated
    #[arg(long = "where", value_name = "CONDITION")]
    conditions: Vec<String>,
    /// Only documents changed on or after this date, such as 2026-03-01
    #[arg(long, value_name = "DATE")]
    changed_since: Option<String>,
}

impl FolderArgs {
    /// What was given in the place of the folder, if that is a URL.
    pub fn url(&self) -> Option<&str> {
        self.folder.to_str().filter(|it| it.starts_with("https://") || it.starts_with("http://"))
    }
}

impl CallerArgs {
    /// Or a group. A user in the environment may be meant for other commands.
    pub fn has_typed_user(&self) -> bool {
        !self.groups.is_empty()
            || self.user.is_some() && self.user != std::env::var(USER_VARIABLE).ok()
    }
}

impl From<FolderArgs> for Options {
    fn from(
        FolderArgs { folder, index, follow_links, semantic, rerank, model }: FolderArgs,
    ) -> Self {
        Self {
            folder,
            index,
            moved_from: None,
            follow_links,
            semantic: (semantic || rerank).then_some(Semantic { model, rerank }),
        }
    }
}

impl From<CallerArgs> for Credentials {
    fn from(CallerArgs { user, tenant, role, groups }: CallerArgs) -> Self {
        let (user, role) = (user.filter(|user| !user.is_empty()), role.unwrap_or_default());
        Self { user, tenant, role, groups, provider_groups: Vec::new() }
    }
}

impl From<FilterArgs> for Filters {
    fn from(FilterArgs { folder, conditions, changed_since }: FilterArgs) -> Self {
        Self { folder, conditions, changed_since }
    }
}
