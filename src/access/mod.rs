//! Who is calling, and who may read what. `policy` decides each document's audience, and `grant`
//! tells whether a caller is in it.

mod caller;
mod checkout;
mod grant;
mod policy;
pub(crate) mod tenants;
mod tokens;
mod unmatched;

pub use caller::Caller;
pub(crate) use checkout::{is_git_at_work, may_bring_rules, wait_for_rules};
pub(crate) use grant::Grant;
pub(crate) use policy::{Circumstances, Policy, reader_in_doubt, unknown_access};
pub(crate) use tokens::{
    Member, Members, TOKEN_PREFIX, TokenEntry, reconcile, token_id, without_tokens,
};
pub(crate) use unmatched::PatternCheck;

use std::path::Path;

use crate::config::{self, Rules};
use crate::store::Store;
use crate::{Error, Result};

/// The folder's rules, if a process may start under them.
pub(crate) fn starting_rules(root: &Path, store: &Store) -> Result<Rules> {
    let settings = store.settings()?;
    let in_force = Rules::stored(settings.rules.as_deref())?;
    let Some(rules) = config::load(root, &in_force)? else { return Ok(in_force) };
    tenants::under(&rules, &in_force, &settings.tenants).map_err(|cause| refusal(root, cause))?;
    Ok(rules)
}

/// A new index has no earlier state that it could keep to until a pattern is corrected.
pub(crate) fn refuse_unmatched(root: &Path, rules: &Rules, follows_links: bool) -> Result<()> {
    match PatternCheck::new(follows_links).unmatched(root, rules, &[]).first() {
        Some(pattern) => Err(refusal(root, pattern.to_string())),
        None => Ok(()),
    }
}

fn refusal(root: &Path, message: String) -> Error {
    Error::Rules { path: root.join(config::FILE_NAME), message }
}
