//! One search, from the question to its snippets.

use std::sync::Arc;

use rayon::prelude::*;

use super::Texts;
use super::page::{self, Page};
use super::query::Query;
use super::rank::{self, Candidate};
use super::scope::Scope;
use super::snippet::{Reading, Snippet};
use crate::model::Document;
use crate::{Error, Result};

/// Snippets from less text are done before another thread has woken.
const BYTES_WORTH_SHARING: u64 = 50_000;

pub struct Question<'a> {
    pub text: &'a str,
    pub synonyms: &'a [Vec<String>],
    /// Applies before the best matches are chosen.
    pub admits: &'a dyn Fn(&Document) -> bool,
    pub limit: usize,
}

#[derive(Default)]
pub struct Found {
    /// Best first.
    pub hits: Vec<Hit>,
    /// Each unknown word with what was searched for in its place.
    pub corrections: Vec<(String, String)>,
    pub has_phrase: bool,
}

pub struct Hit {
    pub document: Arc<Document>,
    pub snippet: Snippet,
}

pub fn find(scope: &Scope, question: &Question, texts: &Texts) -> Result<Found> {
    let query = Query::new(scope, question.text, question.synonyms).map_err(fault)?;
    let candidates = rank::rank(scope, question.text, &query, question.admits).map_err(fault)?;
    let best = &candidates[..candidates.len().min(question.limit)];
    let hit = |candidate| hit(scope, candidate, texts);
    let bytes: u64 = best.iter().map(|candidate| scope.document(candidate.slot).size).sum();
    let hits = match bytes > BYTES_WORTH_SHARING {
        true => best.par_iter().map(hit).collect::<Result<_>>()?,
        false => best.iter().map(hit).collect::<Result<_>>()?,
    };
    Ok(Found { hits, has_phrase: query.has_phrase(), corrections: query.corrections })
}

fn hit(scope: &Scope, candidate: &Candidate, texts: &Texts) -> Result<Hit> {
    let document = scope.document(candidate.slot).clone();
    let markdown =
        if page::needs_markdown(document.size) { texts(&document)? } else { String::new() };
    let mut number = page::page_of(candidate.position);
    let mut may_turn_back = number > 0;
    loop {
        let unreadable = || fault("a page of it cannot be read");
        let page = page::unpack(&scope.page(candidate.slot, number).map_err(fault)?, &markdown)
            .ok_or_else(unreadable)?;
        let reading =
            Reading::new(Page::read(&page).ok_or_else(unreadable)?, &candidate.occurrences);
        // A piece belongs to the page on which it starts, so a page's first words may be on the one
        // before.
        if !may_turn_back || reading.has_any_term() {
            return Ok(Hit { snippet: reading.snippet(), document });
        }
        (number, may_turn_back) = (number - 1, false);
    }
}

fn fault(cause: impl ToString) -> Error {
    Error::storage("the search index".as_ref(), cause)
}
