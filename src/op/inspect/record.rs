//! The ops `trace` and `export_test`.

use serde::Serialize;

use super::Inspect;
use crate::op::Context;
use crate::{Error, Reply, Result};

#[derive(Serialize)]
pub(in crate::op) struct Answer {}

impl Answer {
    pub(super) async fn into_reply(self) -> Result<Reply> {
        Ok(Reply::default())
    }
}

pub(super) async fn trace(_: &Inspect, _: &Context<'_>) -> Result<Answer> {
    Err(Error::unsupported("this build records no trace"))
}

pub(super) async fn export_test(_: &Inspect, _: &Context<'_>) -> Result<Answer> {
    Err(Error::unsupported("this build exports no test"))
}
