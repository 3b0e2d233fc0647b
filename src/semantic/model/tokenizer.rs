//! From text to a model's tokens.

use tokenizers::{EncodeOptions, Encoding, Override, TruncationParams};

use super::bert::{Config, Token};
use super::files::{CONFIG, Files, INPUT, TOKENIZER, TOKENIZER_CONFIG};

/// Tokens that stand for no letters: SentencePiece's blank, and what tokenizers give up with.
const WORD_START: &str = "▁";
const UNKNOWN: [&str; 2] = ["[UNK]", "<unk>"];
/// Room for the special tokens, and for some text between them.
const MIN_TOKENS: usize = 8;

pub struct Tokenizer {
    inner: tokenizers::Tokenizer,
    /// The longest input that the model was made for. The rest of a text is cut off.
    max_tokens: usize,
    lowers_case: bool,
}

#[derive(Default, serde::Deserialize)]
#[serde(default)]
struct Input {
    max_seq_length: Option<f64>,
    /// A float, since 1e30 stands for no limit.
    model_max_length: Option<f64>,
    do_lower_case: Option<bool>,
}

impl Tokenizer {
    pub fn new(files: &Files) -> Result<Self, String> {
        let positions = files.json::<Config>(CONFIG)?.max_position_embeddings;
        let Input { max_seq_length, do_lower_case, .. } = files.optional_json(INPUT)?;
        let Input { model_max_length, .. } = files.optional_json(TOKENIZER_CONFIG)?;
        let stated = max_seq_length.or(model_max_length).map_or(positions, |most| most as usize);
        let max_tokens = stated.min(positions);
        if max_tokens < MIN_TOKENS {
            return Err(format!("its longest input of {max_tokens} tokens is too short"));
        }
        let inner = tokenizers::from_str(&files.text(TOKENIZER))
            .map_err(|error| format!("its {TOKENIZER} cannot be read ({error})"))?;
        Ok(Self { inner, max_tokens, lowers_case: do_lower_case == Some(true) })
    }

    /// A text that the tokenizer refuses has no tokens.
    pub fn single(&self, text: String) -> Vec<Token> {
        let text = if self.lowers_case { text.to_lowercase() } else { text };
        tokens(self.inner.encode(text, &self.limited(EncodeOptions::default())).wait().ok())
    }

    /// If they are too long together, the longer is cut first.
    pub fn pair(&self, first: &str, second: &str) -> Vec<Token> {
        let options = self.limited(EncodeOptions::default());
        tokens(self.inner.encode((first, second), &options).wait().ok())
    }

    /// How many tokens it makes of a word's letters. `None` if it lacks some of them.
    pub fn pieces(&self, word: &str) -> Option<usize> {
        let options = self.limited(EncodeOptions::no_specials());
        let tokens = tokens(self.inner.encode(word, &options).wait().ok());
        let mut pieces: Vec<_> =
            tokens.into_iter().flat_map(|token| self.inner.id_to_token(token.id)).collect();
        pieces.retain(|piece| piece != WORD_START);
        pieces.iter().all(|piece| !UNKNOWN.contains(&piece.as_str())).then_some(pieces.len())
    }

    fn limited(&self, mut options: EncodeOptions) -> EncodeOptions {
        let mut truncation = TruncationParams::default();
        truncation.max_length = self.max_tokens;
        (options.padding, options.truncation) = (Override::Off, truncation.into());
        options
    }
}

fn tokens(encodings: Option<Vec<Encoding>>) -> Vec<Token> {
    let Some(encoding) = encodings.iter().flatten().next() else { return Vec::new() };
    let segments = encoding.type_ids().unwrap_or_default().iter().chain(std::iter::repeat(&0));
    encoding.ids().iter().zip(segments).map(|(&id, &segment)| Token { id, segment }).collect()
}
