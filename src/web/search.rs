//! What `search_knowledge` answers, or the document behind a pasted citation.

use axum::response::{IntoResponse, Redirect, Response};
use maud::{Markup, html};

use super::address::with;
use super::visit::Visit;
use super::{citation, contents, layout};
use crate::Result;
use crate::api::{Match, SearchRequest};
use crate::search::analysis::Highlighter;

pub fn show(visit: &mut Visit) -> Result<Response> {
    let query = visit.parameters.query.clone();
    if query.trim().is_empty() {
        return contents::show(visit);
    }
    if citation::is_meant(&query) {
        return open_citation(visit, &query);
    }
    let request =
        SearchRequest { query, limit: visit.parameters.limit, ..SearchRequest::default() };
    let found = visit.shelf.search(&request)?;
    visit.note_search(&found);
    let highlighter = found.highlighter(&request.query);
    let summary = match found.matches.len() {
        0 => "No matches".to_owned(),
        1 => "The one match, as a model gets it".to_owned(),
        several => format!("The best {several} matches, as a model gets them"),
    };
    let content = html! {
        .column {
            h1.caption data-announce { (summary) }
            @if let Some(notice) = &found.notice { p.notice { (notice) } }
            ol.matches { @for found in &found.matches { (entry(visit, found, &highlighter)) } }
            @if request.limit.is_none() && found.matches.len() == SearchRequest::DEFAULT_LIMIT {
                @let address = visit.addresses.search(&request.query);
                p { a data-stop href=(with(&address, "limit", SearchRequest::MAX_LIMIT)) { "More matches" } }
            }
        }
    };
    Ok(layout::page(visit, &request.query, content))
}

/// One that is being typed could name another document on its way, so it waits for Enter.
fn open_citation(visit: &Visit, query: &str) -> Result<Response> {
    if visit.parameters.typing {
        let content = html! {
            .column { h1.caption data-announce data-citation { "Press Enter to open this citation" } }
        };
        return Ok(layout::page(visit, "Citation", content));
    }
    let uri = citation::find(query).ok_or_else(|| visit.refusal())?;
    Ok(Redirect::to(&visit.addresses.document(&uri)).into_response())
}

fn entry(visit: &Visit, found: &Match, highlighter: &Highlighter) -> Markup {
    let marked = |text| {
        html! {
            @for (piece, is_match) in highlighter.split(text) {
                @if is_match { mark { (piece) } } @else { (piece) }
            }
        }
    };
    html! {
        li {
            h2 dir="auto" { a data-stop href=[visit.addresses.citation(&found.cite)] { (marked(&found.title)) } }
            p.place {
                @if found.is_staff_only { (layout::staff_only()) }
                bdi { (found.path) ":" (found.line) }
                @if !found.heading.is_empty() { " · " bdi { (found.heading) } }
            }
            p.snippet dir="auto" { (marked(&found.snippet)) }
            (layout::citation(&found.cite))
        }
    }
}
