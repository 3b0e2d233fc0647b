//! A document as a reader sees it, with its outline.

use std::ops::Range;

use axum::response::{IntoResponse, Redirect, Response};
use maud::{Markup, PreEscaped, html};

use super::address::{Addresses, Tab, with};
use super::layout;
use super::masthead::{masthead, standing};
use super::pager::Pager;
use super::visit::Visit;
use crate::Result;
use crate::api::{Destination, Excerpt};
use crate::formats::markdown::{Anchors, Markdown, Parts, Section};
use crate::model::Uri;

/// A longer outline keeps its upper levels, and what is on the page.
const MAX_OUTLINE_ENTRIES: usize = 300;

/// The addresses of one document's sections, from one of its pages.
#[derive(Clone)]
struct SectionLinks {
    addresses: Addresses,
    document: Uri,
    /// Places in the outline.
    on_page: Range<usize>,
}

impl SectionLinks {
    fn to(&self, place: usize, name: &str) -> String {
        match self.on_page.contains(&place) {
            true => format!("#{name}"),
            false => {
                self.addresses.document(&self.document.clone().with_section(Some(name.to_owned())))
            }
        }
    }
}

pub fn show(visit: &mut Visit) -> Result<Response> {
    let passage = visit.shelf.passage(&visit.uri, None)?;
    let (text, sections) = (passage.whole_text(), passage.sections());
    let anchors = Anchors::new(text, sections);
    if let Some(anchor) = &visit.parameters.anchor {
        let section = anchors.find(anchor).map(|place| sections[place].name.clone());
        let address = visit.addresses.document(&passage.uri.clone().with_section(section));
        return Ok(Redirect::to(&address).into_response());
    }
    let markdown = Markdown::new(text, &passage.version().path);
    let parts = Parts::new(&markdown, sections);
    let cited =
        sections.iter().position(|section| Some(&section.name) == passage.uri.section.as_ref());
    let page = cited.map_or(visit.page(), |place| parts.holding(place));
    let links = SectionLinks {
        addresses: visit.addresses.clone(),
        document: passage.uri.clone().with_section(None),
        on_page: parts.sections_of(page),
    };
    let body = parts.html(page, addresser(visit, &passage, anchors, links.clone()));
    let body = body.ok_or_else(|| visit.refusal())?;
    let has_own_title = page == 0 && sections.first().is_some_and(|first| first.level == 1);
    let pager = Pager { page, pages: parts.count() }
        .links(&visit.addresses.tab(Tab::Document, &links.document));
    let content = html! {
        .spread {
            (masthead(visit, &passage, Tab::Document))
            aside aria-label="About the document" { (outline(sections, &links)) (properties(&markdown)) }
            .sheet {
                (standing(visit, &passage))
                @if page > 0 { (pager) }
                article.prose dir="auto" lang="" data-cite=(passage.cite().with_section(None)) {
                    @if !has_own_title { h1 { (passage.title) } }
                    (PreEscaped(body))
                }
                (pager)
            }
        }
    };
    Ok(layout::page(visit, &passage.title, content))
}

/// Gives the address for the target of a link in the document, if it leads anywhere.
fn addresser(
    visit: &Visit,
    passage: &Excerpt,
    anchors: Anchors,
    links: SectionLinks,
) -> impl Fn(&str) -> Option<String> + Send + Sync + use<> {
    let (map, from) = (visit.inspector.link_map(&visit.shelf), passage.version().path.clone());
    let names: Vec<_> = passage.sections().iter().map(|section| section.name.clone()).collect();
    move |target| match map.resolve(&from, target) {
        Destination::Here(anchor) => {
            let is_top = anchor.is_empty() || anchor.eq_ignore_ascii_case("top");
            let section = anchors.find(anchor).filter(|_| !anchor.is_empty());
            section
                .map(|place| links.to(place, &names[place]))
                .or_else(|| is_top.then(|| "#".to_owned()))
        }
        Destination::Document(uri, "") => Some(links.addresses.document(&uri)),
        // Only the other document knows its anchors, and it is read once the link is followed.
        Destination::Document(uri, anchor) => {
            Some(with(&links.addresses.document(&uri), "anchor", anchor))
        }
        Destination::Citation(uri) => links.addresses.citation(uri),
        Destination::Elsewhere => Some(target.to_owned()),
        Destination::Missing(_) | Destination::Unknown => None,
    }
}

fn outline(sections: &[Section], links: &SectionLinks) -> Markup {
    let has_one_title = sections.iter().rposition(|section| section.level == 1) == Some(0);
    let mut entries: Vec<_> = sections.iter().enumerate().skip(has_one_title.into()).collect();
    let top = entries.iter().map(|(_, section)| section.level).min().unwrap_or(1);
    if entries.len() > MAX_OUTLINE_ENTRIES {
        entries.sort_by_key(|(place, section)| {
            (section.level > top, !links.on_page.contains(place), section.level)
        });
        entries.truncate(MAX_OUTLINE_ENTRIES);
        entries.sort_by_key(|(place, _)| *place);
    }
    html! {
        @if !entries.is_empty() {
            details open {
                summary.caption { "Outline" }
                nav aria-label="Outline" {
                    ol.outline dir="auto" {
                        @for (place, section) in entries {
                            li data-depth=((section.level - top).min(3)) {
                                a href=(links.to(place, &section.name)) { (section.heading) }
                            }
                        }
                    }
                }
            }
        }
    }
}

fn properties(markdown: &Markdown) -> Markup {
    let properties = markdown.properties();
    html! {
        @if !properties.is_empty() {
            details open {
                summary.caption { "Front matter" }
                dl.properties {
                    @for (key, values) in properties {
                        dt { (key) }
                        @for value in values { dd dir="auto" { (value) } }
                    }
                }
            }
        }
    }
}
