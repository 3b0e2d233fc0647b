//! Searching a shelf.

use schemars::JsonSchema;
use serde::Deserialize;

use super::filter::Filter;
use super::{Filters, Match, SearchResult, Shelf, Text};
use crate::model::Pin;
use crate::search::{self, Embeddings, Found, Hit, Question};
use crate::text::is_longer;
use crate::{Error, Result};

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
        let mut found = self.find_hits(&request.query, &filter, limit, embeddings)?;
        if self.catch_up(found.hits.iter().map(|hit| &*hit.document)) {
            found = self.find_hits(&request.query, &filter, limit, embeddings)?;
        }
        let mut notices: Vec<_> = self.notice().map(str::to_owned).into_iter().collect();
        notices.extend(readiness.notice(pending));
        notices.extend(found.corrections.iter().map(|(typed, meant)| {
            format!("Spelling corrected: searched for \"{meant}\" instead of \"{typed}\".")
        }));
        if found.hits.is_empty() {
            let advice = match (filter.is_open(), found.has_phrase) {
                (false, _) => "Try other words or fewer filters",
                (true, true) => "Quoted words must occur in that order: try without the quotes",
                (true, false) => "Try other words",
            };
            notices.push(format!("Nothing matched. {advice}, or list the documents."));
        }
        let matches = found.hits.into_iter().map(|hit| self.describe(hit)).collect();
        let corrections = found.corrections.into_iter().map(|(_, meant)| meant).collect();
        Ok(SearchResult {
            matches,
            corrections,
            notice: (!notices.is_empty()).then(|| notices.join(" ")),
        })
    }

    fn find_hits(
        &self,
        query: &str,
        filter: &Filter,
        limit: usize,
        embeddings: Option<&Embeddings>,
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
            embeddings,
        };
        search::find(scope, &question, &self.texts())
    }

    fn describe(&self, Hit { document, snippet }: Hit) -> Match {
        let uri = self.uri(&document);
        Match {
            uri: uri.to_string(),
            url: self.url(&document, snippet.section.as_deref()),
            title: document.title().to_owned(),
            version: document.version,
            path: document.local_path().to_owned(),
            line: snippet.line.max(1),
            heading: snippet.trail.join(" > "),
            cite: uri
                .with_pin(Pin::new(document.version, &document.hash))
                .with_section(snippet.section)
                .to_string(),
            snippet: snippet.text,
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
