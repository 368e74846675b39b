//! glass's own script in one frame, and calls to it. Values always travel as arguments.

use std::collections::HashMap;
use std::sync::{Arc, Mutex};

use serde_json::{Map, Value, json};
use tokio::sync::OnceCell;

use super::link::{items, text};
use super::reading::CachedReading;
use super::{Browser, console};
use crate::a11y::States;
use crate::runtime::lock;
use crate::text::shorten;
use crate::{ElementId, Error, Result, Role};

const SCRIPT: &str = concat!(
    "function (S, ROLES, BINDING) {\n\"use strict\";\n",
    include_str!("script/describe.js"),
    include_str!("script/role.js"),
    include_str!("script/name.js"),
    include_str!("script/generated.js"),
    include_str!("script/changes.js"),
    include_str!("script/walk.js"),
    include_str!("script/press.js"),
    include_str!("script/insert.js"),
    include_str!("script/act.js"),
    "}",
);
const DISPATCH: &str = "(...values) => glassCall(...values)";

/// A script context that shares a document with the page, and nothing else. It ends with that.
pub(super) struct World {
    pub session: String,
    /// The context's unique id. Unlike its number, it is never used again by another process.
    pub context: String,
    number: Value,
    installed: OnceCell<()>,
    pub memory: Mutex<Memory>,
}

/// What is remembered of a document between readings, keyed by the script's own ids.
#[derive(Default)]
pub(super) struct Memory {
    pub ids: HashMap<u32, ElementId>,
    pub frames: HashMap<u32, String>,
    pub last: Option<CachedReading>,
}

impl World {
    pub(super) fn new(session: String, context: &Value) -> Self {
        Self {
            session,
            context: text(&context["uniqueId"]).to_owned(),
            number: context["id"].clone(),
            installed: OnceCell::new(),
            memory: Mutex::default(),
        }
    }
}

/// An object in a page, which is let go of when this is dropped.
pub(super) struct Handle<'a> {
    browser: &'a Browser,
    pub session: String,
    pub id: Value,
}

impl Drop for Handle<'_> {
    fn drop(&mut self) {
        self.browser.link.tell(
            &self.session,
            "Runtime.releaseObject",
            json!({"objectId": self.id}),
        );
    }
}

/// The result of a script, or what it threw.
pub(super) fn outcome(mut answer: Value) -> Result<Value> {
    match answer.get("exceptionDetails") {
        None => Ok(answer["result"].take()),
        Some(details) if details["exception"]["value"] == "gone" => {
            Err(Error::stale("the element is gone; take a new snapshot"))
        }
        Some(details) => {
            let thrown = shorten(&console::thrown(details), 2000);
            Err(Error::invalid_input("the script failed")
                .with_app_text(thrown.lines().map(str::to_owned)))
        }
    }
}

impl Browser {
    /// The world in the current document of `frame`, whose parent is in `session`.
    pub(super) async fn world(&self, session: &str, frame: &str) -> Result<Arc<World>> {
        let own = self.state().sessions.iter().find_map(|(session, attachment)| {
            (attachment.target == frame).then(|| session.clone())
        });
        let key = (own.unwrap_or_else(|| session.to_owned()), frame.to_owned());
        if !self.state().worlds.contains_key(&key) {
            let params = json!({ "frameId": frame, "worldName": self.world_name });
            self.ask(&key.0, "Page.createIsolatedWorld", params).await?;
        }
        let world = self.state().worlds.get(&key).cloned();
        let world = world.ok_or_else(|| Error::stale("the page has moved on; try again"))?;
        let install = async || {
            let states = States::all().iter_names();
            let states: Map<_, _> =
                states.map(|(name, it)| (name.into(), it.bits().into())).collect();
            let values = json!([states, Role::ALL, self.world_name]);
            self.apply(&world, SCRIPT, values, true).await.map(drop)
        };
        world.installed.get_or_try_init(install).await?;
        Ok(world)
    }

    pub(super) async fn main_world(&self) -> Result<Arc<World>> {
        let (session, frame) =
            self.state().front().map(|tab| (tab.session.clone(), tab.target.clone()))?;
        self.world(&session, &frame).await
    }

    /// The world inside a frame element.
    pub(super) async fn world_inside(&self, parent: &World, owner: u32) -> Result<Arc<World>> {
        let known = lock(&parent.memory).frames.get(&owner).cloned();
        if let Some(frame) = known
            && let Ok(world) = self.world(&parent.session, &frame).await
        {
            return Ok(world);
        }
        let element = self.handle_to(parent, json!(["element", owner])).await?;
        let node = self.describe(&element).await?;
        let frame = text(&node["frameId"]);
        lock(&parent.memory).frames.insert(owner, frame.to_owned());
        self.world(&parent.session, frame).await
    }

    async fn apply(&self, world: &World, code: &str, values: Value, copy: bool) -> Result<Value> {
        let arguments: Vec<_> = items(&values).iter().map(|it| json!({ "value": it })).collect();
        let params = json!({
            "functionDeclaration": code, "uniqueContextId": world.context,
            "arguments": arguments, "returnByValue": copy,
        });
        outcome(self.ask(&world.session, "Runtime.callFunctionOn", params).await?)
    }

    /// Calls the script's method that the first of `values` names, with the others.
    pub(super) async fn run(&self, world: &World, values: Value) -> Result<Value> {
        Ok(self.apply(world, DISPATCH, values, true).await?["value"].take())
    }

    /// Like `run`, for a method that returns an object. Fails with `not_found` if it returns null.
    pub(super) async fn handle_to(&self, world: &World, values: Value) -> Result<Handle<'_>> {
        let object = self.apply(world, DISPATCH, values, false).await?;
        self.hold(&world.session, object)
    }

    pub(super) fn hold(&self, session: &str, mut object: Value) -> Result<Handle<'_>> {
        match object["objectId"].take() {
            Value::Null => Err(Error::not_found("there is no such element")),
            id => Ok(Handle { browser: self, session: session.to_owned(), id }),
        }
    }

    pub(super) async fn describe(&self, element: &Handle<'_>) -> Result<Value> {
        let params = json!({ "objectId": element.id });
        Ok(self.ask(&element.session, "DOM.describeNode", params).await?["node"].take())
    }

    /// How often the frame has been laid out, and how often its styles have been computed.
    pub(super) async fn layout_counts(&self, world: &World) -> Result<Vec<Value>> {
        let answer = self.ask(&world.session, "Performance.getMetrics", json!({})).await?;
        let counts = items(&answer["metrics"])
            .iter()
            .filter(|metric| matches!(text(&metric["name"]), "LayoutCount" | "RecalcStyleCount"))
            .map(|metric| metric["value"].clone());
        Ok(counts.collect())
    }

    /// Hands the script the closed shadow roots of new custom elements. True if there were any.
    pub(super) async fn open_shadow_roots(&self, world: &World) -> Result<bool> {
        let params = json!({
            "expression": "glassCall('takeUnexamined')", "uniqueContextId": world.context,
            "serializationOptions": { "serialization": "deep", "maxDepth": 1 },
        });
        let hosts = outcome(self.ask(&world.session, "Runtime.evaluate", params).await?)?;
        let roots = items(&hosts["deepSerializedValue"]["value"]).iter();
        let roots =
            roots.filter_map(|host| host["value"]["shadowRoot"]["value"]["backendNodeId"].as_u64());
        let adopt = async |node: u64| {
            let params = json!({ "backendNodeId": node, "executionContextId": world.number });
            let mut resolved = self.ask(&world.session, "DOM.resolveNode", params).await?;
            let root = self.hold(&world.session, resolved["object"].take())?;
            let code = "function () { glassCall('adoptRoot', this) }";
            let params = json!({ "functionDeclaration": code, "objectId": root.id });
            self.ask(&world.session, "Runtime.callFunctionOn", params).await
        };
        let adoptions: Vec<_> = roots.map(adopt).collect();
        let _list = self.hold(&world.session, hosts.clone());
        Ok(!futures_util::future::try_join_all(adoptions).await?.is_empty())
    }
}
