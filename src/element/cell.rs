//! Filling a cell of a table, list or tree, through the editor that it opens.

use std::time::Duration;

use tokio::time::Instant;

use super::action::{ReadyElement, unsuitable};
use super::aim::Need;
use super::fill::{VALUE_TIMEOUT, check_fits, mismatch};
use super::focus::{focused, is_typed_in};
use super::query::Query;
use super::read_back::Reading;
use super::replace::restore_note;
use super::{ElementAction, ElementOutcome, UiState};
use crate::a11y::{Item, State, States};
use crate::{Delivered, ElementId, Error, Method, Result, Role};

/// How long a cell gets to open its editor.
const EDITOR_TIMEOUT: Duration = Duration::from_millis(500);
/// How long an editor gets to close along with its list of completions.
const COMPLETION_TIMEOUT: Duration = Duration::from_millis(100);

fn focused_field(ui: &UiState) -> Option<Item<'_>> {
    focused(ui).filter(|it| is_typed_in(*it) && !it.role().is_item())
}

/// The field that has the keyboard, if it lies over `cell`.
fn field_over(ui: &UiState, cell: Item<'_>) -> Option<ElementId> {
    let field = focused_field(ui)?;
    let places = field.visibility().rect().zip(cell.visibility().rect());
    places.and_then(|(a, b)| a.intersection(b)).map(|_| field.id())
}

/// The field that has the keyboard, if it has come into the document of `cell` since `earlier`. Calc
/// reports its editor a little beside the cell.
fn new_field(earlier: &UiState, ui: &UiState, cell: Item<'_>) -> Option<ElementId> {
    let field = focused_field(ui)?;
    let document = cell.ancestors().find(|up| up.role() == Role::Document)?;
    (document.contains(field) && earlier.view.get(field.id()).is_none()).then(|| field.id())
}

/// Whether no element outside `cell` and its table has the keyboard.
fn may_hold_focus(ui: &UiState, cell: Item<'_>) -> bool {
    ui.is_active(cell) && focused(ui).is_none_or(|holder| holder.contains(cell))
}

/// An open editor.
enum Editor {
    Field(ElementId),
    /// One that the tree lacks, as it does a spreadsheet's.
    Unseen,
}

impl ElementAction<'_> {
    pub(super) async fn fill_cell(
        &mut self,
        query: Query<'_>,
        text: &str,
    ) -> Result<ElementOutcome> {
        let mut ready = self.wait_until_ready(query, Need::Click).await?;
        let item = ready.item()?;
        check_fits(item, text)?;
        let is_in_table = item.ancestors().any(|up| up.role().is_collection());
        let may_edit = item.states().intersects(States::EDITABLE | States::FOCUSABLE);
        if !is_in_table || !may_edit || item.is(State::ReadOnly) {
            return Err(unsuitable(
                item,
                "the element is no field, and no cell that can be edited",
            ));
        }
        let (cell, old) = (ready.id, item.content());
        self.tap(&mut ready).await?;
        let (method, reading) = self.edit_cell(&mut ready, cell, text).await?;
        let Reading::Otherwise(ui) = &reading else {
            return self.conclude(cell, method, reading, "set to that value");
        };
        let actual = ui.item(cell)?.content();
        let is_restored = actual == old
            || matches!(
                self.edit_cell(&mut ready, cell, &old).await,
                Ok((_, Reading::AsWanted(_)))
            );
        self.cx.delivery().set(Delivered::All);
        Err(mismatch(text, &actual).with_app_text([restore_note(is_restored)]))
    }

    /// Opens the editor of the current cell, enters `text`, and reads the cell back.
    async fn edit_cell(
        &mut self,
        ready: &mut ReadyElement<'_>,
        cell: ElementId,
        text: &str,
    ) -> Result<(Method, Reading)> {
        ready.id = cell;
        let editor = self.open_editor(ready).await?;
        let old = ready.item()?.content();
        let method = match editor {
            None => {
                return Err(unsuitable(
                    ready.item()?,
                    "no editor was seen to open; if one has, type there and press Return",
                ));
            }
            Some(Editor::Field(field)) => {
                ready.id = field;
                let (method, actual) = self.replace_text(ready, text).await?;
                // An editor that stayed open would put its text in the cell at the next click.
                if actual.as_deref() == Some(text) {
                    self.close_editor(ready, field, "Return").await?;
                }
                self.close_editor(ready, field, "Escape").await?;
                method
            }
            Some(Editor::Unseen) => {
                self.type_over(ready, text).await?;
                self.read_again(ready).await?;
                if may_hold_focus(&ready.ui, ready.item()?) && ready.item()?.content() == old {
                    ready.key("Return").await?;
                }
                Method::Keyboard
            }
        };
        let shows_it = |_: &UiState, cell: Item<'_>| cell.name() == text || cell.content() == text;
        Ok((method, self.read_back(cell, Some(VALUE_TIMEOUT), shows_it).await?))
    }

    /// Presses `key` in the editor if that is open, which keeps the key from its dialog. A list of
    /// completions takes the first press for itself.
    async fn close_editor(
        &mut self,
        ready: &mut ReadyElement<'_>,
        editor: ElementId,
        key: &str,
    ) -> Result<()> {
        let is_closed = |ui: &UiState, it: Item<'_>| {
            it.is_hidden() || !ui.is_active(it) || !(it.has_focus() || ui.windows.has_popup())
        };
        let mut max_wait = Duration::ZERO;
        while let Reading::Otherwise(ui) = self.read_back(editor, Some(max_wait), is_closed).await?
        {
            ready.key(key).await?;
            if !ui.windows.has_popup() || !max_wait.is_zero() {
                return self.read_back(editor, Some(EDITOR_TIMEOUT), is_closed).await.map(drop);
            }
            max_wait = COMPLETION_TIMEOUT;
        }
        Ok(())
    }

    /// The editor of the ready cell: the one that a click has opened, or else the one that F2 opens.
    ///
    /// One that the tree lacks shows in the cell's pixels.
    async fn open_editor(&mut self, ready: &mut ReadyElement<'_>) -> Result<Option<Editor>> {
        self.read_again(ready).await?;
        if let Some(field) = field_over(&ready.ui, ready.item()?) {
            return Ok(Some(Editor::Field(field)));
        }
        let (screen, windows) = (self.run.screen(), ready.ui.windows.clone());
        let area = ready.item()?.visibility().rect().map(|it| it.relative_to(windows.origin()));
        let before = windows.capture(screen, area).await?;
        let earlier = ready.ui.clone();
        ready.key("F2").await?;
        let until = Instant::now() + EDITOR_TIMEOUT;
        loop {
            self.catch_up().await?;
            let has_changed = windows.capture(screen, area).await?.frame != before.frame;
            self.read_again(ready).await?;
            let (ui, cell) = (&ready.ui, ready.item()?);
            if let Some(field) = field_over(ui, cell).or_else(|| new_field(&earlier, ui, cell)) {
                return Ok(Some(Editor::Field(field)));
            }
            if has_changed && may_hold_focus(&ready.ui, ready.item()?) {
                return Ok(Some(Editor::Unseen));
            }
            if !self.watcher.sleep_until_changed(until).await {
                return Ok(None);
            }
        }
    }

    async fn read_again(&mut self, ready: &mut ReadyElement<'_>) -> Result<()> {
        match self.read_back(ready.id, Some(Duration::ZERO), |_, _| true).await? {
            Reading::AsWanted(ui) | Reading::Otherwise(ui) => ready.ui = ui,
            Reading::Gone => return Err(Error::stale("the cell has gone")),
        }
        Ok(())
    }
}
