//! Spin buttons and sliders.

use super::ElementOutcome;
use super::action::{ReadyElement, done, unsuitable};
use super::aim::Need;
use super::fill::{VALUE_TIMEOUT, mismatch};
use super::query::Query;
use super::read_back::Reading;
use super::{ElementAction, UiState};
use crate::a11y::{Item, Range, States};
use crate::backend::NativeAction;
use crate::{Delivered, Error, ErrorCode, Method, Result};

/// The most arrow keys that are worth pressing.
const MAX_STEPS: f64 = 100.0;

/// Whether two numbers are equal, allowing for toolkits that keep some in 32 bits.
fn same(a: f64, b: f64) -> bool {
    (a - b).abs() <= 1e-9 || (a.fract() != 0.0 && a as f32 == b as f32)
}

fn parse(text: &str) -> Option<f64> {
    text.trim().parse().ok().filter(|number: &f64| number.is_finite())
}

fn number_for(item: Item<'_>, text: &str) -> Result<f64> {
    let number =
        parse(text).ok_or_else(|| unsuitable(item, "the text is no number, such as 12 or 0.5"))?;
    match item.node().range {
        Some(Range { min, max, .. }) if min < max && !(min..=max).contains(&number) => {
            Err(unsuitable(item, &format!("{number} is out of range; use {min} to {max}")))
        }
        _ => Ok(number),
    }
}

fn value(item: Item<'_>) -> Option<f64> {
    item.node().range.map(|range| range.value).or_else(|| parse(&item.value()?))
}

fn holds(item: Item<'_>, number: f64) -> bool {
    value(item).is_some_and(|value| same(value, number))
}

impl ElementAction<'_> {
    pub(super) async fn set_spin_button(
        &mut self,
        query: Query<'_>,
        item: Item<'_>,
        text: &str,
    ) -> Result<ElementOutcome> {
        // Some count months or show a time, and take such text.
        let shows_number =
            item.value().is_none_or(|shown| shown.is_empty() || parse(&shown).is_some());
        let number =
            (shows_number || parse(text).is_some()).then(|| number_for(item, text)).transpose()?;
        if text.contains(['\n', '\t']) && number.is_none() {
            return Err(unsuitable(item, "a spin button takes no line break or tab"));
        }
        let text = text.trim();
        let is_set = |item: Item<'_>| {
            number.map_or_else(|| item.value().as_deref() == Some(text), |n| holds(item, n))
        };
        let mut ready = self.wait_until_ready(query, Need::Write).await?;
        self.take_focus(&mut ready).await?;
        self.type_over(&mut ready, text).await?;
        // egui loses text that reaches it in the same frame as a Tab.
        let shows_it = |_: &UiState, item: Item<'_>| {
            let mut parts = [item].into_iter().chain(item.descendants());
            is_set(item) || parts.any(|part| part.node().value.as_deref() == Some(text))
        };
        self.read_back(ready.id, Some(VALUE_TIMEOUT / 2), shows_it).await?;
        // Leaving commits the text. Return would too, but may submit a dialog.
        ready.key("Tab").await?;
        let (mut method, mut reading) = (
            Method::Keyboard,
            self.read_back(ready.id, Some(VALUE_TIMEOUT), |_, item| is_set(item)).await?,
        );
        // With nowhere else for the focus to go, the text stays uncommitted.
        if let (Reading::Otherwise(ui), Some(number)) = (&reading, number)
            && ui.item(ready.id)?.has_focus()
            && self.request(ready.id, NativeAction::SetNumber(number)).await?
        {
            method = Method::Accessibility;
            reading = self.read_back(ready.id, Some(VALUE_TIMEOUT), |_, item| is_set(item)).await?;
        }
        self.conclude_number(&ready, method, reading, text)
    }

    pub(super) async fn set_slider(
        &mut self,
        query: Query<'_>,
        item: Item<'_>,
        text: &str,
    ) -> Result<ElementOutcome> {
        let number = number_for(item, text)?;
        if self.run.touch().is_some() {
            return Err(Error::unsupported(
                "a touch screen's slider does not tell its range; drag it",
            ));
        }
        let mut ready = self.wait_until_ready(query, Need::Write).await?;
        if holds(ready.item()?, number) {
            return done(&ready.ui, ready.id, None);
        }
        let method = match self.step_to(&mut ready, number).await? {
            true => Method::Keyboard,
            false if self.request(ready.id, NativeAction::SetNumber(number)).await? => {
                Method::Accessibility
            }
            false => Method::Keyboard,
        };
        let reading =
            self.read_back(ready.id, Some(VALUE_TIMEOUT), |_, item| holds(item, number)).await?;
        self.conclude_number(&ready, method, reading, text)
    }

    /// Moves a slider with the arrow keys. Returns false if they cannot get it to `number`.
    async fn step_to(&mut self, ready: &mut ReadyElement<'_>, number: f64) -> Result<bool> {
        let steps = |from: f64, step: f64| {
            let count = ((number - from) / step).round();
            (count.abs() <= MAX_STEPS && same(from + count * step, number)).then_some(count)
        };
        let item = ready.item()?;
        let Some(Range { value: start, step, .. }) = item.node().range else { return Ok(false) };
        if step > 0.0 && steps(start, step).is_none() {
            return Ok(false);
        }
        let mut arrows = if item.states().contains(States::VERTICAL) {
            ["Up", "Down"]
        } else {
            ["Right", "Left"]
        };
        if number < start {
            arrows.reverse();
        }
        match self.take_focus(ready).await {
            Err(error) if error.code() == ErrorCode::Unsupported => return Ok(false),
            other => other?,
        };
        // One press shows how far a key moves it, and which way. At an end, only one key does.
        for [forth, back] in [arrows, [arrows[1], arrows[0]]] {
            ready.key(forth).await?;
            let reading =
                self.read_back(ready.id, Some(VALUE_TIMEOUT / 4), |_, item| !holds(item, start));
            let Reading::AsWanted(ui) = reading.await? else { continue };
            let now = value(ui.item(ready.id)?).unwrap_or(start);
            let Some(count) = steps(now, now - start) else { return Ok(false) };
            if count != 0.0 {
                ready
                    .key(&format!("{{{} {}}}", if count > 0.0 { forth } else { back }, count.abs()))
                    .await?;
            }
            let reading =
                self.read_back(ready.id, Some(VALUE_TIMEOUT / 4), |_, item| holds(item, number));
            return Ok(!matches!(reading.await?, Reading::Otherwise(_)));
        }
        Ok(false)
    }

    fn conclude_number(
        &self,
        ready: &ReadyElement<'_>,
        method: Method,
        reading: Reading,
        wanted: &str,
    ) -> Result<ElementOutcome> {
        let Reading::Otherwise(ui) = &reading else {
            return self.conclude(ready.id, method, reading, wanted);
        };
        let item = ui.item(ready.id)?;
        let actual = parse(wanted)
            .and(value(item))
            .map(|number| number.to_string())
            .or_else(|| item.value());
        self.cx.delivery().set(Delivered::All);
        Err(mismatch(wanted, &actual.unwrap_or_default()))
    }
}
