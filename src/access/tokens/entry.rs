//! How a token is known and listed.

use jiff::Timestamp;
use serde::Serialize;

use crate::secret;
use crate::store::StoredToken;

/// Tells these tokens from an identity provider's, and lets secret scanners find them.
pub(crate) const TOKEN_PREFIX: &str = "pmk_";
const ID_DIGITS: usize = 12;

/// All that is known of a token once it has been shown.
#[derive(Debug, Serialize)]
pub(crate) struct TokenEntry {
    pub id: String,
    pub user: String,
    pub tenant: String,
    pub label: Option<String>,
    pub created_at: Timestamp,
    pub expires_at: Option<Timestamp>,
}

impl TokenEntry {
    pub fn has_expired(&self) -> bool {
        self.expires_at.is_some_and(|moment| moment <= Timestamp::now())
    }
}

impl From<StoredToken> for TokenEntry {
    fn from(StoredToken { digest, holder, label, created_at, expires_at }: StoredToken) -> Self {
        let (user, tenant) = (holder.user, holder.tenant);
        Self { id: id_of(&digest), user, tenant, label, created_at, expires_at }
    }
}

/// The ID under which a token is listed. An ID stands for itself.
pub(crate) fn token_id(token_or_id: &str) -> String {
    match token_or_id.starts_with(TOKEN_PREFIX) {
        true => id_of(&secret::digest(token_or_id)),
        false => token_or_id.to_owned(),
    }
}

pub(super) fn id_of(digest: &blake3::Hash) -> String {
    digest.to_hex()[..ID_DIGITS].to_owned()
}
