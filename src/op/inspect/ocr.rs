//! The verb `ocr`.

use std::fmt;
use std::time::Duration;

use async_trait::async_trait;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::Found;
use crate::element::TreeWatcher;
use crate::op::screenshot::check_region;
use crate::op::{Context, Kind, Operation, Target};
use crate::vision::in_reading_order;
use crate::{Error, Rect, Reply, Result, TextLine};

/// The arguments of [`Session::ocr`](crate::Session::ocr).
#[derive(Debug, Default, Serialize, Deserialize, JsonSchema)]
pub struct Ocr {
    pub(crate) target: Option<Target>,
    pub(crate) region: Option<Rect>,
}

/// The text in some pixels. It prints as that text, with a line for each row.
#[derive(Clone, Debug, Default, PartialEq, Serialize, schemars::JsonSchema)]
#[non_exhaustive]
pub struct OcrText {
    /// All of it, with a space between what stands side by side.
    pub text: String,
    /// Its pieces, row by row.
    pub lines: Vec<TextLine>,
}

impl fmt::Display for OcrText {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.text)
    }
}

#[async_trait]
impl Operation for Ocr {
    type Output = OcrText;
    const NAME: &'static str = "ocr";
    const KIND: Kind = Kind::Read;

    fn validate(&self) -> Result<()> {
        if Target::check(&self.target)?.is_some() && self.region.is_some() {
            return Err(Error::invalid_input("give target or region, not both"));
        }
        check_region("region", self.region)
    }

    fn overtime(&self) -> Duration {
        Duration::from_secs(30)
    }

    fn target(&self) -> Option<String> {
        self.target.as_ref().map(Target::to_string)
    }

    async fn run(&self, cx: &Context<'_>) -> Result<OcrText> {
        let run = cx.session.app_run()?;
        let (mut windows, mut region) = (run.uncovered_windows(cx.deadline).await?, self.region);
        if let Some(selector) = Target::check(&self.target)? {
            let (its_windows, area) = TreeWatcher::new(&run, cx.deadline)?.area(selector).await?;
            // Letters may touch its edge, and need some ground around them to be told.
            let around = Rect::new(area.x - 2, area.y - 2, area.width + 4, area.height + 4);
            (windows, region) = (its_windows, Some(around));
        }
        let mut lines = run.read_text(&windows.capture(run.screen(), region).await?).await?;
        lines.retain(TextLine::is_legible);
        let lines = in_reading_order(lines, |line| line.bounds);
        let rows = lines.chunk_by(|a, b| a.bounds.x < b.bounds.x && b.bounds.y < a.bounds.bottom());
        let rows = rows.map(|row| Vec::from_iter(row.iter().map(|it| it.text.as_str())).join(" "));
        Ok(OcrText { text: rows.collect::<Vec<_>>().join("\n"), lines })
    }

    async fn reply(&self, read: OcrText) -> Result<Reply> {
        let lines = read.lines.iter().map(TextLine::to_string).collect();
        Ok(Reply::default().field("lines", read.lines.len()).lines_that_fit(lines, "give a region"))
    }
}

impl From<OcrText> for Found {
    fn from(found: OcrText) -> Self {
        Self::Ocr(found)
    }
}
