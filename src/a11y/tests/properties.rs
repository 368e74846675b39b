use proptest::collection::vec;
use proptest::prelude::*;
use proptest::sample::select;
use proptest::test_runner::RngSeed;

use super::*;
use crate::WindowId;
use crate::a11y::selector::Key;
use crate::a11y::view::Kind;
use crate::a11y::{
    Gap, OutlineLevel, Pattern, Range, State, Template, best_selector, changes, outline, text,
};

fn words() -> impl Strategy<Value = String> {
    let pieces = [
        "Save",
        "a",
        "_",
        "&",
        ":",
        "...",
        "…",
        " ",
        "\n#9 button ",
        "\"",
        "'",
        "\\",
        "/",
        ")]",
        ">>",
        "\u{202e}",
        "\u{2028}",
        "\0",
        "ΟΔΟΣ",
        "İ",
        "保存",
        "(S)",
    ];
    let joined = |count| vec(select(pieces.to_vec()), count).prop_map(|pieces| pieces.concat());
    prop_oneof![3 => Just(String::new()), 5 => joined(1..4), 1 => joined(20..90), 1 => ".{0,6}"]
}

fn rect() -> impl Strategy<Value = Rect> {
    let near = (-20..120, -20..120, 0..150_u32, 0..150_u32);
    prop_oneof![9 => near, 1 => any::<(i32, i32, u32, u32)>()]
        .prop_map(|(x, y, width, height)| Rect::new(x, y, width, height))
}

fn node() -> impl Strategy<Value = Node> {
    use Role::*;
    let common = vec![Generic, Text, Text, Button, TextBox, Row, Cell, Img, CheckBox];
    let role = prop_oneof![3 => select(common), 1 => select(Role::ALL)];
    let states =
        any::<[u32; 3]>().prop_map(|[a, b, c]| States::from_bits_truncate((a & b & c).into()));
    let texts = (words(), words(), prop::option::weighted(0.3, words()));
    let bounds = prop::option::weighted(0.8, rect());
    (role, states, texts, bounds, 0..40_u64, any::<f64>()).prop_map(
        |(role, states, (name, description, value), bounds, dice, number)| Node {
            value_is_cut: dice < 6 && value.is_some(),
            range: (dice % 9 == 0).then(|| Range { value: number, ..Range::default() }),
            gap: [Gap::Virtual(3), Gap::Truncated].get(dice as usize).copied(),
            level: (dice == 7).then_some(2),
            labelled_by: Vec::from_iter((dice % 10 == 3).then_some(ElementId(dice / 10))),
            surface: (dice == 8).then_some(WindowId(1)),
            role,
            states,
            name,
            description,
            value,
            bounds,
            ..Node::default()
        },
    )
}

fn roots() -> impl Strategy<Value = Vec<Draft>> {
    fn number(draft: &mut Draft, next: &mut u64) {
        draft.node.id = ElementId(*next);
        *next += 1;
        draft.children.iter_mut().for_each(|child| number(child, next));
    }
    let leaf = node().prop_map(|node| Draft { node, children: Vec::new() });
    let draft = leaf.prop_recursive(4, 40, 4, |inner| {
        (node(), vec(inner, 1..5)).prop_map(|(node, children)| Draft { node, children })
    });
    vec(draft, 1..3).prop_map(|mut roots| {
        let mut next = 0;
        roots.iter_mut().for_each(|root| number(root, &mut next));
        roots
    })
}

fn pattern() -> impl Strategy<Value = Pattern> {
    (words(), 0..3).prop_map(|(text, form)| {
        let text: String = text.chars().take(12).collect();
        match form {
            0 => Pattern::exact(&text),
            1 => Pattern::contains(&text),
            _ => Pattern::regex(&regex::escape(&text), "i").unwrap(),
        }
    })
}

fn selector() -> impl Strategy<Value = Selector> {
    let step = prop_oneof![
        any::<u64>().prop_map(|id| Selector::by_id(ElementId(id))),
        (prop::option::of(select(Role::ALL)), prop::option::of(pattern()))
            .prop_map(|(role, name)| Selector::by_role(role, name)),
        pattern().prop_map(Selector::by_text),
        pattern().prop_map(Selector::by_label),
    ];
    step.prop_recursive(4, 12, 2, |inner| {
        let key = select(vec![Key::Name, Key::Value, Key::Id, Key::Level]);
        prop_oneof![
            (inner.clone(), inner.clone()).prop_map(|(a, b)| a.then(b)),
            (inner.clone(), inner.clone()).prop_map(|(a, b)| a.has(b)),
            (inner.clone(), any::<i64>()).prop_map(|(a, index)| a.nth(index)),
            (inner.clone(), key, pattern()).prop_map(|(a, key, pattern)| a.with(key, pattern)),
            (inner, select(State::ALL.to_vec()), any::<bool>())
                .prop_map(|(a, (_, state), wanted)| a.with_state(state, wanted)),
        ]
    })
}

fn token_soup() -> impl Strategy<Value = String> {
    let tokens = [
        "button", "*", "#", "1", "-", "r1:b", "\"a\"", "'", "~", "/", "\\", "\\u{", "[", "]",
        "[has=(", ")]", "(", "[nth=", "!", "checked", "value", "*=", "=", ";", "text", "role",
        "css", ">", ">>", " ", "\n", "é",
    ];
    prop_oneof![vec(select(tokens.to_vec()), 0..8).prop_map(|tokens| tokens.concat()), ".{0,20}"]
}

proptest! {
    #![proptest_config(ProptestConfig {
        rng_seed: RngSeed::Fixed(1),
        failure_persistence: None,
        ..ProptestConfig::default()
    })]

    #[test]
    fn parsing_and_printing_agree(selector in selector()) {
        prop_assert_eq!(parse(&selector.to_string()), selector);
    }

    #[test]
    fn any_text_parses_or_is_refused(sources in vec(token_soup(), 40)) {
        for source in sources {
            match source.parse::<Selector>() {
                Ok(selector) => prop_assert_eq!(parse(&selector.to_string()), selector),
                Err(error) => prop_assert!(error.message().ends_with('^')),
            }
        }
    }

    #[test]
    fn each_line_selects_its_own_element(roots in roots()) {
        let view = view_of(roots);
        for level in [OutlineLevel::Visible, OutlineLevel::All] {
            let outline = outline(&view, &OutlineOptions { level, ..with_bounds() });
            prop_assert!(!outline.text.contains(|c| c != '\n' && text::needs_escape(c)));
            let lines: Vec<_> =
                outline.text.lines().filter(|line| !line.trim_start().starts_with('…')).collect();
            prop_assert_eq!(lines.len(), outline.shown);
            for line in lines {
                let (id, rest) = line.trim_start()[1..].split_once(' ').unwrap();
                let id = id.parse().unwrap();
                prop_assert_eq!(find(&view, line), [id]);
                if view.get(ElementId(id)).unwrap().entry().kind == Kind::Line {
                    prop_assert!(find(&view, rest).contains(&id), "{}", line);
                }
            }
        }
    }

    #[test]
    fn the_best_selector_is_unique_and_has_no_id(roots in roots()) {
        let view = view_of(roots);
        for item in view.items().filter(|item| !item.is_hidden()) {
            let best = best_selector(&view, item.id());
            prop_assert_eq!(find(&view, &best.to_string()), [item.id().0]);
            prop_assert!(best.id().is_none() || !item.has_line(), "{}", best);
        }
    }

    #[test]
    fn has_agrees_with_a_search_from_each_holder(
        roots in roots(),
        inner in select(vec!["button", "* > textbox", "generic >> *", "* [nth=1]", "row [has=(*)]"]),
    ) {
        let view = view_of(roots);
        let mut holders = find(&view, "*");
        holders.retain(|id| !find(&view, &format!("#{id} >> {inner}")).is_empty());
        prop_assert_eq!(find(&view, &format!("* [has=({inner})]")), holders);
    }

    #[test]
    fn a_failure_is_bounded(roots in roots(), selector in selector()) {
        if let Err(error) = selector.find_one(&view_of(roots)) {
            prop_assert!(error.app_text().len() <= 11);
            prop_assert!(error.app_text().iter().all(|line| !line.contains('\n')));
        }
    }

    #[test]
    fn a_view_matches_its_own_template(roots in roots(), other in roots()) {
        let (view, other) = (view_of(roots), view_of(other));
        let text = Template::render(&view, &[]);
        if text.lines().count() > 1 {
            let template: Template = text.parse().unwrap();
            prop_assert_eq!(template.diff(&view, &[]), None);
            let diff = template.diff(&other, &[]);
            prop_assert!(diff.is_none_or(|lines| lines.iter().any(|line| line.starts_with('-'))));
        }
    }

    #[test]
    fn reports_keep_within_their_caps(old in roots(), new in roots(), cap in 1..12_usize) {
        let (old, new) = (view_of(old), view_of(new));
        prop_assert!(changes(&old, &old, None, cap).is_empty());
        let report = changes(&old, &new, None, cap);
        prop_assert!(report.lines.len() <= cap && report.lines.is_empty() == report.is_empty());
        let max_bytes = 150 + 60 * cap;
        let capped = outline(&new, &OutlineOptions { max_nodes: cap, max_bytes, ..with_bounds() });
        prop_assert!(capped.shown <= cap && capped.text.len() <= max_bytes);
    }
}
