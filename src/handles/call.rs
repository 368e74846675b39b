//! One API for async and blocking callers.

use std::fmt;
use std::panic::Location;
use std::pin::Pin;
use std::sync::mpsc;
use std::task::{Context, Poll};
use std::time::Duration;

use futures_util::future::BoxFuture;
use futures_util::{FutureExt, TryFutureExt};
use serde::de::DeserializeOwned;
use serde_json::Value;
use tokio_util::task::AbortOnDropHandle;

use crate::expect::caller_at;
use crate::op::{
    Invocation, Options, Triggers, WaitForElement, WaitForLog, WaitForRegion, WaitStable,
};
use crate::record::Caller;
use crate::{
    ElementMatch, Error, LogMatch, Observe, Outcome, RegionMatch, Result, Session, Stability,
    runtime,
};

type Work<T> = BoxFuture<'static, Result<T>>;

/// A call that has not been made yet. Set its options, then end it with `.await` or [`run`].
///
/// `T` is what it gives, and `O` decides which options it takes. The work happens on glass's own
/// threads, so any async runtime will do, or none. Dropping the future cancels the call and
/// releases any key or button that it holds.
///
/// [`run`]: Call::run
#[must_use = "a call does nothing until you `.await` it or `.run()` it"]
pub struct Call<T, O = ()> {
    op: O,
    pub(crate) options: Options,
    prepare: Box<dyn FnOnce(O) -> Prepared<T> + Send>,
    caller: &'static Location<'static>,
    origin: Origin,
    /// Held on the caller's side, so that the last handle of a session is dropped there.
    session: Option<Session>,
}

/// What a caller in another language says of itself.
#[derive(Default)]
struct Origin {
    caller: Option<Caller>,
    triggers: Triggers,
}

impl Origin {
    /// Takes `caller` and `handlers` out of the arguments of a call by name.
    fn take(arguments: &mut Value) -> Result<Self> {
        fn take<T: DeserializeOwned>(arguments: &mut Value, name: &str) -> Result<Option<T>> {
            let given = arguments.as_object_mut().and_then(|fields| fields.shift_remove(name));
            serde_json::from_value(given.unwrap_or_default()).map_err(|cause| {
                Error::invalid_input(format!("{name}: {:.300}", cause.to_string()))
            })
        }
        let triggers = Triggers(take(arguments, "handlers")?.unwrap_or_default());
        Ok(Self { caller: take(arguments, "caller")?, triggers })
    }
}

/// A call whose arguments are final.
pub(crate) struct Prepared<T> {
    /// What errors call it.
    pub name: String,
    pub work: Box<dyn FnOnce(Options) -> Work<T> + Send>,
    /// The same call as a step of a batch, if it can be one.
    pub step: Option<Invocation>,
}

impl<T: Send + 'static> Call<T> {
    /// A call that is no operation of a session.
    #[track_caller]
    pub(crate) fn of<F>(name: &str, work: impl FnOnce(Options) -> F + Send + 'static) -> Self
    where
        F: Future<Output = Result<T>> + Send + 'static,
    {
        Self::standalone(name, (), |(), options| work(options))
    }
}

impl<T: Send + 'static, O: Send + 'static> Call<T, O> {
    #[track_caller]
    pub(crate) fn new(op: O, prepare: impl FnOnce(O) -> Prepared<T> + Send + 'static) -> Self {
        let (options, origin, session) = Default::default();
        let (prepare, caller) = (Box::new(prepare), Location::caller());
        Self { op, options, prepare, caller, origin, session }
    }

    /// Like `of`, with options of its own.
    #[track_caller]
    pub(crate) fn standalone<F>(
        name: &str,
        op: O,
        work: impl FnOnce(O, Options) -> F + Send + 'static,
    ) -> Self
    where
        F: Future<Output = Result<T>> + Send + 'static,
    {
        let name = name.to_owned();
        Self::new(op, |op| Prepared {
            name,
            work: Box::new(|options| work(op, options).boxed()),
            step: None,
        })
    }

    /// Names `caller` in errors, for a call that was made through a function pointer.
    fn made_at(self, caller: &'static Location<'static>) -> Self {
        Self { caller, ..self }
    }

    /// The call that `make` builds from JSON arguments, on behalf of the caller that they name.
    #[track_caller]
    pub(super) fn by_name(
        name: &str,
        mut arguments: Value,
        make: impl FnOnce(Value) -> Result<Self>,
    ) -> Call<T> {
        let call =
            Origin::take(&mut arguments).and_then(|origin| Ok(Self { origin, ..make(arguments)? }));
        let refusal = |error| Call::of(name, |_| async { Err(error) });
        call.map_or_else(refusal, Self::without_options).made_at(Location::caller())
    }

    pub(crate) fn keeping(self, session: &Session) -> Self {
        Self { session: Some(session.clone()), ..self }
    }

    /// Changes the operation's arguments.
    pub(crate) fn with(mut self, change: impl FnOnce(&mut O)) -> Self {
        change(&mut self.op);
        self
    }

    pub(crate) fn map<U>(self, convert: impl FnOnce(T) -> U + Send + 'static) -> Call<U, O> {
        self.try_map(|output| Ok(convert(output)))
    }

    pub(crate) fn try_map<U>(
        self,
        convert: impl FnOnce(T) -> Result<U> + Send + 'static,
    ) -> Call<U, O> {
        let Self { op, options, prepare, caller, origin, session } = self;
        let prepare = Box::new(|op| {
            let Prepared { name, work, step } = prepare(op);
            let work = |options| work(options).map(|output| output.and_then(convert)).boxed();
            Prepared { name, work: Box::new(work), step }
        });
        Call { op, options, prepare, caller, origin, session }
    }

    /// The same call with no setters, which keeps the operation's type out of the public API.
    pub(crate) fn without_options(self) -> Call<T> {
        let Self { op, options, prepare, caller, origin, session } = self;
        Call { op: (), options, prepare: Box::new(|()| prepare(op)), caller, origin, session }
    }

    /// The call as a step of a batch in `session`.
    pub(crate) fn into_step(self, session: Option<&Session>) -> Result<Invocation> {
        let Prepared { name, step, .. } = (self.prepare)(self.op);
        let same = self.session.as_ref().zip(session).is_some_and(|(a, b)| a.is(b));
        // A batch has its own error for a wait that does not match.
        let options = Options { required: false, ..self.options };
        let step = step.filter(|_| same).map(|step| step.with_options(options));
        step.ok_or_else(|| Error::invalid_input(format!("{name} is no step of this session")))
    }

    pub(crate) fn session(&self) -> Option<&Session> {
        self.session.as_ref()
    }

    /// How long the call may wait. For most calls the default is 5 seconds, or the
    /// [session's](Session::set_default_timeout).
    ///
    /// ```no_run
    /// # let app = glass::Launch::new("app").start().run()?;
    /// let export = app.get_by_text("Export finished");
    /// export.expect().visible().timeout(std::time::Duration::from_secs(60)).run()?;
    /// # Ok::<(), glass::Error>(())
    /// ```
    pub fn timeout(mut self, timeout: Duration) -> Self {
        self.options.timeout = Some(timeout);
        self
    }

    /// Makes the call and blocks until it is done. This is safe inside an async runtime too.
    pub fn run(self) -> Result<T> {
        let (work, _session) = self.into_work();
        let (sender, receiver) = mpsc::sync_channel(1);
        runtime::handle()?.spawn(async move { sender.send(work.await).is_ok() });
        receiver.recv().unwrap_or_else(|cause| Err(runtime::crashed(cause)))
    }

    fn into_work(self) -> (Work<T>, Option<Session>) {
        let Self { op, options, prepare, caller, origin, session } = self;
        let Prepared { name, work, .. } = prepare(op);
        let work = work(options).map_err(move |error| error.in_call(name, caller));
        let line = origin.caller.or_else(|| caller_at(caller));
        (Caller::during(line, origin.triggers.during(work)).boxed(), session)
    }
}

impl<O: Send + 'static> Call<(), O> {
    /// Leaves a failed expectation for the end of the test to report.
    pub(super) fn softly(self, session: &Session) -> Self {
        let (session, prepare) = (session.inner().clone(), self.prepare);
        let defer = move |error: Error| {
            if !error.is_failed_expectation() {
                return Err(error);
            }
            let place = Caller::current().map(|caller| format!("{caller}: ")).unwrap_or_default();
            session.defer_failure(format!("{place}{error}"));
            Ok(())
        };
        let prepare = Box::new(|op| {
            let Prepared { name, work, .. } = prepare(op);
            let work = |options| work(options).map(|result| result.or_else(defer)).boxed();
            Prepared { name, work: Box::new(work), step: None }
        });
        Self { prepare, ..self }
    }
}

impl<O> Call<Outcome, O> {
    /// What to wait for and report once the input is sent. The default is [`Observe::None`].
    ///
    /// ```no_run
    /// # let app = glass::Launch::new("app").start().run()?;
    /// let outcome = app.key("ctrl+s").observe(glass::Observe::Changes).run()?;
    /// println!("{:?}", outcome.changes);
    /// # Ok::<(), glass::Error>(())
    /// ```
    pub fn observe(mut self, observe: Observe) -> Self {
        self.options.observe = observe;
        self
    }
}

impl<T: Send + 'static, O: Send + 'static> IntoFuture for Call<T, O> {
    type Output = Result<T>;
    type IntoFuture = Pending<T>;

    fn into_future(self) -> Pending<T> {
        let (work, session) = self.into_work();
        let task = runtime::handle().map(|runtime| AbortOnDropHandle::new(runtime.spawn(work)));
        Pending { task, _session: session }
    }
}

impl<T, O> fmt::Debug for Call<T, O> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Call").field("at", &self.caller).finish_non_exhaustive()
    }
}

/// A [`Call`] that is under way. Dropping it cancels the call.
#[must_use = "dropping this cancels the call"]
#[derive(Debug)]
pub struct Pending<T> {
    task: Result<AbortOnDropHandle<Result<T>>>,
    _session: Option<Session>,
}

impl<T> Future for Pending<T> {
    type Output = Result<T>;

    fn poll(mut self: Pin<&mut Self>, context: &mut Context<'_>) -> Poll<Result<T>> {
        match &mut self.task {
            Ok(task) => task
                .poll_unpin(context)
                .map(|ended| ended.unwrap_or_else(|cause| Err(runtime::crashed(cause)))),
            Err(error) => Poll::Ready(Err(error.clone())),
        }
    }
}

/// Lets the calls of waits end without an error.
macro_rules! optional_waits {
    ($($call:ty),*) => {$(
        impl $call {
            /// Makes it no error if the wait does not match: the result then says so.
            pub fn optional(mut self) -> Self {
                self.options.required = false;
                self
            }
        }
    )*};
}

optional_waits! {
    Call<ElementMatch, WaitForElement>,
    Call<LogMatch, WaitForLog>,
    Call<RegionMatch, WaitForRegion>,
    Call<Stability, WaitStable>,
    Call<bool>
}
