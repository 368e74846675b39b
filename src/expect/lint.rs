//! The expectation that a lint finds nothing.

use super::claim::Check;
use crate::element::Lookout;
use crate::op::LintOptions;
use crate::{Result, Selector};

const MAX_LINES: usize = 60;

pub(super) async fn expect(
    check: &Check<'_>,
    options: &LintOptions,
    target: Option<&Selector>,
) -> Result<()> {
    let live = check.caught_up().await?;
    let mut lookout = Lookout::new(&live, check.cx.deadline)?;
    loop {
        let report = options.look(check.cx, &live, &mut lookout, target).await?;
        let holds = match check.wanted {
            true => report.findings.is_empty() && report.unread.is_empty(),
            false => !report.findings.is_empty(),
        };
        if holds {
            return Ok(());
        }
        if !lookout.changed().await {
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
