//! Choosing the passages of a document that are most likely to hold the answer.
//!
//! Each sentence gets a likelihood of being the answer. A passage is a run of sentences that fits a
//! snippet, and the best is the one whose sentences are together the most likely.

mod likelihood;
mod runs;

use super::index::page::{self, Page};
use super::index::{MAX_CHARACTERS, Scope, Texts};
use super::rank::{Candidate, HALF_WINDOW};
use super::{PassageScore, Query, weights};
use crate::Result;
use likelihood::Scorer;
use runs::Runs;

/// Of a longer document, only the pages that are best by words and by meaning are read.
const MAX_PAGES: usize = 4;

#[derive(Default)]
pub struct Snippet {
    pub text: String,
    pub line: u32,
    /// That of its likeliest sentence, which may stand on a later page of a PDF.
    pub best_line: u32,
    /// The headings and labels that it stands under, outermost first.
    pub trail: Vec<String>,
    /// The name of its section.
    pub section: Option<String>,
    /// How likely it is to be the answer, where the document's best has 1.
    pub likelihood: f32,
    /// Of the stretch of text in which it starts. 0 without search by meaning.
    pub similarity: f32,
}

/// At least one and at most `wanted`, best first. They do not overlap.
pub fn choose(
    scope: &Scope,
    query: &Query,
    candidate: &Candidate,
    similar: &[PassageScore],
    texts: &Texts,
    wanted: usize,
) -> Result<Vec<Snippet>> {
    let dictionary = page::dictionary(scope.document(candidate.doc), texts)?;
    let scorer = Scorer::new(query, candidate, similar, scope.body_length(candidate.doc));
    let most = if wanted > 1 { MAX_PAGES } else { 1 };
    let numbers = best_pages(scope, candidate, similar, scorer.full_match(), most);
    let bytes = numbers.into_iter().map(|number| scope.page(candidate.doc, number, &dictionary));
    let bytes = bytes.collect::<Result<Vec<_>>>()?;
    let pages = bytes.iter().map(|bytes| Page::read(bytes)).collect::<Result<Vec<_>>>()?;

    let scores: Vec<_> = pages.iter().map(|page| scorer.score(&page.pieces)).collect();
    let top = scores.iter().flatten().map(|score| score.log_odds).fold(f32::MIN, f32::max);
    let mut all: Vec<_> = pages
        .iter()
        .zip(scores)
        .map(|(page, scores)| Runs::new(page, &scorer, scores, top))
        .collect();

    let (mut snippets, mut best) = (Vec::new(), None);
    // A query that is the document's title asks for its opening.
    while snippets.len() < if candidate.naming.is_some() { 1 } else { wanted } {
        let must_match = !snippets.is_empty();
        let runs = all.iter_mut().filter_map(|runs| Some((runs.best(must_match)?, runs)));
        let Some((run, runs)) = runs.rev().max_by(|a, b| a.0.odds.total_cmp(&b.0.odds)) else {
            break;
        };
        let likelihood = run.odds / *best.get_or_insert(run.odds);
        if likelihood < weights::MORE {
            break;
        }
        snippets.push(Snippet {
            likelihood,
            similarity: scorer.similarity_at(run.position),
            ..runs.take(run)
        });
    }
    if snippets.is_empty() {
        // It has nothing but a title.
        snippets.push(all.first().map(Runs::first_piece).unwrap_or_default());
    }
    Ok(snippets)
}

/// In the document's order.
fn best_pages(
    scope: &Scope,
    candidate: &Candidate,
    similar: &[PassageScore],
    full_match: f32,
    most: usize,
) -> Vec<u32> {
    let last = page::page_of(scope.body_length(candidate.doc).saturating_sub(1));
    if (last as usize) < most || candidate.naming.is_some() {
        return (0..=last).take(most).collect();
    }
    let top_window = candidate.windows.iter().copied().fold(f32::MIN_POSITIVE, f32::max);
    let (mut by_words, mut by_meaning) =
        (vec![0.0_f32; last as usize + 1], vec![0.0_f32; last as usize + 1]);
    let raise = |scores: &mut [f32], position: u32, score: f32| {
        let best = &mut scores[page::page_of(position).min(last) as usize];
        *best = best.max(score);
    };
    for term in &candidate.occurrences {
        for &position in &term.positions {
            let window =
                candidate.windows.get((position / HALF_WINDOW) as usize).copied().unwrap_or(0.0);
            raise(&mut by_words, position, window / top_window);
        }
    }
    similar
        .iter()
        .for_each(|passage| raise(&mut by_meaning, passage.span.start, passage.similarity));
    let worth = |number: &u32| {
        full_match * by_words[*number as usize] + weights::SIMILARITY * by_meaning[*number as usize]
    };
    let mut numbers: Vec<_> = (0..=last).collect();
    numbers.sort_by(|a, b| worth(b).total_cmp(&worth(a)));
    numbers.truncate(most);
    // A sentence belongs to the page on which it starts, so a page's first words may be on the one
    // before.
    let spills = |&position: &u32| {
        let earlier = page::page_of(position.saturating_sub(MAX_CHARACTERS as u32));
        (earlier < numbers[0] && page::page_of(position) == numbers[0]).then_some(earlier)
    };
    let earlier = candidate.occurrences.iter().flat_map(|term| &term.positions).find_map(spills);
    numbers.extend(earlier);
    numbers.sort_unstable();
    numbers.dedup();
    numbers
}
