use super::*;
use crate::record::overlap::Overlap;

fn call(name: &'static str, args: Value) -> RecordedCall {
    RecordedCall {
        name,
        kind: if name == "restart" { Kind::Lifecycle } else { Kind::Action },
        args: object(args),
        secret_argument: None,
        timeout: None,
        took: Duration::ZERO,
        moment: Some(RecordedState::default()),
        under: Vec::new(),
        succeeded: true,
        was_sent: true,
    }
}

fn record(history: &mut History, calls: impl IntoIterator<Item = RecordedCall>) -> Vec<String> {
    calls.into_iter().for_each(|call| history.record(call, &Logs::default()));
    let show = |line| match line {
        Line::Action(action) => format!("{} {}", action.tool, Value::Object(action.args)),
        Line::Check(args) => Value::Object(args).to_string(),
        Line::Note(note) => note,
    };
    history.lines(&Scrubber::default()).into_iter().map(show).collect()
}

#[test]
fn without_a_tree_keys_are_joined_and_idle_moves_and_failures_are_left_out() {
    let calls = [
        call("move", json!({ "x": 1.0, "y": 2.0 })),
        call("click", json!({ "x": 10.0, "y": 20.0, "scale": 0.5 })),
        RecordedCall {
            succeeded: false,
            was_sent: false,
            ..call("click", json!({ "x": -1, "y": 0 }))
        },
        call("key", json!({ "chord": "a" })),
        call("type", json!({ "text": "bc" })),
        call("key", json!({ "chord": "ctrl+s" })),
        RecordedCall { succeeded: false, ..call("drag", json!({})) },
    ];
    let expected = [
        r#"click {"x":20,"y":40}"#,
        r#"type {"text":"abc"}"#,
        r#"key {"chord":"ctrl+s"}"#,
        "Left out: a drag that failed after it had sent input.",
    ];
    assert_eq!(record(&mut History::default(), calls), expected);
}

#[test]
fn a_restart_begins_anew_unless_a_recording_spans_it() {
    let key = |chord| call("key", json!({ "chord": chord }));
    let steps = || [key("F1"), call("restart", json!({})), key("F2")];
    let mut history = History::default();
    assert_eq!(record(&mut history, steps()), [r#"key {"chord":"F2"}"#]);
    history.mark();
    assert_eq!(
        record(&mut history, steps()),
        [r#"key {"chord":"F1"}"#, "restart {}", r#"key {"chord":"F2"}"#]
    );
}

#[test]
fn a_wait_that_ends_during_an_action_is_expected_after_it() {
    let mut overlap = Overlap::default();
    let before = overlap.lull();
    overlap.begin();
    assert_eq!(overlap.lull(), None);
    let wait =
        RecordedCall { kind: Kind::Wait, ..call("wait_for_log", json!({ "contains": "saved" })) };
    let mut due = overlap.end(wait, false);
    due.extend(overlap.end(call("key", json!({ "chord": "F2" })), true));
    assert_eq!(
        record(&mut History::default(), due),
        [r#"key {"chord":"F2"}"#, r#"{"expect":"log","expected":"saved"}"#]
    );
    assert!(overlap.lull().is_some() && overlap.lull() != before);
}

#[test]
fn the_history_is_bounded_and_says_what_it_lost() {
    let mut history = History::default();
    let clicks = (0..MAX_ENTRIES + 3).map(|x| call("click", json!({ "x": x, "y": 0 })));
    let lines = record(&mut history, clicks);
    assert_eq!(lines.len(), MAX_ENTRIES + 1);
    assert_eq!(
        lines[..2],
        ["Left out: the first 3 steps, which are no longer kept.", r#"click {"x":3,"y":0}"#]
    );

    let copies = (0..50).map(|_| call("clipboard_set", json!({ "text": "x".repeat(400_000) })));
    assert!(record(&mut history, copies).concat().len() <= MAX_BYTES);
}

#[test]
fn what_differs_from_run_to_run_is_not_expected() {
    for (text, steady) in [
        ("Each pays 44.00", Some("Each pays 44.00")),
        ("7", Some("7")),
        ("Saved at 12:03:59", Some("Saved at")),
        ("2031-12-24T18:30:00.120 INFO order placed", Some("INFO order placed")),
        ("loaded 3 rows in 12.5 ms", Some("loaded 3 rows in")),
        ("wrote /tmp/x81k/a.txt", Some("wrote")),
        ("18:30", None),
        ("<at 0x7f3a>", None),
    ] {
        assert_eq!(facts::steady_part(text), steady, "{text}");
    }
}
