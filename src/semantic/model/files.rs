//! The files that make up a model, as sentence-transformers lays them out.

use std::collections::BTreeMap;
use std::path::Path;
use std::{fs, io};

use safetensors::SafeTensors;
use serde::de::{DeserializeOwned, IgnoredAny};

pub const CONFIG: &str = "config.json";
pub const TOKENIZER: &str = "tokenizer.json";
pub const WEIGHTS: &str = "model.safetensors";
pub const MODULES: &str = "modules.json";
pub const POOLING: &str = "1_Pooling/config.json";
pub const PROMPTS: &str = "config_sentence_transformers.json";
pub const CARD: &str = "README.md";

pub const REQUIRED: [&str; 3] = [CONFIG, TOKENIZER, WEIGHTS];
pub const OPTIONAL: [&str; 4] = [MODULES, POOLING, PROMPTS, CARD];

pub struct Files {
    contents: BTreeMap<&'static str, Vec<u8>>,
    /// Of all the files but the card. Models with the same digest give the same vectors.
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
        Ok(Self { contents, digest: hasher.finalize().to_hex()[..32].to_owned() })
    }

    /// Refuses what a captive portal or a proxy has sent in a file's place.
    pub fn check_forms(&self) -> Result<(), String> {
        SafeTensors::deserialize(self.bytes(WEIGHTS))
            .map_err(|error| format!("its {WEIGHTS} cannot be read ({error})"))?;
        let mut json = self.contents.keys().filter(|name| name.ends_with(".json"));
        json.try_for_each(|name| self.json::<IgnoredAny>(name).map(drop))
    }

    /// Empty for a file that the model does not have.
    pub fn bytes(&self, name: &str) -> &[u8] {
        self.contents.get(name).map_or(&[], Vec::as_slice)
    }

    pub fn text(&self, name: &str) -> String {
        crate::formats::markdown::decode(self.bytes(name)).text
    }

    pub fn json<T: DeserializeOwned>(&self, name: &str) -> Result<T, String> {
        serde_json::from_str(&self.text(name))
            .map_err(|error| format!("its {name} cannot be read ({error})"))
    }

    pub fn optional_json<T: DeserializeOwned + Default>(&self, name: &str) -> Result<T, String> {
        if self.contents.contains_key(name) { self.json(name) } else { Ok(T::default()) }
    }
}
