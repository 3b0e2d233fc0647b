//! What people see before they are signed in. No screen names a tenant or a document.

use axum::http::StatusCode;
use axum::response::{IntoResponse, Response};
use maud::{DOCTYPE, Markup, html};

use crate::http::refusal::Refusal;
use crate::web::{self, Addresses};

/// `next` is where to go afterwards, below the page's address.
pub fn token_form(addresses: &Addresses, next: &str, refusal: Option<&Refusal>) -> Response {
    let content = html! {
        @if let Some(refusal) = refusal { p.notice role="alert" { (refusal) } }
        p { "Paste the token that this server's operator gave you." }
        form method="post" action=(addresses.of("sign-in")) {
            input type="hidden" name="next" value=(next);
            input type="password" name="token" aria-label="Token" required autofocus;
            " " button { "Sign in" }
        }
    };
    screen(addresses, refusal.map_or(StatusCode::UNAUTHORIZED, Refusal::status), "Sign in", content)
}

/// Goes on to the provider at once. A redirect would do that for the page's background requests
/// too, and browsers would stop it after a form.
pub fn to_provider(addresses: &Addresses, next: &str) -> Response {
    let query =
        url::form_urlencoded::Serializer::new(String::new()).append_pair("next", next).finish();
    let address = format!("{}?{query}", addresses.of("sign-in"));
    let content = html! { p { a href=(address) { "Continue to your identity provider" } } };
    let screen = screen(addresses, StatusCode::UNAUTHORIZED, "Sign in", content);
    ([("refresh", format!("0; url={address}"))], screen).into_response()
}

pub fn signed_out(addresses: &Addresses) -> Response {
    screen(addresses, StatusCode::OK, "Signed out", sign_in_again(addresses))
}

pub fn refused(addresses: &Addresses, refusal: &Refusal) -> Response {
    let content = html! {
        p { (refusal) }
        @if refusal.retry_after().is_none() {
            (sign_in_again(addresses))
            form method="post" action=(addresses.of("sign-out")) {
                button { "Sign out, to use another account" }
            }
        }
    };
    let screen = screen(addresses, refusal.status(), "That did not work", content);
    (refusal.retry_after(), screen).into_response()
}

fn sign_in_again(addresses: &Addresses) -> Markup {
    html! { p { a href=(addresses.of("sign-in")) { "Sign in again" } } }
}

fn screen(addresses: &Addresses, status: StatusCode, title: &str, content: Markup) -> Response {
    let page = html! {
        (DOCTYPE)
        html lang="en" {
            head { (web::head(addresses, title)) }
            body { main { .column.empty { h1 { (title) } (content) } } }
        }
    };
    (status, page).into_response()
}
