//! How verbs are parsed, and how exported tests spell them.

use serde_json::{Value, json};

use super::act::ElementOperation;
use super::web::{Navigate, WebOperation};
use super::windows::ArrangeWindow;
use super::{Click, Drag, Listed, Move, Scroll, deserialize};
use crate::record::{Command, Recording, spell};
use crate::{Language, Observe, Tool};

/// The recording of a call, with the target that the history would give it.
fn recording<O: Listed>(arguments: Value) -> Recording {
    let op: O = deserialize(arguments.as_object().unwrap().clone()).unwrap();
    let mut recording = op.recording();
    let target = op.target().map(|target| target.parse().unwrap());
    recording.command = recording.command.map(|command| command.on(target));
    recording
}

fn command<O: Listed>(arguments: Value) -> Command {
    recording::<O>(arguments).command.unwrap()
}

#[test]
fn each_language_derives_its_line_from_the_one_description() {
    let commands = [
        command::<ElementOperation>(json!({"target": "row", "op": "drag_to", "value": "list"})),
        command::<ElementOperation>(json!({"target": "list", "op": "select", "value": "Tea"})),
        command::<ElementOperation>(json!({"target": "row", "op": "scroll_into_view"})),
        command::<ElementOperation>(json!({"op": "menu", "value": "File > Quit"})),
        command::<Click>(
            json!({"x": 10, "y": 20, "scale": 0.5, "button": "right", "modifiers": ["ctrl"]}),
        ),
        command::<Drag>(json!({"x1": 1, "y1": 2, "x2": 3, "y2": 4, "duration_ms": 500})),
        command::<Scroll>(json!({"x": 1, "y": 2, "dy": -3})),
        command::<ArrangeWindow>(json!({"op": "resize", "width": 30, "height": 20})),
        command::<ArrangeWindow>(json!({"op": "move", "x": 5})),
        command::<Navigate>(json!({"go": "back"})),
        command::<Navigate>(json!({"url": "a.test"})),
        command::<WebOperation>(json!({"op": "evaluate", "value": "f()"})),
        command::<WebOperation>(json!({"op": "accept"})),
        command::<WebOperation>(json!({"op": "accept", "value": "Ada"})),
        command::<WebOperation>(json!({"op": "upload", "target": "button", "files": ["a"]})),
    ];
    let languages =
        [Language::Pytest, Language::Typescript, Language::Rust, Language::Flow, Language::Curl];
    let lines = |command| languages.map(|language| spell(language, command) + "\n").concat();
    let all = Vec::from_iter(commands.iter().map(lines)).join("\n");
    assert!(all == include_str!("samples/exported-lines.txt"), "the lines are now:\n{all}");
}

#[test]
fn pointer_actions_on_elements_become_those_of_locators() {
    let on_elements = |recording: Recording| {
        let command = recording.on_elements?(recording.command?, "list".parse().ok())?;
        Some(spell(Language::Flow, &command.on("row".parse().ok())))
    };
    let drag = |button| json!({"x1": 1, "y1": 2, "x2": 3, "y2": 4, "button": button});
    for (recording, expected) in [
        (
            recording::<Click>(json!({"x": 1, "y": 2, "count": 2})),
            Some("- click: {target: row, count: 2}"),
        ),
        (recording::<Move>(json!({"x": 1, "y": 2})), Some("- hover: row")),
        (recording::<Move>(json!({"x": 1, "y": 2, "modifiers": ["alt"]})), None),
        (recording::<Drag>(drag("left")), Some("- drag_to: {target: row, value: list}")),
        (recording::<Drag>(drag("right")), None),
    ] {
        assert_eq!(on_elements(recording).as_deref(), expected);
    }
}

#[test]
fn a_verb_refuses_what_it_lacks_or_does_not_take() {
    for (tool, arguments, message) in [
        (
            "act",
            json!({"op": "drag_to", "id": 1}),
            "drag_to needs a value: the selector of the element to drop on",
        ),
        ("act", json!({"op": "menu"}), "menu needs a value: a path such as File > Save As"),
        ("act", json!({"op": "hover", "id": 1, "value": "a"}), "hover takes no value"),
        ("act", json!({"op": "hover", "id": 1, "offset": 1}), "offset is for op read"),
        ("act", json!({"op": "hover", "id": 1, "target": "row"}), "give target or id, not both"),
        (
            "act",
            json!({"op": "highlight", "id": 1, "value": 0}),
            "a highlight lasts 1 to 60,000 ms",
        ),
        ("web", json!({"op": "evaluate", "path": "a"}), "evaluate needs value"),
        ("web", json!({"op": "upload"}), "upload needs files"),
        ("web", json!({"op": "page", "offset": 1}), "page takes no offset"),
        ("web", json!({"op": "viewport", "value": " "}), "\"\" is no valid setting"),
        ("web", json!({"op": "locale", "value": "de DE"}), "\"de DE\" is no valid setting"),
        ("inspect", json!({"op": "stack", "skip": [], "step": 1}), "stack takes no step"),
        ("inspect", json!({"op": "ocr", "skip": ["tiny_target"]}), "ocr takes no skip"),
    ] {
        let call = Tool::named(tool).unwrap().parse(arguments, Observe::None);
        assert_eq!(call.and_then(|call| call.validate()).unwrap_err().message(), message);
    }
}
