//! The shell, fed messages by hand.

use std::sync::Arc;

use super::protocol::*;
use super::shell::Shell;
use super::wire::Argument::{self, Word};
use super::wire::{Message, put};
use crate::backend::{Repaints, Scale, SurfaceKind};
use crate::{Rect, Size};

const WM_BASE: u32 = 5;

fn message(object: u32, opcode: u16, arguments: &[Argument<'_>], pass: impl FnOnce(Message<'_>)) {
    let mut bytes = Vec::new();
    put(&mut bytes, object, opcode, arguments);
    pass(Message::take(&mut bytes.as_slice()).unwrap().unwrap());
}

/// Gives what reaches sway.
fn ask(shell: &mut Shell, object: u32, opcode: u16, words: &[u32]) -> Vec<u8> {
    let (words, mut to_sway) = (words.iter().copied().map(Word).collect::<Vec<_>>(), Vec::new());
    message(object, opcode, &words, |it| shell.request(it, &mut to_sway, &mut Vec::new()));
    to_sway
}

fn tell(shell: &mut Shell, object: u32, opcode: u16, words: &[u32]) {
    let words: Vec<_> = words.iter().copied().map(Word).collect();
    message(object, opcode, &words, |it| shell.event(it, &mut Vec::new()));
}

/// Shows a window (objects 10 to 13) and its popup (20 to 23), each 80x60 in a shadow of 10.
fn window_with_popup() -> Shell {
    let mut shell = Shell::new(None, Size::new(800, 600), Scale::ONE, Arc::default());
    ask(&mut shell, DISPLAY, display::GET_REGISTRY, &[2]);
    for (id, name) in [(3, COMPOSITOR), (4, "wl_shm"), (WM_BASE, "xdg_wm_base")] {
        let bind = [Word(id), Argument::String(name), Word(1), Word(id)];
        message(2, registry::BIND, &bind, |it| shell.request(it, &mut Vec::new(), &mut Vec::new()));
    }
    ask(&mut shell, 4, shm::CREATE_POOL, &[6, 0]);
    for (id, role) in [(10, xdg_surface::GET_TOPLEVEL), (20, xdg_surface::GET_POPUP)] {
        ask(&mut shell, 3, compositor::CREATE_SURFACE, &[id]);
        ask(&mut shell, WM_BASE, wm_base::GET_XDG_SURFACE, &[id + 1, id]);
        ask(&mut shell, id + 1, role, &[id + 2, 11]);
        ask(&mut shell, id + 1, xdg_surface::SET_WINDOW_GEOMETRY, &[10, 10, 80, 60]);
        ask(&mut shell, 6, pool::CREATE_BUFFER, &[id + 3, 0, 100, 80]);
        ask(&mut shell, id, surface::ATTACH, &[id + 3]);
        ask(&mut shell, id, surface::COMMIT, &[]);
    }
    tell(&mut shell, 22, popup::ON_CONFIGURE, &[70, 5, 80, 60]);
    shell
}

#[test]
fn a_popup_is_placed_from_its_parents_visible_corner_until_it_is_dismissed() {
    let mut shell = window_with_popup();
    let window = shell.toplevels().remove(0);
    assert_eq!(window.outline.outer, Rect::new(-10, -10, 100, 80));
    let menu = &window.popups[0];
    assert_eq!((menu.parent, menu.kind), (window.id, SurfaceKind::Popup));
    assert_eq!(menu.outline.bounds, Rect::new(70, 5, 80, 60));
    assert_eq!(menu.outline.outer, Rect::new(60, -5, 100, 80));
    tell(&mut shell, 22, popup::ON_DONE, &[]);
    assert!(shell.toplevels()[0].popups.is_empty());
}

#[test]
fn a_commit_tells_where_it_repaints_unless_it_changes_more() {
    let mut shell = window_with_popup();
    let window = shell.toplevels()[0].id;
    assert_eq!(shell.take_change(), Some(Repaints::Anywhere));
    ask(&mut shell, 10, surface::DAMAGE, &[30, 20, 5, 6]);
    assert_eq!(shell.take_change(), None);
    ask(&mut shell, 10, surface::COMMIT, &[]);
    assert_eq!(shell.take_change(), Some(Repaints::Within(vec![(window, Rect::new(19, 9, 8, 9))])));

    ask(&mut shell, 10, surface::SET_BUFFER_SCALE, &[2]);
    ask(&mut shell, 10, surface::COMMIT, &[]);
    assert_eq!(shell.take_change(), Some(Repaints::Anywhere));
    ask(&mut shell, 10, surface::DAMAGE_BUFFER, &[61, 40, 10, 12]);
    ask(&mut shell, 10, surface::COMMIT, &[]);
    assert_eq!(shell.take_change(), Some(Repaints::Within(vec![(window, Rect::new(19, 9, 8, 9))])));
}

#[test]
fn a_size_limit_is_a_change_unless_it_is_repeated() {
    let mut shell = window_with_popup();
    shell.take_change();
    for request in [toplevel::SET_MIN_SIZE, toplevel::SET_MAX_SIZE] {
        for change in [Some(Repaints::Anywhere), None] {
            ask(&mut shell, 12, request, &[50, 40]);
            assert_eq!(shell.take_change(), change);
        }
    }
}

#[test]
fn only_the_answer_to_our_own_ping_is_kept_from_sway() {
    let mut shell = window_with_popup();
    let ((caller, mut pong), mut to_app) = (tokio::sync::oneshot::channel(), Vec::new());
    shell.ping(caller, &mut to_app);
    let serial = Message::take(&mut to_app.as_slice()).unwrap().unwrap().arguments().word();
    for (serial, is_ours) in [(7, false), (serial.unwrap(), true)] {
        assert_eq!(ask(&mut shell, WM_BASE, wm_base::PONG, &[serial]).is_empty(), is_ours);
        shell.release_pongs();
        assert_eq!(pong.try_recv().is_ok(), is_ours);
    }
}

#[test]
fn a_window_waits_for_its_turn_from_the_commit_until_sway_has_answered() {
    use tokio::sync::oneshot::error::TryRecvError::{Closed, Empty};

    let mut shell = window_with_popup();
    tell(&mut shell, 12, toplevel::ON_CONFIGURE, &[0, 0, 4, STATE_ACTIVATED]);
    ask(&mut shell, 10, surface::FRAME, &[30]);
    ask(&mut shell, 20, surface::FRAME, &[31]);
    ask(&mut shell, 20, surface::COMMIT, &[]);
    assert!(shell.next_frame_callback().is_none());
    ask(&mut shell, 10, surface::COMMIT, &[]);
    let mut turn = shell.next_frame_callback().unwrap();
    for (callback, state) in [(31, Empty), (30, Closed)] {
        tell(&mut shell, DISPLAY, display::ON_DELETE_ID, &[callback]);
        assert_eq!(turn.try_recv(), Err(state));
    }
    assert!(shell.next_frame_callback().is_none());
}

#[test]
fn nonsense_from_an_app_gives_bounded_windows() {
    let mut random = fastrand::Rng::with_seed(1);
    for _ in 0..300 {
        let mut shell = window_with_popup();
        for _ in 0..40 {
            let word = |_| if random.bool() { random.u32(..25) } else { random.u32(..) };
            let words: Vec<_> = (0..5).map(word).collect();
            ask(&mut shell, random.u32(..25), random.u16(..11), &words[..random.usize(..6)]);
            assert!(shell.toplevels().iter().all(|it| it.outline.outer.width < 1 << 23));
        }
    }
}
