//! A loaded model: what it makes of a text, and what it can be trusted with.

use serde::Deserialize;
use tokenizers::{EncodeOptions, Override, Tokenizer, TruncationParams};

use super::Vector;
use super::bert::{self, Bert};
use super::files::{CARD, CONFIG, Files, MODULES, POOLING, PROMPTS, TOKENIZER, WEIGHTS};
use crate::formats::markdown::Markdown;

const MAX_TOKENS: usize = 256;
/// A word that the model cuts into many pieces that are shorter than this is only letters to it.
const BYTES_PER_PIECE: usize = 3;
/// Tokens that stand for no letters: SentencePiece's blank, and what tokenizers give up with.
const WORD_START: &str = "▁";
const UNKNOWN: [&str; 2] = ["[UNK]", "<unk>"];
/// How near a model puts these to each other is how near it puts what is unrelated.
const UNRELATED: [&str; 4] = [
    "When does the next train leave?",
    "Simmer the onions in butter.",
    "The committee approved the budget.",
    "Owls hunt mostly at night.",
];

pub struct Model {
    /// The same for models that give the same vectors.
    pub digest: String,
    tokenizer: Tokenizer,
    bert: Bert,
    pooling: Pooling,
    prompts: Prompts,
    /// From its card. Empty if it claims all, or names none.
    languages: Vec<String>,
    /// The cosine of unrelated texts: near 0 for some models, and 0.7 for others.
    floor: f32,
}

#[derive(Deserialize)]
struct Module {
    #[serde(rename = "type")]
    kind: String,
}

#[derive(Default, Deserialize)]
#[serde(default)]
struct Pooling {
    pooling_mode_cls_token: bool,
}

#[derive(Default, Deserialize)]
#[serde(default)]
struct Usage {
    prompts: Prompts,
}

/// What the model expects before each kind of text.
#[derive(Default, Deserialize)]
#[serde(default)]
struct Prompts {
    query: String,
    document: String,
    passage: String,
}

impl Model {
    pub(super) fn new(files: &Files) -> Result<Self, String> {
        bert::check_kind(&files.text(CONFIG))?;
        let is_run = |module: &&Module| {
            ["Transformer", "Pooling", "Normalize"].iter().any(|kind| module.kind.ends_with(kind))
        };
        let modules: Vec<Module> = files.optional_json(MODULES)?;
        if let Some(Module { kind }) = modules.iter().find(|module| !is_run(module)) {
            return Err(format!("it has a module {kind:?}, which cannot be run"));
        }
        let (tokenizer, bert) = rayon::join(
            || tokenizers::from_str(&files.text(TOKENIZER)),
            || Bert::load(files.json(CONFIG)?, files.bytes(WEIGHTS)),
        );
        let mut model = Self {
            digest: files.digest.clone(),
            tokenizer: tokenizer
                .map_err(|error| format!("its {TOKENIZER} cannot be read ({error})"))?,
            bert: bert?,
            pooling: files.optional_json(POOLING)?,
            prompts: files.optional_json::<Usage>(PROMPTS)?.prompts,
            languages: languages_in(&files.text(CARD)),
            floor: 0.0,
        };
        model.floor = model.measure_floor();
        match model.floor < 0.95 && model.floor != 0.0 {
            true => Ok(model),
            false => Err("it cannot tell texts apart, so its files are damaged".to_owned()),
        }
    }

    pub fn embed_query(&self, text: &str) -> Vector {
        // The kernels share out their work, which costs least from inside the pool.
        rayon::scope(|_| self.embed(&self.prompts.query, text))
    }

    pub fn embed_passage(&self, text: &str) -> Vector {
        let Prompts { document, passage, .. } = &self.prompts;
        self.embed(if document.is_empty() { passage } else { document }, text)
    }

    /// Gives how near a query is to each of some vectors that lie end to end: about 0 if they are
    /// unrelated and 1 if they are the same, whatever the model.
    pub fn compare(&self, query: &Vector, passages: &[u8], mut hear: impl FnMut(f32)) {
        let scale = (1.0 - self.floor).recip();
        query.cosines(passages, |cosine| hear((cosine - self.floor) * scale));
    }

    /// The two-letter codes of the languages that it was trained on. Empty for all.
    pub fn languages(&self) -> &[String] {
        &self.languages
    }

    /// Whether its vocabulary has a word whole.
    pub fn knows(&self, word: &str) -> bool {
        self.pieces(word) == Some(1)
    }

    /// False for identifiers and gibberish, which it would match by their look.
    pub fn can_read(&self, word: &str) -> bool {
        let is_word = |pieces| match pieces {
            0 | 1 => true,
            2 => word.len() > BYTES_PER_PIECE,
            _ => word.len() >= BYTES_PER_PIECE * pieces,
        };
        !word.contains(char::is_numeric) && self.pieces(word).is_some_and(is_word)
    }

    /// How many tokens it makes of a word's letters. `None` if it lacks some of them.
    fn pieces(&self, word: &str) -> Option<usize> {
        let tokens = self.tokens(word, EncodeOptions::no_specials());
        let mut pieces: Vec<_> =
            tokens.into_iter().flat_map(|id| self.tokenizer.id_to_token(id)).collect();
        pieces.retain(|piece| piece != WORD_START);
        pieces.iter().all(|piece| !UNKNOWN.contains(&piece.as_str())).then_some(pieces.len())
    }

    fn embed(&self, prompt: &str, text: &str) -> Vector {
        let tokens = self.tokens(&format!("{prompt}{text}"), EncodeOptions::default());
        let width = self.bert.config.hidden_size;
        let pooled = if self.pooling.pooling_mode_cls_token { 1 } else { tokens.len() };
        let mut sum = vec![0.0; width];
        for row in self.bert.encode(&tokens).chunks_exact(width).take(pooled) {
            sum.iter_mut().zip(row).for_each(|(sum, value)| *sum += value);
        }
        Vector::along(&sum)
    }

    /// A text that the tokenizer refuses has no tokens, and so is near to nothing.
    fn tokens(&self, text: &str, mut options: EncodeOptions) -> Vec<u32> {
        let mut truncation = TruncationParams::default();
        truncation.max_length = MAX_TOKENS;
        (options.padding, options.truncation) = (Override::Off, truncation.into());
        let encodings = self.tokenizer.encode(text, &options).wait().unwrap_or_default();
        encodings.iter().flat_map(|encoding| encoding.ids()).copied().collect()
    }

    fn measure_floor(&self) -> f32 {
        let vectors = UNRELATED.map(|text| self.embed_query(text));
        let mut cosines = Vec::new();
        for (index, vector) in vectors.iter().enumerate() {
            for other in &vectors[..index] {
                vector.cosines(&other.0, |cosine| cosines.push(cosine));
            }
        }
        cosines.iter().sum::<f32>() / cosines.len() as f32
    }
}

fn languages_in(card: &str) -> Vec<String> {
    let card = Markdown::new(card, CARD);
    let code = |tag: &str| tag.split('-').next().unwrap_or(tag).to_lowercase();
    let codes: Vec<_> = card.values("language").map(code).collect();
    if codes.iter().any(|code| code == "multilingual") { Vec::new() } else { codes }
}
