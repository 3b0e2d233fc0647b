//! The options that several commands share.

use std::path::PathBuf;

use clap::{Arg, ArgGroup, Args};

use crate::api::{Filters, Options};
use crate::config::{Credentials, Role};
use crate::semantic::Semantic;

const USER_VARIABLE: &str = "PRESSMARK_USER";

// Every command takes all of these, so that a script can give each the same flags. Its help shows
// only those that it acts on.
#[derive(Args)]
#[command(group = ArgGroup::new("meaning").multiple(true))]
pub struct FolderArgs {
    /// The folder of Markdown files. Pressmark never writes into it
    #[arg(id = "docs", value_name = "FOLDER")]
    folder: PathBuf,
    /// Where to keep the index [default: a directory for this folder in your data directory]
    #[arg(long, env = "PRESSMARK_INDEX", value_name = "DIR")]
    index: Option<PathBuf>,
    /// Also read the files and folders that symbolic links in FOLDER lead to
    #[arg(long)]
    follow_links: bool,
    /// Search by meaning as well as by words. Downloads a model on first use
    #[arg(long, group = "meaning")]
    semantic: bool,
    /// Like --semantic, with a second model that picks better snippets. Searches are slower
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
    /// Read as this member of pressmark.toml, with that member's role and groups
    #[arg(long, env = USER_VARIABLE, value_name = "NAME", conflicts_with = "role")]
    user: Option<String>,
    /// The tenant to read, if pressmark.toml divides the folder into several
    #[arg(long, value_name = "NAME")]
    tenant: Option<String>,
    /// Read with this role, instead of as a --user [default: read_only]
    #[arg(long)]
    role: Option<Role>,
    /// Read as a member of this group, instead of as a --user. May be repeated
    #[arg(long = "group", value_name = "NAME", conflicts_with = "user")]
    groups: Vec<String>,
}

#[derive(Args)]
pub struct FilterArgs {
    /// Only documents in this subfolder, such as guides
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

/// For a command that searches nothing.
pub fn hide_search_flags(arg: Arg) -> Arg {
    hide(arg, &["semantic", "rerank", "model"])
}

/// For a command that reads no document.
pub fn hide_reading_flags(arg: Arg) -> Arg {
    hide(hide_search_flags(arg), &["follow_links"])
}

fn hide(arg: Arg, ids: &[&str]) -> Arg {
    if ids.contains(&arg.get_id().as_str()) { arg.hide(true) } else { arg }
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
