//! Who gets an answer, and what a browser may do with it.

use axum::extract::{Request, State};
use axum::http::{HeaderMap, HeaderValue, StatusCode};
use axum::middleware::Next;
use axum::response::{IntoResponse, Response};

use crate::{listen, secret};

const HEADERS: [(&str, &str); 7] = [
    (
        "content-security-policy",
        "default-src 'none'; script-src 'self'; style-src 'self'; img-src 'self'; \
         connect-src 'self'; form-action 'self'; base-uri 'none'; frame-ancestors 'none'",
    ),
    // The address holds the secret.
    ("referrer-policy", "no-referrer"),
    ("cache-control", "no-store"),
    ("x-content-type-options", "nosniff"),
    ("x-dns-prefetch-control", "off"),
    ("cross-origin-opener-policy", "same-origin"),
    ("cross-origin-resource-policy", "same-origin"),
];

/// The secret is in the path and not in a cookie, which every other port of this host would get.
pub async fn admit(State(digest): State<blake3::Hash>, request: Request, next: Next) -> Response {
    let offered = request.uri().path().split('/').nth(1).unwrap_or_default();
    let mut response = match secret::digest(offered) == digest && names_loopback(&request) {
        true => next.run(request).await,
        false => {
            let advice = "Not found. Open the address that `pressmark browse` printed.\n";
            (StatusCode::NOT_FOUND, advice).into_response()
        }
    };
    protect(response.headers_mut());
    response
}

/// A picture keeps its own, stricter policy.
pub fn protect(headers: &mut HeaderMap) {
    for (name, value) in HEADERS {
        headers.entry(name).or_insert(HeaderValue::from_static(value));
    }
}

/// Another site can point its own name at loopback. The port is free to differ, as in a tunnel.
fn names_loopback(request: &Request) -> bool {
    listen::host(request.headers())
        .is_some_and(|host| matches!(host.host(), "127.0.0.1" | "localhost" | "[::1]"))
}
