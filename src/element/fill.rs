//! Replacing a field's text.

use std::time::Duration;

use tokio::time::{Instant, timeout};

use super::ElementAction;
use super::ElementOutcome;
use super::action::{ReadyElement, done, unsuitable};
use super::aim::Need;
use super::focus::{editor, is_typed_in};
use super::query::Query;
use crate::a11y::{Item, Quoted, State, States};
use crate::backend::{NativeAction, Touch};
use crate::input::keys::{self, Chord};
use crate::text::shorten;
use crate::{Delivered, Error, ErrorCode, Method, Result, Role, Selector};

/// The longest text that is typed. Longer text is pasted, since apps lay a field out again for each
/// key.
const MAX_TYPED: usize = 2000;
/// How long a field gets to show what it was given.
pub(super) const VALUE_TIMEOUT: Duration = Duration::from_secs(1);
/// How long to wait for a completion to turn into the wanted text.
const COMPLETION_TIMEOUT: Duration = Duration::from_millis(50);
const MAX_KEPT_CLIPBOARD: usize = 64 << 20;
/// How much of a value an error shows around the first difference.
const EXCERPT: usize = 200;

/// Fails if `text` holds a key that would leave the field or submit it, and not be entered.
fn check_fits(field: Item<'_>, text: &str) -> Result<()> {
    if text.contains('\n') && !field.is(State::Multiline) {
        return Err(unsuitable(
            field,
            "the field holds one line; to submit it, fill it and press Return",
        ));
    }
    if text.contains('\t') && field.is(State::Password) {
        return Err(unsuitable(field, "a tab would leave the password field"));
    }
    Ok(())
}

/// Whether a toolkit that keeps a key's character in 16 bits would lose this one.
fn may_be_dropped(character: char) -> bool {
    character.len_utf16() > 1
}

/// The error for a field that holds the wrong text.
///
/// It quotes both values from shortly before they differ. It quotes neither if the field shows
/// nothing, or one character over and over, since that may be hiding a password.
pub(super) fn mismatch(wanted: &str, actual: &str) -> Error {
    let first = actual.chars().next();
    if actual.chars().all(|c| Some(c) == first) && !first.is_some_and(|c| c.is_ascii_digit()) {
        let shows = if actual.is_empty() { "is empty" } else { "may be masking its text" };
        return Error::invalid_input(format!(
            "the app did not take the value as given: the field {shows}"
        ));
    }
    let same = wanted.chars().zip(actual.chars()).take_while(|(a, b)| a == b).count();
    let skip = if same < EXCERPT / 2 { 0 } else { same - EXCERPT / 10 };
    let show = |label: &str, text: &str| {
        let rest: String = text.chars().skip(skip).take(EXCERPT + 1).collect();
        let from = if skip > 0 { format!(" from character {skip}") } else { String::new() };
        format!("{label}{from}: {}", Quoted(&shorten(&rest, EXCERPT)))
    };
    Error::invalid_input("the app did not take the value as given")
        .with_app_text([show("wanted", wanted), show("it reads", actual)])
}

impl ElementAction<'_> {
    async fn fill_by_request(&mut self, query: Query<'_>, text: &str) -> Result<ElementOutcome> {
        let ready = self.wait_until_ready(query, Need::Write).await?;
        if !self.request(ready.id, NativeAction::SetText(text.to_owned())).await? {
            let forms = "the field takes a value such as 2031-12-24, 18:30 or #00ff00";
            return Err(unsuitable(ready.item()?, forms));
        }
        let is_set = |_: &super::UiState, item: Item<'_>| {
            item.value().unwrap_or_default().eq_ignore_ascii_case(text)
        };
        let reading = self.read_back(ready.id, Some(VALUE_TIMEOUT), is_set).await?;
        self.conclude(ready.id, Method::Accessibility, reading, "set to that value")
    }

    async fn fill_by_touch(
        &mut self,
        touch: &dyn Touch,
        query: Query<'_>,
        text: &str,
    ) -> Result<ElementOutcome> {
        touch.check_text(text).await?;
        let mut ready = self.wait_until_ready(query, Need::Write).await?;
        let is_password = ready.item()?.is(State::Password);
        self.cx.set_secret(is_password);
        self.take_focus(&mut ready).await?;
        if !touch.replace_text(ready.id, text, self.cx.delivery()).await? {
            self.cx.delivery().set(Delivered::All);
            return Err(mismatch(text, ""));
        }
        // An empty field gives its hint as its text, and nothing tells the two apart.
        let is_settled = |actual: &str| actual == text || text.is_empty();
        let actual = match is_password {
            true => None,
            false => {
                self.read_until(&mut ready, VALUE_TIMEOUT + self.run.lag() / 2, &is_settled).await?
            }
        };
        if let Some(actual) = actual.as_ref().filter(|actual| !is_settled(actual)) {
            self.cx.delivery().set(Delivered::All);
            return Err(mismatch(text, actual));
        }
        let is_typed = text.chars().all(|c| c.is_ascii() && !c.is_control());
        let method = if is_typed { Method::Keyboard } else { Method::Paste };
        let outcome = done(&ready.ui, ready.id, Some(method))?;
        Ok(ElementOutcome { unverified: actual.as_deref() != Some(text), ..outcome })
    }

    pub(crate) async fn fill(&mut self, selector: &Selector, text: &str) -> Result<ElementOutcome> {
        let text = &text.replace("\r\n", "\n").replace('\r', "\n");
        let (ui, id) = self.wait(Query::Selector(selector), Need::Present).await?;
        let field = editor(ui.item(id)?);
        self.cx.set_secret(field.is(State::Password));
        let query =
            if field.id() == id { Query::Selector(selector) } else { Query::Id(field.id()) };
        let is_toggle = field.role().is_toggle() || field.states().contains(States::CHECKABLE);
        match (field.role(), text.trim().to_lowercase().parse::<bool>()) {
            (Role::Slider, _) => return self.set_slider(query, field, text).await,
            (Role::SpinButton, _) => return self.set_spin_button(query, field, text).await,
            (role, _) if is_typed_in(field) && !role.is_item() => {}
            (Role::ComboBox, _) => return self.select(selector, Some(text)).await,
            (_, Ok(checked)) if is_toggle => {
                return self.set_checked(selector, Some(checked)).await;
            }
            _ if is_toggle => {
                return Err(unsuitable(field, "give true or false, or use check or uncheck"));
            }
            _ => {
                return Err(unsuitable(
                    field,
                    "the element is no field; click it and type, if it takes text",
                ));
            }
        }
        if let Some(touch) = self.run.touch() {
            return self.fill_by_touch(touch, query, text).await;
        }
        check_fits(field, text)?;
        if field.states().contains(States::OPAQUE) {
            return self.fill_by_request(query, text).await;
        }

        let mut ready = self.wait_until_ready(query, Need::Write).await?;
        let is_password = ready.item()?.is(State::Password);
        self.cx.set_secret(is_password);
        check_fits(ready.item()?, text)?;
        self.take_focus(&mut ready).await?;
        if is_password {
            self.type_over(&mut ready, text).await?;
            self.catch_up().await?;
            return Ok(ElementOutcome {
                unverified: true,
                ..done(&ready.ui, ready.id, Some(Method::Keyboard))?
            });
        }
        let must_paste = text.contains('\t') || text.chars().count() > MAX_TYPED;
        let (mut method, mut actual) = match must_paste {
            true => self.paste_over(&mut ready, text).await?,
            false => (Method::Keyboard, self.type_and_read(&mut ready, text).await?),
        };
        // Editors indent and close brackets as one types, but leave what is pasted alone.
        // So it is with the emoji that Swing drops.
        if actual.as_ref().is_some_and(|actual| actual != text)
            && !must_paste
            && (ready.item()?.is(State::Multiline) || text.chars().any(may_be_dropped))
            && ready.item()?.has_focus()
        {
            (method, actual) = self.paste_over(&mut ready, text).await?;
        }
        match actual {
            Some(actual) if actual != *text => {
                self.cx.delivery().set(Delivered::All);
                Err(mismatch(text, &actual))
            }
            _ => Ok(ElementOutcome {
                unverified: actual.is_none(),
                ..done(&ready.ui, ready.id, Some(method))?
            }),
        }
    }

    /// Selects all, and types `text` in its place.
    pub(super) async fn type_over(
        &mut self,
        ready: &mut ReadyElement<'_>,
        text: &str,
    ) -> Result<()> {
        let mut chords = keys::parse("mod+a")?;
        chords.extend(if text.is_empty() {
            keys::parse("BackSpace")?
        } else {
            keys::of_text(text)?
        });
        ready.input.press(&chords, self.cx.dwell()).await
    }

    /// Fails if a field that was only typed in lacks characters that toolkits are known to drop.
    pub(super) async fn check_none_dropped(
        &mut self,
        ready: &mut ReadyElement<'_>,
        chords: &[Chord],
    ) -> Result<()> {
        let typed: String = chords.iter().filter_map(|chord| chord.symbol.key_char()).collect();
        let item = ready.item()?;
        let is_readable = item.role().accepts_text() && !item.is(State::Password);
        if !is_readable || !chords.iter().all(Chord::is_text) || !typed.chars().any(may_be_dropped)
        {
            return Ok(());
        }
        let has_all =
            |actual: &str| typed.chars().all(|c| !may_be_dropped(c) || actual.contains(c));
        match self.read_until(ready, VALUE_TIMEOUT, &has_all).await? {
            Some(actual) if !has_all(&actual) => {
                self.cx.delivery().set(Delivered::All);
                Err(mismatch(&typed, &actual))
            }
            _ => Ok(()),
        }
    }

    async fn type_and_read(
        &mut self,
        ready: &mut ReadyElement<'_>,
        text: &str,
    ) -> Result<Option<String>> {
        self.type_over(ready, text).await?;
        let first = self.read_text(ready, text, COMPLETION_TIMEOUT).await?;
        let Some(first) = first.as_ref().filter(|first| *first != text) else { return Ok(first) };
        // A completion stands selected behind what was typed.
        let item = ready.item()?;
        if first.starts_with(text)
            && !text.is_empty()
            && item.has_focus()
            && !item.is(State::Multiline)
        {
            ready.key("Delete").await?;
        }
        self.read_text(ready, text, VALUE_TIMEOUT).await
    }

    /// Pastes, and puts back what the clipboard held. Where that cannot be put back, or others
    /// share it, the app is asked to set the text.
    async fn paste_over(
        &mut self,
        ready: &mut ReadyElement<'_>,
        text: &str,
    ) -> Result<(Method, Option<String>)> {
        let display = &self.run.desktop.display;
        if let Some(clipboard) = display.clipboard.as_ref().filter(|_| !display.shared)
            && let Ok(Ok(kept)) = timeout(VALUE_TIMEOUT, clipboard.get(MAX_KEPT_CLIPBOARD)).await
        {
            clipboard.set(text.to_owned()).await?;
            let paste = async {
                ready
                    .key(if text.is_empty() { "{mod+a}{BackSpace}" } else { "{mod+a}{mod+v}" })
                    .await?;
                self.read_text(ready, text, VALUE_TIMEOUT * 2).await
            };
            let actual = paste.await;
            clipboard.set(kept.unwrap_or_default()).await?;
            return Ok((Method::Paste, actual?));
        }
        if !self.request(ready.id, NativeAction::SetText(text.to_owned())).await? {
            return Err(Error::unsupported(
                "this text has to be pasted, and the clipboard is in use; use clipboard_set and press ctrl+v",
            ));
        }
        Ok((Method::Accessibility, self.read_text(ready, text, VALUE_TIMEOUT).await?))
    }

    /// Reads the field's whole text, once it is `wanted` or `max_wait` is over. Returns `None` if
    /// the field is gone, or cannot be read.
    async fn read_text(
        &mut self,
        ready: &mut ReadyElement<'_>,
        wanted: &str,
        max_wait: Duration,
    ) -> Result<Option<String>> {
        self.read_until(ready, max_wait, &|actual: &str| actual == wanted).await
    }

    async fn read_until(
        &mut self,
        ready: &mut ReadyElement<'_>,
        max_wait: Duration,
        is_wanted: &(dyn Fn(&str) -> bool + Sync),
    ) -> Result<Option<String>> {
        self.catch_up().await?;
        let until = Instant::now() + max_wait;
        loop {
            self.watcher.accessibility.invalidate(Some(ready.id));
            let ui = self.watcher.ui_state().await?;
            if ui.view.get(ready.id).is_none() {
                return Ok(None);
            }
            let actual = match self.watcher.text(&ui, ready.id).await {
                Err(error) if error.code() == ErrorCode::Unsupported => return Ok(None),
                actual => actual?.replace("\r\n", "\n"),
            };
            ready.ui = ui;
            if is_wanted(&actual) || !self.watcher.sleep_until_changed(until).await {
                return Ok(Some(actual));
            }
        }
    }
}

#[test]
fn a_mismatch_quotes_nothing_that_the_field_hides() {
    for shown in ["", "•••••••", "*******"] {
        assert!(!mismatch("hunter2", shown).to_string().contains("hunter"));
    }
    assert!(mismatch("hunter2", "HUNTER2").to_string().contains("hunter2"));
}
