//! A hidden page, for work that the app's own pages must not see: the clipboard, and the storage
//! of sites that are not open.

use serde_json::{Value, json};

use super::Browser;
use super::link::text;
use super::world::outcome;
use crate::Result;

pub(super) struct HiddenPage<'a> {
    browser: &'a Browser,
    target: Value,
    session: String,
}

impl Drop for HiddenPage<'_> {
    fn drop(&mut self) {
        self.browser.link.tell("", "Target.closeTarget", json!({ "targetId": self.target }));
    }
}

impl<'a> HiddenPage<'a> {
    pub(super) async fn open(browser: &'a Browser) -> Result<Self> {
        let params = json!({ "url": "about:blank", "hidden": true, "background": true });
        let target = browser.call("Target.createTarget", params).await?["targetId"].take();
        let mut page = Self { browser, target, session: String::new() };
        let params = json!({ "targetId": page.target, "flatten": true });
        let attached = browser.call("Target.attachToTarget", params).await?;
        text(&attached["sessionId"]).clone_into(&mut page.session);
        Ok(page)
    }

    pub(super) async fn ask(&self, method: &'static str, params: Value) -> Result<Value> {
        self.browser.link.call(&self.session, method, params).await
    }

    /// Becomes an empty document of `origin`, with no request to it.
    pub(super) async fn pose_as(&self, origin: &str) -> Result<()> {
        self.ask("Network.enable", json!({})).await?;
        self.ask("Network.setBypassServiceWorker", json!({ "bypass": true })).await?;
        self.ask("Fetch.enable", json!({})).await?;
        self.ask("Page.navigate", json!({ "url": origin })).await.map(drop)
    }

    /// Gives an editing command, and returns what the listener that `prepare` sets has noted.
    pub(super) async fn edit(&self, command: &str, prepare: &str, value: Value) -> Result<Value> {
        self.run(prepare, value).await?;
        let key = json!({ "type": "rawKeyDown", "commands": [command] });
        self.ask("Input.dispatchKeyEvent", key).await?;
        self.run("() => globalThis.done", Value::Null).await
    }

    pub(super) async fn run(&self, function: &str, value: Value) -> Result<Value> {
        let global = outcome(self.ask("Runtime.evaluate", json!({ "expression": "this" })).await?)?;
        let params = json!({
            "functionDeclaration": function, "objectId": global["objectId"],
            "arguments": [{ "value": value }], "returnByValue": true, "userGesture": true,
            "awaitPromise": true,
        });
        Ok(outcome(self.ask("Runtime.callFunctionOn", params).await?)?["value"].take())
    }
}
