//! Signing in at the identity provider: OpenID Connect's code flow, with PKCE (RFC 7636).

use base64::prelude::{BASE64_STANDARD, BASE64_URL_SAFE_NO_PAD, Engine};
use ring::digest::{SHA256, digest};
use serde::Deserialize;
use url::{Url, form_urlencoded};

use crate::http::provider::{self, Endpoints, MAX_ANSWER_BYTES};
use crate::http::refusal::Refusal;
use crate::secret;
use crate::text::{Inert, clip};

/// Unlike the rules, which are often in git, the environment can keep a secret.
const SECRET_VARIABLE: &str = "PRESSMARK_CLIENT_SECRET";
pub const NOT_ACCEPTED: Refusal = Refusal::SignIn("was not accepted by the identity provider");

pub struct Client {
    id: String,
    endpoints: Endpoints,
    callback: Url,
}

/// A sign-in that has begun.
pub struct Attempt {
    /// Where to send the browser.
    pub url: Url,
    /// It comes back with the code.
    pub state: String,
    /// Only the browser keeps it, so nobody else can finish this sign-in.
    pub verifier: String,
}

#[derive(Default, Deserialize)]
#[serde(default)]
struct TokenAnswer {
    id_token: Option<String>,
    error: String,
    error_description: String,
}

impl Client {
    pub fn new(id: &str, endpoints: Endpoints, callback: Url) -> Self {
        Self { id: id.to_owned(), endpoints, callback }
    }

    /// With `must_log_in`, the provider may not rely on its own session with the browser.
    pub fn begin(&self, scopes: &[&str], must_log_in: bool) -> Result<Attempt, Refusal> {
        let random = || secret::generate().map_err(|_| Refusal::Unavailable);
        let (state, verifier) = (random()?, random()?);
        let mut url = self.endpoints.authorization_endpoint.parsed.clone();
        url.query_pairs_mut().extend_pairs([
            ("response_type", "code"),
            ("client_id", &self.id),
            ("redirect_uri", self.callback.as_str()),
            ("scope", &scopes.join(" ")),
            ("state", &state),
            ("nonce", &nonce(&verifier)),
            ("code_challenge", &challenge(&verifier)),
            ("code_challenge_method", "S256"),
        ]);
        url.query_pairs_mut().extend_pairs(must_log_in.then_some(("prompt", "login")));
        Ok(Attempt { url, state, verifier })
    }

    /// Exchanges the code for an ID token, which is yet to be verified. It blocks.
    pub fn redeem(&self, code: String, verifier: String) -> Result<String, Refusal> {
        let answer = self.post(&code, &verifier).map_err(|error| {
            report(&error.to_string());
            Refusal::ProviderDown
        })?;
        answer.id_token.ok_or_else(|| {
            report(&format!("no ID token came. {} {}", answer.error, answer.error_description));
            NOT_ACCEPTED
        })
    }

    fn post(&self, code: &str, verifier: &str) -> Result<TokenAnswer, ureq::Error> {
        let secret = std::env::var(SECRET_VARIABLE).ok().filter(|secret| !secret.is_empty());
        let mut fields = vec![
            ("grant_type", "authorization_code"),
            ("code", code),
            ("code_verifier", verifier),
            ("redirect_uri", self.callback.as_str()),
        ];
        let url = &self.endpoints.token_endpoint;
        let mut request = provider::client_for(url).post(url.parsed.as_str());
        match secret.as_deref() {
            Some(secret) if self.endpoints.takes_basic_authentication() => {
                request = request.header("authorization", basic_credentials(&self.id, secret));
            }
            Some(secret) => fields.extend([("client_id", &*self.id), ("client_secret", secret)]),
            None => fields.push(("client_id", &self.id)),
        }
        let response = request.config().http_status_as_error(false).build().send_form(fields)?;
        response.into_body().into_with_config().limit(MAX_ANSWER_BYTES).read_json()
    }
}

/// Ties the ID token to the browser that holds the verifier.
pub fn nonce(verifier: &str) -> String {
    secret::digest(verifier).to_string()
}

fn challenge(verifier: &str) -> String {
    BASE64_URL_SAFE_NO_PAD.encode(digest(&SHA256, verifier.as_bytes()))
}

/// RFC 6749, section 2.3.1.
fn basic_credentials(id: &str, secret: &str) -> String {
    let [id, secret] =
        [id, secret].map(|it| form_urlencoded::byte_serialize(it.as_bytes()).collect::<String>());
    format!("Basic {}", BASE64_STANDARD.encode(format!("{id}:{secret}")))
}

pub fn report(cause: &str) {
    tracing::warn!(
        "a sign-in failed: {}. Check `client_id`, {SECRET_VARIABLE} and the client's redirect \
         address at the identity provider",
        Inert::line(clip(cause, 300))
    );
}

#[cfg(test)]
mod tests {
    #[test]
    fn the_challenge_is_that_of_the_rfcs_example() {
        let challenge = super::challenge("dBjftJeZ4CVP-mB92K27uhbUJU1p1r_wW1gFWFOEjXk");
        assert_eq!(challenge, "E9Melhoa2OwvFrEMTJguCHaoeK1t8URWbuGJSstw-cM");
    }
}
