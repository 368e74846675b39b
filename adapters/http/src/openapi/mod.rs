//! `/openapi.json`. Operations and arguments come from the same tables that serve them.

mod schemas;
#[cfg(test)]
mod tests;

use std::sync::LazyLock;

use axum::http::header;
use axum::response::IntoResponse;
use glass::Tool;
use glass_host::ToolSet;
use serde_json::{Map, Value, json};

use self::schemas::{list, named, object};
use crate::places::Handle;
use crate::{dashboard, interact, machine, sessions, transfer, windows};

static DOCUMENT: LazyLock<String> = LazyLock::new(|| document().to_string());

pub(crate) async fn serve() -> impl IntoResponse {
    ([(header::CONTENT_TYPE, "application/json")], DOCUMENT.as_str())
}

/// One method of one path, as it is being described.
struct Route<'a>(&'a mut Value);

#[derive(Default)]
struct Paths(Value);

impl Paths {
    /// A route whose reply has `data`.
    fn add(&mut self, request: &str, summary: &str, data: Value) -> Route<'_> {
        let (method, path) = request.split_once(' ').unwrap_or_default();
        let words: Vec<_> =
            request.split(|c: char| !c.is_alphanumeric()).filter(|it| !it.is_empty()).collect();
        let names = path.split('/').filter_map(|it| it.strip_prefix('{')?.strip_suffix('}'));
        let parameter = |name| {
            let schema = match name {
                "name" => json!({ "type": "string", "minLength": 1 }),
                "id" if path.starts_with("/interact") => {
                    json!({ "type": "string", "pattern": Handle::PATTERN })
                }
                _ => json!({ "type": "integer", "minimum": 0 }),
            };
            json!({ "name": name, "in": "path", "required": true, "schema": schema })
        };
        let route = &mut self.0[path][method];
        *route = json!({
            "operationId": words.join("_"),
            "summary": summary,
            "tags": [words[1]],
            "parameters": names.map(parameter).collect::<Vec<_>>(),
            "responses": {
                "200": {
                    "description": "It worked",
                    "content": { "application/json": { "schema": schemas::success(data) } },
                },
                "4XX": { "$ref": "#/components/responses/Failure" },
                "5XX": { "$ref": "#/components/responses/Failure" },
            },
        });
        Route(route)
    }
}

impl Route<'_> {
    fn body(self, mut schema: Value) -> Self {
        let is_required = schema["required"].as_array().is_some_and(|names| !names.is_empty());
        if let Some(schema) = schema.as_object_mut() {
            schema.entry("additionalProperties").or_insert(false.into());
        }
        self.0["requestBody"] = json!({
            "required": is_required, "content": { "application/json": { "schema": schema } },
        });
        self
    }

    fn query(self, tool: &Tool, keep: impl Fn(&str) -> bool) -> Self {
        let describe = |(name, schema)| json!({ "name": name, "in": "query", "schema": schema });
        if let Some(parameters) = self.0["parameters"].as_array_mut() {
            parameters.extend(properties(tool, keep).into_iter().map(describe));
        }
        self
    }

    fn status(self, status: &str) -> Self {
        if let Some(responses) = self.0["responses"].as_object_mut() {
            let success = responses.remove("200");
            responses.extend(success.map(|success| (status.to_owned(), success)));
        }
        self
    }

    fn socket(self, messages: &str) {
        self.status("101").0["responses"]["101"] = json!({ "description": messages });
    }

    fn picture(self) {
        self.0["responses"]["200"]["content"]["image/png"] = json!({});
    }
}

fn properties(tool: &Tool, keep: impl Fn(&str) -> bool) -> Map<String, Value> {
    let mut all = tool.schema()["properties"].as_object().cloned().unwrap_or_default();
    all.retain(|name, _| keep(name));
    all
}

fn add_sessions(paths: &mut Paths) {
    let start = ToolSet::All.find("start").map(|tool| tool.schema).unwrap_or_default();
    (paths.add("post /sessions", "Start a session", named("Started")).body(start.into()))
        .query(&sessions::KEEP, |_| true)
        .status("201");
    paths.add("get /sessions", "List the sessions", list(named("Session")));
    paths.add("get /sessions/{name}", "A session's state", named("Session"));
    let stopped = object(json!({ "ended_by": { "type": "string" } }));
    paths.add("delete /sessions/{name}", "Stop a session", stopped);
    let summary = "A screenshot, the outline, the logs and any trace";
    paths.add("get /sessions/{name}/evidence", summary, list(named("File")));
    let summary = "Stop the session when this connection closes. The reply never ends.";
    paths.add("post /sessions/{name}/hold", summary, json!({ "type": "null" }));
    let mut expectation = object(json!({ "expect": { "type": "string" } }));
    expectation["properties"][transfer::ARGUMENT] = named("Transfer");
    expectation["additionalProperties"] = true.into();
    (paths.add("post /sessions/{name}/expect", "Wait until something holds", json!({})))
        .body(expectation);

    let with_timeout = |mut schema: Value| {
        schema["properties"]["timeout_ms"] = json!({ "type": "integer" });
        if schema["properties"].get("path").is_some() {
            schema["properties"][transfer::ARGUMENT] = named("Transfer");
        }
        schema
    };
    for tool in Tool::all().iter().filter(|tool| tool.name() != "start") {
        let request = format!("post /sessions/{{name}}/{}", tool.name());
        (paths.add(&request, tool.description(), json!({})).query(&sessions::SHAPE, |_| true))
            .body(with_timeout(tool.schema().clone().into()));
    }
    paths.add(
        "post /ticket",
        "A secret that stands for the token until this server ends",
        json!({ "type": "string" }),
    );
    let verify = "Fail if the app has crashed, exited with an error or had an uncaught exception";
    (paths.add("post /sessions/{name}/verify", verify, json!({})))
        .body(with_timeout(object(json!({}))));
    for (name, summary) in sessions::READS {
        (paths.add(&format!("post /sessions/{{name}}/{name}"), summary, json!({})))
            .body(with_timeout(object(json!({ "target": { "type": "string" } }))));
    }
}

fn add_machine(paths: &mut Paths) {
    (paths.add("get /doctor", "Check the server's machine", named("Diagnosis")))
        .query(&machine::DOCTOR, |_| true);
    paths.add("get /profiles", "List the browser's profiles", list(named("Profile")));
    paths.add("delete /profiles/{name}", "Remove a profile", json!({ "type": "null" }));
}

fn add_dashboard(paths: &mut Paths) {
    paths.add("get /sessions/{name}/live", "A WebSocket of the live picture", json!({})).socket(
        "Each message is a line of JSON, then a PNG file of what changed. Answer with any text \
         to get the next.",
    );
    (paths.add("get /sessions/{name}/tree", "The elements of all its windows", named("Tree")))
        .query(&dashboard::READING, |parameter| parameter == "timeout_ms");
    let summary = "The element with an id or at a pixel, and its best selector";
    (paths.add("get /sessions/{name}/element", summary, schemas::optional(named("Picked"))))
        .query(&dashboard::READING, |_| true);
}

fn add_windows(paths: &mut Paths) {
    paths.add("get /windows", "List the windows", list(named("Window")));
    for window in ["/windows/{pid}", "/hwnd/{id}"] {
        for (name, summary, data) in [
            ("tree", "The window's elements, nested", named("Element")),
            ("find", "The elements that match now", list(named("Element"))),
            ("wait", "Wait until an element appears, or all are gone", list(named("Element"))),
        ] {
            (paths.add(&format!("get {window}/{name}"), summary, data))
                .query(&windows::SEARCH, |parameter| parameter != "until" || name == "wait");
        }
        paths.add(&format!("get {window}/screenshot"), "Its pixels", named("Picture")).picture();
        let rect = object(json!({ "rect": schemas::optional(named("Rect")) }));
        paths.add(&format!("post {window}/focus"), "Raise and focus it", rect);
        let closed = object(json!({ "closed": { "type": "boolean" } }));
        paths.add(&format!("post {window}/close"), "Ask it to close", closed);
    }
}

fn add_interactions(paths: &mut Paths) {
    for verb in interact::VERBS {
        let fields = properties(&interact::ARGUMENTS, |name| verb.fits(name));
        (paths.add(&format!("post /interact/{{id}}/{}", verb.name), verb.summary, named("Acted")))
            .body(json!({ "type": "object", "properties": fields, "required": verb.needs }));
    }
    paths.add("get /interact/{id}/screenshot", "Its pixels", named("Picture")).picture();

    let names: Vec<_> = interact::VERBS.iter().map(|verb| verb.name).collect();
    let mut step = object(json!({
        "id": { "type": "string", "pattern": Handle::PATTERN }, "action": { "enum": names },
    }));
    for (name, schema) in properties(&interact::ARGUMENTS, |_| true) {
        step["properties"][name] = schema;
    }
    let mut batch = Value::from(interact::BATCH.schema().clone());
    batch["properties"]["actions"] = list(step);
    let done = object(json!({
        "executed": { "type": "integer" }, "results": list(schemas::success(named("Acted"))),
    }));
    paths.add("post /interact/batch", "Check several actions, then run them", done).body(batch);
}

fn document() -> Value {
    let mut paths = Paths::default();
    let health = object(json!({ "status": { "const": "ok" }, "version": { "type": "string" } }));
    paths.add("get /health", "Whether the server is up", health).0["security"] = json!([]);
    (paths.add("get /ws", "A WebSocket of live events", json!({})))
        .socket("Each message is one event, as JSON");
    add_sessions(&mut paths);
    add_machine(&mut paths);
    add_dashboard(&mut paths);
    add_windows(&mut paths);
    add_interactions(&mut paths);
    json!({
        "openapi": "3.1.0",
        "info": {
            "title": "glass",
            "version": env!("CARGO_PKG_VERSION"),
            "description": "Launch, see and drive GUI apps. Numbers and booleans may also be \
                            given as strings, and null stands for an argument that is left out.",
        },
        "servers": [{ "url": "/" }],
        "security": [{ "token": [] }],
        "paths": paths.0,
        "components": {
            "securitySchemes": { "token": { "type": "http", "scheme": "bearer" } },
            "responses": {
                "Failure": {
                    "description": "It failed, and code says how",
                    "content": { "application/json": { "schema": named("Failure") } },
                },
            },
            "schemas": schemas::all(),
        },
    })
}
