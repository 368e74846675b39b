//! A hidden page, for work that the app's own pages must not see: the clipboard, and the storage
//! of sites that are not open.

use async_trait::async_trait;
use serde_json::{Value, json};

use super::Browser;
use super::link::text;
use super::world::outcome;
use crate::backend::Clipboard;
use crate::{Error, Result};

const AWAIT_COPY: &str = "(text) => {
  document.oncopy = (event) => {
    event.clipboardData.setData('text/plain', text);
    event.preventDefault();
    globalThis.done = true;
  };
}";
const AWAIT_PASTE: &str = "() => {
  document.onpaste = ({ clipboardData: data }) => { globalThis.done = [data.types, data.getData('text/plain')] };
}";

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

    async fn ask(&self, method: &'static str, params: Value) -> Result<Value> {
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
    async fn edit(&self, command: &str, prepare: &str, value: Value) -> Result<Value> {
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
        });
        Ok(outcome(self.ask("Runtime.callFunctionOn", params).await?)?["value"].take())
    }
}

#[async_trait]
impl Clipboard for Browser {
    async fn get(&self, max_bytes: usize) -> Result<Option<String>> {
        let pasted = HiddenPage::open(self).await?.edit("paste", AWAIT_PASTE, Value::Null).await?;
        let (kinds, text): (Vec<String>, String) = serde_json::from_value(pasted)
            .map_err(|_| Error::backend_failed("the browser did not hand over its clipboard"))?;
        match kinds.iter().any(|kind| kind == "text/plain") {
            true if text.len() > max_bytes => {
                Err(Error::invalid_input(format!("the clipboard holds over {max_bytes} bytes")))
            }
            true => Ok(Some(text)),
            false if kinds.is_empty() => Ok(None),
            false => Err(Error::unsupported("what is on the clipboard is not text")),
        }
    }

    async fn set(&self, text: String) -> Result<()> {
        match HiddenPage::open(self).await?.edit("copy", AWAIT_COPY, text.into()).await? == true {
            true => Ok(()),
            false => Err(Error::backend_failed("the browser refused to copy")),
        }
    }
}
