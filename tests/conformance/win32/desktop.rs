//! Keys, Windows's own controls, and a desktop that is shared with others.

use std::ffi::OsString;
use std::time::Duration;

use glass::{Delivered, ErrorCode, Observe, Rect, Result, Session};
use windows::Win32::System::StationsAndDesktops::*;
use windows::Win32::System::Threading::GetCurrentThreadId;
use windows::Win32::UI::Input::KeyboardAndMouse::*;
use windows::Win32::UI::WindowsAndMessaging::{FindWindowW, SetForegroundWindow};
use windows::core::w;

use super::{Stranger, board, pad};
use crate::support::{TIMEOUT, active, events, eventually, log, logged, refused};

/// Presses or releases a key as a person would, behind glass's back.
fn finger(key: VIRTUAL_KEY, down: bool) {
    let flags = if down { KEYBD_EVENT_FLAGS(0) } else { KEYEVENTF_KEYUP };
    // SAFETY: it takes plain numbers.
    unsafe { keybd_event(key.0 as u8, 0, flags, 0) };
}

#[test]
fn the_keypad_and_a_sideways_wheel_arrive_and_system_chords_do_not() -> Result<()> {
    let app = board().start().run()?;
    for (chord, seen) in [("KP_Left", "key KP_Left"), ("KP_Enter", "key KP_Enter")] {
        assert_eq!(events(&app, || app.key(chord).run()), [seen]);
    }
    // Wine gets the position of a sideways turn wrong.
    let turns = events(&app, || app.scroll((7, 8), 2, 0).run());
    assert_eq!(Vec::from_iter(turns.iter().map(|line| &line[..7])), ["press 7"; 2]);
    let sent = events(&app, || {
        for chord in ["super+r", "alt+Tab", "ctrl+Escape", "ctrl+東"] {
            refused(app.key(chord).run(), ErrorCode::Unsupported);
        }
        Ok(())
    });
    assert_eq!(sent, [""; 0]);
    Ok(())
}

#[test]
fn a_slow_app_is_stable_only_once_it_has_handled_its_input() -> Result<()> {
    let app = board().arg("--slow").start().run()?;
    app.type_text("a".repeat(40)).run()?;
    assert!(app.wait_stable().quiet(Duration::from_millis(50)).timeout(TIMEOUT).run()?.settled);
    assert_eq!(log(&app).matches("key a").count(), 40);
    Ok(())
}

#[test]
fn what_a_person_holds_or_has_locked_never_changes_the_input() -> Result<()> {
    let app = pad().start().run()?;
    finger(VK_LCONTROL, true);
    let (typed, clicked) = (app.type_text("q").run(), app.click(60, 200).run());
    finger(VK_LCONTROL, false);
    for result in [typed, clicked] {
        assert!(refused(result, ErrorCode::Denied).message().contains("Ctrl is being held"));
    }

    let toggle_caps_lock = || [true, false].map(|down| finger(VK_CAPITAL, down));
    toggle_caps_lock();
    let typed = app.key("old{ctrl+a}aB{ctrl+d}").run();
    toggle_caps_lock();
    typed?;
    assert_eq!(logged(&app, "text "), r#"text "aB""#);
    Ok(())
}

#[test]
fn pixels_and_clicks_count_from_the_visible_frame() -> Result<()> {
    let app = pad().start().run()?;
    assert_eq!(app.move_window(30, 20).run()?.window.map(Rect::origin), Some((30, 20).into()));
    assert_eq!(app.resize_window(500, 400).run()?.window, Some(Rect::new(30, 20, 500, 400)));
    app.key("ctrl+g").observe(Observe::Settle).run()?;
    let line = logged(&app, "control at ");
    let (left, _) = line["control at ".len()..].split_once(',').unwrap();
    let (shot, left) = (app.screenshot().run()?, left.parse::<u32>().unwrap());
    assert_eq!(shot.size(), glass::Size::new(500, 400));
    assert_eq!(shot.pixel(left, 200), Some([255; 3]));
    assert_ne!(shot.pixel(left - 1, 200), Some([255; 3]));
    app.click(123, 234).count(2).run()?;
    assert_eq!(logged(&app, "double click"), "double click at 123,234");
    Ok(())
}

#[test]
fn a_menu_is_part_of_its_window_and_a_message_box_takes_over() -> Result<()> {
    let app = pad().start().run()?;
    let main = active(&app, "Pad");
    let right = main.bounds.width as i32 - 20;
    app.move_to(right, 200).run()?;
    app.key("ctrl+p").run()?;
    eventually("the menu overhangs", || {
        app.screenshot().run().unwrap().width() > main.bounds.width
    });
    assert_eq!(app.list_windows().run()?.len(), 1);
    app.click(right + 40, 212).run()?;
    logged(&app, "chose Apple");
    app.key("{alt+f}p").run()?;
    logged(&app, "chose Pear");

    app.key("ctrl+q").run()?;
    let question = active(&app, "Question");
    app.select_window(main.id).run()?;
    let error = refused(app.type_text("lost").run(), ErrorCode::InvalidInput);
    assert!(error.message().contains("modal dialog"), "{error}");
    app.select_window(question.id).run()?;
    app.key("{Escape}back{ctrl+d}").run()?;
    logged(&app, "answer no");
    assert_eq!(logged(&app, "text "), r#"text "back""#);
    Ok(())
}

#[test]
fn a_window_that_another_covers_is_raised_first() -> Result<()> {
    let app = board().start().run()?;
    app.key("F1").observe(Observe::Settle).run()?;
    let stranger = Stranger::board(&["--title", "Stranger"]);
    assert_eq!(app.list_windows().run()?.len(), 1);
    assert_eq!(app.screenshot().run()?.pixel(15, 15), Some([255, 0, 0]));
    assert_eq!(events(&app, || app.click(5, 5).run())[0], "press 1 at 5,5");
    assert_eq!(stranger.output(), "");
    Ok(())
}

#[test]
fn a_window_that_stays_on_top_is_neither_clicked_nor_shown() -> Result<()> {
    let app = board().start().run()?;
    app.key("F1").observe(Observe::Settle).run()?;
    let stranger = Stranger::board(&["--title", "Stranger", "--on-top"]);
    let error = refused(app.click(5, 5).run(), ErrorCode::InvalidInput);
    assert!(error.to_string().contains("Stranger"), "{error}");
    // Graphics Capture sees under it, and BitBlt does not.
    match app.screenshot().run() {
        Ok(shot) => assert_eq!(shot.pixel(15, 15), Some([255, 0, 0])),
        Err(error) => assert_eq!(error.app_text(), [r#"covered by "Stranger" (Board)"#]),
    }
    assert_eq!(events(&app, || app.key("a").run()), ["key a"]);
    assert_eq!(stranger.output(), "");
    Ok(())
}

#[test]
fn typing_stops_when_another_program_takes_the_keyboard() -> Result<()> {
    let stranger = Stranger::board(&["--title", "Stranger"]);
    let app = board().inherit_env(with_variable("GLASS_TYPE_DWELL_MS", "400")).start().run()?;
    let typed = std::thread::scope(|scope| {
        let typing = scope.spawn(|| app.type_text("a".repeat(100)).timeout(TIMEOUT * 2).run());
        logged(&app, "key a");
        // SAFETY: the name is a constant, and any handle will do.
        let _ = unsafe { SetForegroundWindow(FindWindowW(None, w!("Stranger")).unwrap()) };
        typing.join().unwrap()
    });
    let error = refused(typed, ErrorCode::Denied);
    assert_eq!(error.app_text(), [r#"window "Stranger""#]);
    assert_eq!(error.delivered(), Some(Delivered::Partial));
    assert_eq!(stranger.output(), "");
    Ok(())
}

fn with_variable(name: &str, value: &str) -> impl Iterator<Item = (OsString, OsString)> {
    std::env::vars_os().chain([(name.into(), value.into())])
}

#[test]
fn sessions_take_turns_with_the_keyboard() -> Result<()> {
    // The first still has keys in its queue when the last of them has been sent.
    let apps = [board().arg("--slow").start().run()?, board().start().run()?];
    let type_often = |app: &Session, letter: &str| {
        (0..3).try_for_each(|_| app.type_text(letter.repeat(20)).run().map(drop))
    };
    std::thread::scope(|scope| {
        let other = scope.spawn(|| type_often(&apps[1], "b"));
        type_often(&apps[0], "a").and(other.join().unwrap())
    })?;
    for (app, line) in apps.iter().zip(["key a", "key b"]) {
        app.wait_stable().run()?;
        let lines = app.logs().run()?.lines.into_iter().map(|line| line.text);
        assert_eq!(lines.collect::<Vec<_>>(), [line; 60]);
    }
    Ok(())
}

#[test]
fn a_desktop_that_is_not_shown_is_an_error() -> Result<()> {
    let app = board().start().run()?;
    // As the lock screen and a security prompt do, this gives the input to another desktop.
    // SAFETY: the handles are open until after the switch back.
    let results = unsafe {
        let (flags, all_rights) = (DESKTOP_CONTROL_FLAGS(0), 0x1ff);
        let other = CreateDesktopW(w!("glass-test"), None, None, flags, all_rights, None).unwrap();
        SwitchDesktop(other).unwrap();
        let results = [app.key("a").run().map(drop), app.screenshot().run().map(drop)];
        SwitchDesktop(GetThreadDesktop(GetCurrentThreadId()).unwrap()).unwrap();
        CloseDesktop(other).unwrap();
        results
    };
    for result in results {
        assert!(refused(result, ErrorCode::Denied).message().contains("locked"));
    }
    assert_eq!(events(&app, || app.key("b").run()), ["key b"]);
    assert!(!log(&app).contains("key a"));
    Ok(())
}

#[test]
fn the_clipboard_refuses_a_nul_and_keeps_what_it_held() -> Result<()> {
    let app = board().start().run()?;
    app.clipboard_set("kept").run()?;
    refused(app.clipboard_set("a\0b").run(), ErrorCode::InvalidInput);
    assert_eq!(app.clipboard_get().run()?.as_deref(), Some("kept"));
    Ok(())
}
