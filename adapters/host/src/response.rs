//! A call's answer as clients get it: an envelope, the app's text apart from it, and images.

use glass::{Error, Exit, Image, Reply, Result};
use serde_json::{Map, Value, json};

const MAX_MESSAGE: usize = 6_000;
/// What the envelope and the app's text may take together.
const MAX_REPLY: usize = 24_800;
const CUT_NOTE: &str = "\n… cut to fit the reply; ask for less at a time to get the rest";

/// The answer to one call.
#[derive(Debug)]
#[non_exhaustive]
pub struct Response {
    /// `{"ok":true,"result":{…}}` or `{"ok":false,"error":{…}}`.
    pub envelope: Value,
    /// Text that comes from the app.
    pub app_text: Option<String>,
    /// Encoded images.
    pub images: Vec<Image>,
    /// Whether it is a wait that timed out.
    pub unmatched: bool,
}

impl Response {
    /// Whether the call succeeded.
    pub fn is_ok(&self) -> bool {
        self.envelope["ok"] == true
    }

    /// The app's text between lines that mark it untrusted. The app cannot guess their token, so
    /// it cannot end the block early.
    pub fn fenced_app_text(&self) -> Option<String> {
        let text = self.app_text.as_ref()?;
        let token = loop {
            let token = format!("{:08x}", fastrand::u32(..));
            if !text.contains(&token) {
                break token;
            }
        };
        Some(format!("<untrusted {token}>\n{text}\n</untrusted {token}>"))
    }
}

impl From<Result<Reply>> for Response {
    fn from(answer: Result<Reply>) -> Self {
        let (envelope, reply) = match answer {
            Ok(mut reply) => {
                (json!({ "ok": true, "result": std::mem::take(&mut reply.result) }), reply)
            }
            Err(error) => {
                let mut reply = Reply::default();
                reply.app_text = Some(error.app_text().join("\n")).filter(|text| !text.is_empty());
                (json!({ "ok": false, "error": describe(&error) }), reply)
            }
        };
        let room = MAX_REPLY.saturating_sub(envelope.to_string().len());
        let app_text = reply.app_text.map(|text| bounded(text, room));
        Self { envelope, app_text, images: reply.images, unmatched: reply.unmatched }
    }
}

fn describe(error: &Error) -> Map<String, Value> {
    let (exit_code, signal) = match error.exit() {
        Some(Exit::Code(code)) => (Some(code), None),
        Some(Exit::Signal(name)) => (None, Some(name)),
        _ => (None, None),
    };
    let fields = [
        ("code", json!(error.code())),
        ("message", json!(bounded(error.message().to_owned(), MAX_MESSAGE))),
        ("delivered", json!(error.delivered())),
        ("exit_code", json!(exit_code)),
        ("signal", json!(signal)),
        ("index", json!(error.step())),
    ];
    fields
        .into_iter()
        .filter(|(_, value)| !value.is_null())
        .map(|(k, v)| (k.to_owned(), v))
        .collect()
}

fn bounded(mut text: String, max_bytes: usize) -> String {
    if text.len() > max_bytes {
        text.truncate(text.floor_char_boundary(max_bytes.saturating_sub(CUT_NOTE.len())));
        text.push_str(CUT_NOTE);
    }
    text
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_long_text_is_cut_and_says_so() {
        let mut reply = Reply::default();
        reply.app_text = Some("é".repeat(50_000));
        let response = Response::from(Ok(reply));
        let text = response.fenced_app_text().unwrap();
        assert!(response.envelope.to_string().len() + text.len() <= 25_000);
        assert!(text.contains("cut to fit"));
    }
}
