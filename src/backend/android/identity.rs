//! Ids that hold across dumps, which have none of their own.
//!
//! Siblings are paired with those of the last dump, by the surest likeness first. In doubt a
//! widget gets a new id: acting on the old one is then `stale`, and never reaches another widget.

use std::collections::HashMap;
use std::hash::{DefaultHasher, Hash, Hasher};

use super::widgets::Widget;
use crate::a11y::States;
use crate::{ElementId, Role};

fn digest(value: impl Hash) -> u64 {
    let mut hasher = DefaultHasher::new();
    value.hash(&mut hasher);
    hasher.finish()
}

/// A hash of the widget's class and id, which it keeps for life.
fn kind(widget: &Widget) -> u64 {
    digest((&widget.node.native, &widget.node.developer_id))
}

fn names(widget: &Widget) -> Vec<&str> {
    widget.all().into_iter().map(|it| &*it.node.name).filter(|name| !name.is_empty()).collect()
}

/// A hash of the names, and of the value, which tells apart fields that have none.
fn content(widget: &Widget) -> u64 {
    digest((names(widget), &widget.node.value))
}

/// Whether the widget can only be recognised by its text, as a row or a button with no id.
fn is_known_by_name(widget: &Widget, parent: Role) -> bool {
    let node = &widget.node;
    parent.is_collection()
        || parent == Role::Menu
        || (node.role == Role::Button && node.developer_id.is_empty())
}

/// Pairs those that are alone with their key, both among the `old` and among the `new`.
fn pair(
    old: &[Widget],
    new: &[Widget],
    partners: &mut [Option<usize>],
    key: impl Fn(&Widget) -> Option<u64>,
) {
    let mut by_key = HashMap::<u64, [Vec<usize>; 2]>::new();
    for (side, widgets) in [old, new].into_iter().enumerate() {
        for (at, widget) in widgets.iter().enumerate() {
            if let Some(key) = key(widget) {
                by_key.entry(digest((kind(widget), key))).or_default()[side].push(at);
            }
        }
    }
    let mut taken = vec![false; old.len()];
    partners.iter().flatten().for_each(|&at| taken[at] = true);
    for [was, is] in by_key.into_values() {
        if let (&[was], &[is]) = (&was[..], &is[..])
            && !taken[was]
        {
            partners[is].get_or_insert(was);
        }
    }
}

/// Gives `new` the id of `old` if there is one, and does the same for all below.
pub(super) fn carry_over(
    old: Option<&Widget>,
    new: &mut Widget,
    next: &mut impl FnMut() -> ElementId,
    in_scroller: bool,
) {
    new.node.id = old.map_or_else(&mut *next, |old| old.node.id);
    let in_scroller = in_scroller || new.node.states.contains(States::SCROLLS);
    let earlier = old.map_or(&[][..], |old| &old.children);
    let partners = match_siblings(earlier, new, in_scroller);
    for (child, partner) in new.children.iter_mut().zip(partners) {
        carry_over(partner.map(|at| &earlier[at]), child, next, in_scroller);
    }
}

/// For each child of `parent`, its place among the `old`.
fn match_siblings(old: &[Widget], parent: &Widget, in_scroller: bool) -> Vec<Option<usize>> {
    let (new, role) = (&parent.children, parent.node.role);
    let place = |widget: &Widget| widget.node.bounds.map(|bounds| (bounds.x, bounds.y));
    let likeness = |widget: &Widget| (kind(widget), place(widget), digest(names(widget)));
    if old.iter().map(likeness).eq(new.iter().map(likeness)) {
        return (0..new.len()).map(Some).collect();
    }
    let mut partners = vec![None; new.len()];
    let may_change = |widget: &Widget| !is_known_by_name(widget, role);
    pair(old, new, &mut partners, |it| Some(content(it)));
    pair(old, new, &mut partners, |it| names(it).first().map(digest));
    pair(old, new, &mut partners, |it| may_change(it).then_some(0));
    // Where content scrolls, a place only tells once something has been seen to keep its own.
    let kept =
        |(is, was): (&Widget, &Option<usize>)| was.is_some_and(|at| place(&old[at]) == place(is));
    if !in_scroller || new.iter().zip(&partners).any(kept) {
        pair(old, new, &mut partners, |it| Some(digest((place(it), names(it)))));
        pair(old, new, &mut partners, |it| may_change(it).then(|| digest(place(it))));
    }
    partners
}
