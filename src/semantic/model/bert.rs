//! A BERT encoder, from its configuration and its safetensors weights.

use std::cell::Cell;
use std::num::NonZeroUsize;

use rayon::prelude::*;
use rten_simd::SimdUnaryOp;
use serde::Deserialize;

use super::attention::{self, Attention};
use super::files::CONFIG;
use super::gelu::Gelu;
use super::linear::Linear;
use super::norm::LayerNorm;
use super::quantize::Quantized;
use super::weights::Weights;

/// So many tokens go through a layer together, on one thread. Their numbers stay in its cache.
const MOST_TOKENS: usize = 8 * attention::LANES;
/// Fewer are not worth reading the weights for on another thread.
const LEAST_TOKENS: usize = 4;

thread_local! {
    /// Room for what a layer works out on the way. Zeroing new memory each time would take long.
    static ROOM: Cell<Vec<f32>> = const { Cell::new(Vec::new()) };
}

/// The keys of `config.json`.
#[derive(Deserialize)]
pub struct Config {
    pub hidden_size: usize,
    pub max_position_embeddings: usize,
    intermediate_size: usize,
    layer_norm_eps: f32,
    num_attention_heads: usize,
    num_hidden_layers: NonZeroUsize,
    type_vocab_size: usize,
    vocab_size: usize,
}

/// Refuses a `config.json` of a model that this encoder would run wrongly.
pub fn check_kind(config: &str) -> Result<(), String> {
    #[derive(Deserialize)]
    struct Kind {
        model_type: String,
        hidden_act: Option<String>,
        position_embedding_type: Option<String>,
    }
    let kind: Kind = serde_json::from_str(config)
        .map_err(|error| format!("its {CONFIG} cannot be read ({error})"))?;
    let settings = [
        ("model_type", Some(kind.model_type), "bert"),
        ("hidden_act", kind.hidden_act, "gelu"),
        ("position_embedding_type", kind.position_embedding_type, "absolute"),
    ];
    settings.into_iter().try_for_each(|(key, value, known)| match value {
        Some(value) if value != known => {
            Err(format!("its {key} is {value:?}, and only {known:?} can be run"))
        }
        _ => Ok(()),
    })
}

#[derive(Clone, Copy)]
pub struct Token {
    pub id: u32,
    /// The token type: 0 in the first text of a pair, and 1 in the second.
    pub segment: u8,
}

/// Which tokens' final states are wanted.
#[derive(Clone, Copy, PartialEq)]
pub enum Wanted {
    All,
    /// This saves most of the last layer's work.
    First,
}

pub struct Bert {
    pub config: Config,
    words: Quantized,
    positions: Vec<f32>,
    segments: Vec<f32>,
    norm: LayerNorm,
    layers: Vec<Layer>,
}

struct Layer {
    /// Query, key and value, as one.
    projections: Linear,
    attention_output: Linear,
    attention_norm: LayerNorm,
    intermediate: Linear,
    output: Linear,
    output_norm: LayerNorm,
}

impl Bert {
    pub fn load(config: Config, weights: &Weights) -> Result<Self, String> {
        let Config { hidden_size: width, num_attention_heads: heads, .. } = config;
        if width.checked_rem(heads) != Some(0) {
            return Err(format!("its width of {width} cannot be split into {heads} heads"));
        }
        let table = |name: &str, rows| {
            weights.tensor(&format!("embeddings.{name}_embeddings.weight"), &[rows, width])
        };
        Ok(Self {
            words: Quantized::new(&table("word", config.vocab_size)?, width, i8::MAX),
            positions: table("position", config.max_position_embeddings)?,
            segments: table("token_type", config.type_vocab_size)?,
            norm: load_norm(&config, weights, "embeddings")?,
            layers: (0..config.num_hidden_layers.get())
                .map(|number| Layer::load(&config, weights, &format!("encoder.layer.{number}")))
                .collect::<Result<_, _>>()?,
            config,
        })
    }

    /// A row for each wanted token. Those that the model has no row or position for are left out.
    /// The tokens are shared among so many `threads`, each of which has to read all the weights.
    pub fn encode(&self, tokens: &[Token], wanted: Wanted, threads: usize) -> Vec<f32> {
        let Config { hidden_size: width, num_attention_heads: heads, .. } = self.config;
        let mut states = self.embed(tokens);
        if states.is_empty() {
            return states;
        }
        let share = (states.len() / width).div_ceil(threads);
        let together = share.clamp(LEAST_TOKENS, MOST_TOKENS);
        let mut projections = vec![0.0; 3 * states.len()];
        for (number, layer) in (1..).zip(&self.layers) {
            (states.par_chunks(together * width))
                .zip(projections.par_chunks_mut(together * 3 * width))
                .for_each(|(states, projections)| layer.projections.apply(states, projections));
            if wanted == Wanted::First && number == self.layers.len() {
                states.truncate(width);
            }
            let attention = Attention { projections: &projections, width, heads };
            (states.par_chunks_mut(together * width).enumerate())
                .for_each(|(part, states)| layer.apply(attention, part * together, states));
        }
        states
    }

    fn embed(&self, tokens: &[Token]) -> Vec<f32> {
        let width = self.config.hidden_size;
        let known = tokens.iter().filter_map(|token| {
            let segment = self.segments.chunks_exact(width).nth(token.segment.into())?;
            Some(self.words.row(token.id as usize)?.zip(segment).map(|(word, own)| word + own))
        });
        let mut states = Vec::with_capacity(tokens.len() * width);
        known.take(self.config.max_position_embeddings).for_each(|row| states.extend(row));
        self.norm.apply(&mut states, &self.positions);
        states
    }
}

impl Layer {
    /// Turns the states of some tokens, from the `first` on, into those for the next layer.
    fn apply(&self, attention: Attention, first: usize, states: &mut [f32]) {
        let wide = states.len() / attention.width * self.intermediate.outputs();
        let mut room = ROOM.take();
        room.resize(room.len().max(2 * states.len() + wide), 0.0);
        let (context, rest) = room.split_at_mut(states.len());
        let (addend, rest) = rest.split_at_mut(states.len());
        let wide = &mut rest[..wide];
        attention.apply(first, context);
        self.attention_output.apply(context, addend);
        self.attention_norm.apply(states, addend);
        self.intermediate.apply(states, wide);
        Gelu.map_mut(wide);
        self.output.apply(wide, addend);
        self.output_norm.apply(states, addend);
        ROOM.set(room);
    }

    fn load(config: &Config, weights: &Weights, name: &str) -> Result<Self, String> {
        let Config { hidden_size: width, intermediate_size: wide, .. } = *config;
        // Dense layers that read the same input are joined into one.
        let linear = |parts: &[&str], shape| {
            let dense = parts.iter().map(|part| weights.dense(&format!("{name}.{part}"), shape));
            let (rows, biases): (Vec<_>, Vec<_>) = dense.collect::<Result<_, _>>()?;
            Ok::<_, String>(Linear::new(&rows.concat(), biases.concat()))
        };
        let projections = ["attention.self.query", "attention.self.key", "attention.self.value"];
        Ok(Self {
            projections: linear(&projections, [width, width])?,
            attention_output: linear(&["attention.output.dense"], [width, width])?,
            attention_norm: load_norm(config, weights, &format!("{name}.attention.output"))?,
            intermediate: linear(&["intermediate.dense"], [wide, width])?,
            output: linear(&["output.dense"], [width, wide])?,
            output_norm: load_norm(config, weights, &format!("{name}.output"))?,
        })
    }
}

fn load_norm(config: &Config, weights: &Weights, name: &str) -> Result<LayerNorm, String> {
    let part = |part| weights.tensor(&format!("{name}.LayerNorm.{part}"), &[config.hidden_size]);
    Ok(LayerNorm { scale: part("weight")?, bias: part("bias")?, epsilon: config.layer_norm_eps })
}
