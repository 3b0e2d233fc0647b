//! The tools. Their schemas come from the types of their arguments and results.

use std::fmt::Display;
use std::sync::{Arc, LazyLock};

use rmcp::ErrorData;
use rmcp::model::{CallToolResult, ContentBlock, JsonObject, Tool, ToolAnnotations};
use schemars::JsonSchema;
use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};

use super::reach::{Linked, Reach};
use super::record::{Audited, Record};
use super::research::{FetchArguments, Results, SearchArguments, Source};
use super::schema;
use crate::api::{Filters, HistoryRequest, ReadRequest, SearchRequest, Shelf, Sort};
use crate::{Error, Result};

const LIST_PAGE_SIZE: usize = 50;
/// Hosts refuse results that are much longer.
const MAX_DIFF_CHARACTERS: usize = 40_000;

/// `fetch` has no argument that asks for the next page.
const MAX_FETCHED_CHARACTERS: usize = 100_000;

type Run =
    dyn Fn(&mut Shelf, JsonObject, &Reach, &mut Record) -> Result<CallToolResult> + Send + Sync;

pub struct Definition {
    tool: Tool,
    run: Box<Run>,
}

#[derive(Deserialize, JsonSchema)]
struct ListArguments {
    /// `next_cursor` of the last page.
    cursor: Option<String>,
    /// By doc_id, which is the default, or the latest date first.
    sort: Option<Sort>,
    #[serde(flatten)]
    filters: Filters,
}

static TOOLS: LazyLock<[Definition; 4]> = LazyLock::new(|| {
    [
        Definition::new(
            "search_knowledge",
            "Search the documents",
            "Finds the documents that answer a question, best first, each with a snippet of up to \
             300 characters. Ask in plain words; \"quoted words\" must occur as a phrase. Read a \
             match with read_document before relying on more than its snippet, and give its \
             `cite` URI as the source. If the result is `weak`, try other words once, and then say \
             that the documents do not answer.",
            |shelf, request| shelf.search(&request),
        ),
        Definition::new(
            "read_document",
            "Read a document",
            "Reads a document's Markdown. A URI may end in /versions/{version}, \
             /sections/{section} or both. A long text comes in pages with an outline: pass the \
             returned `uri` with `next_offset` as `offset`. To follow a link, pass its `uri` from \
             `links`.",
            |shelf, request| shelf.read_page(&request),
        ),
        Definition::new(
            "list_documents",
            "List the documents",
            "Lists documents in pages, to see what there is or what is new. The first page counts \
             them by folder and tag. To answer a question, search instead.",
            |shelf, ListArguments { cursor, sort, filters }| {
                shelf.require_grant()?;
                shelf.list_sorted(
                    &filters,
                    sort.unwrap_or_default(),
                    cursor.as_deref(),
                    LIST_PAGE_SIZE,
                )
            },
        ),
        Definition::new(
            "document_history",
            "Show a document's history",
            "Lists a document's versions, newest first, with a unified diff: of the last change, \
             or between two versions.",
            |shelf, request: HistoryRequest| shelf.history(&request, MAX_DIFF_CHARACTERS),
        ),
    ]
});

static RESEARCH_TOOLS: LazyLock<[Definition; 2]> = LazyLock::new(|| {
    [
        Definition::reshaped(
            "search",
            "Search",
            "Finds the documents that answer a question, best first. Pass a result's `id` to fetch.",
            |shelf, SearchArguments { query }| {
                shelf.search(&SearchRequest { query, ..SearchRequest::default() })
            },
            Results::from,
        ),
        Definition::reshaped(
            "fetch",
            "Fetch",
            "Reads the document that a result of search names.",
            |shelf, FetchArguments { id }| {
                let max_chars = Some(MAX_FETCHED_CHARACTERS);
                shelf.read_page(&ReadRequest { uri: id, max_chars, ..ReadRequest::default() })
            },
            Source::from,
        ),
    ]
});

fn offered(reach: &Reach) -> impl Iterator<Item = &'static Definition> + use<> {
    TOOLS.iter().chain(reach.has_research_tools().then(|| &*RESEARCH_TOOLS).into_iter().flatten())
}

pub fn list(reach: &Reach) -> Vec<Tool> {
    offered(reach).map(|definition| definition.tool.clone()).collect()
}

pub fn named(name: &str, reach: &Reach) -> Result<&'static Definition, ErrorData> {
    offered(reach).find(|tool| tool.name() == name).ok_or_else(|| {
        let names = offered(reach).map(Definition::name).collect::<Vec<_>>().join(", ");
        ErrorData::invalid_params(format!("Unknown tool {name:?}. The tools are: {names}."), None)
    })
}

impl Definition {
    fn new<Arguments, Answer>(
        name: &'static str,
        title: &str,
        description: &'static str,
        answer: fn(&mut Shelf, Arguments) -> Result<Answer>,
    ) -> Self
    where
        Arguments: DeserializeOwned + JsonSchema + 'static,
        Answer: Serialize + JsonSchema + Display + Audited + Linked + 'static,
    {
        Self::reshaped(name, title, description, answer, |answer| answer)
    }

    fn reshaped<Arguments, Answer, Output>(
        name: &'static str,
        title: &str,
        description: &'static str,
        answer: fn(&mut Shelf, Arguments) -> Result<Answer>,
        reshape: fn(Answer) -> Output,
    ) -> Self
    where
        Arguments: DeserializeOwned + JsonSchema + 'static,
        Answer: Audited + Linked + 'static,
        Output: Serialize + JsonSchema + Display + 'static,
    {
        let tool = Tool::new(name, description, schema::of_arguments::<Arguments>())
            .with_title(title)
            .with_raw_output_schema(Arc::new(schema::of_result::<Output>()))
            .with_annotations(ToolAnnotations::new().read_only(true).open_world(false));
        let run =
            move |shelf: &mut Shelf, arguments: JsonObject, reach: &Reach, record: &mut Record| {
                let arguments = serde_json::from_value(arguments.into()).map_err(|error| {
                    Error::invalid(format!("An argument is out of range: {error}."))
                })?;
                let mut answer = answer(shelf, arguments)?;
                answer.link(reach);
                answer.audit(record);
                let answer = reshape(answer);
                // Hosts show the model one form or the other, so each is complete.
                let mut result =
                    CallToolResult::success(vec![ContentBlock::text(answer.to_string())]);
                result.structured_content = serde_json::to_value(answer).ok();
                Ok(result)
            };
        Self { tool, run: Box::new(run) }
    }

    pub fn name(&self) -> &str {
        &self.tool.name
    }

    pub fn call(
        &self,
        shelf: &mut Shelf,
        mut arguments: JsonObject,
        reach: &Reach,
        record: &mut Record,
    ) -> CallToolResult {
        let outcome = schema::check(&self.tool.input_schema, &mut arguments)
            .map_err(Error::Invalid)
            .and_then(|()| (self.run)(shelf, arguments, reach, record));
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
            record.refused = Some(message.clone());
            CallToolResult::error(vec![ContentBlock::text(message)])
        })
    }
}
