//! An action as a line of a test.

use serde_json::{Map, Value};

use super::{Argument, Arguments};
use crate::Selector;
use crate::record::scrub::Fingerprint;

/// A call of a tool, and how the bindings and flows spell it.
#[derive(Clone, Debug)]
pub(crate) struct Command {
    pub tool: &'static str,
    pub target: Option<Selector>,
    /// By the names that the tool gives them.
    pub arguments: Arguments,
    /// `None` if the bindings have to call the tool by name.
    pub method: Option<Method>,
    /// The name of its step in a flow, and the argument that may stand there without its name.
    pub flow: (&'static str, Option<&'static str>),
    pub secret: Option<Secret>,
}

/// A method of the bindings, which all mirror each other. It stands for the argument `op`.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Method {
    /// As Python and Rust spell it.
    pub name: &'static str,
    /// Whether it is the web handle's. Otherwise it is the target's, or with none the session's.
    pub is_web: bool,
    /// Its positional parameters. Any other argument is an option.
    pub slots: &'static [Slot],
    /// The same in Rust, or `None` if Rust calls the tool by name.
    pub rust_slots: Option<&'static [Slot]>,
    pub takes_options: bool,
}

/// A positional parameter of a method, by the arguments that fill it.
#[derive(Clone, Copy, Debug)]
pub(crate) enum Slot {
    One(&'static str),
    /// Two arguments that make a point.
    Pair(&'static str, &'static str),
    /// An argument that the method's name stands for, so that nothing is passed.
    Implied(&'static str),
}

/// An argument that is left out, and that the test reads from a variable.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Secret {
    pub argument: &'static str,
    /// What the variable's name starts with.
    pub stem: &'static str,
    pub fingerprint: Fingerprint,
}

impl Secret {
    pub(in crate::record) fn password(argument: &'static str, fingerprint: Fingerprint) -> Self {
        Self { argument, stem: "PASSWORD", fingerprint }
    }
}

impl Command {
    pub(crate) fn new(tool: &'static str) -> Self {
        Self {
            tool,
            target: None,
            arguments: Arguments::default(),
            method: None,
            flow: (tool, None),
            secret: None,
        }
    }

    /// A call by name with plain data. What is false or an empty list is a default, and left out.
    pub(crate) fn with_data(tool: &'static str, mut data: Map<String, Value>) -> Self {
        data.retain(|_, value| {
            *value != false && value.as_array().is_none_or(|items| !items.is_empty())
        });
        Self { arguments: Arguments::of_json(data), ..Self::new(tool) }
    }

    pub(crate) fn on(self, target: impl Into<Option<Selector>>) -> Self {
        Self { target: target.into(), ..self }
    }

    /// Sets an argument, unless `value` is `None`.
    pub(crate) fn with(mut self, name: &str, value: impl Into<Option<Argument>>) -> Self {
        self.arguments.set(name, value);
        self
    }

    pub(crate) fn flow(self, step: &'static str, bare: Option<&'static str>) -> Self {
        Self { flow: (step, bare), ..self }
    }

    /// Has the bindings call a method of the target's locator, or of the session.
    pub(crate) fn method(self, name: &'static str, slots: &'static [Slot]) -> Self {
        let method =
            Method { name, is_web: false, slots, rust_slots: Some(slots), takes_options: true };
        Self { method: Some(method), ..self }
    }

    /// Has the bindings call a method of the web handle, with any target as the option `element`.
    pub(crate) fn web_method(self, name: &'static str, slots: &'static [Slot]) -> Self {
        self.method(name, slots).adjust(|method| method.is_web = true)
    }

    /// Like `web_method`, but only in the clients, which send files along only outside a batch.
    pub(crate) fn file_method(self, name: &'static str, slots: &'static [Slot]) -> Self {
        self.web_method(name, slots).adjust(|method| method.rust_slots = None)
    }

    pub(crate) fn rust_slots(self, slots: &'static [Slot]) -> Self {
        self.adjust(|method| method.rust_slots = Some(slots))
    }

    /// Has the tool called by name whenever there is an option.
    pub(crate) fn without_options(self) -> Self {
        self.adjust(|method| method.takes_options = false)
    }

    fn adjust(mut self, change: impl FnOnce(&mut Method)) -> Self {
        if let Some(method) = &mut self.method {
            change(method);
        }
        self
    }

    /// About how much memory its texts take.
    pub(in crate::record) fn bytes(&self) -> usize {
        let texts = self.arguments.iter().filter_map(|(_, value)| value.text());
        texts.map(str::len).sum::<usize>()
            + self.target.as_ref().map_or(0, |it| it.to_string().len())
    }
}

/// The commands that the history also writes by itself, in place of clicks and keys.
impl Command {
    /// A verb of the `act` tool, which is a method and a step of the same name.
    pub(crate) fn act(verb: &'static str) -> Self {
        Self::new("act")
            .with("op", Argument::from(verb))
            .method(verb, &[])
            .flow(verb, Some("target"))
    }

    pub(crate) fn fill(text: Option<&str>) -> Self {
        let command = Self::new("set_value").with("text", text.map(Argument::from));
        command.method("fill", &[Slot::One("text")]).flow("fill", None)
    }

    pub(crate) fn type_text(text: Option<&str>) -> Self {
        let command = Self::new("type").with("text", text.map(Argument::from));
        command.method("type_text", &[Slot::One("text")]).flow("type", Some("text"))
    }

    pub(crate) fn key(chord: &str) -> Self {
        let command = Self::new("key").with("chord", Argument::from(chord));
        command.method("key", &[Slot::One("chord")]).flow("key", Some("chord"))
    }
}
