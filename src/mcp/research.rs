//! `search` and `fetch`, in the shapes that ChatGPT's research tools require. They are
//! `search_knowledge` and `read_document` under other names, so other hosts are not offered them.

use std::fmt::{self, Display, Formatter};

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::api::{Page, SearchResult};
use crate::model::Uri;

/// In the server's URL, it asks for these tools.
pub const RESEARCH_QUERY: &str = "tools=research";
const CHATGPT_USER_AGENT: &str = "openai-mcp";

#[derive(Deserialize, JsonSchema)]
pub struct SearchArguments {
    /// A question or keywords.
    pub query: String,
}

#[derive(Deserialize, JsonSchema)]
pub struct FetchArguments {
    /// The `id` of a result of search.
    pub id: String,
}

#[derive(Serialize, JsonSchema)]
pub struct Results {
    results: Vec<Source>,
    /// The results are unlikely to answer.
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    weak: bool,
    /// What to know beside them, such as that a spelling was corrected.
    #[serde(skip_serializing_if = "Option::is_none")]
    notice: Option<String>,
}

#[derive(Serialize, JsonSchema)]
pub struct Source {
    id: String,
    title: String,
    text: String,
    url: String,
    #[serde(skip_serializing_if = "Option::is_none")]
    metadata: Option<Metadata>,
}

#[derive(Serialize, JsonSchema)]
struct Metadata {
    notice: String,
}

pub fn is_wanted(query: Option<&str>, user_agent: Option<&str>) -> bool {
    query.is_some_and(|query| query.split('&').any(|pair| pair == RESEARCH_QUERY))
        || user_agent.is_some_and(|name| name.starts_with(CHATGPT_USER_AGENT))
}

impl From<SearchResult> for Results {
    /// An ID names the whole version, since `fetch` is to give the whole document.
    fn from(found: SearchResult) -> Self {
        let results = found.matches.into_iter().map(|found| Source {
            id: Uri::parse(&found.cite).map_or(found.uri, |it| it.with_section(None).to_string()),
            title: found.title,
            text: found.snippet,
            url: found.url.unwrap_or(found.cite),
            metadata: None,
        });
        Self { results: results.collect(), weak: found.weak, notice: found.notice }
    }
}

impl From<Page> for Source {
    fn from(Page { title, cite, text, url, next_offset, .. }: Page) -> Self {
        let metadata = next_offset.map(|offset| Metadata {
            notice: format!("The text is cut. For more, call read_document with offset {offset}."),
        });
        Self { url: url.unwrap_or_else(|| cite.clone()), id: cite, title, text, metadata }
    }
}

impl Display for Results {
    fn fmt(&self, f: &mut Formatter<'_>) -> fmt::Result {
        write_json(self, f)
    }
}

impl Display for Source {
    fn fmt(&self, f: &mut Formatter<'_>) -> fmt::Result {
        write_json(self, f)
    }
}

/// ChatGPT parses the text content too.
fn write_json(result: &impl Serialize, f: &mut Formatter<'_>) -> fmt::Result {
    f.write_str(&serde_json::to_string(result).map_err(|_| fmt::Error)?)
}
