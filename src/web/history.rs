//! A document's versions, and what changed between two.

use axum::response::Response;
use maud::{Markup, html};

use super::address::{Tab, with};
use super::masthead::masthead;
use super::visit::Visit;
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
    let Comparison { versions, sides, notices } = &comparison;
    versions.iter().for_each(|entry| visit.note_shown(&entry.cite, entry.version));
    let compared = sides.as_ref().map(|[(from, _), (to, _)]| (*from, *to));
    // With nothing to compare, the version that was asked for is the oldest.
    let shown = versions.iter().find(|entry| compared.is_some_and(|(_, to)| entry.version == to));
    let shown = shown.or(versions.last()).ok_or_else(|| visit.refusal())?;
    let passage = visit.shelf.passage(&shown.cite, None)?;
    let address = visit.addresses.tab(Tab::History, &Uri { pin: None, ..passage.uri.clone() });
    let content = html! {
        .spread.wide {
            (masthead(visit, &passage, Tab::History))
            aside aria-label="Versions" {
                details open {
                    summary.caption { "Versions" }
                    ol.versions {
                        @for entry in versions { (version(entry, shown, &address)) }
                    }
                }
            }
            .sheet {
                h1 dir="auto" { (passage.title) }
                @for notice in notices { p.notice { (notice) } }
                @if let Some(((from, to), diff)) = compared.zip(comparison.diff()) {
                    form.compare action=(address) {
                        label { "From version " (choice("from", from, versions)) }
                        label { "to " (choice("to", to, versions)) }
                        button { "Compare" }
                    }
                    (diff::table(&diff))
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

fn choice(name: &str, chosen: u32, versions: &[VersionEntry]) -> Markup {
    let mut numbers: Vec<_> = versions.iter().map(|entry| entry.version).collect();
    if !numbers.contains(&chosen) {
        numbers.push(chosen);
    }
    html! { select name=(name) { @for number in numbers { option selected[number == chosen] { (number) } } } }
}
