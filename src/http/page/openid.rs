//! Signing in at the identity provider: OpenID Connect's code flow, with PKCE (RFC 7636).

use ring::digest::{SHA256, digest};
use serde::Deserialize;
use url::Url;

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

    pub fn begin(&self, scopes: &[&str]) -> Result<Attempt, Refusal> {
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
        let fields = [
            ("grant_type", "authorization_code"),
            ("code", code),
            ("code_verifier", verifier),
            ("redirect_uri", self.callback.as_str()),
            ("client_id", &self.id),
        ];
        let fields = fields.into_iter().chain(secret.as_deref().map(|it| ("client_secret", it)));
        let url = &self.endpoints.token_endpoint;
        let request = provider::client_for(url).post(url.parsed.as_str());
        let response = request.config().http_status_as_error(false).build().send_form(fields)?;
        response.into_body().into_with_config().limit(MAX_ANSWER_BYTES).read_json()
    }
}

/// Ties the ID token to the browser that holds the verifier.
pub fn nonce(verifier: &str) -> String {
    secret::digest(verifier).to_string()
}

/// The verifier's SHA-256, in base64url without padding.
fn challenge(verifier: &str) -> String {
    const DIGITS: &[u8; 64] = b"ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789-_";
    let hash = digest(&SHA256, verifier.as_bytes());
    let digit = |bit: usize| {
        let byte = |at| hash.as_ref().get(at).copied().unwrap_or(0);
        let pair = u16::from_be_bytes([byte(bit / 8), byte(bit / 8 + 1)]);
        char::from(DIGITS[usize::from(pair >> (10 - bit % 8)) % 64])
    };
    (0..256).step_by(6).map(digit).collect()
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
