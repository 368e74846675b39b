use super::*;

async fn choose_right(stage: &Stage) {
    assert_eq!(stage.shown(Role::ComboBox, "").await.value.as_deref(), Some("Left"));
    stage.click(Role::ComboBox, "").await;
    let option = stage.shown(Role::Option, "Right").await;
    let surfaces = stage.desktop.display.screen.surfaces().await.unwrap();
    assert!(surfaces.last().unwrap().bounds.contains(option.bounds.unwrap().center()));
    stage.click(Role::Option, "Right").await;
    stage.titled("Right").await;
    assert_eq!(stage.shown(Role::ComboBox, "").await.value.as_deref(), Some("Right"));
}

#[tokio::test]
async fn gtk4_shows_only_what_it_draws() {
    let stage = Stage::new().await;
    let _app = stage.python(include_str!("gtk4.py"), &[]).await;
    let first_line = stage.shown(Role::Text, "Line 0").await;
    let before = stage.tree().await;
    assert!(!holds(&before, "hunter2") && !holds(&before, "name: \"Gtk"));
    assert!(matches!(find(&before, Role::List, "").unwrap().gap, Some(Gap::Virtual(4_900..5_100))));

    stage.click(Role::Button, "Turn").await;
    stage.shown(Role::Button, "Second").await;
    let tree = stage.tree().await;
    assert!(find(&tree, Role::Button, "Turn").unwrap().states.contains(States::HIDDEN));

    stage.click(Role::Button, "Jump").await;
    let last_line = stage.shown(Role::Text, "Line 4999").await;
    assert!(before.get(last_line.id).is_none() && stage.tree().await.get(first_line.id).is_none());
    choose_right(&stage).await;
}

#[tokio::test]
async fn qt6_popups_and_tables_are_read() {
    let stage = Stage::new().await;
    let _app = stage.python(include_str!("qt6.py"), &[]).await;
    assert!(matches!(stage.shown(Role::Table, "").await.gap, Some(Gap::Virtual(999_000..))));
    stage.press(Button::Right, Role::Text, "Target").await;
    stage.click(Role::MenuItem, "Inspect").await;
    stage.titled("Inspect").await;
}

#[tokio::test]
async fn qt5_publishes_and_survives() {
    let stage = Stage::new().await;
    let app = stage.launch(&["featherpad"], &[]).await;
    stage.click(Role::MenuItem, "File").await;
    stage.click(Role::MenuItem, "Quit").await;
    assert_eq!(tokio::time::timeout(LIMIT, app.exited()).await, Ok(crate::Exit::Code(0)));
}
