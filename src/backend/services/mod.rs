//! The desktop that an app expects around it on Linux, served for one session.
//!
//! Notifications, the tray, the portals and the keyring answer on the session's bus. `opener` takes
//! the place of `xdg-open`, and `sound` of a sound card. What the app asks to have shown goes on the
//! [`Panel`], whose entries become elements of its tree. Nothing here opens a file or starts a
//! program that the app names.

mod chooser;
mod keyring;
mod notifications;
mod opener;
mod panel;
mod portal;
mod sound;
mod tray;
mod tray_menu;

use std::collections::HashMap;
use std::path::Path;
use std::sync::Arc;

use tokio::task::JoinSet;
use zbus::Connection;
use zbus::connection::Builder;
use zbus::zvariant::{OwnedValue, Value};

pub(crate) use self::panel::{Entry, Panel, Part};
use super::bus::Bus;
use crate::process::{Access, Scope};
use crate::{Error, Result, Theme};

/// The optional arguments of a call.
type Options = HashMap<String, OwnedValue>;

/// The running services. Dropping it ends them.
pub(crate) struct Server {
    pub panel: Arc<Panel>,
    /// What an app needs to reach those that are not on the bus.
    pub access: Access,
    _bus: Connection,
    _tasks: JoinSet<()>,
}

impl Server {
    pub(crate) async fn start(scope: &Scope, bus: &Bus, theme: Option<Theme>) -> Result<Self> {
        let (panel, mut tasks) = (Arc::new(Panel::default()), JoinSet::new());
        let mut access = opener::start(scope, &panel, &mut tasks).map_err(cannot_start)?;
        access.extend(&sound::start(scope, &mut tasks).map_err(cannot_start)?);
        let connect = async {
            let builder = Builder::address(bus.address.as_str())?.user_id(scope.app_uid());
            let builder = notifications::serve(builder, &panel)?;
            let builder = tray::serve(builder, &panel)?;
            let builder = portal::serve(builder, &panel, theme)?;
            keyring::serve(builder)?.build().await
        };
        let bus = connect.await.map_err(cannot_start)?;
        Ok(Self { panel, access, _bus: bus, _tasks: tasks })
    }
}

impl super::Services for Server {
    fn reset(&self) {
        self.panel.clear();
    }
}

/// The entries hold the connection, whose objects hold the panel.
impl Drop for Server {
    fn drop(&mut self) {
        self.panel.clear();
    }
}

fn cannot_start(cause: impl std::fmt::Display) -> Error {
    Error::backend_failed(format!("cannot start the desktop's services: {cause}"))
}

/// Writes a file, and the folder that it is in.
fn write_file(path: &Path, text: &str) -> std::io::Result<()> {
    path.parent().map_or(Ok(()), std::fs::create_dir_all)?;
    std::fs::write(path, text)
}

/// The value inside any number of variants.
fn plain<'v>(value: &'v Value<'v>) -> &'v Value<'v> {
    match value {
        Value::Value(inner) => plain(inner),
        other => other,
    }
}

fn as_text<'v>(value: &'v Value<'v>) -> Option<&'v str> {
    match plain(value) {
        Value::Str(text) => Some(text),
        Value::ObjectPath(path) => Some(path),
        _ => None,
    }
}

fn as_flag(value: &Value<'_>) -> Option<bool> {
    plain(value).downcast_ref().ok()
}

/// A label without the underscore that marks its mnemonic. Two of them stand for one.
fn without_mnemonic(label: &str) -> String {
    Vec::from_iter(label.split("__").map(|piece| piece.replace('_', ""))).join("_")
}
