//! Dragging as another program does, through OLE.
//!
//! A drag has to begin with a press on a window of its own thread. So a small one is shown over the
//! place of the drop for that moment.

use std::cell::Cell;
use std::sync::Arc;
use std::time::{Duration, Instant};

use async_trait::async_trait;
use tokio::sync::oneshot;
use windows::Win32::Foundation::{DRAGDROP_S_CANCEL, DRAGDROP_S_DROP, HWND, S_OK};
use windows::Win32::System::Com::IDataObject;
use windows::Win32::System::Ole::*;
use windows::Win32::System::SystemServices::{MODIFIERKEYS_FLAGS, SS_NOTIFY};
use windows::Win32::UI::WindowsAndMessaging::*;
use windows::core::{BOOL, HRESULT, implement, w};

use super::data_object::DataObject;
use super::{Injector, are_buttons_swapped, events, guard, inject, move_pointer};
use crate::backend::windows::desk::WindowList;
use crate::backend::windows::window::{Window, virtual_screen};
use crate::backend::windows::{cannot, formats, threads};
use crate::backend::{Clip, DragSource, DropAnswer};
use crate::{Button, Error, Point, Result};

/// How long the press may take to arrive, and the target to want the drag.
const STEP_TIMEOUT: Duration = Duration::from_secs(1);
/// How long a whole drag is waited for. A target that asks a question holds it up for longer.
const DRAG_TIMEOUT: Duration = Duration::from_secs(4);

/// Decides when a drag ends.
#[implement(IDropSource)]
struct Source {
    desk: Arc<WindowList>,
    at: Point,
    began: Instant,
    /// How many times in a row the target has wanted the drag.
    wanted: Cell<u32>,
    moves: Cell<i32>,
}

impl IDropSource_Impl for Source_Impl {
    fn QueryContinueDrag(&self, escape: BOOL, _: MODIFIERKEYS_FLAGS) -> HRESULT {
        let is_on_app = super::pointer().is_some_and(|at| {
            at.y == self.at.y
                && at.x.abs_diff(self.at.x) <= 1
                && guard::under_pointer(&self.desk, at).is_ok()
        });
        if escape.as_bool() || !is_on_app || self.began.elapsed() > STEP_TIMEOUT {
            return DRAGDROP_S_CANCEL;
        }
        // The first yes may be for the whole window.
        if self.wanted.get() > 1 {
            return DRAGDROP_S_DROP;
        }
        // A motion brings the next turn of the loop.
        std::thread::sleep(Duration::from_millis(10));
        let step = self.moves.replace(self.moves.get() + 1);
        move_pointer(Point::new(self.at.x + 1 - step % 2, self.at.y))
            .map_or(DRAGDROP_S_CANCEL, |()| S_OK)
    }

    fn GiveFeedback(&self, effect: DROPEFFECT) -> HRESULT {
        self.wanted.set(if effect == DROPEFFECT_NONE { 0 } else { self.wanted.get() + 1 });
        S_OK
    }
}

/// The window that a drag begins on. Dropping it lets go of the button, and removes the window.
struct Origin(HWND);

impl Origin {
    /// Shows it at `at`, presses the button on it, and hides it again.
    fn press(at: Point) -> Result<Self> {
        let extended = WS_EX_TOPMOST | WS_EX_TOOLWINDOW | WS_EX_NOACTIVATE;
        let style = WS_POPUP | WS_VISIBLE | WINDOW_STYLE(SS_NOTIFY.0);
        let (class, x, y) = (w!("STATIC"), at.x - 2, at.y - 2);
        // SAFETY: the class is one of Windows's own, and the window stays on this thread.
        let window = unsafe {
            CreateWindowExW(extended, class, None, style, x, y, 5, 5, None, None, None, None)
        };
        let origin = Self(window.map_err(cannot("begin a drag"))?);
        if Window::at(at).map(Window::handle) != Some(origin.0) {
            return Err(Error::denied(
                "another program is under the pointer, so nothing was dropped",
            ));
        }
        move_pointer(at)?;
        inject(&[events::button(Button::Left, true, are_buttons_swapped())])?;
        let (began, mut message) = (Instant::now(), MSG::default());
        // SAFETY: `message` outlives the calls, and the window is this thread's.
        unsafe {
            while !PeekMessageW(&mut message, None, WM_LBUTTONDOWN, WM_LBUTTONDOWN, PM_REMOVE)
                .as_bool()
            {
                if began.elapsed() > STEP_TIMEOUT {
                    return Err(Error::backend_failed(
                        "the press that begins a drag did not arrive",
                    ));
                }
                std::thread::sleep(Duration::from_millis(2));
            }
            let _ = ShowWindow(origin.0, SW_HIDE);
        }
        Ok(origin)
    }
}

impl Drop for Origin {
    fn drop(&mut self) {
        let _ = inject(&[events::button(Button::Left, false, are_buttons_swapped())]);
        // SAFETY: the window is this thread's.
        let _ = unsafe { DestroyWindow(self.0) };
    }
}

fn drag(desk: Arc<WindowList>, clip: Clip, at: Point) -> Result<DropAnswer> {
    let data: IDataObject = DataObject(formats::encode(clip)?).into();
    guard::wait_for_user_release(&[], false)?;
    guard::pointer(&desk, at)?;
    // SAFETY: this thread is new, and so in no other apartment.
    unsafe { OleInitialize(None) }.map_err(cannot("begin a drag"))?;
    let _origin = Origin::press(at)?;
    let (wanted, moves, began) = (Cell::new(0), Cell::new(0), Instant::now());
    let source: IDropSource = Source { desk, at, began, wanted, moves }.into();
    let mut effect = DROPEFFECT_NONE;
    // SAFETY: all three outlive the call.
    Ok(match unsafe { DoDragDrop(&data, &source, DROPEFFECT_COPY, &mut effect) } {
        DRAGDROP_S_DROP if effect != DROPEFFECT_NONE => DropAnswer::Taken,
        DRAGDROP_S_DROP => DropAnswer::Unknown,
        _ => DropAnswer::Refused,
    })
}

#[async_trait]
impl DragSource for Injector {
    async fn drop_at(&self, clip: Clip, at: Point) -> Result<DropAnswer> {
        let (desk, (reply, answer)) = (self.desk.clone(), oneshot::channel());
        threads::spawn("drag", move || {
            let _ = reply.send(drag(desk, clip, at.offset(virtual_screen().origin())));
        })?;
        self.desk.note_change();
        let answer = tokio::time::timeout(DRAG_TIMEOUT, answer).await;
        answer.map_or(Ok(DropAnswer::Unknown), |it| it.map_err(crate::runtime::crashed)?)
    }
}
