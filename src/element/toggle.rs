//! Checking and expanding.

use std::time::Duration;

use super::action::{done, unsuitable};
use super::aim::Need;
use super::query::Query;
use super::read_back::Reading;
use super::{ElementAction, ElementOutcome, UiState};
use crate::a11y::{Item, State, States};
use crate::backend::NativeAction;
use crate::vision::check_box_in;
use crate::{ErrorCode, Method, Rect, Result, Role, Selector};

/// How long one key gets to show that the toolkit knows it.
const KEY_TIMEOUT: Duration = Duration::from_millis(500);
/// How long a combo box without options gets to open.
const EMPTY_TIMEOUT: Duration = Duration::from_secs(2);

/// The element if `fits`, else the only such part of a row or cell.
fn part_that<'a>(item: Item<'a>, fits: impl Fn(&Item<'a>) -> bool) -> Option<Item<'a>> {
    if fits(&item) {
        return Some(item);
    }
    let mut parts =
        item.descendants().filter(|part| item.role().is_item() && !part.is_hidden()).filter(&fits);
    parts.next().filter(|_| parts.next().is_none())
}

fn is_in_popover(item: Item<'_>) -> bool {
    item.ancestors().any(|up| up.states().contains(States::MODAL) && !up.role().is_window())
}

impl ElementAction<'_> {
    /// The check box that is drawn in a row, or in the title of a group. No tree says where that is.
    async fn drawn_check_box(&self, ui: &UiState, item: Item<'_>) -> Result<Option<Rect>> {
        let Some(area) = item.visibility().rect() else { return Ok(None) };
        let controls = item.descendants().filter(|it| it.has_line() && !item.role().is_item());
        let content = controls.filter_map(|it| it.visibility().rect()).map(|it| it.y).min();
        let height = content.map_or(area.height, |top| top.abs_diff(area.y).max(1));
        // GTK 3 places a tree's first cell an arrow's width past its content.
        let row = item.ancestors().next().filter(|row| row.role() == Role::Row);
        let is_first =
            row.and_then(|row| row.children().next()).is_some_and(|it| it.id() == item.id());
        let before = if is_first { height } else { 1 };
        let strip = Rect::new(area.x - before as i32, area.y, area.width + before, height);
        let region = strip.relative_to(ui.windows.origin());
        let Ok(capture) = ui.windows.capture(self.run.screen(), Some(region)).await else {
            return Ok(None);
        };
        let corner = capture.area.origin().offset(ui.windows.origin());
        Ok(check_box_in(&capture.frame).map(|found| found.offset(corner)))
    }

    /// Checks or unchecks the element. With `None`, toggles it.
    pub(crate) async fn set_checked(
        &mut self,
        selector: &Selector,
        wanted: Option<bool>,
    ) -> Result<ElementOutcome> {
        let (ui, id) = self.wait(Query::Selector(selector), Need::Present).await?;
        let is_toggle = |item: &Item<'_>| {
            item.role().is_toggle() || item.states().intersects(States::CHECKABLE | States::CHECKED)
        };
        let item = ui.item(id)?;
        let refusal = || {
            unsuitable(item, "the element does not say that it can be checked; click it instead")
        };
        let item = match part_that(item, is_toggle) {
            Some(part) => part,
            // Qt tells of a row's check box only once that is checked.
            None if item.role().is_item()
                && item.role() != Role::Row
                && self.run.touch().is_none() =>
            {
                let (ui, id) = self.wait(Query::Selector(selector), Need::InView).await?;
                self.drawn_check_box(&ui, ui.item(id)?).await?.map(|_| item).ok_or_else(refusal)?
            }
            None => return Err(refusal()),
        };
        let query = if item.id() == id { Query::Selector(selector) } else { Query::Id(item.id()) };
        let is =
            |item: Item<'_>, checked| !item.is(State::Mixed) && item.is(State::Checked) == checked;
        // In a popover the state may come from the pixels, which follow the tree by a frame.
        if is_in_popover(item) {
            self.catch_up().await?;
        }
        if let Some(wanted) = wanted
            && let Some(ui) = self.confirm(item.id(), |item| is(item, wanted)).await?
        {
            return done(&ui, item.id(), None);
        }
        if matches!(item.role(), Role::Radio | Role::MenuItemRadio)
            && item.is(State::Checked)
            && wanted != Some(true)
        {
            return Err(unsuitable(item, "a radio button is unchecked by checking another"));
        }
        if self.is_tree_only() {
            return self.check_by_request(query, wanted).await;
        }

        let mut ready = self.wait_until_ready(query, Need::ClickIfPlaced).await?;
        let wanted = wanted.unwrap_or(!ready.item()?.is(State::Checked));
        if is(ready.item()?, wanted) {
            return done(&ready.ui, ready.id, None);
        }
        let word = if wanted { "checked" } else { "unchecked" };
        // With three states, the wanted one may be two clicks away.
        let mut clicks_left = 2;
        loop {
            let (id, state) =
                (ready.id, |item: Item<'_>| item.states() & (States::CHECKED | States::MIXED));
            let earlier = state(ready.item()?);
            let item = ready.item()?;
            let is_part =
                item.role().is_item() || item.descendants().any(|it| it.role().is_control());
            if is_part
                && !ready.ui.view.tree().has_hit_test
                && let Some(area) = self.drawn_check_box(&ready.ui, item).await?
                && let Ok(point) = self.aim_in(&ready.ui, item, area, Some(area.center())).await
            {
                ready.point = ready.point.and(Some(point));
            }
            let method = self.tap(&mut ready).await?;
            drop(ready);
            clicks_left -= 1;
            let has_closed = |item: Item<'_>| is_in_popover(item) && item.is_hidden();
            let has_changed =
                |_: &UiState, item: Item<'_>| state(item) != earlier || has_closed(item);
            match self.read_back(id, None, has_changed).await? {
                // A mark that was only drawn has gone with its popover.
                Reading::AsWanted(ui)
                    if has_closed(ui.item(id)?) && state(ui.item(id)?).is_empty() =>
                {
                    return self.conclude(id, method, Reading::Gone, word);
                }
                Reading::AsWanted(ui) if !is(ui.item(id)?, wanted) => {
                    if clicks_left == 0 {
                        return self.conclude(id, method, Reading::Otherwise(ui), word);
                    }
                }
                reading => return self.conclude(id, method, reading, word),
            }
            ready = self.wait_until_ready(Query::Id(id), Need::ClickIfPlaced).await?;
        }
    }

    pub(crate) async fn set_expanded(
        &mut self,
        selector: &Selector,
        wanted: bool,
    ) -> Result<ElementOutcome> {
        let (ui, id) = self.wait(Query::Selector(selector), Need::Present).await?;
        let expands =
            |item: &Item<'_>| item.states().intersects(States::EXPANDABLE | States::EXPANDED);
        let item = ui.item(id)?;
        let owner = || {
            item.ancestors()
                .take(3)
                .find(expands)
                .filter(|_| item.role().is_text() || item.role().is_item())
        };
        let item = part_that(item, expands)
            .or_else(owner)
            .ok_or_else(|| unsuitable(item, "the element does not expand"))?;
        let (id, word) = (item.id(), if wanted { "expanded" } else { "collapsed" });
        let is_done = move |item: Item<'_>| item.is(State::Expanded) == wanted;
        if let Some(ui) = self.confirm(id, is_done).await? {
            return done(&ui, id, None);
        }
        if self.is_tree_only() {
            return self.expand_by_request(id, wanted).await;
        }
        let method = if !wanted
            && item.states().contains(States::HAS_POPUP)
            && ui.windows.has_popup()
        {
            self.begin().await?;
            self.close_popups().await?;
            Method::Keyboard
        } else if item.role() == Role::ComboBox {
            self.open_combo_box(id).await?
        } else if item.role().is_item() || item.ancestors().take(2).any(|up| up.role().is_item()) {
            // Where the arrow is drawn is not in the tree, but every toolkit knows one of these.
            let [first, second] = if wanted { ["plus", "Right"] } else { ["minus", "Left"] };
            let mut ready = self.wait_until_ready(Query::Id(id), Need::Keys).await?;
            if item.states().contains(States::WORKED_BY_REQUEST)
                && self.request(id, NativeAction::ToggleExpanded).await?
            {
                let reading = self.read_back(id, None, |_, item| is_done(item)).await?;
                return self.conclude(id, Method::Accessibility, reading, word);
            }
            match self.take_focus(&mut ready).await {
                // An arrow that is an element of its own may leave the focus to its row.
                Err(error)
                    if error.code() == ErrorCode::Unsupported && item.role() == Role::Button =>
                {
                    drop(ready);
                    let mut ready =
                        self.wait_until_ready(Query::Id(id), Need::ClickIfPlaced).await?;
                    self.tap(&mut ready).await?
                }
                focus => {
                    focus?;
                    ready.key(first).await?;
                    if let Reading::Otherwise(_) =
                        self.read_back(id, Some(KEY_TIMEOUT), |_, item| is_done(item)).await?
                    {
                        ready.key(second).await?;
                    }
                    Method::Keyboard
                }
            }
        } else {
            let mut ready = self.wait_until_ready(Query::Id(id), Need::ClickIfPlaced).await?;
            self.press_opener(&mut ready).await?
        };
        // Its options may come only when it opens, so an empty one is still tried.
        let is_empty = |item: Item<'_>| {
            item.role() == Role::ComboBox
                && item.descendants().any(|it| it.role() == Role::ListBox)
                && !item.descendants().any(|it| it.role().is_item())
        };
        let max_wait = (wanted && is_empty(item)).then_some(EMPTY_TIMEOUT);
        match self.read_back(id, max_wait, |_, item| is_done(item)).await? {
            Reading::Otherwise(ui) if max_wait.is_some() => {
                Err(unsuitable(ui.item(id)?, "the combo box has no options, and did not open"))
            }
            reading => self.conclude(id, method, reading, word),
        }
    }
}
