//! The identity provider's signing keys and endpoints: fetched when needed, but never as often as
//! a caller likes.

use std::num::NonZeroU32;
use std::sync::Arc;
use std::time::{Duration, Instant};

use governor::{DefaultDirectRateLimiter, Quota, RateLimiter};
use jsonwebtoken::jwk::{Jwk, KeyAlgorithm, PublicKeyUse};
use jsonwebtoken::{DecodingKey, Header};
use parking_lot::Mutex;
use serde::Deserialize;
use tokio::sync::OwnedMutexGuard;
use tokio::task::JoinHandle;

use super::provider::{self, Endpoints};
use super::refusal::Refusal;
use crate::config::{OAuthRules, SecureUrl};
use crate::text::Inert;

/// How long a key that the provider has withdrawn may still be trusted.
const FRESH_FOR: Duration = Duration::from_secs(5 * 60);
/// The same while the provider cannot be reached.
const USABLE_FOR: Duration = Duration::from_secs(6 * 60 * 60);
const FETCHES: Quota =
    Quota::per_minute(NonZeroU32::new(6).unwrap()).allow_burst(NonZeroU32::new(3).unwrap());

pub struct Keys {
    latest: Arc<Mutex<Option<Arc<KeySet>>>>,
    /// Held during a fetch.
    fetches: Arc<tokio::sync::Mutex<DefaultDirectRateLimiter>>,
}

struct KeySet {
    source: Source,
    keys: Vec<(Jwk, DecodingKey)>,
    endpoints: Option<Endpoints>,
    fetched: Instant,
}

#[derive(PartialEq)]
struct Source {
    issuer: SecureUrl,
    jwks_uri: Option<SecureUrl>,
    needs_endpoints: bool,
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
        let fitting = |set: &KeySet| Some(set.fitting(header)).filter(|keys| !keys.is_empty());
        Ok(self.pick(rules, fitting).await?.unwrap_or_default())
    }

    pub async fn endpoints(&self, rules: &OAuthRules) -> Result<Endpoints, Refusal> {
        self.pick(rules, |set| set.endpoints.clone()).await?.ok_or(Refusal::ProviderDown)
    }

    /// `None` if even the provider's latest answer lacks the part.
    async fn pick<T>(
        &self,
        rules: &OAuthRules,
        part: impl Fn(&KeySet) -> Option<T>,
    ) -> Result<Option<T>, Refusal> {
        let known = |age| self.younger_than(age, rules).map(|set| part(&set));
        let usable = |age| known(age).flatten();
        if let Some(found) = usable(FRESH_FOR) {
            return Ok(Some(found));
        }
        // Nobody who has a key waits for the provider.
        if let Some(found) = usable(USABLE_FOR) {
            self.fetches.clone().try_lock_owned().map(|turn| self.refresh(turn, rules)).ok();
            return Ok(Some(found));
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
        let source = Source::of(rules);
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
        self.latest
            .lock()
            .clone()
            .filter(|set| set.fetched.elapsed() < age && set.source == Source::of(rules))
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
    fn of(rules: &OAuthRules) -> Self {
        let (issuer, jwks_uri) = (rules.issuer.clone(), rules.jwks_uri.clone());
        Self { issuer, jwks_uri, needs_endpoints: rules.client_id.is_some() }
    }

    fn fetch(self) -> Result<KeySet, String> {
        #[derive(Deserialize)]
        struct Published {
            keys: Vec<serde_json::Value>,
        }
        let (jwks_uri, endpoints) = match self.jwks_uri.clone() {
            Some(url) if !self.needs_endpoints => (url, None),
            chosen => {
                let (published, endpoints) = provider::discover(&self.issuer)?;
                (chosen.unwrap_or(published), endpoints)
            }
        };
        if self.needs_endpoints && endpoints.is_none() {
            tracing::warn!(
                "the identity provider names no endpoints to sign in at. Remove `client_id`"
            );
        }
        let Published { keys } = provider::get(&jwks_uri)?;
        // A key of an unknown kind must not spoil the others.
        let usable = |key| {
            let jwk = serde_json::from_value(key).ok()?;
            DecodingKey::from_jwk(&jwk).ok().map(|key| (jwk, key))
        };
        let keys = keys.into_iter().filter_map(usable).collect();
        Ok(KeySet { source: self, keys, endpoints, fetched: Instant::now() })
    }
}
