//! Lets the pages of the listed `origins` call the server from a browser.

use std::sync::Arc;

use axum::extract::{Request, State};
use axum::http::header::*;
use axum::http::{Method, StatusCode};
use axum::middleware::Next;
use axum::response::{IntoResponse, Response};

use super::gate::Gate;

const METHODS: &str = "GET, POST, DELETE";
const EXPOSED: &str = "mcp-session-id, retry-after, www-authenticate";
const PREFLIGHT_SECONDS: &str = "600";

/// Cookies are never allowed: a page must send a token, as any client does.
pub async fn allow(State(gate): State<Arc<Gate>>, request: Request, next: Next) -> Response {
    let Some(origin) = request.headers().get(ORIGIN).cloned() else {
        return next.run(request).await;
    };
    let rules = gate.identities.rules().await;
    if !rules.is_ok_and(|rules| gate.address.check(request.headers(), &rules.http).is_ok()) {
        return next.run(request).await;
    }
    let response = if request.method() == Method::OPTIONS {
        let asked = request.headers().get(ACCESS_CONTROL_REQUEST_HEADERS).cloned();
        let headers = asked.map(|names| [(ACCESS_CONTROL_ALLOW_HEADERS, names)]);
        let terms =
            [(ACCESS_CONTROL_ALLOW_METHODS, METHODS), (ACCESS_CONTROL_MAX_AGE, PREFLIGHT_SECONDS)];
        (StatusCode::NO_CONTENT, headers, terms).into_response()
    } else {
        next.run(request).await
    };
    let terms = [(ACCESS_CONTROL_EXPOSE_HEADERS, EXPOSED), (VARY, "origin")];
    ([(ACCESS_CONTROL_ALLOW_ORIGIN, origin)], terms, response).into_response()
}
