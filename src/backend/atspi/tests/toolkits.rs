use rustix::process::{Pid, Signal, kill_process};

use super::*;

#[tokio::test]
async fn gtk4_shows_only_what_it_draws() {
    let desk = TestDesktop::new().await;
    let _app = desk.python(include_str!("gtk4.py"), &[]).await;
    let first_line = desk.shown(Role::Text, "Line 0").await;
    let before = desk.tree().await;
    assert!(!holds(&before, "hunter2") && !holds(&before, "name: \"Gtk"));
    assert!(matches!(find(&before, Role::List, "").unwrap().gap, Some(Gap::Virtual(4_900..5_100))));

    desk.click(Role::Button, "Turn").await;
    desk.shown(Role::Button, "Second").await;
    let tree = desk.tree().await;
    assert!(find(&tree, Role::Button, "Turn").unwrap().states.contains(States::HIDDEN));

    desk.click(Role::Button, "Jump").await;
    let last_line = desk.shown(Role::Text, "Line 4999").await;
    assert!(before.get(last_line.id).is_none() && desk.tree().await.get(first_line.id).is_none());
    desk.choose_right().await;
}

#[tokio::test]
async fn qt6_popups_and_tables_are_read() {
    let desk = TestDesktop::new().await;
    let _app = desk.python(include_str!("qt6.py"), &[]).await;
    assert!(matches!(desk.shown(Role::Table, "").await.gap, Some(Gap::Virtual(999_000..))));
    desk.press(Button::Right, Role::Text, "Target").await;
    desk.click(Role::MenuItem, "Inspect").await;
    desk.titled("Inspect").await;
}

#[tokio::test]
async fn qt5_publishes_and_survives() {
    let desk = TestDesktop::new().await;
    let app = desk.launch(&["featherpad"], &[]).await;
    desk.click(Role::MenuItem, "File").await;
    desk.click(Role::MenuItem, "Quit").await;
    assert_eq!(tokio::time::timeout(LIMIT, app.exited()).await, Ok(crate::Exit::Code(0)));
}

fn signal_renderers(app: &App, signal: Signal) {
    let processes = std::fs::read_dir("/proc").unwrap().flatten();
    for pid in processes.filter_map(|entry| entry.file_name().to_str()?.parse::<u32>().ok()) {
        let command = std::fs::read_to_string(format!("/proc/{pid}/cmdline")).unwrap_or_default();
        if app.owns(pid) && command.contains("--type=renderer") && !command.contains("webui") {
            let _ = kill_process(Pid::from_raw(pid as i32).unwrap(), signal);
        }
    }
}

#[tokio::test]
async fn chromium_publishes_its_page_without_a_flag() {
    const PAGE: &str = "data:text/html,<title>loaded</title><input type=password value=hunter2><h2>Head</h2>\
        <button id=go onclick=\"document.title='pressed'\">Go</button>";
    const COMMAND: &str = "chromium --no-sandbox --no-first-run --disable-background-networking \
        --disable-component-update --disable-sync --user-data-dir=/tmp/profile";
    let desk = TestDesktop::new().await;
    let app = desk.launch(&Vec::from_iter(COMMAND.split(' ').chain([PAGE])), &[]).await;
    desk.titled("loaded - Chromium").await;
    // The first reading turns the page's tree on, and a slow renderer sends that after the reading.
    signal_renderers(&app, Signal::STOP);
    desk.shown(Role::Button, "Reload").await;
    // The last repaints of the window would have the page read again, and hide a lost event.
    tokio::time::sleep(Duration::from_secs(2)).await;
    assert!(find(&*desk.tree().await, Role::Heading, "Head").is_none());
    signal_renderers(&app, Signal::CONT);
    assert_eq!(desk.shown(Role::Heading, "Head").await.level, Some(2));
    let button = desk.shown(Role::Button, "Go").await;
    assert_eq!(button.developer_id, "go");
    let tree = desk.tree().await;
    let secret = tree.nodes.values().find(|node| node.states.contains(States::PASSWORD));
    assert_eq!(secret.unwrap().value, None);
    assert!(desk.mirror.perform(button.id, NativeAction::Press).await.unwrap());
    desk.titled("pressed - Chromium").await;
}
