//! The four tools.

use std::fmt::Display;
use std::sync::Arc;

use rmcp::ErrorData;
use rmcp::model::{CallToolResult, ContentBlock, JsonObject, Tool, ToolAnnotations};
use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};

use super::reach::Reach;
use super::schema::Shape::{Integer, Objects, Text, Texts};
use super::schema::{self, Property, optional, required};
use crate::api::{Filters, SearchRequest, Shelf};
use crate::{Error, Result};

const LIST_PAGE_SIZE: usize = 50;
/// Hosts refuse results that are much longer.
const MAX_DIFF_CHARACTERS: usize = 40_000;

pub struct Definition {
    name: &'static str,
    title: &'static str,
    description: &'static str,
    input: &'static [Property],
    output: &'static [Property],
    run: fn(&mut Shelf, JsonObject) -> Result<CallToolResult>,
}

#[derive(Deserialize)]
struct ListRequest {
    cursor: Option<String>,
    #[serde(flatten)]
    filters: Filters,
}

const FOLDER: Property =
    optional("folder", Text, "Only documents in this folder, such as guides/setup");
const WHERE: Property = optional(
    "where",
    Texts,
    "Conditions on front matter that must all hold, such as [\"status=current\", \"tags=eu\"]",
);
const CHANGED_SINCE: Property = optional(
    "changed_since",
    Text,
    "Only documents changed on or after this date, such as 2026-03-01",
);
const REFERENCE: Property = required("uri", Text, "A policy:// URI, a doc_id or a path");
const URI: Property = required("uri", Text, "");
const TITLE: Property = required("title", Text, "");
const VERSION: Property = required("version", Integer(1, None), "");
const PATH: Property = required("path", Text, "");
const CHANGED_AT: Property = required("changed_at", Text, "");
const CITE: Property = required("cite", Text, "Always opens these same words");
const NOTICE: Property = optional("notice", Text, "");

static TOOLS: [Definition; 4] = [
    Definition {
        name: "search_knowledge",
        title: "Search the documents",
        description: "Finds the documents that answer a question, best first, each with a snippet \
                      of up to 300 characters. \
                      Ask in plain words; \"quoted words\" must occur as a phrase. Read a match \
                      with read_document before \
                      relying on more than its snippet, and give its `cite` URI as the source.",
        input: &[
            required("query", Text, "A question or keywords, up to 2,000 characters"),
            optional(
                "limit",
                Integer(1, Some(SearchRequest::MAX_LIMIT as u64)),
                "How many matches; 5 by default",
            ),
            FOLDER,
            WHERE,
            CHANGED_SINCE,
        ],
        output: &[
            required(
                "matches",
                Objects(&[
                    URI,
                    TITLE,
                    VERSION,
                    PATH,
                    required("line", Integer(1, None), ""),
                    required("heading", Text, ""),
                    CITE,
                    required("snippet", Text, ""),
                ]),
                "",
            ),
            NOTICE,
        ],
        run: |shelf, arguments| reply(&shelf.search(&typed(arguments)?)?),
    },
    Definition {
        name: "read_document",
        title: "Read a document",
        description: "Reads a document's Markdown. A URI may end in /versions/{version}, \
                      /sections/{section} or both. \
                      A long text comes in pages with an outline: pass the returned `uri` with \
                      `next_offset` as `offset`.",
        input: &[
            REFERENCE,
            optional("offset", Integer(0, None), "The character to start at"),
            optional("max_chars", Integer(1, None), "20,000 by default"),
            optional("as_of", Text, "Read the version in force on this date, such as 2026-03-01"),
        ],
        output: &[
            URI,
            TITLE,
            VERSION,
            CITE,
            required("text", Text, ""),
            optional("next_offset", Integer(1, None), ""),
            optional(
                "outline",
                Objects(&[
                    required("heading", Text, ""),
                    required("level", Integer(1, Some(6)), ""),
                    required("section", Text, ""),
                    required("offset", Integer(0, None), ""),
                ]),
                "",
            ),
        ],
        run: |shelf, arguments| reply(&shelf.read_page(&typed(arguments)?)?),
    },
    Definition {
        name: "list_documents",
        title: "List the documents",
        description: "Lists documents in pages, to see what there is or what has changed. To \
                      answer a question, search instead.",
        input: &[
            FOLDER,
            WHERE,
            CHANGED_SINCE,
            optional("cursor", Text, "`next_cursor` of the last page"),
        ],
        output: &[
            required("documents", Objects(&[URI, TITLE, VERSION, PATH, CHANGED_AT]), ""),
            optional("next_cursor", Text, ""),
            NOTICE,
        ],
        run: |shelf, arguments| {
            shelf.require_grant()?;
            let ListRequest { cursor, filters } = typed(arguments)?;
            reply(&shelf.list(&filters, cursor.as_deref(), LIST_PAGE_SIZE)?)
        },
    },
    Definition {
        name: "document_history",
        title: "Show a document's history",
        description: "Lists a document's versions, newest first, with a unified diff: of the last \
                      change, or between two versions.",
        input: &[
            REFERENCE,
            optional("from_version", Integer(1, None), "By default the one before to_version"),
            optional("to_version", Integer(1, None), "By default the newest"),
        ],
        output: &[
            required("versions", Objects(&[VERSION, CHANGED_AT, PATH, CITE]), ""),
            optional("diff", Text, ""),
            NOTICE,
        ],
        run: |shelf, arguments| reply(&shelf.history(&typed(arguments)?, MAX_DIFF_CHARACTERS)?),
    },
];

pub fn list() -> Vec<Tool> {
    let tool = |definition: &Definition| {
        let mut input = schema::object(definition.input);
        input.insert("additionalProperties".to_owned(), false.into());
        Tool::new(definition.name, definition.description, input)
            .with_title(definition.title)
            .with_raw_output_schema(Arc::new(schema::object(definition.output)))
            .with_annotations(ToolAnnotations::new().read_only(true).open_world(false))
    };
    TOOLS.iter().map(tool).collect()
}

pub fn named(name: &str) -> Result<&'static Definition, ErrorData> {
    let unknown = || {
        ErrorData::invalid_params(
            format!(
                "Unknown tool {name:?}. The tools are: {}.",
                TOOLS.each_ref().map(|tool| tool.name).join(", ")
            ),
            None,
        )
    };
    TOOLS.iter().find(|tool| tool.name == name).ok_or_else(unknown)
}

impl Definition {
    pub fn name(&self) -> &'static str {
        self.name
    }

    pub fn call(
        &self,
        shelf: &mut Shelf,
        mut arguments: JsonObject,
        reach: &Reach,
    ) -> CallToolResult {
        let outcome = schema::check(self.input, &mut arguments)
            .map_err(Error::Invalid)
            .and_then(|()| (self.run)(shelf, arguments));
        outcome.unwrap_or_else(|error| {
            let message = match error {
                Error::NotFound(_) => format!(
                    "{error}. {}",
                    shelf
                        .notice()
                        .unwrap_or("Use a uri or cite from search_knowledge or list_documents.")
                ),
                Error::Invalid(_) | Error::Caller(_) => error.to_string(),
                _ => reach.explain_fault(&error),
            };
            CallToolResult::error(vec![ContentBlock::text(message)])
        })
    }
}

fn typed<T: DeserializeOwned>(arguments: JsonObject) -> Result<T> {
    serde_json::from_value(arguments.into())
        .map_err(|error| Error::invalid(format!("An argument is out of range: {error}.")))
}

/// Hosts show the model one form or the other, so each is complete.
fn reply(answer: &(impl Serialize + Display)) -> Result<CallToolResult> {
    let mut result = CallToolResult::success(vec![ContentBlock::text(answer.to_string())]);
    result.structured_content = serde_json::to_value(answer).ok();
    Ok(result)
}
