//! The page: HTML made on the server, from what one caller's shelf holds.

mod address;
mod article;
mod changed_words;
mod citation;
mod cited;
mod contents;
mod diff;
mod document;
mod guard;
mod history;
mod layout;
mod masthead;
mod mention;
mod numbers;
mod pager;
mod picture;
mod problems;
mod search;
mod source;
mod visit;
mod writing;

use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};

use axum::extract::{Query, State};
use axum::http::{self, header};
use axum::response::{IntoResponse, Response};
use axum::routing::{MethodRouter, get};
use axum::{Extension, Router, middleware};

use crate::access::Caller;
use crate::admin::Inspector;
use crate::api::LiveLibrary;
use crate::model::Uri;
use crate::{Error, Result};
pub use address::Addresses;
use address::Tab;
pub use guard::protect;
pub use layout::head;
use visit::{Parameters, Visit};
pub use visit::{Seen, Visitor};

/// Following the links in more text than this takes too long for a view to wait.
const QUICKLY_INSPECTED_BYTES: u64 = 4 << 20;

struct Site {
    library: Arc<LiveLibrary>,
    /// What it keeps is one caller's, so a site with several has none.
    inspector: Option<Inspector>,
    /// The first check of a large folder is under way.
    is_inspecting: AtomicBool,
}

/// For one caller. Answers only below `/{secret}/`.
pub fn router(library: Arc<LiveLibrary>, caller: Caller, secret: &str) -> Router {
    let site = Site::new(library, Some(Inspector::default()));
    let (caller, addresses) = (Arc::new(caller), Addresses::below(format!("/{secret}/")));
    site.clone().prepare(caller.clone());
    routes(site)
        .layer(Extension(Visitor { caller, addresses, user: None }))
        .layer(middleware::from_fn_with_state(crate::secret::digest(secret), guard::admit))
}

/// For many callers, below any one segment of a path. Each request needs a [`Visitor`] among its
/// extensions, and each view's response has a [`Seen`].
pub fn views(library: Arc<LiveLibrary>) -> Router {
    routes(Site::new(library, None))
}

fn routes(site: Arc<Site>) -> Router {
    let of_document = |tab: Tab| format!("/{{root}}/{}/{{*uri}}", tab.name());
    Router::new()
        .route("/{root}", page(contents::show))
        .route("/{root}/", page(contents::show))
        .route("/{root}/search", page(search::show))
        .route("/{root}/problems", page(problems::show))
        .route(&of_document(Tab::Document), page(document::show))
        .route(&of_document(Tab::Source), page(source::show))
        .route(&of_document(Tab::History), page(history::show))
        .route("/{root}/picture/{*uri}", page(picture::show))
        .route("/{root}/page.css", asset("text/css; charset=utf-8", include_str!("page.css")))
        .route("/{root}/page.js", asset("text/javascript; charset=utf-8", include_str!("page.js")))
        .route("/{root}/icon.svg", asset("image/svg+xml", include_str!("icon.svg")))
        .fallback(page(|visit| Err(Error::NotFound(visit.uri.clone()))))
        .with_state(site)
}

fn asset(media_type: &'static str, content: &'static str) -> MethodRouter<Arc<Site>> {
    get(async move || ([(header::CONTENT_TYPE, media_type)], content))
}

fn page(show: fn(&mut Visit) -> Result<Response>) -> MethodRouter<Arc<Site>> {
    get(
        async move |State(site): State<Arc<Site>>,
                    Extension(visitor): Extension<Visitor>,
                    address: http::Uri| {
            // A shelf may have to wait for a save to be taken in.
            let answer =
                tokio::task::spawn_blocking(move || site.answer(&visitor, &address, show)).await;
            answer.unwrap_or_else(|_| http::StatusCode::INTERNAL_SERVER_ERROR.into_response())
        },
    )
}

impl Site {
    fn new(library: Arc<LiveLibrary>, inspector: Option<Inspector>) -> Arc<Self> {
        Arc::new(Self { library, inspector, is_inspecting: AtomicBool::new(false) })
    }

    /// Does ahead what would make the first visit to a view slow. Following every link takes a
    /// while, so that goes on beside the first requests.
    fn prepare(self: Arc<Self>, caller: Arc<Caller>) {
        let shelf = self.library.shelf(&caller);
        shelf.link_map();
        let bytes: u64 = shelf.documents().iter().map(|document| document.size).sum();
        self.is_inspecting.store(bytes > QUICKLY_INSPECTED_BYTES, Ordering::Relaxed);
        std::thread::spawn(move || {
            // In the common pool, the first search would wait for all of it.
            let pool = rayon::ThreadPoolBuilder::new().build();
            if let (Some(inspector), Ok(pool)) = (&self.inspector, pool) {
                // A failure shows when the view tries again.
                pool.install(|| inspector.problems(&self.library.shelf(&caller)).ok());
            }
            self.is_inspecting.store(false, Ordering::Relaxed);
        });
    }

    fn answer(
        &self,
        visitor: &Visitor,
        address: &http::Uri,
        show: fn(&mut Visit) -> Result<Response>,
    ) -> Response {
        let own_inspector = Inspector::default();
        let mut visit = Visit {
            shelf: self.library.shelf(&visitor.caller),
            inspector: Some(self.inspector.as_ref().unwrap_or(&own_inspector))
                .filter(|_| !self.is_inspecting.load(Ordering::Relaxed)),
            addresses: &visitor.addresses,
            user: visitor.user.as_deref(),
            seen: Default::default(),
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
        let response = answer.unwrap_or_else(|error| layout::failure(&visit, &error));
        let uri = Some(visit.uri).filter(|uri| uri != Uri::SCHEME);
        (Extension(Seen { uri, ..visit.seen.into_inner() }), response).into_response()
    }
}
