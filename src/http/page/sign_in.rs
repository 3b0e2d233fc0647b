//! Signing in, at the identity provider or with a pasted token, and signing out.

use axum::body::Body;
use axum::extract::RawQuery;
use axum::response::{IntoResponse, Redirect, Response};
use percent_encoding::{AsciiSet, CONTROLS, utf8_percent_encode};
use tokio::sync::Semaphore;
use url::{Url, form_urlencoded};

use super::arrival::Arrival;
use super::cookies::MAX_TOKEN_BYTES;
use super::openid::{self, Attempt, Client};
use super::screens;
use crate::http::gate;
use crate::http::identity::Denial;
use crate::http::refusal::Refusal;

/// A longer address would not fit in a cookie.
const MAX_NEXT_BYTES: usize = 3500;
/// Room for a token and an address. Anyone can send the form, so `body_bytes` would be too much.
const MAX_FORM_BYTES: usize = 32 << 10;
const NOT_IN_COOKIES: &AsciiSet = &CONTROLS.add(b' ').add(b'"').add(b',').add(b';').add(b'\\');

/// Anyone can bring a code, and each takes a thread while the provider is asked.
static REDEEMING: Semaphore = Semaphore::const_new(32);

pub async fn begin(mut arrival: Arrival, RawQuery(query): RawQuery) -> Response {
    let next = next_in(query.unwrap_or_default().as_bytes());
    let Some((oauth, _)) = arrival.provider() else { return arrival.ask_to_sign_in(&next) };
    // Otherwise the next person at this browser would be let in as the one who signed out.
    let must_log_in = arrival.cookies.has_signed_out();
    let client = client(&arrival).await;
    let attempt = client.map(|client| client.begin(&oauth.client_scopes(), must_log_in));
    let Attempt { url, state, verifier } = match attempt {
        Ok(attempt) => attempt,
        Err(refusal) => return fail(arrival, &refusal.into()),
    };
    arrival.cookies.start_sign_in(&state, &format!("{verifier}:{next}"));
    (arrival.cookies, Redirect::to(url.as_str())).into_response()
}

/// Where the provider sends people back to.
pub async fn finish(mut arrival: Arrival, RawQuery(query): RawQuery) -> Response {
    let query = query.unwrap_or_default();
    let kept =
        arrival.cookies.finish_sign_in(&field(query.as_bytes(), "state")).unwrap_or_default();
    let Some((verifier, next)) = kept.split_once(':') else {
        let refusal = Refusal::SignIn("took too long, or began in another browser");
        return fail(arrival, &refusal.into());
    };
    match redeem(&arrival, query.as_bytes(), verifier).await {
        Ok(token) => enter(arrival, &token, next),
        Err(denial) => fail(arrival, &denial),
    }
}

pub async fn paste(arrival: Arrival, mut body: Body) -> Response {
    let form = match gate::receive(&mut body, MAX_FORM_BYTES, arrival.rules.http.timeout()).await {
        Ok(form) => form,
        Err(refusal) => return fail(arrival, &refusal.into()),
    };
    let (token, next) = (field(&form, "token"), next_in(&form));
    if arrival.provider().is_some() {
        return arrival.ask_to_sign_in(&next);
    }
    match admit(&arrival, token.trim(), None).await {
        Ok(()) => enter(arrival, token.trim(), &next),
        Err(denial) => {
            arrival.gate.recorder.audit.sign_in_failed(&denial);
            screens::token_form(&arrival.addresses, &next, Some(&denial.refusal))
        }
    }
}

pub async fn sign_out(mut arrival: Arrival) -> Response {
    if let Some(token) = arrival.cookies.token() {
        let identity = arrival.gate.identities.identify_visitor(&token, None, &arrival.rules).await;
        let sender = identity.map_or_else(|denial| denial.sender, |identity| identity.sender());
        arrival.gate.recorder.audit.signed_out(&sender);
    }
    arrival.cookies.sign_out();
    (arrival.cookies, screens::signed_out(&arrival.addresses)).into_response()
}

async fn client(arrival: &Arrival) -> Result<Client, Refusal> {
    let (oauth, client_id) = arrival.provider().ok_or(Refusal::SignIn("is no longer set up"))?;
    let endpoints = arrival.gate.identities.keys.endpoints(oauth).await?;
    let callback = Url::parse(&format!("{}callback", arrival.url));
    Ok(Client::new(client_id, endpoints, callback.map_err(|_| Refusal::Unavailable)?))
}

async fn redeem(arrival: &Arrival, query: &[u8], verifier: &str) -> Result<String, Denial> {
    let code = field(query, "code");
    if code.is_empty() {
        let cause = format!("{} {}", field(query, "error"), field(query, "error_description"));
        return Err(openid::not_accepted(&cause).into());
    }
    let (client, own_verifier) = (client(arrival).await?, verifier.to_owned());
    let turn = REDEEMING.acquire().await;
    let token = tokio::task::spawn_blocking(move || {
        let _turn = turn;
        client.redeem(code, own_verifier)
    });
    let token = token.await.map_err(|_| Refusal::Unavailable)??;
    admit(arrival, &token, Some(&openid::nonce(verifier))).await.map(|()| token)
}

/// Like a read, a sign-in counts against the member's rate, and fails unless it is recorded.
async fn admit(arrival: &Arrival, token: &str, nonce: Option<&str>) -> Result<(), Denial> {
    let Arrival { gate, rules, .. } = arrival;
    let identity = gate.identities.identify_visitor(token, nonce, rules).await?;
    if token.len() > MAX_TOKEN_BYTES {
        return Err(identity.denied(Refusal::TooManyGroups));
    }
    gate.limits.spend(&identity.member, 1, &rules.http).map_err(|it| identity.denied(it))?;
    gate.recorder.audit.signed_in(&identity).map_err(|_| identity.denied(Refusal::Unavailable))
}

fn fail(arrival: Arrival, denial: &Denial) -> Response {
    arrival.gate.recorder.audit.sign_in_failed(denial);
    (arrival.cookies, screens::refused(&arrival.addresses, &denial.refusal)).into_response()
}

/// `next` follows the page's own path, so it cannot lead to another site.
fn enter(mut arrival: Arrival, token: &str, next: &str) -> Response {
    arrival.cookies.sign_in(token);
    // Browsers send no fragment, so the one that scrolls to a cited section is made again.
    let section = next.split_once("/sections/").filter(|_| !next.contains(['?', '#']));
    let fragment = section.map(|(_, name)| format!("#{name}")).unwrap_or_default();
    (arrival.cookies, Redirect::to(&(arrival.addresses.of(next) + &fragment))).into_response()
}

/// Where to go once signed in, below the page's address.
fn next_in(form: &[u8]) -> String {
    let next = utf8_percent_encode(&field(form, "next"), NOT_IN_COOKIES).to_string();
    if next.len() <= MAX_NEXT_BYTES { next } else { String::new() }
}

/// Empty if there is none.
fn field(form: &[u8], name: &str) -> String {
    let mut fields = form_urlencoded::parse(form);
    fields.find(|(other, _)| other == name).map(|(_, value)| value.into_owned()).unwrap_or_default()
}
