//! Puts a call in words that still hold in the app's next run: no ids, and few coordinates.

use std::time::Duration;

use serde_json::{Map, Value, json};

use super::facts::Check;
use super::{Action, Entry, Line, RecordedCall, bytes_of, object};
use crate::a11y::{Item, State};
use crate::element::UiState;
use crate::record::scrub::Fingerprint;
use crate::{ElementId, Point, Role, Selector};

const USUAL_TIMEOUT: Duration = Duration::from_secs(5);
const MAX_ARGUMENT_BYTES: usize = 512 << 10;
const POINTS: [(&str, &str); 3] = [("x", "y"), ("x1", "y1"), ("x2", "y2")];

/// The pixels of the window that a pointer action names.
pub(in crate::record) fn points_of(tool: &str, args: &Map<String, Value>) -> Vec<Point> {
    if !matches!(tool, "click" | "move" | "drag" | "scroll") {
        return Vec::new();
    }
    let scale = args.get("scale").and_then(Value::as_f64).unwrap_or(1.0);
    let pixel = |name: &str| Some((args.get(name)?.as_f64()? / scale).round() as i32);
    POINTS.iter().filter_map(|(x, y)| Some(Point::new(pixel(x)?, pixel(y)?))).collect()
}

impl RecordedCall {
    pub(super) fn ui_state(&self) -> Option<&UiState> {
        self.moment.as_ref()?.ui.as_ref()
    }

    pub(super) fn text(&self, argument: &str) -> Option<&str> {
        self.args.get(argument)?.as_str()
    }

    /// Its `target` or `id`, as given.
    pub(super) fn subject(&self) -> Option<Selector> {
        let by_id = || Some(ElementId(self.args.get("id")?.as_u64()?).into());
        match self.name {
            "select_window" | "window" => None,
            _ => self.text("target").and_then(|target| target.parse().ok()).or_else(by_id),
        }
    }

    pub(super) fn element(&self) -> Option<Item<'_>> {
        self.ui_state()?.one(&self.subject()?).ok()?
    }

    /// The caller's own selector, unless that names an id.
    fn lasting(&self, selector: Selector) -> Option<Selector> {
        if !selector.names_an_id() {
            return Some(selector);
        }
        let ui = self.ui_state()?;
        ui.lasting_selector(ui.one(&selector).ok()??.id())
    }

    /// The call itself, with a lasting target. `None` if there is none to be had.
    pub(super) fn action(&self) -> Option<Action> {
        let mut args = Map::new();
        if let Some(subject) = self.subject() {
            args.insert("target".into(), json!(self.lasting(subject)?));
        }
        let is_dropped =
            |name: &str| ["target", "id", "expected_revision", "scale", "onto"].contains(&name);
        let kept = self.args.iter().filter(|(name, value)| !is_dropped(name) && **value != false);
        args.extend(kept.map(|(name, value)| (name.clone(), value.clone())));
        let names = POINTS.iter().filter(|(x, _)| self.args.contains_key(*x));
        for ((x, y), point) in names.zip(points_of(self.name, &self.args)) {
            args.extend([((*x).to_owned(), json!(point.x)), ((*y).to_owned(), json!(point.y))]);
        }
        if self.text("op") == Some("drag_to") {
            let onto = self.text("onto").or(self.text("value"))?.parse().ok()?;
            args.insert("value".into(), json!(self.lasting(onto)?));
        }
        if let Some(timeout) = self.timeout.filter(|timeout| *timeout > USUAL_TIMEOUT) {
            args.insert("timeout_ms".into(), json!(crate::runtime::millis(timeout)));
        }
        let secret = self.secret_argument.and_then(|name| {
            let text = args.shift_remove(name)?;
            Some((name, Fingerprint::of(text.as_str()?)))
        });
        Some(Action { tool: self.name, args, secret })
    }

    /// The selector of the element at one of its points, if it does not matter where in that
    /// element the pointer is.
    fn selector_at(&self, index: usize) -> Option<Selector> {
        let ui = self.ui_state()?;
        let item = ui.view.get((*self.under.get(index)?)?)?;
        let (role, is_named) = (item.role(), !item.name().is_empty());
        let is_one_spot = match role {
            Role::Slider | Role::ScrollBar | Role::SpinButton | Role::Generic => false,
            // The pointer places the caret.
            _ if role.accepts_text() => item.value().is_none_or(|text| text.is_empty()),
            _ => {
                role.is_interactive()
                    || (is_named && (role.draws_its_name() || item.is_interactive()))
            }
        };
        ui.lasting_selector(item.id()).filter(|_| is_one_spot && !item.is_disabled())
    }

    fn is_plain(&self) -> bool {
        !self.args.contains_key("modifiers") && self.text("button").is_none_or(|it| it == "left")
    }

    /// Pointing at a window brings it to the front, and needs no id.
    fn window_switch(&self) -> Option<Action> {
        let (ui, id) = (self.ui_state()?, self.args.get("id")?.as_u64()?);
        let window = ui.windows().find(|root| root.surface().is_some_and(|it| it.0 == id))?;
        let target = ui.lasting_selector(window.id())?;
        Some(Action::new("act", json!({ "target": target, "op": "hover" })))
    }
}

/// No lines for a call that a test can do without.
pub(super) fn entry(call: &RecordedCall) -> Entry {
    let mut entry = Entry::default();
    let actions = match (call.name, call.text("op")) {
        ("act", Some("highlight")) | ("window", Some("geometry")) => Some(Vec::new()),
        ("select_window", _) | ("window", Some("focus")) if call.args.contains_key("id") => {
            call.window_switch().map(|switch| vec![switch])
        }
        ("window", Some("focus")) => Some(Vec::new()),
        ("window", _) if call.args.contains_key("id") => {
            call.window_switch().zip(call.action()).map(Into::<[_; 2]>::into).map(Vec::from)
        }
        _ => call.action().map(|action| vec![by_element(call, action)]),
    };
    match call.name {
        "click" if call.is_plain() => entry.clicked = call.under.first().copied().flatten(),
        "click_element" if call.is_plain() => {
            let field = call.element().filter(|item| item.role().is_field());
            entry.clicked = field.map(Item::id);
        }
        "set_value" => entry.verified = call.element().map(Item::id),
        "move" => entry.is_idle = true,
        _ => {}
    }
    entry.bytes = actions.iter().flatten().map(|action| bytes_of(&action.args)).sum();
    entry.lines = match actions {
        Some(_) if entry.bytes > MAX_ARGUMENT_BYTES => {
            entry.bytes = 0;
            vec![Line::Note(format!("Left out: a {} of too long a text.", call.name))]
        }
        Some(actions) => actions.into_iter().map(Line::Action).collect(),
        None => vec![Line::Note(format!("Left out: a {} of what only an id names.", call.name))],
    };
    entry
}

/// A pointer action at coordinates as one on the element there, where that does the same.
fn by_element(call: &RecordedCall, mut action: Action) -> Action {
    let Some(target) = call.selector_at(0) else { return action };
    match action.tool {
        "click" => {
            action.args.retain(|name, _| name != "x" && name != "y");
            action.args.shift_insert(0, "target".into(), json!(target));
            Action { tool: "click_element", ..action }
        }
        "move" if call.is_plain() => Action::new("act", json!({ "target": target, "op": "hover" })),
        "drag" if call.is_plain() => match call.selector_at(1).filter(|onto| *onto != target) {
            Some(onto) => {
                Action::new("act", json!({ "target": target, "op": "drag_to", "value": onto }))
            }
            None => action,
        },
        _ => action,
    }
}

/// A click that has opened or closed a row was on its arrow, which a click on the row would miss.
pub(super) fn expander(id: ElementId, old: &UiState, new: &UiState) -> Option<Line> {
    let (was, now) = (old.view.get(id)?, new.view.get(id)?);
    if !now.role().is_item() || was.is(State::Expanded) == now.is(State::Expanded) {
        return None;
    }
    let op = if now.is(State::Expanded) { "expand" } else { "collapse" };
    let target = old.lasting_selector(id)?;
    Some(Line::Action(Action::new("act", json!({ "target": target, "op": op }))))
}

/// A wait that matched, or an expectation that held, as an expectation.
pub(super) fn wait(call: &RecordedCall) -> Option<Check> {
    let args = match call.name {
        "wait_for_log" => match call.text("regex") {
            Some(regex) => json!({ "expect": "log_matches", "expected": regex }),
            None => json!({ "expect": "log", "expected": call.text("contains")? }),
        },
        "wait_for_element" => return element_wait(call),
        // A baseline lies beside the file that made it.
        "expect" if !call.args.contains_key("name") => {
            let mut args = call.action()?.args;
            args.retain(|name, _| name != "cursor" && name != "timeout_ms");
            for it in args.get_mut("ignore").and_then(Value::as_array_mut).into_iter().flatten() {
                let by_id = || Some(ElementId(it.as_u64()?).into());
                let selector = it.as_str().and_then(|it| it.parse().ok()).or_else(by_id)?;
                *it = json!(call.lasting(selector)?);
            }
            let is_since_cursor = call.args.contains_key("cursor") && args.contains_key("not");
            (!is_since_cursor).then_some(Value::Object(args))?
        }
        _ => return None,
    };
    Some(Check { args: object(args), element: None })
}

fn element_wait(call: &RecordedCall) -> Option<Check> {
    let target = call.lasting(call.subject()?)?;
    let (claim, not) = match call.text("condition")? {
        _ if call.args.contains_key("value_contains") => return None,
        "disappears" | "hidden" if call.ui_state()?.find(&target).ok()?.ids.is_empty() => {
            ("hidden", None)
        }
        // A wait takes any of several matches, and an expectation needs one.
        _ if !call.element()?.is(State::Visible) => return None,
        "appears" | "visible" => ("visible", None),
        "unchecked" => ("checked", Some(true)),
        same @ ("enabled" | "disabled" | "checked" | "focused") => (same, None),
        _ => return None,
    };
    let args = object(json!({ "expect": claim, "target": target, "not": not }));
    Some(Check { args, element: None })
}
