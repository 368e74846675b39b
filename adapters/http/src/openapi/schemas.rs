//! The shapes of replies.

use serde_json::{Value, json};

use crate::interact::VERBS;
use crate::places::Handle;

pub(super) fn named(name: &str) -> Value {
    json!({ "$ref": format!("#/components/schemas/{name}") })
}

pub(super) fn list(items: Value) -> Value {
    json!({ "type": "array", "items": items })
}

pub(super) fn optional(schema: Value) -> Value {
    json!({ "anyOf": [schema, { "type": "null" }] })
}

/// An object that has all of `properties`.
pub(super) fn object(properties: Value) -> Value {
    let names: Vec<_> = properties.as_object().into_iter().flat_map(|it| it.keys()).collect();
    json!({ "type": "object", "required": names, "properties": properties })
}

pub(super) fn success(data: Value) -> Value {
    let nothing = json!({ "type": "null" });
    let mut envelope = object(json!({
        "success": { "const": true }, "data": data, "error": nothing, "code": nothing,
    }));
    envelope["properties"]["cut"] = json!({ "type": "string", "description": "What is left out" });
    envelope["properties"]["files"] = list(named("File"));
    envelope
}

pub(super) fn all() -> Value {
    let [text, integer, flag] = ["string", "integer", "boolean"].map(|it| json!({ "type": it }));
    let some_text = optional(text.clone());
    let id = json!({ "type": "string", "pattern": Handle::PATTERN });
    let action = json!({ "enum": VERBS.iter().map(|verb| verb.name).collect::<Vec<_>>() });
    let rect = json!({ "x": integer, "y": integer, "width": integer, "height": integer });
    let mut started = rect.clone();
    started["session"] = text.clone();
    let mut started = object(started);
    started["properties"]["home"] = text.clone();
    let mut file = object(json!({ "name": text, "base64": text }));
    file["properties"]["private"] = flag.clone();
    let mut element = object(json!({
        "id": id, "type": text, "label": text, "value": some_text, "enabled": flag,
        "rect": optional(named("Rect")), "actions": list(action.clone()),
        "states": list(text.clone()), "description": text, "native": text,
    }));
    element["properties"]["children"] = list(named("Element"));
    let node = object(json!({
        "element": named("SessionElement"), "parent": optional(integer.clone()),
        "matches": flag, "active": flag, "actions": list(text.clone()),
    }));
    let mut check = object(json!({
        "name": text, "status": { "enum": ["ok", "warn", "fail"] }, "detail": text,
    }));
    check["properties"]["remedy"] = text.clone();
    let support = object(json!({ "backend": text, "capabilities": list(text.clone()) }));
    json!({
        "Diagnosis": object(json!({
            "healthy": flag, "checks": list(check), "backends": list(support), "text": text,
            "install": some_text,
        })),
        "Profile": object(json!({ "name": text, "in_use": flag })),
        "Rect": object(rect),
        "Started": started,
        "Exit": { "anyOf": [
            object(json!({ "code": optional(integer.clone()) })),
            object(json!({ "signal": text })),
            { "type": "null" },
        ] },
        "Session": object(json!({
            "name": text, "backend": text, "exit": named("Exit"),
            "warning": some_text, "variant": text, "home": some_text,
            "state": { "enum": ["starting", "running", "exited", "stopped"] },
        })),
        "Window": object(json!({
            "id": integer, "pid": optional(integer.clone()), "title": text, "class": text,
            "rect": named("Rect"), "active": flag, "session": some_text, "window_id": integer,
        })),
        "Element": element,
        "SessionElement": object(json!({
            "id": integer, "role": text, "native": text, "name": text, "label": some_text,
            "description": text, "value": some_text, "level": optional(integer.clone()),
            "bounds": optional(named("Rect")), "states": list(text.clone()), "line": text,
        })),
        "Picked": object(json!({ "element": named("SessionElement"), "selector": text })),
        "Tree": object(json!({ "nodes": list(node), "partial": flag })),
        "File": file,
        "Transfer": {
            "description": "Makes path, files and folder names in a folder that travels both ways",
            "type": "object", "additionalProperties": false,
            "properties": { "folder": text, "files": list(named("File")) },
        },
        "Picture": object(json!({
            "width": integer, "height": integer, "clipped": flag, "covered": flag,
            "image": object(json!({ "mime_type": text, "base64": text })),
        })),
        "Acted": object(json!({
            "id": id, "action": action, "method": some_text, "unverified": flag,
            "not_responding": flag, "exit": named("Exit"), "traceback": some_text,
        })),
        "Failure": object(json!({
            "success": { "const": false }, "error": text, "code": text,
            "data": object(json!({
                "code": text, "message": text, "app_text": list(text.clone()),
                "last_log": list(text.clone()), "exit": named("Exit"),
                "delivered": { "enum": ["none", "partial", "all", null] },
                "step": optional(integer.clone()), "failed_expectation": flag,
            })),
        })),
    })
}
