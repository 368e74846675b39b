//! Flat JSON schemas that every MCP client accepts.

use schemars::JsonSchema;
use schemars::generate::SchemaSettings;
use serde_json::{Map, Value};

/// The schema of `T`, with nothing by reference, one type for each value, and plain enums.
pub(super) fn of<T: JsonSchema>() -> Map<String, Value> {
    let settings = SchemaSettings::draft07().with(|settings| settings.inline_subschemas = true);
    let schema = T::json_schema(&mut settings.into_generator());
    let mut schema = schema.as_object().cloned().unwrap_or_default();
    schema.entry("properties").or_insert_with(|| Map::new().into());
    each_schema(&mut schema, &flatten);
    schema
}

/// Removes what only validation needs.
pub(super) fn trim(schema: &mut Map<String, Value>) {
    each_schema(schema, &|schema| {
        schema.retain(|key, _| !matches!(key.as_str(), "format" | "minimum" | "maximum"));
    });
}

fn each_schema(schema: &mut Map<String, Value>, change: &dyn Fn(&mut Map<String, Value>)) {
    change(schema);
    for (key, value) in schema {
        let nested: Vec<_> = match (key.as_str(), value) {
            ("properties", Value::Object(properties)) => properties.values_mut().collect(),
            ("items" | "additionalProperties", value) => vec![value],
            _ => continue,
        };
        nested.into_iter().filter_map(Value::as_object_mut).for_each(|s| each_schema(s, change));
    }
}

fn flatten(schema: &mut Map<String, Value>) {
    // An optional value is `anyOf` its own schema and null, and only the field's words are kept.
    while let Some(Value::Array(options)) =
        schema.remove("anyOf").or_else(|| schema.remove("allOf"))
    {
        if let Some(Value::Object(mut inner)) = options.into_iter().find(|o| o["type"] != "null") {
            inner.remove("description");
            schema.extend(inner);
        }
    }
    // An enum with documented variants is `oneOf` constants.
    if let Some(Value::Array(variants)) = schema.remove("oneOf") {
        let names = variants.iter().flat_map(|variant| match &variant["enum"] {
            Value::Array(names) => names.clone(),
            _ => vec![variant["const"].clone()],
        });
        schema.insert("type".into(), "string".into());
        schema.insert("enum".into(), names.collect());
    }
    if let Some(Value::Array(types)) = schema.get("type") {
        let only = types.iter().find(|name| *name != "null").cloned().unwrap_or_default();
        schema.insert("type".into(), only);
    }
    if let Some(Value::Array(names)) = schema.get_mut("enum") {
        names.retain(|name| !name.is_null());
    }
    // The values of an enum speak for themselves, and its Rust docs are for Rust.
    let is_enum = schema.contains_key("enum");
    schema.retain(|key, value| match key.as_str() {
        "description" => !is_enum && value != "",
        other => !matches!(other, "title" | "default"),
    });
}
