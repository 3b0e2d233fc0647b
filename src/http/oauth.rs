//! An OAuth resource server: its metadata, and the check of an identity provider's tokens.

use jsonwebtoken::errors::{Error, ErrorKind};
use jsonwebtoken::{AlgorithmFamily, Validation};
use serde::Serialize;
use serde_json::Value;

use super::keys::Keys;
use super::refusal::Refusal;
use super::signature;
use crate::config::OAuthRules;

/// How far the provider's clock may be from this one.
const LEEWAY_SECONDS: u64 = 5;
const NOT_GENUINE: Refusal = Refusal::BadToken("is not signed by the identity provider");

/// RFC 9728.
#[derive(Serialize)]
pub struct Metadata<'a> {
    resource: &'a str,
    authorization_servers: [&'a str; 1],
    bearer_methods_supported: [&'a str; 1],
    #[serde(skip_serializing_if = "Vec::is_empty")]
    scopes_supported: Vec<&'a str>,
}

/// All that is taken from a token. A role never is.
pub struct VerifiedToken {
    pub user: String,
    pub tenant: Option<String>,
    pub has_scopes: bool,
}

impl<'a> Metadata<'a> {
    pub fn of(resource: &'a str, rules: &'a OAuthRules) -> Self {
        Self {
            resource,
            authorization_servers: [&rules.issuer.written],
            bearer_methods_supported: ["header"],
            scopes_supported: rules.scopes(),
        }
    }
}

pub async fn verify(
    token: &str,
    rules: &OAuthRules,
    resource: &str,
    keys: &Keys,
) -> Result<VerifiedToken, Refusal> {
    signature::install();
    let header = jsonwebtoken::decode_header(token)
        .map_err(|_| Refusal::BadToken("is no JWT with a supported algorithm"))?;
    // With a shared secret, whoever knows the published key could sign.
    if header.alg.family() == AlgorithmFamily::Hmac {
        return Err(NOT_GENUINE);
    }
    let keys = keys.find(&header, rules).await?;
    let mut validation = Validation::new(header.alg);
    validation.set_required_spec_claims(&["exp", "iss", "aud"]);
    validation.set_issuer(&[&rules.issuer.written]);
    validation.set_audience(&[rules.audience.as_deref().unwrap_or(resource)]);
    (validation.validate_nbf, validation.leeway) = (true, LEEWAY_SECONDS);
    // The operator chooses the claims, so they have no fixed shape.
    let check = |key| jsonwebtoken::decode::<Value>(token, key, &validation).map_err(explain);
    // Several keys fit a token that names none.
    let signed =
        keys.iter().map(check).find(|outcome| outcome.as_ref().err() != Some(&NOT_GENUINE));
    VerifiedToken::of(&signed.ok_or(NOT_GENUINE)??.claims, rules)
}

impl VerifiedToken {
    fn of(claims: &Value, rules: &OAuthRules) -> Result<Self, Refusal> {
        let user_claim = rules.user_claim.as_deref().unwrap_or("sub");
        let user = claims[user_claim].as_str().ok_or(Refusal::BadToken("names no user"))?;
        // Some providers let people type any address.
        let is_unverified =
            claims["email_verified"] == false || claims["email_verified"] == "false";
        if user_claim == "email" && is_unverified {
            return Err(Refusal::BadToken("has an email address that is not verified"));
        }
        let tenant = match rules.tenant_claim.as_ref().map(|claim| &claims[claim]) {
            None | Some(Value::Null) => None,
            Some(Value::String(tenant)) => Some(tenant.clone()),
            Some(_) => return Err(Refusal::BadToken("has a tenant that is not a string")),
        };
        let granted = [words(&claims["scope"]), words(&claims["scp"])].concat();
        let has_scopes = rules.scopes().iter().all(|scope| granted.contains(scope));
        Ok(Self { user: user.to_owned(), tenant, has_scopes })
    }
}

/// Providers write scopes as one string or as a list.
fn words(claim: &Value) -> Vec<&str> {
    match claim {
        Value::String(text) => text.split(' ').collect(),
        Value::Array(items) => items.iter().filter_map(Value::as_str).collect(),
        _ => Vec::new(),
    }
}

fn explain(error: Error) -> Refusal {
    Refusal::BadToken(match error.kind() {
        ErrorKind::ExpiredSignature => "has expired",
        ErrorKind::ImmatureSignature => "is not valid yet",
        ErrorKind::InvalidAudience => "is for another audience",
        ErrorKind::InvalidIssuer => "is from another issuer",
        ErrorKind::MissingRequiredClaim(_) => "lacks exp, iss or aud",
        _ => return NOT_GENUINE,
    })
}
