//! One blocking connection to an X server. Only a worker's thread uses it.

use std::cell::{Cell, RefCell};
use std::collections::VecDeque;
use std::time::Duration;

use x11rb::connection::{Connection, RequestConnection, SequenceNumber};
use x11rb::errors::{ConnectError, ConnectionError, ReplyError, ReplyOrIdError};
use x11rb::protocol::xproto::{
    Atom, AtomEnum, ClientMessageEvent, ConnectionExt as _, CreateWindowAux, EventMask, PropMode,
    Timestamp, Window, WindowClass,
};
use x11rb::protocol::{ErrorKind, Event};
use x11rb::rust_connection::RustConnection;
use x11rb::wrapper::ConnectionExt as _;

use super::address::Socket;
use super::atoms::Atoms;
use crate::{Error, Size};

/// Why work on a connection failed.
pub(super) enum Fault {
    /// The connection is unusable.
    Lost(ConnectionError),
    /// One request failed; the connection is fine.
    Refused(Error),
}

pub(super) type Outcome<T = ()> = Result<T, Fault>;

impl Fault {
    pub(super) fn window_gone() -> Self {
        Self::Refused(crate::backend::window_gone())
    }
}

impl From<Error> for Fault {
    fn from(error: Error) -> Self {
        Self::Refused(error)
    }
}

impl From<ConnectionError> for Fault {
    fn from(cause: ConnectionError) -> Self {
        Self::Lost(cause)
    }
}

impl From<ReplyError> for Fault {
    fn from(cause: ReplyError) -> Self {
        match cause {
            ReplyError::ConnectionError(cause) => Self::Lost(cause),
            ReplyError::X11Error(error) => match error.error_kind {
                ErrorKind::Window | ErrorKind::Drawable => Self::window_gone(),
                kind => Self::Refused(Error::backend_failed(format!(
                    "the X server refused {} with Bad{kind:?}",
                    error.request_name.unwrap_or("a request")
                ))),
            },
        }
    }
}

impl From<ReplyOrIdError> for Fault {
    fn from(cause: ReplyOrIdError) -> Self {
        match cause {
            ReplyOrIdError::ConnectionError(cause) => Self::Lost(cause),
            ReplyOrIdError::X11Error(error) => ReplyError::X11Error(error).into(),
            ReplyOrIdError::IdsExhausted => {
                Error::backend_failed("the X server has no resource ids left").into()
            }
        }
    }
}

impl From<Fault> for Error {
    fn from(fault: Fault) -> Self {
        match fault {
            Fault::Lost(cause) => display_lost().context(cause),
            Fault::Refused(error) => error,
        }
    }
}

pub(super) fn display_lost() -> Error {
    Error::backend_failed("the X server has gone; restart the session")
}

/// Turns a failed request into `None`. A request fails when its window has just closed.
pub(super) fn optional<T>(result: Result<T, impl Into<Fault>>) -> Outcome<Option<T>> {
    match result.map_err(Into::into) {
        Ok(value) => Ok(Some(value)),
        Err(Fault::Refused(_)) => Ok(None),
        Err(lost) => Err(lost),
    }
}

/// A connection to an X server, with its atoms and its screen.
pub(super) struct Link {
    pub conn: RustConnection,
    pub atoms: Atoms,
    pub screen: usize,
    pub root: Window,
    pub size: Size,
    /// A window of ours that is never shown.
    pub own_window: Window,
    /// Events that were read while looking for another one.
    backlog: RefCell<VecDeque<(Event, SequenceNumber)>>,
    last_time: Cell<Timestamp>,
}

impl Link {
    pub(super) fn open(socket: Socket) -> Outcome<Self> {
        let Socket { stream, screen, credentials } = socket;
        let (name, data) = (credentials.name, credentials.data);
        let conn = RustConnection::connect_to_stream_with_auth_info(stream, screen, name, data)
            .map_err(|cause| {
                Error::backend_failed(match cause {
                    ConnectError::SetupFailed(refusal) => format!(
                        "the X server refused the connection ({}); check XAUTHORITY",
                        String::from_utf8_lossy(&refusal.reason).trim()
                    ),
                    cause => format!("cannot connect to the X server: {cause}"),
                })
            })?;
        let Some(info) = conn.setup().roots.get(screen) else {
            return Err(Error::backend_failed(format!("the display has no screen {screen}")).into());
        };
        let root = info.root;
        let size = Size::new(info.width_in_pixels.into(), info.height_in_pixels.into());
        let atoms = Atoms::new(&conn)?.reply()?;
        let (backlog, last_time) = Default::default();
        let mut link = Self { conn, atoms, screen, root, size, own_window: 0, backlog, last_time };
        link.own_window = link.hidden_window()?;
        Ok(link)
    }

    /// Creates an unmapped window that reports changes to its properties. It is not input-only,
    /// since window managers that set a border could not move it then.
    pub(super) fn hidden_window(&self) -> Outcome<Window> {
        let id = self.conn.generate_id()?;
        let aux = CreateWindowAux::new().event_mask(EventMask::PROPERTY_CHANGE);
        self.conn.create_window(
            0,
            id,
            self.root,
            -1,
            -1,
            1,
            1,
            0,
            WindowClass::INPUT_OUTPUT,
            0,
            &aux,
        )?;
        Ok(id)
    }

    pub(super) fn atom(&self, name: &str) -> Outcome<Atom> {
        Ok(self.conn.intern_atom(false, name.as_bytes())?.reply()?.atom)
    }

    pub(super) fn has_extension(&self, name: &'static str) -> Outcome<bool> {
        Ok(self.conn.extension_information(name)?.is_some())
    }

    pub(super) fn require_extension(&self, name: &'static str) -> Outcome {
        if self.has_extension(name)? {
            return Ok(());
        }
        let message = format!("the X server lacks the {name} extension; use a private display");
        Err(Error::unsupported(message).into())
    }

    /// Returns once the server has handled every request, and its events so far can be read.
    pub(super) fn sync(&self) -> Outcome {
        Ok(self.conn.sync()?)
    }

    /// The next event that has arrived, with the number of our last request before it.
    pub(super) fn next_event(&self) -> Outcome<Option<(Event, SequenceNumber)>> {
        if let Some(event) = self.backlog.borrow_mut().pop_front() {
            return Ok(Some(event));
        }
        self.read_event()
    }

    fn read_event(&self) -> Outcome<Option<(Event, SequenceNumber)>> {
        while let Some((bytes, sequence)) = self.conn.poll_for_raw_event_with_sequence()? {
            // Any client can send us a malformed event.
            if let Ok(event) = self.conn.parse_event(&bytes) {
                return Ok(Some((event, sequence)));
            }
        }
        Ok(None)
    }

    /// The server's time, never the same twice: of two claims made at one time, the older can win.
    pub(super) fn now(&self) -> Outcome<Timestamp> {
        loop {
            self.set_words(self.own_window, self.atoms._GLASS_CLOCK, AtomEnum::CARDINAL, &[])?;
            self.sync()?;
            let mut time = x11rb::CURRENT_TIME;
            while let Some(event) = self.read_event()? {
                match &event.0 {
                    Event::PropertyNotify(tick) if tick.window == self.own_window => {
                        time = tick.time
                    }
                    _ => self.backlog.borrow_mut().push_back(event),
                }
            }
            if time == x11rb::CURRENT_TIME || self.last_time.replace(time) != time {
                return Ok(time);
            }
            std::thread::sleep(Duration::from_micros(500));
        }
    }

    pub(super) fn set_words(
        &self,
        window: Window,
        property: impl Into<Atom>,
        kind: impl Into<Atom>,
        words: &[u32],
    ) -> Outcome {
        self.conn.change_property32(PropMode::REPLACE, window, property, kind, words)?;
        Ok(())
    }

    pub(super) fn set_bytes(
        &self,
        window: Window,
        property: impl Into<Atom>,
        kind: impl Into<Atom>,
        bytes: &[u8],
    ) -> Outcome {
        self.conn.change_property8(PropMode::REPLACE, window, property, kind, bytes)?;
        Ok(())
    }

    /// Sends `window` a message of one of its `WM_PROTOCOLS`.
    pub(super) fn send_protocol(&self, window: Window, protocol: Atom, time: u32) -> Outcome {
        let data = [protocol, time, window, 0, 0];
        let message = ClientMessageEvent::new(32, window, self.atoms.WM_PROTOCOLS, data);
        self.conn.send_event(false, window, EventMask::NO_EVENT, message)?;
        Ok(())
    }

    /// Sends the display's window manager a request about `window`.
    pub(super) fn ask_manager(&self, window: Window, request: Atom, data: [u32; 5]) -> Outcome {
        let mask = EventMask::SUBSTRUCTURE_REDIRECT | EventMask::SUBSTRUCTURE_NOTIFY;
        let message = ClientMessageEvent::new(32, window, request, data);
        self.conn.send_event(false, self.root, mask, message)?;
        Ok(())
    }
}

/// A position as the protocol's 16 bits can hold it.
pub(super) fn coordinate(value: i32) -> i16 {
    value.clamp(i16::MIN.into(), i16::MAX.into()) as i16
}

/// A width or height that the protocol accepts.
pub(super) fn extent(value: u32) -> u16 {
    value.clamp(1, i16::MAX as u32) as u16
}
