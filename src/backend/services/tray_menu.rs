//! The menu of an icon in the tray, which its app serves as `com.canonical.dbusmenu`.

use std::sync::Mutex;

use zbus::message::Flags;
use zbus::names::BusName;
use zbus::zvariant::{OwnedValue, Value};
use zbus::{Connection, Message};

use super::panel::{Entry, Part};
use super::{Options, as_flag, as_text, plain, without_mnemonic};
use crate::a11y::States;
use crate::backend::bus::ended;
use crate::runtime::lock;
use crate::{Result, Role};

const INTERFACE: &str = "com.canonical.dbusmenu";
const ROOT: i32 = 0;
/// What is added to an item's id for the part that is its submenu.
const SUBMENU: Part = 1 << 40;

pub(super) struct Menu {
    bus: Connection,
    app: BusName<'static>,
    state: Mutex<MenuState>,
}

#[derive(Default)]
struct MenuState {
    path: Option<String>,
    items: Vec<Item>,
    /// The ids of the menus that are open, from the root down.
    open: Vec<i32>,
}

#[derive(PartialEq)]
struct Item {
    id: i32,
    role: Role,
    label: String,
    states: States,
    submenu: Option<Vec<Item>>,
}

impl Item {
    /// The item in one node of a layout. `None` for a separator, and for one that is not shown.
    fn of(layout: &Value<'_>) -> Option<Self> {
        let Value::Structure(layout) = plain(layout) else { return None };
        let [Value::I32(id), Value::Dict(properties), Value::Array(children)] = layout.fields()
        else {
            return None;
        };
        let get = |name| properties.iter().find(|(key, _)| as_text(key) == Some(name));
        let text = |name| get(name).and_then(|(_, value)| as_text(value)).unwrap_or_default();
        let is_off = |name| get(name).and_then(|(_, value)| as_flag(value)) == Some(false);
        if text("type") == "separator" || is_off("visible") {
            return None;
        }
        let role = match text("toggle-type") {
            "checkmark" => Role::MenuItemCheckBox,
            "radio" => Role::MenuItemRadio,
            _ => Role::MenuItem,
        };
        let is_on = get("toggle-state").is_some_and(|(_, state)| *plain(state) == Value::I32(1));
        let mut states = States::empty();
        states.set(States::DISABLED, is_off("enabled"));
        states.set(States::CHECKED, role.is_toggle() && is_on);
        let has_submenu = text("children-display") == "submenu" || !children.is_empty();
        let submenu = has_submenu.then(|| children.iter().filter_map(Self::of).collect());
        Some(Self { id: *id, role, label: without_mnemonic(text("label")), states, submenu })
    }
}

/// The item with this part, and the ids of the items that lead to it.
fn find(items: &[Item], part: Part) -> Option<(&Item, Vec<i32>)> {
    items.iter().find_map(|item| {
        if Part::from(item.id) == part {
            return Some((item, Vec::new()));
        }
        let (found, way) = find(item.submenu.as_ref()?, part)?;
        Some((found, [item.id].into_iter().chain(way).collect()))
    })
}

/// `opener` with the menu of `id` as its child.
fn with_menu(opener: Entry, id: i32, items: &[Item], open: &[i32]) -> Entry {
    let describe = |item: &Item| {
        let entry = Entry::new(item.id.into(), item.role, &item.label).with(item.states, true);
        match &item.submenu {
            Some(inner) => with_menu(entry, item.id, inner, open),
            None => entry,
        }
    };
    let is_open = open.contains(&id);
    let menu = Entry::new(SUBMENU + Part::from(id), Role::Menu, "").with(States::HIDDEN, !is_open);
    let opener = opener.with(States::HAS_POPUP, true);
    let opener = opener.with(States::EXPANDABLE | States::EXPANDED, is_open);
    opener.holding([menu.holding(items.iter().map(describe))])
}

impl Menu {
    pub(super) fn new(bus: Connection, app: BusName<'static>) -> Self {
        Self { bus, app, state: Mutex::default() }
    }

    /// `icon` with the menu, if it has one.
    pub(super) fn hanging_from(&self, icon: Entry) -> Entry {
        let MenuState { path, items, open } = &*lock(&self.state);
        if path.is_some() { with_menu(icon, ROOT, items, open) } else { icon }
    }

    /// Reads the menu at `path`, and returns whether it has changed.
    pub(super) async fn read(&self, path: Option<String>) -> bool {
        let items = async {
            let (at, all) = (path.as_deref()?, (ROOT, -1, Vec::<&str>::new()));
            let call =
                self.bus.call_method(Some(&self.app), at, Some(INTERFACE), "GetLayout", &all);
            let reply = call.await.ok()?;
            let (_, (_, _, children)): (u32, (i32, Options, Vec<OwnedValue>)) =
                reply.body().deserialize().ok()?;
            Some(Vec::from_iter(children.iter().filter_map(|child| Item::of(child))))
        };
        let items = items.await;
        let (path, items) = (path.filter(|_| items.is_some()), items.unwrap_or_default());
        let mut state = lock(&self.state);
        let has_changed = state.path != path || state.items != items;
        (state.path, state.items) = (path, items);
        has_changed
    }

    /// Opens or closes the menu. Returns false if there is none.
    pub(super) async fn show(&self, is_open: bool) -> bool {
        self.set_open(Vec::from_iter(is_open.then_some(ROOT))).await
    }

    /// Makes the menus in `open` the open ones. The app may fill in the last before it shows.
    async fn set_open(&self, open: Vec<i32>) -> bool {
        let Some(path) = lock(&self.state).path.clone() else { return false };
        let before = lock(&self.state).open.clone();
        for id in before.iter().rev().filter(|id| !open.contains(id)) {
            let _ = self.tell(&path, *id, "closed").await;
        }
        if let Some(id) = open.last().filter(|id| !before.contains(id)) {
            let app = Some(&self.app);
            let _ = self.bus.call_method(app, &*path, Some(INTERFACE), "AboutToShow", id).await;
            let _ = self.tell(&path, *id, "opened").await;
            self.read(Some(path)).await;
        }
        lock(&self.state).open = open;
        true
    }

    /// Clicks an item. Returns false if `part` is none.
    pub(super) async fn choose(&self, part: Part) -> Result<bool> {
        let found = {
            let MenuState { path, items, .. } = &*lock(&self.state);
            let found = find(items, part).map(|(it, way)| (it.id, it.submenu.is_some(), way));
            found.zip(path.clone())
        };
        let Some(((id, has_submenu, way), path)) = found else { return Ok(false) };
        if has_submenu {
            return Ok(self.set_open([&[ROOT], &way[..], &[id]].concat()).await);
        }
        self.tell(&path, id, "clicked").await.map_err(ended)?;
        Ok(self.show(false).await)
    }

    /// Sends an event, and expects no reply: the app may end, or open a modal dialog.
    async fn tell(&self, path: &str, id: i32, event: &str) -> zbus::Result<()> {
        let message = Message::method_call(path, "Event")?.destination(&self.app)?;
        let message = message.interface(INTERFACE)?.with_flags(Flags::NoReplyExpected)?;
        self.bus.send(&message.build(&(id, event, Value::I32(0), 0_u32))?).await
    }
}
