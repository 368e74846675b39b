//! `glass show`: the dashboard, over the daemon's sessions.

use std::path::Path;
use std::sync::{Arc, Mutex, PoisonError};

use clap::{Args, Command};
use glass::{Error, ErrorCode, Result};
use glass_host::Host;
use glass_http::{Access, Api, Server, Token};
use serde_json::json;

use crate::show::Printer;
use crate::{Status, command, daemon};

const USUAL_ADDRESS: &str = "127.0.0.1:7879";
const ANY_ADDRESS: &str = "127.0.0.1:0";

#[derive(Debug, Args)]
#[group(skip)]
pub struct Request {
    /// Open the dashboard of this `glass serve` or `glass-mcp --dashboard` instead
    url: Option<String>,
    /// The port on 127.0.0.1 (default: 7879, or a free one if that is taken)
    #[arg(long, conflicts_with = "url")]
    port: Option<u16>,
    /// Read the token here (default: GLASS_TOKEN, else ~/.local/state/glass/token, which is made)
    #[arg(long, value_name = "FILE")]
    token_file: Option<std::path::PathBuf>,
    /// Only print where it is
    #[arg(long, conflicts_with = "url")]
    no_open: bool,
}

pub fn declare() -> Command {
    Request::augment_args(Command::new("show"))
        .about("Watch and drive sessions in a browser")
        .after_help(command::examples(
            "show\nshow --no-open --port 8000\nshow http://127.0.0.1:7301",
        ))
}

pub fn run(request: &Request, printer: Printer) -> Result<Status> {
    let (token, file) = Token::given_or_kept(request.token_file.as_deref())?;
    let url = match &request.url {
        Some(url) => url.trim_end_matches('/').to_owned(),
        None => daemon::show(request.port, token.reveal(), |warning| printer.note(warning))?,
    };
    if !request.no_open {
        match (glass_http::open_in_browser(&url, &token)?, &request.url) {
            (Ok(()), _) => {}
            (Err(why), None) => printer.note(&format!("{why}; open the address yourself")),
            (Err(why), Some(_)) => return Err(Error::new(ErrorCode::MissingDependency, why)),
        }
    }
    let source = file.as_deref().map_or("GLASS_TOKEN".into(), Path::to_string_lossy);
    let text = format!("the dashboard is at {url}/\nthe token is in {source}\n");
    let file = file.as_deref().map(Path::to_string_lossy);
    Ok(printer.report(json!({ "url": url, "token_file": file }), &text))
}

/// The daemon's side. It listens from the first `glass show` until the daemon ends.
#[derive(Default)]
pub struct Dashboard(Mutex<Option<Serving>>);

struct Serving {
    api: Api,
    token: Token,
    port: u16,
    url: String,
}

impl Dashboard {
    /// Serves the dashboard if it does not yet, and gives its URL.
    pub fn show(&self, host: &Arc<Host>, port: Option<u16>, token: &str) -> Result<String> {
        let mut serving = self.0.lock().unwrap_or_else(PoisonError::into_inner);
        if let Some(serving) = &*serving {
            let other = match port {
                _ if serving.token.reveal() != token => "with another token",
                Some(port) if port != 0 && port != serving.port => "and stays there",
                _ => return Ok(serving.url.clone()),
            };
            let url = &serving.url;
            let message = format!("the dashboard is at {url} {other} until `glass shutdown`");
            return Err(Error::new(ErrorCode::InvalidInput, message));
        }
        let token = Token::parse(token.as_bytes(), "the request")?;
        let bind = |address: &str| Server::bind(address, &Access::default(), Some(token.clone()));
        let server = match port {
            Some(port) => bind(&format!("127.0.0.1:{port}"))?,
            None => bind(USUAL_ADDRESS).or_else(|_| bind(ANY_ADDRESS))?,
        };
        let (api, port, url) = (Api::new(host.clone()), server.address().port(), server.url());
        tokio::spawn(server.serve(api.clone().routes(), std::future::pending()));
        Ok(serving.insert(Serving { api, token, port, url }).url.clone())
    }

    /// Whether a page is open.
    pub fn is_watched(&self) -> bool {
        let serving = self.0.lock().unwrap_or_else(PoisonError::into_inner);
        serving.as_ref().is_some_and(|serving| serving.api.has_listeners())
    }
}
