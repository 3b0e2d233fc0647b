//! The frame around every view, and the pieces that views share.

use axum::http::StatusCode;
use axum::response::{IntoResponse, Response};
use jiff::Timestamp;
use maud::{DOCTYPE, Markup, html};

use super::visit::Visit;
use crate::Error;
use crate::api::SearchRequest;
use crate::model::path;

/// The page's own IDs start with `_`, which no section's name does.
pub fn page(visit: &Visit, title: &str, content: Markup) -> Response {
    let addresses = visit.addresses;
    let audience = if visit.shelf.is_staff() { "staff" } else { "read-only" };
    let page = html! {
        (DOCTYPE)
        html lang="en" {
            head {
                meta charset="utf-8";
                meta name="viewport" content="width=device-width, initial-scale=1";
                meta name="color-scheme" content="light dark";
                title { (title) " · Pressmark" }
                link rel="icon" href=(addresses.of("icon.svg"));
                link rel="stylesheet" href=(addresses.of("page.css"));
                script type="module" src=(addresses.of("page.js")) {}
            }
            body {
                a.skip href="#_main" { "Skip to the content" }
                header.bar {
                    a.brand href=(addresses.of("")) { img src=(addresses.of("icon.svg")) alt=""; "Pressmark" }
                    form role="search" action=(addresses.of("search")) {
                        input type="search" name="q" value=(visit.parameters.query) dir="auto"
                            placeholder="Search, or paste a policy:// citation"
                            aria-label="Search, or paste a citation" aria-keyshortcuts="/"
                            autocomplete="off" spellcheck="false"
                            maxlength=(SearchRequest::MAX_QUERY_CHARACTERS);
                        kbd aria-hidden="true" { "/" }
                    }
                    nav aria-label="Site" {
                        a href=(addresses.of("problems")) { "Problems" }
                        span.badge title="Whose documents these are" { (tenant(visit)) " · " (audience) }
                        @if let Some(user) = visit.user {
                            form method="post" action=(addresses.of("sign-out")) { button title=(user) { "Sign out" } }
                        }
                    }
                }
                main id="_main" tabindex="-1" { (content) }
                p.announcer role="status" {}
            }
        }
    };
    page.into_response()
}

/// A refusal does not repeat what was asked for, so all are the same to the byte.
pub fn failure(visit: &Visit, error: &Error) -> Response {
    let (status, title, advice) = match error {
        Error::NotFound(_) => (
            StatusCode::NOT_FOUND,
            "Not found",
            "There is no such document, version or section, or it is not for this reader. Check \
             the citation, or search for its subject."
                .to_owned(),
        ),
        Error::Invalid(_) => (StatusCode::BAD_REQUEST, "That cannot be shown", error.to_string()),
        Error::Caller(_) => (StatusCode::FORBIDDEN, "No access", error.to_string()),
        _ => {
            // The cause may name any file.
            tracing::error!("{error}");
            let advice = "Whoever runs Pressmark finds the cause in its log.";
            (StatusCode::INTERNAL_SERVER_ERROR, "Something failed", advice.to_owned())
        }
    };
    let content = html! {
        .column.empty {
            h1 { (title) }
            p { (advice) }
            p { a href=(visit.addresses.of("")) { "All documents" } }
        }
    };
    (status, page(visit, title, content)).into_response()
}

pub fn tenant<'a>(visit: &'a Visit) -> &'a str {
    visit.shelf.tenant_name().unwrap_or_default()
}

/// The tenant, the folders down to a path, and its last name.
pub fn breadcrumbs(visit: &Visit, path: &str) -> Markup {
    html! {
        nav.crumbs aria-label="Folders" {
            a href=(visit.addresses.folder("")) { (tenant(visit)) }
            @for folder in path::ancestors(path) {
                a href=(visit.addresses.folder(folder)) { bdi { (path::file_name(folder)) } }
            }
            span { bdi { (path::file_name(path)) } }
        }
    }
}

/// The script shows the button.
pub fn citation(uri: &str) -> Markup {
    html! { .citation { code { (uri) } button type="button" data-copy=(uri) hidden { "Copy citation" } } }
}

pub fn staff_only() -> Markup {
    html! { span.badge.staff { "Staff only" } " " }
}

pub fn day(moment: Timestamp) -> Markup {
    html! { time datetime=(moment) title=(moment) { (moment.strftime("%-d %b %Y")) } }
}
