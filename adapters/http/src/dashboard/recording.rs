//! `/sessions/{name}/recording`: the test that a person records, which outlasts any page.

use std::collections::{BTreeMap, HashMap};
use std::sync::{Arc, LazyLock};

use axum::extract::State;
use glass::__private::{custom_tool, serial};
use glass::{ExportedTest, Language, Result, Session, Tool};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use serde_json::json;
use tokio::sync::Mutex;

use crate::Api;
use crate::reply::{Answer, Failure, Success};
use crate::request::{Body, Path, checked};

const LANGUAGES: [(&str, Language); 5] = [
    ("pytest", Language::Pytest),
    ("rust", Language::Rust),
    ("typescript", Language::Typescript),
    ("curl", Language::Curl),
    ("flow", Language::Flow),
];

/// One test, by the name of its language.
type Test = BTreeMap<&'static str, ExportedTest>;

/// The recording of each session, by its serial number.
#[derive(Debug, Default)]
pub(crate) struct Recordings(Mutex<HashMap<u64, Arc<Mutex<Recording>>>>);

/// A session's recording.
#[derive(Debug, Default, Serialize, JsonSchema)]
pub(crate) struct Recording {
    /// Whether it is under way.
    on: bool,
    /// The test in each language, once it is finished.
    finished: Option<Test>,
    /// The test that this one has replaced, which undo brings back.
    replaced: Option<Test>,
}

#[derive(Deserialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
enum Op {
    Start,
    Restart,
    Finish,
    Undo,
}

#[derive(Deserialize, JsonSchema)]
struct Change {
    /// restart launches the app anew, and then starts
    op: Op,
}

pub(crate) static CHANGE: LazyLock<Tool> = LazyLock::new(|| custom_tool::<Change>("recording"));

impl Recordings {
    async fn of(&self, api: &Api, session: &Session) -> Arc<Mutex<Recording>> {
        let listed: Vec<_> = api.host.all_sessions().iter().map(serial).collect();
        let mut all = self.0.lock().await;
        all.retain(|number, _| listed.contains(number));
        all.entry(serial(session)).or_default().clone()
    }
}

impl Recording {
    /// The test on show, unless it is empty.
    async fn current(&self, session: &Session) -> Option<Test> {
        let test = match &self.finished {
            Some(test) => test.clone(),
            None => export(session).await.ok()?,
        };
        test.values().any(|it| it.steps + it.expectations > 0).then_some(test)
    }
}

async fn export(session: &Session) -> Result<Test> {
    let mut test = Test::new();
    for (name, language) in LANGUAGES {
        test.insert(name, session.export_test(language).await?);
    }
    Ok(test)
}

pub(super) async fn read(State(api): State<Api>, Path(name): Path<String>) -> Answer {
    let recording = api.recordings.of(&api, &api.host.session(&name)?).await;
    Ok(Success::of(&*recording.lock().await))
}

pub(super) async fn change(
    State(api): State<Api>,
    Path(name): Path<String>,
    Body(body): Body,
) -> Answer {
    let (Change { op }, session) = (checked(&CHANGE, body)?, api.host.session(&name)?);
    let recording = api.recordings.of(&api, &session).await;
    let mut recording = recording.lock().await;
    match op {
        Op::Start | Op::Restart if recording.on => {
            return Err(Failure::invalid("it is being recorded already"));
        }
        Op::Start | Op::Restart => {
            let current = recording.current(&session).await;
            if matches!(op, Op::Restart) {
                api.host.call_data(&name, "restart", json!({})).await?;
            }
            session.call_data("inspect", json!({ "op": "export_test", "record": true })).await?;
            let replaced = current.or(recording.replaced.take());
            *recording = Recording { on: true, finished: None, replaced };
        }
        Op::Finish if !recording.on => return Err(Failure::invalid("it is not being recorded")),
        Op::Finish => (recording.finished, recording.on) = (Some(export(&session).await?), false),
        Op::Undo if recording.replaced.is_none() => {
            return Err(Failure::invalid("no test has been replaced"));
        }
        Op::Undo => {
            let replaced = recording.current(&session).await;
            *recording = Recording { on: false, finished: recording.replaced.take(), replaced };
        }
    }
    api.listeners.send_replace(());
    Ok(Success::of(&*recording))
}
