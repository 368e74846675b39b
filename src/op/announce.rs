//! Telling a session's listeners of an action that has ended.

use std::any::Any;

use serde_json::Value;

use super::element::Acted;
use super::execute::arguments_of;
use super::{Context, Operation};
use crate::record::Content;
use crate::text::shorten;
use crate::{Action, Error, Outcome, Result};

const MAX_TEXT: usize = 2000;

/// The event for an action that is under way.
///
/// If it is dropped before `make`, the call is announced as cancelled.
pub(super) struct Announcement<'a, O: Operation> {
    op: Option<&'a O>,
    cx: &'a Context<'a>,
}

impl<'a, O: Operation> Announcement<'a, O> {
    pub(super) fn of(op: &'a O, cx: &'a Context<'a>) -> Self {
        Self { op: op.actuates().then_some(op), cx }
    }

    pub(super) fn make(&mut self, result: &Result<O::Output>) {
        let announcer = &self.cx.session.announcer;
        let Some(op) = self.op.take().filter(|_| announcer.has_listeners()) else { return };
        let mut arguments = arguments_of(op);
        let redacted = (op.content())
            .is_some_and(|content| self.cx.is_secret() || matches!(content, Content::Secret));
        arguments.retain(|name, value| {
            if let Value::String(text) = value {
                *text = shorten(text, MAX_TEXT);
            }
            !(redacted && O::CONTENT_ARGUMENTS.contains(&name.as_str()))
        });
        let output = result.as_ref().ok().map(|output| output as &dyn Any);
        let outcome = output.and_then(|output| {
            output
                .downcast_ref::<Outcome>()
                .or_else(|| Some(&output.downcast_ref::<Acted>()?.outcome))
        });
        announcer.announce(Action {
            action: O::NAME,
            arguments,
            redacted,
            elapsed_ms: self.cx.elapsed_ms(),
            error: result.as_ref().err().cloned(),
            element: (outcome.and_then(|outcome| outcome.element.clone()))
                .or_else(|| self.cx.call_recorder.element_under_pointer()),
            method: outcome.and_then(|outcome| outcome.method),
            changes: outcome.and_then(|outcome| outcome.changes.clone()),
        });
    }
}

impl<O: Operation> Drop for Announcement<'_, O> {
    fn drop(&mut self) {
        if self.op.is_some() {
            let cancelled = Error::cancelled("the call was cancelled");
            self.make(&Err(cancelled.with_delivered(self.cx.delivery.get())));
        }
    }
}
