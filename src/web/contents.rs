//! The documents of the tenant, or of one of its folders.

use axum::response::Response;
use maud::{Markup, html};

use super::layout;
use super::pager::{self, Pager};
use super::visit::Visit;
use crate::Result;
use crate::api::{Contents, Listed};
use crate::model::path;
use crate::text::count;

pub fn show(visit: &mut Visit) -> Result<Response> {
    let (folder, page) = (&*visit.parameters.folder, visit.page());
    let Contents { total, folders, documents, pages } =
        visit.shelf.contents(folder, page, pager::ENTRIES);
    let pager = Pager::of(visit, pages)?;
    if total == 0 && !folder.is_empty() {
        return Err(visit.refusal());
    }
    let title = if folder.is_empty() { layout::tenant(visit) } else { path::file_name(folder) };
    let content = html! {
        .column {
            @if !folder.is_empty() { (layout::breadcrumbs(visit, folder)) }
            h1 { bdi { (title) } }
            @if let Some(description) = visit.shelf.description().filter(|_| folder.is_empty()) {
                p.lead { (layout::name(description)) }
            }
            p.quiet { (count(total, "document")) }
            @if let Some(notice) = visit.shelf.notice() { p.notice { (notice) } }
            @if total == 0 { p { "Save a Markdown file in the folder, and it will be here." } }
            @if page == 0 && !folders.is_empty() {
                ul.rows {
                    @for (inner, size) in &folders {
                        li { a data-stop href=(visit.addresses.folder(inner)) {
                            span.name { bdi { (path::file_name(inner)) } span.quiet { " /" } }
                            span.quiet { (count(*size, "document")) }
                        } }
                    }
                }
            }
            @for group in documents.chunk_by(|a, b| path::parent(&a.path) == path::parent(&b.path)) {
                @let inner = path::below(path::parent(&group[0].path), folder);
                @if let Some(inner) = inner.filter(|inner| !inner.is_empty()) {
                    h2.caption {
                        a href=(visit.addresses.folder(path::parent(&group[0].path))) { bdi { (inner) } }
                    }
                }
                ul.rows { @for document in group { (row(visit, document, group)) } }
            }
            (pager.links(&visit.addresses.folder(folder)))
        }
    };
    Ok(layout::page(visit, title, content))
}

fn row(visit: &Visit, document: &Listed, neighbours: &[Listed]) -> Markup {
    let has_title = |other: &&Listed| other.title.eq_ignore_ascii_case(&document.title);
    let has_namesake = neighbours.iter().filter(has_title).count() > 1;
    html! {
        li { a data-stop href=[visit.addresses.citation(&document.uri)] {
            span.name {
                (layout::name(&document.title))
                @if has_namesake { " " bdi.quiet { (path::file_name(&document.path)) } }
            }
            span.quiet {
                @if document.is_staff_only { (layout::restricted()) }
                "v" (document.version) " · " (layout::day(document.changed_at))
            }
        } }
    }
}
