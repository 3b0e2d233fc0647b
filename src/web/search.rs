//! What `search_knowledge` answers.

use axum::response::Response;
use maud::{Markup, html};

use super::address::{Tab, with};
use super::visit::Visit;
use super::writing::Writing;
use super::{article, citation, cited, contents, layout};
use crate::Result;
use crate::api::{Filters, Match, SearchRequest, SearchResult};
use crate::model::{Uri, path};
use crate::search::analysis::{Highlighter, MIN_PREFIX_LETTERS, is_glyph};
use crate::text::{count, is_longer};

pub fn show(visit: &mut Visit) -> Result<Response> {
    let typed = visit.parameters.query.clone();
    if typed.trim().is_empty() {
        return contents::show(visit);
    }
    let pasted = visit.addresses.as_citations(&typed);
    if citation::is_meant(&pasted) {
        return cited::show(visit, &pasted);
    }
    let Some((query, mut found)) = answer(visit, &typed)? else {
        let content = html! { .column { h1.caption data-announce { "Keep typing" } } };
        return Ok(layout::page(visit, &typed, content));
    };
    let limit = visit.parameters.limit.unwrap_or(SearchRequest::DEFAULT_LIMIT);
    let has_more = found.matches.len() > limit;
    found.matches.truncate(limit);
    visit.note_search(&found);
    let writings: Vec<_> = found.matches.iter().map(|found| writing_of(visit, found)).collect();
    let (highlighter, folder) = (found.highlighter(&query), &*visit.parameters.folder);
    let content = html! {
        .column {
            h1.caption data-announce { (summary(&found, (query != typed).then_some(&query))) }
            @if !folder.is_empty() {
                p.quiet {
                    "Only in " bdi { (folder) } ". "
                    a href=(visit.addresses.search(&query, "")) { "Search everywhere" }
                }
            }
            @if let Some(notice) = &found.notice { p.notice { (notice) } }
            ol.matches {
                @for (found, &writing) in found.matches.iter().zip(&writings) {
                    (Entry { visit, query: &query, highlighter: &highlighter, writing }.of(found))
                }
            }
            @if has_more {
                @let address = visit.addresses.search(&query, folder);
                p { a data-stop href=(with(&address, "limit", SearchRequest::MAX_LIMIT)) { "More matches" } }
            }
        }
    };
    Ok(layout::page(visit, &typed, content))
}

/// The query that is answered, and its result. While it is typed, its last word is the start of
/// one. A start too short for that is left out unless it is a word, which may leave nothing.
fn answer(visit: &mut Visit, typed: &str) -> Result<Option<(String, SearchResult)>> {
    let rest = typed.trim_end_matches(|c: char| c.is_alphanumeric() && !is_glyph(c));
    let last = &typed[rest.len()..];
    let has_room = !is_longer(typed, SearchRequest::MAX_QUERY_CHARACTERS - 1);
    if !visit.parameters.typing || last.is_empty() || !has_room {
        return search(visit, typed).map(Some);
    }
    if last.chars().count() >= MIN_PREFIX_LETTERS {
        return search(visit, &format!("{typed}*")).map(Some);
    }
    match search(visit, typed)? {
        (query, found) if !found.weak && !found.matches.is_empty() => Ok(Some((query, found))),
        _ if rest.contains(char::is_alphanumeric) => search(visit, rest.trim_end()).map(Some),
        _ => Ok(None),
    }
}

/// With one match more than is shown, to tell whether there are more.
fn search(visit: &mut Visit, query: &str) -> Result<(String, SearchResult)> {
    let request = SearchRequest {
        limit: visit.parameters.limit.or(Some(SearchRequest::DEFAULT_LIMIT + 1)),
        filters: Filters { folder: Some(visit.parameters.folder.clone()), ..Filters::default() },
        ..SearchRequest::new(query)
    };
    let found = visit.shelf.search(&request)?;
    Ok((request.query, found))
}

/// A match's own words tell, unless just a few of them run from right to left. Those may be a
/// quotation, or all that is left beside Latin names, and only the document says which.
fn writing_of(visit: &mut Visit, found: &Match) -> Writing {
    let more = found.more.iter().map(|more| &*more.snippet);
    let words: Vec<_> =
        [&*found.title, &found.heading, &found.snippet].into_iter().chain(more).collect();
    let own = Writing::of(&words.join("\n"));
    let is_open = own.is_mixed && !own.is_right_to_left;
    let document = is_open.then(|| visit.shelf.passage(&found.uri, None).ok()).flatten();
    document.map_or(own, |document| Writing::of(document.whole_text()))
}

/// `query` is given if it is not what was typed.
fn summary(found: &SearchResult, query: Option<&String>) -> String {
    let query = query.map(|query| format!(" for “{query}”")).unwrap_or_default();
    match found.matches.len() {
        0 => format!("No matches{query}"),
        _ if found.weak => format!("Only weak matches{query}, as a model gets them"),
        1 => format!("The one match{query}, as a model gets it"),
        several => format!("The best {several} matches{query}, as a model gets them"),
    }
}

/// What one match is shown with.
struct Entry<'a> {
    visit: &'a Visit<'a>,
    query: &'a str,
    highlighter: &'a Highlighter,
    /// Of its document.
    writing: Writing,
}

impl Entry<'_> {
    fn of(&self, found: &Match) -> Markup {
        let address = self.address(&found.cite, found.line, &found.snippet);
        html! {
            li {
                h2 dir=(self.writing.direction_of(&found.title)) lang=(self.writing.language) {
                    a data-stop href=[address] { (self.marked(&found.title)) }
                }
                p.place {
                    @if found.is_staff_only { (layout::restricted()) }
                    (self.file(found))
                    @if let Some(page) = found.page { " · page " (page) }
                    " · " time { (found.date.strftime("%-d %b %Y")) }
                    @if let Some(copies) = found.copies {
                        " · " (count(copies as usize, "older or identical document")) " folded in"
                    }
                }
                @if let Some(trail) = self.trail(found, &found.heading) { p.place { (trail) } }
                (self.snippet(&found.snippet))
                @for more in &found.more {
                    .more {
                        p.place {
                            a href=[self.address(&more.cite, more.line, &more.snippet)] { "Also at line " (more.line) }
                            @if let Some(page) = more.page { " · page " (page) }
                            @if let Some(trail) = self.trail(found, &more.heading) { " · " (trail) }
                        }
                        (self.snippet(&more.snippet))
                    }
                }
                (layout::citation(&found.cite))
            }
        }
    }

    /// Each folder in the path narrows the search.
    fn file(&self, found: &Match) -> Markup {
        html! {
            bdi dir="ltr" {
                @for folder in path::ancestors(&found.path) {
                    a href=(self.visit.addresses.search(self.query, folder)) title="Search only in this folder" {
                        bdi { (path::file_name(folder)) }
                    } "/"
                }
                bdi { (path::file_name(&found.path)) } ":" (found.line)
            }
        }
    }

    /// Without the title, which stands above it.
    fn trail(&self, found: &Match, headings: &str) -> Option<Markup> {
        let is_known = |heading: &&str| heading.is_empty() || *heading == found.title;
        let below: Vec<_> = headings.split(" > ").skip_while(is_known).collect();
        (!below.is_empty()).then(|| {
            html! {
                bdi dir=(self.writing.direction_of(headings)) lang=(self.writing.language) {
                    @for (place, heading) in below.iter().enumerate() {
                        @if place > 0 { " › " } (layout::heading(heading))
                    }
                }
            }
        })
    }

    fn snippet(&self, text: &str) -> Markup {
        let (language, direction) = (self.writing.language, self.writing.direction_of(text));
        html! { p.snippet dir=(direction) lang=(language) { (self.marked(text)) } }
    }

    fn marked(&self, text: &str) -> Markup {
        html! {
            @for (piece, is_match) in self.highlighter.split(text) {
                @if is_match { mark { (piece) } } @else { (piece) }
            }
        }
    }

    /// It opens the document at the snippet.
    fn address(&self, cite: &str, line: u32, snippet: &str) -> Option<String> {
        let marks = self.highlighter.split(snippet).into_iter().filter(|&(_, is_match)| is_match);
        let words = marks.map(|(word, _)| word).collect::<Vec<_>>().join(" ");
        let [starts, ends] = article::cues(snippet);
        let document = self.visit.addresses.tab(Tab::Document, &Uri::parse(cite)?);
        let given =
            [("line", line.to_string()), ("starts", starts), ("ends", ends), ("words", words)];
        let address =
            given.iter().fold(document, |address, (name, value)| with(&address, name, value));
        Some(address + "#_passage")
    }
}
