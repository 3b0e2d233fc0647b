//! A document as a reader sees it, with its outline.

use std::ops::Range;

use axum::response::{IntoResponse, Redirect, Response};
use maud::{Markup, PreEscaped, html};

use super::address::{Addresses, Tab, with};
use super::article::{self, Parts, Passage, Setting};
use super::masthead::{masthead, standing};
use super::pager::Pager;
use super::visit::Visit;
use super::writing::Writing;
use super::{cited, layout};
use crate::api::{Destination, Excerpt, LinkMap};
use crate::formats::markdown::Markdown;
use crate::formats::tree::{Anchors, Section, Target, Tree};
use crate::model::Uri;
use crate::search::analysis::Highlighter;
use crate::text::count;
use crate::{Error, Result};

/// A longer outline keeps its upper levels, and what is on the page.
const MAX_OUTLINE_ENTRIES: usize = 1000;
/// On one page. Each is looked for on disk.
const MAX_PICTURES: usize = 500;

/// A link with any other could run something.
const SCHEMES: [&str; 4] = ["http", "https", "mailto", "tel"];

/// The addresses of one document's sections, from one of its pages.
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
    let passage = match visit.shelf.passage(&visit.uri, None) {
        Err(Error::NotFound(_)) => return cited::dead_end(visit),
        passage => passage?,
    };
    let (text, sections) = (passage.whole_text(), passage.sections());
    let anchors = Anchors::new(passage.tree(), sections);
    if let Some(anchor) = &visit.parameters.anchor {
        let section = anchors.section_name(anchor);
        let address = visit.addresses.document(&passage.uri.clone().with_section(section));
        return Ok(Redirect::to(&address).into_response());
    }
    let markdown = Markdown::new(text);
    let parts = Parts::new(passage.tree());
    let cited =
        sections.iter().position(|section| Some(&section.name) == passage.uri.section.as_ref());
    let highlighted = highlighted(visit, passage.tree());
    let page = match &highlighted {
        Some(Passage { extent, .. }) => parts.holding_node(extent.start.0),
        None => cited.map_or(visit.page(), |place| parts.holding(place)),
    };
    let links = SectionLinks {
        addresses: visit.addresses.clone(),
        document: passage.uri.clone().with_section(None),
        on_page: parts.sections_of(page),
    };
    let map = visit.shelf.link_map();
    let own_address = visit.addresses.tab(Tab::Document, &links.document);
    let (mut pictures, mut tried, mut has_pictures) = (visit.shelf.pictures(&passage), 0, false);
    let writing = Writing::of(text);
    let mut setting = Setting {
        link: &|target| address(target, &map, &passage, &anchors, &links),
        picture: &mut |node| {
            tried += 1;
            pictures.find(&passage.tree().image_at(node).filter(|_| tried <= MAX_PICTURES)?)?;
            has_pictures = true;
            Some(visit.addresses.picture(&passage.cite().with_section(None), node))
        },
        part: &|part| with(&own_address, "page", part + 1),
        passage: highlighted.as_ref(),
        writing,
    };
    let body = parts.html(page, &mut setting).ok_or_else(|| visit.refusal())?;
    let has_own_title = page == 0 && sections.first().is_some_and(|first| first.level == 1);
    let pager = Pager { page, pages: parts.count() }.links(&own_address);
    let content = html! {
        .spread {
            (masthead(visit, &passage, Tab::Document))
            aside aria-label="About the document" { (outline(sections, &links, writing)) (properties(&markdown)) }
            .sheet {
                (standing(visit, &passage))
                @if has_pictures && passage.newer_version().is_some() {
                    p.notice { "Only the text has versions. The pictures are today's." }
                }
                @if page > 0 { (pager) }
                article.prose dir=(writing.direction()) lang=(writing.language) data-cite=(passage.cite().with_section(None)) {
                    @if !has_own_title { h1 { (passage.title) } }
                    (PreEscaped(body))
                }
                (pager)
            }
        }
    };
    Ok(layout::page(visit, &passage.title, content))
}

/// The passage of the match that leads here.
fn highlighted(visit: &Visit, tree: &Tree) -> Option<Passage> {
    let given = &visit.parameters;
    let extent = article::locate(tree, given.line?, [&given.starts, &given.ends])?;
    Some(Passage { extent, highlighter: Highlighter::new([&*given.words]) })
}

/// Where a link in the document leads, if anywhere.
fn address(
    target: &Target,
    map: &LinkMap,
    passage: &Excerpt,
    anchors: &Anchors,
    links: &SectionLinks,
) -> Option<String> {
    match map.resolve(&passage.version().path, target) {
        Destination::Here(anchor) => {
            let is_top = anchor.is_empty() || anchor.eq_ignore_ascii_case("top");
            let section = anchors.find(anchor);
            section
                .map(|place| links.to(place, &passage.sections()[place].name))
                .or_else(|| is_top.then(|| "#".to_owned()))
        }
        Destination::Document(uri, "") => Some(links.addresses.document(&uri)),
        // Only the other document knows its anchors, and it is read once the link is followed.
        Destination::Document(uri, anchor) => {
            Some(with(&links.addresses.document(&uri), "anchor", anchor))
        }
        Destination::Citation(uri) => links.addresses.citation(uri),
        Destination::Elsewhere => {
            let has_scheme = |url: url::Url| SCHEMES.contains(&url.scheme());
            let is_safe =
                target.address.starts_with("//") || target.address.parse().is_ok_and(has_scheme);
            is_safe.then(|| target.address.clone())
        }
        Destination::Missing(_) | Destination::Unknown => None,
    }
}

fn outline(sections: &[Section], links: &SectionLinks, writing: Writing) -> Markup {
    let has_one_title = sections.iter().rposition(|section| section.level == 1) == Some(0);
    let mut entries: Vec<_> = sections.iter().enumerate().skip(has_one_title.into()).collect();
    let top = entries.iter().map(|(_, section)| section.level).min().unwrap_or(1);
    let left_out = entries.len().saturating_sub(MAX_OUTLINE_ENTRIES);
    if left_out > 0 {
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
                    ol.outline dir=(writing.direction()) lang=(writing.language) {
                        @for (place, section) in entries {
                            li data-depth=((section.level - top).min(3)) {
                                a href=(links.to(place, &section.name)) { (layout::heading(&section.heading)) }
                            }
                        }
                    }
                    @if left_out > 0 { p.quiet { "Not listed: " (count(left_out, "more heading")) "." } }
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
                        @for value in values { dd { (layout::name(value)) } }
                    }
                }
            }
        }
    }
}
