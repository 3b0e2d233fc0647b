//! The files that an author should mend.

use axum::response::Response;
use maud::html;

use super::layout;
use super::pager::{self, Pager};
use super::visit::Visit;
use crate::Result;
use crate::text::count;

pub fn show(visit: &mut Visit) -> Result<Response> {
    let problems = visit.inspector.problems(&visit.shelf)?;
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
                    @if visit.user.is_none() {
                        "Browse with " code { "--role staff" } " to see more, such as files that \
                        cannot be read. " code { "pressmark status" } " covers every file."
                    }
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
