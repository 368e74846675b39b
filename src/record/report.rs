//! One page for a whole run of tests or flows, which leads to the evidence of each.

use std::fmt::Write;
use std::path::{Path, PathBuf};

use serde::Deserialize;

use crate::Result;
use crate::atomic_file::write_privately;
use crate::file_kind::FileKind;
use crate::text::shorten;

/// The name of the page, in the folder that holds the evidence.
pub const REPORT_PAGE: &str = "index.html";
const STYLE: &str = include_str!("report.css");
const MAX_MESSAGE_BYTES: usize = 20_000;
/// The files of a failure's evidence, and what their links say.
const LINKS: [(&str, &str); 7] = [
    ("trace.html", "Trace"),
    ("video.webm", "Video"),
    ("screenshot.png", "Screenshot"),
    ("expected.png", "Expected"),
    ("diff.png", "Difference"),
    ("outline.txt", "Outline"),
    ("logs.txt", "Log"),
];

/// How a test ended. A report lists them in this order.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Deserialize)]
#[serde(rename_all = "snake_case")]
#[allow(missing_docs, reason = "the names say it")]
pub enum TestOutcome {
    Failed,
    Passed,
    Skipped,
}

/// One test, or one run of a flow.
#[derive(Debug, Deserialize)]
pub struct TestResult {
    /// What its runner calls it.
    pub name: String,
    /// How it ended.
    pub outcome: TestOutcome,
    /// How long it took.
    pub seconds: f64,
    /// Why it failed or was skipped.
    pub message: String,
    /// The folders with its evidence, from that of the report.
    pub evidence: Vec<PathBuf>,
}

impl TestOutcome {
    fn word(self) -> &'static str {
        match self {
            Self::Failed => "failed",
            Self::Passed => "passed",
            Self::Skipped => "skipped",
        }
    }
}

/// Writes the report in `folder`, in place of an older one, and gives its path.
pub fn write_report(folder: &Path, title: &str, mut results: Vec<TestResult>) -> Result<PathBuf> {
    results.sort_by(|a, b| (a.outcome, &a.name).cmp(&(b.outcome, &b.name)));
    let counts = results.chunk_by(|a, b| a.outcome == b.outcome).map(|alike| {
        format!(r#"<b class="{0}">{1} {0}</b>"#, alike[0].outcome.word(), alike.len())
    });
    let (title, counts) = (escape(title), Vec::from_iter(counts).join(" "));
    let ended = format!("{:.0}", jiff::Timestamp::now());
    let tests: String = results.iter().map(|result| section(folder, result)).collect();
    let page = format!(
        r#"<!doctype html>
<html lang="en">
<head>
<meta charset="utf-8">
<meta name="generator" content="glass report">
<meta http-equiv="Content-Security-Policy" content="script-src 'none'; object-src 'none'">
<meta name="viewport" content="width=device-width, initial-scale=1">
<title>glass report: {title}</title>
<link rel="icon" href="data:,">
<style>{STYLE}</style>
</head>
<body>
<header><h1>{title}</h1><p>{counts}</p><time>{ended}</time></header>
<main>
{tests}</main>
</body>
</html>
"#
    );
    let path = folder.join(REPORT_PAGE);
    FileKind::Report.may_replace(&path)?;
    write_privately(&path, page.as_bytes()).map(|()| path)
}

fn section(root: &Path, result: &TestResult) -> String {
    let (word, name, seconds) = (result.outcome.word(), escape(&result.name), result.seconds);
    let mut html = format!(
        r#"<section><h2><b class="{word}">{word}</b> <span>{name}</span> <time>{seconds:.1} s</time></h2>"#
    );
    if !result.message.is_empty() {
        let _ = write!(html, "<pre>{}</pre>", escape(&shorten(&result.message, MAX_MESSAGE_BYTES)));
    }
    for folder in &result.evidence {
        let address = |file: &str| {
            root.join(folder).join(file).is_file().then(|| address(&folder.join(file)))
        };
        // A later failure or a second app has a folder inside the first.
        let inner = result.evidence.first().and_then(|first| folder.strip_prefix(first).ok());
        let inner = inner.map(Path::to_string_lossy).filter(|name| !name.is_empty());
        let title = inner.map(|name| format!("<b>{}/</b>", escape(&name))).unwrap_or_default();
        let links = LINKS
            .iter()
            .filter_map(|(file, text)| Some(format!(r#"<a href="{}">{text}</a>"#, address(file)?)));
        let picture = address("diff.png").or_else(|| address("screenshot.png"));
        let picture =
            picture.map(|it| format!(r#"<img src="{it}" alt="The window" loading="lazy">"#));
        let _ = write!(
            html,
            "<nav>{title}{}</nav>{}",
            String::from_iter(links),
            picture.unwrap_or_default()
        );
    }
    html + "</section>\n"
}

/// A relative path as an address, which no character in it can turn into anything else.
fn address(path: &Path) -> String {
    let spell = |&byte: &u8| match byte.is_ascii_alphanumeric() || b"-_.".contains(&byte) {
        true => char::from(byte).to_string(),
        false => format!("%{byte:02X}"),
    };
    let parts = path.iter().map(|part| part.as_encoded_bytes().iter().map(spell).collect());
    parts.collect::<Vec<String>>().join("/")
}

/// `text` as the content of an element.
fn escape(text: &str) -> String {
    text.replace('&', "&amp;").replace('<', "&lt;")
}

#[test]
fn failures_come_first_and_their_text_stays_text() {
    let root = tempfile::tempdir().unwrap();
    crate::atomic_file::write_atomically(&root.path().join("a 'b#/trace.html"), b"").unwrap();
    let result = |name: &str, outcome, evidence: &[&str]| TestResult {
        name: name.into(),
        outcome,
        seconds: 1.25,
        message: "<script>alert(1)</script>".into(),
        evidence: evidence.iter().map(PathBuf::from).collect(),
    };
    let results = vec![
        result("first", TestOutcome::Passed, &[]),
        result("<i>", TestOutcome::Failed, &["a 'b#"]),
    ];
    let page = std::fs::read_to_string(write_report(root.path(), "run", results).unwrap()).unwrap();
    assert!(page.find("&lt;i>").unwrap() < page.find(">first<").unwrap());
    assert!(page.contains(r#"href="a%20%27b%23/trace.html""#) && !page.contains("video.webm"));
    assert!(page.contains("1 failed") && !page.contains("<script"));

    std::fs::write(root.path().join(REPORT_PAGE), "<p>Mine").unwrap();
    assert!(write_report(root.path(), "run", Vec::new()).is_err());
}
