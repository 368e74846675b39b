//! Calls that end while another caller's action is under way.

use super::history::RecordedCall;
use crate::record::Kind;

const MAX_HELD: usize = 100;

/// Puts overlapping calls in order. An action is recorded when it ends, which may be after a wait
/// has seen its effect.
#[derive(Default)]
pub(super) struct Overlap {
    begun: u64,
    under_way: usize,
    held: Vec<RecordedCall>,
}

impl Overlap {
    /// Notes that an action is about to send its input.
    pub(super) fn begin(&mut self) {
        self.begun += 1;
        self.under_way += 1;
    }

    /// What to record now that a call has ended, in order. A wait goes after the actions that
    /// were under way, since it may hold only because of them.
    pub(super) fn end(&mut self, call: RecordedCall, had_begun: bool) -> Vec<RecordedCall> {
        self.under_way -= usize::from(had_begun);
        if self.under_way == 0 {
            return [call].into_iter().chain(self.held.drain(..)).collect();
        }
        if call.kind == Kind::Wait && self.held.len() < MAX_HELD {
            self.held.push(call);
            return Vec::new();
        }
        vec![call]
    }

    /// A mark of this instant, or `None` during an action. Two equal marks had no input between
    /// them.
    pub(super) fn idle_mark(&self) -> Option<u64> {
        (self.under_way == 0).then_some(self.begun)
    }
}
