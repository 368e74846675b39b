//! The page's files, which are the same for everyone and so need no token.

use axum::Router;
use axum::http::header;
use axum::routing::get;

use crate::Api;

/// The page's content security policy: nothing from elsewhere, nothing inline, no framing, and no
/// way to turn a string into markup.
const POLICY: &str = "default-src 'none'; script-src 'self'; style-src 'self'; img-src 'self'; \
    connect-src 'self'; base-uri 'none'; form-action 'none'; frame-ancestors 'none'; \
    require-trusted-types-for 'script'; trusted-types 'none'";

macro_rules! files {
    ($($name:literal)*) => { &[$(($name, include_str!(concat!("../../page/", $name)))),*] };
}

const FILES: &[(&str, &str)] = files! {
    "index.html" "icon.svg" "base.css" "layout.css" "panels.css"
    "api.js" "connection.js" "dom.js" "drawer.js" "feed.js" "inspector.js" "keyboard.js"
    "launcher.js" "logs.js" "main.js" "pause.js" "picker.js" "picture.js" "pointer.js"
    "question.js" "recorder.js" "remote.js" "search.js" "sessions.js" "shortcuts.js" "splitters.js"
    "stage.js" "state.js" "theme.js" "tree.js"
};

fn content_type(name: &str) -> &'static str {
    match name.rsplit('.').next() {
        Some("html") => "text/html; charset=utf-8",
        Some("css") => "text/css; charset=utf-8",
        Some("svg") => "image/svg+xml",
        _ => "text/javascript; charset=utf-8",
    }
}

pub(crate) fn routes() -> Router<Api> {
    FILES.iter().fold(Router::new(), |router, &(name, text)| {
        let path = if name == "index.html" { "/".to_owned() } else { format!("/dashboard/{name}") };
        let headers = [
            (header::CONTENT_TYPE, content_type(name)),
            (header::CONTENT_SECURITY_POLICY, POLICY),
            (header::REFERRER_POLICY, "no-referrer"),
        ];
        router.route(&path, get((headers, text)))
    })
}
