//! Baselines that last for a session, and comparing the window with them.

use async_trait::async_trait;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::screenshot::picture;
use super::{Context, Kind, Operation};
use crate::a11y::elements_under;
use crate::element::UiState;
use crate::name::check_name;
use crate::runtime::{compute, lock};
use crate::session::{AppRun, Capture};
use crate::text::{nearest, quote, suggestion};
use crate::{
    Diff, DiffOptions, Element, Error, Frame, Point, Rect, Reply, Result, Screenshot, Size,
};

const MAX_ELEMENTS: usize = 8;
/// How long a diff waits for the tree, which it can do without.
const TREE_BUDGET: std::time::Duration = std::time::Duration::from_millis(500);
const MAX_BASELINE_BYTES: u64 = 1 << 30;

/// Keep the window's pixels for diff and wait_for_region.
#[derive(Debug, Serialize, Deserialize, JsonSchema)]
pub(crate) struct BaselineSave {
    pub name: String,
}

/// Say how much the window differs from a baseline, and where.
#[derive(Debug, Default, Serialize, Deserialize, JsonSchema)]
pub struct Compare {
    pub(crate) name: String,
    #[serde(flatten)]
    pub(crate) options: DiffOptions,
    #[serde(default)]
    pub(crate) include_image: bool,
}

/// Wait until pixels change (from now or a baseline) or match a baseline.
#[derive(Debug, Default, Serialize, Deserialize, JsonSchema)]
pub struct WaitForRegion {
    #[serde(default)]
    pub(crate) until: Until,
    pub(crate) baseline: Option<String>,
    #[serde(flatten)]
    pub(crate) options: DiffOptions,
}

/// What [`Session::wait_for_region`](crate::Session::wait_for_region) waits for.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
#[non_exhaustive]
pub enum Until {
    /// The pixels differ from the baseline, or from what they were when the wait began.
    #[default]
    Changes,
    /// The pixels are those of the baseline.
    Matches,
}

/// How the window differs from a baseline. It dereferences to its [`Diff`].
#[derive(Clone, Debug, Serialize, JsonSchema)]
#[non_exhaustive]
pub struct Comparison {
    /// The counts, with the bounding box in the window's coordinates.
    #[serde(flatten)]
    pub diff: Diff,
    /// The baseline's size, if the window's is another now.
    pub baseline_size: Option<Size>,
    /// If it was asked for, the window with the changed pixels marked.
    #[serde(skip)]
    pub image: Option<Frame>,
    /// The elements, at most eight, that share most with the bounding box.
    pub elements: Vec<Element>,
}

impl std::ops::Deref for Comparison {
    type Target = Diff;

    fn deref(&self) -> &Diff {
        &self.diff
    }
}

/// How a wait for pixels ended.
#[derive(Clone, Debug, PartialEq, Serialize, JsonSchema)]
#[non_exhaustive]
pub struct RegionMatch {
    /// False if it timed out.
    pub matched: bool,
    /// The share of pixels that differed at the last look.
    pub changed_pct: f64,
    /// The rectangle around them.
    pub bbox: Option<Rect>,
    /// How long it took.
    pub elapsed_ms: u64,
}

/// Captures the active window. One that closes just then leaves a picture of what lay under it, so
/// that is taken again.
async fn capture(cx: &Context<'_>, run: &AppRun) -> Result<Capture> {
    loop {
        let windows = run.uncovered_windows(cx.deadline).await?;
        let capture = windows.capture(run.screen(), None).await?;
        if run.look().await?.is_some_and(|now| now.window(windows.active.id).is_ok()) {
            return Ok(capture);
        }
    }
}

fn baseline(cx: &Context<'_>, name: &str) -> Result<Capture> {
    let baselines = lock(&cx.session.baselines);
    baselines.get(name).cloned().ok_or_else(|| {
        let near = suggestion(nearest(name, baselines.keys().map(String::as_str)));
        Error::not_found(format!("no baseline {}{near}; make it with baseline_save", quote(name)))
    })
}

/// Compares in window coordinates, from the first pixel that both captures hold.
async fn compare(
    now: Capture,
    old: Capture,
    options: &DiffOptions,
    draw: bool,
) -> Result<Comparison> {
    let origin = Point::new(now.area.x.max(old.area.x), now.area.y.max(old.area.y));
    let mut options = options.clone();
    for area in options.region.iter_mut().chain(&mut options.ignore) {
        *area = area.relative_to(origin);
    }
    let align = move |capture: Capture| match origin.relative_to(capture.area.origin()) {
        Point { x: 0, y: 0 } => Ok(capture.frame),
        start => capture.frame.crop(Rect::at(start, capture.area.size())).ok_or_else(|| {
            Error::invalid_input("the part of the window that is on the display has no baseline")
        }),
    };
    compute(move || {
        let baseline_size = Some(old.area.size()).filter(|&size| size != now.area.size());
        let (now, old) = (align(now)?, align(old)?);
        let mut diff = now.diff(&old, &options)?;
        diff.bbox = diff.bbox.map(|bbox| bbox.offset(origin));
        let image = draw.then(|| now.diff_image(&old, &options)).transpose()?;
        Ok(Comparison { diff, baseline_size, image, elements: Vec::new() })
    })
    .await
}

#[async_trait]
impl Operation for BaselineSave {
    type Output = Size;
    const NAME: &'static str = "baseline_save";
    const KIND: Kind = Kind::Read;

    fn validate(&self) -> Result<()> {
        check_name("baseline", &self.name)
    }

    async fn run(&self, cx: &Context<'_>) -> Result<Size> {
        let capture = capture(cx, &*cx.session.app_run()?).await?;
        let mut baselines = lock(&cx.session.baselines);
        let others = baselines.iter().filter(|(name, _)| **name != self.name);
        let pixels: u64 =
            others.map(|(_, other)| other).chain([&capture]).map(|s| s.area.area()).sum();
        if pixels * 4 > MAX_BASELINE_BYTES {
            return Err(Error::invalid_input("a session keeps 1 GiB of baselines; reuse a name"));
        }
        let size = capture.area.size();
        baselines.insert(self.name.clone(), capture);
        Ok(size)
    }

    async fn reply(&self, size: Size) -> Result<Reply> {
        Ok(Reply::of(size))
    }
}

#[async_trait]
impl Operation for Compare {
    type Output = Comparison;
    const NAME: &'static str = "diff";
    const KIND: Kind = Kind::Read;

    fn validate(&self) -> Result<()> {
        check_name("baseline", &self.name).and(self.options.validate())
    }

    fn frame(comparison: &Comparison) -> Option<&Frame> {
        comparison.image.as_ref()
    }

    async fn run(&self, cx: &Context<'_>) -> Result<Comparison> {
        let run = cx.session.app_run()?;
        let windows = run.windows(cx.deadline).await?;
        let now = windows.capture(run.screen(), None).await?;
        let mut comparison =
            compare(now, baseline(cx, &self.name)?, &self.options, self.include_image).await?;
        if let Some(bbox) = comparison.bbox
            && let Some(view) = run.try_tree(TREE_BUDGET).await
        {
            let origin = windows.origin();
            let ui = UiState::new(&run.views, view.tree().clone(), windows);
            let under =
                elements_under(&view, &ui.active_roots(), bbox.offset(origin), MAX_ELEMENTS);
            comparison.elements = under.into_iter().map(|item| item.element(origin)).collect();
        }
        Ok(comparison)
    }

    async fn reply(&self, comparison: Comparison) -> Result<Reply> {
        let reply = match comparison.image {
            Some(frame) => {
                let origin = Point::default();
                picture(Screenshot { frame, origin, clipped: false, covered: false }).await?
            }
            None => Reply::default(),
        };
        let reply = reply.lines(comparison.elements.iter().map(Element::to_string));
        Ok(reply.fields(comparison.diff).field("baseline_size", comparison.baseline_size))
    }
}

#[async_trait]
impl Operation for WaitForRegion {
    type Output = RegionMatch;
    const NAME: &'static str = "wait_for_region";
    const KIND: Kind = Kind::Wait;

    fn validate(&self) -> Result<()> {
        match (&self.baseline, self.until) {
            (Some(name), _) => check_name("baseline", name)?,
            (None, Until::Matches) => {
                return Err(Error::invalid_input("until matches needs a baseline"));
            }
            (None, Until::Changes) => {}
        }
        self.options.validate()
    }

    fn matched(found: &RegionMatch) -> bool {
        found.matched
    }

    fn shortfall(&self, found: &RegionMatch) -> String {
        match found.bbox {
            Some(area) => format!("the pixels in ({area}) still differ"),
            None => "no pixel has changed".to_owned(),
        }
    }

    async fn run(&self, cx: &Context<'_>) -> Result<RegionMatch> {
        let run = cx.session.app_run()?;
        let mut watch = run.watch();
        let mut now = capture(cx, &run).await?;
        let reference =
            self.baseline.as_ref().map_or(Ok(now.clone()), |name| baseline(cx, name))?;
        loop {
            let diff = compare(now, reference.clone(), &self.options, false).await?.diff;
            let matched = (diff.changed_pixels == 0) == (self.until == Until::Matches);
            if matched || !watch.changed(cx.deadline).await {
                let Diff { changed_pct, bbox, .. } = diff;
                return Ok(RegionMatch { matched, changed_pct, bbox, elapsed_ms: cx.elapsed_ms() });
            }
            now = capture(cx, &run).await?;
        }
    }

    async fn reply(&self, found: RegionMatch) -> Result<Reply> {
        Ok(Reply::default().matched(found.matched).fields(found))
    }
}
