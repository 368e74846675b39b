//! An expectation as a question, to which no is an answer.

use std::time::Duration;

use async_trait::async_trait;
use serde::Serialize;

use super::Expectation;
use crate::op::{Context, Kind, Operation};
use crate::{ErrorCode, Reply, Result};

/// Whether an expectation comes to hold. It is no step of a trace, and saves no evidence.
#[derive(Serialize)]
pub(crate) struct Holds(pub Expectation);

#[async_trait]
impl Operation for Holds {
    type Output = bool;
    const NAME: &'static str = "holds";
    const KIND: Kind = Kind::Read;

    fn validate(&self) -> Result<()> {
        self.0.validate()
    }

    fn overtime(&self) -> Duration {
        self.0.overtime()
    }

    fn target(&self) -> Option<String> {
        self.0.target()
    }

    async fn run(&self, cx: &Context<'_>) -> Result<bool> {
        match self.0.run(cx).await {
            Err(error) if matches!(error.code(), ErrorCode::Timeout | ErrorCode::NotFound) => {
                Ok(false)
            }
            result => result.map(|()| true),
        }
    }

    async fn reply(&self, holds: bool) -> Result<Reply> {
        Ok(Reply::default().field("matched", holds))
    }
}
