//! A BERT encoder, from its configuration and its safetensors weights.

use std::num::NonZeroUsize;

use rten_simd::SimdUnaryOp;
use rten_vecmath::Gelu;
use safetensors::{Dtype, SafeTensors};
use serde::Deserialize;

use super::files::CONFIG;
use super::layers::{Kernels, LayerNorm, Linear, attend};
use super::quantize::Quantized;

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

pub struct Bert {
    pub config: Config,
    words: Quantized,
    /// A row for each place in a text, with that for the first kind of token added.
    places: Vec<f32>,
    norm: LayerNorm,
    blocks: Vec<Block>,
}

struct Block {
    projections: Linear,
    mix: Linear,
    mix_norm: LayerNorm,
    widen: Linear,
    narrow: Linear,
    norm: LayerNorm,
}

impl Bert {
    pub fn load(config: Config, weights: &[u8]) -> Result<Self, String> {
        let Config { hidden_size: width, num_attention_heads: heads, .. } = config;
        if width.checked_rem(heads) != Some(0) {
            return Err(format!("its width of {width} cannot be split into {heads} heads"));
        }
        let tensors = SafeTensors::deserialize(weights)
            .map_err(|error| format!("its weights cannot be read ({error})"))?;
        let weights = Weights { tensors, config: &config, kernels: Kernels::default() };
        let table = |name: &str, rows| {
            weights.tensor(&format!("embeddings.{name}_embeddings.weight"), &[rows, width])
        };
        let kinds = table("token_type", config.type_vocab_size)?;
        let mut places = table("position", config.max_position_embeddings)?;
        places.iter_mut().zip(kinds[..width].iter().cycle()).for_each(|(sum, kind)| *sum += kind);
        Ok(Self {
            words: Quantized::new(&table("word", config.vocab_size)?, width, i8::MAX),
            places,
            norm: weights.norm("embeddings")?,
            blocks: (0..config.num_hidden_layers.get())
                .map(|number| weights.block(&format!("encoder.layer.{number}")))
                .collect::<Result<_, _>>()?,
            config,
        })
    }

    /// A row for each token. Those that the model has no row or place for are left out.
    pub fn encode(&self, tokens: &[u32]) -> Vec<f32> {
        let (config, kernels) = (&self.config, &Kernels::default());
        let mut words = Vec::with_capacity(tokens.len() * config.hidden_size);
        let known = tokens.iter().filter_map(|&token| self.words.row(token as usize));
        known.take(config.max_position_embeddings).for_each(|row| words.extend(row));
        if words.is_empty() {
            return words;
        }
        self.blocks.iter().fold(self.norm.apply(words, &self.places), |rows, block| {
            let projections = block.projections.apply(kernels, &rows);
            let heard =
                attend(kernels, &projections, config.hidden_size, config.num_attention_heads);
            let rows = block.mix_norm.apply(block.mix.apply(kernels, &heard), &rows);
            let mut wide = block.widen.apply(kernels, &rows);
            Gelu {}.map_mut(&mut wide);
            block.norm.apply(block.narrow.apply(kernels, &wide), &rows)
        })
    }
}

struct Weights<'a> {
    tensors: SafeTensors<'a>,
    config: &'a Config,
    kernels: Kernels,
}

impl Weights<'_> {
    fn block(&self, name: &str) -> Result<Block, String> {
        let Config { hidden_size: width, intermediate_size: wide, .. } = *self.config;
        let projections = ["attention.self.query", "attention.self.key", "attention.self.value"];
        Ok(Block {
            projections: self.linear(name, &projections, [width, width])?,
            mix: self.linear(name, &["attention.output.dense"], [width, width])?,
            mix_norm: self.norm(&format!("{name}.attention.output"))?,
            widen: self.linear(name, &["intermediate.dense"], [wide, width])?,
            narrow: self.linear(name, &["output.dense"], [width, wide])?,
            norm: self.norm(&format!("{name}.output"))?,
        })
    }

    /// Layers that read the same input, as one.
    fn linear(&self, block: &str, layers: &[&str], shape: [usize; 2]) -> Result<Linear, String> {
        let (mut weights, mut bias) = (Vec::new(), Vec::new());
        for layer in layers {
            weights.extend(self.tensor(&format!("{block}.{layer}.weight"), &shape)?);
            bias.extend(self.tensor(&format!("{block}.{layer}.bias"), &shape[..1])?);
        }
        Ok(Linear::new(&self.kernels, &weights, bias))
    }

    fn norm(&self, name: &str) -> Result<LayerNorm, String> {
        let part = |part: &str| {
            self.tensor(&format!("{name}.LayerNorm.{part}"), &[self.config.hidden_size])
        };
        let epsilon = self.config.layer_norm_eps;
        Ok(LayerNorm { scale: part("weight")?, bias: part("bias")?, epsilon })
    }

    fn tensor(&self, name: &str, shape: &[usize]) -> Result<Vec<f32>, String> {
        let tensor = self.tensors.tensor(name).map_err(|_| format!("its weights lack {name}"))?;
        if tensor.shape() != shape || shape.contains(&0) {
            return Err(format!("{name} has the shape {:?}, not {shape:?}", tensor.shape()));
        }
        let bytes = tensor.data();
        match tensor.dtype() {
            Dtype::F32 => Ok(bytes.as_chunks().0.iter().copied().map(f32::from_le_bytes).collect()),
            Dtype::F16 => Ok((bytes.as_chunks().0.iter())
                .map(|&bytes| half::f16::from_le_bytes(bytes).to_f32())
                .collect()),
            other => Err(format!("{name} is stored as {other}, not as F32 or F16")),
        }
    }
}
