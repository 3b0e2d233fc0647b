//! What stands above a document in each of its views: its place, its version and its citation.

use maud::{Markup, html};

use super::address::{Tab, with};
use super::layout;
use super::visit::Visit;
use crate::api::Excerpt;
use crate::model::Uri;

const TABS: [(Tab, &str); 3] =
    [(Tab::Document, "Document"), (Tab::Source, "Source"), (Tab::History, "History")];

pub fn masthead(visit: &Visit, passage: &Excerpt, current: Tab) -> Markup {
    let version = passage.version();
    visit.note_shown(&passage.cite().to_string(), version.number);
    let whole = passage.uri.clone().with_section(None);
    html! {
        header.masthead {
            (layout::breadcrumbs(visit, &version.path))
            .tabs {
                nav aria-label="Views of the document" {
                    @for (tab, label) in TABS {
                        a href=(visit.addresses.tab(tab, &whole))
                            aria-current=[(tab == current).then_some("page")] { (label) }
                    }
                }
                p.quiet {
                    @if passage.is_staff_only() { (layout::restricted()) }
                    "Version " (version.number) " · " (layout::day(version.changed_at))
                }
            }
            (layout::citation(&passage.cite().to_string()))
        }
        // It comes out from under the masthead, which says the same to a screen reader.
        p.running aria-hidden="true" { (layout::name(&passage.title)) span { "Version " (version.number) } }
    }
}

/// Says so if these are not today's words.
pub fn standing(visit: &Visit, passage: &Excerpt) -> Markup {
    let number = passage.version().number;
    let current = Uri::new(&passage.uri.tenant, &passage.uri.id);
    let history = visit.addresses.tab(Tab::History, &current);
    let same_place = visit.addresses.same_place(&current.with_section(passage.uri.section.clone()));
    html! {
        @if passage.is_deleted() {
            p.notice.standing { "This document has been deleted. You are reading its version " (number) "." }
        } @else if let Some(newer) = passage.newer_version() {
            p.notice.standing {
                "A newer version exists. "
                a href=(same_place) { "Read version " (newer) }
                ", or "
                a href=(with(&with(&history, "from", number), "to", newer)) { "see what has changed" }
                "."
            }
        }
    }
}
