//! What the languages have in common: how values nest, and how a command becomes a method call.

use std::time::Duration;

use crate::Selector;
use crate::record::script::{Argument, Arguments, Command, Method, Slot};
use crate::runtime::millis;

/// How a language spells values. Where it says nothing, it spells them as JSON does.
pub(super) struct Syntax {
    pub text: fn(&str) -> String,
    /// The name of an object's field.
    pub key: fn(&str) -> String,
    /// The value of the environment variable with this name.
    pub variable: fn(&str) -> String,
    /// What stands inside an object's braces, on each side.
    pub padding: &'static str,
    /// The values that the language has a way of its own for.
    pub special: fn(&Argument) -> Option<String>,
}

impl Syntax {
    pub(super) fn value(&self, value: &Argument) -> String {
        (self.special)(value).unwrap_or_else(|| match value {
            Argument::Text(text) | Argument::Choice { name: text, .. } => (self.text)(text),
            Argument::Number(number) => number.to_string(),
            Argument::Bool(it) => it.to_string(),
            Argument::Flag => self.value(&Argument::Bool(true)),
            Argument::Duration(time) => millis(*time).to_string(),
            Argument::Locator(selector) => (self.text)(&selector.to_string()),
            Argument::File { path, .. } => (self.text)(&path.to_string_lossy()),
            Argument::Variable(name) => (self.variable)(name),
            Argument::List(items) | Argument::Each(items) | Argument::Tuple(items) => {
                format!("[{}]", self.list(items))
            }
            Argument::Object(fields) => self.object(fields),
        })
    }

    /// The items with commas between them.
    pub(super) fn list(&self, items: &[Argument]) -> String {
        items.iter().map(|item| self.value(item)).collect::<Vec<_>>().join(", ")
    }

    pub(super) fn object(&self, fields: &Arguments) -> String {
        let fields =
            fields.iter().map(|(name, it)| format!("{}: {}", (self.key)(name), self.value(it)));
        format!("{{{0}{1}{0}}}", self.padding, fields.collect::<Vec<_>>().join(", "))
    }

    /// The locator for `target`, or with none the session.
    pub(super) fn subject(&self, target: Option<&Selector>) -> String {
        target.map_or("app".into(), |it| format!("app.locator({})", (self.text)(&it.to_string())))
    }

    /// A command as the argument of a client's `batch`.
    pub(super) fn batch(&self, command: &Command) -> String {
        let mut step = command.arguments.on_the_wire(command.target.as_ref());
        step.insert(0, ("action".to_owned(), command.tool.into()));
        format!("[{}]", self.object(&step))
    }
}

/// A time in seconds, with no fraction if it has none.
pub(super) fn seconds(time: Duration) -> String {
    (millis(time) as f64 / 1000.0).to_string()
}

/// A command as a call of a method.
pub(super) struct MethodCall {
    /// The locator or session, in the language at hand, and the web handle if it is that one's.
    pub receiver: String,
    pub name: &'static str,
    pub values: Vec<Argument>,
    pub options: Arguments,
}

impl MethodCall {
    /// The call in a language that gets the web handle with `web`, and has the `slots` that this
    /// picks. `None` if the tool has to be called by name.
    pub(super) fn of(
        command: &Command,
        syntax: &Syntax,
        web: &str,
        slots: fn(Method) -> Option<&'static [Slot]>,
    ) -> Option<Self> {
        let (method, mut options) = (command.method?, command.arguments.clone());
        options.take("op");
        let fill = |slot: &Slot| match *slot {
            Slot::One(name) => options.take(name),
            Slot::Pair(x, y) => Some(Argument::Tuple(vec![options.take(x)?, options.take(y)?])),
            Slot::Implied(name) => options.take(name).and(None),
        };
        let values = slots(method)?.iter().filter_map(fill).collect();
        let receiver = if method.is_web {
            options.set("element", command.target.clone().map(Argument::Locator));
            format!("app.{web}")
        } else {
            syntax.subject(command.target.as_ref())
        };
        (method.takes_options || options.is_empty()).then_some(Self {
            receiver,
            name: method.name,
            values,
            options,
        })
    }
}

/// The arguments of `start` but `run`, as the options of a binding's launch.
pub(super) fn launch_options(launch: &Arguments) -> Arguments {
    let options = launch.iter().flat_map(|(name, value)| match (name.as_str(), value) {
        ("run", _) => Vec::new(),
        ("window_hint", Argument::Object(hint)) => {
            hint.iter().map(|(key, it)| (format!("window_{key}"), it.clone())).collect()
        }
        ("timeout_ms", Argument::Number(ms)) => {
            let timeout = Duration::from_millis(ms.as_u64().unwrap_or_default());
            vec![("timeout".to_owned(), Argument::Duration(timeout))]
        }
        _ => vec![(name.clone(), value.clone())],
    });
    options.collect()
}
