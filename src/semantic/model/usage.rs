//! How a model is meant to be used: its pooling, its prompts and its languages.

use std::collections::BTreeMap;

use serde::Deserialize;

use super::files::{CARD, Files, MODULES, POOLING, PROMPTS};
use crate::formats::markdown::Markdown;

#[derive(Debug, Default, PartialEq)]
pub struct Usage {
    pub pooling: Pooling,
    /// What the model expects before each kind of text.
    pub query_prompt: String,
    pub passage_prompt: String,
}

/// How the tokens' states become one vector.
#[derive(Debug, Default, PartialEq)]
pub enum Pooling {
    #[default]
    Mean,
    First,
    Max,
}

#[derive(Deserialize)]
struct Module {
    #[serde(rename = "type")]
    kind: String,
}

#[derive(Default, Deserialize)]
struct PoolingFile {
    /// Since sentence-transformers 5.4. Before it, each mode had a `pooling_mode_*` flag.
    pooling_mode: Option<Modes>,
    include_prompt: Option<bool>,
    #[serde(flatten)]
    others: BTreeMap<String, serde_json::Value>,
}

#[derive(Deserialize)]
#[serde(untagged)]
enum Modes {
    One(String),
    Several(Vec<String>),
}

#[derive(Default, Deserialize)]
#[serde(default)]
struct PromptsFile {
    prompts: BTreeMap<String, String>,
    default_prompt_name: Option<String>,
}

impl Usage {
    /// Refuses what would be run wrongly.
    pub fn read(files: &Files, name: &str) -> Result<Self, String> {
        for Module { kind } in files.optional_json::<Vec<_>>(MODULES)? {
            match kind.rsplit('.').next() {
                Some("Pooling") if !files.has(POOLING) => {
                    return Err(format!("it lacks {POOLING}"));
                }
                Some("Transformer" | "Pooling" | "Normalize") => {}
                _ => return Err(format!("it has a module {kind:?}, which cannot be run")),
            }
        }
        let pooling: PoolingFile = files.optional_json(POOLING)?;
        let [query_prompt, passage_prompt] = prompts(files, name)?;
        let has_prompts = !(query_prompt.is_empty() && passage_prompt.is_empty());
        if has_prompts && pooling.include_prompt == Some(false) {
            return Err("its pooling leaves prompts out, which cannot be run".to_owned());
        }
        Ok(Self { pooling: pooling.mode()?, query_prompt, passage_prompt })
    }
}

impl PoolingFile {
    fn mode(&self) -> Result<Pooling, String> {
        let modes: Vec<&str> = match &self.pooling_mode {
            Some(Modes::One(mode)) => vec![mode],
            Some(Modes::Several(modes)) => modes.iter().map(String::as_str).collect(),
            None => (self.others.iter().filter(|(_, value)| **value == true))
                .filter_map(|(key, _)| key.strip_prefix("pooling_mode_"))
                .collect(),
        };
        match modes[..] {
            // Only a vector's direction counts, so it is all one what the sum is divided by.
            [] | ["mean" | "mean_tokens" | "mean_sqrt_len_tokens"] => Ok(Pooling::Mean),
            ["cls" | "cls_token"] => Ok(Pooling::First),
            ["max" | "max_tokens"] => Ok(Pooling::Max),
            _ => Err(format!("its pooling is {:?}, which cannot be run", modes.join(" and "))),
        }
    }
}

/// For a query, and for a passage.
fn prompts(files: &Files, name: &str) -> Result<[String; 2], String> {
    let PromptsFile { prompts, default_prompt_name } = files.optional_json(PROMPTS)?;
    let first = |keys: &[&str]| {
        let keys = keys.iter().copied().chain(default_prompt_name.as_deref());
        keys.filter_map(|key| prompts.get(key)).find(|it| !it.is_empty()).cloned()
    };
    let stated = [first(&["query"]), first(&["document", "passage", "corpus"])];
    // The e5 family states its prompts only in prose.
    let (e5, card) = (["query: ", "passage: "], files.text(CARD));
    let model = name.rsplit(['/', '\\']).next().unwrap_or(name);
    let is_e5 = model.split(['-', '_', '@']).any(|part| part.eq_ignore_ascii_case("e5"))
        || e5.iter().all(|prompt| card.contains(&format!("\"{prompt}\"")));
    Ok(match stated {
        [None, None] if is_e5 => e5.map(str::to_owned),
        stated => stated.map(Option::unwrap_or_default),
    })
}

/// The two-letter codes in a model's card. Empty if it claims all languages, or names none.
pub fn languages(card: &str) -> Vec<String> {
    let card = Markdown::new(card);
    let code = |tag: &str| tag.split('-').next().unwrap_or(tag).to_lowercase();
    let codes: Vec<_> = card.values("language").map(code).collect();
    if codes.iter().any(|code| code == "multilingual") { Vec::new() } else { codes }
}
