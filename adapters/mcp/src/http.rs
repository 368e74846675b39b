//! Serving over Streamable HTTP. Apps belong to the host, so they outlive a client's connection.

use std::error::Error;
use std::io::Write;
use std::path::{Path, PathBuf};
use std::time::Duration;

use glass_http::{Access, Routes, Token};
use rmcp::transport::streamable_http_server::session::local::LocalSessionManager;
use rmcp::transport::{StreamableHttpServerConfig, StreamableHttpService};

use crate::server::Server;

/// How long a silent client is remembered. Many cannot start anew when they are told to.
const CLIENT_IDLE_TIMEOUT: Duration = Duration::from_secs(24 * 60 * 60);

#[derive(Default, clap::Args)]
#[group(skip)]
pub struct Options {
    /// Serve Streamable HTTP in place of stdio
    #[arg(long)]
    pub http: bool,
    /// Where to listen; port 0 takes a free one
    #[arg(long, value_name = "HOST:PORT", default_value = "127.0.0.1:7300", requires = "http")]
    addr: String,
    /// Read the bearer token here (default: GLASS_TOKEN)
    #[arg(long, value_name = "FILE", requires = "http")]
    pub token_file: Option<PathBuf>,
    #[command(flatten)]
    pub access: Access,
}

/// Serves MCP over HTTP until SIGTERM, SIGINT or SIGHUP.
pub async fn serve(server: Server, options: &Options) -> Result<(), Box<dyn Error>> {
    let stop = glass_host::termination()?;
    let given = options.token_file.as_deref();
    let (token, file) = match glass_http::KNOWS_CALLERS {
        true => (Token::given(given)?, options.token_file.clone()),
        false => Token::given_or_kept(given).map(|(token, file)| (Some(token), file))?,
    };
    let listener = glass_http::Server::bind(&options.addr, &options.access, token)?;
    let mut notes = listener.warnings(file.as_deref());
    let kept = file.filter(|_| given.is_none());
    notes.extend(kept.map(|file| format!("clients need the token in {}", file.display())));
    notes.push(format!("listening on {}/mcp", listener.url()));
    for note in notes {
        let _ = writeln!(std::io::stderr(), "glass-mcp: {note}");
    }

    // Host, Origin and size are checked before a request gets here, as for the REST API.
    let mut config = StreamableHttpServerConfig::default().disable_allowed_hosts();
    config.max_request_body_bytes = options.access.max_body;
    let mut clients = LocalSessionManager::default();
    clients.session_config.keep_alive = Some(CLIENT_IDLE_TIMEOUT);
    let service = StreamableHttpService::new(move || Ok(server.clone()), clients.into(), config);
    Ok(listener.serve(Routes::of_service(&["/mcp", "/"], service), stop).await?)
}

/// Prints a new token, or writes it to `out` and prints nothing of it.
pub fn generate_token(out: Option<&Path>) -> Result<(), Box<dyn Error>> {
    let token = Token::generate()?;
    match out {
        Some(file) => token.save(file)?,
        None => writeln!(std::io::stdout(), "{}", token.reveal())?,
    }
    Ok(())
}
