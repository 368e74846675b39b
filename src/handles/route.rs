//! Stubbing, changing and failing a page's requests.

use base64::prelude::{BASE64_STANDARD, Engine};
use serde_json::Value;

use super::{Call, Session};
use crate::backend::web::{RouteAction, RouteRule};
use crate::op::RouteRequests;
use crate::op::web::WebOperation;

/// The requests to some addresses. Made by [`Web::route`](crate::Web::route).
///
/// ```no_run
/// # let app = glass::Launch::browser("about:blank").start().run()?;
/// let web = app.web();
/// web.route("**/api/items").fulfill().json(&serde_json::json!(["Milk"])).run()?;
/// web.route("**/*.png").abort().run()?;
/// web.route("**/api/**").continue_().header("x-test", "1").times(1).run()?;
/// # Ok::<(), glass::Error>(())
/// ```
#[derive(Clone, Debug)]
#[must_use = "say what becomes of them, as in `.abort()`"]
pub struct Route {
    pub(super) session: Session,
    pub(super) addresses: String,
}

impl Route {
    /// Answers them without a server: by default with status 200 and no body.
    #[track_caller]
    pub fn fulfill(self) -> Call<(), RouteRequests> {
        self.call(RouteAction::Fulfill)
    }

    /// Fails them, as a network that is down would.
    #[track_caller]
    pub fn abort(self) -> Call<(), RouteRequests> {
        self.call(RouteAction::Abort)
    }

    /// Sends them on, with any changes.
    #[track_caller]
    pub fn continue_(self) -> Call<(), RouteRequests> {
        self.call(RouteAction::Continue)
    }

    #[track_caller]
    fn call(self, action: RouteAction) -> Call<(), RouteRequests> {
        let Self { session, addresses } = self;
        let rule = RouteRule { action, ..RouteRule::default() };
        session.typed_as(RouteRequests { addresses, rule }, WebOperation::from).map(drop)
    }
}

option_setters! { RouteRequests => {
    /// Takes the addresses for a regular expression, which may match a part.
    fn regex(op) { op.rule.regex = true }
    /// Ends the route after this many requests.
    fn times(op, times: u32) { op.rule.times = Some(times) }
    /// Sets a header of the response, or with `continue_` of the request.
    fn header(op, name: impl Into<String>, value: impl Into<String>) {
        op.rule.headers.insert(name.into(), value.into());
    }
    /// The response's status.
    fn status(op, status: u16) { op.rule.status = Some(status.into()) }
    /// The response's `Content-Type`.
    fn content_type(op, media_type: impl Into<String>) { op.rule.content_type = Some(media_type.into()) }
    /// The response's body.
    fn body(op, body: impl AsRef<[u8]>) { op.rule.body_base64 = Some(BASE64_STANDARD.encode(body)) }
    /// The response's body as JSON, with its `Content-Type`.
    fn json(op, value: &Value) {
        op.rule.body = Some(value.to_string());
        op.rule.content_type.get_or_insert_with(|| "application/json".to_owned());
    }
    /// Sends the request to another address.
    fn url(op, url: impl Into<String>) { op.rule.url = Some(url.into()) }
    /// Gives the request another method.
    fn method(op, method: impl Into<String>) { op.rule.method = Some(method.into()) }
    /// Gives the request another body.
    fn post_data(op, body: impl Into<String>) { op.rule.post_data = Some(body.into()) }
}}
