//! The pointer and the keyboard, and batches of actions.

use std::time::Duration;

use super::{Call, Session};
use crate::op::pointer::Finger;
use crate::op::{Batch, Click, Drag, Gesture, Key, Move, Scroll, Type};
use crate::runtime::millis;
use crate::{BatchOutcome, Button, Modifier, Observe, Outcome, Phase, Point};

impl Session {
    /// Clicks at a pixel of the active window or of one of its popups.
    ///
    /// ```no_run
    /// # use glass::{Button, Modifier};
    /// # let app = glass::Launch::new("app").start().run()?;
    /// app.click(120, 40).run()?;
    /// app.click(120, 40).button(Button::Right).modifiers([Modifier::Ctrl]).run()?;
    /// # Ok::<(), glass::Error>(())
    /// ```
    ///
    /// # Errors
    ///
    /// `invalid_input` if the point is outside the window, or under another one.
    #[track_caller]
    pub fn click(&self, x: i32, y: i32) -> Call<Outcome, Click> {
        self.typed(Click { x: x.into(), y: y.into(), ..Click::default() })
    }

    /// Moves the pointer to a pixel of the active window.
    #[track_caller]
    pub fn move_to(&self, x: i32, y: i32) -> Call<Outcome, Move> {
        self.typed(Move { x: x.into(), y: y.into(), ..Move::default() })
    }

    /// Presses at `from`, moves in small steps, and releases at `to`, which may be in any window
    /// of the app, or of one [beside](crate::Launch::beside) it.
    #[track_caller]
    pub fn drag(&self, from: impl Into<Point>, to: impl Into<Point>) -> Call<Outcome, Drag> {
        let (from, to) = (from.into(), to.into());
        let [x1, y1, x2, y2] = [from.x, from.y, to.x, to.y].map(f64::from);
        self.typed(Drag { x1, y1, x2, y2, ..Drag::default() })
    }

    /// Moves 1 to 10 fingers at once, each from its first point to its second.
    ///
    /// ```no_run
    /// # let app = glass::Launch::android("com.example.maps").start().run()?;
    /// app.gesture([((500, 900), (200, 900)), ((580, 900), (880, 900))]).run()?;
    /// # Ok::<(), glass::Error>(())
    /// ```
    ///
    /// # Errors
    ///
    /// `unsupported` on a backend other than the browser and Android.
    #[track_caller]
    pub fn gesture<P: Into<Point>>(
        &self,
        fingers: impl IntoIterator<Item = (P, P)>,
    ) -> Call<Outcome, Gesture> {
        let finger = |(from, to): (P, P)| Finger { from: from.into(), to: to.into() };
        self.typed(Gesture {
            pointers: fingers.into_iter().map(finger).collect(),
            duration_ms: None,
        })
    }

    /// Turns the wheel over `at`, by whole notches; positive is right and down.
    #[track_caller]
    pub fn scroll(&self, at: impl Into<Point>, dx: i32, dy: i32) -> Call<Outcome, Scroll> {
        let at = at.into();
        self.typed(Scroll { x: at.x.into(), y: at.y.into(), dx, dy, ..Scroll::default() })
    }

    /// Types any Unicode text with real key presses. A newline is Return and a tab is Tab.
    ///
    /// # Errors
    ///
    /// `invalid_input` for other control characters, or more than 100,000 characters.
    #[track_caller]
    pub fn type_text(&self, text: impl Into<String>) -> Call<Outcome> {
        self.plain(Type { text: text.into(), target: None })
    }

    /// Presses a chord such as `ctrl+s` or `Return`, or a sequence such as `{CTRL+A}text{TAB 3}`.
    ///
    /// Names are X11's or the usual aliases, in any case. `mod` is the platform's shortcut key.
    ///
    /// ```no_run
    /// # let app = glass::Launch::new("app").start().run()?;
    /// app.type_text("Ada").run()?;
    /// app.key("ctrl+s").run()?;
    /// app.key("{TAB 2}{ENTER}").run()?;
    /// # Ok::<(), glass::Error>(())
    /// ```
    #[track_caller]
    pub fn key(&self, chord: impl Into<String>) -> Call<Outcome, Key> {
        self.typed(Key { chord: chord.into(), ..Key::default() })
    }

    /// Runs actions and waits in order. All are validated before the first one runs, and a
    /// failure, or a wait that does not match, stops the rest;
    /// [`Error::step`](crate::Error::step) tells which.
    ///
    /// ```no_run
    /// # let app = glass::Launch::new("app").start().run()?;
    /// app.batch()
    ///     .step(app.type_text("Ada"))
    ///     .step(app.key("Return"))
    ///     .step(app.wait_for_log("saved"))
    ///     .run()?;
    /// # Ok::<(), glass::Error>(())
    /// ```
    #[track_caller]
    pub fn batch(&self) -> Call<BatchOutcome, Batch> {
        self.typed(Batch::default())
    }
}

option_setters! { Click, Drag => {
    /// The button to press, in place of the left one.
    fn button(op, button: Button) { op.button = Some(button) }
}}

option_setters! { Click, Move, Drag, Scroll => {
    /// Keys to hold throughout.
    fn modifiers(op, keys: impl IntoIterator<Item = Modifier>) { op.modifiers.extend(keys) }
}}

option_setters! { Click => {
    /// How often to click: 2 is a double click.
    fn count(op, count: u32) { op.count = Some(count) }
}}

option_setters! { Click, Key => {
    /// How long it stays down, up to a minute.
    fn hold(op, time: Duration) { op.hold_ms = Some(millis(time)) }
    /// Does only one half of the press. What is down stays so across calls.
    fn phase(op, phase: Phase) { op.phase = Some(phase) }
}}

option_setters! { Scroll => {
    /// Counts in pages, not notches. A page is a little less than is in view.
    fn pages(op) { op.pages = true }
}}

option_setters! { Drag => {
    /// The points to pass through on the way.
    fn via(op, points: impl IntoIterator<Item = impl Into<Point>>) { op.via.extend(points.into_iter().map(Into::into)) }
}}

option_setters! { Drag, Gesture => {
    /// How long the movement takes. The default is 200 ms.
    fn duration(op, duration: Duration) { op.duration_ms = Some(millis(duration)) }
}}

impl Call<BatchOutcome, Batch> {
    /// Adds an action or a wait of the same session.
    pub fn step<T: Send + 'static, O: Send + 'static>(self, call: Call<T, O>) -> Self {
        let step = call.into_step(self.session());
        self.with(|batch| batch.steps.push(step))
    }

    /// What to wait for and report after the last step. The default is [`Observe::None`].
    pub fn observe(mut self, observe: Observe) -> Self {
        self.options.observe = observe;
        self
    }
}
