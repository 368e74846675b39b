//! Copy and paste in a box, beside a user who has something on the clipboard.

use std::io::{BufRead, BufReader};
use std::path::Path;
use std::process::{Command, Stdio};

use windows::Win32::Foundation::{HANDLE, HGLOBAL, HWND};
use windows::Win32::System::DataExchange::*;
use windows::Win32::System::Memory::*;
use windows::Win32::UI::WindowsAndMessaging::*;
use windows::core::{HSTRING, w};

use super::*;
use crate::{Frame, Launch, Session, Size};

type Content = Vec<(u32, Vec<u8>)>;
const TEXT: u32 = 13;
const FILES: u32 = 15;

fn named(name: &str) -> u32 {
    // SAFETY: the name outlives the call.
    unsafe { RegisterClipboardFormatW(&HSTRING::from(name)) }
}

fn window(style: WINDOW_STYLE) -> HWND {
    let (extended, class) = (WS_EX_APPWINDOW, w!("STATIC"));
    // SAFETY: the class is one of Windows's own, and the window ends with its thread.
    unsafe {
        CreateWindowExW(extended, class, class, style, 50, 50, 300, 200, None, None, None, None)
    }
    .unwrap()
}

/// Reads the formats that the test uses, and then puts `new` there if that is given.
fn exchange(owner: HWND, new: Option<&Content>) -> Content {
    let ids = [TEXT, FILES, named("HTML Format"), named("PNG"), named("A format of the user's")];
    // SAFETY: the clipboard is open, and each block is used within its size.
    unsafe {
        while OpenClipboard(Some(owner)).is_err() {
            std::thread::yield_now();
        }
        let read = |id| {
            let memory = HGLOBAL(GetClipboardData(id).ok()?.0);
            Some((
                id,
                std::slice::from_raw_parts(GlobalLock(memory).cast(), GlobalSize(memory)).into(),
            ))
        };
        let old = ids.into_iter().filter_map(read).collect();
        new.inspect(|_| EmptyClipboard().unwrap());
        for (id, bytes) in new.into_iter().flatten() {
            let memory = GlobalAlloc(GMEM_MOVEABLE, bytes.len()).unwrap();
            GlobalLock(memory).cast::<u8>().copy_from(bytes.as_ptr(), bytes.len());
            let _ = GlobalUnlock(memory);
            SetClipboardData(*id, Some(HANDLE(memory.0))).unwrap();
        }
        CloseClipboard().unwrap();
        old
    }
}

/// A window that keeps what V pastes, and copies that on C. As Sandboxie's hooks do, it looks at the
/// box's setting each time.
pub(super) fn play_editor(home: &Path) {
    let (editor, mut kept) = (window(WS_OVERLAPPEDWINDOW | WS_VISIBLE), Content::new());
    let mut message = MSG::default();
    // SAFETY: `message` outlives each call.
    while unsafe { GetMessageW(&mut message, None, 0, 0) }.0 > 0 && message.message != WM_CLOSE {
        match (message.message, message.wParam.0 as u8) {
            (WM_KEYDOWN, b'V' | b'C') if !sandboxie::is_clipboard_open(home) => println!("closed"),
            (WM_KEYDOWN, b'V') => kept = exchange(editor, None),
            (WM_KEYDOWN, b'C') => drop(exchange(editor, Some(&kept))),
            // SAFETY: the message is one that the queue gave.
            _ => drop(unsafe { DispatchMessageW(&message) }),
        }
    }
}

/// Does what a program of the user's would. Its window goes away, so that no message waits for it.
fn as_user(new: Option<&Content>) -> Content {
    let owner = window(WS_POPUP);
    let old = exchange(owner, new);
    // SAFETY: the window is this thread's.
    unsafe { DestroyWindow(owner) }.unwrap();
    old
}

async fn until_closed(home: &Path, users: &Content) {
    while sandboxie::is_clipboard_open(home) || as_user(None) != *users {
        tokio::time::sleep(Duration::from_millis(50)).await;
    }
}

async fn start_editor(home: &Path) -> Result<Session> {
    let editor = puppet::install(home, "puppet");
    let variables =
        std::env::vars_os().chain([("GLASS_SBIEINI".into(), home.join("SbieIni.exe").into())]);
    let launch = Launch::new(&editor).args(["editor"]).sandbox(Sandbox::Default).a11y(false);
    launch.inherit_env(variables).timeout(Duration::from_secs(120)).start().await
}

async fn copy_and_paste(home: &Path) -> Result<()> {
    let mut users =
        vec![(TEXT, b"p\0w\0\0\0".into()), (named("A format of the user's"), vec![7; 9])];
    as_user(Some(&users));
    let app = start_editor(home).await?;
    let editor = home.join("puppet.exe");
    let through_the_app = async || {
        app.key("ctrl+v").await?;
        app.clipboard_set("something else").await?;
        app.key("ctrl+c").await
    };

    through_the_app().await?;
    assert_eq!(app.clipboard_get().await?, None, "the app has pasted the user's text");
    app.clipboard_set("Ærø 東京").await?;
    through_the_app().await?;
    bounded(until_closed(home, &users)).await;
    assert_eq!(app.clipboard_get().await?.as_deref(), Some("Ærø 東京"));

    // What the user's program streams could not be put back, so it is not taken away.
    users[1].0 = named("FileContents");
    as_user(Some(&users));
    assert_eq!(app.key("ctrl+v").await.unwrap_err().code(), ErrorCode::Denied);
    users.pop();
    assert_eq!(as_user(Some(&users)), users);

    app.clipboard_set_html("<b>å</b>").await?;
    through_the_app().await?;
    assert_eq!(app.clipboard_get_html().await?.as_deref(), Some("<b>å</b>"));
    let picture = Frame::from_bgrx(Size::new(1, 2), vec![1, 2, 3, 0, 4, 5, 6, 0])?;
    picture.save(home.join("picture.png"))?;
    app.clipboard_set_image(home.join("picture.png")).await?;
    through_the_app().await?;
    assert_eq!(app.clipboard_get_image().await?.map(|it| it.to_rgb()), Some(picture.to_rgb()));
    app.clipboard_set_files([&editor]).await?;
    through_the_app().await?;
    let files = app.clipboard_get_files().await?;
    assert_eq!(Vec::from_iter(files.iter().map(|it| it.file_name())), [editor.file_name()]);

    app.stop().await?;
    assert_eq!(as_user(None), users);
    assert_eq!(fs::read_to_string(home.join("Sandboxie.ini")).unwrap(), "");
    Ok(())
}

#[tokio::test]
#[ignore = "a part of the test that kills its host"]
async fn host() {
    let home = PathBuf::from(std::env::var_os("STAND_INS").unwrap());
    let app = start_editor(&home).await.unwrap();
    app.clipboard_set("the session's").await.unwrap();
    app.key("ctrl+v").await.unwrap();
    println!("\nlent");
    loop {
        app.key("x").await.unwrap();
    }
}

async fn kill_the_host_during_a_loan(home: &Path) {
    let users = vec![(TEXT, b"p\0w\0\0\0".into()), (named("PNG"), vec![7; 100_000])];
    as_user(Some(&users));
    let mut host = Command::new(std::env::current_exe().unwrap());
    host.args(["--ignored", "--nocapture", "--exact", "process::windows::tests::clipboard::host"]);
    let host = host.env("STAND_INS", home).env("TMP", home).stdout(Stdio::piped());
    let mut host = host.spawn().unwrap();
    let mut lines = BufReader::new(host.stdout.take().unwrap()).lines();
    let is_lent = lines.any(|line| line.unwrap() == "lent") && as_user(None) != users;
    host.kill().and_then(|()| host.wait()).unwrap();
    assert!(is_lent);
    bounded(async {
        while as_user(None) != users {
            tokio::time::sleep(Duration::from_millis(50)).await;
        }
    })
    .await;
}

/// Both parts are in one test, since a desktop has one clipboard.
#[tokio::test]
async fn a_boxed_app_copies_and_pastes_and_the_users_clipboard_stays_as_it_was() {
    sandboxie::with_stand_ins(async |home| copy_and_paste(home).await.unwrap()).await;
    sandboxie::with_stand_ins(kill_the_host_during_a_loan).await;
}
