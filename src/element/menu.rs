//! Following a path through menus with the pointer.

use std::collections::HashSet;
use std::time::Duration;

use tokio::time::{Instant, timeout};

use super::ElementOutcome;
use super::action::{ReadyElement, STEP_TIMEOUT, done, unsuitable};
use super::aim::{Need, inner_modals};
use super::query::{Among, Query, is_in_menu_bar, is_menu_item};
use super::read_back::Reading;
use super::{ElementAction, UiState};
use crate::a11y::{Item, State, States};
use crate::backend::NativeAction;
use crate::input::{gesture, keys};
use crate::timing::ANSWER_TIMEOUT;
use crate::{
    Button, Delivered, ElementId, Error, ErrorCode, Method, Point, Result, Role, Selector,
};

const MAX_DEPTH: usize = 16;
/// How long a submenu gets to open before a key is tried.
const SUBMENU_TIMEOUT: Duration = Duration::from_millis(500);
/// How long a button is held down for its menu to open.
const HOLD_TIMEOUT: Duration = Duration::from_secs(3);
/// How far from the end of a split button its arrow surely lies.
const ARROW_INSET: i32 = 5;

/// How a submenu is opened.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Entering {
    ByClick,
    /// This is slower. It is for GTK 4, where a click that comes as the pointer opens the submenu can
    /// close it again.
    ByHover,
}

/// The names in `File > Save As`. A `>` that is part of a name is written `\>`.
pub(crate) fn menu_path(path: &str) -> Result<Vec<String>> {
    let mut names = vec![String::new()];
    for piece in path.split('>') {
        let Some(name) = names.last_mut() else { break };
        match piece.strip_suffix('\\') {
            Some(start) => name.extend([start, ">"]),
            None => {
                *name = format!("{name}{piece}").trim().to_owned();
                names.push(String::new());
            }
        }
    }
    if names.pop().is_some_and(|rest| !rest.is_empty())
        || names.len() > MAX_DEPTH
        || names.iter().any(String::is_empty)
    {
        return Err(Error::invalid_input("a menu path is 1 to 16 names, such as File > Save As"));
    }
    Ok(names)
}

/// Whether a click on the element shows more to choose from, as far as the toolkit tells.
pub(super) fn opens_menu(item: Item<'_>) -> bool {
    item.states().intersects(States::HAS_POPUP | States::EXPANDABLE | States::CHECKABLE)
        && item.role() == Role::Button
        || item.states().intersects(States::HAS_POPUP | States::EXPANDABLE) && is_menu_item(item)
}

pub(super) fn opened_by(ui: &UiState, opener: ElementId, may_close: bool) -> Among {
    let shown: HashSet<_> =
        ui.view.items().filter(|item| !item.is_hidden()).map(Item::id).collect();
    Among::Menu { opener, shown, may_close }
}

fn open_menus(ui: &UiState) -> HashSet<ElementId> {
    let is_open = |item: &Item<'_>| item.role() == Role::Menu && !item.is_hidden();
    ui.view.items().filter(is_open).map(Item::id).collect()
}

impl<'a> ElementAction<'a> {
    /// Follows a menu path. It starts at `opener`, or else in the open menu, the menu bar or at a
    /// menu button.
    pub(crate) async fn menu(
        &mut self,
        opener: Option<&Selector>,
        path: &[String],
    ) -> Result<ElementOutcome> {
        if self.is_tree_only() {
            return self.menu_by_request(opener.map(Query::Selector), path).await;
        }
        let outcome = self.follow(opener, path).await;
        self.or_close_menus(outcome).await
    }

    /// Closes what a failed action has opened.
    pub(super) async fn or_close_menus<T>(&mut self, result: Result<T>) -> Result<T> {
        if result.is_err() && self.cx.delivery().get() != Delivered::None {
            // The first failure is the one to tell.
            let _ = self.close_menus().await;
        }
        result
    }

    async fn close_menus(&mut self) -> Result<()> {
        if self.run.look().await?.is_some() {
            self.close_popups().await?;
        }
        let ui = self.watcher.ui_state().await?;
        for icon in ui.windows().filter(|it| it.is_on_desktop() && it.is(State::Expanded)) {
            self.request(icon.id(), NativeAction::ShowMenu(false)).await?;
        }
        let active = ui.windows().filter(|window| ui.is_active(*window));
        let popover = active.flat_map(inner_modals).find(|modal| !modal.role().is_window());
        let is_drawn_menu = |item: Item<'_>| {
            let is_opener = is_in_menu_bar(item) || item.role() == Role::ComboBox;
            let is_floating = item.role() == Role::Menu && item.is(State::Modal);
            ui.is_active(item) && ((is_opener && item.is(State::Expanded)) || is_floating)
        };
        let has_drawn_menu = !ui.windows.has_popup()
            && ui.view.items().any(|item| !item.is_hidden() && is_drawn_menu(item));
        if popover.is_some() || has_drawn_menu {
            self.lock_input().await?.press(&keys::parse("Escape")?, Duration::ZERO).await?;
        }
        Ok(())
    }

    async fn follow(
        &mut self,
        opener: Option<&Selector>,
        path: &[String],
    ) -> Result<ElementOutcome> {
        let Some((last, way)) = path.split_last() else { return Ok(ElementOutcome::default()) };
        let mut ready = self.reach(opener, way, last, Entering::ByClick).await?;
        if ready.is_none() {
            self.close_menus().await?;
            self.extend();
            ready = self.reach(opener, way, last, Entering::ByHover).await?;
        }
        let mut ready = ready.ok_or_else(|| Error::stale("the menu has closed on the way"))?;
        let item = ready.item()?;
        let closes = item.role() == Role::MenuItem
            && !opens_menu(item)
            && !is_in_menu_bar(item)
            && ready.ui.is_in_popup(item);
        let menu = item.ancestors().find(|up| up.role() == Role::Menu).unwrap_or(item).id();
        let mut outcome = done(&ready.ui, ready.id, None)?;
        let (id, method) = (ready.id, self.tap(&mut ready).await?);
        outcome.method = Some(method);
        drop(ready);
        if closes {
            self.cx.delivery().set(Delivered::All);
            self.await_closing(id, menu, method).await?;
        }
        Ok(outcome)
    }

    /// Opens the menus on the `way`, and gives the item `last` in them. `None` if a submenu that was
    /// clicked has not stayed open.
    async fn reach(
        &mut self,
        opener: Option<&Selector>,
        way: &[String],
        last: &str,
        entering: Entering,
    ) -> Result<Option<ReadyElement<'a>>> {
        let mut among = match opener {
            Some(opener) => self.open(Query::Selector(opener), true, entering).await?,
            None => Among::MenuStarts,
        };
        let walk = async {
            for name in way {
                among = self.open(Query::Named(name, &among), false, entering).await?;
            }
            self.wait_until_ready(Query::Named(last, &among), Need::ClickIfPlaced).await
        };
        match walk.await {
            Err(error) if error.code() == ErrorCode::NotFound => {
                match self.watcher.ui_state().await.is_ok_and(|ui| among.has_closed(&ui)) {
                    true => Ok(None),
                    false => Err(error),
                }
            }
            ready => ready.map(Some),
        }
    }

    /// Waits for `menu` to close: one that stays open has not taken the click on its item `id`. The
    /// tree is only read then, since the command may keep the app busy, or end it.
    async fn await_closing(
        &mut self,
        id: ElementId,
        menu: ElementId,
        method: Method,
    ) -> Result<()> {
        let mut watch = self.run.watch();
        let until = Instant::now() + STEP_TIMEOUT;
        while self.keeps_popup().await {
            if watch.changed(until).await {
                continue;
            }
            let is_hidden = |_: &UiState, item: Item<'_>| item.is_hidden();
            return match self.read_back(id, Some(Duration::ZERO), is_hidden).await? {
                Reading::Gone => match self.read_back(menu, Some(Duration::ZERO), is_hidden).await?
                {
                    Reading::Otherwise(_) => Err(Error::stale(
                        "the menu replaced the item as it was clicked, and stayed open; if the \
                         command has not run, choose it again",
                    )),
                    _ => Ok(()),
                },
                reading @ Reading::Otherwise(_) => {
                    self.conclude(id, method, reading, "activated").map(drop)
                }
                Reading::AsWanted(_) => Ok(()),
            };
        }
        Ok(())
    }

    /// Whether a popup is open, or comes back at once, as a menu does that has been refilled. On
    /// Wayland that takes one turn of the app to ask for the window, and one to draw it.
    async fn keeps_popup(&self) -> bool {
        let is_open = async || matches!(self.run.look().await, Ok(Some(it)) if it.has_popup());
        if is_open().await {
            return true;
        }
        let turns = async { self.run.round_trip().await.and(self.run.round_trip().await) };
        let _ = timeout(ANSWER_TIMEOUT, turns).await;
        is_open().await
    }

    /// Opens the menu of a button or an item, and never runs the command of a split button.
    pub(super) async fn press_opener(&mut self, ready: &mut ReadyElement<'_>) -> Result<Method> {
        let item = ready.item()?;
        if item.is_on_desktop() && !is_menu_item(item) {
            let show = NativeAction::ShowMenu(!item.is(State::Expanded));
            return match self.request(ready.id, show).await? {
                true => Ok(Method::Accessibility),
                false => Err(unsuitable(item, "the element has no menu")),
            };
        }
        let is_held = item.states().contains(States::OPENS_WHEN_HELD) && ready.point.is_some();
        let Some(area) = item.visibility().rect().filter(|_| is_held) else {
            return self.tap(ready).await;
        };
        let arrow = Point::new(area.right() - ARROW_INSET, area.center().y);
        let (mut watch, until) = (self.run.watch(), Instant::now() + HOLD_TIMEOUT);
        ready.input.button_down(arrow, Button::Left, &[]).await?;
        while !self.run.windows(until).await?.has_popup() {
            if !watch.changed(until).await {
                // A release beside the button is no click.
                ready.input.release_at(Point::new(arrow.x, area.bottom() + ARROW_INSET)).await?;
                return Err(unsuitable(ready.item()?, "the button has shown no menu"));
            }
        }
        ready.input.release_at(arrow).await?;
        Ok(Method::Pointer)
    }

    /// Opens an element's menu. For an element that is no button or item, that may be its context
    /// menu.
    async fn open(
        &mut self,
        query: Query<'_>,
        may_be_context: bool,
        entering: Entering,
    ) -> Result<Among> {
        let mut ready = self.wait_until_ready(query, Need::ClickIfPlaced).await?;
        let item = ready.item()?;
        let is_submenu = is_menu_item(item) && ready.ui.is_in_popup(item);
        let among = opened_by(&ready.ui, ready.id, is_submenu && entering == Entering::ByClick);
        if item.is(State::Expanded) && (is_menu_item(item) || item.is_on_desktop()) {
            return Ok(among);
        }
        if is_menu_item(item) && !opens_menu(item) && !is_in_menu_bar(item) {
            let refusal = unsuitable(item, "the menu item has no submenu; end the path there");
            if ready.ui.is_in_popup(item) || item.is_on_desktop() {
                return Err(refusal);
            }
            // Several toolkits do not say which items have one, and a click runs any other.
            ready.input.play(&ready.point.map(gesture::hover).unwrap_or_default(), &[]).await?;
            let menus = open_menus(&ready.ui);
            let has_opened = |ui: &UiState, item: Item<'_>| {
                item.is(State::Expanded) || !open_menus(ui).is_subset(&menus)
            };
            return match self.read_back(ready.id, Some(STEP_TIMEOUT), has_opened).await? {
                Reading::AsWanted(_) => Ok(among),
                _ => Err(refusal),
            };
        }
        match ready.point {
            Some(point) if may_be_context && !opens_menu(item) && !is_menu_item(item) => {
                ready.input.play(&gesture::click(point, Button::Right, 1), &[]).await?;
            }
            Some(point) if is_submenu && entering == Entering::ByHover => {
                ready.input.play(&gesture::hover(point), &[]).await?;
            }
            _ => drop(self.press_opener(&mut ready).await?),
        }
        let id = ready.id;
        drop(ready);
        self.catch_up().await?;
        // A submenu of wxWidgets stays closed if a click comes with the pointer's first visit.
        let has_opened = |ui: &UiState, item: Item<'_>| item.is_hidden() || !among.is_empty(ui);
        if is_submenu
            && let Reading::Otherwise(_) =
                self.read_back(id, Some(SUBMENU_TIMEOUT), has_opened).await?
        {
            self.lock_input().await?.press(&keys::parse("Right")?, Duration::ZERO).await?;
        }
        Ok(among)
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::fuzz::Fuzz;

    #[test]
    fn a_path_is_split_at_unescaped_arrows() {
        assert_eq!(menu_path(r" File>Save As > a \> b").unwrap(), ["File", "Save As", "a > b"]);
        for bad in ["", "File >", "> Open", "a >> b", "a\\"] {
            assert!(menu_path(bad).is_err(), "{bad}");
        }
    }

    #[test]
    fn fuzzed_paths_are_the_same_once_spelt_again() {
        Fuzz::of([r"File > Save As…", r"Go>A \> B > 1"]).text(|path| {
            let Ok(names) = menu_path(path) else { return false };
            let spelt: Vec<_> = names.iter().map(|name| name.replace('>', r"\>") + " ").collect();
            assert_eq!(menu_path(&spelt.join(">")).unwrap(), names);
            true
        });
    }
}
