//! The frame around every view, and the pieces that views share.

use axum::http::StatusCode;
use axum::response::{IntoResponse, Response};
use jiff::Timestamp;
use maud::{DOCTYPE, Markup, html};

use super::address::Addresses;
use super::mention::VERSION_WORDS;
use super::visit::Visit;
use super::writing::runs_right_to_left;
use crate::Error;
use crate::model::path;
use crate::text::{clip, is_longer};

/// A little less than search and the outline keep of a heading, which they cut at any letter.
const MAX_HEADING_CHARACTERS: usize = 110;

/// The page's own IDs start with `_`, which no section's name does.
pub fn page(visit: &Visit, title: &str, content: Markup) -> Response {
    let addresses = visit.addresses;
    let audience = if visit.shelf.is_staff() { "staff" } else { "read-only" };
    let folder = &*visit.parameters.folder;
    let placeholder = match folder {
        "" => "Search, or paste a policy:// citation".to_owned(),
        folder => format!("Search in {}", path::file_name(folder)),
    };
    let page = html! {
        (DOCTYPE)
        html lang="en" {
            head {
                (head(addresses, title))
                script type="module" src=(addresses.of("page.js")) {}
            }
            body {
                a.skip href="#_main" { "Skip to the content" }
                header.bar {
                    a.brand href=(addresses.of("")) { img src=(addresses.of("icon.svg")) alt=""; "Pressmark" }
                    form role="search" action=(addresses.of("search")) {
                        input type="search" name="q" value=(visit.parameters.query) dir="auto"
                            placeholder=(placeholder)
                            aria-label="Search, or paste a citation" aria-keyshortcuts="/"
                            autocomplete="off" spellcheck="false" data-version-words=(VERSION_WORDS);
                        @if !folder.is_empty() { input type="hidden" name="folder" value=(folder); }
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

/// What the `head` of every page holds, also before a visitor has signed in.
pub fn head(addresses: &Addresses, title: &str) -> Markup {
    html! {
        meta charset="utf-8";
        meta name="viewport" content="width=device-width, initial-scale=1";
        meta name="color-scheme" content="light dark";
        title { (title) " · Pressmark" }
        link rel="icon" href=(addresses.of("icon.svg"));
        link rel="stylesheet" href=(addresses.of("page.css"));
    }
}

/// Refusals are the same to the byte, but for what stands in the search field.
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
            @if status == StatusCode::NOT_FOUND {
                p.quiet { (staff_advice(visit, "what only staff may read")) }
            }
            p { a href=(visit.addresses.of("")) { "All documents" } }
        }
    };
    (status, page(visit, title, content)).into_response()
}

/// Only for whoever has started the page. It depends on no document, and so tells of none.
pub fn staff_advice(visit: &Visit, gain: &str) -> Markup {
    html! {
        @if visit.user.is_none() && !visit.shelf.is_staff() {
            "Browse with " code { "--role staff" } " to see " (gain) "."
        }
    }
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

/// A title or heading among other words, in its own direction.
pub fn name(text: &str) -> Markup {
    html! { bdi dir=[runs_right_to_left(text).then_some("rtl")] { (text) } }
}

/// A long one ends with a whole word.
pub fn heading(text: &str) -> Markup {
    if !is_longer(text, MAX_HEADING_CHARACTERS) {
        return name(text);
    }
    let start = clip(text, MAX_HEADING_CHARACTERS);
    let at_word = start.rfind(' ').filter(|&space| space > start.len() / 2);
    name(&format!("{}…", &start[..at_word.unwrap_or(start.len())]))
}

/// The script shows the button.
pub fn citation(uri: &str) -> Markup {
    html! { .citation { code { (uri) } button type="button" data-copy=(uri) hidden { "Copy citation" } } }
}

/// For staff, or for a group.
pub fn restricted() -> Markup {
    html! { span.badge.restricted { "Restricted" } " " }
}

pub fn day(moment: Timestamp) -> Markup {
    html! { time datetime=(moment) title=(moment) { (moment.strftime("%-d %b %Y")) } }
}
