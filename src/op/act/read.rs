//! The verb `read`.

use async_trait::async_trait;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::{Acted, ElementVerb};
use crate::op::element_read::{page, read_text};
use crate::op::{Context, Subject};
use crate::{Reply, Result};

/// Reads an element's whole text. A reply holds it from the character `offset` on.
#[derive(Serialize, Deserialize, JsonSchema)]
pub(crate) struct Read {
    #[serde(flatten)]
    pub target: Subject,
    pub offset: Option<usize>,
}

#[async_trait]
impl ElementVerb for Read {
    fn target(&self) -> &Subject {
        &self.target
    }

    fn actuates(&self) -> bool {
        false
    }

    async fn run(&self, cx: &Context<'_>) -> Result<Acted> {
        let text = read_text(cx, &self.target.selector()?, self.target.revision()).await?;
        Ok(Acted { text: Some(text), ..Acted::default() })
    }

    async fn reply(&self, acted: Acted) -> Result<Reply> {
        page(&acted.text.unwrap_or_default(), self.offset.unwrap_or(0))
    }
}
