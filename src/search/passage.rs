//! How close together a document has the query's words.

use super::knob;

/// A term's positions in one document.
pub struct Occurrences<'a> {
    pub positions: &'a [u32],
    /// Its weight times its rarity.
    pub value: f32,
    pub place: Option<u32>,
    pub is_in_title: bool,
}

pub struct Passage {
    pub score: f32,
    /// Of the most valuable word in it.
    pub position: u32,
}

/// Grows with a count, ever more slowly: 1 for one, and never above 1 + `k`.
pub fn saturate(count: f32, k: f32) -> f32 {
    count * (k + 1.0) / (count + k)
}

/// The best of the windows that cover the document, each overlapping the next by half.
/// The title is read as part of each.
pub fn best(terms: &[Occurrences], length: u32) -> Passage {
    let half = knob("half", 48.0) as u32;
    let k = knob("pk", 1.2);
    let in_title = knob("ptitle", 1.0);
    let mut scores = vec![0.0; (length / half + 1) as usize];
    let mut base = 0.0;
    for term in terms {
        let given = if term.is_in_title { in_title } else { 0.0 };
        base += term.value * saturate(given, k);
        let gain =
            |count: usize| term.value * (saturate(given + count as f32, k) - saturate(given, k));
        let mut halves = term
            .positions
            .chunk_by(|a, b| a / half == b / half)
            .map(|run| ((run[0] / half) as usize, run.len()))
            .peekable();
        let mut previous = None;
        while let Some((number, count)) = halves.next() {
            if number > 0 && previous != Some(number - 1) {
                scores[number - 1] += gain(count);
            }
            let following = halves
                .peek()
                .filter(|(next, _)| *next == number + 1)
                .map_or(0, |(_, count)| *count);
            scores[number] += gain(count + following);
            previous = Some(number);
        }
    }
    let (window, score) =
        (0u32..).zip(scores).fold((0, 0.0), |best, next| if next.1 > best.1 { next } else { best });
    let (start, end) = (window * half, (window + 2) * half);
    let inside = terms.iter().filter_map(|term| {
        let first =
            *term.positions.get(term.positions.partition_point(|&position| position < start))?;
        (first < end).then_some((term.value, first))
    });
    Passage {
        score: base + score,
        position: inside.max_by(|a, b| a.0.total_cmp(&b.0)).map_or(0, |(_, position)| position),
    }
}

/// Rewards neighbours in the query for being neighbours in the document. `terms` are in the query's order.
pub fn nearness(terms: &[Occurrences]) -> f32 {
    let slack = knob("slack", 1.0) as u32;
    let words: Vec<_> = terms.iter().filter_map(|term| Some((term.place?, term))).collect();
    let pairs = words.array_windows().map(|[(first_place, first), (second_place, second)]| {
        let reach = second_place.saturating_sub(*first_place).min(3) + slack;
        let mut later = second.positions.iter().peekable();
        let is_followed = |&&position: &&u32| {
            while later.next_if(|&&next| next <= position).is_some() {}
            later.peek().is_some_and(|&&next| next - position <= reach)
        };
        let count = first.positions.iter().filter(is_followed).take(16).count();
        (knob("nmin", 0.0) * first.value.min(second.value)
            + (1.0 - knob("nmin", 0.0)) * (first.value + second.value) / 2.0)
            * saturate(count as f32, knob("nk", 1.2))
    });
    pairs.sum()
}
