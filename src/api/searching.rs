//! Searching a shelf.

use schemars::JsonSchema;
use serde::Deserialize;

use super::filter::Filter;
use super::{Filters, Match, Passage, SearchResult, Shelf, Text};
use crate::formats::Format;
use crate::formats::convert::pages::page_of;
use crate::model::Pin;
use crate::search::{self, Found, Hit, Models, Question};
use crate::text::is_longer;
use crate::{Error, Result};

/// Of a result's text with the default limit. Some hosts show a model little more.
const DEFAULT_RESULT_BYTES: usize = 6000;

/// A question, and how to narrow its answer.
#[derive(Clone, Debug, Default, Deserialize, JsonSchema)]
pub struct SearchRequest {
    /// A question or keywords, up to 2,000 characters.
    pub query: String,
    /// How many matches; 5 by default.
    #[schemars(range(min = 1, max = SearchRequest::MAX_LIMIT))]
    pub limit: Option<usize>,
    /// They apply before the best matches are chosen.
    #[serde(flatten)]
    pub filters: Filters,
}

impl SearchRequest {
    pub(crate) const MAX_QUERY_CHARACTERS: usize = 2000;
    pub(crate) const DEFAULT_LIMIT: usize = 5;
    pub(crate) const MAX_LIMIT: usize = 20;

    /// With no filters, and the default limit.
    pub fn new(query: impl Into<String>) -> Self {
        Self { query: query.into(), ..Self::default() }
    }

    pub(crate) fn checked_limit(&self) -> Result<usize> {
        if self.query.trim().is_empty() {
            return Err(Error::invalid(
                "The query is empty. Ask a question or give some words to search for.",
            ));
        }
        if is_longer(&self.query, Self::MAX_QUERY_CHARACTERS) {
            return Err(Error::invalid(format!(
                "The query is over {} characters. Shorten it.",
                Self::MAX_QUERY_CHARACTERS
            )));
        }
        let limit = Some(self.limit.unwrap_or(Self::DEFAULT_LIMIT))
            .filter(|limit| (1..=Self::MAX_LIMIT).contains(limit));
        limit.ok_or_else(|| Error::invalid(format!("limit must be from 1 to {}.", Self::MAX_LIMIT)))
    }
}

impl SearchResult {
    /// Leaves out further passages, those of later matches first, while its text is too long.
    fn trim_to(&mut self, bytes: usize) {
        while self.matches.iter().any(|found| !found.more.is_empty())
            && self.to_string().len() > bytes
        {
            let longest = self.matches.iter_mut().max_by_key(|found| found.more.len());
            longest.into_iter().for_each(|found| drop(found.more.pop()));
        }
    }
}

impl Shelf<'_> {
    /// The most that the texts for one question may have together.
    pub(crate) const EVIDENCE_CHARACTERS: usize = 24_000;

    /// The documents that best answer a question, each with its passage.
    pub fn search(&mut self, request: &SearchRequest) -> Result<SearchResult> {
        let (limit, filter) = (request.checked_limit()?, request.filters.compile()?);
        let readiness = self.readiness();
        let embeddings = readiness.embeddings();
        // Counted first, so that a document that is missed is never one that was not counted.
        let pending = embeddings.zip(self.scope()).map_or(0, |(own, scope)| own.pending(scope));
        let mut found =
            self.find_hits(&request.query, &filter, limit, embeddings.map(|own| own as _))?;
        if self.catch_up(found.hits.iter().map(|hit| &*hit.document)) {
            found =
                self.find_hits(&request.query, &filter, limit, embeddings.map(|own| own as _))?;
        }
        let mut notices: Vec<_> = self.notice().map(str::to_owned).into_iter().collect();
        notices.extend(readiness.notice(pending));
        notices.extend(found.corrections.iter().map(|(typed, meant)| {
            format!("Spelling corrected: searched for \"{meant}\" instead of \"{typed}\".")
        }));
        notices.extend(shortcoming(&found, &filter));
        notices.extend((!filter.is_open()).then(|| filter.mistake(self.documents())).flatten());
        let matches = found.hits.into_iter().map(|hit| self.describe(hit)).collect();
        let corrections = found.corrections.into_iter().map(|(_, meant)| meant).collect();
        let notice = (!notices.is_empty()).then(|| notices.join(" "));
        let mut result = SearchResult { matches, weak: found.is_weak, corrections, notice };
        result.trim_to(
            DEFAULT_RESULT_BYTES * limit.max(SearchRequest::DEFAULT_LIMIT)
                / SearchRequest::DEFAULT_LIMIT,
        );
        Ok(result)
    }

    fn find_hits(
        &self,
        query: &str,
        filter: &Filter,
        limit: usize,
        models: Option<&dyn Models>,
    ) -> Result<Found> {
        self.require_grant()?;
        let Some((scope, rules)) = self.scope().zip(self.rules()) else {
            return Ok(Found::default());
        };
        let question = Question {
            text: query,
            synonyms: &rules.synonyms,
            admits: &|document| filter.admits(document),
            limit,
            models,
        };
        search::find(scope, &question, &self.texts())
    }

    fn describe(&self, Hit { document, snippets, copies }: Hit) -> Match {
        let uri = self.uri(&document);
        let pinned = uri.clone().with_pin(Pin::new(document.version, &document.hash));
        let url = self.url(&document, snippets[0].section.as_deref());
        let has_pages = Format::of(&document.path).is_some_and(Format::has_pages);
        let paged_text = has_pages.then(|| self.texts()(&document).ok()).flatten();
        let mut passages = snippets.into_iter().map(|snippet| Passage {
            line: snippet.line.max(1),
            page: paged_text
                .as_deref()
                .and_then(|text| page_of(text, snippet.best_line.max(snippet.line))),
            heading: snippet.trail.join(" > "),
            cite: pinned.clone().with_section(snippet.section).to_string(),
            snippet: snippet.text,
        });
        let Passage { line, page, heading, cite, snippet } =
            passages.next().expect("a hit has a snippet");
        Match {
            uri: uri.to_string(),
            url,
            title: document.title().to_owned(),
            version: document.version,
            path: document.local_path().to_owned(),
            date: document.date(),
            line,
            page,
            heading,
            cite,
            snippet,
            more: passages.collect(),
            copies: (copies > 0).then_some(copies),
            is_staff_only: document.is_staff_only(),
        }
    }

    /// What to answer a question from: the best documents whole where they fit, else the part
    /// around their match.
    pub(crate) fn evidence(&mut self, question: &str) -> Result<(Vec<Text>, Option<String>)> {
        let SearchResult { matches, notice, .. } = self.search(&SearchRequest::new(question))?;
        let mut room = Self::EVIDENCE_CHARACTERS;
        let mut texts = Vec::new();
        for (place, found) in matches.iter().enumerate() {
            let share = if place + 1 == matches.len() { room } else { room / 2 };
            match self.excerpt(found, share) {
                Ok(text) => {
                    room -= text.text.chars().count();
                    texts.push(text);
                }
                Err(Error::NotFound(_)) => {}
                Err(error) => return Err(error),
            }
        }
        Ok((texts, notice))
    }
}

/// What to tell a caller whose question has found little or nothing.
fn shortcoming(found: &Found, filter: &Filter) -> Option<String> {
    let unknown: Vec<_> = found.unknown.iter().map(|word| format!("\"{word}\"")).collect();
    let unknown = if unknown.is_empty() {
        String::new()
    } else {
        format!(" No document has {}.", unknown.join(" or "))
    };
    if !found.hits.is_empty() {
        return found.is_weak.then(|| {
            format!("These matches are weak, so the documents may not answer this.{unknown}")
        });
    }
    let advice = match (filter.is_open(), found.has_phrase) {
        (false, _) => "Try other words or fewer filters",
        (true, true) => "Quoted words must occur in that order: try without the quotes",
        (true, false) => "Try other words",
    };
    Some(format!("Nothing matched.{unknown} {advice}, or list the documents."))
}
