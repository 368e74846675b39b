//! `/interact`: acting on an element by its id, once or in a batch.

use std::sync::LazyLock;
use std::time::Duration;

use axum::Router;
use axum::extract::State;
use axum::http::{HeaderMap, StatusCode};
use axum::response::Response;
use axum::routing::{get, post};
use glass::__private::{BatchPolicy, BatchResults, BatchStep, check_steps, custom_tool, run_steps};
use glass::{Delivered, Error, ErrorCode, Exit, Method, Rect, Session, Tool};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use serde_json::{Map, Value, json};

use crate::Api;
use crate::places::ElementHandle;
use crate::reply::{self, Answer, Failure, Success};
use crate::request::{Body, Path, checked};

const MAX_DELAY_MS: u64 = 60_000;
const NOTCHES: u16 = 3;

/// An action as paths name it.
pub(crate) struct Verb {
    pub name: &'static str,
    /// Its word among an element's [`actions`](glass::TreeNode::actions).
    offered_as: &'static str,
    pub summary: &'static str,
    pub needs: &'static [&'static str],
    takes: &'static [&'static str],
}

impl Verb {
    pub(crate) fn fits(&self, argument: &str) -> bool {
        argument == "timeout_ms" || self.needs.contains(&argument) || self.takes.contains(&argument)
    }
}

macro_rules! verbs {
    ($($name:literal $offered_as:literal $needs:tt $takes:tt $summary:literal;)*) => {
        pub(crate) const VERBS: &[Verb] = &[$(Verb {
            name: $name, offered_as: $offered_as, summary: $summary, needs: &$needs, takes: &$takes,
        }),*];
    };
}

verbs! {
    "click" "click" [] [] "Click it with the real pointer";
    "set-text" "fill" ["text"] [] "Replace its text, and read that back";
    "send-keys" "key" ["keys"] [] "Focus it and press keys";
    "focus" "focus" [] [] "Give it the keyboard";
    "toggle" "toggle" [] [] "Check or uncheck it";
    "expand" "expand" [] [] "Expand it";
    "collapse" "collapse" [] [] "Collapse it";
    "select" "select" [] ["text"] "Select it, or its option of this name";
    "set-range" "set_number" ["value"] [] "Set a slider or spin button";
    "scroll" "scroll" ["direction"] ["amount"] "Turn the wheel over it";
    "scroll-into-view" "scroll_into_view" [] [] "Scroll until it shows";
    "highlight" "highlight" [] ["duration_ms"] "Box it in screenshots";
}

/// The name of an action.
#[derive(Serialize, JsonSchema)]
#[schemars(inline, extend("enum" = VERBS.iter().map(|verb| verb.name).collect::<Vec<_>>()))]
pub(crate) struct ActionName(&'static str);

impl ActionName {
    /// The name for a word among an element's [`actions`](glass::TreeNode::actions).
    pub(crate) fn of(offered: &str) -> Option<Self> {
        VERBS.iter().find(|verb| verb.offered_as == offered).map(|verb| Self(verb.name))
    }
}

/// What came of an action on an element.
#[derive(Serialize, JsonSchema)]
pub(crate) struct Acted {
    id: ElementHandle,
    action: ActionName,
    #[schemars(with = "Option<Method>")]
    method: Value,
    #[schemars(with = "bool")]
    unverified: Value,
    #[schemars(with = "bool")]
    not_responding: Value,
    #[schemars(with = "Option<Exit>")]
    exit: Value,
    #[schemars(with = "Option<String>")]
    traceback: Value,
}

#[derive(Deserialize, JsonSchema)]
struct Arguments {
    text: Option<String>,
    /// A chord (ctrl+s), a sequence ({CTRL+A}text{ENTER}), or else text
    keys: Option<String>,
    value: Option<f64>,
    direction: Option<Direction>,
    /// Wheel notches (3)
    amount: Option<u16>,
    duration_ms: Option<u64>,
    /// How long to wait until the element can take input (5000)
    timeout_ms: Option<u64>,
}

#[derive(Clone, Copy, Deserialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
enum Direction {
    Up,
    Down,
    Left,
    Right,
}

#[derive(Deserialize, JsonSchema)]
struct Batch {
    actions: Vec<Map<String, Value>>,
    /// Whether a failure stops the rest (true)
    stop_on_error: Option<bool>,
    /// Pause between steps
    delay_ms: Option<u64>,
}

pub(crate) static ARGUMENTS: LazyLock<Tool> = LazyLock::new(|| custom_tool::<Arguments>("action"));
pub(crate) static BATCH: LazyLock<Tool> = LazyLock::new(|| custom_tool::<Batch>("batch"));

pub(crate) fn routes() -> Router<Api> {
    Router::new()
        .route("/interact/batch", post(batch))
        .route("/interact/{id}/screenshot", get(screenshot))
        .route("/interact/{id}/{action}", post(single))
}

/// An action that has been checked, as a call of the catalog.
struct Interaction {
    handle: ElementHandle,
    verb: &'static Verb,
    session: Session,
    tool: &'static str,
    arguments: Value,
    /// The arguments of a `scroll` that follows, but for its place.
    wheel: Option<Value>,
}

fn verb(name: &str) -> Answer<&'static Verb> {
    VERBS.iter().find(|verb| verb.name == name.replace('_', "-")).ok_or_else(|| {
        let names: Vec<_> = VERBS.iter().map(|verb| verb.name).collect();
        Failure::invalid(format!("there is no action {name:.60?}, only {}", names.join(", ")))
    })
}

/// Whether `keys` is text: a word that names no key, with nothing of a chord or sequence about it.
fn is_text(keys: &str) -> bool {
    let is_chord = |key: &Tool| key.validate(json!({ "chord": keys })).is_ok();
    !keys.is_empty() && !keys.contains(['{', '+']) && !Tool::named("key").is_ok_and(is_chord)
}

impl Interaction {
    fn plan(
        api: &Api,
        id: &str,
        verb: &'static Verb,
        mut body: Map<String, Value>,
    ) -> Answer<Self> {
        let (handle, name): (ElementHandle, _) = (id.parse()?, verb.name);
        body.retain(|_, value| !value.is_null());
        let given: Arguments = checked(&ARGUMENTS, body.clone())?;
        if let Some(extra) = body.keys().find(|argument| !verb.fits(argument)) {
            return Err(Failure::invalid(format!("{name} takes no {extra}")));
        }
        if let Some(missing) = verb.needs.iter().find(|needed| !body.contains_key(**needed)) {
            return Err(Failure::invalid(format!("{name} needs {missing}")));
        }
        let (tool, mut arguments) = match (name, given.keys) {
            ("click", _) => ("click_element", json!({})),
            ("set-text", _) => ("set_value", json!({ "text": given.text })),
            ("set-range", _) => {
                ("set_value", json!({ "text": given.value.map(|it| it.to_string()) }))
            }
            (_, Some(keys)) if is_text(&keys) => ("type", json!({ "text": keys })),
            (_, Some(keys)) => ("key", json!({ "chord": keys })),
            ("scroll", _) => ("act", json!({ "op": "hover" })),
            _ => {
                let value = given.text.or(given.duration_ms.map(|ms| ms.to_string()));
                ("act", json!({ "op": verb.offered_as, "value": value }))
            }
        };
        arguments["target"] = handle.selector().into();
        arguments["timeout_ms"] = json!(given.timeout_ms);
        Tool::named(tool)?.validate(arguments.clone())?;

        let notches = i32::from(given.amount.unwrap_or(NOTCHES));
        let wheel = given.direction.map(|direction| match direction {
            Direction::Up => json!({ "x": 0, "y": 0, "dy": -notches }),
            Direction::Down => json!({ "x": 0, "y": 0, "dy": notches }),
            Direction::Left => json!({ "x": 0, "y": 0, "dx": -notches }),
            Direction::Right => json!({ "x": 0, "y": 0, "dx": notches }),
        });
        wheel.iter().try_for_each(|wheel| Tool::named("scroll")?.validate(wheel.clone()))?;
        Ok(Self { handle, verb, session: api.owner_of(handle)?, tool, arguments, wheel })
    }
}

impl BatchStep for Interaction {
    type Output = Acted;

    fn is_action(&self) -> bool {
        true
    }

    fn name(&self) -> Option<&str> {
        None
    }

    async fn run(&self) -> glass::Result<Acted> {
        let mut outcome = self.session.call_data(self.tool, self.arguments.clone()).await?.value;
        if let Some(mut wheel) = self.wheel.clone() {
            let area: Rect = serde_json::from_value(outcome["element"]["bounds"].take())
                .map_err(|_| Error::new(ErrorCode::Unsupported, "the element has no place"))?;
            (wheel["x"], wheel["y"]) = (area.center().x.into(), area.center().y.into());
            outcome = self.session.call_data("scroll", wheel).await?.value;
            outcome["method"] = json!(Method::Pointer);
        }
        Ok(Acted {
            id: self.handle,
            action: ActionName(self.verb.name),
            method: outcome["method"].take(),
            unverified: outcome["unverified"].take(),
            not_responding: outcome["not_responding"].take(),
            exit: outcome["exit"].take(),
            traceback: outcome["traceback"].take(),
        })
    }
}

async fn single(
    State(api): State<Api>,
    Path((id, action)): Path<(String, String)>,
    Body(body): Body,
) -> Answer {
    let verb = verb(&action).map_err(|refusal| refusal.with_status(StatusCode::NOT_FOUND))?;
    let step = Interaction::plan(&api, &id, verb, body).map_err(nothing_sent)?;
    Ok(Success::of(step.run().await?))
}

fn nothing_sent(failure: Failure) -> Failure {
    failure.with_detail("delivered", Delivered::None)
}

async fn screenshot(
    State(api): State<Api>,
    Path(id): Path<String>,
    headers: HeaderMap,
) -> Answer<Response> {
    let handle: ElementHandle = id.parse()?;
    reply::picture(api.owner_of(handle)?.locator(handle.selector()).screenshot().await?, &headers)
        .await
}

fn plan_batch(api: &Api, batch: Batch) -> Answer<Vec<Interaction>> {
    if batch.delay_ms > Some(MAX_DELAY_MS) {
        return Err(Failure::invalid("delay_ms is over the limit of 60,000"));
    }
    let plan = |mut step: Map<String, Value>| {
        let id = step.remove("id").or_else(|| step.remove("element_id"));
        let (Some(Value::String(id)), Some(Value::String(action))) = (id, step.remove("action"))
        else {
            return Err(Failure::invalid("a step needs an id and an action"));
        };
        Interaction::plan(api, &id, verb(&action)?, step)
    };
    Ok(check_steps(batch.actions.into_iter().map(|step| plan(step).map_err(|it| it.error)))?)
}

async fn batch(State(api): State<Api>, Body(body): Body) -> Answer {
    let batch: Batch = checked(&BATCH, body).map_err(nothing_sent)?;
    let policy = BatchPolicy {
        continues_on_error: batch.stop_on_error == Some(false),
        delay: batch.delay_ms.map(Duration::from_millis),
    };
    let steps = plan_batch(&api, batch).map_err(nothing_sent)?;
    let BatchResults { each, failure } = run_steps(&steps, policy, || ()).await;
    let envelope = |result| match result {
        Ok(acted) => Success::of(acted).envelope(),
        Err(error) => Failure::from(error).envelope(),
    };
    let (executed, results): (_, Vec<_>) = (each.len(), each.into_iter().map(envelope).collect());
    match failure.map(Failure::from) {
        None => Ok(Success(json!({ "executed": executed, "results": results }))),
        Some(it) => Err(it.with_detail("executed", executed).with_detail("results", results)),
    }
}
