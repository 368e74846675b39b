//! The verbs that take nothing but their target.

use async_trait::async_trait;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::{Acted, ElementVerb};
use crate::Result;
use crate::op::{Context, Subject};

/// Defines verbs, each with the method of `ElementAction` that performs it.
macro_rules! simple_verbs {
    ($($verb:ident => $perform:ident($($argument:expr)?),)*) => {$(
        #[derive(Serialize, Deserialize, JsonSchema)]
        pub(crate) struct $verb {
            #[serde(flatten)]
            pub target: Subject,
        }

        #[async_trait]
        impl ElementVerb for $verb {
            fn target(&self) -> &Subject {
                &self.target
            }

            async fn run(&self, cx: &Context<'_>) -> Result<Acted> {
                let (run, selector) = (cx.session.app_run()?, self.target.selector()?);
                let mut action = self.target.action(cx, &run)?;
                let outcome = action.$perform(&selector $(, $argument)?).await;
                cx.finish(action, outcome?).await.map(Acted::from)
            }
        }
    )*};
}

simple_verbs! {
    Hover => hover(),
    Focus => focus(),
    Check => set_checked(Some(true)),
    Uncheck => set_checked(Some(false)),
    Toggle => set_checked(None),
    Expand => set_expanded(true),
    Collapse => set_expanded(false),
    ScrollIntoView => scroll_into_view(),
}
