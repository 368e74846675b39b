//! Operations by name with whole results, for bindings to other languages.

use std::panic::Location;
use std::sync::LazyLock;

use schemars::JsonSchema;
use serde::Serialize;
use serde_json::Value;

use super::{Listed, Target};
use crate::expect::Verify;
use crate::{Call, Frame, Locator, Observe, Result, Session, Tool};

/// The result of [`Session::call_data`].
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Data {
    /// What the typed call gives, serialized.
    pub value: Value,
    /// The picture in it, if any, at full size.
    pub frame: Option<Frame>,
}

impl Data {
    fn of(value: impl Serialize) -> Self {
        // Outputs have no map with other keys than strings, which is all that could fail.
        Self { value: serde_json::to_value(value).unwrap_or_default(), frame: None }
    }
}

#[derive(JsonSchema)]
#[expect(dead_code, reason = "only its schema is used")]
struct ReadArguments {
    target: Target,
}

static READ: LazyLock<Tool> = LazyLock::new(|| Tool::custom::<ReadArguments>("read"));
static VERIFY: LazyLock<Tool> = LazyLock::new(|| Tool::custom::<Verify>("verify"));

impl Session {
    /// Runs an operation by name, and gives all that the typed call would: nothing is cut, shrunk
    /// or turned into prose. Bindings to other languages are built on this.
    ///
    /// It takes each [`Tool`] and its arguments, though not those that only shape a reply, such
    /// as a screenshot's `path`. `read`, `find` and `find_all` take a `target`, and stand for
    /// [`Locator::text`], [`Locator::element`] and [`Locator::elements`]. `verify` is
    /// [`Session::verify`]. A wait that times out is an error only with `required: true`.
    ///
    /// ```no_run
    /// # let app = glass::Launch::new("app").start().run()?;
    /// let found = app.call_data("find", serde_json::json!({"target": "textbox"})).run()?;
    /// println!("{}", found.value["value"]);
    /// # Ok::<(), glass::Error>(())
    /// ```
    #[track_caller]
    pub fn call_data(&self, name: &str, arguments: Value) -> Call<Data> {
        let call = match name {
            "read" => self.read(arguments, Locator::text),
            "find" => self.read(arguments, Locator::element),
            "find_all" => self.read(arguments, Locator::elements),
            "verify" => VERIFY.split(arguments, Observe::None).map(|(_, options)| {
                let mut call = self.verify().map(Data::of);
                call.options = options;
                call
            }),
            _ => Tool::named(name).and_then(|tool| tool.data_call(self, arguments)),
        };
        call.unwrap_or_else(|error| Call::of(name, |_| async { Err(error) }))
            .made_at(Location::caller())
    }

    pub(super) fn whole<O: Listed>(&self, op: O) -> Call<Data> {
        self.plain(op.unbounded())
            .map(|output| Data { frame: O::frame(&output).cloned(), ..Data::of(&output) })
    }

    fn read<T: Serialize + Send + 'static>(
        &self,
        arguments: Value,
        read: fn(&Locator) -> Call<T>,
    ) -> Result<Call<Data>> {
        let (arguments, options) = READ.split(arguments, Observe::None)?;
        let target = arguments.get("target").and_then(Value::as_str).unwrap_or_default();
        let mut call = read(&self.locator(target)).map(Data::of);
        call.options = options;
        Ok(call)
    }
}
