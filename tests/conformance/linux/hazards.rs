//! Random actions on random forms that are built to mislead: each result agrees with the app's log.
//!
//! An app gets a list of controls. Each has a `kind`, a `name` and a `box`, and may:
//!
//! - lie in a pane that clips it (`is_clipped`);
//! - bring up a Delete button over its middle while the pointer is on it (`reveals`);
//! - keep the app busy for `slow_ms` at each change, and then cover a box with a `toast`;
//! - pass the focus on once it holds three characters (`steals`).
//!
//! A `chat` box sends on Return. The app logs `name: what` for whatever happens, and `mark` for F9.
//! `HAZARD_ACTIONS` and `HAZARD_SEED` make a soak of it.

use std::collections::HashMap;

use fastrand::Rng;
use glass::{Launch, Session};
use serde_json::{Value, json};

use super::script;
use crate::support::{APPS, TIMEOUT};

const ACTIONS_PER_FORM: u64 = 100;

fn setting(name: &str, default: u64) -> u64 {
    std::env::var(name).map_or(default, |value| value.parse().unwrap())
}

fn random_form(random: &mut Rng) -> Vec<Value> {
    let place = |slot: u32| [10 + slot % 2 * 210, 10 + slot / 2 * 52, 190, 36];
    let control = |index: u32| {
        let kind = random.choice(["button", "button", "check", "field", "chat"]).unwrap();
        let [x, y, width, height] = place(random.u32(..8));
        json!({
            "kind": kind,
            "name": format!("{kind} {index}"),
            "box": place(if index < 8 { index } else { index - 8 }),
            "is_clipped": index >= 8,
            "reveals": index < 8 && kind != "check" && random.u8(..3) == 0,
            "slow_ms": random.choice([0, 0, 0, 15, 60]),
            "toast": random.bool().then_some([x - 4, y - 4, width + 8, height + 8]),
            "steals": kind == "field" && random.u8(..3) == 0,
        })
    };
    (0..18).map(control).collect()
}

/// What the app has logged since `cursor`, once it has handled all input.
fn events_since(app: &Session, cursor: u64) -> Vec<String> {
    app.key("F9").run().unwrap();
    app.wait_for_log("mark").cursor(cursor).timeout(TIMEOUT).run().unwrap();
    let lines = app.logs().cursor(cursor).run().unwrap().lines.into_iter();
    let is_own =
        |line: &glass::LogLine| line.stream == glass::Stream::Stdout && line.text != "mark";
    lines.filter(is_own).map(|line| line.text).collect()
}

/// Does one action, and holds its result against the log. `values` are what the app last logged.
fn act(app: &Session, control: &Value, random: &mut Rng, values: &mut HashMap<String, String>) {
    let (name, cursor) = (control["name"].as_str().unwrap(), app.logs().run().unwrap().cursor);
    let on = |role: &str| app.locator(format!("{role} {name:?}"));
    let texts = ["", "ok", "two words", "a longer text"];
    let (result, wanted, unchanged) = match control["kind"].as_str().unwrap() {
        "button" => {
            values.remove(name);
            (on("button").click().timeout(TIMEOUT).run(), "clicked".to_owned(), "")
        }
        "check" if random.bool() => {
            (on("checkbox").check().timeout(TIMEOUT).run(), "true".into(), "false")
        }
        "check" => (on("checkbox").uncheck().timeout(TIMEOUT).run(), "false".into(), "false"),
        kind => {
            let text = if kind == "chat" && random.bool() {
                "a\nb"
            } else {
                random.choice(texts).unwrap()
            };
            (on("textbox").fill(text).timeout(TIMEOUT).run(), json!(text).to_string(), r#""""#)
        }
    };
    let (events, prefix) = (events_since(app, cursor), format!("{name}: "));
    let story = format!("{wanted} for {control}: {:?}, and {events:?}", result.as_ref().map(drop));
    let own: Option<Vec<_>> = events.iter().map(|line| line.strip_prefix(&prefix)).collect();
    let own = own.unwrap_or_else(|| panic!("something else got input. {story}"));
    let old = values.get(name).map_or(unchanged, String::as_str).to_owned();
    let now = own.last().map_or(old.clone(), |value| (*value).to_owned());
    assert!(wanted != "clicked" || own.len() <= 1, "one click came twice. {story}");
    match result {
        Ok(_) => assert_eq!(now, wanted, "a false success. {story}"),
        Err(_) => {
            assert_eq!(control["steals"], true, "nothing kept it from working. {story}");
            assert_eq!(now, old, "a failure has left another value. {story}");
        }
    }
    values.insert(name.to_owned(), now);
}

fn try_forms(start: impl Fn(&Value) -> Session) {
    let (mut left, mut seed) = (setting("HAZARD_ACTIONS", 30), setting("HAZARD_SEED", 1));
    while left > 0 {
        println!("The seed is {seed}.");
        let mut random = Rng::with_seed(seed);
        let form = random_form(&mut random);
        let (app, mut values, mut index) = (start(&json!(form)), HashMap::new(), 0);
        for _ in 0..left.min(ACTIONS_PER_FORM) {
            // The same control again tries a double click.
            index = if random.u8(..4) == 0 { index } else { random.usize(..form.len()) };
            act(&app, &form[index], &mut random, &mut values);
        }
        (left, seed) = (left.saturating_sub(ACTIONS_PER_FORM), seed + 1);
    }
}

#[test]
fn in_gtk() {
    try_forms(|form| script("hazards_gtk.py").arg(form.to_string()).start().run().unwrap());
}

#[test]
fn in_qt() {
    try_forms(|form| script("hazards_qt.py").arg(form.to_string()).start().run().unwrap());
}

#[test]
fn a_button_that_moves_from_under_a_toast_is_noticed() {
    let button = |name: &str, y: u32, toast: Value| {
        json!({
            "kind": "button", "name": name, "box": [10, y, 190, 36], "is_clipped": false,
            "reveals": true, "slow_ms": 0, "toast": toast, "steals": false,
        })
    };
    let form = json!([button("Up", 10, Value::Null), button("Down", 62, json!([6, 58, 198, 44]))]);
    let app = script("hazards_qt.py").arg(form.to_string()).start().run().unwrap();
    for name in ["Down", "Up"] {
        app.locator(format!("button {name:?}")).click().timeout(TIMEOUT).run().unwrap();
    }
    assert_eq!(events_since(&app, 0), ["Down: clicked", "Up: clicked"]);
}

#[test]
fn in_a_page() {
    try_forms(|form| {
        let launch = Launch::browser(format!("{APPS}/hazards.html")).timeout(TIMEOUT * 2);
        let app = launch.start().run().unwrap();
        app.call("web", json!({"op": "evaluate", "value": format!("build({form})")}))
            .run()
            .unwrap();
        app
    });
}
