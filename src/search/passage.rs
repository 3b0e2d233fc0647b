//! How close together a document has the query's words.

/// Half a passage, in words.
const HALF: u32 = 48;
/// BM25's parameters: how slowly a count saturates, and how much length discounts it.
const K1: f32 = 1.2;
const B: f32 = 0.75;

/// A term's positions in one document.
pub struct Occurrences {
    pub positions: Vec<u32>,
    /// Its weight times its IDF.
    pub value: f32,
    pub place: Option<u32>,
    pub is_in_title: bool,
}

pub struct Passage {
    pub score: f32,
    /// Of the most valuable word in it.
    pub position: u32,
}

/// BM25's worth of a count in a text of some length: 1 for one occurrence at the average length,
/// and never much over 2.
pub fn saturate(count: f32, relative_length: f32) -> f32 {
    count * (K1 + 1.0) / (count + K1 * (1.0 - B + B * relative_length))
}

/// The best of the passages that cover the document, each overlapping the next by half.
/// The title is read as part of each.
pub fn best(terms: &[Occurrences], length: u32) -> Passage {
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
    let (number, score) =
        (0u32..).zip(scores).fold((0, 0.0), |best, next| if next.1 > best.1 { next } else { best });
    let span = number * HALF..(number + 2) * HALF;
    let inside = terms.iter().filter_map(|term| {
        let first = *term
            .positions
            .get(term.positions.partition_point(|&position| position < span.start))?;
        span.contains(&first).then_some((term.value, first))
    });
    let position = inside.max_by(|a, b| a.0.total_cmp(&b.0)).map_or(0, |(_, position)| position);
    Passage { score: from_title + score, position }
}

/// Rewards neighbours in the query for being neighbours in the document. `terms` are in the query's
/// order.
pub fn nearness(terms: &[Occurrences]) -> f32 {
    let words: Vec<_> = terms.iter().filter_map(|term| Some((term.place?, term))).collect();
    let pairs = words.array_windows().map(|[(first_place, first), (second_place, second)]| {
        // As far apart as in the query, with one word to spare.
        let reach = second_place.saturating_sub(*first_place).min(3) + 1;
        let mut later = second.positions.iter().peekable();
        let is_followed = |&&position: &&u32| {
            while later.next_if(|&&next| next <= position).is_some() {}
            later.peek().is_some_and(|&&next| next - position <= reach)
        };
        let count = first.positions.iter().filter(is_followed).take(16).count();
        f32::midpoint(first.value, second.value) * saturate(count as f32, 1.0)
    });
    pairs.sum()
}
