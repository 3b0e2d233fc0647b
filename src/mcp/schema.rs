//! Flat JSON schemas of Rust types, which every host accepts, and checking arguments against them.

use rmcp::model::JsonObject;
use schemars::generate::SchemaSettings;
use schemars::transform::RecursiveTransform;
use schemars::{JsonSchema, Schema};
use serde_json::{Value, json};

const RESULT_KEYWORDS: [&str; 5] = ["type", "enum", "items", "properties", "required"];
/// Hosts put the schemas in a model's context, so only arguments are explained.
const ARGUMENT_KEYWORDS: [&str; 3] = ["description", "minimum", "maximum"];

/// A field's doc comment is its description.
pub fn of_arguments<T: JsonSchema>() -> JsonObject {
    let mut schema = flat::<T>(SchemaSettings::default(), &ARGUMENT_KEYWORDS);
    schema.insert("additionalProperties".to_owned(), false.into());
    schema
}

pub fn of_result<T: JsonSchema>() -> JsonObject {
    flat::<T>(SchemaSettings::default().for_serialize(), &[])
}

fn flat<T: JsonSchema>(settings: SchemaSettings, extra: &'static [&str]) -> JsonObject {
    let transform = RecursiveTransform(move |schema: &mut Schema| {
        let schema = schema.ensure_object();
        remove_alternatives(schema);
        schema.retain(|key, _| RESULT_KEYWORDS.contains(&&**key) || extra.contains(&&**key));
    });
    let settings = settings.with(|settings| settings.inline_subschemas = true);
    let mut root = settings.with_transform(transform).into_generator().into_root_schema_for::<T>();
    root.remove("description");
    std::mem::take(root.ensure_object())
}

/// An `Option` is left out rather than null, and an enum is a list of strings.
fn remove_alternatives(schema: &mut JsonObject) {
    if let Some(Value::Object(mut some)) = schema.remove("anyOf").map(|mut any| any[0].take()) {
        some.append(schema);
        *schema = some;
    }
    if let Some(Value::Array(variants)) = schema.remove("oneOf") {
        let names = variants.iter().flat_map(|it| list(&it["enum"]).iter().chain(it.get("const")));
        schema.insert("enum".to_owned(), names.cloned().collect());
        schema.insert("type".to_owned(), json!("string"));
    }
    if let Some(types) = schema.get_mut("type").filter(|types| types.is_array()) {
        *types = types[0].take();
    }
    if let Some(Value::Array(names)) = schema.get_mut("enum") {
        names.retain(|name| !name.is_null());
    }
}

/// Drops the nulls that some models send for what they leave out. The error lets a model correct
/// itself.
pub fn check(schema: &JsonObject, arguments: &mut JsonObject) -> Result<(), String> {
    let Some(Value::Object(properties)) = schema.get("properties") else { return Ok(()) };
    if let Some(unknown) = arguments.keys().find(|name| !properties.contains_key(*name)) {
        let names: Vec<_> = properties.keys().map(String::as_str).collect();
        return Err(format!(
            "Unknown argument {unknown:?}. The arguments are: {}.",
            names.join(", ")
        ));
    }
    arguments.retain(|_, value| !value.is_null());
    // To JSON Schema, 5.0 is an integer.
    for value in arguments.values_mut().filter(|value| value.is_f64()) {
        if let Some(whole) = value.as_f64().filter(|number| number.fract() == 0.0) {
            *value = (whole as i64).into();
        }
    }
    let required = schema.get("required").map_or(&[][..], list);
    properties.iter().try_for_each(|(name, property)| match arguments.get(name) {
        None if required.iter().any(|required| required == name) => {
            Err(format!("The argument {name} is missing. It must be {}.", in_words(property)))
        }
        Some(value) if !admits(property, value) => {
            Err(format!("The argument {name} must be {}.", in_words(property)))
        }
        _ => Ok(()),
    })
}

fn admits(schema: &Value, value: &Value) -> bool {
    match (schema["type"].as_str(), value) {
        _ if schema["enum"].is_array() => list(&schema["enum"]).contains(value),
        (Some("string"), Value::String(_)) | (Some("boolean"), Value::Bool(_)) => true,
        (Some("integer"), Value::Number(number)) => number.as_u64().is_some_and(|number| {
            schema["minimum"].as_u64().is_none_or(|least| number >= least)
                && schema["maximum"].as_u64().is_none_or(|most| number <= most)
        }),
        (Some("array"), Value::Array(items)) => items.iter().all(|it| admits(&schema["items"], it)),
        _ => false,
    }
}

fn in_words(schema: &Value) -> String {
    let kind = |schema: &Value| schema["type"].as_str().unwrap_or_default().to_owned();
    match (kind(schema).as_str(), &schema["minimum"], &schema["maximum"]) {
        _ if schema["enum"].is_array() => format!("one of {}", schema["enum"]),
        ("integer", least, Value::Null) => format!("an integer of {least} or more"),
        ("integer", least, most) => format!("an integer from {least} to {most}"),
        ("array", ..) => format!("a list of {}s", kind(&schema["items"])),
        (other, ..) => format!("a {other}"),
    }
}

fn list(value: &Value) -> &[Value] {
    value.as_array().map_or(&[], Vec::as_slice)
}

#[cfg(test)]
#[expect(dead_code, reason = "only the types' schemas are used")]
mod tests {
    use super::*;

    #[derive(JsonSchema)]
    enum Order {
        Id,
        /// A comment on a variant makes schemars write `oneOf`.
        Newest,
    }

    /// Not for hosts.
    #[derive(JsonSchema)]
    struct Request {
        /// Which come first.
        order: Option<Order>,
        pages: Option<Vec<u32>>,
    }

    #[test]
    fn options_and_enums_are_flat_and_checked() {
        let schema = of_arguments::<Request>();
        let properties = json!({
            "order": {"type": "string", "enum": ["Id", "Newest"], "description": "Which come first."},
            "pages": {"type": "array", "items": {"type": "integer", "minimum": 0}},
        });
        assert_eq!(
            json!(schema),
            json!({"type": "object", "properties": properties, "additionalProperties": false})
        );
        let order =
            |name| check(&schema, &mut JsonObject::from_iter([("order".into(), json!(name))]));
        assert_eq!(order("Newest"), Ok(()));
        assert_eq!(
            order("Old").unwrap_err(),
            r#"The argument order must be one of ["Id","Newest"]."#
        );
    }
}
