//! The files that make up a model, as sentence-transformers lays them out.

use std::collections::BTreeMap;
use std::path::Path;
use std::{fs, io};

use serde::de::{DeserializeOwned, IgnoredAny};

use super::weights::Weights;
use crate::formats::markdown::decode;

pub const CONFIG: &str = "config.json";
pub const TOKENIZER: &str = "tokenizer.json";
pub const WEIGHTS: &str = "model.safetensors";
pub const MODULES: &str = "modules.json";
pub const POOLING: &str = "1_Pooling/config.json";
pub const PROMPTS: &str = "config_sentence_transformers.json";
pub const INPUT: &str = "sentence_bert_config.json";
pub const TOKENIZER_CONFIG: &str = "tokenizer_config.json";
pub const CARD: &str = "README.md";

pub const REQUIRED: [&str; 3] = [CONFIG, TOKENIZER, WEIGHTS];
pub const OPTIONAL: [&str; 6] = [MODULES, POOLING, PROMPTS, INPUT, TOKENIZER_CONFIG, CARD];

pub struct Files {
    pub contents: BTreeMap<&'static str, Vec<u8>>,
    /// Of all the files but the card.
    pub digest: String,
}

impl Files {
    pub fn read(folder: &Path) -> Result<Self, String> {
        let mut contents = BTreeMap::new();
        let mut hasher = blake3::Hasher::new();
        for name in REQUIRED.into_iter().chain(OPTIONAL) {
            match fs::read(folder.join(name)) {
                Ok(content) => {
                    if name != CARD {
                        hasher.update(name.as_bytes()).update(&content);
                    }
                    contents.insert(name, content);
                }
                Err(error)
                    if error.kind() == io::ErrorKind::NotFound && OPTIONAL.contains(&name) => {}
                Err(error) => return Err(format!("its {name} cannot be read ({error})")),
            }
        }
        Ok(Self { contents, digest: digest(hasher.finalize()) })
    }

    pub fn has(&self, name: &str) -> bool {
        self.contents.contains_key(name)
    }

    /// Empty for a file that the model does not have.
    pub fn bytes(&self, name: &str) -> &[u8] {
        self.contents.get(name).map_or(&[], Vec::as_slice)
    }

    pub fn text(&self, name: &str) -> String {
        decode(self.bytes(name)).text
    }

    pub fn json<T: DeserializeOwned>(&self, name: &str) -> Result<T, String> {
        parse(name, self.bytes(name))
    }

    pub fn optional_json<T: DeserializeOwned + Default>(&self, name: &str) -> Result<T, String> {
        if self.has(name) { self.json(name) } else { Ok(T::default()) }
    }
}

/// Short enough for a file's name.
pub fn digest(hash: blake3::Hash) -> String {
    hash.to_hex()[..32].to_owned()
}

/// Refuses what a captive portal or a proxy has sent in a file's place.
pub fn check_form(name: &str, content: &[u8]) -> Result<(), String> {
    match name {
        WEIGHTS => Weights::new(content).map(drop),
        CARD => Ok(()),
        _ => parse::<IgnoredAny>(name, content).map(drop),
    }
}

fn parse<T: DeserializeOwned>(name: &str, content: &[u8]) -> Result<T, String> {
    serde_json::from_str(&decode(content).text)
        .map_err(|error| format!("its {name} cannot be read ({error})"))
}
