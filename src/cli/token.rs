//! `pressmark token`.

use std::fmt::{self, Display, Formatter};

use clap::{ArgGroup, Subcommand};
use jiff::{Span, Timestamp, tz::TimeZone};
use serde::Serialize;

use super::failure::Failure;
use super::flags::{FolderArgs, hide_reading_flags};
use super::output::{print, report};
use crate::access::{Member, Members, TokenEntry, token_id};
use crate::api::Options;
use crate::config::{FILE_NAME, Rules, user_key};
use crate::model::date;
use crate::text::Inert;

#[derive(Subcommand)]
pub enum TokenCommand {
    /// Print a new token for a member. It is shown this once
    #[command(mut_args(hide_reading_flags))]
    Create {
        #[command(flatten)]
        folder_args: FolderArgs,
        /// A member named in pressmark.toml
        #[arg(long, value_name = "NAME")]
        user: String,
        /// Needed for a member of several tenants
        #[arg(long, value_name = "NAME")]
        tenant: Option<String>,
        /// A time from now such as 12h or 30d, a date, or never
        #[arg(long, value_name = "WHEN", default_value = "90d", value_parser = Expiry::parse)]
        expires: Expiry,
        /// A note for the list, such as where the token is used
        #[arg(long, value_name = "TEXT")]
        label: Option<String>,
    },
    /// List the tokens by their IDs
    #[command(mut_args(hide_reading_flags))]
    List {
        #[command(flatten)]
        folder_args: FolderArgs,
        /// Print the result as JSON
        #[arg(long)]
        json: bool,
    },
    /// Revoke a token, at once and in every running server
    #[command(group = ArgGroup::new("which").required(true))]
    #[command(override_usage = "pressmark token revoke [OPTIONS] <FOLDER> <ID|--user <NAME>>")]
    #[command(mut_args(hide_reading_flags))]
    Revoke {
        #[command(flatten)]
        folder_args: FolderArgs,
        /// An ID from the list, or the token itself
        #[arg(group = "which")]
        id: Option<String>,
        /// Revoke all of this user's tokens
        #[arg(long, value_name = "NAME", group = "which")]
        user: Option<String>,
    },
}

#[derive(Clone)]
pub struct Expiry(Option<Timestamp>);

#[derive(Serialize)]
struct Listing {
    tokens: Vec<TokenEntry>,
}

impl TokenCommand {
    pub(super) fn run(self) -> Result<(), Failure> {
        match self {
            Self::Create { folder_args, user, tenant, expires, label } => {
                let members = Options::from(folder_args).open_members()?;
                let member = member(&user, tenant.as_deref(), &*members.sound_rules()?)?;
                create(&members, &member, label, expires)
            }
            Self::List { folder_args, json } => Ok(report(
                &Listing { tokens: Options::from(folder_args).open_members()?.tokens()? },
                json,
            )?),
            Self::Revoke { folder_args, id, user } => revoke(
                &Options::from(folder_args).open_members()?,
                id.as_deref().map(token_id),
                user,
            ),
        }
    }
}

fn member(user: &str, tenant: Option<&str>, rules: &Rules) -> Result<Member, Failure> {
    if !rules.tenants.values().any(|tenant| tenant.members.contains_key(&user_key(user))) {
        let advice = how_to_add(user, tenant, rules);
        return Err(Failure::Other(format!("{user:?} is not a member of any tenant. {advice}")));
    }
    Ok(Member::named(user, tenant, rules)?)
}

fn how_to_add(user: &str, tenant: Option<&str>, rules: &Rules) -> String {
    let entry = format!("{user:?} = \"read_only\"");
    if !rules.names_tenants {
        return format!(
            "Add the user in {FILE_NAME}, like this:\n  \
             [tenants.docs]\n  path = \".\"\n  members = {{ {entry} }}"
        );
    }
    let asked = tenant.and_then(|name| rules.tenant_named(name));
    let names = rules.tenants.keys().filter(|name| asked.is_none_or(|own| own == name.as_str()));
    let tables: Vec<_> = names.map(|name| format!("[tenants.{name}]")).collect();
    format!("In {FILE_NAME}, add {entry} to the `members` of {}", tables.join(" or "))
}

fn create(
    members: &Members,
    member: &Member,
    label: Option<String>,
    Expiry(expires_at): Expiry,
) -> Result<(), Failure> {
    let (user, tenant) = (member.user(), member.tenant());
    let earlier = members.tokens()?.iter().filter(|token| token.user == user).count();
    let token = members.issue(member, label, expires_at)?;
    print(&format!("{token}\n"))?;
    tracing::info!(
        "token {} for {user:?} in {tenant} expires {}. It cannot be shown again",
        token_id(&token),
        Expiry(expires_at)
    );
    if earlier > 0 {
        tracing::info!("{user:?} has {earlier} more: see `pressmark token list`");
    }
    Ok(())
}

fn revoke(members: &Members, id: Option<String>, user: Option<String>) -> Result<(), Failure> {
    let user = user.as_deref().map(user_key);
    let revoked = members
        .revoke(|token| Some(&token.id) == id.as_ref() || Some(&token.user) == user.as_ref())?;
    if revoked.is_empty() {
        let message = "there is no such token. `pressmark token list` shows those there are";
        return Err(Failure::Other(message.to_owned()));
    }
    let say = |TokenEntry { id, user, .. }| print(&format!("Revoked {id} of {user:?}.\n"));
    Ok(revoked.into_iter().try_for_each(say)?)
}

impl Expiry {
    fn parse(text: &str) -> Result<Self, &'static str> {
        if text == "never" {
            return Ok(Self(None));
        }
        let now = Timestamp::now();
        let moment = match text.parse::<Span>() {
            Ok(span) => now.to_zoned_datetime(TimeZone::UTC).checked_add(span).ok().map(Into::into),
            Err(_) => date::end_of("--expires", text).ok(),
        };
        match moment.ok_or("write it as 12h, 30d, 2030-03-01 or never")? {
            moment if moment <= now => Err("that is in the past. Give a later time"),
            moment => Ok(Self(Some(moment))),
        }
    }
}

impl Display for Expiry {
    fn fmt(&self, f: &mut Formatter<'_>) -> fmt::Result {
        match self.0 {
            Some(moment) => write!(f, "{moment:.0}"),
            None => f.write_str("never"),
        }
    }
}

impl Display for Listing {
    fn fmt(&self, f: &mut Formatter<'_>) -> fmt::Result {
        if self.tokens.is_empty() {
            writeln!(f, "No tokens. `pressmark token create` makes one.")?;
        }
        for token in &self.tokens {
            let TokenEntry { id, user, tenant, label, created_at, expires_at } = token;
            let verb = if token.has_expired() { "expired" } else { "expires" };
            let (user, expiry) = (Inert::line(user), Expiry(*expires_at));
            write!(f, "{id}  {user} in {tenant}  created {created_at:.0}  {verb} {expiry}")?;
            label.iter().try_for_each(|label| write!(f, "  {}", Inert::line(label)))?;
            writeln!(f)?;
        }
        Ok(())
    }
}
