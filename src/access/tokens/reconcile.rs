//! Keeping tokens in line with the members table.

use std::path::Path;

use super::Member;
use super::entry::id_of;
use crate::config::{self, Rules};
use crate::store::{Holder, Store, StoredToken};
use crate::{Result, folder};

/// Lets tokens follow a renamed tenant, and revokes those of removed members and tenants, so that
/// they never serve a later namesake. False if that had to be put off, since the rules are changing.
pub fn reconcile(root: &Path, store: &Store, rules: &Rules) -> Result<bool> {
    let issued = store.tokens()?;
    if issued.is_empty() {
        return Ok(true);
    }
    // Half a file may lack members, and one of these tokens may be of a member added just now.
    let is_whole = !folder::is_being_saved(&root.join(config::FILE_NAME));
    if !is_whole || !matches!(config::load(root, rules), Ok(None)) {
        return Ok(false);
    }
    for StoredToken { digest, holder, .. } in issued {
        match Member::following(&holder, rules) {
            Some(member) if member.holder == holder => {}
            Some(member) => store.move_token(&digest, &member.holder)?,
            None => {
                store.remove_token(&digest)?;
                let (id, Holder { user, tenant }) = (id_of(&digest), holder);
                tracing::info!("revoked token {id}: {user:?} has left {tenant}");
            }
        }
    }
    Ok(true)
}
