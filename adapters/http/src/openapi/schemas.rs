//! The schemas of replies: the envelope, and the definitions that result structs derive.

use schemars::generate::SchemaSettings;
use schemars::transform::RecursiveTransform;
use schemars::{Schema, SchemaGenerator};
use serde_json::{Map, Value, json};

pub(super) fn named(name: &str) -> Value {
    json!({ "$ref": format!("#/components/schemas/{name}") })
}

pub(super) fn list(items: Value) -> Value {
    json!({ "type": "array", "items": items })
}

/// An object that has all of `properties`.
pub(super) fn object(properties: Value) -> Value {
    let names: Vec<_> = properties.as_object().into_iter().flat_map(|it| it.keys()).collect();
    json!({ "type": "object", "required": names, "properties": properties })
}

/// The envelope of a reply that worked.
pub(super) fn success(data: Value) -> Value {
    let nothing = json!({ "type": "null" });
    let mut envelope = object(json!({
        "success": { "const": true }, "data": data, "error": nothing, "code": nothing,
    }));
    envelope["properties"]["cut"] = json!({ "type": "string", "description": "What is left out" });
    envelope["properties"]["files"] = list(named("File"));
    envelope
}

pub(super) fn generator() -> SchemaGenerator {
    SchemaSettings::draft2020_12()
        .for_serialize()
        .with(|settings| settings.definitions_path = "/components/schemas".into())
        .with_transform(RecursiveTransform(without_rust))
        .into_generator()
}

/// Removes the example of a doc comment, and the sentences that are about the Rust type alone.
fn without_rust(schema: &mut Schema) {
    let Some(Value::String(text)) = schema.get_mut("description") else { return };
    let is_general = |sentence: &&str| {
        !["[`", "prints", "Prints", "dereferences"].iter().any(|it| sentence.contains(it))
    };
    let prose = text.split("```").next().unwrap_or_default();
    let line = prose.replace('\n', " ").replace("`None` if", "There is none if");
    *text = line.split_inclusive(". ").filter(is_general).collect::<String>().trim().to_owned();
}

/// Every definition that `generator` has made, and those that no struct stands for.
pub(super) fn definitions(mut generator: SchemaGenerator) -> Map<String, Value> {
    // These occur only flattened into other results, but the bindings have a type for each.
    generator
        .subschema_for::<(glass::Diff, glass::ExportedTest, glass::Resolution, glass::Stability)>();
    generator.subschema_for::<glass::Event>();
    let text = json!({ "type": "string" });
    let failure = object(json!({
        "success": { "const": false }, "error": text, "code": text,
        "data": generator.subschema_for::<glass::Error>(),
    }));
    let transfer = json!({
        "description": "Makes path, files and folder names in a folder that travels both ways",
        "type": "object", "additionalProperties": false,
        "properties": { "folder": text, "files": list(named("File")) },
    });
    let brief = json!({
        "description": "The reply of the MCP tool: with brief, or with an argument that shapes it",
        "type": "object",
    });
    let caller = json!({
        "description": "The line of a test that makes the call, for its trace and for stepping",
        "type": "object",
        "properties": { "test": text, "file": text, "line": { "type": "integer" }, "code": text },
    });
    let handlers = json!({
        "description": "Selectors. If one shows before any input, the call fails with its index as handler",
        "type": "array", "items": text,
    });
    let mut all = generator.take_definitions(true);
    let others = [
        ("Failure", failure),
        ("Transfer", transfer),
        ("Brief", brief),
        ("Caller", caller),
        ("Handlers", handlers),
    ];
    all.extend(others.map(|(name, schema)| (name.to_owned(), schema)));
    all.sort_keys();
    all
}
