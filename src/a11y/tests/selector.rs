use super::*;
use crate::a11y::{Gap, Pattern, Range, Template, best_selector};
use crate::{Error, ErrorCode};

fn failure(view: &View, source: &str) -> Error {
    parse(source).find_one(view).unwrap_err()
}

fn people() -> View {
    let row = |id, name| {
        let cells = [el(id + 1, Role::Cell, name), el(id + 2, Role::Cell, "")];
        let [first, second] = cells;
        el(id, Role::Row, "").with([first, second.with([el(id + 3, Role::Button, "Edit")])])
    };
    view_of([window([el(2, Role::Table, "People").with([row(10, "Ada"), row(20, "a_da")])])])
}

#[test]
fn every_spelling_has_one_printed_form() {
    for (source, printed) in [
        ("  Push_Button 'Save' (1,-2 3x4)", r#"button "Save""#),
        ("name=Save As", r#""Save As""#),
        ("role=button;name=Save", r#"button "Save""#),
        (r#"role=button[name="Save"][checked=false]"#, r#"button "Save" [!checked]"#),
        ("text=Save >> nth=-1", r#"text=~"Save" [nth=-1]"#),
        ("css=li >> nth=0 >> :scope [has=(text=Ada)]", r#"css="li" [nth=0] [has=(text=~"Ada")]"#),
        ("r7:b42", "r7:b42"),
        ("/a\nb/", r"/a\u{a}b/"),
        ("+ #3 heading [level=2]", r#"#3 heading [level="2"]"#),
        ("row[has=(text=a (b))]>*", r#"row [has=(text=~"a (b)")] > *"#),
        (r"/a\/b/i[value*=x]", r#"/a\/b/i [value*="x"]"#),
        ("css=ul > li >> image", r#"css="ul > li" >> img"#),
    ] {
        assert_eq!(parse(source).to_string(), printed);
        assert_eq!(parse(printed), parse(source));
    }
    assert_eq!(parse("r7:b42").expected_revision(), Some(7));
}

#[test]
fn a_syntax_error_points_at_the_place() {
    for (source, column, problem) in [
        ("", 0, "expected an #id"),
        ("button Save", 7, "in quotes"),
        (r#"button "Save"#, 7, "never closed"),
        ("row >> buton", 7, "`button`"),
        ("button [chekced]", 8, "`checked`"),
        ("button >>", 9, "expected an #id"),
        ("text /(/", 5, "unclosed group"),
        (r#""C:\dir""#, 3, "unknown escape"),
        ("#save", 1, "[id="),
        ("form >> css=a[", 12, "not valid CSS"),
        (r#""保存" x"#, 7, "unexpected word"),
    ] {
        let error = source.parse::<Selector>().unwrap_err();
        assert_eq!(error.code(), ErrorCode::InvalidInput);
        assert!(error.message().contains(problem), "{error}");
        assert_eq!(error.message().lines().last().unwrap().find('^'), Some(column + 2), "{error}");
    }
}

#[test]
fn limits_hold() {
    let nested = |depth| format!("{}*{}", "[has=(".repeat(depth), ")]".repeat(depth));
    let chain =
        (2..250).fold(el(250, Role::List, ""), |inner, id| el(id, Role::List, "").with([inner]));
    assert_eq!(find(&view_of([chain]), &nested(16)).len(), 249 - 16);
    for source in [nested(17), format!("'{}'", "x".repeat(4095)), r"/(\w{99}){99}/".to_owned()] {
        assert!(source.parse::<Selector>().unwrap_err().message().contains("limit"));
    }
}

#[test]
fn steps_pick_elements() {
    let view = view_of([shop(5, 0, false)]);
    for (source, ids) in [
        (r#"button "Order""#, &[6][..]),
        (r#""Order...""#, &[6]),
        ("text=order", &[6]),
        (r#"text "Order""#, &[8]),
        (r#"[label="Buyer"]"#, &[4]),
        (r#"[value="åsa"]"#, &[]),
        (r#"[value*="åS"]"#, &[4]),
        ("window > switch [checked]", &[5]),
        ("button [!disabled] [nth=-1]", &[114]),
        ("button [nth=0] [!disabled]", &[]),
        (r"text /^pear [34]$/i [offscreen]", &[110, 113]),
        (r#"generic [has=(text "Pear 4")] [nth=-1] >> button"#, &[114]),
        (r#"#5 button "other" [disabled]"#, &[5]),
        ("menuitem", &[]),
        ("#10", &[]),
        ("menuitem [hidden]", &[10]),
        (r#"button "Up""#, &[]),
    ] {
        assert_eq!(find(&view, source), ids, "{source}");
    }
}

#[test]
fn a_state_is_denied_only_of_what_could_have_it() {
    let view = view_of([window([
        el(2, Role::MenuItem, "Plain"),
        el(3, Role::MenuItemCheckBox, "Off"),
        el(4, Role::Cell, "On").is(States::CHECKED),
        el(5, Role::CheckBox, "Some").is(States::MIXED),
        el(6, Role::TreeItem, "Shut").is(States::EXPANDABLE),
        el(7, Role::TreeItem, "Open").is(States::EXPANDED),
    ])]);
    for (source, ids) in [
        ("[!checked]", &[3, 5][..]),
        ("[checked=false]", &[3, 5]),
        ("[!unchecked]", &[4, 5]),
        ("[!mixed]", &[3, 4]),
        ("[!expanded]", &[6]),
        ("[!collapsed]", &[7]),
    ] {
        assert_eq!(find(&view, source), ids, "{source}");
    }
    let plain = r#"menuitem "Plain" [!checked]"#;
    assert!(!plain.parse::<Template>().unwrap().matches(&view, &[]));
    assert_eq!(
        failure(&view, plain).app_text()[0],
        r#"does not say that it can be checked: #2 menuitem "Plain""#
    );
}

#[test]
fn structure_narrows_a_search() {
    let view = people();
    assert_eq!(find(&view, r#"row [has=(cell "a_da")] >> button "Edit""#), [23]);
    assert_eq!(find(&view, r#"cell "ada""#), [0; 0]);
    assert_eq!(find(&view, "row > button"), [13, 23]);
    assert_eq!(find(&view, "table > button"), [0; 0]);
    assert_eq!(find(&view, "[has=(row > button)]"), [1, 2]);
    assert_eq!(find(&view, "row [has=(* [nth=1] [name=Edit])]"), [10, 20]);
    let built = Selector::by_role(Some(Role::Row), None)
        .has(Selector::by_text(Pattern::exact("Ada")))
        .then(Selector::by_role(Some(Role::Button), None));
    assert_eq!(built.find_one(&view).unwrap(), ElementId(13));
}

#[test]
fn a_number_matches_as_a_number() {
    let range = Range { value: 0.1 + 0.2, ..Range::default() };
    let view = view_of([el(1, Role::Slider, "").edit(|node| node.range = Some(range))]);
    assert_eq!((find(&view, "[value=0.30]"), find(&view, "[value=0.31]")), (vec![1], vec![]));
}

#[test]
fn a_gap_counts_only_where_the_search_looks() {
    let view = edited(&people(), 2, |node| node.gap = Some(Gap::Virtual(9)));
    let matches = |source| parse(source).find(&view).unwrap();
    assert_eq!(matches("cell").scrollable().collect::<Vec<_>>(), [ElementId(2)]);
    assert!(["#10 >> button", "#13", "dialog"].into_iter().all(|s| matches(s).is_complete()));
    assert!(failure(&view, "link").message().contains("that was read"));
    let long =
        view_of([el(1, Role::TextBox, "").value("ab").edit(|node| node.value_is_cut = true)]);
    let is_open = |source| parse(source).find(&long).unwrap().is_truncated();
    assert_eq!(
        ["[value*=z]", "[value=ab]", "[value*=b]", "[value=z]"].map(is_open),
        [true, true, false, false]
    );
}

#[test]
fn a_failure_says_what_to_write_instead() {
    let view = view_of([shop(12, 0, true)]);
    for (source, near_miss) in [
        (r#"button "Ordr""#, r#"similar name: #6 button "Order…" [disabled]"#),
        (r#"button "Wrap""#, r#"another role: #5 checkbox "Wrap" [checked]"#),
        ("'Quit'", r#"hidden: #10 menuitem "Quit" [hidden]"#),
        ("checkbox [!checked]", r#"not [!checked]: #5 checkbox "Wrap" [checked]"#),
        ("#20 >> checkbox", r#"elsewhere: #5 checkbox "Wrap" [checked]"#),
    ] {
        let error = failure(&view, source);
        assert_eq!((error.code(), &*error.app_text()[0]), (ErrorCode::NotFound, near_miss));
    }
    assert!(failure(&view, "checkbox [nth=1]").message().contains("`checkbox` matches 1"));
    let several = failure(&view, r#"button "Drop""#);
    assert_eq!(several.code(), ErrorCode::Ambiguous);
    assert_eq!(several.app_text()[1], r#"button "Drop" [label="Pear 1"]"#);
    assert_eq!(several.app_text()[10..], ["… and 2 more"]);
    assert_eq!(failure(&view, "#999").code(), ErrorCode::Stale);
    assert_eq!(failure(&view, "* [has=(ocr=Save)]").code(), ErrorCode::Unsupported);
}

#[test]
fn the_best_selector_takes_no_label_that_is_guessed_out_of_view() {
    let (placed, unplaced) = (view_of([shop(9, 0, true)]), view_of([shop(9, 0, false)]));
    let last = |view| best_selector(view, ElementId(126)).to_string();
    assert!(last(&placed).contains("Pear 8"), "{}", last(&placed));
    assert!(last(&unplaced).ends_with("[nth=8]"), "{}", last(&unplaced));
}

#[test]
fn the_best_selector_avoids_ids_and_positions() {
    let best = |id| best_selector(&people(), ElementId(id)).to_string();
    assert_eq!(best(2), r#"table "People""#);
    assert_eq!(best(20), r#"row [has=(cell "a_da")]"#);
    let panel = |id, name| el(id, Role::Group, name).with([el(id + 1, Role::Button, "OK")]);
    let view = view_of([window([panel(2, "Left"), panel(4, "Right")])]);
    assert_eq!(best_selector(&view, ElementId(5)).to_string(), r#"group "Right" >> button "OK""#);
}

#[test]
fn a_stated_label_names_a_nameless_control() {
    let field = |id, y| el(id, Role::TextBox, "").at(60, y, 100, 20);
    let view = view_of([window([
        el(2, Role::Text, "_Name:").at(0, 0, 50, 20),
        field(3, 0).edit(|node| node.labelled_by = vec![ElementId(2)]),
        el(4, Role::Text, "Town").at(0, 100, 50, 20),
        field(5, 100),
    ])]);
    assert_eq!(parse("textbox 'Name'").find_one(&view).unwrap(), ElementId(3));
    assert_eq!(parse("'Name'").find_one(&view).unwrap(), ElementId(2));
    assert_eq!(failure(&view, "textbox 'Town'").code(), ErrorCode::NotFound);
}
