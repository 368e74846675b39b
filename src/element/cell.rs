//! Filling a cell of a table, list or tree, through the editor that it opens.

use std::time::Duration;

use super::action::{ReadyElement, unsuitable};
use super::aim::Need;
use super::fill::{VALUE_TIMEOUT, check_fits, mismatch};
use super::focus::{focused, is_typed_in};
use super::query::Query;
use super::read_back::Reading;
use super::replace::restore_note;
use super::{ElementAction, ElementOutcome, UiState};
use crate::a11y::{Item, State, States};
use crate::{Delivered, ElementId, Error, Method, Result};

/// How long a cell gets to open its editor.
const EDITOR_TIMEOUT: Duration = Duration::from_millis(500);

/// An open editor.
#[derive(Clone, Copy)]
enum Editor {
    Field(ElementId),
    /// One that the tree lacks. It shows in that the cell's table has lost the focus to nothing.
    Unseen,
}

/// The editor that is open over `cell`, whose table had the focus a moment ago if `was_focused`.
fn open_editor(ui: &UiState, cell: Item<'_>, was_focused: bool) -> Option<Editor> {
    let holder = focused(ui);
    if let Some(field) = holder.filter(|it| is_typed_in(*it) && !it.role().is_item()) {
        let places = field.visibility().rect().zip(cell.visibility().rect());
        return places.and_then(|(a, b)| a.intersection(b)).map(|_| Editor::Field(field.id()));
    }
    let has_passed_on = was_focused && !is_table_focused(cell) && ui.is_active(cell);
    (has_passed_on && holder.is_none_or(|it| it.id() == cell.id())).then_some(Editor::Unseen)
}

fn is_table_focused(cell: Item<'_>) -> bool {
    cell.ancestors().any(|up| up.role().is_collection() && up.is(State::Focused))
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
        let mut editor = self.await_editor(ready, false, Duration::ZERO).await?;
        if editor.is_none() {
            let was_focused = is_table_focused(ready.item()?);
            ready.key("F2").await?;
            editor = self.await_editor(ready, was_focused, EDITOR_TIMEOUT).await?;
        }
        let (method, is_open) = match editor {
            None => {
                return Err(unsuitable(ready.item()?, "neither a click nor F2 opens an editor"));
            }
            Some(Editor::Field(field)) => {
                ready.id = field;
                let (method, actual) = self.replace_text(ready, text).await?;
                (method, actual.is_some() && ready.item()?.has_focus())
            }
            Some(Editor::Unseen) => {
                self.type_over(ready, text).await?;
                (Method::Keyboard, self.await_editor(ready, true, Duration::ZERO).await?.is_some())
            }
        };
        // An open editor keeps this key from its dialog.
        if is_open {
            ready.key("Return").await?;
        }
        let shows_it = |_: &UiState, cell: Item<'_>| cell.name() == text || cell.content() == text;
        Ok((method, self.read_back(cell, Some(VALUE_TIMEOUT), shows_it).await?))
    }

    /// Waits for the editor of the ready cell, and returns it.
    async fn await_editor(
        &mut self,
        ready: &mut ReadyElement<'_>,
        was_focused: bool,
        max_wait: Duration,
    ) -> Result<Option<Editor>> {
        let is_open = |ui: &UiState, cell: Item<'_>| open_editor(ui, cell, was_focused).is_some();
        match self.read_back(ready.id, Some(max_wait), is_open).await? {
            Reading::AsWanted(ui) | Reading::Otherwise(ui) => ready.ui = ui,
            Reading::Gone => return Err(Error::stale("the cell has gone")),
        }
        Ok(open_editor(&ready.ui, ready.item()?, was_focused))
    }
}
