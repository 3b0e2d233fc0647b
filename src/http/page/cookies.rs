//! The page's cookies. The browser keeps all that there is of a sign-in, so any replica can check it.

use axum::http::header::{COOKIE, SET_COOKIE};
use axum::http::{HeaderMap, HeaderValue};
use axum::response::{IntoResponseParts, ResponseParts};

use crate::secret;

/// Browsers keep 4,096 bytes a cookie, and a token with 200 groups is longer.
const PART_BYTES: usize = 3800;
const PARTS: usize = 4;
pub const MAX_TOKEN_BYTES: usize = PARTS * PART_BYTES;
const SIGN_IN_SECONDS: u32 = 15 * 60;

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

    /// For a token that has been verified, and so is ASCII. An empty one signs out.
    pub fn set_token(&mut self, token: &str) {
        for part in 0..PARTS {
            let rest = token.get(part * PART_BYTES..).unwrap_or_default();
            let value = rest.get(..PART_BYTES).unwrap_or(rest);
            self.set(&part.to_string(), value, value.is_empty().then_some(0));
        }
    }

    /// Each sign-in under way has a cookie of its own, since several tabs may start one.
    pub fn start_sign_in(&mut self, state: &str, value: &str) {
        self.set(&format!("s{state}"), value, Some(SIGN_IN_SECONDS));
    }

    pub fn finish_sign_in(&mut self, state: &str) -> Option<String> {
        let name = format!("s{state}");
        let value = self.get(&name)?.to_owned();
        self.set(&name, "", Some(0));
        Some(value)
    }

    fn get(&self, name: &str) -> Option<&str> {
        self.received.iter().find(|(other, _)| other == name).map(|(_, value)| value.as_str())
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
