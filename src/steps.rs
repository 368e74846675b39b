//! The batch engine: checks a list of steps whole, and then runs them in order.
//!
//! The `do` operation runs the steps of one session with it, and the REST API those of several.

use std::time::Duration;

use crate::{Delivered, Error, Result};

/// The most steps in a batch.
pub(crate) const MAX_STEPS: usize = 1000;

/// One step of a batch, which has been checked.
pub trait BatchStep: Sync {
    /// What it gives.
    type Output: Send;

    /// Whether it sends the app input.
    fn is_action(&self) -> bool;

    /// What a failure's message calls it, beside its index.
    fn name(&self) -> Option<&str>;

    /// Runs it.
    fn run(&self) -> impl Future<Output = Result<Self::Output>> + Send;
}

/// How a batch goes from one step to the next.
#[derive(Clone, Copy, Debug, Default)]
pub struct BatchPolicy {
    /// Whether the steps after a failure still run.
    pub continues_on_error: bool,
    /// The pause between two steps.
    pub delay: Option<Duration>,
}

/// What came of the steps of a batch.
#[derive(Debug)]
pub struct BatchResults<T> {
    /// The result of each step that ran.
    pub each: Vec<Result<T>>,
    /// The first failure, with its step's index and with whether the batch sent any input.
    pub failure: Option<Error>,
}

/// Collects the steps of a batch.
///
/// # Errors
///
/// `invalid_input` for no steps or too many, or else the first step's error, with its index.
pub fn check_steps<S>(steps: impl ExactSizeIterator<Item = Result<S>>) -> Result<Vec<S>> {
    match steps.len() {
        0 => Err(Error::invalid_input("actions is empty")),
        1..=MAX_STEPS => (steps.enumerate())
            .map(|(index, step)| step.map_err(|error| in_step(error, index, None)))
            .collect(),
        _ => Err(Error::invalid_input("actions is over the limit of 1,000 steps")),
    }
}

/// Runs `steps` in order, and calls `on_input` after each one that has sent input.
pub async fn run_steps<S: BatchStep>(
    steps: &[S],
    policy: BatchPolicy,
    on_input: impl Fn(),
) -> BatchResults<S::Output> {
    let (mut each, mut failure, mut delivered) = (Vec::new(), None, Delivered::None);
    for (index, step) in steps.iter().enumerate() {
        if let Some(delay) = policy.delay.filter(|_| index > 0) {
            tokio::time::sleep(delay).await;
        }
        let result = step.run().await;
        let has_sent = match &result {
            Ok(_) => step.is_action(),
            Err(error) => {
                failure.get_or_insert_with(|| in_step(error.clone(), index, step.name()));
                error.delivered() > Some(Delivered::None)
            }
        };
        if has_sent {
            delivered = Delivered::Partial;
            on_input();
        }
        each.push(result);
        if failure.is_some() && !policy.continues_on_error {
            break;
        }
    }
    BatchResults { each, failure: failure.map(|error| error.with_delivered(delivered)) }
}

fn in_step(error: Error, index: usize, name: Option<&str>) -> Error {
    let name = name.map(|name| format!(" ({name})")).unwrap_or_default();
    error.context(format_args!("step {index}{name}")).with_step(index)
}

#[cfg(test)]
mod tests {
    use super::*;

    /// An action, a wait, and an action that fails before it sends anything.
    impl BatchStep for char {
        type Output = ();

        fn is_action(&self) -> bool {
            *self != 'w'
        }

        fn name(&self) -> Option<&str> {
            None
        }

        async fn run(&self) -> Result<()> {
            if *self == 'f' { Err(Error::timeout("late")) } else { Ok(()) }
        }
    }

    #[tokio::test]
    async fn a_batch_reports_its_first_failure_and_whether_it_sent_input() {
        for (steps, continues_on_error, ran, failed) in [
            ("aw", false, 2, None),
            ("wfa", false, 2, Some((1, Delivered::None))),
            ("afa", false, 2, Some((1, Delivered::Partial))),
            ("ffa", true, 3, Some((0, Delivered::Partial))),
        ] {
            let list: Vec<_> = steps.chars().collect();
            let results =
                run_steps(&list, BatchPolicy { continues_on_error, delay: None }, || ()).await;
            let failure = results.failure.and_then(|error| error.step().zip(error.delivered()));
            assert_eq!((results.each.len(), failure), (ran, failed), "{steps}");
        }
    }
}
