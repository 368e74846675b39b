//! A selector for a given element that should still pick it in the app's next run.

use super::{Key, Pattern, Selector};
use crate::a11y::element::{HINT_LIMIT, TEXT_LIMIT};
use crate::a11y::{ElementId, Item, Role, View, text};

/// How many of an element's ancestors are tried as its context, besides its window.
const MAX_CONTEXTS: usize = 3;

/// A short selector that picks only `id`. It says what the element is, else what it is in, else
/// which of its kind it is, and uses the id only for what nothing else selects.
pub(crate) fn best_selector(view: &View, id: ElementId) -> Selector {
    view.get(id).and_then(without_id).unwrap_or_else(|| Selector::by_id(id))
}

fn without_id(item: Item<'_>) -> Option<Selector> {
    let picks = |selector: &Selector| selector.run(item.view, usize::MAX).unwrap_or_default();
    let own = descriptions(item);
    let with_lines = item.ancestors().filter(|up| up.has_line() && up.entry().parent.is_some());
    let contexts = with_lines.take(MAX_CONTEXTS).chain(item.ancestors().last());
    let in_context = contexts
        .flat_map(descriptions)
        .flat_map(|context| own.iter().take(2).map(move |own| context.clone().then(own.clone())));
    let unique =
        own.iter().cloned().chain(in_context).find(|selector| picks(selector) == [item.at]);
    unique.or_else(|| {
        let plain = plain(item);
        let index = picks(&plain).binary_search(&item.at).ok()?;
        Some(plain.nth(index.try_into().ok()?))
    })
}

fn plain(item: Item<'_>) -> Selector {
    let name = Some(item.name()).filter(|name| !name.is_empty());
    Selector::by_role(Some(item.role()), name.map(|name| Pattern::up_to(TEXT_LIMIT, name)))
}

/// Ways to say what an element is, the most specific first.
fn descriptions(item: Item<'_>) -> Vec<Selector> {
    let (node, is_named) = (item.node(), !item.name().is_empty());
    let with = |key: Key, limit: usize, text: &str| {
        (!text.is_empty()).then(|| plain(item).with(key, Pattern::up_to(limit, text)))
    };
    let by_content = || {
        let mut inside = item.descendants().filter(|inner| inner.has_line() && !inner.is_hidden());
        let telling =
            inside.find(|inner| !inner.name().is_empty() && !inner.role().is_control())?;
        Some(plain(item).has(plain(telling)))
    };
    // GTK describes a slider by its number, which does not last.
    let repeats_value =
        item.role() == Role::Slider && text::trim(&node.description).parse::<f64>().is_ok();
    // Out of view and with no place, a label is a guess that scrolling there may overturn.
    let is_guess = node.bounds.is_none() && !item.visibility().is_showing();
    let label = if is_guess { item.stated_label() } else { item.label() };
    let ways = [
        is_named.then(|| plain(item)),
        with(Key::Id, TEXT_LIMIT, &node.developer_id),
        // A text of numbers alone beside a button, such as a stopwatch, does not last.
        (label.filter(|label| !is_named || label.contains(char::is_alphabetic)))
            .and_then(|label| with(Key::Label, HINT_LIMIT, text::without_ending(&label))),
        with(Key::Description, HINT_LIMIT, text::trim(&node.description))
            .filter(|_| !repeats_value),
        (!is_named && item.role().is_item()).then(by_content).flatten(),
        (!is_named).then(|| plain(item)),
    ];
    ways.into_iter().flatten().collect()
}
