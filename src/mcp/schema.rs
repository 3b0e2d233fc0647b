//! Flat JSON schemas, which every host accepts, and checking arguments against them.

use rmcp::model::JsonObject;
use serde_json::{Value, json};

pub enum Shape {
    Text,
    /// With its least and greatest value.
    Integer(u64, Option<u64>),
    Texts,
    Objects(&'static [Property]),
}

pub struct Property {
    name: &'static str,
    shape: Shape,
    is_required: bool,
    description: &'static str,
}

pub const fn required(name: &'static str, shape: Shape, description: &'static str) -> Property {
    Property { name, shape, is_required: true, description }
}

pub const fn optional(name: &'static str, shape: Shape, description: &'static str) -> Property {
    Property { name, shape, is_required: false, description }
}

pub fn object(properties: &[Property]) -> JsonObject {
    let described: JsonObject =
        properties.iter().map(|property| (property.name.to_owned(), property.schema())).collect();
    let required: Vec<_> = properties
        .iter()
        .filter(|property| property.is_required)
        .map(|property| property.name)
        .collect();
    let mut schema = JsonObject::from_iter([
        ("type".to_owned(), json!("object")),
        ("properties".to_owned(), described.into()),
    ]);
    if !required.is_empty() {
        schema.insert("required".to_owned(), json!(required));
    }
    schema
}

/// Drops the nulls that some models send for what they leave out. The error lets a model correct
/// itself.
pub fn check(properties: &[Property], arguments: &mut JsonObject) -> Result<(), String> {
    if let Some(unknown) =
        arguments.keys().find(|name| properties.iter().all(|property| property.name != *name))
    {
        let names: Vec<_> = properties.iter().map(|property| property.name).collect();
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
    properties.iter().try_for_each(|property| match arguments.get(property.name) {
        None if property.is_required => Err(format!(
            "The argument {} is missing. It must be {}.",
            property.name,
            property.shape.in_words()
        )),
        Some(value) if !property.shape.admits(value) => {
            Err(format!("The argument {} must be {}.", property.name, property.shape.in_words()))
        }
        _ => Ok(()),
    })
}

impl Property {
    fn schema(&self) -> Value {
        let mut schema = match self.shape {
            Shape::Text => json!({ "type": "string" }),
            Shape::Integer(least, None) => json!({ "type": "integer", "minimum": least }),
            Shape::Integer(least, Some(most)) => {
                json!({ "type": "integer", "minimum": least, "maximum": most })
            }
            Shape::Texts => json!({ "type": "array", "items": { "type": "string" } }),
            Shape::Objects(properties) => json!({ "type": "array", "items": object(properties) }),
        };
        if !self.description.is_empty() {
            schema["description"] = self.description.into();
        }
        schema
    }
}

impl Shape {
    fn admits(&self, value: &Value) -> bool {
        match *self {
            Self::Text => value.is_string(),
            Self::Integer(least, most) => value
                .as_u64()
                .is_some_and(|number| (least..=most.unwrap_or(u64::MAX)).contains(&number)),
            Self::Texts => value.as_array().is_some_and(|items| items.iter().all(Value::is_string)),
            Self::Objects(_) => value.is_array(),
        }
    }

    fn in_words(&self) -> String {
        match self {
            Self::Text => "a string".to_owned(),
            Self::Integer(least, None) => format!("an integer of {least} or more"),
            Self::Integer(least, Some(most)) => format!("an integer from {least} to {most}"),
            Self::Texts => "a list of strings".to_owned(),
            Self::Objects(_) => "a list of objects".to_owned(),
        }
    }
}
