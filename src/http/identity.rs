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
use crate::config::{OAuthRules, Rules};

pub struct Identities {
    members: Arc<Members>,
    pub keys: Keys,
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
    fn from_provider(user: &str, member: Result<Member, Refusal>) -> Result<Self, Denial> {
        let via = || "oauth".to_owned();
        let sender = || Sender { user: Some(user.to_owned()), tenant: None, via: Some(via()) };
        let member = member.map_err(|refusal| Denial { refusal, sender: sender() })?;
        Ok(Self { member, via: via() })
    }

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

    /// As of the last call of [`Self::rules`].
    pub fn has_broken_rules(&self) -> bool {
        self.members.has_broken_rules()
    }

    pub async fn identify(&self, token: &str, rules: &Rules) -> Result<Identity, Denial> {
        let Some(oauth) = rules.oauth.as_ref().filter(|_| !token.starts_with(TOKEN_PREFIX)) else {
            return self.look_up(token, rules);
        };
        let url = self.address.url(&rules.http);
        let claims = oauth::verify(token, &oauth.audiences(&url), oauth, &self.keys).await?;
        if claims.is_id_token() {
            return Err(Refusal::BadToken("is an ID token, and not an access token").into());
        }
        let member = match claims.has_scopes(oauth) {
            true => claims.member(oauth, rules),
            false => Err(Refusal::Scope),
        };
        Identity::from_provider(claims.user(oauth)?, member)
    }

    /// For the page, whose cookie holds an ID token if people sign in at the provider. `nonce` is
    /// that of a sign-in that is just being finished.
    pub async fn identify_visitor(
        &self,
        token: &str,
        nonce: Option<&str>,
        rules: &Rules,
    ) -> Result<Identity, Denial> {
        let Some((oauth, client_id)) = rules.oauth.as_ref().and_then(OAuthRules::with_client)
        else {
            return self.identify(token, rules).await;
        };
        let claims = oauth::verify(token, &[client_id], oauth, &self.keys).await?;
        if claims.nonce_for(client_id).is_none_or(|own| nonce.is_some_and(|asked| asked != own)) {
            return Err(Refusal::BadToken("does not come from this sign-in").into());
        }
        Identity::from_provider(claims.user(oauth)?, claims.member(oauth, rules))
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
