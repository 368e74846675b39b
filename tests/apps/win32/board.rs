//! A white 400x300 canvas with no frame, which prints its input in the words of `board.py` and has
//! that one's function keys. Besides, F14 freezes it for good.

use std::cell::Cell;
use std::time::Duration;

use windows::Win32::Foundation::*;
use windows::Win32::Graphics::Gdi::UpdateWindow;
use windows::Win32::UI::Input::KeyboardAndMouse::*;
use windows::Win32::UI::WindowsAndMessaging::*;
use windows::core::w;

use crate::toolkit::*;

const LATE: usize = 1;
const SPIN: usize = 2;
const EXTENDED: isize = 1 << 24;

thread_local! {
    static SQUARE: Cell<bool> = const { Cell::new(false) };
    static TINT: Cell<bool> = const { Cell::new(false) };
    static SPINNER: Cell<Option<usize>> = const { Cell::new(None) };
}

pub fn open() {
    let title = &option("--title").unwrap_or("Board".into());
    let on_top = if has_flag("--on-top") { WS_EX_TOPMOST } else { WINDOW_EX_STYLE(0) };
    let (extended, area) = (WS_EX_APPWINDOW | on_top, [40, 40, 400, 300]);
    show(
        Window { class: "Board", title, style: WS_POPUP, extended, area, owner: None }
            .create(board),
    );
}

pub fn ask_for_second_window() {
    unsafe {
        let board = FindWindowW(w!("Board"), None).unwrap();
        PostMessageW(Some(board), WM_KEYDOWN, WPARAM(VK_F5.0.into()), LPARAM(0)).unwrap();
    }
}

fn held() -> String {
    let keys = [(VK_CONTROL, " ctrl"), (VK_SHIFT, " shift"), (VK_MENU, " alt")];
    keys.into_iter().filter(|(key, _)| is_down(*key)).map(|(_, name)| name).collect()
}

/// `None` for a modifier.
fn key_name(code: WPARAM, details: LPARAM) -> Option<String> {
    let keypad = if details.0 & EXTENDED == 0 { "KP_" } else { "" };
    Some(match VIRTUAL_KEY(code.0 as u16) {
        VK_SHIFT | VK_CONTROL | VK_MENU => return None,
        VK_END => format!("{keypad}End"),
        VK_LEFT => format!("{keypad}Left"),
        VK_NEXT => format!("{keypad}Next"),
        VK_RETURN if keypad.is_empty() => "KP_Enter".into(),
        VK_RETURN => "Return".into(),
        VIRTUAL_KEY(letter @ 0x41..=0x5a) if is_down(VK_SHIFT) => char::from(letter as u8).into(),
        VIRTUAL_KEY(letter @ 0x41..=0x5a) => char::from(letter as u8).to_ascii_lowercase().into(),
        VIRTUAL_KEY(other) => format!("{other:#x}"),
    })
}

fn on_key(window: HWND, code: WPARAM, details: LPARAM) {
    let (x, y) = origin(window);
    let open_popup = |left| {
        let (extended, area) = (WS_EX_NOACTIVATE | WS_EX_TOOLWINDOW, [x + left, y + 100, 100, 50]);
        let owner = Some(window);
        show(
            Window { class: "Popup", title: "", style: WS_POPUP, extended, area, owner }
                .create(popup),
        );
    };
    match VIRTUAL_KEY(code.0 as u16) {
        VK_F1 => SQUARE.set(!SQUARE.get()),
        VK_F2 => {
            SPINNER.set(SPINNER.get().is_none().then_some(0));
            unsafe { SetTimer(Some(window), SPIN, 20, None) };
        }
        VK_F3 => drop(unsafe { SetTimer(Some(window), LATE, 300, None) }),
        VK_F4 => open_popup(380),
        VK_F5 => {
            let (class, title, area) = ("Second", "Second", [x + 100, y + 100, 200, 150]);
            let (style, extended) = (WS_POPUP, WS_EX_APPWINDOW);
            show(Window { class, title, style, extended, area, owner: None }.create(second));
        }
        VK_F7 => unsafe {
            let _ = DestroyWindow(window);
            return PostQuitMessage(0);
        },
        VK_F9 => open_popup(-60),
        VK_F11 => TINT.set(true),
        VK_F13 => drop(unsafe { ShowWindow(window, SW_MINIMIZE) }),
        VK_F14 => {
            println!("freezing");
            std::thread::sleep(Duration::from_secs(600));
        }
        _ => {
            if has_flag("--slow") {
                std::thread::sleep(Duration::from_millis(30));
            }
            return key_name(code, details)
                .iter()
                .for_each(|name| println!("key {name}{}", held()));
        }
    }
    redraw(window);
    // Drawn at once, the change is there when the key has been handled.
    let _ = unsafe { UpdateWindow(window) };
}

extern "system" fn board(window: HWND, message: u32, w: WPARAM, l: LPARAM) -> LRESULT {
    let (x, y) = point(l);
    let button = |what: &str, number: u32| println!("{what} {number} at {x},{y}{}", held());
    match message {
        WM_PAINT => paint(window, 0xffffff, |context| {
            if SQUARE.get() {
                fill(context, [10, 10, 20, 20], 0xff0000);
            }
            if TINT.get() {
                fill(context, [10, 10, 5, 5], 0xfe0000);
            }
            if let Some(turn) = SPINNER.get() {
                fill(context, [300, 10, 20, 20], [0, 0x00ff00, 0x0000ff][turn % 3]);
            }
        }),
        WM_TIMER if w.0 == LATE => {
            let _ = unsafe { KillTimer(Some(window), LATE) };
            on_key(window, WPARAM(VK_F1.0.into()), l);
        }
        WM_TIMER => {
            SPINNER.set(SPINNER.get().map(|turn| turn + 1));
            redraw(window);
        }
        WM_KEYDOWN | WM_SYSKEYDOWN => on_key(window, w, l),
        WM_SYSKEYUP | WM_SYSCHAR | WM_KEYUP => {}
        WM_LBUTTONDOWN => button("press", 1),
        WM_MBUTTONDOWN => button("press", 2),
        WM_RBUTTONDOWN => button("press", 3),
        WM_LBUTTONUP => println!("release 1 at {x},{y}{} left", held()),
        WM_MBUTTONUP => button("release", 2),
        WM_RBUTTONUP => button("release", 3),
        WM_MOUSEMOVE if w.0 & 1 != 0 => println!("drag at {x},{y}"),
        WM_MOUSEWHEEL | WM_MOUSEHWHEEL => {
            let numbers = if message == WM_MOUSEWHEEL { [5, 4] } else { [6, 7] };
            let (number, (left, top)) = (numbers[usize::from(notches(w) > 0)], origin(window));
            for _ in 0..notches(w).abs() {
                println!("press {number} at {},{}{}", x - left, y - top, held());
            }
        }
        WM_CLOSE if has_flag("--ignore-close") => println!("not closing"),
        WM_CLOSE => {
            println!("closing");
            unsafe { PostQuitMessage(0) };
        }
        _ => return unsafe { DefWindowProcW(window, message, w, l) },
    }
    LRESULT(0)
}

extern "system" fn popup(window: HWND, message: u32, w: WPARAM, l: LPARAM) -> LRESULT {
    let (x, y) = point(l);
    match message {
        WM_PAINT => paint(window, 0x0000ff, |_| {}),
        WM_MOUSEACTIVATE => return LRESULT(MA_NOACTIVATE as isize),
        WM_LBUTTONUP => {
            println!("popup 1 at {x},{y}");
            let _ = unsafe { DestroyWindow(window) };
        }
        _ => return unsafe { DefWindowProcW(window, message, w, l) },
    }
    LRESULT(0)
}

extern "system" fn second(window: HWND, message: u32, w: WPARAM, l: LPARAM) -> LRESULT {
    let (x, y) = point(l);
    match message {
        WM_PAINT => paint(window, 0x00ff00, |_| {}),
        WM_KEYDOWN => println!("second key {}", key_name(w, l).unwrap_or_default()),
        WM_LBUTTONDOWN => println!("second press 1 at {x},{y}"),
        _ => return unsafe { DefWindowProcW(window, message, w, l) },
    }
    LRESULT(0)
}
