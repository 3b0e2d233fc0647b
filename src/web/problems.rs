//! The files that an author should mend.

use axum::response::Response;
use maud::html;

use super::layout;
use super::pager::{self, Pager};
use super::visit::Visit;
use crate::Result;
use crate::text::count;

pub fn show(visit: &mut Visit) -> Result<Response> {
    let Some(inspector) = visit.inspector else { return Ok(pending(visit)) };
    let problems = inspector.problems(&visit.shelf)?;
    let pager = Pager::of(visit, problems.len().div_ceil(pager::ENTRIES))?;
    let shown = problems.chunks(pager::ENTRIES).nth(pager.page).unwrap_or_default();
    let map = visit.shelf.link_map();
    let content = html! {
        .column {
            h1 { "Problems" }
            p.lead {
                @if problems.is_empty() { "Nothing" } @else { (count(problems.len(), "thing")) }
                " to mend."
            }
            @if !visit.shelf.is_staff() {
                p.quiet {
                    "This covers the documents that you can read. "
                    (layout::staff_advice(visit, "more, such as files that cannot be read"))
                    @if visit.user.is_none() { " " code { "pressmark status" } " covers every file." }
                }
            }
            ul.problems {
                @for of_file in shown.chunk_by(|a, b| a.path == b.path) {
                    @let path = &of_file[0].path;
                    li {
                        h2 {
                            @match map.uri_at(path) {
                                Some(uri) => a data-stop href=(visit.addresses.document(&uri)) { bdi { (path) } },
                                None => bdi { (path) },
                            }
                        }
                        @for problem in of_file { p { (problem.message) } }
                    }
                }
            }
            (pager.links(&visit.addresses.of("problems")))
        }
    };
    Ok(layout::page(visit, "Problems", content))
}

/// The script asks again.
fn pending(visit: &Visit) -> Response {
    let content = html! {
        .column {
            h1 { "Problems" }
            p.lead data-pending {
                "Checking the links in " (count(visit.shelf.documents().len(), "document")) "…"
            }
            noscript { p { a href=(visit.addresses.of("problems")) { "Look again" } } }
        }
    };
    layout::page(visit, "Problems", content)
}
