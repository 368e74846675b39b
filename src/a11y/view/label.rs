//! Finding the label of a control.

use std::borrow::Cow;
use std::collections::{BTreeMap, HashMap};

use super::{Item, Kind, View};
use crate::Rect;
use crate::a11y::{Role, States};

/// By how much a label may overlap its control.
const OVERLAP: i32 = 4;
/// How far above its control a label may end.
const REACH_ABOVE: i32 = 64;
/// How far above or below its control the middle of a label in the same row may lie.
const REACH_ROW: i32 = 24;
/// How many rows of text are tried beside one tall control.
const MAX_ROWS: usize = 128;

/// The texts that can be labels, indexed so that finding one takes logarithmic time.
#[derive(Default)]
pub(super) struct Captions {
    in_order: Vec<usize>,
    /// The fields that the texts can label.
    fields: Vec<usize>,
    /// The texts, by the scroller or surface that holds them.
    areas: HashMap<Option<usize>, Area>,
}

/// The texts in one scroller or surface, sorted by position.
#[derive(Default)]
struct Area {
    /// The texts by the `y` of their middle, then by their right edge.
    by_middle: BTreeMap<i32, Vec<(Rect, usize)>>,
    /// The texts by their bottom, then by their left edge.
    by_bottom: BTreeMap<i32, Vec<(Rect, usize)>>,
}

impl Captions {
    fn new(view: &View) -> Self {
        let mut captions = Self::default();
        for item in view.items().filter(|item| item.is_caption()) {
            captions.in_order.push(item.at);
            if let Some(bounds) = item.entry().bounds() {
                let area = captions.areas.entry(item.entry().clipper).or_default();
                area.by_middle.entry(bounds.center().y).or_default().push((bounds, item.at));
                area.by_bottom.entry(bounds.bottom()).or_default().push((bounds, item.at));
            }
        }
        let fields = view.items().filter(|item| item.role().is_field() && !item.is_hidden());
        captions.fields = fields.map(|item| item.at).collect();
        for area in captions.areas.values_mut() {
            area.by_middle.values_mut().for_each(|row| row.sort_by_key(|(text, _)| text.right()));
            area.by_bottom.values_mut().for_each(|row| row.sort_by_key(|(text, _)| text.x));
        }
        captions
    }
}

impl Area {
    fn left_of(&self, control: Rect) -> Option<usize> {
        let band = control.y.saturating_sub(REACH_ROW)..=control.bottom().saturating_add(REACH_ROW);
        let edge = control.x.saturating_add(OVERLAP);
        let nearest = self.by_middle.range(band).take(MAX_ROWS).filter_map(|(_, row)| {
            row[..row.partition_point(|(text, _)| text.right() <= edge)].last()
        });
        let same_row = nearest.filter(|(text, _)| {
            let shared = Rect { x: control.x, width: control.width, ..*text }.intersection(control);
            shared.is_some_and(|shared| shared.height > text.height.min(control.height) / 2)
        });
        same_row.min_by_key(|(text, _)| text.right().abs_diff(edge)).map(|(_, at)| *at)
    }

    fn above(&self, control: Rect) -> Option<usize> {
        let band = control.y.saturating_sub(REACH_ABOVE)..=control.y.saturating_add(OVERLAP);
        self.by_bottom.range(band).rev().find_map(|(_, row)| {
            let next = row.partition_point(|(text, _)| text.x <= control.x);
            let around = row.iter().skip(next.saturating_sub(1)).take(2);
            let over =
                around.filter(|(text, _)| text.x < control.right() && control.x < text.right());
            over.min_by_key(|(text, _)| text.x.abs_diff(control.x)).map(|(_, at)| *at)
        })
    }
}

impl<'a> Item<'a> {
    /// The element's label.
    ///
    /// That is the label that the app states; else, for a control, the nearest text to its left or
    /// above it; else, out of view and with no place, the text before it.
    pub(crate) fn label(self) -> Option<Cow<'a, str>> {
        self.stated_label().or_else(|| self.inferred_label().map(Cow::Borrowed))
    }

    pub(in crate::a11y) fn stated_label(self) -> Option<Cow<'a, str>> {
        let sources = self.node().labelled_by.iter().filter_map(|id| self.view.get(*id));
        let names = sources.map(Item::name).filter(|name| !name.is_empty()).map(Cow::Borrowed);
        names.reduce(|first, next| Cow::Owned(format!("{first} {next}")))
    }

    pub(in crate::a11y) fn inferred_label(self) -> Option<&'a str> {
        let role = self.role();
        let takes_label = role.is_control() || matches!(role, Role::ProgressBar | Role::Meter);
        if !(takes_label || role == Role::ListBox)
            || self.entry().in_control
            || self.is_hidden()
            || self.states().intersects(States::PARAGRAPH | States::CELL_EDITOR)
        {
            return None;
        }
        let captions = self.view.captions.get_or_init(|| Captions::new(self.view));
        let earlier = &captions.in_order[..captions.in_order.partition_point(|&at| at < self.at)];
        let before = earlier.last().map(|&at| self.view.item(at)).filter(|text| {
            let scroller = text.entry().clipper.map(|at| self.view.item(at));
            text.entry().root == self.entry().root
                && text.surface() == self.surface()
                && scroller.is_none_or(|scroller| scroller.contains(self))
                // A text outside its scroller is taken once another field has come after it.
                && (text.entry().clipper == self.entry().clipper
                    || self.field_before(captions).is_none_or(|field| field < text.at))
        });
        let visible = self.visibility().rect();
        // At the edge of the view, a row's label can be without bounds while its control has them.
        let is_whole = visible.is_some() && visible == self.entry().bounds();
        // Where places can tell, they do so out of view too, or scrolling would change the label.
        let is_beyond_places = |text: &Item<'_>| {
            let is_outside = text.entry().clipper != self.entry().clipper;
            visible.is_none() && (self.entry().bounds().is_none() || is_outside)
        };
        let found = match before {
            Some(text) if !is_whole && text.entry().bounds().is_none() => before,
            _ => self.nearest_caption(captions).or(before.filter(is_beyond_places)),
        };
        found.map(Item::name)
    }

    /// The nearest text to the left or above that can label this control.
    ///
    /// The search starts in the control's own scroller, and never enters another one.
    fn nearest_caption(self, captions: &Captions) -> Option<Item<'a>> {
        let mut bounds = self.entry().bounds()?;
        let mut clipper = self.entry().clipper;
        loop {
            if let Some(area) = captions.areas.get(&clipper) {
                let [above, left] = [area.above(bounds), area.left_of(bounds)];
                let above = above.filter(|&at| !self.has_field_below(self.view.item(at), captions));
                let found = above.into_iter().chain(left).map(|at| self.view.item(at));
                let found = found.filter(|text| {
                    text.layer() == self.layer() && !self.is_unrelated_to(*text, captions)
                });
                // The closer relative wins, and among equals the last: the one to the left.
                let common_ancestor =
                    |text: &Item<'_>| self.ancestors().find(|up| up.contains(*text));
                let related = found.filter_map(|text| Some((common_ancestor(&text)?.at, text)));
                if let Some((_, text)) = related.max_by_key(|(ancestor, _)| *ancestor) {
                    return Some(text);
                }
            }
            bounds = self.visibility().rect()?;
            clipper = Some(self.view.entries[clipper?].clipper?);
        }
    }

    /// The dialog or popover that it is in, which may be drawn over the rest of its window.
    fn layer(self) -> Option<usize> {
        self.ancestors().find(|up| up.states().contains(States::MODAL)).map(|up| up.at)
    }

    /// The field that comes before this one. A button has none, since it may share a field's label.
    fn field_before(self, captions: &Captions) -> Option<usize> {
        let earlier = &captions.fields[..captions.fields.partition_point(|&at| at < self.at)];
        earlier.last().copied().filter(|_| self.role().is_field() || self.role() == Role::ListBox)
    }

    /// Whether the field before this one lies between it and the `text` above.
    fn has_field_below(self, text: Item<'a>, captions: &Captions) -> bool {
        let bounds = |at| self.view.item(at).entry().bounds();
        let rects = self
            .field_before(captions)
            .and_then(|field| Some((bounds(text.at)?, bounds(field)?, bounds(self.at)?)));
        rects.is_some_and(|(text, other, own)| {
            (text.bottom()..own.y).contains(&other.center().y)
                && other.x < own.right()
                && own.x < other.right()
        })
    }

    /// Whether `text` is the title of a box that this control is not in, or shares such a box
    /// with a field. A button may share that field's label.
    fn is_unrelated_to(self, text: Item<'a>, captions: &Captions) -> bool {
        let Some(other) = text.ancestors().take_while(|up| !up.contains(self)).last() else {
            return false;
        };
        let owner = text.entry().outline_parent.filter(|_| text.entry().kind == Kind::Echo);
        let is_title =
            owner.is_some_and(|at| at >= other.at && self.view.item(at).role().is_container());
        let next = captions.fields.get(captions.fields.partition_point(|&at| at < other.at));
        let is_taken = next.is_some_and(|&at| at < other.entry().end);
        is_title || (is_taken && self.role() != Role::Button)
    }

    fn is_caption(self) -> bool {
        let (entry, role) = (self.entry(), self.role());
        let is_cell = matches!(role, Role::Cell | Role::GridCell | Role::RowHeader);
        (role.is_text() || (is_cell && entry.end == self.at + 1))
            && matches!(entry.kind, Kind::Line | Kind::Echo)
            && !entry.in_control
            && !self.id().is_spot()
            && !self.is_hidden()
            && !self.name().is_empty()
            && !entry.outline_parent.is_some_and(|at| self.view.item(at).role() == Role::Tab)
    }
}
