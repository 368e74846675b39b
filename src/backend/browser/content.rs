//! Reading a page's content, running callers' scripts, and emulation.

use std::sync::Arc;
use std::time::Duration;

use async_trait::async_trait;
use futures_util::future::{join_all, try_join_all};
use serde_json::{Value, json};

use super::link::text;
use super::world::{Handle, outcome};
use super::{Browser, Emulation, screen};
use crate::backend::web::Content;
use crate::runtime::lock;
use crate::{ElementId, Error, ErrorCode, Frame, Result, Size};

/// A script that copies data out of the page, with a name in place of each element.
const COPY: &str = "(it) => JSON.parse(JSON.stringify(it, (_, part) => part instanceof Element \
    ? part.localName + (part.id && '#' + part.id) : part instanceof NodeList ? [...part] : part))";

impl Browser {
    /// Calls a method of the script on an element, or on the main document.
    async fn run_on(&self, method: &str, element: Option<ElementId>) -> Result<String> {
        let (world, own) = match element.map(|id| self.locate(id)) {
            Some(Ok((place, own))) => (place.world.clone(), own),
            Some(Err(error)) if error.code() != ErrorCode::Unsupported => return Err(error),
            _ => (self.main_world().await?, 0),
        };
        let world = match own != 0 && lock(&world.memory).frames.contains_key(&own) {
            true => (self.world_inside(&world, own).await?, 0),
            false => (world, own),
        };
        Ok(text(&self.run(&world.0, json!([method, world.1])).await?).to_owned())
    }

    /// Evaluates one of glass's own expressions in the page's world.
    pub(super) async fn evaluate_own(&self, expression: &'static str) -> Result<Value> {
        let answer =
            self.ask_front("Runtime.evaluate", json!({ "expression": expression })).await?;
        Ok(outcome(answer)?["value"].take())
    }

    pub(super) async fn call_with(
        &self,
        code: &str,
        object: &Handle<'_>,
        copy: bool,
    ) -> Result<Value> {
        let params = json!({
            "functionDeclaration": code, "objectId": object.id, "arguments": [{ "objectId": object.id }],
            "userGesture": true, "awaitPromise": true, "returnByValue": copy,
        });
        match self.ask(&object.session, "Runtime.callFunctionOn", params).await {
            Err(error)
                if error
                    .app_text()
                    .iter()
                    .any(|said| said.contains("not evaluate to a function")) =>
            {
                Err(Error::invalid_input("with a target, the script is a function: (element) => …"))
            }
            answer => outcome(answer?),
        }
    }
}

#[async_trait]
impl Content for Browser {
    async fn page_text(&self, element: Option<ElementId>) -> Result<String> {
        let mut texts = vec![self.run_on("pageText", element).await?];
        if element.is_none() {
            self.read_tree().await?;
            for world in self.worlds().into_iter().skip(1) {
                texts.push(text(&self.run(&world, json!(["pageText", 0])).await?).to_owned());
            }
        }
        texts.retain(|text| !text.is_empty());
        Ok(texts.join("\n\n"))
    }

    async fn markup(&self, element: Option<ElementId>) -> Result<String> {
        self.run_on("markup", element).await
    }

    fn answer_css(&self, selector: &Arc<str>) {
        lock(&self.mirror.selectors).push(Arc::downgrade(selector));
    }

    async fn consent_button(&self, accept: bool) -> Result<ElementId> {
        self.read_tree().await?;
        for world in self.worlds() {
            let own = self.run(&world, json!(["consentButton", accept])).await?;
            let Some(own) = own.as_u64().and_then(|own| u32::try_from(own).ok()) else { continue };
            self.read_tree().await?;
            return lock(&world.memory).ids.get(&own).copied().ok_or_else(|| {
                let verb = if accept { "accept" } else { "refuse" };
                Error::not_found(format!("the consent banner has no known button to {verb} with"))
            });
        }
        Err(Error::not_found("the page shows no consent banner that glass recognises"))
    }

    fn check_script(&self) -> Result<()> {
        self.policy.check_script()
    }

    async fn evaluate(
        &self,
        script: &str,
        element: Option<ElementId>,
        limit: Duration,
    ) -> Result<(Value, bool)> {
        self.check_script()?;
        let (session, result) = match element {
            None => {
                let session = self.front()?.1;
                let params = json!({
                    "expression": script, "userGesture": true, "awaitPromise": true,
                    "timeout": limit.as_millis().max(100) as u64,
                    // As in the console, `await` works at the top, and a promise is left as it is.
                    "replMode": true,
                });
                let mut result = outcome(self.ask(&session, "Runtime.evaluate", params).await?)?;
                if result["type"] == "function" || result["subtype"] == "promise" {
                    let finish = "(it) => typeof it === 'function' ? it() : it";
                    result = self.call_with(finish, &self.hold(&session, result)?, false).await?;
                }
                (session, result)
            }
            Some(element) => {
                let (place, own) = self.locate(element)?;
                let ours = self.handle_to(&place.world, json!(["element", own])).await?;
                let node = json!({ "backendNodeId": self.describe(&ours).await?["backendNodeId"] });
                let mut resolved = self.ask(&ours.session, "DOM.resolveNode", node).await?;
                let theirs = self.hold(&ours.session, resolved["object"].take())?;
                (ours.session.clone(), self.call_with(script, &theirs, false).await?)
            }
        };
        if result["objectId"].is_null() {
            let number = result["unserializableValue"].as_str();
            let value =
                result.get("value").cloned().or(number.map(Value::from)).unwrap_or_default();
            let is_falsy = matches!(number, Some("NaN" | "-0" | "0n"))
                || [Value::Null, false.into(), 0.into(), "".into()].contains(&value);
            return Ok((value, !is_falsy));
        }
        let description = result["description"].clone();
        let is_data = result["type"] == "object"
            && (result["subtype"].is_null() || result["subtype"] == "array");
        let object = self.hold(&session, result)?;
        let copy = match is_data {
            // The protocol's own copy of a date or a rectangle is an empty object.
            true => self.call_with(COPY, &object, true).await.ok(),
            false => None,
        };
        Ok((copy.map_or(description, |mut copy| copy["value"].take()), true))
    }

    fn check_unblocked(&self) -> Result<()> {
        self.state().check_unblocked()
    }

    fn has_dialog(&self) -> bool {
        self.state().dialog.is_some()
    }

    async fn full_page(&self) -> Result<Frame> {
        let metrics = self.ask_front("Page.getLayoutMetrics", json!({})).await?;
        let side =
            |name: &str| metrics["cssContentSize"][name].as_f64().unwrap_or(1.0).ceil() as u32;
        let size = Size::new(side("width"), side("height"));
        size.check_sides().map_err(|error| error.context("the page is too large; use pdf"))?;
        let clip =
            json!({ "x": 0, "y": 0, "width": size.width, "height": size.height, "scale": 1 });
        self.capture_screenshot(json!({ "captureBeyondViewport": true, "clip": clip })).await
    }

    async fn pdf(&self) -> Result<Vec<u8>> {
        let params = json!({ "printBackground": true, "preferCSSPageSize": true });
        screen::data(&self.ask_front("Page.printToPDF", params).await?)
    }

    async fn emulate(&self, change: Emulation) -> Result<()> {
        let (window, front) = self.front()?;
        let commands = self.state().emulating(&change, true);
        let own = commands.into_iter().map(|(method, params)| self.ask(&front, method, params));
        try_join_all(own.collect::<Vec<_>>()).await.map_err(|error| match error.code() {
            ErrorCode::BackendFailed => {
                let state = self.state();
                for (method, params) in state.emulating(&state.emulation, true) {
                    self.link.tell(&front, method, params);
                }
                Error::invalid_input("the browser does not know that value")
                    .with_app_text(error.app_text().to_vec())
            }
            _ => error,
        })?;
        let mut others = Vec::new();
        {
            let state = &mut *self.state();
            for (session, _) in
                state.sessions.iter().filter(|(id, it)| **id != front && !it.is_worker)
            {
                let is_page = state.tabs.iter().any(|tab| tab.session == *session);
                let commands = state.emulating(&change, is_page).into_iter();
                others.extend(commands.map(|(method, it)| self.link.call(session, method, it)));
            }
            if let Some(lead) = change.clock_lead {
                let script = json!({ "expression": super::state::clock_script(lead) });
                for (session, _) in state.sessions.iter().filter(|(_, it)| it.is_worker) {
                    self.link.tell(session, "Runtime.evaluate", script.clone());
                }
            }
            state.tabs.iter_mut().for_each(|tab| tab.size = change.viewport.unwrap_or(tab.size));
            let now = &mut state.emulation;
            now.clock_lead = change.clock_lead.or(now.clock_lead);
            now.viewport = change.viewport.or(now.viewport);
            now.user_agent = change.user_agent.or(now.user_agent.take());
            now.locale = change.locale.or(now.locale.take());
            now.time_zone = change.time_zone.or(now.time_zone.take());
        }
        // Pages that share a process refuse a setting which that has already.
        join_all(others).await;
        self.measure(window, &front).await
    }
}
