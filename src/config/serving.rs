//! The `[http]` and `[oauth]` tables.

use std::num::{NonZeroU16, NonZeroU32, NonZeroUsize};
use std::time::Duration;

use serde::Deserialize;
use url::{Host, Url};

#[derive(Debug, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub(crate) struct HttpRules {
    /// Where clients reach `/mcp`, when that is through a proxy.
    pub url: Option<SecureUrl>,
    /// Accepted in `Origin`, besides the server's own.
    pub origins: Vec<String>,
    pub requests_per_second: NonZeroU32,
    pub burst: NonZeroU32,
    pub requests_per_member: NonZeroUsize,
    pub requests_per_tenant: NonZeroUsize,
    pub streams_per_member: NonZeroUsize,
    pub streams_per_tenant: NonZeroUsize,
    pub sessions_per_member: NonZeroUsize,
    pub subscriptions: NonZeroUsize,
    pub body_bytes: NonZeroUsize,
    pub connections: NonZeroU32,
    timeout_seconds: NonZeroU16,
}

#[derive(Debug, Deserialize)]
#[serde(deny_unknown_fields)]
pub(crate) struct OAuthRules {
    pub issuer: SecureUrl,
    /// By default the server's URL.
    pub audience: Option<Audiences>,
    /// By default as the issuer's metadata says.
    pub jwks_uri: Option<SecureUrl>,
    /// By default `sub`.
    pub user_claim: Option<String>,
    pub tenant_claim: Option<String>,
    pub groups_claim: Option<String>,
    #[serde(default)]
    pub scopes: Vec<Scope>,
    /// The page's own client at the provider. Without one, people paste a token there.
    pub client_id: Option<String>,
    /// What the page asks for besides `openid`. By default `profile` and `email`.
    client_scopes: Option<Vec<Scope>>,
}

#[derive(Debug, Deserialize)]
#[serde(untagged, expecting = "write `audience` as a string, or as a list of strings")]
pub(crate) enum Audiences {
    One(String),
    Several(Vec<String>),
}

/// An `https` URL, or an `http` one that stays on this machine.
#[derive(Clone, Debug, PartialEq, Deserialize)]
#[serde(try_from = "String")]
pub(crate) struct SecureUrl {
    /// Tokens name their issuer and audience letter for letter.
    pub written: String,
    pub parsed: Url,
}

/// A word that can stand in a challenge as it is.
#[derive(Debug, Deserialize)]
#[serde(try_from = "String")]
pub(crate) struct Scope(String);

impl Default for HttpRules {
    fn default() -> Self {
        Self {
            url: None,
            origins: Vec::new(),
            requests_per_second: const { NonZeroU32::new(200).unwrap() },
            burst: const { NonZeroU32::new(1000).unwrap() },
            requests_per_member: const { NonZeroUsize::new(64).unwrap() },
            requests_per_tenant: const { NonZeroUsize::new(128).unwrap() },
            streams_per_member: const { NonZeroUsize::new(64).unwrap() },
            streams_per_tenant: const { NonZeroUsize::new(1024).unwrap() },
            sessions_per_member: const { NonZeroUsize::new(64).unwrap() },
            subscriptions: const { NonZeroUsize::new(1000).unwrap() },
            body_bytes: const { NonZeroUsize::new(1 << 20).unwrap() },
            connections: const { NonZeroU32::new(4096).unwrap() },
            timeout_seconds: const { NonZeroU16::new(30).unwrap() },
        }
    }
}

impl HttpRules {
    /// How long a client may keep the server waiting.
    pub fn timeout(&self) -> Duration {
        Duration::from_secs(self.timeout_seconds.get().into())
    }
}

impl OAuthRules {
    /// An access token must be for one of these.
    pub fn audiences<'a>(&'a self, server_url: &'a str) -> Vec<&'a str> {
        match &self.audience {
            None => vec![server_url],
            Some(Audiences::One(audience)) => vec![audience],
            Some(Audiences::Several(audiences)) => audiences.iter().map(String::as_str).collect(),
        }
    }

    pub fn scopes(&self) -> Vec<&str> {
        self.scopes.iter().map(|scope| scope.0.as_str()).collect()
    }

    /// With the page's client ID, if people sign in to it at the provider.
    pub fn with_client(&self) -> Option<(&Self, &str)> {
        Some((self, self.client_id.as_deref()?))
    }

    pub fn client_scopes(&self) -> Vec<&str> {
        let chosen =
            self.client_scopes.as_ref().map(|scopes| scopes.iter().map(|it| it.0.as_str()));
        let mut scopes = chosen.map_or_else(|| vec!["profile", "email"], Iterator::collect);
        scopes.retain(|scope| *scope != "openid");
        scopes.insert(0, "openid");
        scopes
    }
}

impl SecureUrl {
    pub fn is_loopback(&self) -> bool {
        match self.parsed.host() {
            Some(Host::Domain(name)) => name == "localhost",
            Some(Host::Ipv4(address)) => address.is_loopback(),
            Some(Host::Ipv6(address)) => address.is_loopback(),
            None => false,
        }
    }
}

impl TryFrom<String> for SecureUrl {
    type Error = String;

    fn try_from(written: String) -> Result<Self, String> {
        let parsed = Url::parse(&written)
            .map_err(|error| format!("{written:?} is no URL ({error}). Start it with https://"))?;
        let url = Self { written, parsed };
        match url.parsed.scheme() {
            "https" => Ok(url),
            "http" if url.is_loopback() => Ok(url),
            _ => Err(format!("{:?} would be reached unencrypted. Use https://", url.written)),
        }
    }
}

impl TryFrom<String> for Scope {
    type Error = String;

    fn try_from(word: String) -> Result<Self, String> {
        let is_plain = |byte: u8| byte.is_ascii_graphic() && !b"\"\\".contains(&byte);
        match !word.is_empty() && word.bytes().all(is_plain) {
            true => Ok(Self(word)),
            false => Err(format!("{word:?} is no scope. List each as one word of ASCII")),
        }
    }
}
