//! The end-to-end check: launches an app as a session would, and reads its tree.

use std::time::Duration;

use super::probes::{Finding, Gap};
use crate::backend::diagnosis::{Diagnosis, TRIAL_UNAVAILABLE};
use crate::{Error, ErrorCode, Exit, Launch, Result};

const TIMEOUT: Duration = Duration::from_secs(25);
const REMEDY: &str = "run doctor with `--log debug` for the details";

/// Launches, finds `text` in the tree, takes a screenshot and stops.
async fn prove(name: &str, launch: Launch, text: &str) -> Result<String> {
    let session = launch.name("doctor").cwd("/").timeout(TIMEOUT).prepare()?;
    // Not through `start`, which would put it into the user's audit log.
    session.inner().launch(None).await?;
    let has_text = async {
        while !session.a11y_snapshot().await.is_ok_and(|tree| tree.text.contains(text)) {
            tokio::time::sleep(Duration::from_millis(50)).await;
        }
    };
    if tokio::time::timeout(TIMEOUT / 2, has_text).await.is_err() {
        session.a11y_snapshot().await?;
        return Err(Error::backend_failed(format!("the tree of {name} lacks its text")));
    }
    let size = session.screenshot().await?.size();
    let warning = session.warning().map(|text| format!("; {text}")).unwrap_or_default();
    session.inner().stop().await?;
    Ok(format!("launched {name}, read its tree and captured {size}{warning}"))
}

fn gap(error: &Error, remedy: &str) -> Gap {
    let mut gap = Gap::from_error(error, remedy);
    gap.cause.extend(error.app_text().last().map(|line| format!(": {line:.200}")));
    gap
}

/// Tries the backend's trial apps in turn. `None` if the machine has or allows none of them.
pub(super) async fn try_app(diagnosis: &Diagnosis) -> Option<Finding> {
    for trial in diagnosis.trials {
        let (program, arguments) = trial.run.split_first()?;
        let launch = Launch::new(program).args(arguments).backend(diagnosis.backend);
        let error = match prove(trial.name, launch, trial.text).await {
            Ok(proof) => return Some(Ok(proof)),
            Err(error) => error,
        };
        let is_missing = diagnosis.trial_package.is_some()
            && (error.code() == ErrorCode::LaunchFailed
                || error.exit() == Some(Exit::Code(TRIAL_UNAVAILABLE)));
        let may_be_allowed =
            error.code() == ErrorCode::Denied && !std::ptr::eq(trial, diagnosis.trials.last()?);
        if !is_missing && !may_be_allowed {
            let remedy = match diagnosis.display {
                Some(_) => REMEDY.to_owned(),
                None => format!("{REMEDY}, or {}", (diagnosis.remedy)()),
            };
            return Some(Err(gap(&error, &remedy)));
        }
        tracing::debug!("doctor cannot launch {}: {error}", trial.name);
    }
    None
}
