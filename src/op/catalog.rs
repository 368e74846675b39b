//! Every operation by name, with its schema: the vocabulary of all JSON callers.

use std::sync::{Arc, LazyLock, OnceLock};
use std::time::Duration;

use schemars::{JsonSchema, Schema, SchemaGenerator};
use serde::de::DeserializeOwned;
use serde_json::{Map, Value, json};

use super::{
    Invocation, Job, Kind, Listed, Options, batch, clipboard, compare, element, element_read, hint,
    keyboard, lifecycle, logs, loose, pointer, schema, screenshot, snapshot, stability, web,
    windows,
};
use crate::text::{nearest, quote, suggestion};
use crate::{Data, Delivered, Error, Observe, Result};

macro_rules! operations {
    ($($op:ty),* $(,)?) => { [$(Tool::of::<$op>()),*] };
}

static TOOLS: LazyLock<Vec<Tool>> = LazyLock::new(|| {
    let start = Tool::new::<lifecycle::StartArguments>("start", Kind::Lifecycle, true, None);
    let operations = operations![
        lifecycle::Restart,
        lifecycle::Stop,
        snapshot::TakeSnapshot,
        element::ClickElement,
        element::SetValue,
        super::act::ElementOperation,
        element_read::WaitForElement,
        snapshot::TakeMarks,
        screenshot::TakeScreenshot,
        compare::BaselineSave,
        compare::Compare,
        stability::WaitStable,
        compare::WaitForRegion,
        logs::WaitForLog,
        logs::ReadLogs,
        pointer::Click,
        pointer::Move,
        pointer::Drag,
        pointer::Scroll,
        pointer::Gesture,
        keyboard::Type,
        keyboard::Key,
        batch::Batch,
        windows::ListWindows,
        windows::SelectWindow,
        windows::ArrangeWindow,
        clipboard::ClipboardGet,
        clipboard::ClipboardSet,
        web::Navigate,
        web::WebOperation,
        super::inspect::Inspect,
    ];
    [start].into_iter().chain(operations).collect()
});

/// The step `settle`, which only a batch knows.
pub(crate) static SETTLE: LazyLock<Tool> = LazyLock::new(Tool::of::<stability::Settle>);

/// Reads an operation's arguments, for either way of answering.
#[derive(Clone, Copy, Debug)]
struct Parser {
    step: fn(Map<String, Value>) -> Result<Invocation>,
    whole: fn(Map<String, Value>) -> Result<Job<Data>>,
    /// The schema of what `whole` gives.
    output: fn(&mut SchemaGenerator) -> Schema,
}

/// An operation as JSON callers know it.
#[derive(Debug)]
pub struct Tool {
    name: &'static str,
    pub(crate) kind: Kind,
    waits: bool,
    derive: fn() -> Map<String, Value>,
    /// Made on first use, so that a short-lived process pays only for the tool that it calls.
    shape: OnceLock<Shape>,
    parser: Option<Parser>,
}

/// A tool's description and schemas.
#[derive(Debug)]
struct Shape {
    description: String,
    published: Map<String, Value>,
    /// The published arguments, and those that are accepted without being worth their tokens.
    accepted: Map<String, Value>,
}

impl Tool {
    /// Every tool that works on a session, and `start`.
    pub fn all() -> &'static [Tool] {
        &TOOLS
    }

    /// The tool called `name`.
    ///
    /// # Errors
    ///
    /// `invalid_input`, with the nearest name.
    pub fn named(name: &str) -> Result<&'static Tool> {
        TOOLS.iter().find(|tool| tool.name == name).ok_or_else(|| {
            let near = hint::for_operation(name)
                .unwrap_or_else(|| suggestion(nearest(name, TOOLS.iter().map(Tool::name))));
            Error::invalid_input(format!("there is no operation {}{near}", quote(name)))
        })
    }

    /// A tool of an adapter's own, which takes the fields of `A` and changes nothing.
    /// Its description is the doc comment of `A`.
    pub(crate) fn custom<A: JsonSchema>(name: &'static str) -> Self {
        Self::new::<A>(name, Kind::Read, false, None)
    }

    fn of<O: Listed>() -> Self {
        let parser = Parser {
            step: |arguments| Ok(Invocation::new(Arc::new(deserialize::<O>(arguments)?))),
            whole: |arguments| {
                let job = Job::of(deserialize::<O>(arguments)?.unbounded());
                Ok(job
                    .map(|output| Data { frame: O::frame(&output).cloned(), ..Data::of(&output) }))
            },
            output: SchemaGenerator::subschema_for::<O::Output>,
        };
        Self::new::<O>(O::NAME, O::KIND, O::WAITS, Some(parser))
    }

    fn new<A: JsonSchema>(
        name: &'static str,
        kind: Kind,
        waits: bool,
        parser: Option<Parser>,
    ) -> Self {
        Self { name, kind, waits, derive: schema::of::<A>, shape: OnceLock::new(), parser }
    }

    fn shape(&self) -> &Shape {
        self.shape.get_or_init(|| self.make_shape())
    }

    fn make_shape(&self) -> Shape {
        let (kind, waits) = (self.kind, self.waits);
        let mut published = (self.derive)();
        let description = published.remove("description").unwrap_or_default();
        let add = |schema: &mut Map<String, Value>, name: &str, field: Value| {
            if let Some(Value::Object(properties)) = schema.get_mut("properties") {
                properties.insert(name.to_owned(), field);
            }
        };
        let integer = json!({ "type": "integer" });
        if waits {
            add(&mut published, "timeout_ms", integer.clone());
        }
        if matches!(kind, Kind::Action | Kind::Batch) {
            let mut observe = schema::of::<Observe>();
            observe.remove("properties");
            add(&mut published, "return", observe.into());
        }
        let mut accepted = published.clone();
        add(&mut accepted, "timeout_ms", integer.clone());
        if kind == Kind::Wait || self.name == "web" {
            add(&mut accepted, "required", json!({ "type": "boolean" }));
        }
        if kind == Kind::Wait {
            add(&mut accepted, "interval_ms", integer.clone());
            add(&mut accepted, "settle_frames", integer);
        }
        schema::trim(&mut published);
        let description = description.as_str().unwrap_or_default().replace('\n', " ");
        Shape { description, published, accepted }
    }

    /// The name, such as `wait_for_log`.
    pub fn name(&self) -> &'static str {
        self.name
    }

    /// What it does, in a line.
    pub fn description(&self) -> &str {
        &self.shape().description
    }

    /// A flat JSON schema of its arguments.
    pub fn schema(&self) -> &Map<String, Value> {
        &self.shape().published
    }

    /// The schema of what [`Session::call_data`] gives for it.
    pub(crate) fn output_schema(&self, generator: &mut SchemaGenerator) -> Option<Schema> {
        self.parser.map(|parser| (parser.output)(generator))
    }

    /// Whether it leaves the app as it is.
    pub fn is_read_only(&self) -> bool {
        matches!(self.kind, Kind::Read | Kind::Wait)
    }

    /// Whether it is an action or a wait, which are what a batch is made of.
    pub(crate) fn is_step(&self) -> bool {
        matches!(self.kind, Kind::Action | Kind::Wait)
    }

    /// Checks `arguments`, and gives each its declared type: `"13"` and `13.0` become `13`.
    ///
    /// # Errors
    ///
    /// `invalid_input`, which names the argument, or for an unknown one the nearest.
    pub(crate) fn check(&self, arguments: Value) -> Result<Map<String, Value>> {
        let arguments = loose::unquote(arguments);
        for name in arguments.as_object().into_iter().flat_map(Map::keys) {
            if let Some(hint) = hint::for_argument(self.name, name) {
                return Err(Error::invalid_input(format!("unknown argument {name:?}: {hint}")));
            }
        }
        loose::arguments(arguments, self.accepted())
    }

    pub(crate) fn split(
        &self,
        arguments: Value,
        observe: Observe,
    ) -> Result<(Map<String, Value>, Options)> {
        let mut arguments = self.check(arguments)?;
        let timeout = arguments.remove("timeout_ms").and_then(|ms| ms.as_u64());
        let asked = arguments.remove("return").and_then(|name| serde_json::from_value(name).ok());
        let timeout = timeout.map(Duration::from_millis);
        let required = arguments.remove("required") == Some(Value::Bool(true));
        Ok((arguments, Options { timeout, observe: asked.unwrap_or(observe), required }))
    }

    pub(crate) fn parse(&self, arguments: Value, observe: Observe) -> Result<Invocation> {
        self.read(arguments, observe, |parser, arguments, options| {
            Ok((parser.step)(arguments)?.with_options(options))
        })
    }

    /// Parses a call whose result is neither cut nor turned into prose.
    pub(crate) fn parse_whole(&self, arguments: Value) -> Result<Job<Data>> {
        self.read(arguments, Observe::None, |parser, arguments, options| {
            let mut job = (parser.whole)(arguments)?;
            job.step.options = options;
            Ok(job)
        })
    }

    /// False for `start` and for an adapter's own tool, which no session runs.
    pub(crate) fn is_operation(&self) -> bool {
        self.parser.is_some()
    }

    /// The schema of every argument that it accepts, published or not.
    pub(crate) fn accepted(&self) -> &Map<String, Value> {
        &self.shape().accepted
    }

    fn read<T>(
        &self,
        arguments: Value,
        observe: Observe,
        make: impl FnOnce(Parser, Map<String, Value>, Options) -> Result<T>,
    ) -> Result<T> {
        let parse = || {
            let parser = self.parser.ok_or_else(|| {
                Error::invalid_input(format!("{} is no operation of a session", self.name))
            })?;
            let (arguments, options) = self.split(arguments, observe)?;
            make(parser, arguments, options)
        };
        parse().map_err(|error: Error| match self.kind {
            Kind::Action | Kind::Batch => error.with_delivered(Delivered::None),
            _ => error,
        })
    }
}

pub(crate) fn deserialize<T: DeserializeOwned>(arguments: Map<String, Value>) -> Result<T> {
    serde_json::from_value(arguments.into())
        .map_err(|cause| Error::invalid_input(cause.to_string()))
}

/// A step of a batch, which reports nothing by itself.
pub(super) fn parse_step(name: &str, arguments: Value) -> Result<Invocation> {
    let name = name.trim().to_lowercase();
    let tool = match name.strip_prefix("glass_").unwrap_or(&name) {
        "settle" => &SETTLE,
        "do" => return Err(Error::invalid_input("a batch cannot hold a batch")),
        name => Tool::named(name)?,
    };
    tool.parse(arguments, Observe::None)
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::fuzz::Fuzz;

    /// A tool's name and its arguments.
    const CALLS: &str = r#"start {"run":"app 'a b'","size":"800x600x24","scale":1.25,"locale":"de_DE.UTF-8","env":{"A":1}}
        start {"attach":{"pid":42},"window_hint":"{\"title\":\"a\"}","timeout_ms":"100"}
        click {"x":"1.5","y":2,"count":2,"modifiers":"ctrl","scale":0.5,"return":"None"}
        drag {"x1":1,"y1":2,"x2":3,"y2":4,"duration_ms":300,"button":"left"}
        scroll {"x":1,"y":2,"dx":-3,"dy":4}
        gesture {"pointers":[{"from":{"x":1,"y":2},"to":{"x":3,"y":4}},{"from":{"x":5,"y":6},"to":{"x":7,"y":8}}]}
        act {"target":"menubar","op":"menu","value":"File > Save As"}
        act {"id":3,"expected_revision":2,"op":"highlight","value":"300"}
        window {"op":"resize","width":300,"height":200}
        diff {"name":"a","threshold":0.1,"ignore":[{"x":1,"y":2,"width":3,"height":4}]}
        screenshot {"region":{"x":-1,"y":2,"width":3,"height":4},"max_size":100}
        wait_for_log {"regex":"^a{2,3}$","cursor":7,"timeout_ms":5}
        web {"op":"viewport","value":"800x600"}
        web {"op":"wait_url","value":"*/done?a=1"}
        do {"actions":[{"action":"key","chord":"{TAB 2}"},{"action":"settle","quiet_ms":50}],"then":{"screenshot":true}}"#;

    #[test]
    fn fuzzed_calls_are_checked_once_and_for_all_or_refused_briefly() {
        Fuzz::of(CALLS.lines().map(str::trim)).cases(1000).text(|call| {
            let (name, arguments) = call.split_once(' ').unwrap_or_default();
            let verdict = Tool::named(name).and_then(|tool| {
                tool.validate(serde_json::from_str(arguments).unwrap_or(arguments.into()))?;
                if let Ok(checked) = tool.check(arguments.into()) {
                    assert_eq!(tool.check(checked.clone().into()).unwrap(), checked);
                }
                Ok(())
            });
            verdict.inspect_err(|error| assert!(error.message().len() < 6000, "{error}")).is_ok()
        });
    }
}
