//! A trace as one HTML page.

use base64::prelude::{BASE64_STANDARD, Engine};
use serde_json::{Value, json};
use sha2::{Digest, Sha256};

use super::Trace;

const BODY: &str = include_str!("page/body.html");
const STYLE: &str = include_str!("page/style.css");
const SCRIPT: &str = include_str!("page/viewer.js");

impl Trace {
    /// A page with a timeline, the frames with each click marked, the log and the outline. It
    /// holds all that it shows, and can load nothing else.
    pub fn to_html(&self) -> String {
        let step = |step: &super::TraceStep| {
            let mut fields = json!(step);
            fields["headline"] = step.headline().into();
            fields["crash"] = step.crash().into();
            fields
        };
        let data = json!({
            "header": self.header,
            "notes": self.notes(),
            "steps": self.steps.values().map(step).collect::<Value>(),
            "frames": self.frames,
            "outlines": self.outlines,
        });
        // With no `<`, nothing in it can end its element.
        let data = data.to_string().replace('<', "\\u003c");
        // A browser hashes the text after it has made each line ending a newline.
        let (style, script) = (STYLE.replace('\r', ""), SCRIPT.replace('\r', ""));
        let hash = |source: &str| BASE64_STANDARD.encode(Sha256::digest(source));
        format!(
            r#"<!doctype html>
<html lang="en">
<head>
<meta charset="utf-8">
<meta http-equiv="Content-Security-Policy" content="default-src 'none'; img-src data:; style-src 'sha256-{}'; script-src 'sha256-{}'">
<meta name="viewport" content="width=device-width, initial-scale=1">
<title>glass trace</title>
<link rel="icon" href="data:,">
<style>{style}</style>
</head>
<body>
{BODY}<script id="data" type="application/json">{data}</script>
<script type="module">{script}</script>
</body>
</html>
"#,
            hash(&style),
            hash(&script),
        )
    }
}
