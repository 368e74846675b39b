//! Expectations, and their options.

use std::marker::PhantomData;
use std::panic::Location;
use std::path::PathBuf;
use std::time::Duration;

use serde_json::Value;

use super::{Call, Locator, Session};
use crate::expect::{Claim, ExpectExit, Expectation, Expected, Nothing, Probe};
use crate::op::{
    ExpectLog, ExpectOutlineFile, ExpectScreenshot, ExpectText, ExpectTexts, LintOptions,
    Operation, Stored, Target, check_timeout,
};
use crate::runtime::millis;
use crate::{DiffMode, Rect, Result, Stream};

/// What a test expects of a [`Locator`] or a [`Session`], made by their `expect` methods.
///
/// An expectation looks again whenever the app changes, until it holds or its
/// [timeout](Call::timeout) of 5 seconds has passed. It sends no input.
///
/// ```no_run
/// # let app = glass::Launch::new("app").start().run()?;
/// app.locator(r#"button "Save""#).expect().enabled().run()?;
/// app.locator("dialog").expect().not().visible().run()?;
/// app.locator("listitem").expect().count(3).run()?;
/// app.expect().log("saved").run()?;
/// # Ok::<(), glass::Error>(())
/// ```
///
/// # Errors
///
/// One that does not hold gives an error for which
/// [`is_failed_expectation`](crate::Error::is_failed_expectation) is true. Its code tells why:
/// `timeout`, `not_found`, `ambiguous`, `stale`, or at once `app_exited`.
#[derive(Clone, Debug)]
#[must_use = "say what you expect, as in `.visible()`"]
pub struct Expect<Subject> {
    session: Session,
    target: Option<Target>,
    negated: bool,
    message: Option<String>,
    is_soft: bool,
    subject: PhantomData<Subject>,
}

impl Session {
    /// Starts an expectation about the app: its log, its exit, or its active window.
    pub fn expect(&self) -> Expect<Session> {
        Expect::new(self, None)
    }
}

impl Locator {
    /// Starts an expectation about the element that this finds.
    pub fn expect(&self) -> Expect<Locator> {
        Expect::new(self.session(), Some(self.target.clone()))
    }
}

impl<Subject> Expect<Subject> {
    fn new(session: &Session, target: Option<Target>) -> Self {
        let (negated, message, is_soft, subject) = Default::default();
        Self { session: session.clone(), target, negated, message, is_soft, subject }
    }

    /// Puts your own words at the start of a failure's report.
    pub fn message(self, message: impl Into<String>) -> Self {
        Self { message: Some(message.into()), ..self }
    }

    /// Lets the test go on if this fails. [`Session::close`] and [`Session::verify`] then report it.
    ///
    /// ```no_run
    /// # let app = glass::Launch::new("app").start().run()?;
    /// app.get_by_label("Total").expect().soft().message("with tax").value("12.50").run()?;
    /// app.close().run()?;
    /// # Ok::<(), glass::Error>(())
    /// ```
    pub fn soft(self) -> Self {
        Self { is_soft: true, ..self }
    }

    /// Expects the opposite, which has to be seen as well. It does not hold of an app that is
    /// frozen or has crashed, of a tree that is missing or partly read, or of several matches.
    /// Only `visible` and `count` can be denied of an element that is not there.
    #[allow(clippy::should_implement_trait, reason = "it reads best in the middle of a chain")]
    pub fn not(self) -> Self {
        Self { negated: !self.negated, ..self }
    }

    /// The active window, or the element, looks like the baseline called `name` once it has
    /// stopped changing.
    ///
    /// The baseline is `snapshots/<test file>/<name>.<backend>.png` beside the file that calls
    /// this. One that is missing is written, and the expectation fails so that you look at it;
    /// with `CI` set it only fails. `GLASS_UPDATE_SNAPSHOTS=1` writes in place of comparing.
    ///
    /// ```no_run
    /// # let app = glass::Launch::new("app").start().run()?;
    /// let clock = app.locator(r#"text [id="clock"]"#);
    /// app.expect().to_match_screenshot("empty").mask(&clock).run()?;
    /// # Ok::<(), glass::Error>(())
    /// ```
    #[track_caller]
    pub fn to_match_screenshot(&self, name: impl Into<String>) -> Call<(), ExpectScreenshot> {
        let stored = Stored::beside(Location::caller(), name.into());
        self.call(ExpectScreenshot::of(stored), Claim::ToMatchScreenshot)
    }

    /// The active window, or the element, holds these outline lines in this order, each inside
    /// the line that it is indented under. Whatever is left out matches anything.
    ///
    /// ```no_run
    /// # let app = glass::Launch::new("app").start().run()?;
    /// let outline = r#"
    ///     dialog "Settings"
    ///       checkbox "Agree" [!checked]
    ///       button "Finish" [disabled]
    /// "#;
    /// app.expect().to_match_outline(outline).run()?;
    /// # Ok::<(), glass::Error>(())
    /// ```
    #[track_caller]
    pub fn to_match_outline(&self, outline: impl Into<String>) -> Call<()> {
        self.call(Expected { expected: outline.into() }, Claim::ToMatchOutline).without_options()
    }

    /// Like [`to_match_outline`](Self::to_match_outline), with the lines in
    /// `snapshots/<test file>/<name>.<backend>.outline`. That file is written and updated as the
    /// baseline of [`to_match_screenshot`](Self::to_match_screenshot) is. It lists all that is in
    /// view, so anything more fails, except where you put a `…` line.
    #[track_caller]
    pub fn to_match_outline_file(&self, name: impl Into<String>) -> Call<(), ExpectOutlineFile> {
        let stored = Stored::beside(Location::caller(), name.into());
        self.call(ExpectOutlineFile { stored }, Claim::ToMatchOutlineFile)
    }

    /// A [lint](Session::lint) of the active window, or of the element, finds nothing.
    #[track_caller]
    pub fn to_pass_lint(&self) -> Call<(), LintOptions> {
        self.call(LintOptions::default(), Claim::ToPassLint)
    }

    /// The expectation called `name`, with JSON arguments, for callers in other languages.
    ///
    /// | Name | Arguments |
    /// |---|---|
    /// | `visible`, `hidden`, `enabled`, `disabled`, `checked`, `focused`, `in_viewport`, `selected`, `expanded`, `editable`, `empty` | |
    /// | `text`, `contains_text`, `text_matches`, `value`, `title`, `title_matches`, `url`, `url_matches` | `expected`, `ignore_case` |
    /// | `texts`, `contains_texts` | `expected` (a list), `regexes` (the positions in it of regular expressions), `ignore_case` |
    /// | `count`, `to_match_outline` | `expected` |
    /// | `log`, `log_matches` | `expected`, `stream`, `cursor` |
    /// | `exit` | `code` or `signal` |
    /// | `to_pass_lint` | `skip` (rules), `ignore` (selectors) |
    /// | `to_match_outline_file` | `name`, `folder`, `update`, `ci` |
    /// | `to_match_screenshot` | `name`, `folder`, `update`, `ci`, `mask` (selectors), `ignore` (rectangles), `region`, `mode`, `threshold`, `tolerance`, `max_diff_pixels`, `quiet_ms` |
    ///
    /// All take `not`, `soft`, `message` and `timeout_ms`. On a session, `target` is the selector of an element.
    ///
    /// ```no_run
    /// # let app = glass::Launch::new("app").start().run()?;
    /// let arguments = serde_json::json!({"target": "textbox", "expected": "Ada"});
    /// app.expect().named("value", arguments).run()?;
    /// # Ok::<(), glass::Error>(())
    /// ```
    #[track_caller]
    pub fn named(&self, name: &str, arguments: Value) -> Call<()> {
        Call::by_name("expect", arguments, |arguments| {
            let (mut expectation, timeout) =
                Expectation::from_json(name, arguments, self.target.as_ref(), self.negated)?;
            expectation.message = expectation.message.or(self.message.clone());
            let is_soft = self.is_soft || expectation.soft;
            let mut call = self.session.plain(expectation);
            call.options.timeout = timeout;
            Ok(if is_soft { call.softly(&self.session) } else { call })
        })
    }

    #[track_caller]
    fn call<A: Send + 'static>(&self, arguments: A, claim: fn(A) -> Claim) -> Call<(), A> {
        let (target, message) = (self.target.clone(), self.message.clone());
        let (not, soft) = (self.negated, self.is_soft);
        let make =
            move |arguments| Expectation { target, not, message, soft, claim: claim(arguments) };
        let call = self.session.typed_as(arguments, make);
        if soft { call.softly(&self.session) } else { call }
    }
}

impl Expect<Locator> {
    /// Exactly one element matches, and it is not hidden. It may be scrolled out of view.
    #[track_caller]
    pub fn visible(&self) -> Call<()> {
        self.call(Nothing {}, Claim::Visible).without_options()
    }

    /// Nothing matches, in a window that was read whole.
    #[track_caller]
    pub fn hidden(&self) -> Call<()> {
        self.call(Nothing {}, Claim::Hidden).without_options()
    }

    /// Exactly one element matches, and some of it is in view. The opposite also holds if nothing
    /// matches.
    #[track_caller]
    pub fn in_viewport(&self) -> Call<()> {
        self.call(Nothing {}, Claim::InViewport).without_options()
    }

    /// It takes input.
    #[track_caller]
    pub fn enabled(&self) -> Call<()> {
        self.call(Nothing {}, Claim::Enabled).without_options()
    }

    /// It, or something around it, is greyed out.
    #[track_caller]
    pub fn disabled(&self) -> Call<()> {
        self.call(Nothing {}, Claim::Disabled).without_options()
    }

    /// It is checked, switched on or pressed. The opposite needs an element that can be.
    #[track_caller]
    pub fn checked(&self) -> Call<()> {
        self.call(Nothing {}, Claim::Checked).without_options()
    }

    /// It has the keyboard.
    #[track_caller]
    pub fn focused(&self) -> Call<()> {
        self.call(Nothing {}, Claim::Focused).without_options()
    }

    /// This tab, row or option is selected.
    #[track_caller]
    pub fn selected(&self) -> Call<()> {
        self.call(Nothing {}, Claim::Selected).without_options()
    }

    /// It is expanded. The opposite needs an element that can be.
    #[track_caller]
    pub fn expanded(&self) -> Call<()> {
        self.call(Nothing {}, Claim::Expanded).without_options()
    }

    /// Its text can be changed now.
    #[track_caller]
    pub fn editable(&self) -> Call<()> {
        self.call(Nothing {}, Claim::Editable).without_options()
    }

    /// This field has no text, or this list or table has no item.
    #[track_caller]
    pub fn empty(&self) -> Call<()> {
        self.call(Nothing {}, Claim::Empty).without_options()
    }

    /// The matches have exactly these [texts](Self::text), in this order.
    ///
    /// ```no_run
    /// # let app = glass::Launch::new("app").start().run()?;
    /// app.locator("listitem").expect().texts(["Milk", "Eggs"]).run()?;
    /// # Ok::<(), glass::Error>(())
    /// ```
    #[track_caller]
    pub fn texts(&self, texts: impl IntoIterator<Item: Into<String>>) -> Call<(), ExpectTexts> {
        let expected = texts.into_iter().map(Into::into).collect();
        self.call(ExpectTexts { expected, ..ExpectTexts::default() }, Claim::Texts)
    }

    /// Each of these is part of the text of one match, in this order. There may be others between.
    #[track_caller]
    pub fn contains_texts(
        &self,
        parts: impl IntoIterator<Item: Into<String>>,
    ) -> Call<(), ExpectTexts> {
        let expected = parts.into_iter().map(Into::into).collect();
        self.call(ExpectTexts { expected, ..ExpectTexts::default() }, Claim::ContainsTexts)
    }

    /// Its whole [text](Locator::text) is `text`. Any run of white space counts as one space, and
    /// at the ends as none.
    ///
    /// ```no_run
    /// # let app = glass::Launch::new("app").start().run()?;
    /// let status = app.locator(r#"text [id="status"]"#);
    /// status.expect().text("saved").ignore_case().run()?;
    /// # Ok::<(), glass::Error>(())
    /// ```
    #[track_caller]
    pub fn text(&self, text: impl Into<String>) -> Call<(), ExpectText> {
        self.call(ExpectText::of(text.into()), Claim::Text)
    }

    /// Its text holds `part`, with white space as in [`text`](Self::text).
    #[track_caller]
    pub fn contains_text(&self, part: impl Into<String>) -> Call<(), ExpectText> {
        self.call(ExpectText::of(part.into()), Claim::ContainsText)
    }

    /// A regular expression, in the syntax of the `regex` crate, finds a match in its text.
    #[track_caller]
    pub fn text_matches(&self, pattern: impl Into<String>) -> Call<(), ExpectText> {
        self.call(ExpectText::of(pattern.into()), Claim::TextMatches)
    }

    /// The content of this field, or the choice or number of this control, is exactly `value`.
    /// A password is never read, so there it is `unsupported`.
    #[track_caller]
    pub fn value(&self, value: impl Into<String>) -> Call<(), ExpectText> {
        self.call(ExpectText::of(value.into()), Claim::Value)
    }

    /// Exactly `count` elements match. Where a toolkit holds only the rows in view there is no
    /// telling: add `[visible]` to the selector to count those.
    #[track_caller]
    pub fn count(&self, count: usize) -> Call<()> {
        self.call(Expected { expected: count }, Claim::Count).without_options()
    }
}

impl Expect<Session> {
    /// Checks what [`named`](Self::named) would before it turns to the app. It needs no session.
    pub(crate) fn validate(name: &str, arguments: Value) -> Result<()> {
        let (expectation, timeout) = Expectation::from_json(name, arguments, None, false)?;
        timeout.map(check_timeout).transpose().and(expectation.validate())
    }

    /// The active window, or the page, has this title.
    #[track_caller]
    pub fn title(&self, title: impl Into<String>) -> Call<(), ExpectText> {
        self.call(ExpectText::of(title.into()), Claim::Title)
    }

    /// A regular expression finds a match in the title.
    #[track_caller]
    pub fn title_matches(&self, pattern: impl Into<String>) -> Call<(), ExpectText> {
        self.call(ExpectText::of(pattern.into()), Claim::TitleMatches)
    }

    /// The page has exactly this address.
    #[track_caller]
    pub fn url(&self, url: impl Into<String>) -> Call<(), ExpectText> {
        self.call(ExpectText::of(url.into()), Claim::Url)
    }

    /// A regular expression finds a match in the page's address.
    #[track_caller]
    pub fn url_matches(&self, pattern: impl Into<String>) -> Call<(), ExpectText> {
        self.call(ExpectText::of(pattern.into()), Claim::UrlMatches)
    }

    /// Calls `read` again and again, until what it gives `holds`. A failure shows the last value.
    ///
    /// ```no_run
    /// # let app = glass::Launch::new("app").start().run()?;
    /// let saved = || std::fs::read_to_string("notes.txt").unwrap_or_default();
    /// app.expect().poll(saved, |text| text == "Ada").run()?;
    /// # Ok::<(), glass::Error>(())
    /// ```
    #[track_caller]
    pub fn poll<T: std::fmt::Debug>(
        &self,
        mut read: impl FnMut() -> T + Send + 'static,
        holds: impl Fn(&T) -> bool + Send + 'static,
    ) -> Call<()> {
        let look = move || {
            let value = read();
            (format!("{value:?}"), holds(&value))
        };
        self.call(Probe::new(look), Claim::Poll).without_options()
    }

    /// The app has written a line that holds `text` since it was last launched.
    ///
    /// Finding the message of an uncaught exception makes that [expected](Session::verify).
    ///
    /// The opposite does not wait out the timeout. It lets the app handle all input and go quiet,
    /// and holds if there is no such line by then. It fails if lines were dropped unread.
    ///
    /// ```no_run
    /// # let app = glass::Launch::new("app").start().run()?;
    /// app.expect().log("saved").run()?;
    /// app.expect().not().log("warning").stream(glass::Stream::Stderr).run()?;
    /// # Ok::<(), glass::Error>(())
    /// ```
    #[track_caller]
    pub fn log(&self, text: impl Into<String>) -> Call<(), ExpectLog> {
        self.call(ExpectLog::of(text.into()), Claim::Log)
    }

    /// Like [`log`](Self::log), for a line in which a regular expression finds a match.
    #[track_caller]
    pub fn log_matches(&self, pattern: impl Into<String>) -> Call<(), ExpectLog> {
        self.call(ExpectLog::of(pattern.into()), Claim::LogMatches)
    }

    /// The app ends by itself, in any way, a crash included.
    ///
    /// The opposite is that it has handled all input and still runs.
    #[track_caller]
    pub fn exit(&self) -> Call<()> {
        self.call(ExpectExit::default(), Claim::Exit).without_options()
    }

    /// The app exits with `code`. This has no opposite.
    ///
    /// ```no_run
    /// # let app = glass::Launch::new("app").start().run()?;
    /// app.menu("File > Quit").run()?;
    /// app.expect().exit_code(0).run()?;
    /// # Ok::<(), glass::Error>(())
    /// ```
    #[track_caller]
    pub fn exit_code(&self, code: i32) -> Call<()> {
        self.call(ExpectExit { code: Some(code), signal: None }, Claim::Exit).without_options()
    }

    /// The signal called `name`, such as `SIGABRT`, ends the app. This has no opposite.
    #[track_caller]
    pub fn exit_signal(&self, name: impl Into<String>) -> Call<()> {
        let exit = ExpectExit { code: None, signal: Some(name.into()) };
        self.call(exit, Claim::Exit).without_options()
    }
}

impl Call<(), ExpectText> {
    /// Takes capital and small letters to be the same.
    pub fn ignore_case(self) -> Self {
        self.with(|text| text.ignore_case = true)
    }
}

impl Call<(), ExpectTexts> {
    /// Takes capital and small letters to be the same.
    pub fn ignore_case(self) -> Self {
        self.with(|texts| texts.ignore_case = true)
    }
}

impl Call<(), ExpectLog> {
    /// Looks at one stream only. The default is the app's two.
    pub fn stream(self, stream: Stream) -> Self {
        self.with(|log| log.stream = Some(stream))
    }

    /// Looks at the lines from this [cursor](crate::LogPage::cursor) on, and not from the launch.
    pub fn cursor(self, cursor: u64) -> Self {
        self.with(|log| log.cursor = Some(cursor))
    }
}

impl Call<(), ExpectOutlineFile> {
    /// Keeps the file in `folder`, and not beside the test.
    pub fn folder(self, folder: impl Into<PathBuf>) -> Self {
        self.with(|file| file.stored.folder = Some(folder.into()))
    }

    /// Whether to write the file in place of comparing. The default is `GLASS_UPDATE_SNAPSHOTS`.
    /// A file that still matches is left as it is, with your edits.
    pub fn update(self, update: bool) -> Self {
        self.with(|file| file.stored.update = Some(update))
    }
}

impl Call<(), ExpectScreenshot> {
    /// Leaves out every element that `locator` finds, such as a clock or a spinner.
    pub fn mask(self, locator: &Locator) -> Self {
        self.with(|picture| picture.mask.push(locator.target.clone()))
    }

    /// Leaves out this part of the window.
    pub fn ignore(self, area: Rect) -> Self {
        self.with(|picture| picture.options.ignore.push(area))
    }

    /// Takes only this part of the window.
    pub fn region(self, region: Rect) -> Self {
        self.with(|picture| picture.options.region = Some(region))
    }

    /// What counts as a changed pixel. The default is [`DiffMode::Perceptual`].
    pub fn mode(self, mode: DiffMode) -> Self {
        self.with(|picture| picture.options.mode = mode)
    }

    /// In perceptual mode, the colour distance to forgive, from 0 to 1.
    pub fn threshold(self, threshold: f64) -> Self {
        self.with(|picture| picture.options.threshold = Some(threshold))
    }

    /// In exact mode, the difference in a channel to forgive.
    pub fn tolerance(self, tolerance: u8) -> Self {
        self.with(|picture| picture.options.tolerance = Some(tolerance))
    }

    /// How many changed pixels to forgive. The default is none. Another size never matches.
    pub fn max_diff_pixels(self, count: u64) -> Self {
        self.with(|picture| picture.max_diff_pixels = count)
    }

    /// How long the pixels have to hold still. The default is 200 ms.
    pub fn quiet(self, quiet: Duration) -> Self {
        self.with(|picture| picture.quiet_ms = Some(millis(quiet)))
    }

    /// Keeps the baseline in `folder`, and not beside the test.
    pub fn folder(self, folder: impl Into<PathBuf>) -> Self {
        self.with(|picture| picture.stored.folder = Some(folder.into()))
    }

    /// Whether to write the baseline in place of comparing. The default is
    /// `GLASS_UPDATE_SNAPSHOTS`.
    pub fn update(self, update: bool) -> Self {
        self.with(|picture| picture.stored.update = Some(update))
    }
}
