//! Having a cross-encoder read the best passages, and ordering them and their documents anew.

use super::rank::Candidate;
use super::{Hit, Models, Query, Snippet, weights};
use crate::text::clip;

/// Of the title and headings that it reads in front of a passage.
const CONTEXT_CHARACTERS: usize = 120;

/// How many passages it reads of each of the first documents. Each takes some milliseconds.
pub const PASSAGES: [usize; 4] = [2, 2, 1, 1];

/// `hits` are those of the first candidates. Returns the log-odds that the best passage answers.
pub fn rerank(
    models: &dyn Models,
    query: &Query,
    candidates: &[Candidate],
    hits: &mut Vec<Hit>,
) -> Option<f32> {
    let texts = hits.iter().zip(PASSAGES).flat_map(|(hit, most)| {
        hit.snippets.iter().take(most).map(|snippet| with_context(hit, snippet))
    });
    let texts: Vec<_> = texts.collect();
    let scores =
        models.rerank(&query.corrected(), &texts.iter().map(String::as_str).collect::<Vec<_>>());

    let mut left = scores.iter().copied();
    let mut reranked = Vec::new();
    for ((mut hit, candidate), most) in
        hits.drain(..PASSAGES.len().min(hits.len())).zip(candidates).zip(PASSAGES)
    {
        let read = hit.snippets.len().min(most);
        let mut snippets: Vec<_> = hit.snippets.drain(..read).zip(&mut left).collect();
        let best = snippets.iter().map(|(_, score)| *score).fold(f32::MIN, f32::max);
        let worth = |(snippet, score): &(Snippet, f32)| {
            score + weights::BEFORE_RERANKING * snippet.likelihood.max(f32::MIN_POSITIVE).ln()
        };
        snippets.sort_by(|a, b| worth(b).total_cmp(&worth(a)));
        hit.snippets.splice(..0, snippets.into_iter().map(|(snippet, _)| snippet));
        reranked.push((candidate.score + weights::RERANKED * best, hit));
    }
    reranked.sort_by(|a, b| b.0.total_cmp(&a.0));
    hits.splice(..0, reranked.into_iter().map(|(_, hit)| hit));
    scores.into_iter().reduce(f32::max)
}

fn with_context(hit: &Hit, snippet: &Snippet) -> String {
    let title = hit.document.title();
    let heading = snippet.trail.last().filter(|heading| *heading != title);
    let context = [title].into_iter().chain(heading.map(String::as_str));
    let context: Vec<_> = context.map(|name| clip(name, CONTEXT_CHARACTERS)).collect();
    format!("{}. {}", context.join(": "), snippet.text)
}
