//! The display and buses that an app runs on.

use std::time::Duration;

use tokio::time::timeout;

use crate::Interaction;
use crate::backend::Desktop;
use crate::input::Trail;

/// The surroundings that a restart keeps.
pub(crate) struct Environment {
    pub desktop: Desktop,
    /// Kept for [`Interaction::Human`].
    pub(super) trail: Option<Trail>,
}

impl Environment {
    pub(super) fn new(desktop: Desktop, interaction: Interaction) -> Self {
        Self { desktop, trail: (interaction == Interaction::Human).then(Trail::default) }
    }

    pub(super) async fn is_healthy(&self) -> bool {
        let max_wait = Duration::from_secs(2);
        let check = async {
            self.desktop.display.screen.surfaces().await?;
            match &self.desktop.accessibility {
                Some(accessibility) => accessibility.tree(max_wait).await.map(drop),
                None => Ok(()),
            }
        };
        matches!(timeout(max_wait, check).await, Ok(Ok(())))
    }
}
