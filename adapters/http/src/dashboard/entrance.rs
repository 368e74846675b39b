//! The page on disk that leads a browser to the dashboard, signed in.

use std::io::{self, Read, Write};
use std::net::{SocketAddr, TcpStream, ToSocketAddrs};
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};
use std::time::{Duration, SystemTime};

use axum::http::Uri;
use base64::prelude::{BASE64_URL_SAFE_NO_PAD, Engine};
use glass::{Error, ErrorCode, Result};

use crate::{Token, peer, token};

/// How long the page leads anywhere. Later, something else may have the port.
const LIFETIME: Duration = Duration::from_secs(60);
const ANSWER_TIMEOUT: Duration = Duration::from_secs(5);

/// Opens the dashboard in a browser. The inner failure is that there is no browser to open it in.
pub fn open_in_browser(url: &str, token: &Token) -> Result<Result<(), String>> {
    let setting = |name| std::env::var(name).ok().filter(|value| !value.is_empty());
    let browser = match setting("BROWSER") {
        Some(browser) => browser,
        None if cfg!(windows) => "explorer.exe".to_owned(),
        None if cfg!(target_os = "macos") => "open".to_owned(),
        None if setting("DISPLAY").or_else(|| setting("WAYLAND_DISPLAY")).is_some() => {
            "xdg-open".to_owned()
        }
        None => return Ok(Err("there is no display for a browser".to_owned())),
    };
    let mut program = Command::new(&browser);
    program.arg(write_entrance(url, token)?).env_remove("GLASS_TOKEN");
    program.stdin(Stdio::null()).stdout(Stdio::null()).stderr(Stdio::null());
    #[cfg(unix)]
    std::os::unix::process::CommandExt::process_group(&mut program, 0);
    Ok(program.spawn().map(drop).map_err(|cause| format!("cannot run {browser:?}: {cause}")))
}

/// The address at `origin` that signs a browser in.
pub(super) fn link(origin: &str, token: &Token) -> String {
    format!("{origin}/#token={}", BASE64_URL_SAFE_NO_PAD.encode(token.reveal()))
}

/// Writes a page that only the user can read, and that leads a browser to the dashboard at `url`
/// with the token. Other users could read that link itself in a browser's command line.
///
/// # Errors
///
/// `denied` if the system tells that the port is another user's, or a sandboxed program's.
fn write_entrance(url: &str, token: &Token) -> Result<PathBuf> {
    let invalid = |message| Error::new(ErrorCode::InvalidInput, message);
    let origin = crate::guard::origin_flag(url).ok().filter(|origin| {
        let is_plain = |c: char| c.is_ascii_alphanumeric() || ":/.-_[]".contains(c);
        origin.chars().all(is_plain)
            && ["http://", "https://"].iter().any(|it| origin.starts_with(it))
    });
    let origin = origin.ok_or_else(|| invalid(format!("{url:.100?} is not http://HOST:PORT")))?;
    if peer::IS_KNOWN {
        check_listeners(&origin)?;
    }
    let link = link(&origin, token);
    let expiry = (SystemTime::UNIX_EPOCH.elapsed().unwrap_or_default() + LIFETIME).as_millis();
    let page = format!(
        "<!doctype html><title>glass</title><p>To open the dashboard, run <code>glass show</code>.\
         <script>if (Date.now() < {expiry}) location.replace(\"{link}\")</script>"
    );
    let file = token::own_folder()?.join("dashboard.html");
    let save = |file: &Path| token::draft(file, &page)?.persist(file).map_err(|it| it.error);
    save(&file).map_err(|cause| invalid(format!("cannot write {file:?}: {cause}")))?;
    Ok(file)
}

/// Checks whatever listens on loopback at a plain `origin`. A name may have two addresses.
fn check_listeners(origin: &str) -> Result<()> {
    let Ok(uri) = origin.parse::<Uri>() else { return Ok(()) };
    let host = uri.host().unwrap_or_default().trim_matches(['[', ']']);
    let is_local =
        host == "localhost" || host.parse().is_ok_and(|ip: std::net::IpAddr| ip.is_loopback());
    if !is_local || uri.scheme_str() != Some("http") {
        return Ok(());
    }
    let addresses = (host, uri.port_u16().unwrap_or(80)).to_socket_addrs();
    let checks: Vec<_> = addresses.into_iter().flatten().filter_map(|it| ask(it).ok()).collect();
    if checks.is_empty() {
        return Err(Error::new(ErrorCode::InvalidInput, format!("nothing answers at {origin}")));
    }
    checks.into_iter().collect::<Result<(), _>>().map_err(|why| {
        let remedy = "if you trust it, open the address yourself and paste the token";
        Error::new(ErrorCode::Denied, format!("what listens at {origin} {why}; {remedy}"))
    })
}

/// Checks who listens at one address. The other end has an owner only once it has been accepted,
/// which an answer shows.
fn ask(address: SocketAddr) -> io::Result<Result<(), &'static str>> {
    let mut stream = TcpStream::connect_timeout(&address, ANSWER_TIMEOUT)?;
    stream.set_read_timeout(Some(ANSWER_TIMEOUT))?;
    let answered = write!(stream, "GET /health HTTP/1.1\r\nHost: localhost\r\n\r\n")
        .and_then(|()| stream.read_exact(&mut [0]));
    let local = stream.local_addr()?;
    Ok(answered.map_or(Err(peer::UNKNOWN), |()| peer::check(local, address)))
}
