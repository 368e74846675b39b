//! Putting a text in place of all that a focused field holds, and reading it back.

use std::time::Duration;

use tokio::time::{Instant, timeout};

use super::ElementAction;
use super::action::ReadyElement;
use super::fill::{VALUE_TIMEOUT, mismatch};
use super::typing::Leaving;
use crate::a11y::{Item, State, States};
use crate::backend::NativeAction;
use crate::input::keys::{self, Chord};
use crate::{Delivered, Error, ErrorCode, Method, Result};

/// The longest text that is typed. Longer text is pasted, since each key waits for the app.
const MAX_TYPED: usize = 200;
/// How long to wait for a completion to turn into the wanted text.
const COMPLETION_TIMEOUT: Duration = Duration::from_millis(50);
const MAX_KEPT_CLIPBOARD: usize = 64 << 20;

/// Whether the text can be typed. Return may send a message, and Tab leave the field.
fn is_typed(text: &str) -> bool {
    !text.contains(['\n', '\t']) && text.chars().count() <= MAX_TYPED
}

/// Whether a toolkit that keeps a key's character in 16 bits would lose this one.
fn may_be_dropped(character: char) -> bool {
    character.len_utf16() > 1
}

/// Whether a field that reads `actual` got `text`, or a BackSpace for none, at its cursor and not
/// in place of its `old` text.
fn is_unreplaced(old: &str, text: &str, actual: &str) -> bool {
    if text.is_empty() {
        let lost = old.chars().count().checked_sub(actual.chars().count());
        return !actual.is_empty() && matches!(lost, Some(0 | 1));
    }
    let is_at = |at: usize| {
        let (start, end) = old.split_at(at);
        actual.strip_prefix(start).and_then(|rest| rest.strip_suffix(end)) == Some(text)
    };
    !old.is_empty() && old.char_indices().map(|(at, _)| at).chain([old.len()]).any(is_at)
}

/// The line that tells whether a failed fill has left the old value.
pub(super) fn restore_note(is_restored: bool) -> String {
    match is_restored {
        true => "it has its old value again".into(),
        false => "its old value could not be put back".into(),
    }
}

impl ElementAction<'_> {
    /// Inserts, types or pastes `text`. Returns how, and what the field then holds if that can be read.
    pub(super) async fn replace_text(
        &mut self,
        ready: &mut ReadyElement<'_>,
        text: &str,
    ) -> Result<(Method, Option<String>)> {
        match self.insert_text(ready, text).await? {
            true => self.read_inserted(ready, text).await,
            false => self.type_or_paste(ready, text).await,
        }
    }

    /// Focuses the field and gives it `text` in one piece, where the backend can. Returns false if
    /// it has sent no text.
    pub(super) async fn insert_text(
        &self,
        ready: &mut ReadyElement<'_>,
        text: &str,
    ) -> Result<bool> {
        let may_insert = !text.is_empty() && self.cx.dwell().is_zero();
        Ok(may_insert && ready.input.insert_text(ready.id, text, is_typed(text)).await?)
    }

    pub(super) async fn read_inserted(
        &mut self,
        ready: &mut ReadyElement<'_>,
        text: &str,
    ) -> Result<(Method, Option<String>)> {
        // The app has taken the text by now, so the first look usually shows it.
        self.extend();
        let ui = self.watcher.ui_state().await?;
        let shows = |field: Item<'_>| {
            !field.node().value_is_cut && field.node().value.as_deref() == Some(text)
        };
        if ui.view.get(ready.id).is_some_and(shows) {
            ready.ui = ui;
            return Ok((Method::Keyboard, Some(text.to_owned())));
        }
        Ok((Method::Keyboard, self.read_text(ready, text, VALUE_TIMEOUT).await?))
    }

    /// Like `replace_text`, with keys alone.
    pub(super) async fn type_or_paste(
        &mut self,
        ready: &mut ReadyElement<'_>,
        text: &str,
    ) -> Result<(Method, Option<String>)> {
        let old = ready.item()?.value().unwrap_or_default().to_string();
        let (method, actual) = self.enter_text(ready, text).await?;
        if actual.as_ref().is_some_and(|actual| is_unreplaced(&old, text, actual))
            && ready.item()?.has_focus()
            && self.request(ready.id, NativeAction::SelectText).await?
        {
            self.selects_by_request = true;
            return self.enter_text(ready, text).await;
        }
        Ok((method, actual))
    }

    async fn enter_text(
        &mut self,
        ready: &mut ReadyElement<'_>,
        text: &str,
    ) -> Result<(Method, Option<String>)> {
        if !is_typed(text) {
            return self.paste_over(ready, text).await;
        }
        let actual = self.type_and_read(ready, text).await?;
        // Editors close brackets as one types, but leave what is pasted alone. So it is with the
        // emoji that Swing drops.
        if actual.as_ref().is_some_and(|actual| actual != text)
            && (ready.item()?.is(State::Multiline) || text.chars().any(may_be_dropped))
            && ready.item()?.has_focus()
        {
            return self.paste_over(ready, text).await;
        }
        Ok((Method::Keyboard, actual))
    }

    /// Puts back the `old` text of a field whose fill has failed with `error`, and says in the
    /// error whether that worked.
    pub(super) async fn put_back(
        &mut self,
        ready: &mut ReadyElement<'_>,
        old: Option<String>,
        error: Error,
    ) -> Error {
        let Some(old) = old else { return error };
        let restore = async {
            let Some(now) = self.read_text(ready, &old, Duration::ZERO).await? else {
                return Ok(None);
            };
            if now == old {
                return Ok(Some(now));
            }
            let field = ready.item()?;
            if field.has_focus() && ready.ui.is_active(field) {
                return Ok(self.replace_text(ready, &old).await?.1);
            }
            if !self.request(ready.id, NativeAction::SetText(old.clone())).await? {
                return Ok(Some(now));
            }
            self.read_text(ready, &old, VALUE_TIMEOUT).await
        };
        let restored: Result<_> = restore.await;
        match restored {
            Ok(None) => error,
            now => error.with_app_text([restore_note(now.is_ok_and(|now| now == Some(old)))]),
        }
    }

    /// Selects the field's whole text, or gives the keys that do. In a document, those would select
    /// all of that.
    async fn select_all(&mut self, ready: &mut ReadyElement<'_>) -> Result<Vec<Chord>> {
        let field = ready.item()?;
        if !field.is_part_of_document() && !self.selects_by_request {
            let is_selected = field.states().contains(States::BEHIND_SHORTCUTS)
                && self.request(ready.id, NativeAction::SelectText).await?;
            return if is_selected { Ok(Vec::new()) } else { keys::parse("mod+a") };
        }
        if field.value().is_none_or(|text| text.is_empty())
            || self.request(ready.id, NativeAction::SelectText).await?
        {
            return Ok(Vec::new());
        }
        Err(Error::unsupported("this part of the document cannot be selected by itself"))
    }

    /// Selects all, and types `text` in its place.
    pub(super) async fn type_over(
        &mut self,
        ready: &mut ReadyElement<'_>,
        text: &str,
    ) -> Result<()> {
        self.press_over(ready, keys::of_text(text)?).await
    }

    /// Selects all, and presses `chords`, or BackSpace if there are none.
    async fn press_over(&mut self, ready: &mut ReadyElement<'_>, chords: Vec<Chord>) -> Result<()> {
        let field = ready.item()?;
        // In an empty paragraph, BackSpace would join it to the one before.
        let has_nothing_to_erase =
            field.is_part_of_document() && field.value().is_none_or(|text| text.is_empty());
        let erases = chords.is_empty() && !has_nothing_to_erase;
        let mut all = self.select_all(ready).await?;
        all.extend(if erases { keys::parse("BackSpace")? } else { chords });
        self.type_into(ready, &all, Leaving::Never).await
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
    pub(super) async fn paste_over(
        &mut self,
        ready: &mut ReadyElement<'_>,
        text: &str,
    ) -> Result<(Method, Option<String>)> {
        let display = &self.run.desktop.display;
        if let Some(clipboard) = display.clipboard.as_ref().filter(|_| !display.shared)
            && let Ok(Ok(kept)) = timeout(VALUE_TIMEOUT, clipboard.text(MAX_KEPT_CLIPBOARD)).await
        {
            clipboard.set_text(text.to_owned()).await?;
            let paste = async {
                let chords = if text.is_empty() { Vec::new() } else { keys::parse("mod+v")? };
                self.press_over(ready, chords).await?;
                self.read_text(ready, text, VALUE_TIMEOUT * 2).await
            };
            let actual = paste.await;
            clipboard.set_text(kept.unwrap_or_default()).await?;
            return Ok((Method::Paste, actual?));
        }
        if !self.request(ready.id, NativeAction::SetText(text.to_owned())).await? {
            return Err(Error::unsupported(
                "this text has to be pasted, and the clipboard is in use; use clipboard_set and press mod+v",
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

    pub(super) async fn read_until(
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
