//! What a JSON call gives back.

use serde::Serialize;
use serde_json::{Map, Value};

use crate::{Exit, ImageFormat};

/// The result of [`Session::call`](crate::Session::call).
#[derive(Clone, Debug, Default, Serialize)]
#[non_exhaustive]
pub struct Reply {
    /// The result's fields, in glass's own words.
    pub result: Map<String, Value>,
    /// Text that comes from the app and is not to be trusted: outline, logs, titles, clipboard.
    pub app_text: Option<String>,
    /// Encoded images.
    #[serde(skip)]
    pub images: Vec<Image>,
    /// Whether it is the reply of a wait that timed out.
    pub unmatched: bool,
}

/// An image file's bytes.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Image {
    /// How it is encoded.
    pub format: ImageFormat,
    /// The file's content.
    pub bytes: Vec<u8>,
}

impl Reply {
    /// The most app text that an operation returns. It leaves room for the rest within 25 kB.
    pub(crate) const MAX_TEXT: usize = crate::text::MAX_REPLY_TEXT;

    /// A reply with the fields of `value`.
    pub(crate) fn of(value: impl Serialize) -> Self {
        Self::default().fields(value)
    }

    pub(crate) fn fields(mut self, value: impl Serialize) -> Self {
        if let Ok(Value::Object(fields)) = serde_json::to_value(value) {
            self.result.extend(fields);
        }
        self
    }

    /// Adds a field, unless it is null.
    pub(crate) fn field(mut self, name: &str, value: impl Serialize) -> Self {
        if let Some(value) = serde_json::to_value(value).ok().filter(|value| !value.is_null()) {
            self.result.insert(name.to_owned(), value);
        }
        self
    }

    /// Adds a field that is only worth its tokens when true.
    pub(crate) fn flag(self, name: &str, value: bool) -> Self {
        self.field(name, value.then_some(true))
    }

    pub(crate) fn exited(self, exit: Option<Exit>) -> Self {
        self.field("app_exited", exit.map(|exit| exit.to_string()))
    }

    /// Adds lines of app text.
    pub(crate) fn lines(mut self, lines: impl IntoIterator<Item: AsRef<str>>) -> Self {
        for line in lines {
            match &mut self.app_text {
                Some(text) => text.extend(["\n", line.as_ref()]),
                None => self.app_text = Some(line.as_ref().to_owned()),
            }
        }
        self
    }

    /// Adds as many lines as a reply holds, and if any are left, `advice` on how to get those.
    pub(crate) fn lines_that_fit(self, mut lines: Vec<String>, advice: &str) -> Self {
        let mut room = Self::MAX_TEXT - 200;
        let fits = |line: &&String| room.checked_sub(line.len() + 1).map(|r| room = r).is_some();
        let cut = lines.split_off(lines.iter().take_while(fits).count()).len();
        lines.extend((cut > 0).then(|| format!("… and {cut} more lines; {advice}")));
        self.field("cut", (cut > 0).then_some(cut)).lines(lines)
    }

    pub(crate) fn matched(self, matched: bool) -> Self {
        Self { unmatched: !matched, ..self }
    }

    /// Adds all of another reply.
    pub(crate) fn merge(mut self, other: Reply) -> Self {
        self.images.extend(other.images);
        self.fields(other.result).lines(other.app_text)
    }

    /// Adds all of another reply, with its fields under `name`.
    pub(crate) fn nest(mut self, name: &str, other: Reply) -> Self {
        self.images.extend(other.images);
        self.field(name, other.result).lines(other.app_text)
    }
}
