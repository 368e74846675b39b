//! What a test expects of an app, and the report when that or an action fails.
//!
//! An expectation is data (`claim`), made by a handle or from JSON, and checked by `element`,
//! `window`, `output`, `poll`, `outline` or `screenshot`. `stored` and `png` keep baselines. `evidence` completes a
//! failure's report, in a folder that `harness` finds for the running test. `verify` ends a test.

mod assertion;
mod claim;
mod condition;
mod element;
mod evidence;
mod harness;
mod lint;
mod outline;
mod output;
mod png;
mod poll;
mod screenshot;
mod stored;
mod verify;
mod window;

#[cfg(test)]
pub(crate) use self::claim::all_claims;
pub(crate) use self::claim::{Claim, Expectation, Expected, Nothing};
pub(crate) use self::condition::Holds;
pub(crate) use self::evidence::{Destination, Reporter, SaveEvidence, report_panic};
pub(crate) use self::harness::caller_at;
pub(crate) use self::output::ExpectExit;
pub(crate) use self::poll::Probe;
pub(crate) use self::stored::{is_ci, pauses_on_failure};
pub(crate) use self::verify::{Verify, close, close_in_test};
