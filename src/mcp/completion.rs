//! Completing the arguments of templates and prompts.

use rmcp::ErrorData;
use rmcp::model::{CompleteRequestParams, CompleteResult, CompletionInfo, Reference};

use super::{prompts, resources};
use crate::api::Shelf;

pub fn complete(
    shelf: &mut Shelf,
    request: &CompleteRequestParams,
) -> Result<CompleteResult, ErrorData> {
    let typed = request.argument.value.trim().to_lowercase();
    let argument = request.argument.name.as_str();
    let completion = match &request.r#ref {
        Reference::Prompt(prompt) => match (prompt.name.as_str(), argument) {
            (prompts::REVIEW_PAGE, "slug") => matching(shelf.ids(), &typed),
            (prompts::REVIEW_PAGE, "focus") => matching(prompts::FOCUSES, &typed),
            (prompts::REVIEW_PAGE | prompts::ANSWER_FROM_DOCS, _) => CompletionInfo::default(),
            (name, _) => return Err(prompts::unknown(name)),
        },
        Reference::Resource(template)
            if resources::TEMPLATES.iter().any(|(form, ..)| *form == template.uri) =>
        {
            let chosen = |name| {
                request
                    .context
                    .as_ref()
                    .and_then(|context| context.get_argument(name))
                    .map(String::as_str)
                    .filter(|value| !value.is_empty())
            };
            let tenant = chosen("tenant").or(shelf.tenant_name()).unwrap_or_default();
            let document = format!("policy://{tenant}/{}", chosen("doc_id").unwrap_or_default());
            let version = chosen("version").map(|version| format!("{document}/versions/{version}"));
            // What cannot be read has nothing to offer.
            match argument {
                "tenant" => matching(shelf.tenant_name(), &typed),
                "doc_id" => matching(shelf.ids().filter(|_| shelf.answers_to(tenant)), &typed),
                "version" => matching(
                    shelf.version_numbers(&document).unwrap_or_default().iter().map(u32::to_string),
                    &typed,
                ),
                "section" => matching(
                    shelf.section_names(&version.unwrap_or(document)).unwrap_or_default(),
                    &typed,
                ),
                _ => CompletionInfo::default(),
            }
        }
        _ => {
            return Err(ErrorData::invalid_params(
                "Unknown template. Take one from resources/templates/list.",
                None,
            ));
        }
    };
    Ok(CompleteResult::new(completion))
}

/// The values that start with what was typed or, if none does, those that have it further in.
fn matching<T: AsRef<str>>(values: impl IntoIterator<Item = T>, typed: &str) -> CompletionInfo {
    let containing = values.into_iter().filter(|value| value.as_ref().contains(typed));
    let (starting, others): (Vec<_>, Vec<_>) =
        containing.partition(|value| value.as_ref().starts_with(typed));
    let all = if starting.is_empty() { others } else { starting };
    let mut completion = CompletionInfo::default();
    completion.values = all
        .iter()
        .take(CompletionInfo::MAX_VALUES)
        .map(|value| value.as_ref().to_owned())
        .collect();
    completion.total = Some(all.len() as u32);
    completion.has_more = Some(all.len() > completion.values.len());
    completion
}
