//! The dashboard, on an address of its own beside either transport.

use std::io::Write;
use std::path::Path;
use std::sync::Arc;

use glass::Result;
use glass_host::Host;
use glass_http::{Access, Api, Server, Token};

/// The address that is tried first. Each agent has a server of its own, so only the first gets the
/// usual port.
const USUAL_ADDRESS: &str = "127.0.0.1:7301";
const ANY_ADDRESS: &str = "127.0.0.1:0";

/// Listens now, and serves on the current runtime for as long as that runs.
pub fn spawn(
    host: Arc<Host>,
    address: Option<&str>,
    access: &Access,
    token_file: Option<&Path>,
) -> Result<()> {
    let (token, file) = Token::given_or_kept(token_file)?;
    let bind = |address| Server::bind(address, access, Some(token.clone()));
    let server =
        address.map_or_else(|| bind(USUAL_ADDRESS).or_else(|_| bind(ANY_ADDRESS)), bind)?;
    let source = file.as_deref().map_or("GLASS_TOKEN".into(), Path::to_string_lossy);
    let mut notes = server.warnings(file.as_deref());
    notes.push(format!("the dashboard is at {}/ and its token is in {source}", server.url()));
    for note in notes {
        let _ = writeln!(std::io::stderr(), "glass-mcp: {note}");
    }
    tokio::spawn(server.serve(Api::new(host).routes(), std::future::pending()));
    Ok(())
}
