//! An OAuth resource server: its metadata, and the check of an identity provider's tokens.

use jsonwebtoken::errors::{Error, ErrorKind};
use jsonwebtoken::{AlgorithmFamily, Validation};
use serde::Serialize;

use super::claims::Claims;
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

/// Checks a token's signature, issuer and times, and that it is for one of the audiences.
pub async fn verify(
    token: &str,
    audiences: &[&str],
    rules: &OAuthRules,
    keys: &Keys,
) -> Result<Claims, Refusal> {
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
    validation.set_audience(audiences);
    (validation.validate_nbf, validation.leeway) = (true, LEEWAY_SECONDS);
    let check = |key| jsonwebtoken::decode(token, key, &validation).map_err(explain);
    // Several keys fit a token that names none.
    let signed =
        keys.iter().map(check).find(|outcome| !matches!(outcome, Err(e) if *e == NOT_GENUINE));
    Ok(Claims::new(signed.ok_or(NOT_GENUINE)??))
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
