//! The page for members: the views of `browse`, behind a sign-in, the limits and the audit log.

mod arrival;
mod cookies;
mod openid;
mod screens;
mod sign_in;

use std::sync::Arc;

use axum::Router;
use axum::extract::Request;
use axum::http::header::REFERRER_POLICY;
use axum::http::{HeaderValue, StatusCode};
use axum::middleware::{Next, from_fn_with_state, map_response};
use axum::response::{Redirect, Response};
use axum::routing::{get, post};

use super::address::PAGE_PATH;
use super::gate::Gate;
use super::identity::Identity;
use super::refusal::Refusal;
use crate::api::LiveLibrary;
use crate::mcp::Record;
use crate::web::{self, Seen, Visitor};
use arrival::Arrival;

/// The sign-in screens need these.
const OPEN_ASSETS: [&str; 2] = ["page.css", "icon.svg"];

pub fn router(gate: Arc<Gate>, library: Arc<LiveLibrary>) -> Router {
    let at = |name| format!("{PAGE_PATH}{name}");
    let views = web::views(library);
    let to_page = get(async |arrival: Arrival| Redirect::to(&arrival.addresses.of("")));
    Router::new()
        .route_service(PAGE_PATH, views.clone())
        .route_service(&at("{*view}"), views)
        .route_layer(from_fn_with_state(gate.clone(), admit))
        .route("/", to_page.clone())
        .route(PAGE_PATH.trim_end_matches('/'), to_page)
        .route(&at("sign-in"), get(sign_in::begin).post(sign_in::paste))
        .route(&at("callback"), get(sign_in::finish))
        .route(&at("sign-out"), post(sign_in::sign_out))
        .route_layer(map_response(with_headers))
        .with_state(gate)
}

/// The cookie is checked against the rules for each request, so a removal acts at once.
async fn admit(arrival: Arrival, request: Request, next: Next) -> Response {
    let address = request.uri().path_and_query().map_or("", |address| address.as_str());
    let address = address.strip_prefix(PAGE_PATH).unwrap_or_default();
    if OPEN_ASSETS.contains(&address) {
        return next.run(request).await;
    }
    let Some(token) = arrival.cookies.token() else { return arrival.ask_to_sign_in(address) };
    match arrival.gate.identities.identify_visitor(&token, None, &arrival.rules).await {
        Ok(identity) => match show(&arrival, &identity, request, next).await {
            Ok(response) => response,
            Err(refusal) => arrival.refuse(&identity.denied(refusal)),
        },
        Err(denial) if denial.refusal.status() == StatusCode::UNAUTHORIZED => {
            arrival.gate.recorder.audit.denied(&denial);
            arrival.ask_to_sign_in(address)
        }
        Err(denial) => arrival.refuse(&denial),
    }
}

async fn show(
    Arrival { gate, rules, addresses, .. }: &Arrival,
    identity: &Identity,
    mut request: Request,
    next: Next,
) -> Result<Response, Refusal> {
    let member = &identity.member;
    let (place, turns) = gate.limits.admit_request(member, &rules.http)?;
    let turn = turns.acquire_owned().await;
    let user = Some(member.user().to_owned());
    let visitor = Visitor { caller: member.caller(), addresses: addresses.clone(), user };
    request.extensions_mut().insert(visitor);
    // The work goes on if the browser hangs up, and must count until it is done.
    let view = tokio::spawn(async move {
        let _held = (place, turn);
        next.run(request).await
    });
    let mut response = view.await.map_err(|_| Refusal::Unavailable)?;
    if let Some(Seen { uri, versions, query, is_weak }) = response.extensions_mut().remove() {
        let mut record = Record { query, is_weak, ..Record::new("page", uri.as_deref()) };
        versions.iter().for_each(|(cite, version)| record.show(cite, *version));
        let status = response.status();
        record.refused = (status >= StatusCode::BAD_REQUEST).then(|| status.to_string());
        gate.recorder.answered(identity, &record).map_err(|_| Refusal::Unavailable)?;
    }
    Ok(response)
}

async fn with_headers(mut response: Response) -> Response {
    web::protect(response.headers_mut());
    // Under `no-referrer`, browsers hide a form's `Origin` from its own server too.
    response.headers_mut().insert(REFERRER_POLICY, HeaderValue::from_static("same-origin"));
    response
}
