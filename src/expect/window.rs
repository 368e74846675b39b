//! Expectations about the active window's title and the page's address.

use regex::Regex;

use super::claim::Check;
use super::element::TextComparison;
use crate::a11y::Quoted;
use crate::session::AppRun;
use crate::text::shorten;
use crate::{Error, Result};

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Property {
    Title,
    Url,
}

impl Property {
    async fn read(self, check: &Check<'_>, run: &AppRun) -> Result<String> {
        let window = run.windows(check.max_wait()).await?.active;
        match (&run.web, self) {
            (Some(web), Self::Title) if web.is_the_app() => Ok(web.current_page().await?.title),
            (_, Self::Title) => Ok(window.title),
            (Some(web), Self::Url) => Ok(web.current_page().await?.url),
            (None, Self::Url) => Err(Error::unsupported(
                "only a page has an address; this needs backend browser, or an app started with web",
            )),
        }
    }

    /// Looks until `pattern` fits it, or no longer does.
    pub(super) async fn expect(
        self,
        check: &Check<'_>,
        pattern: &Regex,
        how: TextComparison,
    ) -> Result<()> {
        let run = check.caught_up().await?;
        let mut watch = run.watch();
        loop {
            let text = how.prepare(self.read(check, &run).await?);
            if pattern.is_match(&text) == check.wanted {
                return Ok(());
            }
            if !watch.changed(check.cx.deadline).await {
                let noun = if self == Self::Title { "title" } else { "address" };
                let seen = format!("the {noun} is {}", Quoted(&shorten(&text, 2000)));
                return Err(check.timed_out().with_app_text([seen]));
            }
        }
    }
}
