//! The check that ends every test: the app has not crashed, failed or thrown.

use std::sync::atomic::Ordering;
use std::sync::{Arc, mpsc};

use async_trait::async_trait;
use schemars::JsonSchema;
use serde::Serialize;
use tokio::time::timeout_at;

use super::evidence::add_video;
use super::{Reporter, harness};
use crate::op::{Context, Invocation, Kind, Operation, Options, Stop, execute};
use crate::timing::Watched;
use crate::{Error, Reply, Result, runtime};

#[derive(Serialize, JsonSchema)]
pub(crate) struct Verify {}

#[async_trait]
impl Operation for Verify {
    type Output = ();
    const NAME: &'static str = "verify";
    const KIND: Kind = Kind::Read;

    async fn run(&self, cx: &Context<'_>) -> Result<()> {
        if let Ok(run) = cx.session.app_run() {
            let catch_up = async {
                run.round_trip().await?;
                if cx.session.has_settled.load(Ordering::Relaxed) {
                    return Ok(());
                }
                // Whichever is cheaper to watch will do.
                run.wait_for_reaction(run.timing.watched == Watched::Tree).await?;
                cx.session.has_settled.store(true, Ordering::Relaxed);
                run.round_trip().await
            };
            let settle = async {
                // An app whose display fails is about to end too, and only its end is judged.
                if catch_up.await.is_ok() && run.app.exit().is_none() {
                    run.traceback(cx.session.action_cursor()).await;
                }
            };
            let _ = timeout_at(cx.deadline, settle).await;
            run.app.flush_output().await;
        }
        cx.session.take_faults().map_err(Error::failing_expectation)
    }

    async fn reply(&self, (): ()) -> Result<Reply> {
        Ok(Reply::default())
    }
}

/// Judges the app while there is a window for the evidence, stops it, and judges how it went.
pub(crate) async fn close(reporter: Reporter, options: Options) -> Result<()> {
    let session = reporter.session.clone();
    let verify = async || match execute(&session, &Verify {}, options).await {
        Err(error) => {
            Err(reporter.clone().complete(&Invocation::new(Arc::new(Verify {})), error).await)
        }
        sound => sound,
    };
    let before = verify().await;
    let stopped = execute(&session, &Stop {}, options).await;
    let result = match before {
        // The test has its failure, and dropping the session is not to add another.
        Err(error) => {
            let _ = session.take_faults();
            Err(error)
        }
        Ok(()) => stopped.and(verify().await),
    };
    if let Some(folder) = result.as_ref().err().and_then(Error::evidence) {
        add_video(&session, folder).await;
    }
    result
}

/// Closes a session that a Rust test is dropping, and gives the report of any fault.
pub(crate) fn close_in_test(reporter: Reporter, last_error: Option<Error>) -> Option<String> {
    if !harness::is_test_code() {
        return None;
    }
    let (session, (done, waiting)) = (reporter.session.clone(), mpsc::channel());
    let is_running = session.app_run().is_ok();
    let evidence = last_error.as_ref().and_then(|error| Some(error.evidence()?.to_owned()));
    runtime::handle().ok()?.spawn(async move {
        if let Some(folder) = evidence {
            add_video(&session, &folder).await;
        }
        let _ = done.send(match is_running {
            true => close(reporter, Options::default()).await,
            false => match session.take_faults() {
                Err(error) => Err(reporter
                    .complete(&Invocation::new(Arc::new(Verify {})), error.failing_expectation())
                    .await),
                sound => sound,
            },
        });
    });
    let fault = waiting.recv().ok()?.err().filter(Error::is_failed_expectation)?;
    // The panic takes the place of an error that the test is returning.
    Some(match last_error {
        Some(error) => format!("{fault}\nthe last call had failed too: {error}"),
        None => fault.to_string(),
    })
}
