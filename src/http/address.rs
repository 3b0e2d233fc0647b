//! The names by which the server may be reached. Checking them keeps other sites' pages out.

use std::net::{IpAddr, SocketAddr};

use axum::http::header::ORIGIN;
use axum::http::uri::Authority;
use axum::http::{HeaderMap, HeaderValue};

use super::refusal::Refusal;
use crate::config::HttpRules;
use crate::listen;

pub const MCP_PATH: &str = "/mcp";
pub const PAGE_PATH: &str = "/page/";
pub const METADATA_PATH: &str = "/.well-known/oauth-protected-resource";

#[derive(Clone, Copy)]
pub struct Address {
    bound: SocketAddr,
}

impl Address {
    pub fn new(bound: SocketAddr) -> Self {
        Self { bound }
    }

    /// What clients call this server. It never comes from a request.
    pub fn url(&self, rules: &HttpRules) -> String {
        match &rules.url {
            Some(url) => url.written.clone(),
            None => format!("http://{}{MCP_PATH}", self.bound),
        }
    }

    /// The page's URL, beside [`Self::url`], as its origin and its path. A proxy may add to the path.
    pub fn page(&self, rules: &HttpRules) -> (String, String) {
        let Some(url) = rules.url.as_ref().map(|url| &url.parsed) else {
            return (format!("http://{}", self.bound), PAGE_PATH.to_owned());
        };
        let prefix = url.path().trim_end_matches('/').trim_end_matches(MCP_PATH);
        (url.origin().ascii_serialization(), format!("{prefix}{PAGE_PATH}"))
    }

    /// Where RFC 9728 puts the metadata of [`Self::url`].
    pub fn metadata_url(&self, rules: &HttpRules) -> String {
        let Some(url) = rules.url.as_ref().map(|url| &url.parsed) else {
            return format!("http://{}{METADATA_PATH}{MCP_PATH}", self.bound);
        };
        let (origin, path) = (url.origin().ascii_serialization(), url.path().trim_end_matches('/'));
        format!("{origin}{METADATA_PATH}{path}")
    }

    pub fn check(&self, headers: &HeaderMap, rules: &HttpRules) -> Result<(), Refusal> {
        let host = listen::host(headers);
        let host = host.filter(|host| self.is_own(host.host(), rules)).ok_or(Refusal::Host)?;
        match headers.get_all(ORIGIN).iter().all(|origin| is_welcome(origin, &host, rules)) {
            true => Ok(()),
            false => Err(Refusal::Origin),
        }
    }

    /// Whether a form was sent from this server's own page. A listed origin is not enough.
    pub fn is_own_form(headers: &HeaderMap, rules: &HttpRules) -> bool {
        let (origin, host) = (headers.get(ORIGIN), listen::host(headers));
        origin.zip(host).is_some_and(|(origin, host)| *origin == own_origin(&host, rules))
    }

    fn is_own(&self, host: &str, rules: &HttpRules) -> bool {
        let public = rules.url.as_ref().and_then(|url| url.parsed.host_str());
        let bound = self.bound.ip();
        // Only a name can be made to point here by someone else.
        let is_own_number = |ip: IpAddr| ip.is_loopback() || ip == bound || bound.is_unspecified();
        public.into_iter().chain(["localhost"]).any(|name| name.eq_ignore_ascii_case(host))
            || host.trim_matches(['[', ']']).parse().is_ok_and(is_own_number)
    }
}

fn own_origin(host: &Authority, rules: &HttpRules) -> String {
    match &rules.url {
        Some(url) => url.parsed.origin().ascii_serialization(),
        None => format!("http://{host}"),
    }
}

fn is_welcome(origin: &HeaderValue, host: &Authority, rules: &HttpRules) -> bool {
    let own = own_origin(host, rules);
    let mut welcome = rules.origins.iter().chain([&own]).map(|name| name.trim_end_matches('/'));
    welcome.any(|name| name.as_bytes().eq_ignore_ascii_case(origin.as_bytes()))
}
