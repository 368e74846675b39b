//! Reads the app's state again and again, woken by events, until a deadline.

use std::sync::Arc;
use std::time::Duration;

use futures_util::future::try_join_all;
use tokio::time::{Instant, timeout};

use super::{UiState, no_tree};
use crate::a11y::{OutlineOptions, State, outline};
use crate::backend::Accessibility;
use crate::session::{AppRun, Clue, Views, Watch, WindowSet};
use crate::{ElementId, Error, ErrorCode, Rect, Result, Role, Selector};

/// The least time that the app gets for one answer, however near the deadline is.
const MIN_TIMEOUT: Duration = Duration::from_millis(500);
/// How far past the deadline a read may go on while the app keeps answering.
const READING_OVERTIME: Duration = Duration::from_millis(1500);
/// How long a new window's tree is waited for while other windows have theirs.
const NEW_WINDOW_TIMEOUT: Duration = Duration::from_secs(1);
/// How long after a launch a tree is waited for by a selector that the pixels can answer too.
const LATE_TREE_TIMEOUT: Duration = Duration::from_secs(3);
/// How long a text gets to turn up in the tree before it is sought in what named elements draw.
const NAME_TRUST: Duration = Duration::from_millis(500);
/// The most bytes of drawn text that go with an error.
const MAX_DRAWN_BYTES: usize = 12_000;
/// How often a wait reads what is showing afresh, since toolkits miss events.
const INVALIDATION_INTERVAL: Duration = Duration::from_secs(1);
/// How long several matches get to become one. Waiting longer only delays the error.
pub(super) const AMBIGUITY_TIMEOUT: Duration = Duration::from_millis(500);

/// Reads the app's state whenever it may have changed. Every wait on elements uses one.
///
/// ```text
/// loop {
///     let ui = watcher.ui_state().await?;
///     if holds(&ui) || !watcher.changed().await { break }
/// }
/// ```
pub(crate) struct TreeWatcher<'a> {
    run: &'a AppRun,
    pub accessibility: &'a dyn Accessibility,
    watch: Watch<'a>,
    pub deadline: Instant,
    began: Instant,
    invalidated: Instant,
    treeless_since: Option<Instant>,
    /// The CSS selectors whose matches each state includes.
    css: Vec<Arc<str>>,
    /// What to look for in the pixels for each state.
    clues: Vec<Clue>,
    /// Whether each state holds the app's tree even when the selectors need only pixels.
    needs_tree: bool,
    /// The selectors that can match in an unread part, where the tree has no match.
    drawn: Vec<Selector>,
    /// Whether each state has its unread parts, whatever the selectors need.
    checks_pixels: bool,
    /// Whether the last state was checked against the pixels.
    has_read_pixels: bool,
    /// Whether a read has run out of time while the app kept answering.
    pub was_cut_short: bool,
}

impl<'a> TreeWatcher<'a> {
    pub(crate) fn new(run: &'a AppRun, deadline: Instant) -> Result<Self> {
        let accessibility =
            run.desktop.accessibility.as_deref().unwrap_or(no_tree::NoTree::in_session(run));
        let watch = run.watch().also(accessibility.changes());
        Ok(Self {
            run,
            accessibility,
            watch,
            deadline,
            began: Instant::now(),
            invalidated: Instant::now(),
            treeless_since: None,
            css: Vec::new(),
            clues: Vec::new(),
            needs_tree: false,
            drawn: Vec::new(),
            checks_pixels: false,
            has_read_pixels: false,
            was_cut_short: false,
        })
    }

    /// Makes sure that later states can match `selector`.
    pub(crate) fn prepare_for(&mut self, selector: &Selector) {
        self.css.extend(self.run.answer_css(selector));
        self.needs_tree |= !selector.needs_no_tree();
        if !selector.drawn_queries().is_empty() && !self.drawn.contains(selector) {
            self.drawn.push(selector.clone());
        }
        let by_id = selector.id().and_then(|id| self.run.spots.clue_of(id));
        for clue in selector.pixel_queries().into_iter().chain(by_id) {
            if !self.clues.contains(&clue) {
                self.clues.push(clue);
            }
        }
    }

    /// Makes sure that later states hold the app's tree, whatever their selectors need.
    pub(crate) fn need_tree(&mut self) {
        self.needs_tree = true;
    }

    /// Makes sure that later states mark what the tree does not account for, so that they can
    /// prove an absence. Returns false if they already did.
    pub(crate) fn check_pixels(&mut self) -> bool {
        !std::mem::replace(&mut self.checks_pixels, true)
    }

    pub(super) fn reads_pixels(&self) -> bool {
        !self.clues.is_empty() || self.has_read_pixels
    }

    /// Reads the app's current state. A tree that is late is waited for, and one that never comes
    /// is `no_accessibility`. A frozen app is a `timeout`.
    pub(crate) async fn ui_state(&mut self) -> Result<UiState> {
        if self.clues.is_empty() {
            let ui = match self.ui_state_of_tree().await {
                Err(error)
                    if error.code() == ErrorCode::NoAccessibility && !self.drawn.is_empty() =>
                {
                    self.bare_ui_state().await?
                }
                ui => ui?,
            };
            let lacks = |it: &Selector| ui.find(it).is_ok_and(|found| found.ids.is_empty());
            self.has_read_pixels = self.checks_pixels || self.drawn.iter().any(lacks);
            return if self.has_read_pixels { self.with_unread_parts(ui).await } else { Ok(ui) };
        }
        let (windows, view) = match self.needs_tree {
            true => self.ui_state_of_tree().await.map(|ui| (ui.windows, Some(ui.view)))?,
            false => (self.run.windows(self.deadline).await?, None),
        };
        self.run.ui_state_with_spots(windows, view.as_deref(), &self.clues).await
    }

    async fn bare_ui_state(&self) -> Result<UiState> {
        let windows = self.run.windows(self.deadline).await?;
        Ok(UiState::new(&Views::default(), Arc::new(windows.bare_tree()), windows))
    }

    async fn with_unread_parts(&self, ui: UiState) -> Result<UiState> {
        let left = self.deadline.saturating_duration_since(Instant::now());
        let doubts_names = self.checks_pixels || self.began.elapsed() > NAME_TRUST;
        self.run.with_unread_parts(ui, &self.drawn, doubts_names, left + READING_OVERTIME).await
    }

    /// The text that the active window of an app with no tree shows, as `ocr=` lines.
    pub(crate) async fn drawn_lines(&self) -> Result<Vec<String>> {
        let ui = self.with_unread_parts(self.bare_ui_state().await?).await?;
        let origin = Some(ui.windows.origin());
        let options = OutlineOptions { origin, max_bytes: MAX_DRAWN_BYTES, ..Default::default() };
        let text = outline(&ui.view, &options).text;
        Ok(text.lines().skip(1).map(|line| line.trim().to_owned()).chain(ui.hints).collect())
    }

    async fn ui_state_of_tree(&mut self) -> Result<UiState> {
        loop {
            let left = self.deadline.saturating_duration_since(Instant::now()).max(self.run.lag());
            let read = self.accessibility.tree(left.max(MIN_TIMEOUT));
            let began = Instant::now();
            let tree = timeout(left + READING_OVERTIME, read).await;
            // Or a tree that is slow to read would be due again as soon as it has been read.
            self.invalidated += began.elapsed();
            let has_desktop_part = matches!(&tree, Ok(Ok(tree)) if tree.has_desktop_part());
            let windows = match has_desktop_part {
                true => self.run.windows_if_any().await?,
                false => self.run.windows(self.deadline).await?,
            };
            self.was_cut_short = tree.is_err();
            let tree = tree.map_err(|_| {
                Error::timeout("the app's tree is still being read; call again, or allow more time")
            })??;
            let ui = UiState::new(&self.run.views, tree, windows);
            let active = Some(ui.windows.active.id);
            let root = ui.windows().find(|root| root.surface() == active);
            let is_final = !self.run.timing.tree_may_be_late;
            if root.is_some_and(|root| is_final || root.descendants().next().is_some())
                || ui.windows.surfaces.is_empty()
            {
                self.treeless_since = None;
                return Ok(ui);
            }
            let cause = no_tree::Cause::of(self.run, &ui.windows.active);
            if has_desktop_part && root.is_some() && cause.is_final() {
                return Ok(ui);
            }
            let is_all_there_is = match root {
                Some(_) => !cause.leaves_windows_bare(),
                None => ui.windows().next().is_some(),
            };
            if is_all_there_is {
                let until =
                    *self.treeless_since.get_or_insert_with(Instant::now) + NEW_WINDOW_TIMEOUT;
                if !self.changed_before(until).await {
                    return Ok(ui);
                }
            } else if cause.is_final() || self.can_do_without_tree() || !self.changed().await {
                return Err(cause.error());
            }
        }
    }

    /// Whether the pixels can answer, and a tree would have come by now.
    fn can_do_without_tree(&self) -> bool {
        !self.drawn.is_empty() && self.run.began.elapsed() > LATE_TREE_TIMEOUT
    }

    /// Waits for a reason to read the state again. The deadline is one too, and after that last
    /// read this returns false.
    pub(crate) async fn changed(&mut self) -> bool {
        self.changed_before(self.deadline).await
    }

    /// Like `changed`, with a deadline that may be nearer.
    pub(crate) async fn changed_before(&mut self, until: Instant) -> bool {
        let until = until.min(self.deadline);
        self.wake(until, until).await
    }

    /// Like `changed`, for a pause that is not the end of a wait. It works past the deadline too.
    pub(super) async fn sleep_until_changed(&mut self, until: Instant) -> bool {
        self.wake(until, self.deadline).await
    }

    /// Waits for a change until `until`. From `last_look` on, the next read takes everything that
    /// is showing afresh.
    async fn wake(&mut self, until: Instant, last_look: Instant) -> bool {
        let again = self.watch.changed(until).await;
        let now = Instant::now();
        let interval = INVALIDATION_INTERVAL + self.run.lag();
        if again && (now >= last_look || now >= self.invalidated + interval) {
            self.accessibility.invalidate(None);
            self.invalidated = now;
        }
        again
    }

    /// Waits until `selector` picks exactly one element, in whatever state.
    pub(crate) async fn one(&mut self, selector: &Selector) -> Result<(UiState, ElementId)> {
        self.prepare_for(selector);
        let mut crowded_since = None;
        loop {
            let ui = self.ui_state().await?;
            if let Some(id) = ui.one(selector)?.map(|item| item.id()) {
                return Ok((ui, id));
            }
            let is_crowded = ui.find(selector)?.ids.len() > 1;
            crowded_since = is_crowded.then(|| crowded_since.unwrap_or_else(Instant::now));
            let until = crowded_since.map_or(self.deadline, |since| since + AMBIGUITY_TIMEOUT);
            if !self.changed_before(until).await {
                return Err(ui.explain(selector));
            }
        }
    }

    /// Waits until the one match is in view, and gives its window and its visible part in that.
    pub(crate) async fn area(&mut self, selector: &Selector) -> Result<(WindowSet, Rect)> {
        loop {
            let (ui, id) = self.one(selector).await?;
            let item = ui.item(id)?;
            if let Some(area) = item.visibility().rect() {
                let windows = ui.windows_of(item)?;
                let area = area.relative_to(windows.origin());
                return Ok((windows, area));
            }
            if !self.changed().await {
                let error = Error::timeout("the element is not in view; scroll it into view first");
                return Err(error.with_app_text([format!("matched {}", item.line(None))]));
            }
        }
    }

    /// The whole text of each element.
    pub(crate) async fn texts(&self, ui: &UiState, ids: &[ElementId]) -> Result<Vec<String>> {
        const AT_ONCE: usize = 32;
        let mut texts = Vec::new();
        for ids in ids.chunks(AT_ONCE) {
            texts.extend(try_join_all(ids.iter().map(|id| self.text(ui, *id))).await?);
        }
        Ok(texts)
    }

    /// The whole text of an element: of a field its content, else what it shows.
    pub(crate) async fn text(&self, ui: &UiState, id: ElementId) -> Result<String> {
        let item = ui.item(id)?;
        let node = item.node();
        if item.is(State::Password) {
            return Err(Error::unsupported("the text of a password field is never read"));
        }
        if let Some(bounds) = node.bounds.filter(|_| item.is_drawn() && !item.is_drawn_text()) {
            let mut lines = self.run.read_field(&ui.windows, bounds).await?;
            lines.retain(|line| line.is_legible());
            return Ok(Vec::from_iter(lines.into_iter().map(|line| line.text)).join(" "));
        }
        if id.is_spot() {
            let refusal = || Error::unsupported("a picture has no text; read it with inspect ocr");
            return node.role.is_text().then(|| node.name.clone()).ok_or_else(refusal);
        }
        if node.value_is_cut || node.role.is_text() || node.role.accepts_text() {
            let left = self.deadline.saturating_duration_since(Instant::now());
            let text = timeout(left + READING_OVERTIME, self.accessibility.text(id)).await;
            let text = text.map_err(|_| Error::timeout("the app is not responding"))??;
            if !text.is_empty() || !node.role.is_text() {
                return Ok(text);
            }
        }
        let content = item.content();
        // With no options either, nothing tells an unreported choice from none.
        let is_silent = node.role == Role::ComboBox
            && node.value.is_none()
            && !item.descendants().any(|it| it.role().is_item() || it.role().accepts_text());
        if is_silent && content.is_empty() {
            return Err(Error::unsupported(
                "the app does not report this combo box's choice; look for it with ocr=",
            ));
        }
        Ok(content)
    }
}

impl AppRun {
    /// Makes trees include the matches of the CSS in `selector`, until the result is dropped.
    pub(crate) fn answer_css(&self, selector: &Selector) -> Vec<Arc<str>> {
        let css: Vec<Arc<str>> = selector.css().into_iter().map(Arc::from).collect();
        if let Some(web) = self.web.as_ref().filter(|web| web.is_the_app()) {
            css.iter().for_each(|css| web.answer_css(css));
        }
        css
    }
}
