//! The Wayland backend: the scenarios, and what only it has.

use std::path::Path;

use glass::{Backend, ErrorCode, Launch, Result, Sandbox, Session, Size};
use rustix::process::{Pid, Signal, kill_process};

use crate::linux::leftovers::{folder_of, processes_in};
use crate::linux::{PYTHON, board, pad, script, shell};
use crate::support::{APPS, TIMEOUT, active, events, eventually, logged, refused};

inherit_scenarios! {
    backend: Backend::Wayland,
    apps: crate::linux::apps,
    lacks: [SelfMinimising, Touch],
}

fn on_wayland(launch: Launch) -> Result<Session> {
    launch.backend(Backend::Wayland).start().run()
}

/// The session's process whose command line holds `part`.
fn process(folder: &Path, part: &str) -> Pid {
    let found = processes_in(folder).into_iter().find(|(_, command)| command.contains(part));
    Pid::from_raw(found.unwrap().0.parse().unwrap()).unwrap()
}

#[test]
fn a_menu_that_overhangs_is_shown_and_clicked() -> Result<()> {
    let app = on_wayland(script("overhang.py"))?;
    logged(&app, "display GdkWaylandDisplay");
    app.locator(r#"button "A""#).click().run()?;
    let item = app.locator(r#""Item 5""#);
    item.hover().run()?;
    let centre = item.element().run()?.bounds.unwrap().center();
    assert!(centre.y > 60 && app.screenshot().run()?.size().height > centre.y as u32);
    app.click(centre.x, centre.y).run()?;
    logged(&app, "chose Item 5");
    Ok(())
}

#[test]
fn a_gtk_3_popover_is_clicked_where_it_is() -> Result<()> {
    let app = on_wayland(script("overhang.py"))?;
    app.resize_window(400, 400).run()?;
    app.locator(r#"button "B""#).click().run()?;
    app.locator(r#"button "Option 4""#).click().run()?;
    logged(&app, "chose Option 4");
    Ok(())
}

#[test]
fn a_window_keeps_its_size_when_the_focus_moves() -> Result<()> {
    let app = on_wayland(script("overhang.py"))?;
    let main = active(&app, "Overhang");
    app.key("ctrl+g").run()?;
    eventually("it has grown", || app.geometry().run().unwrap().size() == Size::new(300, 90));
    app.key("ctrl+n").run()?;
    let other = active(&app, "Other");
    let size_on_return = || -> Result<Size> {
        app.select_window(other.id).run()?;
        app.select_window(main.id).run()?;
        app.wait_stable().run()?;
        Ok(app.geometry().run()?.size())
    };
    assert_eq!(size_on_return()?, Size::new(300, 90));
    app.resize_window(420, 200).run()?;
    assert_eq!(size_on_return()?, Size::new(420, 200));
    Ok(())
}

#[test]
fn coordinates_stay_pixels_at_a_scale() -> Result<()> {
    for backend in [Backend::Wayland, Backend::X11] {
        let app = script("overhang.py").backend(backend).scale(2.0).start().run()?;
        assert_eq!(app.screenshot().run()?.size(), Size::new(400, 120));
        app.click(30, 41).run()?;
        assert_eq!(logged(&app, "press at"), "press at 15,20.5");
        app.locator(r#"button "A""#).click().run()?;
        app.locator(r#""Item 3""#).click().run()?;
        logged(&app, "chose Item 3");
        refused(board().backend(backend).scale(0.5).start().run(), ErrorCode::InvalidInput);
    }
    Ok(())
}

#[test]
fn no_cursor_is_in_the_picture() -> Result<()> {
    for launch in [script("overhang.py"), board()] {
        let app = on_wayland(launch)?;
        app.wait_stable().run()?;
        app.baseline_save("bare").run()?;
        app.move_to(20, 20).run()?;
        app.wait_stable().run()?;
        assert_eq!(app.diff("bare").run()?.changed_pixels, 0);
    }
    Ok(())
}

#[test]
fn a_shell_runs_in_xterm_on_xwayland() -> Result<()> {
    let folder = tempfile::tempdir().unwrap();
    let app = on_wayland(Launch::new("xterm").args(["-e", "sh"]).cwd(folder.path()))?;
    let text: String = ('一'..).step_by(7).take(250).chain("Ærø".chars()).collect();
    app.type_text(format!("echo {text} > answer\n")).run()?;
    eventually("the shell has answered", || {
        std::fs::read_to_string(folder.path().join("answer")).is_ok_and(|it| it.trim() == text)
    });
    Ok(())
}

#[test]
fn any_text_reaches_chromium() -> Result<()> {
    let page = "data:text/html,<title>Page</title><input autofocus onchange=console.log(value)>";
    let offline = ["--disable-background-networking", "--host-resolver-rules=MAP * ~NOTFOUND"];
    let launch = Launch::new("chromium")
        .args(offline)
        .args(["--no-sandbox", "--no-first-run", "--disable-gpu", "--enable-logging=stderr"])
        .args(["--ozone-platform=wayland", &format!("--app={page}")]);
    let app = on_wayland(launch)?;
    app.locator("document >> textbox").click().timeout(TIMEOUT).run()?;
    app.locator("document >> textbox").expect().focused().timeout(TIMEOUT).run()?;
    let text: String = "É<🙂a𝄞€".chars().chain(('一'..).take(120)).chain(['🙂']).collect();
    app.type_text(format!("{text}\n")).run()?;
    logged(&app, &format!("\"{text}\""));
    Ok(())
}

#[test]
fn the_clipboard_passes_between_wayland_and_x11_apps() -> Result<()> {
    let both = format!("{PYTHON} -B pad.py & GDK_BACKEND=x11 {PYTHON} -B pad.py");
    let app = on_wayland(shell(&both))?;
    eventually("both show", || app.list_windows().run().unwrap().len() == 2);
    let mut windows = app.list_windows().run()?;
    for word in ["første", "二番目"] {
        app.select_window(windows[0].id).run()?;
        app.key(format!("{word}{{ctrl+a}}{{ctrl+x}}")).run()?;
        assert_eq!(app.clipboard_get().run()?.as_deref(), Some(word));
        app.select_window(windows[1].id).run()?;
        assert_eq!(app.clipboard_get().run()?.as_deref(), Some(word));
        windows.reverse();
    }
    Ok(())
}

#[test]
fn a_large_text_is_copied_from_an_x11_app() -> Result<()> {
    let app = on_wayland(pad().env("GDK_BACKEND", "x11"))?;
    app.key("ctrl+k").run()?;
    assert!(app.clipboard_get().run()? == Some("å123".repeat(1_000_000)));
    Ok(())
}

#[test]
fn a_sandboxed_app_sees_its_own_socket_and_none_of_the_compositors() -> Result<()> {
    let list = r#"echo "sockets $(find "$XDG_RUNTIME_DIR/.." -type s -printf '%f ')$SWAYSOCK.""#;
    for (sandbox, hidden) in [(Sandbox::Default, true), (Sandbox::Off, false)] {
        let app = on_wayland(shell(&format!("{list}; exec $BOARD")).sandbox(sandbox))?;
        let line = logged(&app, "sockets ");
        assert!(line.contains("wayland-0") && line.ends_with(" ."), "{line}");
        assert_eq!(line.contains("ipc") || line.contains("wayland-1"), !hidden, "{line}");
    }
    Ok(())
}

#[test]
fn a_suspended_or_dead_compositor_is_named_and_replaced() -> Result<()> {
    let app = on_wayland(board())?;
    let folder = folder_of(&app);
    let sway = process(&folder, "compositor/config");
    kill_process(sway, Signal::STOP).unwrap();
    let error = refused(app.screenshot().run(), ErrorCode::BackendFailed);
    assert!(error.message().contains("suspended"), "{error}");
    kill_process(sway, Signal::CONT).unwrap();
    assert_eq!(events(&app, || app.key("a").run()), ["key a"]);

    kill_process(sway, Signal::KILL).unwrap();
    let error = refused(app.click(1, 1).run(), ErrorCode::BackendFailed);
    assert!(error.message().contains("restart"), "{error}");
    app.restart().run()?;
    // The old app may have failed for want of its display.
    let _ = app.verify().run();
    assert_eq!(events(&app, || app.key("b").run()), ["key b"]);
    assert_eq!(processes_in(&folder), []);
    Ok(())
}

/// On a busy machine sway can read a window's first picture before the news of the window.
#[test]
fn an_x11_window_that_is_drawn_while_the_compositor_lags_is_shown() -> Result<()> {
    let folder = tempfile::tempdir().unwrap();
    let app = on_wayland(Launch::new(PYTHON).arg(format!("{APPS}/notice.py")).cwd(folder.path()))?;
    app.wait_stable().run()?;
    let sway = process(&folder_of(&app), "compositor/config");
    kill_process(sway, Signal::STOP).unwrap();
    std::fs::write(folder.path().join("show"), "").unwrap();
    logged(&app, "shown");
    kill_process(sway, Signal::CONT).unwrap();
    eventually("the notice is in the picture", || {
        app.screenshot().run().unwrap().pixel(50, 50) == Some([255, 0, 255])
    });
    Ok(())
}

#[test]
fn the_display_outlives_its_xwayland() -> Result<()> {
    let app = on_wayland(board())?;
    kill_process(process(&folder_of(&app), "-rootless"), Signal::KILL).unwrap();
    eventually("the app has gone", || app.screenshot().run().is_err());
    app.restart().run()?;
    // The old app may have failed for want of its display.
    let _ = app.verify().run();
    assert_eq!(events(&app, || app.key("a").run()), ["key a"]);
    Ok(())
}
