//! `/windows` and `/hwnd`: listing windows, and reading their elements and pixels.

use std::collections::HashMap;
use std::sync::LazyLock;
use std::time::Duration;

use axum::Router;
use axum::extract::{FromRequestParts, State};
use axum::http::HeaderMap;
use axum::http::request::Parts;
use axum::response::{IntoResponse, Response};
use axum::routing::{get, post};
use glass::__private::{custom_tool, run_id};
use glass::op::ReadTree;
use glass::{
    Call, ElementId, ElementTree, ErrorCode, Rect, Role, Session, Tool, TreeNode, WindowId,
};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use serde_json::{Value, json};

use crate::Api;
use crate::interact::ActionName;
use crate::places::{ElementHandle, WindowAddress, WindowEntry};
use crate::reply::{self, Answer, Failure, Success};
use crate::request::{Path, Query, checked};

const DEFAULT_LIMIT: usize = 2000;

#[derive(Deserialize, JsonSchema)]
struct Search {
    /// Part of a name, label, value or developer's id, in any case
    q: Option<String>,
    /// A role, such as button; a platform's spelling will do
    #[serde(rename = "type")]
    role: Option<String>,
    /// Only what can be clicked or typed in
    interactive: Option<bool>,
    /// The most elements to give (2000)
    limit: Option<usize>,
    /// Milliseconds (5000)
    timeout: Option<u64>,
    /// The same, as the other routes spell it
    timeout_ms: Option<u64>,
    until: Option<Until>,
}

#[derive(Clone, Copy, PartialEq, Deserialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
enum Until {
    Appears,
    Gone,
    Disappears,
}

pub(crate) static SEARCH: LazyLock<Tool> = LazyLock::new(|| custom_tool::<Search>("search"));

pub(crate) fn routes() -> Router<Api> {
    let of_window = |router: Router<Api>, window: &str| {
        router
            .route(&format!("{window}/tree"), get(tree))
            .route(&format!("{window}/find"), get(find))
            .route(&format!("{window}/wait"), get(wait))
            .route(&format!("{window}/screenshot"), get(screenshot))
            .route(&format!("{window}/focus"), post(focus))
            .route(&format!("{window}/close"), post(close))
    };
    let router = Router::new().route("/windows", get(list));
    ["/windows/{pid}", "/hwnd/{id}"].into_iter().fold(router, of_window)
}

impl<S: Send + Sync> FromRequestParts<S> for WindowAddress {
    type Rejection = Failure;

    async fn from_request_parts(parts: &mut Parts, state: &S) -> Answer<Self> {
        let Path(mut all) = Path::<Vec<(String, String)>>::from_request_parts(parts, state).await?;
        let (name, text) = all.pop().unwrap_or_default();
        let place = match (name.as_str(), text.strip_prefix("0x")) {
            ("pid", _) => text.parse().map(Self::Pid),
            (_, Some(hex)) => u64::from_str_radix(hex, 16).map(Self::Id),
            (_, None) => text.parse().map(Self::Id),
        };
        place.map_err(|_| Failure::invalid(format!("{text:.60?} is no {name}; see GET /windows")))
    }
}

async fn list(State(api): State<Api>) -> Answer {
    let windows = api.windows().await?.into_iter().map(WindowEntry::from);
    Ok(Success::of(windows.collect::<Vec<_>>()))
}

/// An element of a window.
#[derive(Serialize, JsonSchema)]
pub(crate) struct Element<'a> {
    id: ElementHandle,
    #[serde(rename = "type")]
    #[schemars(with = "String")]
    role: Role,
    /// Its name, or else the text that labels it.
    label: &'a str,
    value: Option<&'a str>,
    enabled: bool,
    /// The part that is in view, relative to its window.
    rect: Option<Rect>,
    /// What suits it now.
    actions: Vec<ActionName>,
    #[schemars(with = "Vec<String>")]
    states: Value,
    description: &'a str,
    /// The toolkit's own word for its type.
    native: &'a str,
    /// In a tree, the elements inside it.
    #[serde(skip_serializing_if = "Option::is_none")]
    #[schemars(with = "Vec<Element>")]
    children: Option<Value>,
}

/// A window that has been focused.
#[derive(Serialize, JsonSchema)]
#[schemars(inline)]
pub(crate) struct Focused {
    rect: Option<Rect>,
}

/// A window that has been asked to close.
#[derive(Serialize, JsonSchema)]
#[schemars(inline)]
pub(crate) struct Closed {
    closed: bool,
}

/// The elements that a search found in one run of an app.
struct Found {
    run: u32,
    tree: ElementTree,
    limit: usize,
}

impl Search {
    fn of(Query(query): Query, waits: bool) -> Answer<Self> {
        let mut search: Self = checked(&SEARCH, query)?;
        match (waits, search.until) {
            (true, until) => search.until = until.or(Some(Until::Appears)),
            (false, Some(_)) => return Err(Failure::invalid("until is for wait")),
            (false, None) => {}
        }
        search.q.take_if(|text| text.is_empty());
        search.role.take_if(|role| role.is_empty());
        if waits && search.q.is_none() && search.role.is_none() {
            return Err(Failure::invalid("say what to wait for with q or type"));
        }
        match search.limit {
            Some(0) => Err(Failure::invalid("limit starts at 1")),
            _ => Ok(search),
        }
    }

    async fn run(self, api: &Api, place: WindowAddress) -> Answer<Found> {
        let role = self.role.as_deref().map(str::parse).transpose()?;
        let (session, window) = api.reach(place).await?;
        let run = run_id(&session).unwrap_or_default();
        let mut call = session.a11y_tree().interactive(self.interactive == Some(true));
        call = window.into_iter().fold(call, Call::<_, ReadTree>::window);
        call = role.into_iter().fold(call, Call::<_, ReadTree>::role);
        call = self.q.into_iter().fold(call, Call::<_, ReadTree>::contains);
        call =
            self.until.into_iter().fold(call, |it, until| it.until_found(until == Until::Appears));
        let timeout = self.timeout_ms.or(self.timeout).map(Duration::from_millis);
        call = timeout.into_iter().fold(call, Call::timeout);
        Ok(Found { run, tree: call.await?, limit: self.limit.unwrap_or(DEFAULT_LIMIT) })
    }
}

impl Found {
    fn describe(&self, node: &TreeNode, children: Option<Value>) -> Value {
        let TreeNode { element, actions, .. } = node;
        let label = element.label.as_ref().filter(|_| element.name.is_empty());
        let mut described = json!(Element {
            id: ElementHandle { run: self.run, element: element.id },
            role: element.role,
            label: label.unwrap_or(&element.name),
            value: element.value.as_deref(),
            enabled: element.is_enabled(),
            rect: element.bounds,
            actions: actions.iter().filter_map(|it| ActionName::of(it)).collect(),
            states: json!(element)["states"].take(),
            description: &element.description,
            native: &element.native,
            children: None,
        });
        // Moved in, since serializing would copy each subtree once for each level above it.
        children.into_iter().for_each(|children| described["children"] = children);
        described
    }

    /// Keeps the first `limit` nodes, and answers with what `arrange` makes of them.
    fn answer(mut self, arrange: impl FnOnce(&Self) -> Value) -> Response {
        let more = self.tree.nodes.len().saturating_sub(self.limit);
        self.tree.nodes.truncate(self.limit);
        let data = Success(arrange(&self));
        match (more, self.tree.partial) {
            (0, false) => data.into_response(),
            (0, true) => data.cut("there may be more, which the app only gives once scrolled to"),
            _ => data.cut(&format!("{more} more match; raise limit, or narrow the search")),
        }
    }

    fn list(mut self) -> Response {
        self.tree.nodes.retain(|node| node.matches);
        self.answer(|found| {
            found.tree.nodes.iter().map(|node| found.describe(node, None)).collect()
        })
    }

    /// The first window, with its free-standing popups as its last children.
    fn nest(&self) -> Value {
        let nodes = &self.tree.nodes;
        let mut children: HashMap<ElementId, Vec<Value>> = HashMap::new();
        let mut whole = Value::Null;
        for (index, node) in nodes.iter().enumerate().rev() {
            let own = children.remove(&node.element.id).unwrap_or_default();
            let described = self.describe(node, Some(own.into_iter().rev().collect()));
            match node.parent.or((index > 0).then(|| nodes[0].element.id)) {
                Some(parent) => children.entry(parent).or_default().push(described),
                None => whole = described,
            }
        }
        whole
    }
}

async fn tree(State(api): State<Api>, place: WindowAddress, query: Query) -> Answer<Response> {
    let mut found = Search::of(query, false)?.run(&api, place).await?;
    if found.tree.nodes.iter().any(|node| node.active) {
        found.tree.nodes.retain(|node| node.active);
    }
    Ok(found.answer(Found::nest))
}

async fn find(State(api): State<Api>, place: WindowAddress, query: Query) -> Answer<Response> {
    Ok(Search::of(query, false)?.run(&api, place).await?.list())
}

async fn wait(State(api): State<Api>, place: WindowAddress, query: Query) -> Answer<Response> {
    Ok(Search::of(query, true)?.run(&api, place).await?.list())
}

async fn screenshot(
    State(api): State<Api>,
    place: WindowAddress,
    headers: HeaderMap,
) -> Answer<Response> {
    let (session, window) = api.reach(place).await?;
    let call = window.into_iter().fold(session.screenshot(), |call, id| call.window(id));
    reply::picture(call.await?, &headers).await
}

async fn active_window(session: &Session) -> Answer<WindowId> {
    let active = session.list_windows().await?.into_iter().find(|window| window.active);
    Ok(active.ok_or_else(|| Failure::new(ErrorCode::NotFound, "the window has closed"))?.id)
}

async fn focus(State(api): State<Api>, place: WindowAddress) -> Answer {
    let (session, window) = api.reach(place).await?;
    let window = match window {
        Some(window) => window,
        None => active_window(&session).await?,
    };
    Ok(Success::of(Focused { rect: session.select_window(window).await?.window }))
}

async fn close(State(api): State<Api>, place: WindowAddress) -> Answer {
    let (session, window) = api.reach(place).await?;
    let outcome = session.call_data("window", json!({ "op": "close", "id": window })).await?;
    Ok(Success::of(Closed { closed: outcome.value["window"].is_null() }))
}
