use super::*;
use crate::WindowId;
use crate::a11y::{Direction, Gap, Visibility, elements_under, markable};

fn visibility(view: &View, id: u64) -> Visibility {
    view.get(ElementId(id)).unwrap().visibility()
}

fn out(scroller: u64, direction: Direction) -> Visibility {
    Visibility::ScrolledOut { scroller: ElementId(scroller), direction }
}

fn label(view: &View, id: u64) -> Option<String> {
    view.get(ElementId(id)).unwrap().label().map(Into::into)
}

#[test]
fn a_scroller_clips_its_rows_with_or_without_bounds() {
    for far_bounds in [true, false] {
        let view = view_of([shop(9, 55, far_bounds)]);
        assert_eq!(visibility(&view, 102), out(20, Direction::Up));
        assert_eq!(visibility(&view, 105), Visibility::InView(Rect::new(70, 200, 60, 5)));
        assert_eq!(visibility(&view, 126), out(20, Direction::Down));
        assert_eq!(visibility(&view, 10), Visibility::Hidden);
    }
}

#[test]
fn a_row_keeps_its_label_at_every_scroll_offset() {
    for (scrolled, far_bounds) in (0..120).flat_map(|offset| [(offset, true), (offset, false)]) {
        let view = view_of([shop(9, scrolled, far_bounds)]);
        for n in 0..9 {
            assert_eq!(label(&view, 102 + 3 * n), Some(format!("Pear {n}")), "at {scrolled}");
        }
    }
}

#[test]
fn the_scroller_to_move_is_the_one_that_hides_it() {
    let scroller = |id, y| el(id, Role::Generic, "").at(0, y, 100, 100).is(States::SCROLLS);
    let button = |id, x, y| el(id, Role::Button, "b").at(x, y, 10, 10);
    let view = view_of([window([scroller(2, 0).with([
        scroller(3, 50).with([button(4, 0, 120), button(5, 200, 60)]),
        scroller(6, 200).with([button(7, 200, 210)]),
        button(8, 500, 500).edit(|node| node.surface = Some(WindowId(9))),
    ])])]);
    assert_eq!(visibility(&view, 4), out(2, Direction::Down));
    assert_eq!(visibility(&view, 5), out(3, Direction::Right));
    assert_eq!(visibility(&view, 7), out(2, Direction::Down));
    assert_eq!(visibility(&view, 8), Visibility::InView(Rect::new(500, 500, 10, 10)));
    assert_eq!(view.get(ElementId(8)).unwrap().surface(), Some(WindowId(9)));
}

#[test]
fn a_column_goes_on_below_and_takes_no_label_from_outside_its_scroller() {
    let column = |id, role, x| {
        let cell = |row: u64| el(id + 1 + row, role, "");
        let shown = [0, 1].map(|row| cell(row).at(x, 100 + 30 * row as i32, 80, 30));
        el(id, Role::Generic, "").at(x, 100, 80, 60).with(shown).with([cell(2)])
    };
    let pane = el(4, Role::Generic, "").at(0, 100, 200, 60).is(States::SCROLLS);
    let view = view_of([window([
        el(2, Role::Text, "Check").at(0, 0, 50, 20),
        el(3, Role::TextBox, "").at(60, 0, 100, 20),
        pane.with([column(10, Role::Button, 0), column(20, Role::TextBox, 100)]),
    ])]);
    assert_eq!([13, 23].map(|id| visibility(&view, id)), [out(4, Direction::Down); 2]);
    assert_eq!([3, 23].map(|id| label(&view, id)), [Some("Check".into()), None]);
}

#[test]
fn a_grid_that_lists_its_rows_backwards_goes_on_where_it_is_cut() {
    let hidden_row = |bar_width, grid_y| {
        let button = |id, y| el(id, Role::Button, "b").at(0, y, 80, 20);
        let grid = el(4, Role::Generic, "").at(0, grid_y, 190, 20);
        let pane = el(2, Role::Generic, "").at(0, 100, 200, 100).is(States::SCROLLS).with([
            button(3, 140),
            grid.with([el(5, Role::Button, "b"), button(6, grid_y)]),
            el(7, Role::ScrollBar, "").at(0, 100, bar_width, 100),
        ]);
        visibility(&view_of([window([pane])]), 5)
    };
    assert_eq!(hidden_row(10, 180), out(2, Direction::Down));
    assert_eq!(hidden_row(10, 100), out(2, Direction::Up));
    assert_eq!(hidden_row(200, 180), out(2, Direction::Right));
}

#[test]
fn a_label_is_stated_or_to_the_left_or_above() {
    let text = |id, name, x, y| el(id, Role::Text, name).at(x, y, 50, 20);
    let field = |id, x, y| el(id, Role::TextBox, "").at(x, y, 100, 30);
    let view = view_of([window([
        text(2, "First", 0, 0),
        text(3, "Last", 150, 0),
        field(4, 0, 25),
        field(5, 150, 25),
        text(6, "Aside", 0, 105),
        el(7, Role::Group, "").with([text(8, "Town", 150, 75), field(9, 150, 100)]),
        field(10, 260, 100).edit(|node| node.labelled_by = vec![ElementId(2), ElementId(3)]),
        field(11, 280, 250),
    ])]);
    let labels = [4, 5, 9, 10, 11].map(|id| label(&view, id).unwrap_or_default());
    assert_eq!(labels, ["First", "Last", "Town", "First Last", ""]);
}

#[test]
fn a_label_does_not_reach_past_a_field() {
    let field = |id, y| el(id, Role::TextBox, "").at(0, y, 100, 30);
    for next in [field(4, 54), el(4, Role::ListBox, "").at(0, 54, 100, 90)] {
        let name = el(2, Role::Text, "Name").at(0, 0, 50, 20);
        let view = view_of([window([name, field(3, 22), next])]);
        assert_eq!([3, 4].map(|id| label(&view, id)), [Some("Name".into()), None]);
    }
}

#[test]
fn a_field_does_not_take_the_label_of_another_box() {
    let text = |id, name, y| el(id, Role::Text, name).at(0, y, 50, 20);
    let field = |id, x, y| el(id, Role::TextBox, "").at(x, y, 100, 20);
    let view = view_of([window([
        el(2, Role::Generic, "").with([text(3, "Size", 0), field(4, 60, 0)]),
        field(5, 200, 0),
        el(6, Role::Group, "Paper").with([text(7, "Paper", 100)]),
        field(8, 200, 100),
    ])]);
    assert_eq!([4, 5, 8].map(|id| label(&view, id)), [Some("Size".to_owned()), None, None]);
}

#[test]
fn a_placed_control_gains_no_label_by_being_out_of_view() {
    for scrolled in [0, 400] {
        let pane = el(2, Role::Generic, "").at(0, 0, 300, 300).is(States::SCROLLS).with([
            el(3, Role::Text, "Section").at(0, 400 - scrolled, 50, 20),
            el(4, Role::Button, "").at(100, 400 - scrolled, 50, 20),
            el(5, Role::Button, "").at(100, 600 - scrolled, 50, 20),
        ]);
        let view = view_of([window([pane])]);
        assert_eq!([4, 5].map(|id| label(&view, id)), [Some("Section".to_owned()), None]);
    }
}

#[test]
fn a_label_does_not_reach_into_or_out_of_a_popover() {
    let text = |id, name, y| el(id, Role::Text, name).at(0, y, 50, 20);
    let button = |id, y| el(id, Role::Button, "").at(60, y, 20, 20);
    let inside = [button(5, 0), text(6, "Inside", 200), text(7, "Snap", 100), button(8, 100)];
    let popover = el(4, Role::Generic, "").is(States::MODAL).with(inside);
    let view = view_of([window([text(2, "Height", 0), button(3, 200), popover])]);
    assert_eq!([3, 5, 8].map(|id| label(&view, id)), [None, None, Some("Snap".to_owned())]);
}

#[test]
fn a_broken_tree_is_a_gap() {
    let view = edited(&view_of([window([])]), 1, |n| n.children = vec![ElementId(1), ElementId(2)]);
    assert_eq!(parse("button").find(&view).unwrap().gaps, [(ElementId(1), Gap::Unreadable)]);
}

#[test]
fn an_element_is_plain_data() {
    let view = view_of([shop(1, 0, true)]);
    let element = |id| view.get(ElementId(id)).unwrap().element(Point::new(10, 10));
    assert_eq!(element(102).label.as_deref(), Some("Pear 0"));
    assert_eq!(element(102).to_string(), r#"#102 button "Drop" (60,190 60x30)"#);
    assert!(element(5).is_checked() && element(4).is_editable() && !element(8).is_enabled());
}

#[test]
fn pixels_lead_to_elements() {
    let view = view_of([shop(9, 0, true)]);
    let under = |limit| {
        let found = elements_under(&view, &[], Rect::new(0, 60, 50, 40), limit);
        found.into_iter().map(|item| item.id().0).collect::<Vec<_>>()
    };
    assert_eq!((under(5), under(1)), (vec![5, 6], vec![6]));
    let marks: Vec<_> = markable(&view, &[]).into_iter().map(|(item, _)| item.id().0).collect();
    assert_eq!(marks, [4, 5, 6, 102, 105, 108]);
}

#[test]
fn thirty_thousand_nodes_are_searched_by_label() {
    let view = view_of([shop(10_000, 0, true)]);
    assert_eq!(find(&view, r#"button "Drop" [label="Pear 9999"]"#), [30_099]);
}
