//! How much of their wording two texts share.

use std::hash::BuildHasher;

use foldhash::quality::FixedState;

use crate::search::analysis::each_word;

pub const HALF_ALIKE: f32 = 0.5;
pub const NEARLY_THE_SAME: f32 = 0.9;
/// Enough for an error of a few per cent. Shorter texts are compared exactly.
const SAMPLE_SIZE: usize = 512;
/// Single words and pairs are shared by any two texts on one subject.
const RUN_LENGTH: usize = 3;

/// The smallest hashes of a text's runs of words: a sample that two texts draw alike.
pub struct Sketch(Vec<u32>);

impl Sketch {
    pub fn of(text: &str) -> Self {
        let hasher = FixedState::with_seed(0);
        let mut words = Vec::new();
        each_word(text, |word| words.push(hasher.hash_one(word) as u32));
        let mut runs: Vec<_> = words
            .windows(RUN_LENGTH.min(words.len()).max(1))
            .map(|run| hasher.hash_one(run) as u32)
            .collect();
        runs.sort_unstable();
        runs.dedup();
        runs.truncate(SAMPLE_SIZE);
        runs.shrink_to_fit();
        Self(runs)
    }

    pub fn sample(&self) -> &[u32] {
        &self.0
    }

    /// From 0 to 1: the share of both texts' runs that the other has too.
    pub fn similarity(&self, other: &Self) -> f32 {
        // Above the end of a full sample, nothing is known of its text.
        let known = [self, other]
            .iter()
            .filter_map(|sketch| sketch.0.get(SAMPLE_SIZE - 1).copied())
            .min()
            .unwrap_or(u32::MAX);
        let [ours, theirs] =
            [self, other].map(|sketch| &sketch.0[..sketch.0.partition_point(|&run| run <= known)]);
        let shared = ours.iter().filter(|run| theirs.binary_search(run).is_ok()).count();
        2.0 * shared as f32 / (ours.len() + theirs.len()).max(1) as f32
    }
}
