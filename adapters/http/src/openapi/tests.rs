//! The snapshot of the document: what a client may rely on, without the prose.

use serde_json::Value;

fn entries(object: &Value) -> impl Iterator<Item = (&String, &Value)> {
    object.as_object().into_iter().flatten()
}

fn items(list: &Value) -> impl Iterator<Item = &Value> {
    list.as_array().into_iter().flatten()
}

fn fields(schema: &Value) -> Vec<String> {
    let field = |(name, field): (&String, &Value)| {
        let mark = if items(&schema["required"]).any(|it| it == name) { "" } else { "?" };
        format!("{name}{mark}: {}", shape(field))
    };
    entries(&schema["properties"]).map(field).collect()
}

fn shape(schema: &Value) -> String {
    let of_type = |name: &Value| match name.as_str().unwrap_or("any") {
        "array" => format!("[{}]", shape(&schema["items"])),
        "object" => format!("{{{}}}", fields(schema).join(", ")),
        plain => plain.to_owned(),
    };
    let mut choices: Vec<_> =
        items(&schema["anyOf"]).chain(items(&schema["oneOf"])).map(shape).collect();
    choices.extend(items(&schema["enum"]).chain(schema.get("const")).map(Value::to_string));
    match (schema["$ref"].as_str(), &schema["type"]) {
        (Some(path), _) => path.rsplit('/').next().unwrap().to_owned(),
        _ if !choices.is_empty() => choices.join(" | "),
        (_, Value::Array(names)) => names.iter().map(of_type).collect::<Vec<_>>().join(" | "),
        (_, name) => of_type(name),
    }
}

fn route(request: String, route: &Value) -> Vec<String> {
    let open = if route.get("security").is_some() { " (no token)" } else { "" };
    let mut lines = vec![request + open];
    for parameter in items(&route["parameters"]).filter(|it| it["in"] == "query") {
        let name = parameter["name"].as_str().unwrap();
        lines.push(format!("  query {name}: {}", shape(&parameter["schema"])));
    }
    let body = &route["requestBody"]["content"]["application/json"]["schema"];
    lines.extend(fields(body).iter().map(|field| format!("  body {field}")));
    for (status, reply) in entries(&route["responses"]).filter(|(it, _)| !it.ends_with("XX")) {
        let types = entries(&reply["content"]).map(|(name, content)| match content.get("schema") {
            Some(envelope) => format!(" {}", shape(&envelope["properties"]["data"])),
            None => format!(" or {name}"),
        });
        lines.push(format!("  {status}{}", types.collect::<String>()));
    }
    lines
}

#[test]
fn the_routes_are_as_their_snapshot() {
    let (document, mut lines) = (super::document(), Vec::new());
    for (path, methods) in entries(&document["paths"]) {
        for (method, described) in entries(methods) {
            lines.extend(route(format!("{} {path}", method.to_uppercase()), described));
        }
    }
    let success = super::schemas::success(Value::Null);
    lines.push(format!("Success = {}", shape(&success)));
    let schemas = entries(&document["components"]["schemas"]);
    lines.extend(schemas.map(|(name, schema)| format!("{name} = {}", shape(schema))));
    crate::snapshot::assert_stored("tests/routes.txt", &(lines.join("\n") + "\n"));
}
