//! The tray: `org.kde.StatusNotifierWatcher`, and the host that shows its items.

use std::sync::{Arc, Mutex};
use std::time::Duration;

use async_trait::async_trait;
use futures_util::StreamExt;
use tokio::sync::Notify;
use tokio::time::{sleep, timeout};
use zbus::connection::Builder;
use zbus::fdo::{self, DBusProxy};
use zbus::message::{Header, Type};
use zbus::names::BusName;
use zbus::zvariant::{ObjectPath, OwnedValue, Value};
use zbus::{Connection, MatchRule, MessageStream, interface};

use super::panel::{Entry, Panel, Part, Shown};
use super::tray_menu::Menu;
use super::{as_flag, as_text, plain};
use crate::a11y::States;
use crate::backend::NativeAction;
use crate::runtime::{self, lock};
use crate::{Result, Role};

const NAME: &str = "org.kde.StatusNotifierWatcher";
const PATH: &str = "/StatusNotifierWatcher";
const ITEM: &str = "org.kde.StatusNotifierItem";
const MAX_ITEMS: usize = 32;
/// The least time between two readings of an item. An animated icon signals all the time.
const READ_INTERVAL: Duration = Duration::from_millis(30);
/// How long an app gets to refuse a click. One that has opened a modal dialog answers much later.
const REFUSAL_TIMEOUT: Duration = Duration::from_millis(500);

pub(super) fn serve<'a>(builder: Builder<'a>, panel: &Arc<Panel>) -> zbus::Result<Builder<'a>> {
    builder.serve_at(PATH, Watcher { panel: panel.clone(), items: Arc::default() })?.name(NAME)
}

struct Watcher {
    panel: Arc<Panel>,
    /// The bus name and path of each item, as one string.
    items: Arc<Mutex<Vec<String>>>,
}

#[interface(name = "org.kde.StatusNotifierWatcher")]
impl Watcher {
    /// `service` is a bus name, or a path on the caller's own connection.
    fn register_status_notifier_item(
        &self,
        #[zbus(connection)] bus: &Connection,
        #[zbus(header)] call: Header<'_>,
        service: &str,
    ) -> fdo::Result<()> {
        let caller = call.sender().map(ToString::to_string).unwrap_or_default();
        let (name, path) = match service.split_at(service.find('/').unwrap_or(service.len())) {
            ("", path) => (caller.as_str(), path),
            (name, "") => (name, "/StatusNotifierItem"),
            both => both,
        };
        let name = BusName::try_from(name).map_err(zbus::Error::from)?.into_owned();
        let path = ObjectPath::try_from(path).map_err(zbus::Error::from)?.into_owned();
        let (id, mut items) = (format!("{name}{path}"), lock(&self.items));
        if items.contains(&id) {
            return Ok(());
        } else if items.len() >= MAX_ITEMS {
            return Err(fdo::Error::LimitsExceeded("the tray is full".into()));
        }
        items.push(id.clone());
        let menu = Menu::new(bus.clone(), name.clone());
        let item = Arc::new(Item { bus: bus.clone(), name, path, menu, facts: Mutex::default() });
        let (panel, items) = (self.panel.clone(), self.items.clone());
        runtime::detach(async move {
            let (number, body) = (panel.next_number(), &id);
            let tell = |signal| item.bus.emit_signal(None::<&str>, PATH, NAME, signal, body);
            let _ = tell("StatusNotifierItemRegistered").await;
            let _ = item.follow(&panel, number).await;
            panel.remove(number);
            lock(&items).retain(|other| other != body);
            let _ = tell("StatusNotifierItemUnregistered").await;
        });
        Ok(())
    }

    fn register_status_notifier_host(&self, _service: &str) {}

    #[zbus(property)]
    fn registered_status_notifier_items(&self) -> Vec<String> {
        lock(&self.items).clone()
    }

    #[zbus(property)]
    fn is_status_notifier_host_registered(&self) -> bool {
        true
    }

    #[zbus(property)]
    fn protocol_version(&self) -> i32 {
        0
    }
}

/// An icon in the tray.
struct Item {
    bus: Connection,
    name: BusName<'static>,
    path: ObjectPath<'static>,
    menu: Menu,
    facts: Mutex<Facts>,
}

#[derive(Clone, Default, PartialEq)]
struct Facts {
    title: String,
    tooltip: String,
    /// The app has asked that it not be shown.
    is_passive: bool,
    /// A click only opens its menu.
    is_menu: bool,
}

impl Item {
    /// Shows the item, and reads it again at each of its app's signals, until its name is gone.
    async fn follow(self: &Arc<Self>, panel: &Panel, number: u32) -> zbus::Result<()> {
        let daemon = DBusProxy::new(&self.bus).await?;
        let mut departures =
            daemon.receive_name_owner_changed_with_args(&[(0, &self.name)]).await?;
        let owner = daemon.get_name_owner(self.name.clone()).await?;
        let rule = MatchRule::builder().msg_type(Type::Signal).sender(owner.as_str())?.build();
        let mut signals = MessageStream::for_match_rule(rule, &self.bus, None).await?;
        // A signal that nobody takes would hold up the replies behind it.
        let is_stale = Notify::new();
        let listen = async {
            while signals.next().await.is_some_and(|signal| signal.is_ok()) {
                is_stale.notify_one();
            }
        };
        let read = async {
            loop {
                if self.read().await || !panel.shows(number, self.kind()) {
                    panel.show(number, self.clone());
                }
                sleep(READ_INTERVAL).await;
                is_stale.notified().await;
            }
        };
        tokio::select! {
            _ = departures.next() => Ok(()),
            () = listen => Ok(()),
            () = read => Ok(()),
        }
    }

    async fn property(&self, name: &str) -> Option<OwnedValue> {
        let (properties, question) = (Some("org.freedesktop.DBus.Properties"), (ITEM, name));
        let call = self.bus.call_method(Some(&self.name), &self.path, properties, "Get", &question);
        call.await.ok()?.body().deserialize().ok()
    }

    /// Reads the item and its menu, and returns whether either has changed.
    async fn read(&self) -> bool {
        let text = async |name| Some(as_text(&*self.property(name).await?)?.to_owned());
        let tooltip = self.property("ToolTip").await;
        let tooltip = match tooltip.as_deref().map(plain) {
            Some(Value::Structure(parts)) => parts.fields().get(2).and_then(as_text),
            _ => None,
        };
        let title = match text("Title").await.filter(|title| !title.is_empty()) {
            None => text("Id").await,
            title => title,
        };
        let facts = Facts {
            title: title.unwrap_or_default(),
            tooltip: tooltip.unwrap_or_default().to_owned(),
            is_passive: text("Status").await.is_some_and(|status| status == "Passive"),
            is_menu: self.property("ItemIsMenu").await.and_then(|it| as_flag(&it)) == Some(true),
        };
        let has_new_menu = self.menu.read(text("Menu").await).await;
        std::mem::replace(&mut *lock(&self.facts), facts.clone()) != facts || has_new_menu
    }

    /// Clicks the icon. Returns false if the app has no use for that.
    async fn activate(&self) -> bool {
        let call =
            self.bus.call_method(Some(&self.name), &self.path, Some(ITEM), "Activate", &(0, 0));
        !matches!(timeout(REFUSAL_TIMEOUT, call).await, Ok(Err(_)))
    }
}

#[async_trait]
impl Shown for Item {
    fn kind(&self) -> &'static str {
        "tray"
    }

    fn entry(&self) -> Entry {
        let Facts { title, tooltip, is_passive, .. } = &*lock(&self.facts);
        let icon = Entry::new(Entry::WHOLE, Role::Button, title).with(States::HIDDEN, *is_passive);
        self.menu.hanging_from(icon.described(if tooltip == title { "" } else { tooltip }))
    }

    async fn perform(&self, panel: &Panel, part: Part, action: NativeAction) -> Result<bool> {
        let is_menu = lock(&self.facts).is_menu;
        let is_taken = match (part, action) {
            (Entry::WHOLE, NativeAction::Press) if !is_menu && self.activate().await => true,
            (Entry::WHOLE, NativeAction::Press) => self.menu.show(true).await,
            (Entry::WHOLE, NativeAction::ShowMenu(is_open)) => self.menu.show(is_open).await,
            (_, NativeAction::Press) => self.menu.choose(part).await?,
            _ => false,
        };
        panel.announce();
        Ok(is_taken)
    }
}
