//! One element as plain data, and its line in an outline.

use std::borrow::Cow;
use std::fmt::{self, Write};

use super::text::{self, Quoted};
use super::{ElementId, Item, Range, Role, State, States, Visibility};
use crate::{Point, Rect};

/// How many characters of a name or a value a line shows.
pub(super) const TEXT_LIMIT: usize = 120;
/// How many characters of a label or a description a line shows.
pub(super) const HINT_LIMIT: usize = 40;

/// An element as it was at one moment. `Display` prints its outline line, which is a selector.
///
/// ```no_run
/// # let app = glass::Launch::new("app").start().run()?;
/// for button in app.locator("button").elements().run()? {
///     if !button.is_enabled() {
///         println!("{} is disabled", button.name);
///     }
/// }
/// # Ok::<(), glass::Error>(())
/// ```
#[derive(Clone, Debug, PartialEq, schemars::JsonSchema)]
#[non_exhaustive]
#[schemars(rename = "SessionElement", transform = with_line)]
pub struct Element {
    /// The element's id, which holds for the whole session.
    pub id: ElementId,
    /// The kind of element.
    #[schemars(with = "String")]
    pub role: Role,
    /// The toolkit's own word for the role.
    pub native: String,
    /// The accessible name, which for a text is the text itself. Empty if it has none.
    pub name: String,
    /// The text that labels it, as the app states it or as the layout suggests.
    pub label: Option<String>,
    /// The description or tooltip. Empty if it has none.
    pub description: String,
    /// The element's text, choice or number; only the start of a long text, and never a password.
    pub value: Option<String>,
    /// The number and limits of a slider, spin button or progress bar.
    pub range: Option<Range>,
    /// The level of a heading or tree item, from 1.
    pub level: Option<u32>,
    /// The part that is in view, relative to the active window.
    pub bounds: Option<Rect>,
    #[schemars(skip)]
    value_is_cut: bool,
    /// Each state that holds, in a selector's words, such as `enabled`.
    #[schemars(with = "Vec<String>")]
    states: States,
    #[schemars(skip)]
    visibility: Visibility,
}

macro_rules! state_accessors {
    ($($(#[$doc:meta])* $method:ident => $state:ident,)*) => {
        impl Element {
            $($(#[$doc])* pub fn $method(&self) -> bool {
                self.is(State::$state)
            })*
        }
    };
}

state_accessors! {
    /// Whether it is showing: neither hidden nor scrolled out of view.
    is_visible => Visible,
    /// Whether it is scrolled out of view.
    is_offscreen => Offscreen,
    /// Whether neither it nor anything around it is disabled.
    is_enabled => Enabled,
    /// Whether it has the keyboard.
    is_focused => Focused,
    /// Whether it is checked, switched on or pressed.
    is_checked => Checked,
    /// Whether it is neither checked nor unchecked.
    is_mixed => Mixed,
    /// Whether it is selected.
    is_selected => Selected,
    /// Whether it is expanded.
    is_expanded => Expanded,
    /// Whether it can be expanded and is not.
    is_collapsed => Collapsed,
    /// Whether its text can be changed now.
    is_editable => Editable,
    /// Whether it holds a password.
    is_password => Password,
    /// Whether it has to be filled in.
    is_required => Required,
    /// Whether the app rejects its value.
    is_invalid => Invalid,
    /// Whether the app is still working on it.
    is_busy => Busy,
    /// Whether it blocks the app's other windows.
    is_modal => Modal,
}

impl Item<'_> {
    /// The item as an `Element`, with bounds relative to `origin`.
    pub(crate) fn element(self, origin: Point) -> Element {
        Element { label: self.label().map(Cow::into_owned), ..self.for_line(Some(origin)) }
    }

    /// The item's outline line, with bounds if there is an `origin`.
    pub(crate) fn line(self, origin: Option<Point>) -> String {
        self.for_line(origin).to_string()
    }

    pub(crate) fn is(self, state: State) -> bool {
        state.holds(self.role(), self.states(), self.visibility())
    }

    /// The item as an `Element` for printing. It has a label only if the line shows one.
    pub(super) fn for_line(self, origin: Option<Point>) -> Element {
        let (node, name) = (self.node(), self.name());
        let bounds = self.visibility().rect().zip(origin);
        Element {
            id: node.id,
            role: node.role,
            native: node.native.clone(),
            name: name.to_owned(),
            label: name.is_empty().then(|| self.label()).flatten().map(Cow::into_owned),
            description: text::trim(&node.description).to_owned(),
            value: self.value(),
            range: node.range.filter(|it| (it.value + it.step).is_finite() && it.min <= it.max),
            level: node.level,
            bounds: bounds.map(|(bounds, origin)| bounds.relative_to(origin)),
            value_is_cut: node.value_is_cut,
            states: self.states(),
            visibility: self.visibility(),
        }
    }
}

impl Element {
    pub(crate) fn is(&self, state: State) -> bool {
        state.holds(self.role, self.states, self.visibility)
    }

    /// The states that its line mentions.
    pub(super) fn notable_states(&self) -> impl Iterator<Item = State> {
        let all = State::ALL.into_iter().map(|(_, state)| state);
        all.filter(|state| state.is_notable(self.role) && self.is(*state))
    }

    /// The outline line without the id and whatever else changes from one run to the next.
    pub(super) fn lasting_line(mut self) -> String {
        self.states -= States::FOCUSED | States::BUSY;
        (self.bounds, self.visibility) = (None, Visibility::Unplaced);
        let mut line = String::new();
        let _ = self.write_body(&mut line);
        line
    }

    fn write_body(&self, out: &mut impl Write) -> fmt::Result {
        out.write_str(self.role.as_str())?;
        match text::cut(&self.name, TEXT_LIMIT, false) {
            Some(start) => write!(out, " ~{}", Quoted(&start))?,
            None if self.name.is_empty() => {}
            None => write!(out, " {}", Quoted(&self.name))?,
        }
        if let Some(bounds) = self.bounds {
            write!(out, " ({bounds})")?;
        }
        if self.name.is_empty() {
            // A tooltip says more about a bare button than the text that happens to be near it.
            let described = !self.description.is_empty();
            if let Some(label) = self.label.as_ref().filter(|_| !described || self.role.is_field())
            {
                write_property(out, "label", label, HINT_LIMIT, false)?;
            } else if described {
                write_property(out, "description", &self.description, HINT_LIMIT, false)?;
            }
        }
        if self.states.contains(States::DESKTOP) {
            if !self.name.is_empty() && !self.description.is_empty() {
                write_property(out, "description", &self.description, TEXT_LIMIT, false)?;
            }
            write_property(out, "native", &self.native, HINT_LIMIT, false)?;
        }
        if let Some(value) = self.value.as_ref().filter(|value| !value.is_empty())
            && (*value != self.name || self.states.contains(States::EDITABLE))
        {
            write_property(out, "value", value, TEXT_LIMIT, self.value_is_cut)?;
        }
        if let Some(level) = self.level {
            write!(out, " [level={level}]")?;
        }
        self.notable_states().try_for_each(|state| write!(out, " [{}]", state.as_str()))
    }
}

pub(super) fn write_property(
    out: &mut impl Write,
    key: &str,
    value: &str,
    limit: usize,
    goes_on: bool,
) -> fmt::Result {
    match text::cut(value, limit, goes_on) {
        Some(start) => write!(out, " [{key}*={}]", Quoted(&start)),
        None => write!(out, " [{key}={}]", Quoted(value)),
    }
}

impl fmt::Display for Element {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "#{} ", self.id.0)?;
        self.write_body(f)
    }
}

/// Adds the field that an element has only when it is serialized.
fn with_line(schema: &mut schemars::Schema) {
    let line = serde_json::json!({
        "type": "string", "description": "Its outline line, which is a selector.",
    });
    if let Some(serde_json::Value::Object(fields)) = schema.get_mut("properties") {
        fields.insert("line".to_owned(), line);
    }
    if let Some(serde_json::Value::Array(required)) = schema.get_mut("required") {
        required.push("line".into());
    }
}

/// Serializes the fields, the outline `line`, and in `states` the selector's word for each state
/// that holds.
impl serde::Serialize for Element {
    fn serialize<S: serde::Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        let states = State::ALL.into_iter().filter(|(_, state)| self.is(*state));
        serde_json::json!({
            "id": self.id,
            "role": self.role,
            "native": self.native,
            "name": self.name,
            "label": self.label,
            "description": self.description,
            "value": self.value,
            "range": self.range.map(|it| Range {
                min: it.min.max(f64::MIN),
                max: it.max.min(f64::MAX),
                ..it
            }),
            "level": self.level,
            "bounds": self.bounds,
            "states": states.map(|(word, _)| word).collect::<Vec<_>>(),
            "line": self.to_string(),
        })
        .serialize(serializer)
    }
}
