//! What every request to the page starts from, once its `Host` and `Origin` have passed.

use std::sync::Arc;

use axum::extract::FromRequestParts;
use axum::http::Method;
use axum::http::request::Parts;
use axum::response::{IntoResponse, Response};

use super::cookies::Cookies;
use super::screens;
use crate::config::{OAuthRules, Rules};
use crate::http::address::Address;
use crate::http::gate::Gate;
use crate::http::identity::Denial;
use crate::http::refusal::Refusal;
use crate::web::Addresses;

pub struct Arrival {
    pub gate: Arc<Gate>,
    pub rules: Arc<Rules>,
    /// The page's public address, with a closing slash.
    pub url: String,
    /// Without an origin, so that they work under each of the server's names.
    pub addresses: Addresses,
    pub cookies: Cookies,
}

impl FromRequestParts<Arc<Gate>> for Arrival {
    type Rejection = Response;

    async fn from_request_parts(head: &mut Parts, gate: &Arc<Gate>) -> Result<Self, Response> {
        let rules = gate.identities.rules().await.map_err(Refusal::into_response)?;
        let is_form = ![Method::GET, Method::HEAD].contains(&head.method);
        let checked = match is_form && !Address::is_own_form(&head.headers, &rules.http) {
            true => Err(Refusal::ForeignForm),
            false => gate.address.check(&head.headers, &rules.http),
        };
        if let Err(denial) = checked.map_err(Denial::from) {
            gate.recorder.audit.denied(&denial);
            return Err(denial.refusal.into_response());
        }
        let (origin, path) = gate.address.page(&rules.http);
        let url = origin + &path;
        let cookies = Cookies::new(&head.headers, &url);
        Ok(Self { gate: gate.clone(), rules, url, addresses: Addresses::below(path), cookies })
    }
}

impl Arrival {
    /// With the page's client ID, if people sign in at the identity provider.
    pub fn provider(&self) -> Option<(&OAuthRules, &str)> {
        self.rules.oauth.as_ref()?.with_client()
    }

    pub fn ask_to_sign_in(&self, next: &str) -> Response {
        match self.provider() {
            Some(_) => screens::to_provider(&self.addresses, next),
            None => screens::token_form(&self.addresses, next, None),
        }
    }

    pub fn refuse(&self, denial: &Denial) -> Response {
        self.gate.recorder.audit.denied(denial);
        screens::refused(&self.addresses, &denial.refusal)
    }
}
