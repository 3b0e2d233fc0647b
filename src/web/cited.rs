//! Where pasted citations lead: to the one document, or to a list of them.

use axum::http::StatusCode;
use axum::response::{IntoResponse, Redirect, Response};
use maud::{Markup, html};

use super::citation::{self, Citation, MAX_CITATIONS};
use super::layout;
use super::visit::Visit;
use crate::api::Excerpt;
use crate::model::Uri;
use crate::text::{clip, count};
use crate::{Error, Result};

const MAX_SHOWN_CHARACTERS: usize = 200;

enum Outcome {
    Opens(Excerpt),
    /// Its section or version cannot be had, but this much of it can.
    Near(Excerpt),
    Refused,
}

pub fn show(visit: &mut Visit, query: &str) -> Result<Response> {
    // One that is being typed could name another document on its way, so it waits for Enter.
    if visit.parameters.typing {
        let content = html! {
            .column { h1.caption data-announce data-citation { "Press Enter to open this citation" } }
        };
        return Ok(layout::page(visit, "Citation", content));
    }
    let citations =
        citation::find(query, |uri| visit.shelf.passage(&uri.to_string(), None).is_ok());
    list(visit, &citations)
}

/// For an address whose section is not there.
pub fn dead_end(visit: &mut Visit) -> Result<Response> {
    let uri = Uri::parse(&visit.uri).filter(|uri| uri.section.is_some());
    let uri = uri.ok_or_else(|| visit.refusal())?;
    visit.shelf.passage(&uri.clone().with_section(None).to_string(), None)?;
    list(visit, &[Citation { written: visit.uri.clone(), uri: Some(uri) }])
}

fn list(visit: &mut Visit, citations: &[Citation]) -> Result<Response> {
    let (mut entries, mut opening) = (Vec::new(), 0);
    for citation in citations {
        let outcome = follow(visit, citation)?;
        match (&outcome, citations) {
            (Outcome::Opens(passage), [_]) => {
                return Ok(Redirect::to(&visit.addresses.document(&passage.uri)).into_response());
            }
            (Outcome::Refused, [_]) => return Err(visit.refusal()),
            _ => opening += usize::from(matches!(outcome, Outcome::Opens(_))),
        }
        entries.push(entry(visit, citation, &outcome));
    }
    let title = match entries.len() {
        0 => return Err(visit.refusal()),
        1 => "This citation does not open".to_owned(),
        MAX_CITATIONS => format!("The first {MAX_CITATIONS} citations"),
        several => count(several, "citation"),
    };
    let content = html! {
        .column { h1 { (title) } ol.matches.cited { @for entry in entries { (entry) } } }
    };
    let status = if opening == 0 { StatusCode::NOT_FOUND } else { StatusCode::OK };
    Ok((status, layout::page(visit, &title, content)).into_response())
}

fn follow(visit: &mut Visit, citation: &Citation) -> Result<Outcome> {
    for uri in citation.uri.clone().into_iter().chain(citation.fallbacks()) {
        match visit.shelf.passage(&uri.to_string(), None) {
            Ok(passage) if Some(uri) == citation.uri => return Ok(Outcome::Opens(passage)),
            Ok(passage) => return Ok(Outcome::Near(passage)),
            Err(Error::NotFound(_)) => {}
            Err(error) => return Err(error),
        }
    }
    Ok(Outcome::Refused)
}

fn entry(visit: &Visit, citation: &Citation, outcome: &Outcome) -> Markup {
    html! {
        li {
            @match outcome {
                Outcome::Opens(passage) => (document(visit, passage)),
                Outcome::Near(passage) => {
                    (document(visit, passage))
                    p.notice { (shortfall(citation, passage)) }
                }
                Outcome::Refused => {
                    h2 { "Not found" }
                    p.place { "There is no such document, or it is not for this reader." }
                }
            }
            .citation { code { (clip(&citation.written, MAX_SHOWN_CHARACTERS)) } }
        }
    }
}

fn document(visit: &Visit, passage: &Excerpt) -> Markup {
    let number = passage.version().number;
    visit.note_shown(&passage.cite().to_string(), number);
    let section = passage.uri.section.as_ref();
    let section = section.and_then(|name| passage.sections().iter().find(|own| own.name == *name));
    html! {
        h2 { a data-stop href=(visit.addresses.document(&passage.uri)) { (layout::name(&passage.title)) } }
        p.place {
            "Version " (number)
            @if passage.is_deleted() {
                ", since deleted"
            } @else if let Some(newer) = passage.newer_version() {
                " of " (newer)
            }
            @if let Some(section) = section { " · " (layout::heading(&section.heading)) }
        }
    }
}

fn shortfall(citation: &Citation, offered: &Excerpt) -> &'static str {
    match &citation.uri {
        Some(uri) if uri.pin.is_some() == offered.uri.pin.is_some() => {
            "The document has no section of that name. It may have been renamed, or the citation \
             cut short. The link above opens the whole document."
        }
        _ if offered.uri.pin.is_some() => {
            "The end of the citation is cut or misspelt. The link above opens its whole version."
        }
        _ => {
            "The citation is cut, or names a version that cannot be opened here. The link above \
             opens today's text, which may differ from the cited words."
        }
    }
}
