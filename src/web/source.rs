//! A document's text as `read_document` gives it.

use axum::response::Response;
use maud::html;

use super::address::Tab;
use super::layout;
use super::masthead::{masthead, standing};
use super::pager::Pager;
use super::visit::Visit;
use super::writing::Writing;
use crate::Result;
use crate::formats::markdown::payloads;
use crate::text::{clip, count_lines};

const PAGE_CHARACTERS: usize = 100_000;

pub fn show(visit: &mut Visit) -> Result<Response> {
    let passage = visit.shelf.passage(&visit.uri, None)?;
    let text = &*payloads::shortened(passage.whole_text());
    let pager = Pager::of(visit, text.chars().count().div_ceil(PAGE_CHARACTERS))?;
    let before = clip(text, pager.page * PAGE_CHARACTERS);
    let shown = clip(&text[before.len()..], PAGE_CHARACTERS);
    let writing = Writing::of(text);
    let content = html! {
        .spread {
            (masthead(visit, &passage, Tab::Source))
            .sheet {
                (standing(visit, &passage))
                h1.caption { "The text that a model reads" }
                ol.source start=(count_lines(before) + 1) lang=(writing.language) {
                    @for line in shown.lines() { li { div dir=(writing.direction_of(line)) { (line) } } }
                }
                (pager.links(&visit.addresses.tab(Tab::Source, &passage.uri)))
            }
        }
    };
    Ok(layout::page(visit, &passage.title, content))
}
