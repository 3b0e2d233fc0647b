//! A BERT model with random weights, small enough to be made for each test.

use std::collections::BTreeMap;

use serde_json::json;

/// Its files by their names.
pub fn files() -> BTreeMap<String, Vec<u8>> {
    files_of(32, 64, [])
}

/// Of a model that knows the letters, and these words whole.
pub fn files_of<'a>(
    width: usize,
    positions: usize,
    words: impl IntoIterator<Item = &'a str>,
) -> BTreeMap<String, Vec<u8>> {
    let letters = ('a'..='z').flat_map(|letter| [letter.to_string(), format!("##{letter}")]);
    let tokens = ["[UNK]", "[CLS]", "[SEP]"].into_iter().chain(words).map(str::to_owned);
    let mut vocabulary = BTreeMap::new();
    for token in tokens.chain(letters) {
        let number = vocabulary.len();
        vocabulary.entry(token).or_insert(number);
    }
    let config = json!({
        "model_type": "bert", "hidden_size": width, "intermediate_size": width,
        "max_position_embeddings": positions, "layer_norm_eps": 1e-12, "num_attention_heads": 2,
        "num_hidden_layers": 1, "type_vocab_size": 2, "vocab_size": vocabulary.len(),
    });
    let tokenizer = json!({
        "version": "1.0", "added_tokens": [],
        "normalizer": {"type": "Lowercase"},
        "pre_tokenizer": {"type": "BertPreTokenizer"},
        "post_processor": {"type": "BertProcessing", "cls": ["[CLS]", 1], "sep": ["[SEP]", 2]},
        "model": {
            "type": "WordPiece", "unk_token": "[UNK]", "continuing_subword_prefix": "##",
            "max_input_chars_per_word": 100, "vocab": vocabulary,
        },
    });
    BTreeMap::from([
        ("config.json".to_owned(), config.to_string().into()),
        ("tokenizer.json".to_owned(), tokenizer.to_string().into()),
        ("model.safetensors".to_owned(), weights(width, positions, vocabulary.len())),
    ])
}

fn weights(width: usize, positions: usize, words: usize) -> Vec<u8> {
    let (mut header, mut data, mut random) = (json!({}), Vec::new(), fastrand::Rng::with_seed(1));
    let mut add = |name: String, shape: &[usize], middle: f32, spread: f32| {
        let start = data.len();
        for _ in 0..shape.iter().product() {
            data.extend((middle + spread * (random.f32() - 0.5)).to_le_bytes());
        }
        header[name] = json!({"dtype": "F32", "shape": shape, "data_offsets": [start, data.len()]});
    };
    for (table, rows, spread) in
        [("word", words, 1.0), ("position", positions, 0.01), ("token_type", 2, 0.01)]
    {
        add(format!("embeddings.{table}_embeddings.weight"), &[rows, width], 0.0, spread);
    }
    for norm in ["embeddings", "encoder.layer.0.attention.output", "encoder.layer.0.output"] {
        add(format!("{norm}.LayerNorm.weight"), &[width], 1.0, 0.0);
        add(format!("{norm}.LayerNorm.bias"), &[width], 0.0, 0.0);
    }
    let attention = ["self.query", "self.key", "self.value", "output.dense"];
    let others = ["intermediate.dense", "output.dense"].map(str::to_owned);
    for dense in attention.map(|part| format!("attention.{part}")).into_iter().chain(others) {
        add(format!("encoder.layer.0.{dense}.weight"), &[width, width], 0.0, 0.05);
        add(format!("encoder.layer.0.{dense}.bias"), &[width], 0.0, 0.0);
    }
    let header = header.to_string();
    [&(header.len() as u64).to_le_bytes(), header.as_bytes(), &data].concat()
}
