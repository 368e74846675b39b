//! Comparing the pixels with a stored baseline.

use std::time::Duration;

use tokio::time::Instant;

use super::claim::Check;
use super::evidence::Attachments;
use super::png;
use super::stored::Baseline;
use crate::element::TreeWatcher;
use crate::op::screenshot::bring_into_view;
use crate::op::{ExpectScreenshot, Stored, check_timeout};
use crate::runtime::compute;
use crate::session::{AppRun, Watch, WindowSet};
use crate::{DiffOptions, Error, Frame, Rect, Result, Selector};

const DEFAULT_QUIET: Duration = Duration::from_millis(200);
const MASK_COLOUR: [u8; 3] = [255, 0, 255];

/// The pixels to compare with a baseline.
#[derive(Clone)]
struct MaskedCapture {
    /// With the masks painted over.
    frame: Frame,
    /// Where it lies in the window.
    area: Rect,
    /// The caller's, with the masks in the frame's own coordinates.
    options: DiffOptions,
    /// The whole window, unmasked.
    window: Frame,
}

impl ExpectScreenshot {
    pub(crate) fn of(stored: Stored) -> Self {
        let (mask, options, max_diff_pixels, quiet_ms) = Default::default();
        Self { stored, mask, options, max_diff_pixels, quiet_ms }
    }

    pub(super) fn quiet(&self) -> Duration {
        self.quiet_ms.map_or(DEFAULT_QUIET, Duration::from_millis)
    }

    pub(super) fn validate(&self, has_target: bool) -> Result<()> {
        if has_target && self.options.region.is_some() {
            return Err(Error::invalid_input("region is for a window, not for an element"));
        }
        check_timeout(self.quiet())?;
        self.mask.iter().try_for_each(|mask| mask.selector().map(drop))?;
        self.stored.validate().and(self.options.validate())
    }

    pub(super) async fn expect(&self, check: &Check<'_>, target: Option<&Selector>) -> Result<()> {
        let baseline = self.stored.open(check, "png").await?;
        let expected = baseline.expected(png::decode)?;
        if let Some(selector) = target {
            bring_into_view(check.cx, selector).await?;
        }
        let run = check.caught_up().await?;
        if expected.is_none() {
            run.wait_for_reaction(false).await?;
        }
        let mut camera = Capturer::new(&run, self, target, check.cx.deadline)?;
        let mut picture = camera.capture().await?;
        let mut still_at = Instant::now() + self.quiet();
        camera.allow_until(still_at);
        let (mut moved, mut fault) = (None, None);
        let mut looked_at = Instant::now();
        loop {
            let is_still = looked_at >= still_at;
            if is_still && fault.is_none() {
                fault = self.fault(&picture, expected.as_ref(), check.wanted).await?;
                if fault.is_none() {
                    // The pixels of a frozen app hold still too.
                    check.caught_up().await?;
                    return if expected.is_some() {
                        Ok(())
                    } else {
                        write(&baseline, picture).await
                    };
                }
            }
            if looked_at >= camera.deadline {
                let mut faults =
                    Vec::from_iter(moved.filter(|_| !is_still).map(|area| {
                        format!("the pixels keep changing at {area}; mask what moves")
                    }));
                faults.extend(self.fault(&picture, expected.as_ref(), check.wanted).await?);
                faults.extend(expected.is_none().then(|| "no baseline was written".to_owned()));
                let error = check.timed_out_since(faults.join("; "));
                return Err(with_pictures(error, &baseline, picture, expected).await);
            }
            camera.changed(if is_still { camera.deadline } else { still_at }).await;
            looked_at = Instant::now();
            let next = camera.capture().await?;
            if let Some(area) = next.frame.changed_area(&picture.frame, &[]) {
                (moved, fault) = (Some(area.offset(next.area.origin())), None);
                still_at = Instant::now() + self.quiet();
            }
            picture = next;
        }
    }

    /// What keeps `picture` from meeting the expectation, or from being a baseline.
    async fn fault(
        &self,
        picture: &MaskedCapture,
        expected: Option<&Frame>,
        wanted: bool,
    ) -> Result<Option<String>> {
        let (MaskedCapture { frame, area, options, window }, expected) =
            (picture.clone(), expected.cloned());
        let allowed = self.max_diff_pixels;
        compute(move || {
            // Compared with itself, it still shows whether the masks leave anything.
            let diff = frame.diff(expected.as_ref().unwrap_or(&frame), &options)?;
            let blank = || is_blank(&window).then(|| "the window is blank".to_owned());
            let Some(expected) = expected else { return Ok(blank()) };
            let difference = match diff.bbox.filter(|_| diff.changed_pixels > allowed) {
                _ if frame.size() != expected.size() => {
                    Some(format!("it is {}, and the baseline is {}", frame.size(), expected.size()))
                }
                Some(bbox) => Some(format!(
                    "{} of {} pixels differ, within {}",
                    diff.changed_pixels,
                    diff.total_pixels,
                    bbox.offset(area.origin())
                )),
                None => None,
            };
            Ok(match difference {
                _ if wanted => difference,
                Some(_) => blank(),
                None => Some("it looks like the baseline".to_owned()),
            })
        })
        .await
    }
}

fn is_blank(frame: &Frame) -> bool {
    frame.pixel(0, 0).is_none_or(|rgb| frame.with_filled(&[frame.size().into()], rgb) == *frame)
}

async fn write(baseline: &Baseline, picture: MaskedCapture) -> Result<()> {
    let old = baseline.content.clone();
    let file = compute(move || match old.and_then(|old| png::decode(&old).ok()) {
        Some(old) if old == picture.frame => Ok(None),
        _ => png::encode(&picture.frame).map(Some),
    });
    match file.await? {
        Some(file) => baseline.write(file).await,
        None => Ok(()),
    }
}

async fn with_pictures(
    error: Error,
    baseline: &Baseline,
    MaskedCapture { frame, options, .. }: MaskedCapture,
    expected: Option<Frame>,
) -> Error {
    let mut pictures = vec![("actual.png", frame.clone())];
    if let Some(expected) = expected {
        pictures.push(("expected.png", expected.clone()));
        let diff = compute(move || frame.diff_image(&expected, &options)).await;
        pictures.extend(diff.ok().map(|diff| ("diff.png", diff)));
    }
    error.with_app_text([format!("baseline: {}", baseline.path.display())]).with_attachments(
        Attachments { pictures, fallback: baseline.path.with_extension("failed") },
    )
}

/// Takes one masked picture after another. It needs a tree only to find elements.
struct Capturer<'a> {
    run: &'a AppRun,
    arguments: &'a ExpectScreenshot,
    target: Option<&'a Selector>,
    watcher: Option<TreeWatcher<'a>>,
    watch: Watch<'a>,
    deadline: Instant,
}

impl<'a> Capturer<'a> {
    fn new(
        run: &'a AppRun,
        arguments: &'a ExpectScreenshot,
        target: Option<&'a Selector>,
        deadline: Instant,
    ) -> Result<Self> {
        let needs_tree = target.is_some() || !arguments.mask.is_empty();
        let watcher = needs_tree.then(|| TreeWatcher::new(run, deadline)).transpose()?;
        Ok(Self { run, arguments, target, watcher, watch: run.watch(), deadline })
    }

    fn allow_until(&mut self, until: Instant) {
        self.deadline = self.deadline.max(until);
        if let Some(watcher) = &mut self.watcher {
            watcher.deadline = self.deadline;
        }
    }

    async fn changed(&mut self, until: Instant) {
        let until = until.min(self.deadline);
        match &mut self.watcher {
            Some(watcher) => watcher.changed_before(until).await,
            None => self.watch.changed(until).await,
        };
    }

    async fn capture(&mut self) -> Result<MaskedCapture> {
        let mut windows = self.run.uncovered_windows(self.deadline).await?;
        let mut region = self.arguments.options.region;
        if let Some((watcher, selector)) = self.watcher.as_mut().zip(self.target) {
            let (its_windows, area) = watcher.area(selector).await?;
            (windows, region) = (its_windows, Some(area));
        }
        let masks = self.masks(&windows).await?;
        let window = windows.capture(self.run.screen(), None).await?;
        let capture = match region {
            Some(_) => windows.capture(self.run.screen(), region).await?,
            None => window.clone(),
        };
        let ignore: Vec<_> = masks.iter().map(|m| m.relative_to(capture.area.origin())).collect();
        let frame = capture.frame.with_filled(&ignore, MASK_COLOUR);
        let options = DiffOptions { region: None, ignore, ..self.arguments.options.clone() };
        Ok(MaskedCapture { frame, area: capture.area, options, window: window.frame })
    }

    /// The areas to leave out, in the coordinates of `windows`.
    async fn masks(&mut self, windows: &WindowSet) -> Result<Vec<Rect>> {
        let mut masks = self.arguments.options.ignore.clone();
        let Some(watcher) = self.watcher.as_mut().filter(|_| !self.arguments.mask.is_empty())
        else {
            return Ok(masks);
        };
        for mask in &self.arguments.mask {
            watcher.prepare_for(mask.selector()?);
        }
        let ui = watcher.ui_state().await?;
        for mask in &self.arguments.mask {
            let items = ui.items(&ui.find(mask.selector()?)?).into_iter();
            // An element of a window underneath would mask pixels that are not its own.
            let shown = items.filter(|item| match windows.active.id == ui.windows.active.id {
                true => ui.is_active(*item),
                false => item.window().surface() == Some(windows.active.id),
            });
            let areas = shown.filter_map(|item| item.visibility().rect());
            masks.extend(areas.map(|area| area.relative_to(windows.origin())));
        }
        Ok(masks)
    }
}
