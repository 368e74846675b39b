//! Searches a virtual list, whose tree holds only the rows in view, by scrolling through it.

use std::cmp::Ordering;
use std::collections::HashSet;

use super::aim::{Need, Obstacle, assess, visible_part};
use super::scroll::{MAX_NOTCHES, Pane, ScrollProgress};
use super::{ElementAction, UiState};
use crate::a11y::{Item, Matches};
use crate::{ElementId, Error, Result, Role};

/// How much of a page a step moves.
const PAGE_SHARE: f64 = 0.85;
/// The most by which a step or a jump may be multiplied from one to the next.
const GROWTH: i32 = 4;
const MAX_RESTARTS: u32 = 4;
/// The fewest rows that count as sorted. Fewer may well be in order by chance.
const MIN_SORTED_ROWS: usize = 5;

/// The state of a search.
///
/// Where the rows are sorted it jumps and bisects. Where they are not, or that finds nothing, it
/// reads page by page, down to the end and then up to the start.
#[derive(Default)]
pub(super) struct Search {
    finished: HashSet<ElementId>,
    pace: SearchMode,
}

/// How a search moves through its list.
#[derive(Clone, Copy)]
enum SearchMode {
    Jumping(ScrollJumps),
    /// Page by page, with the notches of the next step, and how far down the steps have come.
    Paging {
        step: i32,
        travelled: i32,
        /// The most notches in a step: fewer than any that has skipped rows.
        most: i32,
    },
}

/// The state of the jumps through a sorted list.
#[derive(Clone, Copy, Default)]
struct ScrollJumps {
    /// The notches of the last jump.
    last: i32,
    /// Whether a jump has gone too far, so that they now halve.
    overshot: bool,
    /// How often the jumps have shrunk to nothing short of the row, as they do where a list glides.
    restarts: u32,
}

impl Default for SearchMode {
    fn default() -> Self {
        Self::Jumping(ScrollJumps::default())
    }
}

impl SearchMode {
    const FIRST_PAGE: Self = Self::Paging { step: 1, travelled: 0, most: MAX_NOTCHES };
}

impl Search {
    pub(super) fn next_list<'s>(&self, ui: &'s UiState, matches: &Matches) -> Option<Item<'s>> {
        let lists = matches.scrollable().filter(|id| !self.finished.contains(id));
        let can_scroll = |list: &Item<'_>| {
            matches!(assess(ui, *list, Need::Hover), Ok(_) | Err(Obstacle::OutOfView(..)))
        };
        lists.filter_map(|id| ui.view.get(id)).find(can_scroll)
    }

    pub(super) fn unfinished(timed_out: &str, list: Item<'_>) -> Error {
        let advice = "it is not among the rows scrolled through so far; allow more time";
        Error::timeout(format!("{timed_out}: {advice}"))
            .with_app_text([format!("searching {}", list.line(None))])
    }

    fn finish(&mut self, list: Item<'_>) {
        self.finished.insert(list.id());
        self.pace = SearchMode::default();
    }
}

/// The texts of each row in view.
fn rows(ui: &UiState, list: ElementId) -> Vec<Vec<&str>> {
    let is_row = |item: &Item<'_>| {
        item.visibility().rect().is_some()
            && item.role() != Role::ScrollBar
            && !item.descendants().any(|inner| inner.role() == Role::ColumnHeader)
    };
    let rows = ui.view.get(list).into_iter().flat_map(Item::children).filter(is_row);
    let texts = rows.map(|row| row.descendants().chain([row]).map(Item::name));
    texts.map(|texts| texts.filter(|text| !text.is_empty()).collect()).collect()
}

/// A key that sorts as people do: ignoring case, and 9 before 10.
fn sort_key(text: &str) -> Vec<(String, u128)> {
    let mut key = vec![(String::new(), 0u128)];
    let mut in_number = false;
    for c in text.chars().flat_map(char::to_lowercase) {
        if std::mem::replace(&mut in_number, c.is_ascii_digit()) && !in_number {
            key.push((String::new(), 0));
        }
        match (key.last_mut(), c.to_digit(10)) {
            (Some((_, n)), Some(digit)) => *n = n.saturating_mul(10).saturating_add(digit.into()),
            (Some((word, _)), None) => word.push(c),
            (None, _) => {}
        }
    }
    key
}

/// The direction in which `wanted` lies: 1 for below these rows and -1 for above, by the sorted
/// column that is most like it.
fn side_of(rows: &[Vec<&str>], wanted: &str) -> Option<i32> {
    let first = rows.first().filter(|_| rows.len() >= MIN_SORTED_ROWS)?;
    let sorted = (0..first.len()).rev().filter_map(|column| {
        let keys: Option<Vec<_>> =
            rows.iter().map(|row| Some(sort_key(row.get(column)?))).collect();
        let keys = keys?;
        let order = keys.first()?.cmp(keys.last()?);
        let is_sorted = order.is_ne() && keys.is_sorted_by(|a, b| a.cmp(b) != order.reverse());
        let shared = first.get(column)?.chars().zip(wanted.chars()).take_while(|(a, b)| a == b);
        is_sorted.then(|| (shared.count(), keys, order))
    });
    let (_, keys, order): (_, _, Ordering) = sorted.max_by_key(|(shared, ..)| *shared)?;
    let wanted = sort_key(wanted);
    match (wanted.cmp(keys.first()?) == order, keys.last()?.cmp(&wanted) == order) {
        (true, _) => Some(-1),
        (_, true) => Some(1),
        _ => None,
    }
}

impl ElementAction<'_> {
    /// Brings other rows of `list` into view. `name` is a text of the row that is wanted.
    pub(super) async fn search(
        &mut self,
        search: &mut Search,
        ui: &UiState,
        list: Item<'_>,
        name: Option<&str>,
    ) -> Result<()> {
        let pace = match (visible_part(ui, list), search.pace) {
            (Ok(area), SearchMode::Jumping(jumps)) => {
                let side = name.and_then(|name| side_of(&rows(ui, list.id()), name));
                Some(self.jump(ui, Pane::of_list(list, area), side, jumps).await?)
            }
            (Ok(area), SearchMode::Paging { step, travelled, most }) => {
                self.page(ui, list.id(), Pane::of_list(list, area), step, travelled, most).await?
            }
            (Err(Obstacle::OutOfView(outer, direction)), pace) => {
                let approach = &mut ScrollProgress::default();
                self.approach(approach, ui, list, outer, direction).await?.then_some(pace)
            }
            (Err(_), _) => None,
        };
        match pace {
            Some(pace) => search.pace = pace,
            None => search.finish(list),
        }
        Ok(())
    }

    async fn jump(
        &mut self,
        ui: &UiState,
        pane: Pane,
        side: Option<i32>,
        ScrollJumps { last, mut overshot, mut restarts }: ScrollJumps,
    ) -> Result<SearchMode> {
        let Some(side) = side else { return Ok(SearchMode::FIRST_PAGE) };
        if last.abs() == 1 {
            // A bisection that ends without a find has been misled.
            if last != side || restarts == MAX_RESTARTS {
                return Ok(SearchMode::FIRST_PAGE);
            }
            (overshot, restarts) = (false, restarts + 1);
        }
        overshot |= last.signum() == -side;
        let size = if overshot {
            (last.abs() + 1) / 2
        } else {
            (last.abs().max(2) * GROWTH).min(MAX_NOTCHES)
        };
        Ok(match self.turn(ui, pane, true, size * side).await? {
            (last, Some(_)) => SearchMode::Jumping(ScrollJumps { last, overshot, restarts }),
            (_, None) => SearchMode::FIRST_PAGE,
        })
    }

    /// Scrolls by one page, and returns the next step. `None` once the start has been reached.
    async fn page(
        &mut self,
        ui: &UiState,
        list: ElementId,
        pane: Pane,
        step: i32,
        travelled: i32,
        mut most: i32,
    ) -> Result<Option<SearchMode>> {
        let (notches, after) = self.turn(ui, pane, true, step).await?;
        let Some(after) = after else {
            // The last step down may have been short, so one step less is sure to skip nothing.
            if step > 0 && travelled > step {
                self.turn(ui, pane, true, step - travelled).await?;
            }
            return Ok((step > 0).then_some(SearchMode::Paging {
                step: -step,
                travelled: 0,
                most,
            }));
        };
        let (old, new) = (rows(ui, list), rows(&after, list));
        let arrived = new.iter().filter(|row| !old.contains(row)).count();
        let (size, travelled) = if arrived == new.len() && notches.abs() > 1 {
            // Rows may have gone by unseen.
            self.turn(&after, pane, true, -notches).await?;
            most = notches.abs() / 2;
            (most, travelled)
        } else {
            let share = new.len() as f64 * PAGE_SHARE / arrived.max(1) as f64;
            ((f64::from(notches.abs()) * share.min(GROWTH.into())) as i32, travelled + notches)
        };
        Ok(Some(SearchMode::Paging { step: size.clamp(1, most) * step.signum(), travelled, most }))
    }
}

#[cfg(test)]
mod tests {
    use super::side_of;

    fn side(rows: &str, wanted: &str) -> Option<i32> {
        let rows: Vec<Vec<_>> = rows.split(',').map(|row| row.split('|').collect()).collect();
        side_of(&rows, wanted)
    }

    #[test]
    fn rows_in_order_tell_on_which_side_another_lies() {
        let numbered = "1|f8,2|f9,3|f10,4|f11,5|f12";
        assert_eq!(
            ["f100", "f7", "f10", "900"].map(|wanted| side(numbered, wanted)),
            [Some(1), Some(-1), None, Some(1)]
        );
        assert_eq!(side("z,Y,x,w,v", "a"), Some(1));
        assert_eq!(side("a,c,b,d,e", "z"), None);
        assert_eq!(side("a,b", "z"), None);
    }
}
