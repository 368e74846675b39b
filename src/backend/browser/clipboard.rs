//! The browser's clipboard, and drops on a page.

use async_trait::async_trait;
use base64::prelude::{BASE64_STANDARD, Engine};
use serde_json::{Value, json};

use super::Browser;
use super::hidden_page::HiddenPage;
use crate::backend::web::Content;
use crate::backend::{
    Clip, ClipFormat, Clipboard, DragSource, DropAnswer, clipboard_is_too_large, clipboard_lacks,
};
use crate::{Error, Point, Result};

const AWAIT_COPY: &str = "([type, text]) => {
  document.oncopy = (event) => {
    event.clipboardData.setData(type, text);
    event.preventDefault();
    globalThis.done = true;
  };
}";
/// Notes how many types there are, and the content of the wanted one. A picture's is base64.
const AWAIT_PASTE: &str = "(type) => {
  document.onpaste = ({ clipboardData: data }) => {
    const [count, file] = [data.types.length, [...data.files].find((it) => it.type === type)];
    globalThis.done = !file ? [count, data.types.includes(type) ? data.getData(type) : null]
      : new Promise((resolve) => {
        const reader = new FileReader();
        reader.onloadend = () => resolve([count, reader.result?.split(',')[1]]);
        reader.readAsDataURL(file);
      });
  };
}";
const COPY_PICTURE: &str = "async (base64) => {
  const bytes = Uint8Array.from(atob(base64), (it) => it.charCodeAt(0));
  const picture = new Blob([bytes], { type: 'image/png' });
  await navigator.clipboard.write([new ClipboardItem({ [picture.type]: picture })]);
  return true;
}";
/// Gives an object that notes how a drag ends in the page's own document.
const WATCH_DRAG: &str = "(() => {
  const seen = {};
  for (const type of ['drop', 'dragleave']) {
    addEventListener(type, () => { seen.end ??= type }, { capture: true, once: true });
  }
  return seen;
})()";
const TEXT: &str = "text/plain";
const HTML: &str = "text/html";

fn no_files() -> Error {
    Error::unsupported("a browser keeps no files on its clipboard; use drop or upload")
}

#[async_trait]
impl Clipboard for Browser {
    async fn read(&self, format: ClipFormat, max_bytes: usize) -> Result<Option<Clip>> {
        let kind = match format {
            ClipFormat::Text => TEXT,
            ClipFormat::Html => HTML,
            ClipFormat::Image => "image/png",
            ClipFormat::Files => return Err(no_files()),
        };
        let failed = || Error::backend_failed("the browser did not hand over its clipboard");
        let pasted = HiddenPage::open(self).await?.edit("paste", AWAIT_PASTE, kind.into()).await?;
        let (count, content): (u32, Option<String>) =
            serde_json::from_value(pasted).map_err(|_| failed())?;
        Ok(Some(match (content, format) {
            (None, _) if count == 0 => return Ok(None),
            (None, _) => return Err(clipboard_lacks(format)),
            (Some(it), _) if it.len() > max_bytes => return Err(clipboard_is_too_large(max_bytes)),
            (Some(text), ClipFormat::Text) => Clip::Text(text),
            (Some(html), ClipFormat::Html) => Clip::Html(html),
            (Some(png), _) => Clip::Image(BASE64_STANDARD.decode(png).map_err(|_| failed())?),
        }))
    }

    async fn write(&self, clip: Clip) -> Result<()> {
        let page = HiddenPage::open(self).await?;
        let done = match clip {
            Clip::Text(text) => page.edit("copy", AWAIT_COPY, json!([TEXT, text])).await?,
            Clip::Html(html) => page.edit("copy", AWAIT_COPY, json!([HTML, html])).await?,
            Clip::Image(png) => {
                // Only a secure page that has the focus may copy a picture.
                page.pose_as("http://localhost/").await?;
                page.ask("Emulation.setFocusEmulationEnabled", json!({ "enabled": true })).await?;
                page.run(COPY_PICTURE, BASE64_STANDARD.encode(png).into()).await?
            }
            Clip::Files(_) => return Err(no_files()),
        };
        match done {
            Value::Bool(true) => Ok(()),
            _ => Err(Error::backend_failed("the browser refused to copy")),
        }
    }
}

#[async_trait]
impl DragSource for Browser {
    async fn drop_at(&self, clip: Clip, at: Point) -> Result<DropAnswer> {
        const COPY: u8 = 1;
        let mut data = json!({ "items": [], "dragOperationsMask": COPY });
        match clip {
            Clip::Text(text) => data["items"] = json!([{ "mimeType": TEXT, "data": text }]),
            Clip::Files(paths) => {
                data["files"] = paths.iter().map(|path| path.to_string_lossy()).collect();
            }
            _ => return Err(Error::unsupported("only text and files can be dropped on a page")),
        }
        let ((_, session), scale) = (self.front()?, self.state().scale.factor());
        let [x, y] = [at.x, at.y].map(|it| f64::from(it) / scale);
        let seen =
            self.ask(&session, "Runtime.evaluate", json!({ "expression": WATCH_DRAG })).await?;
        for kind in ["dragEnter", "dragOver", "drop"] {
            let event = json!({ "type": kind, "x": x, "y": y, "data": data });
            match self.ask(&session, "Input.dispatchDragEvent", event).await {
                Err(error) if kind != "drop" || !self.has_dialog() => return Err(error),
                _ => {}
            }
        }
        let question = json!({
            "functionDeclaration": "function () { return this.end }",
            "objectId": seen["result"]["objectId"],
        });
        let answer =
            self.ask(&session, "Runtime.callFunctionOn", question).await.unwrap_or_default();
        Ok(match answer["result"]["value"].as_str() {
            Some("drop") => DropAnswer::Taken,
            Some(_) => DropAnswer::Refused,
            None => DropAnswer::Unknown,
        })
    }
}
