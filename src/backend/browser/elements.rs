//! The page in front as an accessibility tree.

use std::sync::Arc;
use std::time::Duration;

use async_trait::async_trait;
use serde_json::{Value, json};
use tokio::sync::watch;
use tokio::time::timeout;

use super::Browser;
use super::link::text;
use crate::a11y::Tree;
use crate::backend::web::{Dialogs, Navigation};
use crate::backend::{Accessibility, Landing, NativeAction, PressCheck};
use crate::runtime::lock;
use crate::{ElementId, ErrorCode, Point, Result};

impl Browser {
    /// The index of `element` among the open dialog's elements, if it is one.
    fn dialog_part(&self, element: ElementId) -> Option<usize> {
        self.state().dialog.as_ref()?.elements.iter().position(|id| *id == element)
    }

    /// Calls a method of the script that takes only an element.
    pub(super) async fn ask_about(&self, element: ElementId, method: &str) -> Result<Value> {
        let (place, own) = self.locate(element)?;
        self.run(&place.world, json!([method, own])).await
    }

    async fn perform_in_dialog(&self, part: usize, action: NativeAction) -> Result<bool> {
        match (part, action) {
            (1, NativeAction::SetText(reply)) => self.edit_reply(|text| *text = reply),
            (1, NativeAction::Focus) => {}
            (2 | 3, NativeAction::Press) => self.answer_dialog(part == 2, None).await?,
            _ => return Ok(false),
        }
        Ok(true)
    }
}

#[async_trait]
impl Accessibility for Browser {
    fn changes(&self) -> watch::Receiver<()> {
        self.changed.subscribe()
    }

    async fn tree(&self, max_wait: Duration) -> Result<Arc<Tree>> {
        timeout(max_wait, self.read_tree()).await.map_err(|_| self.not_responding())?
    }

    fn invalidate(&self, _: Option<ElementId>) {}

    async fn text(&self, element: ElementId) -> Result<String> {
        if self.dialog_part(element).is_some() {
            return Ok(self.state().dialog.as_ref().map(|it| it.reply.clone()).unwrap_or_default());
        }
        Ok(text(&self.ask_about(element, "textOf").await?).to_owned())
    }

    async fn perform(&self, element: ElementId, action: NativeAction) -> Result<bool> {
        if let Some(part) = self.dialog_part(element) {
            return self.perform_in_dialog(part, action).await;
        }
        self.state().check_unblocked()?;
        let (place, own) = match self.locate(element) {
            Err(error) if error.code() == ErrorCode::Unsupported => return Ok(false),
            found => found?,
        };
        let (name, value) = match action {
            NativeAction::Press => ("press", Value::Null),
            NativeAction::Focus => ("focus", Value::Null),
            NativeAction::ScrollIntoView => ("scroll", Value::Null),
            NativeAction::ScrollTo(share) => ("seek", share.into()),
            NativeAction::Select => ("select", Value::Null),
            NativeAction::SetText(text) => ("set", text.into()),
            NativeAction::SetNumber(number) => ("set", number.to_string().into()),
            NativeAction::ScrollBy(_)
            | NativeAction::SelectText
            | NativeAction::ShowMenu(_)
            | NativeAction::ToggleExpanded => {
                return Ok(false);
            }
        };
        match self.run(&place.world, json!(["perform", own, name, value])).await {
            Err(_) if self.state().dialog.is_some() => Ok(true),
            done => Ok(done? == true),
        }
    }

    async fn has_focus(&self, element: ElementId) -> Result<bool> {
        Ok(self.ask_about(element, "hasFocus").await? == true)
    }

    async fn cover(&self, element: ElementId, point: Point) -> Result<Option<String>> {
        let mut next = Some(element).filter(|id| self.locate(*id).is_ok());
        while let Some(element) = next {
            let (place, own) = self.locate(element)?;
            let (x, y) = place.transform.undo(point);
            if let Value::String(cover) =
                self.run(&place.world, json!(["coverOf", own, x, y])).await?
            {
                return Ok(Some(cover));
            }
            next = place.owner;
        }
        Ok(None)
    }

    fn focuses_fields(&self) -> bool {
        true
    }

    fn press_check(&self) -> Option<&dyn PressCheck> {
        Some(self)
    }
}

#[async_trait]
impl PressCheck for Browser {
    /// A press is checked only in its element's own frame, so another frame could take it.
    fn withholds_every_miss(&self) -> bool {
        self.state().dialog.is_none() && !lock(&self.mirror.latest).has_frames
    }

    async fn expect_press(&self, element: ElementId) -> Result<()> {
        self.ask_about(element, "expectPress").await.map(drop)
    }

    async fn landing(&self, element: ElementId) -> Result<Landing> {
        let landing = self.ask_about(element, "takeLanding").await?;
        Ok(serde_json::from_value(landing).unwrap_or(Landing::Unseen))
    }
}
