//! Screenshots, comparisons, waits for pixels, and reading text from them.

use std::time::Duration;

use super::{Call, Locator, Session};
use crate::op::compare::BaselineSave;
use crate::op::{Compare, Ocr, TakeScreenshot, WaitForRegion, WaitStable};
use crate::runtime::millis;
use crate::{
    Comparison, DiffMode, OcrText, Rect, RegionMatch, Screenshot, Size, Stability, Until, WindowId,
};

impl Session {
    /// The active window's pixels, with its open menus and drop-downs.
    ///
    /// ```no_run
    /// # let app = glass::Launch::new("app").start().run()?;
    /// app.screenshot().run()?.save("app.png")?;
    /// # Ok::<(), glass::Error>(())
    /// ```
    #[track_caller]
    pub fn screenshot(&self) -> Call<Screenshot, TakeScreenshot> {
        self.typed(TakeScreenshot::default())
    }

    /// Remembers the active window's pixels under `name` until the session is stopped, and gives
    /// their size.
    #[track_caller]
    pub fn baseline_save(&self, name: impl Into<String>) -> Call<Size> {
        self.plain(BaselineSave { name: name.into() })
    }

    /// Compares the active window with a baseline.
    ///
    /// ```no_run
    /// # let app = glass::Launch::new("app").start().run()?;
    /// app.baseline_save("before").run()?;
    /// app.click(10, 10).run()?;
    /// app.wait_stable().run()?;
    /// println!("changed: {:?}", app.diff("before").run()?.bbox);
    /// # Ok::<(), glass::Error>(())
    /// ```
    #[track_caller]
    pub fn diff(&self, baseline: impl Into<String>) -> Call<Comparison, Compare> {
        self.typed(Compare { name: baseline.into(), ..Compare::default() })
    }

    /// Waits for the pixels to change, or to match a baseline.
    /// Timing out is an error, unless the wait is `.optional()`.
    #[track_caller]
    pub fn wait_for_region(&self, until: Until) -> Call<RegionMatch, WaitForRegion> {
        self.typed(WaitForRegion { until, ..WaitForRegion::default() })
    }

    /// Waits until the app has handled its input and the active window has stopped changing.
    /// Timing out is an error, unless the wait is `.optional()`.
    ///
    /// ```no_run
    /// # let app = glass::Launch::new("app").start().run()?;
    /// let clock = glass::Rect::new(700, 0, 100, 30);
    /// app.wait_stable().ignore(clock).run()?;
    /// # Ok::<(), glass::Error>(())
    /// ```
    #[track_caller]
    pub fn wait_stable(&self) -> Call<Stability, WaitStable> {
        self.typed(WaitStable { include_image: Some(false), ..WaitStable::default() })
            .map(|waited| waited.stability)
    }

    /// Reads the text in the active window's pixels, with Tesseract. It needs no tree.
    ///
    /// # Errors
    ///
    /// `missing_dependency` if Tesseract is not installed.
    #[track_caller]
    pub fn ocr(&self) -> Call<OcrText, Ocr> {
        self.typed(Ocr::default())
    }
}

impl Locator {
    /// Like [`Session::ocr`], for the pixels of the element.
    #[track_caller]
    pub fn ocr(&self) -> Call<OcrText> {
        self.session().plain(Ocr { target: Some(self.to_string().into()), region: None })
    }
}

option_setters! { TakeScreenshot => {
    /// Only this part of the window.
    fn region(op, region: Rect) { op.region = Some(region) }
    /// Another window than the active one.
    fn window(op, id: WindowId) { op.window_id = Some(id) }
}}

option_setters! { Compare, WaitForRegion => {
    /// What counts as a changed pixel. The default is [`DiffMode::Perceptual`].
    fn mode(op, mode: DiffMode) { op.options.mode = mode }
    /// In perceptual mode, the colour distance to forgive, from 0 to 1.
    fn threshold(op, threshold: f64) { op.options.threshold = Some(threshold) }
    /// In exact mode, the difference in a channel to forgive.
    fn tolerance(op, tolerance: u8) { op.options.tolerance = Some(tolerance) }
    /// Compares only this part of the window.
    fn region(op, region: Rect) { op.options.region = Some(region) }
    /// Leaves this part out.
    fn ignore(op, area: Rect) { op.options.ignore.push(area) }
}}

option_setters! { Compare => {
    /// Whether to draw [`Comparison::image`] too.
    fn include_image(op, include: bool) { op.include_image = include }
}}

option_setters! { WaitForRegion => {
    /// Compares with this baseline, and not with the window as it is when the wait begins.
    fn baseline(op, name: impl Into<String>) { op.baseline = Some(name.into()) }
}}

option_setters! { WaitStable => {
    /// Watches only this part of the window.
    fn region(op, region: Rect) { op.stability_region = Some(region) }
    /// Lets this part go on moving: a caret, a clock, a spinner.
    fn ignore(op, area: Rect) { op.ignore.push(area) }
    /// How long nothing may change. The default is 200 ms.
    fn quiet(op, quiet: Duration) { op.quiet_ms = Some(millis(quiet)) }
}}

option_setters! { Ocr => {
    /// Reads only this part of the window.
    fn region(op, region: Rect) { op.region = Some(region) }
}}
