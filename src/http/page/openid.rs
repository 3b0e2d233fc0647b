//! Signing in at the identity provider: OpenID Connect's code flow, with PKCE (RFC 7636).

use oauth2::basic::{
    BasicErrorResponse, BasicRevocationErrorResponse, BasicTokenIntrospectionResponse,
    BasicTokenType,
};
use oauth2::{
    AuthType, AuthUrl, AuthorizationCode, ClientId, ClientSecret, CsrfToken, EndpointNotSet,
    EndpointSet, ExtraTokenFields, PkceCodeChallenge, PkceCodeVerifier, RedirectUrl,
    RequestTokenError, Scope, StandardRevocableToken, StandardTokenResponse, TokenUrl,
};
use serde::{Deserialize, Serialize};
use url::Url;

use crate::config::SecureUrl;
use crate::http::provider::{self, Endpoints};
use crate::http::refusal::Refusal;
use crate::secret;
use crate::text::{Inert, clip};

/// Unlike the rules, which are often in git, the environment can keep a secret.
const SECRET_VARIABLE: &str = "PRESSMARK_CLIENT_SECRET";

/// It has an endpoint for signing in and one for tokens, or so far neither.
type CodeFlow<Endpoint> = oauth2::Client<
    BasicErrorResponse,
    StandardTokenResponse<OpenIdFields, BasicTokenType>,
    BasicTokenIntrospectionResponse,
    StandardRevocableToken,
    BasicRevocationErrorResponse,
    Endpoint,
    EndpointNotSet,
    EndpointNotSet,
    EndpointNotSet,
    Endpoint,
>;

#[derive(Debug, Deserialize, Serialize)]
struct OpenIdFields {
    id_token: String,
}

impl ExtraTokenFields for OpenIdFields {}

pub struct Client {
    flow: CodeFlow<EndpointSet>,
    token_endpoint: SecureUrl,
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

impl Client {
    pub fn new(id: &str, endpoints: Endpoints, callback: Url) -> Self {
        let authentication = match endpoints.takes_basic_authentication() {
            true => AuthType::BasicAuth,
            false => AuthType::RequestBody,
        };
        let Endpoints { authorization_endpoint, token_endpoint, .. } = endpoints;
        let mut flow = CodeFlow::<EndpointNotSet>::new(ClientId::new(id.to_owned()))
            .set_auth_uri(AuthUrl::from_url(authorization_endpoint.parsed))
            .set_token_uri(TokenUrl::from_url(token_endpoint.parsed.clone()))
            .set_redirect_uri(RedirectUrl::from_url(callback))
            .set_auth_type(authentication);
        if let Some(secret) = std::env::var(SECRET_VARIABLE).ok().filter(|it| !it.is_empty()) {
            flow = flow.set_client_secret(ClientSecret::new(secret));
        }
        Self { flow, token_endpoint }
    }

    /// With `must_log_in`, the provider may not rely on its own session with the browser.
    pub fn begin(&self, scopes: &[&str], must_log_in: bool) -> Attempt {
        let (challenge, verifier) = PkceCodeChallenge::new_random_sha256();
        let mut request = self
            .flow
            .authorize_url(CsrfToken::new_random)
            .add_scopes(scopes.iter().map(|&scope| Scope::new(scope.to_owned())))
            .add_extra_param("nonce", nonce(verifier.secret()))
            .set_pkce_challenge(challenge);
        if must_log_in {
            request = request.add_extra_param("prompt", "login");
        }
        let (url, state) = request.url();
        Attempt { url, state: state.into_secret(), verifier: verifier.into_secret() }
    }

    /// Exchanges the code for an ID token, which is yet to be verified. It blocks.
    pub fn redeem(&self, code: String, verifier: String) -> Result<String, Refusal> {
        let answer = self
            .flow
            .exchange_code(AuthorizationCode::new(code))
            .set_pkce_verifier(PkceCodeVerifier::new(verifier))
            .request(&|request| provider::send(&self.token_endpoint, request));
        match answer {
            Ok(answer) => Ok(answer.extra_fields().id_token.clone()),
            Err(RequestTokenError::Request(error)) => {
                tracing::warn!("a sign-in failed: {}: {error}", self.token_endpoint.written);
                Err(Refusal::ProviderDown)
            }
            Err(RequestTokenError::Parse(error, _)) => {
                Err(not_accepted(&format!("the provider's answer cannot be used: {error}")))
            }
            Err(error) => Err(not_accepted(&error.to_string())),
        }
    }
}

/// Ties the ID token to the browser that holds the verifier.
pub fn nonce(verifier: &str) -> String {
    secret::digest(verifier).to_string()
}

/// The cause goes to the operator alone.
pub fn not_accepted(cause: &str) -> Refusal {
    tracing::warn!(
        "a sign-in failed: {}. Check `client_id`, {SECRET_VARIABLE} and the client's redirect \
         address at the identity provider",
        Inert::line(clip(cause, 300))
    );
    Refusal::SignIn("was not accepted by the identity provider")
}
