use std::os::linux::net::SocketAddrExt;
use std::os::unix::net::{SocketAddr, UnixStream};
use std::sync::Arc;

use x11rb::connection::Connection;
use x11rb::protocol::xproto::{ConnectionExt as _, CreateGCAux, Rectangle};

use super::*;
use crate::backend::x11::address::socket_path;
use crate::backend::x11::capture::read_through_socket;
use crate::backend::x11::desktop::Desktop;
use crate::backend::x11::link::{Link, Outcome};
use crate::backend::x11::worker::WorkerState;

#[tokio::test]
async fn captures_are_never_stale_and_never_change() {
    let desk = Desk::private().await;
    let mut app = desk.tk("root.geometry('400x300')");
    let window = desk.active("main").await;
    let mut frames = Vec::new();
    for red in 0..8 {
        // Asking for the pointer makes a round trip, so the server has drawn.
        app.tell(&format!("root['bg'] = '#{red:02x}2030'; root.update(); root.winfo_pointerx()"))
            .await;
        let frame = desk.display.screen.capture(window.bounds).await.unwrap();
        assert_eq!(desk.display.screen.capture(window.bounds).await.unwrap(), frame);
        frames.push(frame);
    }
    for (red, frame) in (0..).zip(frames) {
        assert_eq!(frame.pixel(399, 299), Some([red, 0x20, 0x30]));
    }
}

#[tokio::test]
async fn a_frame_of_which_some_rows_were_read_again_is_the_whole_picture() {
    fn scribble(link: &Link, random: &mut fastrand::Rng) -> Outcome {
        let pen = link.conn.generate_id()?;
        link.conn.create_gc(
            pen,
            link.root,
            &CreateGCAux::new().foreground(random.u32(..1 << 24)),
        )?;
        let (x, y) = (random.i16(0..500), random.i16(0..400));
        link.conn.poly_fill_rectangle(
            link.root,
            pen,
            &[Rectangle { x, y, width: 40, height: 9 }],
        )?;
        Ok(())
    }

    let desk = Desk::foreign().await;
    let x11 = X11::shared(desk.foreign.as_ref().unwrap().address.clone(), None).await.unwrap();
    let compare = |desktop: &mut Desktop| {
        let (mut random, mut held) = (fastrand::Rng::with_seed(1), Vec::new());
        for _ in 0..200 {
            let area = Rect::new(30, if random.u8(..8) == 0 { 60 } else { 20 }, 400, 300);
            scribble(&desktop.link, &mut random)?;
            desktop.link.sync()?;
            desktop.pump()?;
            // The news of this one is still to come when the capture begins.
            if random.bool() {
                scribble(&desktop.link, &mut random)?;
            }
            let (frame, truth) =
                (desktop.capture(area)?, read_through_socket(&desktop.link, area)?);
            assert!(frame == truth && held.iter().all(|(frame, truth)| frame == truth));
            held = Vec::from_iter((random.u8(..4) == 0).then_some((frame, truth)));
        }
        Ok(())
    };
    x11.desktop.call(compare).await.unwrap();
}

#[tokio::test]
async fn only_the_socket_file_and_the_cookie_let_a_client_in() {
    let desk = Desk::foreign().await;
    let path = socket_path(desk.foreign.as_ref().unwrap().address.number);
    let name = SocketAddr::from_abstract_name(path.as_os_str().as_encoded_bytes()).unwrap();
    assert!(UnixStream::connect_addr(&name).is_err());
    assert!(!desk.output(&["xwininfo", "-root"]).await.is_empty());
    assert!(desk.output(&["env", "XAUTHORITY=/dev/null", "xwininfo", "-root"]).await.is_empty());
    drop(desk);
    assert!(!path.exists());
}

#[tokio::test]
async fn a_frozen_server_can_be_left_and_a_dead_one_is_reported() {
    let scope = Scope::new().await.unwrap();
    let server = Server::start(&scope, SIZE).await.unwrap();
    let (server_pid, credentials) = (server.pid, server.credentials.clone());
    let display = Desk::join(&server).await;
    let abandoned =
        Arc::new(X11::open(server.address.clone(), Some(&credentials), None).await.unwrap());
    let mut thread_ended = abandoned.changes.subscribe();

    let _frozen = Frozen::new(server_pid).await;
    assert!(hangs(display.screen.capture(SIZE.into())).await);
    assert!(hangs(abandoned.desktop.call(|desktop| desktop.link.sync())).await);
    drop(abandoned);
    bounded("the thread", async { while thread_ended.changed().await.is_ok() {} }).await;

    let mut changes = display.screen.changes();
    rustix::process::kill_process(pid(server_pid), Signal::KILL).unwrap();
    bounded("the signal", changes.changed()).await.unwrap();
    assert_eq!(display.screen.surfaces().await.unwrap_err().code(), ErrorCode::BackendFailed);
    let clipboard = display.clipboard.unwrap().text(1).await;
    assert_eq!(clipboard.unwrap_err().code(), ErrorCode::BackendFailed);
}

#[tokio::test]
async fn the_socket_gives_the_same_pixels_as_shared_memory() {
    let desk = Desk::foreign().await;
    let mut app = desk.tk("root['bg'] = '#102030'; root.geometry('50x50+20+20')");
    app.tell("root.wait_visibility() if not root.winfo_viewable() else 0; root.update()").await;
    app.tell("root.winfo_pointerx()").await;
    let server = desk.foreign.as_ref().unwrap();
    let x11 = X11::shared(server.address.clone(), None).await.unwrap();
    let area = Rect::new(10, 5, 301, 203);
    let frame = x11.desktop.call(move |it| read_through_socket(&it.link, area)).await.unwrap();
    assert_eq!([frame.pixel(9, 15), frame.pixel(10, 15)], [Some([0; 3]), Some([0x10, 0x20, 0x30])]);
    assert_eq!(desk.display.screen.capture(area).await.unwrap(), frame);
}

#[tokio::test]
async fn a_head_start_publishes_the_resources_and_lets_go() {
    let desk = Desk::foreign().await;
    let server = desk.foreign.as_ref().unwrap();
    let resources = async || {
        String::from_utf8(desk.output(&["xprop", "-root", "RESOURCE_MANAGER"]).await).unwrap()
    };
    assert!(!resources().await.contains("insertOffTime"));
    let (number, credentials) = (server.address.number, server.credentials.clone());
    super::super::head_start::publish_resources(number, credentials).await.unwrap();
    assert!(resources().await.contains("insertOffTime"));
}
