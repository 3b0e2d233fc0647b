//! The local page: HTML made on the server, from what one caller's shelf holds.

mod address;
mod article;
mod citation;
mod contents;
mod diff;
mod document;
mod guard;
mod history;
mod layout;
mod masthead;
mod pager;
mod problems;
mod search;
mod source;
mod visit;

use std::sync::Arc;

use axum::extract::{Query, State};
use axum::http::{self, header};
use axum::response::{IntoResponse, Response};
use axum::routing::{MethodRouter, get};
use axum::{Router, middleware};

use crate::access::Caller;
use crate::admin::Inspector;
use crate::api::LiveLibrary;
use crate::{Error, Result};
use address::{Addresses, Tab};
use visit::{Parameters, Visit};

struct Site {
    library: Arc<LiveLibrary>,
    caller: Caller,
    inspector: Inspector,
    addresses: Addresses,
}

/// Answers only below `/{secret}/`.
pub fn router(library: Arc<LiveLibrary>, caller: Caller, secret: &str) -> Router {
    let (inspector, addresses) = (Inspector::default(), Addresses::new(secret));
    let site = Arc::new(Site { library, caller, inspector, addresses });
    site.clone().prepare();
    let of_document = |tab: Tab| format!("/{{secret}}/{}/{{*uri}}", tab.name());
    Router::new()
        .route("/{secret}", page(contents::show))
        .route("/{secret}/", page(contents::show))
        .route("/{secret}/search", page(search::show))
        .route("/{secret}/problems", page(problems::show))
        .route(&of_document(Tab::Document), page(document::show))
        .route(&of_document(Tab::Source), page(source::show))
        .route(&of_document(Tab::History), page(history::show))
        .route("/{secret}/page.css", asset("text/css; charset=utf-8", include_str!("page.css")))
        .route(
            "/{secret}/page.js",
            asset("text/javascript; charset=utf-8", include_str!("page.js")),
        )
        .route("/{secret}/icon.svg", asset("image/svg+xml", include_str!("icon.svg")))
        .fallback(page(|visit| Err(Error::NotFound(visit.uri.clone()))))
        .layer(middleware::from_fn_with_state(crate::secret::digest(secret), guard::admit))
        .with_state(site)
}

fn asset(media_type: &'static str, content: &'static str) -> MethodRouter<Arc<Site>> {
    get(async move || ([(header::CONTENT_TYPE, media_type)], content))
}

fn page(show: fn(&mut Visit) -> Result<Response>) -> MethodRouter<Arc<Site>> {
    get(async move |State(site): State<Arc<Site>>, address: http::Uri| {
        // A shelf may have to wait for a save to be taken in.
        let answer = tokio::task::spawn_blocking(move || site.answer(&address, show)).await;
        answer.unwrap_or_else(|_| http::StatusCode::INTERNAL_SERVER_ERROR.into_response())
    })
}

impl Site {
    /// Does ahead what would make the first visit to a view slow. Following every link takes a
    /// while, so that goes on beside the first requests.
    fn prepare(self: Arc<Self>) {
        self.library.shelf(&self.caller).link_map();
        std::thread::spawn(move || self.inspector.problems(&self.library.shelf(&self.caller)));
    }

    fn answer(&self, address: &http::Uri, show: fn(&mut Visit) -> Result<Response>) -> Response {
        let mut visit = Visit {
            shelf: self.library.shelf(&self.caller),
            inspector: &self.inspector,
            addresses: &self.addresses,
            uri: Addresses::uri_in(address.path()),
            parameters: Parameters::default(),
        };
        let answer = visit.shelf.require_grant().and_then(|()| {
            let parameters = Query::try_from_uri(address).map_err(|fault| {
                Error::invalid(format!("{}. Correct the address.", fault.body_text()))
            });
            visit.parameters = parameters?.0;
            show(&mut visit)
        });
        answer.unwrap_or_else(|error| layout::failure(&visit, &error))
    }
}
