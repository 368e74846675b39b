use super::*;
use crate::a11y::changes;

#[test]
fn says_what_was_added_removed_and_changed() {
    let old = view_of([shop(1, 0, true)]);
    let new = edited(&view_of([shop(2, 0, true)]), 5, |node| node.states = States::empty());
    let new = edited(&new, 4, |node| node.value = None);
    let new = edited(&new, 6, |node| node.states |= States::HIDDEN);
    let expected = [
        r#"- #6 button "Order…" [disabled]"#,
        r#"~ #4 textbox [label="_Buyer:"] [value=""]"#,
        r#"~ #5 checkbox "Wrap" [!checked]"#,
        r#"+ #104 text "Pear 1""#,
        r#"+ #105 button "Drop""#,
    ];
    assert_eq!(changes(&old, &new, None, 5).lines, expected);
}

#[test]
fn moving_is_no_change_and_scrolling_is_one_line() {
    let old = view_of([shop(50, 0, false)]);
    let moved = edited(&old, 5, |node| node.bounds = Some(Rect::new(9, 120, 100, 20)));
    assert!(changes(&old, &moved, None, 20).is_empty());
    let scrolled = changes(&old, &view_of([shop(50, 60, false)]), None, 20);
    assert_eq!(scrolled.lines, ["… in #20, 4 came into view and 4 left it"]);
}

#[test]
fn a_dialog_is_shown_by_its_most_telling_lines() {
    let files = (100..200).map(|id| el(id, Role::Cell, "file"));
    let dialog = el(2, Role::Dialog, "Open").with([
        el(3, Role::Table, "").with(files),
        el(4, Role::Text, "Pick one"),
        el(5, Role::Button, "OK"),
    ]);
    let (old, new) = (view_of([window([])]), view_of([window([]), dialog]));
    let expected = [
        r#"+ #2 dialog "Open""#,
        r#"+ #4 text "Pick one""#,
        r#"+ #5 button "OK""#,
        "… 101 more changes; a snapshot shows them",
    ];
    assert_eq!(changes(&old, &new, None, 4).lines, expected);
    assert_eq!(changes(&new, &old, None, 4).lines, [r#"- #2 dialog "Open" and 103 inside"#]);
}
