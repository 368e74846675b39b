//! What a request has to pass: its Host, its Origin, the token or its caller, and the size of its body.

use std::net::{IpAddr, SocketAddr};
use std::sync::Arc;
use std::time::Duration;

use axum::body::{Body, HttpBody};
use axum::extract::{Request, State};
use axum::http::uri::Authority;
use axum::http::{HeaderMap, HeaderName, HeaderValue, Method, StatusCode, header};
use axum::middleware::Next;
use axum::response::{IntoResponse, Response};
use base64::prelude::{BASE64_URL_SAFE_NO_PAD, Engine};
use glass::ErrorCode;
use http_body_util::{BodyExt, LengthLimitError, Limited};
use tokio::sync::OnceCell;

use crate::reply::{Answer, Failure};
use crate::{Token, peer};

const MAX_BODY: usize = 8 << 20;
const MAX_CONNECTIONS: u16 = 256;
const BODY_TIMEOUT: Duration = Duration::from_secs(60);
/// The prefix of the subprotocol that holds the token. Browsers cannot set a header on a WebSocket,
/// and a URL would end up in logs and histories. So the token goes in a subprotocol: this, then the
/// token in base64url.
const TOKEN_PROTOCOL: &str = "bearer.";

/// Who may call a server, and how much. It is the command-line flags that both servers share.
#[derive(Clone, Debug, clap::Args)]
#[command(about = None, long_about = None)]
#[non_exhaustive]
pub struct Access {
    /// Also answer to this name or address in the Host header (repeatable)
    #[arg(long, value_name = "HOST", value_parser = host_flag)]
    pub allow_host: Vec<String>,
    /// Let pages of this origin call, such as http://localhost:3000 (repeatable)
    #[arg(long, value_name = "ORIGIN", value_parser = origin_flag)]
    #[allow(rustdoc::bare_urls, reason = "it is help text")]
    pub allow_origin: Vec<String>,
    /// The largest request body
    #[arg(long, value_name = "BYTES", default_value_t = MAX_BODY)]
    pub max_body: usize,
    /// The most connections at once
    #[arg(long, value_name = "N", default_value_t = MAX_CONNECTIONS)]
    #[arg(value_parser = clap::value_parser!(u16).range(1..))]
    pub max_connections: u16,
}

impl Default for Access {
    fn default() -> Self {
        Self {
            allow_host: Vec::new(),
            allow_origin: Vec::new(),
            max_body: MAX_BODY,
            max_connections: MAX_CONNECTIONS,
        }
    }
}

/// The name or address in `host[:port]`, in lower case and without brackets.
fn host_name(authority: &str) -> Option<String> {
    let parsed: Authority = authority.parse().ok()?;
    let port = authority.strip_prefix(parsed.host())?;
    let is_plain = port.is_empty() || port.strip_prefix(':')?.parse::<u16>().is_ok();
    let name = parsed.host().trim_matches(['[', ']']).to_ascii_lowercase();
    (is_plain && !name.is_empty() && !name.contains('*')).then_some(name)
}

/// The `host[:port]` of `scheme://host[:port]`.
fn origin_authority(origin: &str) -> Option<&str> {
    Some(origin.split_once("://")?.1).filter(|authority| host_name(authority).is_some())
}

fn host_flag(text: &str) -> Result<String, &'static str> {
    let address = text.parse::<IpAddr>().ok().map(|address| address.to_string());
    address.or_else(|| host_name(text)).ok_or("expected one name or address, with no scheme")
}

pub(crate) fn origin_flag(text: &str) -> Result<String, &'static str> {
    let origin = text.trim_end_matches('/').to_ascii_lowercase();
    origin_authority(&origin)
        .ok_or("expected SCHEME://HOST[:PORT]; null and * are never allowed")?;
    // Browsers leave out the usual port.
    let usual = if origin.starts_with("https:") { ":443" } else { ":80" };
    Ok(origin.strip_suffix(usual).unwrap_or(&origin).to_owned())
}

/// The two ends of a connection.
#[derive(Debug)]
pub(crate) struct Ends {
    local: SocketAddr,
    peer: SocketAddr,
    is_user: OnceCell<Result<(), &'static str>>,
}

impl Ends {
    pub(crate) fn new(local: SocketAddr, peer: SocketAddr) -> Arc<Self> {
        Arc::new(Self { local, peer, is_user: OnceCell::new() })
    }

    async fn check_caller(&self) -> Answer<()> {
        let (local, peer) = (self.local, self.peer);
        let check = async || {
            let checked = tokio::task::spawn_blocking(move || peer::check(local, peer)).await;
            checked.unwrap_or(Err(peer::UNKNOWN))
        };
        self.is_user.get_or_init(check).await.map_err(|why| {
            denied(format!(
                "with no token this server admits only its own user, and the caller {why}; \
                 see gen-token and --token-file"
            ))
        })
    }
}

#[derive(Debug)]
pub(crate) struct Guard {
    pub access: Access,
    /// Without one, a caller has to be this user.
    pub token: Option<Token>,
    /// Stands for the token, for as long as this server runs.
    pub ticket: Token,
}

fn denied(message: String) -> Failure {
    Failure::new(ErrorCode::Denied, message)
}

/// The one value of a header. A header that is given twice, or is not text, counts as one that
/// matches nothing.
fn sole<'a>(headers: &'a HeaderMap, name: &HeaderName) -> Option<&'a str> {
    let mut values = headers.get_all(name).iter();
    let first = values.next()?.to_str().ok();
    Some(first.filter(|_| values.next().is_none()).unwrap_or_default())
}

impl Guard {
    /// Checks the Host header. A page whose own name was made to resolve to this machine still
    /// sends that name.
    fn check_host(&self, request: &Request) -> Answer<()> {
        let name = sole(request.headers(), &header::HOST).and_then(host_name).unwrap_or_default();
        let local =
            request.extensions().get::<Arc<Ends>>().map(|ends| ends.local.ip().to_canonical());
        let is_ours = |address: IpAddr| {
            address.is_loopback() || address.is_unspecified() || Some(address) == local
        };
        if name == "localhost"
            || name.parse().is_ok_and(is_ours)
            || self.access.allow_host.contains(&name)
        {
            return Ok(());
        }
        Err(denied(format!(
            "this server does not answer to the host {name:.100?}; see --allow-host"
        )))
    }

    /// Checks the Origin header. Gives the origin if it is another than the server's own, and so
    /// needs CORS headers.
    fn check_origin(&self, headers: &HeaderMap) -> Answer<Option<HeaderValue>> {
        let Some(origin) = sole(headers, &header::ORIGIN) else { return Ok(None) };
        let own = origin_authority(origin).zip(sole(headers, &header::HOST));
        if self.access.allow_origin.iter().any(|allowed| allowed.eq_ignore_ascii_case(origin)) {
            Ok(headers.get(header::ORIGIN).cloned())
        } else if own.is_some_and(|(origin, host)| origin.eq_ignore_ascii_case(host)) {
            Ok(None)
        } else {
            Err(denied(format!("pages of {origin:.100?} may not call; see --allow-origin")))
        }
    }

    fn shows(&self, token: &Token, headers: &HeaderMap) -> bool {
        let bearer = sole(headers, &header::AUTHORIZATION)
            .and_then(|value| value.split_once(' '))
            .filter(|(scheme, _)| scheme.eq_ignore_ascii_case("bearer"))
            .map(|(_, shown)| shown.trim().as_bytes().to_vec());
        let in_protocol = || {
            let lists = headers.get_all(header::SEC_WEBSOCKET_PROTOCOL).iter();
            let mut offers = lists.flat_map(|list| list.to_str().unwrap_or_default().split(','));
            let encoded = offers.find_map(|offer| offer.trim().strip_prefix(TOKEN_PROTOCOL))?;
            BASE64_URL_SAFE_NO_PAD.decode(encoded).ok()
        };
        bearer.or_else(in_protocol).is_some_and(|it| token.matches(&it) | self.ticket.matches(&it))
    }

    async fn read(&self, body: Body) -> Answer<Body> {
        let limit = self.access.max_body;
        let too_large = || {
            Failure::invalid(format!("the body is over the limit of {limit} bytes; see --max-body"))
                .with_status(StatusCode::PAYLOAD_TOO_LARGE)
        };
        if body.size_hint().lower() > limit as u64 {
            return Err(too_large());
        }
        match tokio::time::timeout(BODY_TIMEOUT, Limited::new(body, limit).collect()).await {
            Ok(Ok(whole)) => Ok(whole.to_bytes().into()),
            Ok(Err(cause)) if cause.is::<LengthLimitError>() => Err(too_large()),
            Ok(Err(cause)) => Err(Failure::invalid(format!("cannot read the body: {cause}"))),
            Err(_) => Err(Failure::new(ErrorCode::Timeout, "the body did not arrive in a minute")
                .with_status(StatusCode::REQUEST_TIMEOUT)),
        }
    }
}

/// The middleware of every route: checks Host and Origin, and adds the headers that all replies
/// carry.
pub(crate) async fn admit(
    State(guard): State<Arc<Guard>>,
    request: Request,
    next: Next,
) -> Response {
    let checked = guard.check_host(&request).and_then(|()| guard.check_origin(request.headers()));
    let mut response = match checked {
        Err(refusal) => refusal.into_response(),
        Ok(None) => next.run(request).await,
        Ok(Some(origin)) => across_origins(origin, request, next).await,
    };
    let headers = response.headers_mut();
    headers.entry(header::CACHE_CONTROL).or_insert(HeaderValue::from_static("no-store"));
    headers.insert(header::X_CONTENT_TYPE_OPTIONS, HeaderValue::from_static("nosniff"));
    headers.append(header::VARY, HeaderValue::from_static("origin"));
    response
}

async fn across_origins(origin: HeaderValue, request: Request, next: Next) -> Response {
    let asked = request.headers();
    let is_preflight = request.method() == Method::OPTIONS
        && asked.contains_key(header::ACCESS_CONTROL_REQUEST_METHOD);
    let mut response = if is_preflight {
        let headers = asked.get(header::ACCESS_CONTROL_REQUEST_HEADERS).cloned();
        let headers = headers.map(|headers| [(header::ACCESS_CONTROL_ALLOW_HEADERS, headers)]);
        let methods = [(header::ACCESS_CONTROL_ALLOW_METHODS, "GET, POST, DELETE")];
        (StatusCode::NO_CONTENT, methods, headers, ()).into_response()
    } else {
        let exposed = [(header::ACCESS_CONTROL_EXPOSE_HEADERS, "*")];
        (exposed, next.run(request).await).into_response()
    };
    response.headers_mut().insert(header::ACCESS_CONTROL_ALLOW_ORIGIN, origin);
    response
}

/// The middleware of all but the open routes: checks the token or else the caller, and only then
/// reads the body.
pub(crate) async fn authorize(
    State(guard): State<Arc<Guard>>,
    request: Request,
    next: Next,
) -> Response {
    let (mut parts, body) = request.into_parts();
    match (&guard.token, parts.extensions.get::<Arc<Ends>>()) {
        (Some(token), _) if guard.shows(token, &parts.headers) => {}
        (None, Some(ends)) => {
            if let Err(refusal) = ends.check_caller().await {
                return refusal.into_response();
            }
        }
        _ => {
            let refusal =
                denied("the token is missing or wrong; send Authorization: Bearer TOKEN".into());
            let challenge = [(header::WWW_AUTHENTICATE, "Bearer")];
            return (challenge, refusal.with_status(StatusCode::UNAUTHORIZED)).into_response();
        }
    }
    parts.extensions.insert(guard.clone());
    match guard.read(body).await {
        Ok(body) => next.run(Request::from_parts(parts, body)).await,
        Err(refusal) => ([(header::CONNECTION, "close")], refusal).into_response(),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_host_is_a_name_and_at_most_a_port() {
        assert_eq!(host_name("LocalHost:80").unwrap(), "localhost");
        assert_eq!(host_name("[::1]:80").unwrap(), "::1");
        for bad in ["", "a@localhost", "localhost:80@a", "localhost:x", "localhost/a", "*", ":80"] {
            assert_eq!(host_name(bad), None, "{bad}");
        }
    }

    #[test]
    fn an_allowed_origin_is_written_as_browsers_send_it() {
        assert_eq!(origin_flag("HTTPS://App.test:443/").unwrap(), "https://app.test");
        assert_eq!(origin_flag("http://app.test:8080").unwrap(), "http://app.test:8080");
        for bad in ["null", "*", "app.test", "http://*.test", "http://app.test/page"] {
            assert!(origin_flag(bad).is_err(), "{bad}");
        }
    }
}
