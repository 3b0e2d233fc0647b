//! A document's versions, and what changed between two.

use axum::response::Response;
use maud::{Markup, html};

use super::address::{Tab, with};
use super::masthead::masthead;
use super::visit::Visit;
use super::writing::Writing;
use super::{diff, layout};
use crate::Result;
use crate::api::{Comparison, HistoryRequest, VersionEntry};
use crate::model::Uri;

pub fn show(visit: &mut Visit) -> Result<Response> {
    let comparison = visit.shelf.compare(&HistoryRequest {
        uri: visit.uri.clone(),
        from_version: visit.parameters.from,
        to_version: visit.parameters.to,
    })?;
    let Comparison { versions, sides, .. } = &comparison;
    versions.iter().for_each(|entry| visit.note_shown(&entry.cite, entry.version));
    let compared = sides.as_ref().map(|[(from, _), (to, _)]| (*from, *to));
    // With nothing to compare, the version that was asked for is the oldest.
    let shown = versions.iter().find(|entry| compared.is_some_and(|(_, to)| entry.version == to));
    let shown = shown.or(versions.last()).ok_or_else(|| visit.refusal())?;
    let passage = visit.shelf.passage(&shown.cite, None)?;
    let address = visit.addresses.tab(Tab::History, &Uri { pin: None, ..passage.uri.clone() });
    let numbers = visit.shelf.version_numbers(&shown.cite)?;
    let oldest_listed = versions.last().map_or(0, |entry| entry.version);
    let older = numbers.iter().find(|&&number| number < oldest_listed);
    // The first version has none before it, so the form offers the one after.
    let next = numbers.iter().rfind(|&&number| number > shown.version);
    let chosen = compared.or(next.map(|&next| (shown.version, next)));
    let content = html! {
        .spread.wide {
            (masthead(visit, &passage, Tab::History))
            aside aria-label="Versions" {
                details open {
                    summary.caption { "Versions" }
                    ol.versions {
                        @if numbers.first() != versions.first().map(|entry| &entry.version) {
                            li { a href=(address) { strong { "← Newest" } } }
                        }
                        @for entry in versions { (version(entry, shown, &address)) }
                        @if let Some(older) = older {
                            li { a href=(with(&address, "to", older)) { strong { "Older →" } } }
                        }
                    }
                }
            }
            .sheet {
                h1 { (layout::name(&passage.title)) }
                @if let Some(moment) = passage.deleted_at() {
                    p.notice { "This document was found deleted on " (layout::day(moment)) "." }
                }
                @if let Some((from, to)) = chosen {
                    form.compare action=(address) {
                        label { "From version " (choice("from", from, &numbers)) }
                        label { "to " (choice("to", to, &numbers)) }
                        button { "Compare" }
                    }
                }
                @if let Some(diff) = comparison.diff() {
                    (diff::table(&diff, Writing::of(passage.whole_text())))
                } @else {
                    p.quiet { "There is no earlier version to compare this one with." }
                }
            }
        }
    };
    Ok(layout::page(visit, &format!("History of {}", passage.title), content))
}

fn version(entry: &VersionEntry, shown: &VersionEntry, address: &str) -> Markup {
    let is_shown = entry.version == shown.version;
    html! {
        li {
            a href=(with(address, "to", entry.version)) aria-current=[is_shown.then_some("true")] {
                strong { "Version " (entry.version) }
                time datetime=(entry.changed_at) { (entry.changed_at.strftime("%-d %b %Y, %H:%M UTC")) }
                @if entry.path != shown.path { bdi { (entry.path) } }
            }
        }
    }
}

fn choice(name: &str, chosen: u32, numbers: &[u32]) -> Markup {
    html! { select name=(name) { @for &number in numbers { option selected[number == chosen] { (number) } } } }
}
