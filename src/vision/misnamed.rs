//! Finds the elements that draw another text than their name, by the width of what they draw.

use std::collections::HashMap;
use std::ops::RangeInclusive;

use super::Account;
use crate::a11y::{Item, View};
use crate::{ElementId, Rect, WindowId};

/// How wide a text is in the usual fonts, as a share of the estimate.
const USUAL_WIDTHS: RangeInclusive<f64> = 0.78..=1.3;

/// An estimate of a character's width, as a share of the font's size.
fn advance(character: char) -> f64 {
    match character {
        _ if "iljI.,:;'!|".contains(character) => 0.28,
        _ if " tfr-()/".contains(character) => 0.36,
        _ if "mwMW@%…".contains(character) => 0.88,
        _ if character.is_uppercase() => 0.68,
        '\u{2e80}'.. => 1.0,
        _ => 0.59,
    }
}

/// Whether `text` could be what is drawn in `areas`.
fn could_fill(text: &str, areas: &[Rect]) -> bool {
    let is_tall = text.chars().any(|c| c != ' ' && !"acegmnopqrsuvwxyz.,:;-…".contains(c));
    let is_deep = text.chars().any(|c| "gjpqy(),;@_".contains(c));
    let share = if is_tall { 0.76 } else { 0.55 } + if is_deep { 0.2 } else { 0.0 };
    let size = f64::from(areas.iter().map(|area| area.height).max().unwrap_or(0)) / share;
    let drawn: f64 = areas.iter().map(|area| f64::from(area.width)).sum();
    USUAL_WIDTHS.contains(&(drawn / (size * text.chars().map(advance).sum::<f64>())))
}

/// The `areas` of a word's shape in elements whose name and value are both too long or too short
/// for them, each with its element.
pub(crate) fn misnamed_areas(
    view: &View,
    areas: impl Iterator<Item = (Rect, WindowId)>,
) -> Vec<(Item<'_>, Rect)> {
    let mut held = HashMap::<ElementId, (Item<'_>, Vec<Rect>)>::new();
    for (area, surface) in areas.filter(|(area, _)| Account::is_word_shaped(*area)) {
        let holder = Account::holder(view, area, surface);
        if let Some(holder) = holder.filter(|it| it.role().draws_its_name()) {
            held.entry(holder.id()).or_insert((holder, Vec::new())).1.push(area);
        }
    }
    let is_misnamed = |(item, areas): &(Item<'_>, Vec<Rect>)| {
        !could_fill(item.name(), areas) && !item.value().is_some_and(|it| could_fill(&it, areas))
    };
    let misnamed = held.into_values().filter(is_misnamed);
    misnamed.flat_map(|(item, areas)| areas.into_iter().map(move |area| (item, area))).collect()
}

#[test]
fn a_name_fills_only_an_area_of_about_its_width() {
    let drawn = [Rect::new(0, 0, 44, 10)];
    assert!(could_fill("Cancel", &drawn));
    assert!(["OK", "", "Close the dialog"].iter().all(|name| !could_fill(name, &drawn)));
}
