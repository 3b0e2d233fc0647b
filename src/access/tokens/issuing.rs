//! Issuing, finding and revoking tokens.

use jiff::Timestamp;

use super::{Member, Members, TOKEN_PREFIX, TokenEntry};
use crate::config::Rules;
use crate::store::StoredToken;
use crate::{Error, Result, secret};

impl Members {
    /// Returns the token, which cannot be had again.
    pub fn issue(
        &self,
        member: &Member,
        label: Option<String>,
        expires_at: Option<Timestamp>,
    ) -> Result<String> {
        let random =
            secret::generate().map_err(|error| Error::storage(self.index_dir.path(), error))?;
        let token = format!("{TOKEN_PREFIX}{random}");
        self.store.add_token(&StoredToken {
            digest: secret::digest(&token),
            holder: member.holder.clone(),
            label,
            created_at: Timestamp::now(),
            expires_at,
        })?;
        Ok(token)
    }

    pub fn tokens(&self) -> Result<Vec<TokenEntry>> {
        Ok(self.store.tokens()?.into_iter().map(Into::into).collect())
    }

    /// Returns the tokens that were chosen.
    pub fn revoke(&self, is_chosen: impl Fn(&TokenEntry) -> bool) -> Result<Vec<TokenEntry>> {
        let tokens = self.store.tokens()?.into_iter().map(|token| (token.digest, token.into()));
        tokens
            .filter(|(_, entry)| is_chosen(entry))
            .map(|(digest, entry)| self.store.remove_token(&digest).map(|()| entry))
            .collect()
    }

    /// The member whom a token names under these rules, be it expired or not.
    pub fn bearer_of(&self, token: &str, rules: &Rules) -> Result<Option<(Member, TokenEntry)>> {
        let token = self.store.token(&secret::digest(token))?;
        Ok(token.and_then(|token| Some((Member::following(&token.holder, rules)?, token.into()))))
    }
}
