//! `org.freedesktop.portal.Desktop`: choosing files, opening an address, and the theme.

use std::collections::HashMap;
use std::os::fd::AsRawFd;
use std::sync::Arc;

use zbus::connection::Builder;
use zbus::message::Header;
use zbus::names::UniqueName;
use zbus::object_server::ResponseDispatchNotifier;
use zbus::zvariant::{self, OwnedObjectPath, OwnedValue, Value};
use zbus::{Connection, fdo, interface};

use super::chooser::Chooser;
use super::panel::Panel;
use super::{Options, as_text, opener};
use crate::{Theme, runtime};

const NAME: &str = "org.freedesktop.portal.Desktop";
const PATH: &str = "/org/freedesktop/portal/desktop";
const APPEARANCE: &str = "org.freedesktop.appearance";
const COLOR_SCHEME: &str = "color-scheme";

pub(super) fn serve<'a>(
    builder: Builder<'a>,
    panel: &Arc<Panel>,
    theme: Option<Theme>,
) -> zbus::Result<Builder<'a>> {
    let color_scheme = theme.map_or(0, |theme| if theme == Theme::Dark { 1 } else { 2 });
    let builder = builder.serve_at(PATH, FileChooser(panel.clone()))?;
    let builder = builder.serve_at(PATH, OpenUri(panel.clone()))?;
    builder.serve_at(PATH, Settings { color_scheme })?.name(NAME)
}

/// A call whose result comes later, as a signal.
pub(super) struct Request {
    bus: Connection,
    caller: UniqueName<'static>,
    path: OwnedObjectPath,
    /// Its number on the panel.
    pub number: u32,
}

impl Request {
    fn new(
        bus: &Connection,
        call: &Header<'_>,
        options: &Options,
        panel: &Panel,
    ) -> fdo::Result<Self> {
        let caller = call.sender().ok_or(zbus::Error::MissingField)?.to_owned();
        let number = panel.next_number();
        let token = options.get("handle_token").and_then(|it| as_text(it));
        let token = token.map_or_else(|| format!("t{number}"), str::to_owned);
        let folder = caller.trim_start_matches(':').replace('.', "_");
        let path =
            format!("{PATH}/request/{folder}/{token}").try_into().map_err(zbus::Error::from)?;
        Ok(Self { bus: bus.clone(), caller, path, number })
    }

    /// Sends the results, or with `None` says that the user has cancelled.
    pub(super) async fn respond(
        &self,
        results: Option<HashMap<&str, Value<'_>>>,
    ) -> zbus::Result<()> {
        let _ = self.bus.object_server().remove::<Handle, _>(&self.path).await;
        // GTK 3 reads the list of files also then, and crashes without one.
        let no_files = || HashMap::from([("uris", Value::from(Vec::<&str>::new()))]);
        let response = (u32::from(results.is_none()), results.unwrap_or_else(no_files));
        let interface = "org.freedesktop.portal.Request";
        self.bus
            .emit_signal(Some(self.caller.as_str()), &self.path, interface, "Response", &response)
            .await
    }
}

/// The object through which an app withdraws its request.
struct Handle {
    panel: Arc<Panel>,
    number: u32,
}

#[interface(name = "org.freedesktop.portal.Request")]
impl Handle {
    fn close(&self, #[zbus(connection)] bus: &Connection, #[zbus(header)] call: Header<'_>) {
        self.panel.remove(self.number);
        let (bus, path) = (bus.clone(), call.path().map(|path| path.to_owned()));
        let Some(path) = path else { return };
        runtime::detach(async move { drop(bus.object_server().remove::<Self, _>(path).await) });
    }
}

struct FileChooser(Arc<Panel>);

impl FileChooser {
    async fn ask(
        &self,
        chooser: impl FnOnce(Request) -> Chooser,
        request: Request,
    ) -> fdo::Result<OwnedObjectPath> {
        let (path, number) = (request.path.clone(), request.number);
        request.bus.object_server().at(&path, Handle { panel: self.0.clone(), number }).await?;
        self.0.show(number, Arc::new(chooser(request)));
        Ok(path)
    }
}

#[interface(name = "org.freedesktop.portal.FileChooser")]
impl FileChooser {
    async fn open_file(
        &self,
        #[zbus(connection)] bus: &Connection,
        #[zbus(header)] call: Header<'_>,
        _parent_window: &str,
        title: &str,
        options: Options,
    ) -> fdo::Result<OwnedObjectPath> {
        let request = Request::new(bus, &call, &options, &self.0)?;
        self.ask(|request| Chooser::new(request, title, "Open", &options), request).await
    }

    async fn save_file(
        &self,
        #[zbus(connection)] bus: &Connection,
        #[zbus(header)] call: Header<'_>,
        _parent_window: &str,
        title: &str,
        options: Options,
    ) -> fdo::Result<OwnedObjectPath> {
        let request = Request::new(bus, &call, &options, &self.0)?;
        self.ask(|request| Chooser::new(request, title, "Save", &options), request).await
    }

    /// Version 3 is the first that chooses folders.
    #[zbus(property, name = "version")]
    fn version(&self) -> u32 {
        3
    }
}

struct OpenUri(Arc<Panel>);

/// The path of a request that succeeds as soon as the app has that path.
type Granted = ResponseDispatchNotifier<OwnedObjectPath>;

impl OpenUri {
    fn note(
        &self,
        bus: &Connection,
        call: &Header<'_>,
        options: &Options,
        what: &str,
    ) -> fdo::Result<Granted> {
        let request = Request::new(bus, call, options, &self.0)?;
        opener::note(&self.0, what);
        let (reply, is_sent) = ResponseDispatchNotifier::new(request.path.clone());
        runtime::detach(async move {
            is_sent.await;
            let _ = request.respond(Some(HashMap::new())).await;
        });
        Ok(reply)
    }
}

#[interface(name = "org.freedesktop.portal.OpenURI")]
impl OpenUri {
    #[zbus(name = "OpenURI")]
    fn open_uri(
        &self,
        #[zbus(connection)] bus: &Connection,
        #[zbus(header)] call: Header<'_>,
        _parent_window: &str,
        uri: &str,
        options: Options,
    ) -> fdo::Result<Granted> {
        self.note(bus, &call, &options, uri)
    }

    fn open_file(
        &self,
        #[zbus(connection)] bus: &Connection,
        #[zbus(header)] call: Header<'_>,
        _parent_window: &str,
        file: zvariant::Fd<'_>,
        options: Options,
    ) -> fdo::Result<Granted> {
        let path = std::fs::read_link(format!("/proc/self/fd/{}", file.as_raw_fd()));
        self.note(bus, &call, &options, &path.map_err(zbus::Error::from)?.to_string_lossy())
    }

    fn open_directory(
        &self,
        #[zbus(connection)] bus: &Connection,
        #[zbus(header)] call: Header<'_>,
        parent_window: &str,
        file: zvariant::Fd<'_>,
        options: Options,
    ) -> fdo::Result<Granted> {
        self.open_file(bus, call, parent_window, file, options)
    }

    #[zbus(property, name = "version")]
    fn version(&self) -> u32 {
        3
    }
}

#[derive(Debug, zbus::DBusError)]
#[zbus(prefix = "org.freedesktop.portal.Error")]
enum SettingError {
    NotFound(String),
}

struct Settings {
    color_scheme: u32,
}

#[interface(name = "org.freedesktop.portal.Settings")]
impl Settings {
    fn read_all(&self, namespaces: Vec<&str>) -> HashMap<&str, HashMap<&str, OwnedValue>> {
        let asks_for_it = |pattern: &&str| match pattern.strip_suffix('*') {
            Some(start) => APPEARANCE.starts_with(start),
            None => ["", APPEARANCE].contains(pattern),
        };
        let is_wanted = namespaces.is_empty() || namespaces.iter().any(asks_for_it);
        let settings = HashMap::from([(COLOR_SCHEME, self.color_scheme.into())]);
        is_wanted.then_some((APPEARANCE, settings)).into_iter().collect()
    }

    fn read_one(&self, namespace: &str, key: &str) -> Result<Value<'static>, SettingError> {
        match (namespace, key) {
            (APPEARANCE, COLOR_SCHEME) => Ok(self.color_scheme.into()),
            _ => Err(SettingError::NotFound("Requested setting not found".into())),
        }
    }

    /// Its clients expect one variant more than those of `ReadOne`.
    fn read(&self, namespace: &str, key: &str) -> Result<Value<'static>, SettingError> {
        self.read_one(namespace, key).map(|value| Value::Value(Box::new(value)))
    }

    #[zbus(property, name = "version")]
    fn version(&self) -> u32 {
        2
    }
}
