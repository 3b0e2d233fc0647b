//! Where pasted citations lead: to the one document, or to a list of them.

use axum::http::StatusCode;
use axum::response::{IntoResponse, Redirect, Response};
use maud::{Markup, html};

use super::citation::{self, Citation, MAX_CITATIONS};
use super::layout;
use super::visit::Visit;
use crate::api::Excerpt;
use crate::model::{Pin, Uri};
use crate::text::{clip, count};
use crate::{Error, Result};

const MAX_SHOWN_CHARACTERS: usize = 200;
/// The same for a version that is hidden as for one that never was.
const CLOSED: &str = "not there, or not for this reader";
const STAFF_SEE: &str = "the earlier versions that only staff may read";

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
    list(
        visit,
        &[Citation {
            written: visit.uri.clone(),
            uri: Some(uri),
            other_versions: Default::default(),
            numbers: Default::default(),
        }],
    )
}

fn list(visit: &mut Visit, citations: &[Citation]) -> Result<Response> {
    let (mut entries, mut opening) = (Vec::new(), 0);
    for citation in citations {
        let outcome = follow(visit, citation)?;
        let others = match &outcome {
            Outcome::Opens(passage) | Outcome::Near(passage) => {
                other_versions(visit, citation, passage)?
            }
            Outcome::Refused => None,
        };
        match (&outcome, citations) {
            (Outcome::Opens(passage), [_]) if others.is_none() => {
                return Ok(Redirect::to(&visit.addresses.document(&passage.uri)).into_response());
            }
            (Outcome::Refused, [_]) => return Err(visit.refusal()),
            _ => opening += usize::from(matches!(outcome, Outcome::Opens(_))),
        }
        entries.push(entry(visit, citation, &outcome, others));
    }
    let title = match entries.len() {
        0 => return Err(visit.refusal()),
        1 if opening == 0 => "This citation does not open".to_owned(),
        1 => "Which version is meant?".to_owned(),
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

fn entry(visit: &Visit, citation: &Citation, outcome: &Outcome, others: Option<Markup>) -> Markup {
    html! {
        li {
            @match outcome {
                Outcome::Opens(passage) => (document(visit, passage)),
                Outcome::Near(passage) => {
                    (document(visit, passage))
                    p.notice { (shortfall(visit, citation, passage)) }
                }
                Outcome::Refused => {
                    h2 { "Not found" }
                    p.place { "There is no such document, or it is not for this reader." }
                }
            }
            @if let Some(others) = others { (others) }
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

/// A notice of the versions that the pasted words may mean beside the one that is offered, if any.
fn other_versions(
    visit: &mut Visit,
    citation: &Citation,
    offered: &Excerpt,
) -> Result<Option<Markup>> {
    let mut numbers = citation.other_versions.clone();
    numbers.remove(&offered.version().number);
    numbers
        .extend(citation.numbers.iter().filter(|&own| (1..offered.version().number).contains(own)));
    if numbers.is_empty() {
        return Ok(None);
    }
    let listed = visit.shelf.version_numbers(&offered.cite().to_string())?;
    let (open, closed): (Vec<_>, Vec<_>) =
        numbers.into_iter().partition(|own| listed.contains(own));
    let address = |number| {
        let version = offered.uri.clone().with_pin(Pin { number, short_hash: None });
        visit.addresses.same_place(&version)
    };
    Ok(Some(html! {
        p.notice {
            @for (place, &number) in open.iter().chain(&closed).enumerate() {
                @if place == 0 { "The pasted text may also mean " } @else { " and " }
                @if place < open.len() {
                    a data-stop href=(address(number)) { "version " (number) }
                } @else {
                    "version " (number) " (" (CLOSED) ")"
                }
            }
            ". The link above opens version " (offered.version().number) ". "
            @if !closed.is_empty() { (layout::staff_advice(visit, STAFF_SEE)) }
        }
    }))
}

fn shortfall(visit: &Visit, citation: &Citation, offered: &Excerpt) -> Markup {
    const TODAY: &str =
        "The link above opens today's text, which may differ from the cited words. ";
    html! {
        @match (citation.uri.as_ref().map(|uri| &uri.pin), &offered.uri.pin) {
            (Some(None), _) | (Some(Some(_)), Some(_)) => {
                "The document has no section of that name. It may have been renamed, or the \
                citation cut short. The link above opens the whole document."
            }
            (Some(Some(pin)), None) => {
                "Version " (pin) " is " (CLOSED) ". " (TODAY) (layout::staff_advice(visit, STAFF_SEE))
            }
            (None, Some(_)) => {
                "The end of the citation is cut or misspelt. The link above opens its whole version."
            }
            (None, None) => { "The citation is cut or misspelt. " (TODAY) }
        }
    }
}
