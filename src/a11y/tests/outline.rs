use super::*;
use crate::a11y::{Gap, OutlineLevel, outline};

fn text(view: &View, options: OutlineOptions) -> String {
    outline(view, &options).text
}

#[test]
fn shows_what_a_person_sees() {
    let expected = r##"#1 window "Shop" (0,0 400x300)
 #3 text "_Buyer:" (0,15 60x20)
 #4 textbox (70,10 200x30) [label="_Buyer:"] [value="Åsa"]
 #5 checkbox "Wrap" (0,50 100x20) [checked]
 #6 button "Order…" (0,80 80x30) [disabled]
 … 2 more above the fold in #20
 #104 text "Pear 1" (0,208 60x14)
 #105 button "Drop" (70,200 60x30)
 #107 text "Pear 2" (0,238 60x14)
 #108 button "Drop" (70,230 60x30)
 #110 text "Pear 3" (0,268 60x14)
 #111 button "Drop" (70,260 60x30)
 … 10 more below the fold in #20"##;
    for far_bounds in [true, false] {
        assert_eq!(text(&view_of([shop(9, 30, far_bounds)]), with_bounds()), expected);
    }
}

#[test]
fn levels_and_roots_narrow_it() {
    let view = view_of([shop(4, 0, true)]);
    let at = |level| text(&view, OutlineOptions { level, ..Default::default() });
    assert_eq!(at(OutlineLevel::Summary), "#1 window \"Shop\"\n … 10 more in #1 at level visible");
    assert!(!at(OutlineLevel::Interactive).contains("Pear"));
    assert!(at(OutlineLevel::Interactive).ends_with("1 more below the fold in #20"));
    assert_eq!(at(OutlineLevel::All).lines().count(), view.items().count());
    let roots = [109, 5, 111].map(ElementId).to_vec();
    let expected = r#"#5 checkbox "Wrap" [checked]
#109 generic [offscreen]
 #110 text "Pear 3" [offscreen]
 #111 button "Drop" [offscreen]"#;
    assert_eq!(text(&view, OutlineOptions { roots, ..Default::default() }), expected);
}

#[test]
fn a_cap_spares_what_follows_a_long_list() {
    let items = (10..500).map(|id| el(id, Role::ListItem, "item"));
    let view = view_of([
        window([el(2, Role::List, "").with(items)]),
        el(3, Role::Dialog, "Sure?").with([el(4, Role::Button, "Yes")]),
    ]);
    let capped = outline(&view, &OutlineOptions { max_nodes: 6, ..Default::default() });
    assert_eq!((capped.shown, capped.cut), (6, 488));
    assert!(capped.text.contains("\n  … 488 more in #2\n#3 dialog \"Sure?\"\n #4 button"));
    assert!(capped.text.ends_with("`max_nodes`"));
    let short = text(&view, OutlineOptions { max_bytes: 1000, ..Default::default() });
    assert!((950..=1000).contains(&short.len()) && short.contains("Yes"), "{short}");
}

#[test]
fn gaps_are_said() {
    for (gap, word) in
        [(Gap::Virtual(7), "7 more"), (Gap::Truncated, "not read"), (Gap::Unreadable, "failed")]
    {
        let view = view_of([window([el(2, Role::Generic, "").edit(|node| node.gap = Some(gap))])]);
        assert!(text(&view, with_bounds()).contains(word));
    }
}

#[test]
fn a_password_never_appears() {
    let field = el(2, Role::TextBox, "PIN").is(States::PASSWORD).value("1234");
    let inside = [el(3, Role::Text, "1234"), el(4, Role::TextBox, "").value("1234")];
    let view = view_of([window([field.with(inside)])]);
    let all = text(&view, OutlineOptions { level: OutlineLevel::All, ..Default::default() });
    assert!(all.contains("[password]") && !all.contains("1234"), "{all}");
    assert!(find(&view, r#"[value*="1"]"#).is_empty() && find(&view, "text=1").is_empty());
}

#[test]
fn one_widget_gets_one_line() {
    let inner = el(3, Role::Button, "").is(States::CHECKED).with([el(4, Role::Text, "More")]);
    let view = view_of([window([el(2, Role::Button, "More").with([inner])])]);
    assert!(text(&view, with_bounds()).ends_with("300)\n #2 button \"More\" [checked]"));
    assert_eq!(find(&view, r#"button "More""#), [2]);
    assert_eq!(find(&view, "text=more"), [2]);
}

#[test]
fn a_run_of_empty_cells_is_one_line() {
    let cell = |row: u64, column: u64| {
        let name = format!("{}{row}", ["A", "B", "C", "D"][column as usize]);
        let value = if name == "A1" || name == "C4" { "7" } else { "" };
        el(10 * row + column + 1, Role::Cell, &name).value(value)
    };
    let row = |row: u64| el(10 * row, Role::Row, "").with((0..4).map(|column| cell(row, column)));
    let sheet = el(1, Role::Window, "Calc").with([el(2, Role::Table, "").with((1..5).map(row))]);
    let view = view_of([sheet]);
    let expected = r##"#1 window "Calc"
 #2 table
  #10 row
   #11 cell "A1" [value="7"]
   … 3 empty cells, "B1" to "D1"
  … 8 empty cells, "A2" to "D3"
  #40 row
   #41 cell "A4"
   #42 cell "B4"
   #43 cell "C4" [value="7"]
   #44 cell "D4""##;
    assert_eq!(text(&view, OutlineOptions::default()), expected);
    let all = OutlineOptions { level: OutlineLevel::All, ..OutlineOptions::default() };
    assert!(text(&view, all).contains(r#"#22 cell "B2""#));
}
