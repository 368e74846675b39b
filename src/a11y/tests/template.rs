use super::*;
use crate::a11y::Template;

fn diff(view: &View, source: &str) -> Option<Vec<String>> {
    let template: Template = source.parse().unwrap();
    let diff = template.diff(view, &[]);
    assert_eq!(template.matches(view, &[]), diff.is_none());
    diff
}

#[test]
fn order_and_nesting_count_and_nothing_else() {
    let view = view_of([shop(2, 0, true)]);
    assert_eq!(
        diff(&view, "\u{feff}  window\r\n\r\n    checkbox\r\n    #7 text /Pear 1/\r\n"),
        None
    );
    for source in
        ["checkbox\ntextbox", "checkbox\n button", "window\ncheckbox", "checkbox\ncheckbox"]
    {
        assert!(diff(&view, source).is_some(), "{source}");
    }
    assert!(!"checkbox".parse::<Template>().unwrap().matches(&view, &[ElementId(20)]));
}

#[test]
fn a_stored_outline_notices_a_change() {
    let unchecked = |view: &View| edited(view, 5, |node| node.states = States::empty());
    let view = view_of([shop(3, 0, true)]);
    let stored = Template::render(&unchecked(&view), &[]);
    assert!(stored.starts_with("# glass outline, format 2\nwindow \"Shop\"\n  text "));
    let expected = [
        "  …",
        r#"    text "_Buyer:""#,
        r#"    textbox [label="_Buyer:"] [value="Åsa"]"#,
        r#"-   checkbox "Wrap" [!checked]"#,
        r#"+   checkbox "Wrap" [checked]"#,
        r#"    button "Order…" [disabled]"#,
        r#"    text "Pear 0""#,
        "  …",
    ];
    assert_eq!(diff(&view, &stored).unwrap(), expected);
}

#[test]
fn a_stored_outline_refuses_more_unless_it_leaves_room_or_is_of_version_1() {
    let [two, four] = [2, 4].map(|rows| view_of([shop(rows, 0, true)]));
    let stored = Template::render(&two, &[]);
    assert_eq!(diff(&two, &stored), None);
    let added = diff(&four, &stored).unwrap();
    assert!(added.iter().any(|line| line.starts_with('+') && line.contains("Pear 2")), "{added:?}");
    assert_eq!(diff(&four, &stored.replace("format 2", "format 1")), None);
    assert_eq!(diff(&four, &format!("{}\n  …", stored.trim_end())), None);
}

#[test]
fn a_bad_template_names_its_line() {
    for (source, problem) in [
        ("\n# only a comment", "no lines"),
        ("# glass outline, format 3\nwindow", "up to format 2"),
        ("window\n buton", "line 2 of the outline"),
        ("window >> button", "one step"),
    ] {
        assert!(source.parse::<Template>().unwrap_err().message().contains(problem), "{source}");
    }
}

#[test]
fn regular_expressions_cannot_fill_the_memory() {
    let most = "row /a/ [value=/b/] [has=(cell /c/ >> /d/)]\n".repeat(125);
    assert!(most.parse::<Template>().is_ok());
    let error = (most + "text /e/").parse::<Template>().unwrap_err();
    assert!(error.message().contains("the limit is 500 regular expressions"), "{error}");
}

#[test]
fn a_template_as_an_editor_saves_it_matches() {
    let view = view_of([shop(2, 0, true)]);
    assert_eq!(
        diff(&view, "window “Shop”\r  textbox [value=“A\u{30a}sa”]\r  checkbox ‘Wrap’\r"),
        None
    );
    assert!(crate::a11y::same_name("Cafe\u{301}", "Café"));
}
