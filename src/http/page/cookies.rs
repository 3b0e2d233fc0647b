//! The page's cookies. The browser keeps all that there is of a sign-in, so any replica can check it.

use axum::http::header::{COOKIE, SET_COOKIE};
use axum::http::{HeaderMap, HeaderValue};
use axum::response::{IntoResponseParts, ResponseParts};

use crate::secret;

/// Browsers keep 4,096 bytes a cookie, and a token with 200 groups is longer.
const PART_BYTES: usize = 3800;
const PARTS: usize = 4;
pub const MAX_TOKEN_BYTES: usize = PARTS * PART_BYTES;
const SIGN_IN_PREFIX: &str = "s";
const SIGN_IN_SECONDS: u32 = 15 * 60;
/// For all sign-ins under way. A proxy shuts out a browser whose cookies grow too long.
const SIGN_INS_BYTES: usize = 8000;
const SIGNED_OUT: &str = "out";
/// The longest that browsers allow, since the provider's own session may last for months.
const SIGNED_OUT_SECONDS: u32 = 400 * 24 * 60 * 60;

/// Those of a request. As part of a response, it makes the changes.
pub struct Cookies {
    prefix: String,
    attributes: &'static str,
    received: Vec<(String, String)>,
    changes: Vec<String>,
}

impl Cookies {
    pub fn new(headers: &HeaderMap, page_url: &str) -> Self {
        // `Lax`, since people come by links from their assistants. `__Host-` keeps subdomains out.
        let (scope, attributes) = match page_url.starts_with("https:") {
            true => ("__Host-", "Path=/; HttpOnly; SameSite=Lax; Secure"),
            false => ("", "Path=/; HttpOnly; SameSite=Lax"),
        };
        // Servers that share a host share its cookies.
        let prefix = format!("{scope}pressmark-{}-", &secret::digest(page_url).to_hex()[..8]);
        let lines = headers.get_all(COOKIE).iter();
        let pairs = lines.flat_map(|line| line.as_bytes().split(|&byte| byte == b';'));
        let own = pairs.filter_map(|pair| {
            str::from_utf8(pair).ok()?.trim().strip_prefix(&prefix)?.split_once('=')
        });
        let received = own.map(|(name, value)| (name.to_owned(), value.to_owned())).collect();
        Self { prefix, attributes, received, changes: Vec::new() }
    }

    pub fn token(&self) -> Option<String> {
        let token: String = (0..PARTS).map_while(|part| self.get(&part.to_string())).collect();
        Some(token).filter(|token| !token.is_empty())
    }

    /// For a token that has been verified, and so is ASCII.
    pub fn sign_in(&mut self, token: &str) {
        self.set_token(token);
        self.remove(SIGNED_OUT);
    }

    pub fn sign_out(&mut self) {
        self.set_token("");
        self.set(SIGNED_OUT, "1", Some(SIGNED_OUT_SECONDS));
    }

    /// Whether someone has signed out in this browser, and nobody has signed in since.
    pub fn has_signed_out(&self) -> bool {
        self.get(SIGNED_OUT).is_some()
    }

    fn set_token(&mut self, token: &str) {
        for part in 0..PARTS {
            let rest = token.get(part * PART_BYTES..).unwrap_or_default();
            let value = rest.get(..PART_BYTES).unwrap_or(rest);
            self.set(&part.to_string(), value, value.is_empty().then_some(0));
        }
    }

    /// Each sign-in under way has a cookie of its own, since several tabs may start one. The
    /// oldest, which browsers send first, make room.
    pub fn start_sign_in(&mut self, state: &str, value: &str) {
        let name = format!("{SIGN_IN_PREFIX}{state}");
        let size = |name: &str, value: &str| self.prefix.len() + name.len() + value.len();
        let mut bytes = size(&name, value);
        let earlier = self.received.iter().filter(|(name, _)| name.starts_with(SIGN_IN_PREFIX));
        let surplus = earlier.rev().filter_map(|(name, value)| {
            bytes += size(name, value);
            (bytes > SIGN_INS_BYTES).then(|| name.clone())
        });
        for name in surplus.collect::<Vec<_>>() {
            self.remove(&name);
        }
        self.set(&name, value, Some(SIGN_IN_SECONDS));
    }

    pub fn finish_sign_in(&mut self, state: &str) -> Option<String> {
        let name = format!("{SIGN_IN_PREFIX}{state}");
        let value = self.get(&name)?.to_owned();
        self.remove(&name);
        Some(value)
    }

    fn get(&self, name: &str) -> Option<&str> {
        self.received.iter().find(|(other, _)| other == name).map(|(_, value)| value.as_str())
    }

    fn remove(&mut self, name: &str) {
        self.set(name, "", Some(0));
    }

    /// Without `seconds`, it lasts until the browser closes.
    fn set(&mut self, name: &str, value: &str, seconds: Option<u32>) {
        let age = seconds.map(|seconds| format!("; Max-Age={seconds}")).unwrap_or_default();
        self.changes.push(format!("{}{name}={value}; {}{age}", self.prefix, self.attributes));
    }
}

impl IntoResponseParts for Cookies {
    type Error = std::convert::Infallible;

    fn into_response_parts(self, mut parts: ResponseParts) -> Result<ResponseParts, Self::Error> {
        for change in self.changes.into_iter().flat_map(HeaderValue::try_from) {
            parts.headers_mut().append(SET_COOKIE, change);
        }
        Ok(parts)
    }
}
