//! Why a request did not reach the protocol. No message holds anything that the caller sent.

use std::time::Duration;

use axum::http::header::{RETRY_AFTER, WWW_AUTHENTICATE};
use axum::http::{HeaderName, HeaderValue, StatusCode};
use axum::response::{IntoResponse, Response};

#[derive(Debug, PartialEq, thiserror::Error)]
pub enum Refusal {
    #[error("The server does not go by this Host. Its operator can set `url` under [http].")]
    Host,
    #[error("This Origin is not allowed. The operator can add it to `origins` under [http].")]
    Origin,
    #[error("A token is needed. Send it as `Authorization: Bearer TOKEN`.")]
    NoToken,
    #[error("The token {0}. Get a new one.")]
    BadToken(&'static str),
    #[error("The token lacks a scope. Get one with the scopes that the challenge names.")]
    Scope,
    #[error(
        "The token names no member. Ask the server's operator to add you to `members`, or one of \
         your groups to `admit`."
    )]
    NoMember,
    #[error(
        "The rules admit you to several tenants, and the token chooses none. Ask the server's \
         operator to admit you to only one, or to have `tenant_claim` choose."
    )]
    SeveralTenants,
    #[error(
        "The rules `admit` groups, but do not say where a token lists them. Ask the server's \
         operator to set `groups_claim` under [oauth], or to add you to `members`."
    )]
    NoGroupsClaim,
    #[error(
        "The token has no list of names in the claim that `groups_claim` chooses. Ask the server's \
         operator to correct that setting, or to have the identity provider send your groups."
    )]
    NoGroups,
    #[error(
        "You are in too many groups for the identity provider to list them in a token. Ask its \
         administrator to send only the groups that are assigned to this application."
    )]
    TooManyGroups,
    #[error("This form was not sent from this server's own page. Open the page, and try again.")]
    ForeignForm,
    #[error("The sign-in {0}. Sign in again, or ask the server's operator to read its log.")]
    SignIn(&'static str),
    #[error("The request is over {0} bytes. Send less.")]
    TooLarge(usize),
    #[error("The request is too large to be kept open. Send fewer capabilities or subscriptions.")]
    TooHeavy,
    #[error("The request's body did not arrive whole and in time. Send it again.")]
    Incomplete,
    #[error("The limit `{limit}` is reached. Try again shortly.")]
    Limit { limit: &'static str, wait: Duration },
    #[error(
        "The identity provider cannot be reached. Try again shortly, or ask the server's operator \
         to read its log."
    )]
    ProviderDown,
    #[error("The server cannot answer just now. Try again, or ask its operator to read its log.")]
    Unavailable,
}

impl Refusal {
    pub fn status(&self) -> StatusCode {
        match self {
            Self::NoToken | Self::BadToken(_) => StatusCode::UNAUTHORIZED,
            Self::Host | Self::Origin | Self::Scope | Self::ForeignForm => StatusCode::FORBIDDEN,
            Self::NoMember | Self::NoGroups | Self::TooManyGroups => StatusCode::FORBIDDEN,
            Self::SeveralTenants | Self::NoGroupsClaim => StatusCode::FORBIDDEN,
            Self::TooLarge(_) | Self::TooHeavy => StatusCode::PAYLOAD_TOO_LARGE,
            Self::SignIn(_) => StatusCode::BAD_REQUEST,
            Self::Incomplete => StatusCode::REQUEST_TIMEOUT,
            Self::Limit { .. } => StatusCode::TOO_MANY_REQUESTS,
            Self::ProviderDown | Self::Unavailable => StatusCode::SERVICE_UNAVAILABLE,
        }
    }

    /// The header, if waiting helps.
    pub fn retry_after(&self) -> Option<[(HeaderName, u64); 1]> {
        let Self::Limit { wait, .. } = self else { return None };
        Some([(RETRY_AFTER, wait.as_secs() + 1)])
    }

    /// The answer, with a `WWW-Authenticate` header if another token would help. `metadata` is a URL.
    pub fn challenging(self, metadata: Option<&str>, scopes: &[&str]) -> Response {
        let challenge = self.challenge(metadata, scopes);
        (challenge.map(|challenge| [(WWW_AUTHENTICATE, challenge)]), self).into_response()
    }

    fn challenge(&self, metadata: Option<&str>, scopes: &[&str]) -> Option<HeaderValue> {
        let error = match self {
            Self::NoToken => None,
            Self::BadToken(_) => Some("invalid_token"),
            Self::Scope => Some("insufficient_scope"),
            _ => return None,
        };
        let scopes = scopes.join(" ");
        let parameters = [
            ("realm", Some("pressmark")),
            ("error", error),
            ("resource_metadata", metadata),
            ("scope", Some(scopes.as_str()).filter(|scopes| !scopes.is_empty())),
        ];
        let parameters: Vec<_> = parameters
            .into_iter()
            .filter_map(|(name, value)| Some(format!("{name}=\"{}\"", value?)))
            .collect();
        format!("Bearer {}", parameters.join(", ")).try_into().ok()
    }
}

/// The cause names the server's files, so it goes to the operator alone.
impl From<crate::Error> for Refusal {
    fn from(error: crate::Error) -> Self {
        tracing::error!("{error}");
        Self::Unavailable
    }
}

impl IntoResponse for Refusal {
    fn into_response(self) -> Response {
        (self.status(), self.retry_after(), format!("{self}\n")).into_response()
    }
}
