//! Follows one call, for the history and the trace.

use std::sync::{Arc, Mutex};
use std::time::Duration;

use serde_json::{Map, Value};
use tokio::time::Instant;

use super::Content;
use super::history::{RecordedCall, points_of};
use super::recorded_state::{RecordedState, Source};
use super::recorder::{Recorder, Reel};
use super::scrub::Way;
use super::trace::{Ending, Opening};
use crate::input::{Delivery, Keysym, keys};
use crate::op::{Kind, Operation, Options};
use crate::runtime::{self, lock};
use crate::session::{AppRun, Before, SessionState};
use crate::text::cut;
use crate::{Delivered, ElementId, Error, ErrorCode, Observe, Selector};

/// One that is dropped while its step is open says that the call was cancelled.
pub(crate) struct CallRecorder {
    session: Arc<SessionState>,
    delivery: Delivery,
    step: Mutex<Option<Step>>,
}

struct Step {
    name: &'static str,
    kind: Kind,
    args: Map<String, Value>,
    target: Option<Selector>,
    content: Option<Content>,
    /// The argument that holds `content`.
    content_argument: Option<&'static str>,
    options: Options,
    began: Instant,
    /// The trace that it is in, and its number there.
    traced: Option<(Reel, u64)>,
    before: Option<RecordedState>,
    /// The element at each point that the arguments name.
    under: Vec<Option<ElementId>>,
    /// Whether it has got as far as its input.
    has_begun: bool,
}

impl CallRecorder {
    pub(crate) fn new(session: &Arc<SessionState>, delivery: &Delivery) -> Self {
        Self { session: session.clone(), delivery: delivery.clone(), step: Mutex::default() }
    }

    /// To be called once `op` is known to be valid. Reads and batches are no steps.
    pub(crate) async fn open<O: Operation>(&self, op: &O, options: Options) {
        if !(op.actuates() || O::KIND == Kind::Wait) {
            return;
        }
        let mut args = match serde_json::to_value(op) {
            Ok(Value::Object(args)) => args,
            _ => Map::new(),
        };
        args.retain(|_, value| {
            !value.is_null() && value.as_array().is_none_or(|it| !it.is_empty())
        });
        let content = op.content();
        let content_argument = O::CONTENT_ARGUMENTS.first().copied().filter(|_| content.is_some());
        let mut traced = None;
        if let Some(reel) = self.session.recorder.running_reel() {
            let mut args = args.clone();
            args.retain(|name, _| content.is_none() || !O::CONTENT_ARGUMENTS.contains(&&**name));
            let opening = Opening { action: O::NAME, kind: O::KIND, title: op.describe(), args };
            let number = reel.with(&self.session, |buffer| buffer.open(opening)).await;
            traced = number.ok().map(|number| (reel, number));
        }
        *lock(&self.step) = Some(Step {
            name: O::NAME,
            kind: O::KIND,
            args,
            target: op.target().and_then(|target| target.parse().ok()),
            content,
            content_argument,
            options,
            began: Instant::now(),
            traced,
            before: None,
            under: Vec::new(),
            has_begun: false,
        });
        // This is the last chance to see what the step before has led to.
        if O::KIND == Kind::Lifecycle
            && let Ok(run) = self.session.app_run()
            && lock(&self.session.recorder.history).has_open_step()
        {
            self.before(&run, None).await;
        }
    }

    /// To be called just before the input, with what the action has `seen` for its own report.
    pub(crate) async fn before(&self, run: &AppRun, seen: Option<&Before>) {
        let Some((traced, target, points)) = lock(&self.step).as_ref().map(|step| {
            (step.traced.clone(), step.target.clone(), points_of(step.name, &step.args))
        }) else {
            return;
        };
        let has_read_tree = target.as_ref().is_some_and(|target| target.engine().is_none());
        let moment = match seen {
            Some(seen) if seen.has_tree() || !has_read_tree => {
                RecordedState::of(&self.session, run, seen.clone())
            }
            _ if has_read_tree => {
                RecordedState::take(&self.session, Source::Latest, traced.is_some()).await
            }
            _ => Recorder::look(&self.session, traced.is_some()).await,
        };
        let mut under = Vec::new();
        if let Some(ui) = &moment.ui {
            for point in points {
                under.push(run.element_under(ui, point).await);
            }
        }
        if let Some((reel, number)) = traced {
            let aimed_at = moment.ui.as_ref().and_then(|ui| match &target {
                Some(target) => ui.one(target).ok()?.map(|item| item.id()),
                None => *under.first()?,
            });
            let moment = moment.clone();
            let _ = reel
                .with(&self.session, move |buffer| buffer.before(number, &moment, aimed_at))
                .await;
        }
        if let Some(step) = lock(&self.step).as_mut() {
            (step.before, step.under) = (Some(RecordedState { capture: None, ..moment }), under);
            if !std::mem::replace(&mut step.has_begun, true) {
                lock(&self.session.recorder.overlap).begin();
            }
        }
    }

    /// `result` is whether a wait matched, and true for any other success.
    pub(crate) async fn close(
        &self,
        result: Result<bool, &Error>,
        last_seen: Vec<String>,
        is_secret: bool,
    ) {
        let Some(mut step) = lock(&self.step).take() else { return };
        let took = step.began.elapsed();
        let needs_sight = step.name == "wait_for_element"
            || (step.name == "expect" && step.args.contains_key("ignore"))
            || step.target.as_ref().is_some_and(Selector::names_an_id);
        if step.kind == Kind::Wait && needs_sight {
            step.before = Some(RecordedState::take(&self.session, Source::Latest, false).await);
        }
        let ending = Ending { last_seen, ..self.conclude(&mut step, result, is_secret, took) };
        let Some((reel, number)) = step.traced else { return };
        let is_reported = step.options.observe != Observe::None || step.kind == Kind::Wait;
        let (session, is_ok) = (self.session.clone(), matches!(result, Ok(true)));
        // It is a task, so that a call that is cancelled now still leaves a whole step.
        let finish = async move {
            let after = match (is_ok, reel.is_eager) {
                (true, false) if step.kind != Kind::Wait => None,
                (true, false) if step.target.is_some() => {
                    Some(RecordedState::take(&session, Source::Latest, true).await)
                }
                (true, true) if !is_reported => {
                    Some(Recorder::look_when_calm(&session, true).await)
                }
                _ => Some(Recorder::look(&session, true).await),
            };
            reel.with(&session, move |buffer| buffer.close(number, ending, after.as_ref())).await
        };
        if let Ok(runtime) = runtime::handle() {
            let _ = runtime.spawn(finish).await;
        }
    }

    /// Hands the step to the history, and gives what the trace is to know of its end.
    fn conclude(
        &self,
        step: &mut Step,
        result: Result<bool, &Error>,
        is_secret: bool,
        took: Duration,
    ) -> Ending {
        let recorder = &self.session.recorder;
        let was_sent = result.is_ok() || self.delivery.get() != Delivered::None;
        let text = step.content_argument.and_then(|name| step.args.get(name)?.as_str());
        let text = text.map(|text| characters(step.name, text)).unwrap_or_default();
        let is_secret = (is_secret || matches!(step.content, Some(Content::Secret)))
            && !text.chars().all(char::is_control);
        let mut scrubber = lock(&recorder.scrubber);
        match step.name {
            _ if step.kind == Kind::Wait || !was_sent => {}
            "type" | "key" if is_secret => scrubber.learn_secret(&text, true),
            "key" if is_backspace(&step.args) => scrubber.erase_key(),
            "set_value" if is_secret => scrubber.learn_secret(&text, false),
            _ => {
                scrubber.end_secret();
                // A field that refuses a value is quoted only if it shows its text in the clear.
                let is_echo = |error: &Error| {
                    error.code() == ErrorCode::InvalidInput && !error.app_text().is_empty()
                };
                let way = match step.name {
                    "type" | "key" => Way::Keys,
                    "set_value" if result.map_or_else(is_echo, |_| true) => Way::ReadBack,
                    "navigate" => Way::Argument,
                    "web" if step.args.get("op").is_some_and(|op| op != "accept") => Way::Argument,
                    _ => Way::Whole,
                };
                scrubber.learn_text(if is_secret { "" } else { cut(&text, 1 << 16) }, way);
            }
        }
        drop(scrubber);
        let call = RecordedCall {
            name: step.name,
            kind: step.kind,
            args: std::mem::take(&mut step.args),
            secret_argument: step.content_argument.filter(|_| is_secret),
            timeout: step.options.timeout,
            took,
            moment: step.before.take(),
            under: std::mem::take(&mut step.under),
            succeeded: matches!(result, Ok(true)),
            was_sent,
        };
        let mut history = lock(&recorder.history);
        let pasted = history.take_pasted_password(&call);
        let due = lock(&recorder.overlap).end(call, step.has_begun);
        due.into_iter().for_each(|call| history.record(call, &self.session.logs));
        drop(history);
        pasted.inspect(|password| lock(&recorder.scrubber).learn_secret(password, false));
        let content = step.content.take().map(|it| if is_secret { Content::Secret } else { it });
        Ending {
            result: result.map_err(Error::clone),
            last_seen: Vec::new(),
            content,
            characters: was_sent.then_some(text),
            took,
            path: self.delivery.path(),
        }
    }
}

fn is_backspace(args: &Map<String, Value>) -> bool {
    let chords = args.get("chord").and_then(Value::as_str).map(keys::parse);
    chords.is_some_and(|chords| chords.ok() == Some(vec![keys::Chord::plain(Keysym::BackSpace)]))
}

/// What an operation's content would put in a field, with a newline for any other key.
fn characters(operation: &str, content: &str) -> String {
    let character = |chord: keys::Chord| chord.symbol.key_char().filter(|_| chord.is_text());
    match operation {
        "key" => keys::parse(content)
            .into_iter()
            .flatten()
            .map(|it| character(it).unwrap_or('\n'))
            .collect(),
        _ => content.to_owned(),
    }
}

impl Drop for CallRecorder {
    fn drop(&mut self) {
        let Some(mut step) = lock(&self.step).take() else { return };
        let cancelled =
            Error::cancelled("the call was cancelled").with_delivered(self.delivery.get());
        let took = step.began.elapsed();
        let ending = self.conclude(&mut step, Err(&cancelled), true, took);
        if let Some((reel, number)) = step.traced {
            let session = self.session.clone();
            runtime::detach(async move {
                let _ = reel.with(&session, move |buffer| buffer.close(number, ending, None)).await;
            });
        }
    }
}
