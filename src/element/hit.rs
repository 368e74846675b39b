//! Chooses the pixels at which a press reaches an element and nothing else, by the order and the
//! bounds of the elements. Nothing here does I/O.

use super::UiState;
use super::aim::{Obstacle, describe};
use crate::a11y::{Item, State, States, same_name};
use crate::backend::SurfaceKind;
use crate::{Point, Rect, Role};

/// The points to try after the best one, in hundredths of the width and height.
const SPREAD: [(u32, u32); 9] =
    [(50, 50), (25, 50), (75, 50), (50, 20), (50, 80), (8, 20), (92, 20), (8, 80), (92, 80)];
/// How far from an element's edge its indicator surely lies.
const INSET: u32 = 8;

/// The best point to aim at: the middle, unless the element only reacts near its start.
fn best_point(item: Item<'_>, area: Rect) -> Point {
    let start = area
        .origin()
        .offset(Point::new(INSET.min(area.width / 2) as i32, INSET.min(area.height / 2) as i32));
    let expands = item.states() & (States::EXPANDABLE | States::HAS_POPUP) == States::EXPANDABLE;
    match item.role() {
        _ if item.states().contains(States::ARROWS_AT_ENDS) => area.center(),
        Role::CheckBox | Role::Radio | Role::SpinButton if area.width > area.height * 2 => {
            Point::new(area.x + (area.height / 2).min(2 * INSET) as i32, area.center().y)
        }
        Role::Button if expands => start,
        _ => area.center(),
    }
}

/// The best point, and then one at `distance` beside it if that is as good.
fn best_points(item: Item<'_>, area: Rect, distance: u32) -> impl Iterator<Item = Point> {
    let best = best_point(item, area);
    let beside = best.offset(Point::new(distance as i32, 0));
    let is_as_good = !matches!(item.role(), Role::SpinButton | Role::Slider)
        && !item.id().is_spot()
        && !item.states().contains(States::OPENS_WHEN_HELD)
        && beside.x + distance as i32 / 2 < area.right();
    [best].into_iter().chain(is_as_good.then_some(beside))
}

fn spread(area: Rect) -> impl Iterator<Item = Point> {
    let along = |length: u32, share: u32| (u64::from(length) * u64::from(share) / 100) as i32;
    SPREAD.into_iter().map(move |(x, y)| {
        area.origin().offset(Point::new(along(area.width, x), along(area.height, y)))
    })
}

/// Whether the app may be able to tell what covers the element.
pub(super) fn has_hit_test(ui: &UiState, item: Item<'_>) -> bool {
    let is_in_page =
        || !ui.is_in_popup(item) && item.ancestors().any(|up| up.role() == Role::Document);
    !item.id().is_spot() && (ui.view.tree().has_hit_test || is_in_page())
}

pub(super) fn floats(item: &Item<'_>) -> bool {
    match item.role() {
        Role::ListBox => item.ancestors().any(|up| up.role() == Role::ComboBox),
        role => role == Role::Menu || item.is(State::Modal),
    }
}

/// Whether `other`, which comes later in the tree and so is drawn later, takes the clicks that are
/// meant for `area` of `item`.
fn takes_clicks(other: Item<'_>, item: Item<'_>, area: Rect) -> bool {
    let encloses = || other.visibility().rect().is_some_and(|rect| rect.encloses(area));
    let is_in_document = |it: Item<'_>| it.ancestors().any(|up| up.role() == Role::Document);
    let is_placeholder = || {
        let places = item.node().bounds.zip(other.node().bounds);
        item.role().is_field()
            && item.value().is_none_or(|value| value.is_empty())
            && places.is_some_and(|(field, text)| field.encloses(text))
    };
    let is_message = |it: Item<'_>| {
        let role = it.role();
        it.has_line()
            && it.visibility().rect().is_some()
            && (matches!(role, Role::ProgressBar | Role::Status) || role.is_text())
            && !same_name(it.name(), item.name())
    };
    match other.role() {
        Role::Dialog | Role::AlertDialog | Role::Alert | Role::Menu => other.has_line(),
        // What the pixels show over a control is its own face.
        role if role.is_control() && item.id().is_spot() => false,
        // A link that wraps has the bounds of all its lines.
        Role::Link if is_in_document(other) => false,
        // A button may sit in a field that comes after it.
        role if role.is_field() => other.has_line() && !encloses(),
        role if role.is_control() => other.has_line(),
        // A document has its own order of layers, and a placeholder leaves its clicks to its field.
        _ if is_in_document(other) || is_placeholder() => false,
        _ if !item.is_interactive() && !item.role().is_item() => false,
        // A toast, or a veil with its message.
        Role::Generic | Role::Group => encloses() && other.descendants().any(is_message),
        _ => is_message(other),
    }
}

/// The elements outside `item` that lie over some of its `area`.
fn covers<'a>(item: Item<'a>, area: Rect) -> impl Iterator<Item = Item<'a>> {
    // Menus and drop-downs float over the rest, wherever in the tree they are.
    let own_layer = [item].into_iter().chain(item.ancestors()).find(floats);
    let is_in_layer = move |other: &Item<'_>| {
        own_layer.is_none_or(|layer| layer.contains(*other)) || floats(other)
    };
    let overlaps = move |other: &Item<'_>| overlaps(*other, item, area);
    let earlier = item.window().descendants().take_while(move |other| other.id() != item.id());
    let earlier = earlier.filter(overlaps).filter(move |other| {
        own_layer.is_none() && other.has_line() && floats(other) && !other.contains(item)
    });
    let later = item.following().filter(overlaps).filter(is_in_layer);
    earlier.chain(later.filter(move |other| takes_clicks(*other, item, area)))
}

fn overlaps(other: Item<'_>, item: Item<'_>, area: Rect) -> bool {
    other.surface() == item.surface()
        && !other.id().is_spot()
        && other.visibility().rect().is_some_and(|rect| rect.intersection(area).is_some())
}

/// Whether a press on `inner` does for one on `item`, which holds it.
fn stands_for(inner: Item<'_>, item: Item<'_>) -> bool {
    let is_all_of_it = || {
        let mut lines = item.descendants().filter(|it| it.has_line() && !it.is_hidden());
        lines.all(|it| it.contains(inner) || inner.contains(it))
            && (item.name().is_empty() || item.name().contains(inner.name()))
    };
    item.role().is_control()
        || inner.role().accepts_text()
        || same_name(inner.name(), item.name())
        || is_all_of_it()
}

/// The pixels of `area` at which a press reaches the element, the best first and at least one.
///
/// They avoid the controls inside it, unless one that stands for it leaves no room. The second may
/// be as good as the first, and `distance` beside it.
pub(super) fn points(
    ui: &UiState,
    item: Item<'_>,
    area: Rect,
    distance: u32,
) -> Result<Vec<Point>, Obstacle> {
    let is_guessed = !ui.view.tree().has_hit_test;
    let covers = Vec::from_iter(is_guessed.then(|| covers(item, area)).into_iter().flatten());
    let is_control = |inner: &Item<'_>| inner.role().is_control() && inner.has_line();
    let inner = item.descendants().filter(is_control).filter(|it| overlaps(*it, item, area));
    let inner: Vec<_> = inner.collect();
    let is_at = |point: Point| {
        move |other: &&Item<'_>| other.visibility().rect().is_some_and(|rect| rect.contains(point))
    };
    let check = |point: Point| {
        let own = item.surface().unwrap_or(ui.windows.active.id);
        let foreign = || inner.iter().find(is_at(point)).filter(|it| !stands_for(**it, item));
        // Android's drop-downs never take the focus, and count as tooltips. Its hit test decides.
        let is_passive = ui.windows.window(own).is_ok_and(|it| it.kind == SurfaceKind::Tooltip);
        match ui.windows.surface_at(point) {
            Some(top) if top.id != own && (is_guessed || !is_passive) => Err(describe(ui, top)),
            None => Err(Obstacle::OffDisplay),
            Some(_) => match covers.iter().find(is_at(point)).or_else(foreign) {
                Some(cover) => Err(Obstacle::Covered(cover.line(None))),
                None => Ok(point),
            },
        }
    };
    // The bounds of a spot are rough, so only its middle is sure to be on it.
    let all =
        best_points(item, area, distance).chain(spread(area).filter(|_| !item.id().is_spot()));
    let (mut clear, on_inner): (Vec<_>, Vec<_>) = (all.filter(|point| check(*point).is_ok()))
        .partition(|point| inner.iter().find(is_at(*point)).is_none());
    // Until a page has answered, Chromium guesses what is hit. Where nothing else lies, it is right.
    if is_guessed && has_hit_test(ui, item) {
        let is_apart = |it: &Item<'_>| it.has_line() && !it.contains(item) && !item.contains(*it);
        let others = item.window().descendants().filter(|it| overlaps(*it, item, area));
        let others: Vec<_> = others.filter(is_apart).collect();
        clear.sort_by_key(|point| others.iter().find(is_at(*point)).is_some());
    }
    match if clear.is_empty() { on_inner } else { clear } {
        none if none.is_empty() => check(best_point(item, area)).map(|point| vec![point]),
        some => Ok(some),
    }
}
