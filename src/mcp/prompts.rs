//! The two prompts.

use rmcp::ErrorData;
use rmcp::model::{
    ContentBlock, GetPromptResult, JsonObject, Prompt, PromptArgument, PromptMessage, Role,
};
use serde_json::Value;

use super::record::Record;
use super::resources;
use crate::api::{Shelf, Text};

pub const REVIEW_PAGE: &str = "review_page";
pub const ANSWER_FROM_DOCS: &str = "answer_from_docs";
/// The first is the default. Any other focus works too.
pub const FOCUSES: [&str; 5] = ["accuracy", "clarity", "completeness", "consistency", "tone"];

pub fn list() -> Vec<Prompt> {
    let argument = |name, description, is_required| {
        PromptArgument::new(name).with_description(description).with_required(is_required)
    };
    let review = vec![
        argument("slug", "A doc_id or a policy:// URI", true),
        argument("focus", "What to look for; accuracy by default", false),
    ];
    let answer = format!(
        "Answers a question from the best documents or sections, up to {} characters of them, \
         with citations",
        Shelf::EVIDENCE_CHARACTERS
    );
    vec![
        Prompt::new(REVIEW_PAGE, Some("Reviews one document and lists its problems"), Some(review))
            .with_title("Review a page"),
        Prompt::new(
            ANSWER_FROM_DOCS,
            Some(answer),
            Some(vec![argument("question", "The question, in plain words", true)]),
        )
        .with_title("Answer from the docs"),
    ]
}

pub fn get(
    shelf: &mut Shelf,
    name: &str,
    arguments: &JsonObject,
    record: &mut Record,
) -> Result<GetPromptResult, ErrorData> {
    let optional = |key: &str| match arguments.get(key) {
        Some(Value::String(text)) => Ok(Some(text.trim()).filter(|text| !text.is_empty())),
        None | Some(Value::Null) => Ok(None),
        Some(_) => {
            Err(ErrorData::invalid_params(format!("The argument {key} must be a string."), None))
        }
    };
    let required = |key| {
        optional(key)?.ok_or_else(|| {
            ErrorData::invalid_params(format!("The argument {key} is missing."), None)
        })
    };
    match name {
        REVIEW_PAGE => {
            review_page(shelf, required("slug")?, optional("focus")?.unwrap_or(FOCUSES[0]), record)
        }
        ANSWER_FROM_DOCS => answer_from_docs(shelf, required("question")?, record),
        _ => Err(unknown(name)),
    }
}

pub fn unknown(name: &str) -> ErrorData {
    ErrorData::invalid_params(
        format!("Unknown prompt {name:?}. The prompts are: {REVIEW_PAGE}, {ANSWER_FROM_DOCS}."),
        None,
    )
}

fn embed(uri: String, text: Text, record: &mut Record) -> PromptMessage {
    PromptMessage::new(Role::User, ContentBlock::resource(resources::contents(uri, text, record)))
}

fn review_page(
    shelf: &mut Shelf,
    slug: &str,
    focus: &str,
    record: &mut Record,
) -> Result<GetPromptResult, ErrorData> {
    let text = shelf.read(&shelf.uri_for(slug), None)?;
    let request = format!(
        "Review the document above, {}, with a focus on {focus}. List each problem with the \
         sentence that has it, \
         quoted exactly, and a better wording. If you find none, say so.",
        text.cite
    );
    Ok(GetPromptResult::new(vec![
        embed(text.uri.clone(), text, record),
        PromptMessage::new_text(Role::User, request),
    ]))
}

fn answer_from_docs(
    shelf: &mut Shelf,
    question: &str,
    record: &mut Record,
) -> Result<GetPromptResult, ErrorData> {
    let (texts, notice) = shelf.evidence(question)?;
    let sources: Vec<_> = texts.iter().map(|text| text.cite.as_str()).collect();
    let task = match sources.is_empty() {
        true => {
            "No document matched the question below. Say so, and do not guess an answer.".to_owned()
        }
        false => format!(
            "Answer the question below from the documents above alone; long ones are excerpts. \
             After each claim, cite the \
             URI of its source: {}. If they do not hold the answer, say so.",
            sources.join(", ")
        ),
    };
    let request = [Some(task), notice, Some(format!("Question: {question}"))]
        .into_iter()
        .flatten()
        .collect::<Vec<_>>()
        .join("\n\n");
    let embedded = texts.into_iter().map(|text| embed(text.cite.clone(), text, record));
    Ok(GetPromptResult::new(
        embedded.chain([PromptMessage::new_text(Role::User, request)]).collect(),
    ))
}
