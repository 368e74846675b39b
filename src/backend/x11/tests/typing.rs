use super::*;

/// All of ASCII, then 500 distinct characters that no layout has together.
fn sample() -> String {
    let accented = ('À'..='ž').step_by(2);
    let others = ('Α'..='Ρ').chain('а'..='я').chain("€—“”…½ßÿÉé한글".chars());
    let rare = accented.chain(others).chain('😀'..='🙏').chain('一'..).take(500);
    (' '..='~').chain(rare).chain("the end".chars()).collect()
}

const TK_ENTRY: &str = "entry = tk.Entry(root); entry.pack(); entry.focus()\n\
                        entry.bind('<Return>', lambda _: print(entry.get()))";

async fn check_echo(desk: &Desk, mut app: App, title: &str, text: &str) {
    let window = desk.surface(title, |it| it.title == title && it.painted).await;
    bounded("focus", desk.display.screen.focus(window.id)).await.unwrap();
    desk.type_text(&window, &format!("{text}\n")).await;
    assert_eq!(app.line().await, text);
}

#[tokio::test]
async fn any_text_reaches_gtk() {
    let desk = Desk::private().await;
    check_echo(&desk, desk.run(&["zenity", "--entry", "--title=main"]), "main", &sample()).await;
}

#[tokio::test]
async fn any_text_reaches_tk() {
    let desk = Desk::private().await;
    let app = desk.tk(TK_ENTRY);
    check_echo(&desk, app, "main", &sample()).await;
}

#[tokio::test]
async fn a_newly_bound_key_waits_until_tk_has_read_the_keymap() {
    let desk = Desk::private().await;
    let app = desk.tk(TK_ENTRY);
    desk.active("main").await;
    let (input, unbound) = (desk.display.input.events().unwrap(), [Keysym::from_char('中')]);
    let frozen = Frozen::new(app.pid).await;
    bounded("a plain key", input.keystrokes(&[Keysym::a], false)).await.unwrap();
    let mut planning = input.keystrokes(&unbound, false);
    assert!(hangs(&mut planning).await);
    drop(frozen);
    assert_eq!(bounded("the new key", planning).await.unwrap().len(), 1);
}

#[tokio::test]
async fn any_text_reaches_xterm() {
    let desk = Desk::private().await;
    let script = "exec xterm -T main -e sh -c 'head -n 1 >/proc/$0/fd/1' $$";
    check_echo(&desk, desk.run(&["sh", "-c", script]), "main", &sample()).await;
}

#[tokio::test]
async fn any_text_reaches_qt() {
    let desk = Desk::private().await;
    let _app = desk.run(&["featherpad", "--standalone"]);
    let window = desk.active("Untitled").await;
    desk.type_text(&window, &sample()).await;
    desk.control(Keysym::a).await;
    desk.control(Keysym::c).await;
    desk.catch_up(&window).await;
    let copied = desk.display.clipboard.as_ref().unwrap().text(1 << 20).await;
    assert_eq!(copied.unwrap(), Some(sample()));
}

#[tokio::test]
async fn any_text_reaches_chromium() {
    let desk = Desk::private().await;
    let page = "<input autofocus onfocus='document.title = `ready`' \
                onchange='document.title = `got ${this.value} only`'>";
    let file = desk.scope.dir().join("page.html");
    std::fs::write(&file, page).unwrap();
    let url = format!("--app=file://{}", file.display());
    let offline = "--host-resolver-rules=MAP * ~NOTFOUND";
    let _app =
        desk.run(&["chromium", "--no-sandbox", "--no-first-run", "--disable-gpu", offline, &url]);
    let window = desk.active("ready").await;
    desk.type_text(&window, &format!("!{}\n", sample())).await;
    assert_eq!(desk.active("got").await.title, format!("got !{} only", sample()));
}

#[tokio::test]
async fn a_foreign_keyboard_is_used_as_it_is_and_left_as_it_was() {
    let mut desk = Desk::foreign().await;
    desk.output(&["setxkbmap", "de"]).await;
    desk.output(&["xdotool", "key", "Caps_Lock"]).await;
    let keymap =
        ["sh", "-c", "xkbcomp $DISPLAY - | grep -A 9999 ^xkb_symbols | grep -o '\\[ .* \\]'"];
    let before = String::from_utf8(desk.output(&keymap).await).unwrap();
    assert!(before.contains("odiaeresis"));

    let other_session = Desk::join(desk.foreign.as_ref().unwrap()).await;
    assert!(std::sync::Arc::ptr_eq(&other_session.input_lock, &desk.display.input_lock));
    let text: String = sample().chars().take(220).collect();
    check_echo(&desk, desk.run(&["zenity", "--entry", "--title=main"]), "main", &text).await;
    assert_ne!(desk.output(&keymap).await, before.as_bytes());

    let elsewhere = Desk::private().await;
    let Display { access, .. } = std::mem::replace(&mut desk.display, elsewhere.display);
    desk.display.access = access;
    drop(other_session);
    let restored = async { while desk.output(&keymap).await != before.as_bytes() {} };
    bounded("the keymap to be restored", restored).await;
}
