//! Asking the identity provider. Every call blocks.

use std::time::Duration;

use serde::Deserialize;
use serde::de::DeserializeOwned;
use ureq::Agent;
use ureq::http::{Request, Response};

use crate::config::SecureUrl;
use crate::net;

const TIMEOUT: Duration = Duration::from_secs(5);
const MAX_ANSWER_BYTES: u64 = 1 << 20;

/// Where people sign in, and where the code that they bring back is redeemed.
#[derive(Clone, Deserialize)]
pub struct Endpoints {
    pub authorization_endpoint: SecureUrl,
    pub token_endpoint: SecureUrl,
    token_endpoint_auth_methods_supported: Option<Vec<String>>,
}

impl Endpoints {
    /// It is the default, of providers and of the clients that are registered with them.
    pub fn takes_basic_authentication(&self) -> bool {
        let listed = self.token_endpoint_auth_methods_supported.as_ref();
        listed.is_none_or(|methods| methods.iter().any(|it| it == "client_secret_basic"))
    }
}

/// The address of its keys, and its endpoints: by OpenID Connect Discovery, else by RFC 8414.
pub fn discover(issuer: &SecureUrl) -> Result<(SecureUrl, Option<Endpoints>), String> {
    #[derive(Deserialize)]
    struct Metadata {
        issuer: String,
        jwks_uri: SecureUrl,
        #[serde(flatten)]
        endpoints: Option<Endpoints>,
    }
    let origin = issuer.parsed.origin().ascii_serialization();
    let path = issuer.parsed.path().trim_end_matches('/');
    let ask = |url: String| get::<Metadata>(&url.try_into()?);
    let Metadata { issuer: own_name, jwks_uri, endpoints } =
        ask(format!("{origin}{path}/.well-known/openid-configuration")).or_else(|cause| {
            ask(format!("{origin}/.well-known/oauth-authorization-server{path}"))
                .map_err(|other| format!("{cause}; {other}"))
        })?;
    if own_name != issuer.written {
        return Err(format!("it calls itself {own_name}, which `issuer` must match exactly"));
    }
    let called = [Some(&jwks_uri), endpoints.as_ref().map(|it| &it.token_endpoint)];
    let local = called.into_iter().flatten().find(|url| url.is_loopback());
    if let Some(url) = local.filter(|_| !issuer.is_loopback()) {
        return Err(format!("it names an address on this machine, {}", url.written));
    }
    Ok((jwks_uri, endpoints))
}

pub fn get<T: DeserializeOwned>(url: &SecureUrl) -> Result<T, String> {
    let response = client_for(url).get(url.parsed.as_str()).call();
    response
        .and_then(|response| {
            response.into_body().into_with_config().limit(MAX_ANSWER_BYTES).read_json()
        })
        .map_err(|error| format!("{}: {error}", url.written))
}

/// A refusal is an answer too, which says why. A provider that is at fault gives an error.
pub fn send(url: &SecureUrl, request: Request<Vec<u8>>) -> Result<Response<Vec<u8>>, ureq::Error> {
    let client = client_for(url);
    let request = client.configure_request(request).http_status_as_error(false).build();
    let (head, body) = client.run(request)?.into_parts();
    if head.status.is_server_error() {
        return Err(ureq::Error::StatusCode(head.status.as_u16()));
    }
    let body = body.into_with_config().limit(MAX_ANSWER_BYTES).read_to_vec()?;
    Ok(Response::from_parts(head, body))
}

fn client_for(url: &SecureUrl) -> Agent {
    // A redirect could lead to an unencrypted address.
    let client = net::client().timeout_global(Some(TIMEOUT)).max_redirects(0);
    let client = if url.is_loopback() { client.proxy(None) } else { client };
    client.build().new_agent()
}
