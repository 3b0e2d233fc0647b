//! How close together a document has the query's words.

use crate::search::weights;

/// Half a window, in words.
pub const HALF: u32 = 48;

/// A term's positions in one document.
pub struct Occurrences {
    pub positions: Vec<u32>,
    /// What [`Self::value`] would be if none of it went to related words.
    pub full_value: f32,
    /// Its weight times its IDF.
    pub value: f32,
    pub place: Option<u32>,
    pub is_in_title: bool,
    pub is_in_path: bool,
    /// Its number among the query's terms.
    pub term: usize,
}

/// BM25's worth of a count in a text of some length: 1 for one occurrence at the average length,
/// and never much over 2.
pub fn saturate(count: f32, relative_length: f32) -> f32 {
    count * (weights::K1 + 1.0)
        / (count + weights::K1 * (1.0 - weights::B + weights::B * relative_length))
}

/// The score of each window that covers a document, where each overlaps the next by half. The
/// title is read as part of each.
pub fn windows(terms: &[Occurrences], length: u32) -> Vec<f32> {
    let mut scores = vec![0.0; (length / HALF + 1) as usize];
    let mut from_title = 0.0;
    for term in terms {
        let worth = |count: usize| {
            term.value * saturate((count + usize::from(term.is_in_title)) as f32, 1.0)
        };
        let given = worth(0);
        from_title += given;
        let halves = term.positions.chunk_by(|a, b| a / HALF == b / HALF);
        let mut halves = halves.map(|run| ((run[0] / HALF) as usize, run.len())).peekable();
        let mut previous = None;
        while let Some((number, count)) = halves.next() {
            if number > 0 && previous != Some(number - 1) {
                scores[number - 1] += worth(count) - given;
            }
            let following = halves
                .peek()
                .filter(|(next, _)| *next == number + 1)
                .map_or(0, |(_, count)| *count);
            scores[number] += worth(count + following) - given;
            previous = Some(number);
        }
    }
    scores.iter_mut().for_each(|score| *score += from_title);
    scores
}

/// Rewards neighbours in the query for being neighbours in the document. `terms` are in the query's
/// order.
pub fn proximity(terms: &[Occurrences]) -> f32 {
    let mut words = terms.iter().filter_map(|term| Some((term.place?, term))).peekable();
    let mut score = 0.0;
    while let (Some((first_place, first)), Some((second_place, second))) =
        (words.next(), words.peek())
    {
        // As far apart as in the query, with one word to spare.
        let reach = second_place.saturating_sub(first_place).min(3) + 1;
        let mut later = second.positions.iter().peekable();
        let is_followed = |&position: &u32| {
            while later.next_if(|&&next| next <= position).is_some() {}
            later.peek().is_some_and(|&&next| next - position <= reach)
        };
        let count = first.positions.iter().copied().filter(is_followed).take(16).count();
        score += f32::midpoint(first.full_value, second.full_value) * saturate(count as f32, 1.0);
    }
    score
}
