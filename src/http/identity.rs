//! From a bearer token to a member, under the rules of this moment.

use std::sync::Arc;

use axum::http::HeaderMap;
use axum::http::header::AUTHORIZATION;
use serde::Serialize;

use super::address::Address;
use super::keys::Keys;
use super::oauth;
use super::refusal::Refusal;
use crate::access::{Member, Members, TOKEN_PREFIX, token_id};
use crate::config::Rules;

pub struct Identities {
    members: Arc<Members>,
    keys: Keys,
    address: Address,
}

#[derive(Clone)]
pub struct Identity {
    pub member: Member,
    /// A token's ID, or `oauth`.
    pub via: String,
}

/// As much as is known of who sent a request.
#[derive(Default, Serialize)]
pub struct Sender {
    #[serde(skip_serializing_if = "Option::is_none")]
    pub user: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    tenant: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    via: Option<String>,
}

pub struct Denial {
    pub refusal: Refusal,
    pub sender: Sender,
}

impl From<Refusal> for Denial {
    fn from(refusal: Refusal) -> Self {
        Self { refusal, sender: Sender::default() }
    }
}

impl Identity {
    pub fn sender(&self) -> Sender {
        let [user, tenant, via] =
            [self.member.user(), self.member.tenant(), &self.via].map(|name| Some(name.to_owned()));
        Sender { user, tenant, via }
    }

    pub fn denied(&self, refusal: Refusal) -> Denial {
        Denial { refusal, sender: self.sender() }
    }
}

pub fn bearer(headers: &HeaderMap) -> Option<&str> {
    let (scheme, token) = headers.get(AUTHORIZATION)?.to_str().ok()?.split_once(' ')?;
    scheme.eq_ignore_ascii_case("bearer").then(|| token.trim())
}

impl Identities {
    pub fn new(members: Members, address: Address) -> Self {
        Self { members: Arc::new(members), keys: Keys::default(), address }
    }

    pub async fn rules(&self) -> Result<Arc<Rules>, Refusal> {
        if let Some(rules) = self.members.ready_rules() {
            return Ok(rules);
        }
        let members = self.members.clone();
        let rules = tokio::task::spawn_blocking(move || members.rules()).await;
        Ok(rules.map_err(|_| Refusal::Unavailable)??)
    }

    pub async fn identify(&self, token: &str, rules: &Rules) -> Result<Identity, Denial> {
        let Some(oauth) = rules.oauth.as_ref().filter(|_| !token.starts_with(TOKEN_PREFIX)) else {
            return self.look_up(token, rules);
        };
        let grant = oauth::verify(token, oauth, &self.address.url(&rules.http), &self.keys).await?;
        let member = match grant.has_scopes {
            true => Member::named(&grant.user, grant.tenant.as_deref(), rules)
                .map_err(|_| Refusal::NoMember),
            false => Err(Refusal::Scope),
        };
        let via = "oauth".to_owned();
        match member {
            Ok(member) => Ok(Identity { member, via }),
            Err(refusal) => Err(Denial {
                refusal,
                sender: Sender { user: Some(grant.user), tenant: None, via: Some(via) },
            }),
        }
    }

    fn look_up(&self, token: &str, rules: &Rules) -> Result<Identity, Denial> {
        let Some((member, entry)) = self.members.bearer_of(token, rules).map_err(Refusal::from)?
        else {
            // The ID tells which revoked token is still being tried.
            let via = token.starts_with(TOKEN_PREFIX).then(|| token_id(token));
            let refusal = Refusal::BadToken("is unknown or revoked");
            return Err(Denial { refusal, sender: Sender { via, ..Sender::default() } });
        };
        let (has_expired, identity) = (entry.has_expired(), Identity { member, via: entry.id });
        if has_expired {
            Err(identity.denied(Refusal::BadToken("has expired")))
        } else {
            Ok(identity)
        }
    }
}
