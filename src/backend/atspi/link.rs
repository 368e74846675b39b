//! A D-Bus connection on which many calls can be in flight.
//!
//! zbus shows every incoming message to every pending call, which is quadratic in their number,
//! so replies are routed here by serial.

use std::collections::HashMap;
use std::num::NonZeroU32;
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};
use std::time::Duration;

use futures_util::StreamExt;
use serde::Serialize;
use serde::de::DeserializeOwned;
use tokio::sync::oneshot;
use tokio::task::AbortHandle;
use tokio::time::Instant;
use zbus::message::Type as MessageType;
use zbus::zvariant::{DynamicType, OwnedValue, Type};
use zbus::{Connection, Message, MessageStream};

use super::protocol::ACCESSIBLE;
use crate::thread_safety::send_and_sync;

/// Why a call has no answer.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Fault {
    /// An error came back, or a reply of another shape, or none while later calls got theirs.
    Refused,
    /// The connection has ended.
    Closed,
}

pub(super) type Answer<T> = Result<T, Fault>;

pub(super) fn lock<T>(mutex: &Mutex<T>) -> MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(PoisonError::into_inner)
}

/// How long an app may take to describe its whole tree.
const MAX_ANSWER: Duration = Duration::from_secs(20);

/// How long a question stays open before, and again after, the app is asked a later one.
const LOST_AFTER: Duration = Duration::from_secs(2);

/// A record of unanswered calls, which tells a slow app from one that has stopped answering.
#[derive(Default)]
pub(super) struct Pulse {
    /// How many questions are open, and since when none has been answered.
    open: Mutex<(usize, Option<Instant>)>,
    /// Until when silence is no sign of a frozen app.
    slow_until: Mutex<Option<Instant>>,
}

impl Pulse {
    /// Since when questions have been open without any being answered.
    pub(super) fn silent_since(&self) -> Option<Instant> {
        let is_excused = lock(&self.slow_until).is_some_and(|until| Instant::now() < until);
        lock(&self.open).1.filter(|_| !is_excused)
    }

    /// Awaits the answer to a question that takes a healthy app long.
    pub(super) async fn await_slow<T>(&self, answer: impl Future<Output = T>) -> T {
        *lock(&self.slow_until) = Some(Instant::now() + MAX_ANSWER);
        let answer = answer.await;
        *lock(&self.slow_until) = None;
        answer
    }

    fn asked(&self) {
        let (open, since) = &mut *lock(&self.open);
        *open += 1;
        since.get_or_insert_with(Instant::now);
    }

    fn settled(&self) {
        let (open, since) = &mut *lock(&self.open);
        *open = open.saturating_sub(1);
        *since = (*open > 0).then(Instant::now);
    }
}

/// The calls that await a reply, by serial. `None` once the connection has ended.
type Waiting = Mutex<Option<HashMap<NonZeroU32, oneshot::Sender<Message>>>>;

pub(super) struct Link {
    connection: Connection,
    waiting: Arc<Waiting>,
    pulse: Arc<Pulse>,
    router: AbortHandle,
}

send_and_sync!(Link { connection, waiting, pulse, router });

impl Link {
    /// Starts to route the connection's messages.
    ///
    /// `listener` gets each signal before any later reply is delivered, and `None` at the end.
    pub(super) fn new(
        connection: Connection,
        pulse: Arc<Pulse>,
        listener: impl Fn(Option<&Message>) + Send + 'static,
    ) -> Self {
        let mut messages = MessageStream::from(&connection);
        let waiting: Arc<Waiting> = Arc::new(Mutex::new(Some(HashMap::new())));
        let routes = waiting.clone();
        let router = tokio::spawn(async move {
            while let Some(Ok(message)) = messages.next().await {
                if message.message_type() == MessageType::Signal {
                    listener(Some(&message));
                    continue;
                }
                let serial = message.header().reply_serial();
                let caller = serial.and_then(|serial| lock(&routes).as_mut()?.remove(&serial));
                if let Some(caller) = caller {
                    let _ = caller.send(message);
                }
            }
            lock(&routes).take();
            listener(None);
        });
        Self { connection, waiting, pulse, router: router.abort_handle() }
    }

    pub(super) fn is_closed(&self) -> bool {
        lock(&self.waiting).is_none()
    }

    pub(super) fn at<'a>(&'a self, destination: &'a str, path: &'a str) -> Remote<'a> {
        Remote { link: self, destination, path }
    }

    async fn exchange(&self, question: Message) -> Answer<Message> {
        let serial = question.primary_header().serial_num();
        let (sender, reply) = oneshot::channel();
        lock(&self.waiting).as_mut().ok_or(Fault::Closed)?.insert(serial, sender);
        self.pulse.asked();
        let _open = OpenQuestion { link: self, serial };
        self.connection.send(&question).await.map_err(|_| Fault::Closed)?;
        let reply = reply.await.map_err(|_| Fault::Closed)?;
        match reply.message_type() {
            MessageType::MethodReturn => Ok(reply),
            _ => Err(Fault::Refused),
        }
    }
}

impl Drop for Link {
    fn drop(&mut self) {
        self.router.abort();
    }
}

struct OpenQuestion<'a> {
    link: &'a Link,
    serial: NonZeroU32,
}

impl Drop for OpenQuestion<'_> {
    fn drop(&mut self) {
        if let Some(waiting) = lock(&self.link.waiting).as_mut() {
            waiting.remove(&self.serial);
        }
        self.link.pulse.settled();
    }
}

/// An object at the other end of a link.
#[derive(Clone, Copy)]
pub(super) struct Remote<'a> {
    link: &'a Link,
    destination: &'a str,
    path: &'a str,
}

impl Remote<'_> {
    pub(super) async fn send(
        self,
        interface: &str,
        method: &str,
        arguments: &(impl Serialize + DynamicType),
    ) -> Answer<Message> {
        tokio::select! {
            biased;
            reply = self.link.exchange(self.question(interface, method, arguments)?) => reply,
            () = self.overtaken() => Err(Fault::Refused),
        }
    }

    fn question(
        self,
        interface: &str,
        method: &str,
        arguments: &(impl Serialize + DynamicType),
    ) -> Answer<Message> {
        Message::method_call(self.path, method)
            .and_then(|message| message.destination(self.destination))
            .and_then(|message| message.interface(interface))
            .and_then(|message| message.build(arguments))
            .map_err(|_| Fault::Refused)
    }

    /// Returns once the app has answered a question that was asked well after now. An app answers
    /// in order, so what is open by then has been lost, and would hold up the mirror for good.
    async fn overtaken(self) {
        tokio::time::sleep(LOST_AFTER).await;
        if let Ok(later) = self.question(ACCESSIBLE, "GetRole", &()) {
            let _ = Box::pin(self.link.exchange(later)).await;
        }
        tokio::time::sleep(LOST_AFTER).await;
    }

    /// As `send`, for a question that takes a healthy app long.
    pub(super) async fn send_slow(self, interface: &str, method: &str) -> Answer<Message> {
        self.link.pulse.await_slow(self.send(interface, method, &())).await
    }

    pub(super) async fn call<T: DeserializeOwned + Type>(
        self,
        interface: &str,
        method: &str,
        arguments: &(impl Serialize + DynamicType),
    ) -> Answer<T> {
        let reply = self.send(interface, method, arguments).await?;
        reply.body().deserialize().map_err(|_| Fault::Refused)
    }

    /// Reads one property. There is no way to read all at once: `GetAll` crashes Qt 5.
    pub(super) async fn get<T: TryFrom<OwnedValue>>(
        self,
        interface: &str,
        name: &str,
    ) -> Answer<T> {
        let value: OwnedValue = self.call(PROPERTIES, "Get", &(interface, name)).await?;
        T::try_from(value).map_err(|_| Fault::Refused)
    }
}

pub(super) const PROPERTIES: &str = "org.freedesktop.DBus.Properties";

/// A refusal as `None`, for what an object need not offer.
pub(super) fn optional<T>(answer: Answer<T>) -> Answer<Option<T>> {
    match answer {
        Ok(value) => Ok(Some(value)),
        Err(Fault::Refused) => Ok(None),
        Err(Fault::Closed) => Err(Fault::Closed),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[tokio::test]
    async fn a_question_that_the_app_passes_over_is_given_up() {
        let (ours, theirs) = tokio::net::UnixStream::pair().unwrap();
        let app = zbus::connection::Builder::unix_stream(theirs).server(zbus::Guid::generate());
        let ours = zbus::connection::Builder::unix_stream(ours).p2p().build();
        let (ours, app) = tokio::try_join!(ours, app.unwrap().p2p().build()).unwrap();
        let (link, mut calls) =
            (Link::new(ours, Arc::default(), |_| {}), MessageStream::from(&app));
        let answer_only_the_second = async {
            let second = calls.by_ref().skip(1).next().await.unwrap().unwrap();
            app.reply(&second.header(), &0_u32).await.unwrap();
        };
        let lost = link.at(":1.1", "/a").call::<u32>(ACCESSIBLE, "GetIndexInParent", &());
        assert_eq!(tokio::join!(lost, answer_only_the_second).0, Err(Fault::Refused));
    }

    #[tokio::test]
    async fn an_app_at_work_on_a_long_answer_is_not_silent() {
        let pulse = Pulse::default();
        pulse.asked();
        assert_eq!(pulse.await_slow(async { pulse.silent_since() }).await, None);
        assert!(pulse.silent_since().is_some());
    }
}
