//! Operations and launches by name, with JSON arguments.

use std::sync::LazyLock;
use std::time::Duration;

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use serde_json::Value;

use super::{Call, Locator, Session};
use crate::expect::Verify;
use crate::op::lifecycle::StartArguments;
use crate::op::{Kind, Target, deserialize};
use crate::{Data, Error, Launch, Observe, Reply, Result, Size, Tool};

#[derive(JsonSchema)]
#[expect(dead_code, reason = "only its schema is used")]
struct ReadArguments {
    target: Target,
}

static READ: LazyLock<Tool> = LazyLock::new(|| Tool::custom::<ReadArguments>("read"));

#[derive(Deserialize, JsonSchema)]
struct PauseArguments {
    reason: Option<String>,
}

static PAUSE: LazyLock<Tool> = LazyLock::new(|| Tool::custom::<PauseArguments>("pause"));

static VERIFY: LazyLock<Tool> = LazyLock::new(|| Tool::custom::<Verify>("verify"));

impl Session {
    /// Runs the [`Tool`] called `name` with JSON arguments, as the MCP server does.
    /// Here an action reports its changes unless `return` says otherwise.
    ///
    /// ```no_run
    /// # let app = glass::Launch::new("app").start().run()?;
    /// let reply = app.call("click", serde_json::json!({"x": 10, "y": 20})).run()?;
    /// println!("{:?}", reply.result);
    /// # Ok::<(), glass::Error>(())
    /// ```
    #[track_caller]
    pub fn call(&self, name: &str, arguments: Value) -> Call<Reply> {
        Call::by_name(name, arguments, |arguments| {
            let mut step = Tool::named(name)?.parse(arguments, Observe::Changes)?;
            let session = self.inner().clone();
            Ok(Call::of(name, |options| async move {
                step.options.timeout = options.timeout.or(step.options.timeout);
                step.execute(&session).await
            }))
        })
        .keeping(self)
    }

    /// Runs an operation by name, and gives all that the typed call would: nothing is cut, shrunk
    /// or turned into prose. Bindings to other languages are built on this.
    ///
    /// It takes each [`Tool`] and its arguments, though not those that only shape a reply, such
    /// as a screenshot's `path`. A wait that times out is an error only with `required: true`.
    ///
    /// | Also | Takes | Stands for |
    /// |---|---|---|
    /// | `read`, `read_all`, `read_rows` | `target` | [`Locator::text`], [`Locator::all_text_contents`], [`Locator::rows`] |
    /// | `find`, `find_all` | `target` | [`Locator::element`], [`Locator::elements`] |
    /// | `verify` | | [`Session::verify`] |
    /// | `set_default_timeout` | `timeout_ms` | [`Session::set_default_timeout`] |
    /// | `pause` | `reason` | Waiting until the test is resumed on the dashboard |
    ///
    /// ```no_run
    /// # let app = glass::Launch::new("app").start().run()?;
    /// let found = app.call_data("find", serde_json::json!({"target": "textbox"})).run()?;
    /// println!("{}", found.value["value"]);
    /// # Ok::<(), glass::Error>(())
    /// ```
    #[track_caller]
    pub fn call_data(&self, name: &str, arguments: Value) -> Call<Data> {
        Call::by_name(name, arguments, |arguments| match name {
            "read" => self.read(arguments, Locator::text),
            "read_all" => self.read(arguments, Locator::all_text_contents),
            "read_rows" => self.read(arguments, Locator::rows),
            "set_default_timeout" => {
                VERIFY.split(arguments, Observe::None).and_then(|(_, options)| {
                    let timeout =
                        options.timeout.ok_or_else(|| Error::invalid_input("give timeout_ms"))?;
                    self.set_default_timeout(timeout)?;
                    Ok(Call::of(name, |_| async { Ok(Data::of(())) }))
                })
            }
            "pause" => {
                PAUSE.check(arguments).and_then(deserialize).map(|PauseArguments { reason }| {
                    self.pause(reason.unwrap_or_default()).map(Data::of)
                })
            }
            "find" => self.read(arguments, Locator::element),
            "find_all" => self.read(arguments, Locator::elements),
            "verify" => VERIFY.split(arguments, Observe::None).map(|(_, options)| {
                let mut call = self.verify().map(Data::of);
                call.options = options;
                call
            }),
            _ => Tool::named(name).and_then(|tool| tool.parse_whole(arguments)).map(|job| {
                let options = job.step.options;
                let mut call = self.job(job, |job| job).without_options();
                call.options = options;
                call
            }),
        })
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

impl Tool {
    /// Checks all that a call would before it turns to the app: arguments, selectors, chords and
    /// limits. It needs no session.
    ///
    /// ```
    /// let key = glass::Tool::named("key")?;
    /// assert!(key.validate(serde_json::json!({"chord": "ctrl+nokey"})).is_err());
    /// # Ok::<(), glass::Error>(())
    /// ```
    pub fn validate(&self, mut arguments: Value) -> Result<()> {
        match self.kind {
            _ if self.is_operation() => self.parse(arguments, Observe::None)?.validate(),
            Kind::Lifecycle => {
                arguments.as_object_mut().and_then(|fields| fields.remove("beside"));
                Launch::from_json(arguments).map(drop)
            }
            _ => self.check(arguments).map(drop),
        }
    }
}

impl Launch {
    /// A launch from the JSON arguments of the `start` tool, but for [`beside`](Self::beside).
    pub fn from_json(mut arguments: Value) -> Result<Launch> {
        // `{"pid": 42}` stands for `"pid:42"`.
        if let Some(attach) = arguments.get_mut("attach")
            && let Some(fields) = attach.as_object().filter(|fields| fields.len() == 1)
            && let Some((key, value)) = fields.iter().next()
            && matches!(key.as_str(), "pid" | "id" | "title")
        {
            let value = value.as_str().map_or_else(|| value.to_string(), str::to_owned);
            *attach = format!("{key}:{value}").into();
        }
        let (arguments, options) = Tool::named("start")?.split(arguments, Observe::None)?;
        deserialize::<StartArguments>(arguments)?.into_launch(options.timeout)
    }
}

impl StartArguments {
    fn into_launch(self, timeout: Option<Duration>) -> Result<Launch> {
        if self.beside.is_some() {
            return Err(Error::invalid_input("beside names a session, and there is no other here"));
        }
        let (program, args) = match self.run.split_first() {
            Some((program, args)) => (program.as_str(), args),
            None if self.attach.is_some() => ("", &[][..]),
            None => return Err(Error::invalid_input("run names no program")),
        };
        let size: Option<Size> = self.size.as_deref().map(str::parse).transpose()?;
        let mut launch = Launch::new(program).args(args).a11y(self.a11y.unwrap_or(true));
        launch = self.env.into_iter().fold(launch, |launch, (name, value)| launch.env(name, value));
        launch = self.readable.into_iter().fold(launch, Launch::readable);
        launch = self.writable.into_iter().fold(launch, Launch::writable);
        launch = self.home.into_iter().fold(launch, Launch::home);
        launch = launch.headed(self.headed).web(self.web);
        launch = self.profile.into_iter().fold(launch, Launch::profile);
        launch = self.attach.into_iter().fold(launch, Launch::attach);
        launch = self.trace.into_iter().fold(launch, Launch::trace);
        launch = self.build.into_iter().fold(launch, Launch::build);
        launch = self.cwd.into_iter().fold(launch, Launch::cwd);
        launch = self.backend.into_iter().fold(launch, Launch::backend);
        launch = self.interaction.into_iter().fold(launch, Launch::interaction);
        launch = self.sandbox.into_iter().fold(launch, Launch::sandbox);
        launch = self.window_hint.title.into_iter().fold(launch, Launch::window_title);
        launch = self.window_hint.class.into_iter().fold(launch, Launch::window_class);
        launch = size.into_iter().fold(launch, |launch, size| launch.size(size.width, size.height));
        launch = self.scale.into_iter().fold(launch, Launch::scale);
        launch = self.theme.into_iter().fold(launch, Launch::theme);
        launch = self.locale.into_iter().fold(launch, Launch::locale);
        launch = self.clock.into_iter().fold(launch, Launch::clock);
        launch = self.timezone.into_iter().fold(launch, Launch::timezone);
        Ok(timeout.into_iter().fold(launch, Launch::timeout))
    }
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    #[test]
    fn a_variable_before_the_program_is_sent_to_env() {
        let prepare = |run| crate::Launch::from_json(json!({ "run": run })).unwrap().prepare();
        for run in [json!("FOO=1 xterm"), json!(["FOO=/a b", "xterm"])] {
            let message = prepare(run).unwrap_err().to_string();
            assert!(message.contains("set FOO with env"), "{message}");
        }
        for run in ["./FOO=1 xterm", "env FOO=1 xterm"] {
            prepare(json!(run)).unwrap();
        }
    }
}
