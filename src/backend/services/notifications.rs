//! `org.freedesktop.Notifications`, version 1.2.
//!
//! A notification never expires, so that a test cannot miss one.

use std::sync::Arc;

use async_trait::async_trait;
use zbus::connection::Builder;
use zbus::{Connection, fdo, interface};

use super::panel::{Entry, Panel, Part, Shown};
use super::{Options, as_flag};
use crate::backend::NativeAction;
use crate::backend::bus::ended;
use crate::text::shorten;
use crate::{Result, Role};

const NAME: &str = "org.freedesktop.Notifications";
const PATH: &str = "/org/freedesktop/Notifications";
const KIND: &str = "notification";
/// The key of the action that a click on the notification itself invokes.
const DEFAULT_ACTION: &str = "default";
const DISMISS: Part = -1;
const MAX_ACTIONS: usize = 16;
const MAX_TEXT_BYTES: usize = 8_000;
/// The reasons that `NotificationClosed` gives.
const DISMISSED: u32 = 2;
const CLOSED_BY_APP: u32 = 3;

pub(super) fn serve<'a>(builder: Builder<'a>, panel: &Arc<Panel>) -> zbus::Result<Builder<'a>> {
    builder.serve_at(PATH, Notifications(panel.clone()))?.name(NAME)
}

struct Notifications(Arc<Panel>);

#[interface(name = "org.freedesktop.Notifications", spawn = false)]
impl Notifications {
    fn get_capabilities(&self) -> Vec<&str> {
        vec!["actions", "body", "persistence"]
    }

    #[zbus(out_args("name", "vendor", "version", "spec_version"))]
    fn get_server_information(&self) -> (&str, &str, &str, &str) {
        ("glass", "glass", env!("CARGO_PKG_VERSION"), "1.2")
    }

    #[allow(clippy::too_many_arguments, reason = "the protocol has that many")]
    fn notify(
        &self,
        #[zbus(connection)] bus: &Connection,
        _app_name: &str,
        replaces_id: u32,
        _app_icon: &str,
        summary: &str,
        body: &str,
        actions: Vec<&str>,
        hints: Options,
        _expire_timeout: i32,
    ) -> u32 {
        let panel = &self.0;
        let id = if panel.shows(replaces_id, KIND) { replaces_id } else { panel.next_number() };
        let short = |text: &str| shorten(text, MAX_TEXT_BYTES);
        let actions = actions.as_chunks().0.iter().take(MAX_ACTIONS);
        let notification = Notification {
            bus: bus.clone(),
            id,
            summary: short(summary),
            body: short(body),
            actions: actions.map(|[key, label]| (short(key), short(label))).collect(),
            is_resident: hints.get("resident").and_then(|it| as_flag(it)).unwrap_or(false),
        };
        panel.show(id, Arc::new(notification));
        id
    }

    async fn close_notification(
        &self,
        #[zbus(connection)] bus: &Connection,
        id: u32,
    ) -> fdo::Result<()> {
        if self.0.shows(id, KIND) {
            close(bus, &self.0, id, CLOSED_BY_APP).await?;
        }
        Ok(())
    }
}

async fn close(bus: &Connection, panel: &Panel, id: u32, reason: u32) -> zbus::Result<()> {
    panel.remove(id);
    bus.emit_signal(None::<&str>, PATH, NAME, "NotificationClosed", &(id, reason)).await
}

struct Notification {
    bus: Connection,
    id: u32,
    summary: String,
    body: String,
    /// The key and the label of each action.
    actions: Vec<(String, String)>,
    /// Whether it stays when an action is invoked.
    is_resident: bool,
}

impl Notification {
    fn actions(&self) -> impl Iterator<Item = (Part, &str, &str)> {
        (0..).zip(&self.actions).map(|(index, (key, label))| {
            (if key == DEFAULT_ACTION { Entry::WHOLE } else { index }, key.as_str(), label.as_str())
        })
    }
}

#[async_trait]
impl Shown for Notification {
    fn kind(&self) -> &'static str {
        KIND
    }

    fn entry(&self) -> Entry {
        let actions = self.actions().filter(|(part, ..)| *part != Entry::WHOLE);
        let buttons = actions.map(|(part, _, label)| Entry::new(part, Role::Button, label));
        let mut buttons: Vec<_> = buttons.collect();
        if buttons.iter().all(|button| button.node.name != "Dismiss") {
            buttons.push(Entry::new(DISMISS, Role::Button, "Dismiss"));
        }
        Entry::new(Entry::WHOLE, Role::Alert, &self.summary).described(&self.body).holding(buttons)
    }

    async fn perform(&self, panel: &Panel, part: Part, action: NativeAction) -> Result<bool> {
        let key = self.actions().find(|(own, ..)| *own == part).map(|(_, key, _)| key);
        if action != NativeAction::Press || (key.is_none() && part != DISMISS) {
            return Ok(false);
        }
        if let Some(key) = key {
            let invoked = (self.id, key);
            let signal = self.bus.emit_signal(None::<&str>, PATH, NAME, "ActionInvoked", &invoked);
            signal.await.map_err(ended)?;
        }
        if part == DISMISS || !self.is_resident {
            close(&self.bus, panel, self.id, DISMISSED).await.map_err(ended)?;
        }
        Ok(true)
    }
}
