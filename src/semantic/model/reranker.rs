//! A cross-encoder: it reads a query and a passage together, and says how well the passage answers.

use rayon::prelude::*;

use super::bert::{self, Bert, Wanted};
use super::files::{CARD, CONFIG, Files, WEIGHTS};
use super::tokenizer::Tokenizer;
use super::usage;
use super::weights::Weights;

pub struct Reranker {
    tokenizer: Tokenizer,
    bert: Bert,
    pooler: Dense,
    classifier: Dense,
    languages: Vec<String>,
}

/// In full precision, since it sees only one row for each passage.
struct Dense {
    weights: Vec<f32>,
    bias: Vec<f32>,
}

impl Reranker {
    pub(super) fn new(files: &Files) -> Result<Self, String> {
        bert::check_kind(&files.text(CONFIG))?;
        let weights = Weights::new(files.bytes(WEIGHTS))?;
        if !weights.has("classifier.weight") {
            return Err("it is no cross-encoder, as it has no classifier".to_owned());
        }
        let (tokenizer, bert) =
            rayon::join(|| Tokenizer::new(files), || Bert::load(files.json(CONFIG)?, &weights));
        let (tokenizer, bert) = (tokenizer?, bert?);
        let width = bert.config.hidden_size;
        let dense = |name, outputs| {
            weights.dense(name, [outputs, width]).map(|(weights, bias)| Dense { weights, bias })
        };
        let reranker = Self {
            pooler: dense("pooler.dense", width)?,
            classifier: dense("classifier", 1)?,
            languages: usage::languages(&files.text(CARD)),
            tokenizer,
            bert,
        };
        match reranker.scores("owls", &["Owls hunt.", "Trains leave."])[..] {
            [a, b] if (a - b).is_normal() => Ok(reranker),
            _ => Err("it cannot tell texts apart, so its files are damaged".to_owned()),
        }
    }

    /// The raw logit for each passage, whatever the others are. The default model gives about 8 to
    /// a clear answer and -11 to what is unrelated. Uses all cores.
    pub fn scores(&self, query: &str, passages: &[&str]) -> Vec<f32> {
        let threads = rayon::current_num_threads().div_ceil(passages.len().max(1));
        let score = |passage: &&str| self.score(query, passage, threads);
        // The layers share out their work, which costs least from inside the pool.
        rayon::scope(|_| passages.par_iter().with_max_len(1).map(score).collect())
    }

    /// The two-letter codes of the languages that it was trained on. Empty for all.
    pub fn languages(&self) -> &[String] {
        &self.languages
    }

    /// A pair that the tokenizer refuses comes last.
    fn score(&self, query: &str, passage: &str, threads: usize) -> f32 {
        let state = self.bert.encode(&self.tokenizer.pair(query, passage), Wanted::First, threads);
        if state.is_empty() {
            return f32::MIN;
        }
        let pooled: Vec<_> = self.pooler.apply(&state).map(f32::tanh).collect();
        self.classifier.apply(&pooled).sum()
    }
}

impl Dense {
    fn apply(&self, input: &[f32]) -> impl Iterator<Item = f32> {
        let rows = self.weights.chunks_exact(input.len()).zip(&self.bias);
        rows.map(move |(row, bias)| row.iter().zip(input).map(|(a, b)| a * b).sum::<f32>() + bias)
    }
}
