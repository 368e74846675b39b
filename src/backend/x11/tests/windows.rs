use x11rb::connection::Connection;
use x11rb::protocol::xproto::{ConnectionExt as _, CreateWindowAux, PropMode, WindowClass};
use x11rb::wrapper::ConnectionExt as _;

use super::*;
use crate::WindowId;
use crate::backend::x11::desktop::Desktop;
use crate::backend::x11::worker::WorkerState;

#[tokio::test]
async fn a_dialog_is_centred_focused_and_hands_the_focus_back() {
    let desk = Desk::private().await;
    let mut app = desk.tk("root.geometry('600x400'); root.title('main Å中')");
    let main = desk.active("main Å中").await;
    assert_eq!((main.bounds, main.pid), (Rect::new(0, 0, 600, 400), Some(app.pid)));

    app.tell("d = tk.Toplevel(width=200, height=100); d.title('ask'); d.transient(root)").await;
    let dialog = desk.active("ask").await;
    assert_eq!((dialog.bounds, dialog.parent), (Rect::new(200, 150, 200, 100), Some(main.id)));

    desk.click(Point::new(5, 5)).await;
    let stack: Vec<_> = desk.surfaces().await.iter().map(|it| (it.id, it.focused)).collect();
    assert_eq!(stack, [(main.id, true), (dialog.id, false)]);

    app.tell("d.geometry('1000x900+700+50')").await;
    desk.surface("a fit", |it| it.bounds == Rect::new(280, 0, 1000, 800)).await;
    desk.display.screen.focus(dialog.id).await.unwrap();
    assert!(desk.display.screen.close(dialog.id).await.unwrap());
    desk.active("main").await;
    let gone = desk.display.screen.focus(dialog.id).await.unwrap_err();
    assert_eq!(gone.code(), ErrorCode::NotFound);
    assert!(!desk.display.screen.round_trip(dialog.id).await.unwrap());
}

#[tokio::test]
async fn a_window_can_be_maximised_restored_and_iconified() {
    let desk = Desk::private().await;
    let mut app = desk.tk("root.geometry('300x200+40+30')");
    let main = desk.active("main").await;
    for state in ["zoomed", "fullscreen"] {
        app.tell(&format!("root.attributes('-{state}', True)")).await;
        desk.surface(state, |it| it.bounds == SIZE.into()).await;
        app.tell(&format!("root.attributes('-{state}', False)")).await;
        desk.surface("the old size", |it| it.bounds == Rect::new(40, 30, 300, 200)).await;
    }
    app.tell("root.iconify()").await;
    desk.until("no window", async || desk.surfaces().await.is_empty().then_some(())).await;
    app.tell("root.deiconify()").await;
    assert_eq!(desk.active("main").await.id, main.id);
}

#[tokio::test]
async fn surfaces_have_kinds_and_helpers_are_left_out() {
    let desk = Desk::private().await;
    let mut app = desk
        .tk("def add(kind, geometry, bare):\n w = tk.Toplevel(); w.overrideredirect(bare)\n \
         w.attributes('-type', kind); w.geometry(geometry); w.update()");
    let main = desk.active("main").await;
    app.tell("add('normal', '1x1+0+0', False); add('normal', '9x9+-99+-99', True)").await;
    app.tell("add('splash', '50x50', False); add('combo', '50x50', True)").await;
    app.tell("add('tooltip', '50x50', True)").await;
    desk.surface("a tooltip", |it| it.kind == SurfaceKind::Tooltip).await;
    let all: Vec<_> =
        desk.surfaces().await.iter().map(|it| (it.kind, it.parent, it.focused)).collect();
    let expected = [
        (SurfaceKind::Window, None, true),
        (SurfaceKind::Splash, None, false),
        (SurfaceKind::Popup, Some(main.id), false),
        (SurfaceKind::Tooltip, Some(main.id), false),
    ];
    assert_eq!(all, expected);
}

#[tokio::test]
async fn malformed_properties_count_as_absent() {
    let desk = Desk::private().await;
    let _app = desk.tk("");
    let main = desk.active("main").await;
    let id = main.id.to_string();
    for (format, value) in [("8s", "x"), ("32c", "4294967295,4294967295,4294967295,4294967295")] {
        for name in ["WM_NORMAL_HINTS", "WM_HINTS", "WM_TRANSIENT_FOR", "_GTK_FRAME_EXTENTS"] {
            desk.output(&["xprop", "-id", &id, "-f", name, format, "-set", name, value]).await;
        }
        assert_eq!(desk.surfaces().await, std::slice::from_ref(&main));
    }
    let name = "_GTK_FRAME_EXTENTS";
    desk.output(&["xprop", "-id", &id, "-f", name, "32c", "-set", name, "1,2,3,4"]).await;
    desk.display
        .placement
        .as_ref()
        .unwrap()
        .place(main.id, Rect::new(10, 10, 100, 100))
        .await
        .unwrap();
    assert_eq!(desk.surfaces().await[0].outer, Rect::new(9, 7, 103, 107));
}

#[tokio::test]
async fn a_window_is_painted_only_once_its_app_has_drawn() {
    let desk = Desk::private().await;
    let script = "import gi, sys; gi.require_version('Gtk', '3.0')\n\
                  from gi.repository import Gtk, Gdk\n\
                  w = Gtk.Window(title='main'); w.show(); Gdk.flush(); w.get_window().resize(300, 300)\n\
                  Gdk.flush(); input(); print('done', flush=True); Gtk.main()";
    let mut app = desk.run(&["/usr/bin/python3", "-c", script]);
    let window = desk.surface("the resized window", |it| it.bounds.width == 300).await;
    assert!(hangs(desk.display.screen.round_trip(window.id)).await);
    assert!(!desk.surfaces().await[0].painted);
    app.tell("").await;
    desk.active("main").await;
}

#[tokio::test]
async fn a_window_of_child_windows_is_painted_once_they_are_drawn() {
    let desk = Desk::private().await;
    let _app = desk.tk("canvas = tk.Canvas(width=99, height=99); canvas.pack()\n\
         canvas.create_rectangle(0, 0, 99, 99, fill='#102030')");
    let frame = desk.display.screen.capture(desk.active("main").await.bounds).await.unwrap();
    assert_eq!(frame.pixel(50, 50), Some([0x10, 0x20, 0x30]));
}

#[tokio::test]
async fn a_window_that_is_all_background_counts_as_painted() {
    let desk = Desk::private().await;
    let mut app = desk.run(&["xev", "-event", "button"]);
    let window = desk.active("Event Tester").await;
    assert_eq!(window.pid, Some(app.pid));
    assert!(!desk.display.screen.round_trip(window.id).await.unwrap());
    desk.send(&[InputEvent::Move(Point::new(100, 120)), InputEvent::Wheel { dx: 0, dy: 1 }]).await;
    while !app.line().await.contains("(100,120)") {}
    assert!(app.line().await.contains("button 5"));
}

#[tokio::test]
async fn windows_are_driven_under_another_manager_and_under_none() {
    for framed in [false, true] {
        let desk = Desk::foreign().await;
        let mut manager = framed.then(|| desk.run(&["openbox", "--startup", "echo ready"]));
        if let Some(manager) = &mut manager {
            while manager.line().await != "ready" {}
        }
        let mut app = desk.tk("tk.Toplevel().title('other'); root.minsize(150, 50)");
        let other = desk.surface("other", |it| it.title == "other" && it.painted).await;
        let main = desk.surface("main", |it| it.title == "main" && it.painted).await;
        assert_eq!(main.pid, Some(app.pid));
        for window in [&other, &main] {
            bounded("focus", desk.display.screen.focus(window.id)).await.unwrap();
            let top = desk.surfaces().await.pop().unwrap();
            assert_eq!((top.id, top.focused), (window.id, true));
        }
        bounded(
            "a move",
            desk.display.placement.as_ref().unwrap().place(main.id, Rect::new(70, 90, 100, 120)),
        )
        .await
        .unwrap();
        assert_eq!(desk.surfaces().await.pop().unwrap().bounds, Rect::new(70, 90, 150, 120));
        app.tell("root.bind('<1>', lambda event: print(event.x, event.y))").await;
        desk.click(Point::new(73, 94)).await;
        assert_eq!(app.line().await, "3 4");

        let _gtk = desk.run(&["zenity", "--info", "--title=gtk"]);
        let gtk = desk.surface("zenity", |it| it.title == "gtk" && it.painted).await;
        assert!(bounded("a pong", desk.display.screen.round_trip(gtk.id)).await.unwrap());
    }
}

#[tokio::test]
async fn a_client_is_found_when_its_frame_was_shown_before_it_was_marked() {
    let desk = Desk::foreign().await;
    let server = desk.foreign.as_ref().unwrap();
    let manager = X11::shared(server.address.clone(), Some(&server.credentials)).await.unwrap();
    let show = |desktop: &mut Desktop| {
        let link = desktop.link();
        let (frame, client) = (link.conn.generate_id()?, link.conn.generate_id()?);
        for (window, parent) in [(frame, link.root), (client, frame)] {
            let (class, aux) = (WindowClass::INPUT_OUTPUT, CreateWindowAux::new());
            link.conn.create_window(0, window, parent, 0, 0, 200, 100, 0, class, 0, &aux)?;
            link.conn.map_window(window)?;
        }
        link.sync()?;
        Ok((frame, client))
    };
    let (frame, client) = manager.desktop.call(show).await.unwrap();
    desk.surface("the frame", |it| it.id == WindowId(frame.into())).await;

    let mark = move |desktop: &mut Desktop| {
        let (link, normal) = (desktop.link(), [1, 0]);
        let state = link.atoms.WM_STATE;
        link.conn.change_property32(PropMode::REPLACE, client, state, state, &normal)?;
        link.sync()
    };
    manager.desktop.call(mark).await.unwrap();
    desk.surface("the client", |it| it.id == WindowId(client.into())).await;
}
