//! A private D-Bus bus with nothing to activate.

use std::os::unix::ffi::OsStrExt;
use std::path::Path;

use crate::process::{Access, Scope, Tool};
use crate::{Error, Result};

/// A running bus.
pub(crate) struct Bus {
    pub address: String,
    /// What an app needs to use it as its session bus.
    pub access: Access,
}

/// Starts a bus whose socket is called `name`, and returns once it takes connections.
pub(crate) async fn start(scope: &Scope, name: &str) -> Result<Bus> {
    let socket = scope.runtime_dir().join(name);
    let address = address_of(&socket);
    let config = scope.dir().join(format!("{name}.conf"));
    std::fs::write(&config, configuration(&address)).map_err(|cause| {
        Error::backend_failed(format!("cannot write {}: {cause}", config.display()))
    })?;
    let args = ["--nofork".into(), "--print-address".into(), "--config-file".into(), config.into()];
    scope.service(Tool::DbusDaemon, &args, &[]).await?.first_line().await?;
    let env = [("DBUS_SESSION_BUS_ADDRESS".to_owned(), address.clone().into())].into();
    Ok(Bus { address, access: Access { env, paths: vec![socket], ..Access::default() } })
}

/// The error for a message that the session's bus did not take.
pub(super) fn ended(cause: zbus::Error) -> Error {
    Error::backend_failed(format!("the session's bus has ended ({cause}); restart the session"))
}

/// The D-Bus address of `socket`. Its escaping also makes it safe to put in XML.
fn address_of(socket: &Path) -> String {
    let escaped = socket.as_os_str().as_bytes().iter().map(|&byte| {
        if byte.is_ascii_alphanumeric() || b"-_/.".contains(&byte) {
            char::from(byte).to_string()
        } else {
            format!("%{byte:02x}")
        }
    });
    format!("unix:path={}", escaped.collect::<String>())
}

/// The configuration file of the bus, with a desktop's limits.
///
/// The owner-only folder is what guards the bus, so a client that is mistaken about its own user,
/// as happens across user namespaces, may connect anonymously.
fn configuration(address: &str) -> String {
    format!(
        r#"<busconfig>
  <type>session</type>
  <listen>{address}</listen>
  <auth>EXTERNAL</auth>
  <auth>ANONYMOUS</auth>
  <allow_anonymous/>
  <apparmor mode="disabled"/>
  <policy context="default">
    <allow send_destination="*" eavesdrop="true"/>
    <allow eavesdrop="true"/>
    <allow own="*"/>
  </policy>
  <limit name="max_incoming_bytes">1000000000</limit>
  <limit name="max_outgoing_bytes">1000000000</limit>
  <limit name="max_message_size">134217728</limit>
  <limit name="auth_timeout">240000</limit>
  <limit name="max_match_rules_per_connection">50000</limit>
  <limit name="max_replies_per_connection">50000</limit>
</busconfig>
"#
    )
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::Sandbox;

    #[test]
    fn an_odd_path_is_escaped() {
        assert_eq!(address_of(Path::new("/tmp/a b<,")), "unix:path=/tmp/a%20b%3c%2c");
    }

    #[tokio::test]
    async fn the_bus_knows_a_client_as_the_apps_user_and_ends_with_its_scope() {
        for level in [Sandbox::Off, Sandbox::Default] {
            let scope = Scope::for_sandbox(level).await.unwrap();
            let bus = start(&scope, "bus").await.unwrap();
            let client = zbus::connection::Builder::address(bus.address.as_str()).unwrap();
            let client = client.user_id(scope.app_uid()).build().await.unwrap();
            let daemon = zbus::fdo::DBusProxy::new(&client).await.unwrap();
            let name = client.unique_name().unwrap().into();
            assert_eq!(daemon.get_connection_unix_user(name).await.unwrap(), scope.app_uid());
            scope.close().await;
            assert!(daemon.get_id().await.is_err());
            assert!(!scope.dir().exists());
        }
    }
}
