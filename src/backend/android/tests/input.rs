//! Keys, text and gestures as commands.

use std::time::Duration;

use proptest::prelude::*;

use crate::backend::android::gestures::Gesture;
use crate::backend::android::keys::{self, TypingStep};
use crate::input::{self, gesture};
use crate::{Button, ErrorCode, Point};

fn plan(chords: &str, api: u32) -> Result<Vec<String>, ErrorCode> {
    let steps = keys::plan(&input::keys::parse(chords).unwrap(), api).map_err(|it| it.code())?;
    let describe = |step| match step {
        TypingStep::Run(command) => command,
        TypingStep::Paste(text) => format!("paste {text}"),
    };
    Ok(steps.into_iter().map(describe).collect())
}

#[test]
fn keys_have_androids_codes() {
    let keys = "{Back}{Escape}{Home}{AppSwitch}{F2}{ctrl+v}";
    let wanted = [4, 4, 3, 187, 132, 279].map(|code| format!("input keyevent {code}"));
    assert_eq!(plan(keys, 24).unwrap(), wanted);
    assert_eq!(
        plan("a b{Tab}Åsa", 24).unwrap(),
        ["input text 'a b'", "input keyevent 61", "paste Åsa"]
    );
    assert_eq!(plan("Print", 35), Err(ErrorCode::Unsupported));
}

#[test]
fn a_chord_is_refused_where_its_modifier_would_be_dropped() {
    assert_eq!(plan("ctrl+shift+z", 33).unwrap(), ["input keycombination 113 59 54"]);
    assert_eq!(plan("shift+Home", 33).unwrap(), ["input keycombination 59 122"]);
    assert_eq!(plan("text{ctrl+a}", 32), Err(ErrorCode::Unsupported));
}

#[test]
fn an_old_device_deletes_on_both_sides_of_the_caret() {
    assert_eq!(keys::clear(Some(2), 30), [TypingStep::Run("input keyevent 67 112 67 112".into())]);
    assert_eq!(keys::clear(Some(0), 30), []);
}

#[test]
fn each_use_of_the_mouse_is_a_gesture_or_is_refused() {
    let (at, to) = (Point::new(1, 2), Point::new(30, 40));
    let of = |steps: Vec<_>| Gesture::of(&steps).ok();
    assert_eq!(of(gesture::click(at, Button::Left, 2)), Some(Gesture::Taps(at, 2)));
    assert_eq!(of(gesture::click(at, Button::Right, 1)), Some(Gesture::LongPress(at)));
    assert_eq!(of(gesture::scroll(at, -1, 3)), Some(Gesture::Scroll { at, dx: -1, dy: 3 }));
    let drag = of(gesture::drag(at, &[to], Button::Left, Duration::from_millis(120)));
    let Some(Gesture::Swipe(swipe)) = drag else { panic!("{drag:?}") };
    assert_eq!(swipe.command(), "input swipe 1 2 30 40 156");
    assert_eq!(of(gesture::hover(at)), None);
    assert_eq!(of(gesture::click(at, Button::Middle, 1)), None);
}

proptest! {
    #[test]
    fn text_survives_the_shell_and_input(text in "([ -~]|%s|%|'|\\$\\(x\\)){0,90}") {
        let mut typed = String::new();
        for step in keys::of_text(&text) {
            let TypingStep::Run(command) = step else { panic!("{step:?}") };
            let [_input, _text, piece] = &shlex::split(&command).unwrap()[..] else { panic!("{command}") };
            typed += &piece.replace("%s", " ");
        }
        prop_assert_eq!(typed, text);
    }
}
