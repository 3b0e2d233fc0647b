//! The identity provider's signing keys: fetched when needed, but never as often as a caller likes.

use std::num::NonZeroU32;
use std::sync::Arc;
use std::time::{Duration, Instant};

use governor::{DefaultDirectRateLimiter, Quota, RateLimiter};
use jsonwebtoken::jwk::{Jwk, KeyAlgorithm, PublicKeyUse};
use jsonwebtoken::{DecodingKey, Header};
use parking_lot::Mutex;
use serde::Deserialize;
use serde::de::DeserializeOwned;
use tokio::sync::OwnedMutexGuard;
use tokio::task::JoinHandle;

use super::refusal::Refusal;
use crate::config::{OAuthRules, SecureUrl};
use crate::net;
use crate::text::Inert;

/// How long a key that the provider has withdrawn may still be trusted.
const FRESH_FOR: Duration = Duration::from_secs(5 * 60);
/// The same while the provider cannot be reached.
const USABLE_FOR: Duration = Duration::from_secs(6 * 60 * 60);
const FETCHES: Quota =
    Quota::per_minute(NonZeroU32::new(6).unwrap()).allow_burst(NonZeroU32::new(3).unwrap());
const FETCH_TIMEOUT: Duration = Duration::from_secs(5);
const MAX_DOCUMENT_BYTES: u64 = 1 << 20;

pub struct Keys {
    latest: Arc<Mutex<Option<Arc<KeySet>>>>,
    /// Held during a fetch.
    fetches: Arc<tokio::sync::Mutex<DefaultDirectRateLimiter>>,
}

struct KeySet {
    source: Source,
    keys: Vec<(Jwk, DecodingKey)>,
    fetched: Instant,
}

#[derive(PartialEq)]
struct Source {
    issuer: SecureUrl,
    jwks_uri: Option<SecureUrl>,
}

impl Default for Keys {
    fn default() -> Self {
        Self { latest: Arc::default(), fetches: Arc::new(RateLimiter::direct(FETCHES).into()) }
    }
}

impl Keys {
    /// The keys that fit a token's header. Nothing else in the header is followed.
    pub async fn find(
        &self,
        header: &Header,
        rules: &OAuthRules,
    ) -> Result<Vec<DecodingKey>, Refusal> {
        let known = |age| self.younger_than(age, rules).map(|set| set.fitting(header));
        let usable = |age| known(age).filter(|keys| !keys.is_empty());
        if let Some(keys) = usable(FRESH_FOR) {
            return Ok(keys);
        }
        // Nobody who has a key waits for the provider.
        if let Some(keys) = usable(USABLE_FOR) {
            self.fetches.clone().try_lock_owned().map(|turn| self.refresh(turn, rules)).ok();
            return Ok(keys);
        }
        let turn = self.fetches.clone().lock_owned().await;
        if usable(FRESH_FOR).is_none() {
            self.refresh(turn, rules).await.map_err(|_| Refusal::ProviderDown)?;
        }
        known(USABLE_FOR).ok_or(Refusal::ProviderDown)
    }

    /// It finishes even if nobody waits for it.
    fn refresh(
        &self,
        turn: OwnedMutexGuard<DefaultDirectRateLimiter>,
        rules: &OAuthRules,
    ) -> JoinHandle<()> {
        let source = Source { issuer: rules.issuer.clone(), jwks_uri: rules.jwks_uri.clone() };
        let latest = self.latest.clone();
        tokio::task::spawn_blocking(move || match turn.check().map(|()| source.fetch()) {
            Ok(Ok(set)) => *latest.lock() = Some(Arc::new(set)),
            Ok(Err(cause)) => tracing::warn!(
                "cannot get the identity provider's keys: {}. Check [oauth] in the rules",
                Inert::line(&cause)
            ),
            Err(_too_soon) => {}
        })
    }

    fn younger_than(&self, age: Duration, rules: &OAuthRules) -> Option<Arc<KeySet>> {
        self.latest.lock().clone().filter(|set| {
            let Source { issuer, jwks_uri } = &set.source;
            set.fetched.elapsed() < age && (issuer, jwks_uri) == (&rules.issuer, &rules.jwks_uri)
        })
    }
}

impl KeySet {
    fn fitting(&self, header: &Header) -> Vec<DecodingKey> {
        let fits = |(Jwk { common, .. }, key): &&(Jwk, DecodingKey)| {
            (header.kid.is_none() || common.key_id == header.kid)
                && key.family() == header.alg.family()
                && common.key_algorithm.is_none_or(|only| only == KeyAlgorithm::from(header.alg))
                && matches!(common.public_key_use, None | Some(PublicKeyUse::Signature))
        };
        self.keys.iter().filter(fits).map(|(_, key)| key.clone()).collect()
    }
}

impl Source {
    fn fetch(self) -> Result<KeySet, String> {
        #[derive(Deserialize)]
        struct Published {
            keys: Vec<serde_json::Value>,
        }
        let Published { keys } =
            get(&self.jwks_uri.clone().map_or_else(|| self.discover(), Ok)?)?;
        // A key of an unknown kind must not spoil the others.
        let usable = |key| {
            let jwk = serde_json::from_value(key).ok()?;
            DecodingKey::from_jwk(&jwk).ok().map(|key| (jwk, key))
        };
        let keys = keys.into_iter().filter_map(usable).collect();
        Ok(KeySet { source: self, keys, fetched: Instant::now() })
    }

    /// By OpenID Connect Discovery, else by RFC 8414.
    fn discover(&self) -> Result<SecureUrl, String> {
        #[derive(Deserialize)]
        struct Provider {
            issuer: String,
            jwks_uri: SecureUrl,
        }
        let origin = self.issuer.parsed.origin().ascii_serialization();
        let path = self.issuer.parsed.path().trim_end_matches('/');
        let ask = |url: String| get::<Provider>(&url.try_into()?);
        let Provider { issuer, jwks_uri } =
            ask(format!("{origin}{path}/.well-known/openid-configuration")).or_else(|cause| {
                ask(format!("{origin}/.well-known/oauth-authorization-server{path}"))
                    .map_err(|other| format!("{cause}; {other}"))
            })?;
        if issuer != self.issuer.written {
            return Err(format!("it calls itself {issuer}, which `issuer` must match exactly"));
        }
        if jwks_uri.is_loopback() && !self.issuer.is_loopback() {
            return Err(format!("it places them on this machine, at {}", jwks_uri.written));
        }
        Ok(jwks_uri)
    }
}

fn get<T: DeserializeOwned>(url: &SecureUrl) -> Result<T, String> {
    // A redirect could lead to an unencrypted address.
    let client = net::client().timeout_global(Some(FETCH_TIMEOUT)).max_redirects(0);
    let client = if url.is_loopback() { client.proxy(None) } else { client };
    let response = client.build().new_agent().get(url.parsed.as_str()).call();
    response
        .and_then(|response| {
            response.into_body().into_with_config().limit(MAX_DOCUMENT_BYTES).read_json()
        })
        .map_err(|error| format!("{}: {error}", url.written))
}
