//! The expectation that a lint finds nothing.

use super::claim::Check;
use crate::element::TreeWatcher;
use crate::op::LintOptions;
use crate::{Result, Selector};

const MAX_LINES: usize = 60;

pub(super) async fn expect(
    check: &Check<'_>,
    options: &LintOptions,
    target: Option<&Selector>,
) -> Result<()> {
    let run = check.caught_up().await?;
    let mut watcher = TreeWatcher::new(&run, check.cx.deadline)?;
    loop {
        let report = options.look(check.cx, &run, &mut watcher, target).await?;
        let holds = match check.wanted {
            true => report.findings.is_empty() && report.unread.is_empty(),
            false => !report.findings.is_empty(),
        };
        if holds {
            return Ok(());
        }
        if !watcher.changed().await {
            let mut lines = report.lines();
            if lines.len() > MAX_LINES {
                let rest = lines.split_off(MAX_LINES).len();
                lines.push(format!("… and {rest} more lines; lint lists them all"));
            }
            let reason = format!("findings: {}", report.findings.len());
            return Err(check.timed_out_since(reason).with_app_text(lines));
        }
    }
}
