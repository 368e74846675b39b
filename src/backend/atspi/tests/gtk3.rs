use super::*;

const APP: &str = include_str!("gtk3.py");

#[tokio::test]
async fn hidden_scrolled_and_secret_things_are_told_apart() {
    let desk = TestDesktop::new().await;
    assert!(desk.tree().await.roots.is_empty());
    let app = desk.python(APP, &[]).await;
    let label = desk.shown(Role::Text, "Note").await;
    let tree = desk.tree().await;
    let place = |role, name| {
        let node = find(&tree, role, name).unwrap();
        (node.states.contains(States::HIDDEN), node.bounds.is_some())
    };
    assert_eq!(place(Role::Button, "Front"), (false, true));
    assert_eq!(place(Role::Button, "Row 39"), (false, false));
    assert_eq!(place(Role::Button, "Back"), (true, false));
    assert_eq!(place(Role::MenuItem, "Oldest"), (true, false));

    let grid = find(&tree, Role::Button, "More").unwrap().parent.unwrap();
    let names = tree.get(grid).unwrap().children.iter().map(|id| &tree.get(*id).unwrap().name);
    assert_eq!(Vec::from_iter(names), ["", "More", "Bottom", "Insert", "Remove", "Jump", "Freeze"]);

    let entry = tree.nodes.values().find(|node| node.labelled_by == [label.id]).unwrap();
    assert!(entry.value_is_cut);
    assert_eq!(desk.mirror.text(entry.id).await.unwrap(), "é".repeat(2500));
    assert!(desk.mirror.perform(entry.id, NativeAction::SetText("Åsa".into())).await.unwrap());
    assert_eq!(desk.tree().await.get(entry.id).unwrap().value.as_deref(), Some("Åsa"));
    assert!(!desk.mirror.perform(label.id, NativeAction::Press).await.unwrap());

    let secret = tree.nodes.values().find(|node| node.states.contains(States::PASSWORD)).unwrap();
    assert!(secret.value.is_none() && desk.mirror.text(secret.id).await.is_err());
    app.flush_output().await;
    assert!(!desk.output().concat().contains("CRITICAL"), "{:#?}", desk.output());
}

#[tokio::test]
async fn one_read_shows_what_the_app_has_done_and_ids_are_never_reused() {
    let desk = TestDesktop::new().await;
    let app = desk.python(APP, &[]).await;
    let front = desk.shown(Role::Button, "Front").await;
    let doomed = desk.shown(Role::Button, "Remove").await;

    desk.click(Role::Button, "Remove").await;
    desk.titled("Remove").await;
    assert!(desk.tree().await.get(doomed.id).is_none());
    let refused = desk.mirror.perform(doomed.id, NativeAction::Press).await.unwrap_err();
    assert_eq!(refused.code(), ErrorCode::Stale);

    let insert = desk.shown(Role::Button, "Insert").await;
    assert!(desk.mirror.perform(insert.id, NativeAction::Press).await.unwrap());
    desk.titled("Insert").await;
    assert!(find(&*desk.tree().await, Role::Button, "Extra").is_some());
    let extra = desk.shown(Role::Button, "Extra").await;
    let tree = desk.tree().await;
    assert_eq!(tree.get(extra.parent.unwrap()).unwrap().children[0], extra.id);
    assert!(tree.get(front.id).unwrap().bounds.unwrap().y > front.bounds.unwrap().y);

    app.kill().await;
    let _again = desk.python(APP, &[]).await;
    desk.shown(Role::Button, "Remove").await;
    assert!(desk.tree().await.nodes.keys().all(|id| *id > extra.id));
}

#[tokio::test]
async fn an_unchanged_tree_is_the_same_tree_for_every_caller() {
    let desk = TestDesktop::new().await;
    let program = "import gi; gi.require_version('Gtk', '3.0'); from gi.repository import Gtk\n\
        window = Gtk.Window(title='ready', child=Gtk.Spinner(active=True))\n\
        window.show_all(); Gtk.main()";
    let _app = desk.python(program, &[]).await;
    desk.shown(Role::ProgressBar, "Spinner").await;
    let first = desk.tree().await;
    desk.mirror.invalidate(None);
    drop(futures_util::FutureExt::now_or_never(desk.mirror.tree(LIMIT)));
    for tree in futures_util::future::join_all((0..8).map(|_| desk.tree())).await {
        assert!(Arc::ptr_eq(&tree, &first));
    }
}

#[tokio::test]
async fn submenus_are_where_they_are_drawn_at_any_scale() {
    for scale in ["1", "2"] {
        let desk = TestDesktop::new().await;
        let _app = desk.python(APP, &[("GDK_SCALE", scale)]).await;
        for item in ["File", "Recent", "Oldest"] {
            desk.click(Role::MenuItem, item).await;
        }
        desk.titled("Oldest").await;
    }
}

#[tokio::test]
async fn a_long_table_holds_only_the_cells_in_view() {
    let desk = TestDesktop::new().await;
    let _app = desk.python(APP, &[]).await;
    desk.click(Role::Button, "Jump").await;
    let still = async || {
        let before = desk.shown(Role::Cell, "Line 7000").await;
        let table = desk.shown(Role::Table, "").await.bounds?;
        (before.bounds?.center().y.abs_diff(table.center().y) < 20).then_some(())
    };
    desk.until("the jump", still).await;
    let tree = desk.tree().await;
    assert!(tree.nodes.len() < 200 && find(&tree, Role::Cell, "Line 0").is_none());
    assert!(matches!(find(&tree, Role::Table, "").unwrap().gap, Some(Gap::Virtual(19_900..))));
    assert!(find(&tree, Role::Cell, "").unwrap().states.contains(States::CHECKABLE));
}

#[tokio::test]
async fn a_frozen_app_and_a_dead_bus_are_different_failures() {
    let desk = TestDesktop::new().await;
    let app = desk.python(APP, &[]).await;
    desk.click(Role::Button, "Freeze").await;
    desk.titled("Freeze").await;
    let frozen = loop {
        if let Err(error) = desk.mirror.tree(Duration::from_millis(500)).await {
            break error;
        }
    };
    assert_eq!(
        (frozen.code(), frozen.message()),
        (ErrorCode::Timeout, "the app is not responding")
    );
    app.kill().await;
    desk.until("no windows", async || desk.tree().await.roots.is_empty().then_some(())).await;
    desk.scope.close().await;
    assert_eq!(desk.mirror.tree(LIMIT).await.unwrap_err().code(), ErrorCode::BackendFailed);
}

#[tokio::test]
async fn scrolled_rows_and_the_popups_of_buttons_are_where_they_are_drawn() {
    let desk = TestDesktop::new().await;
    let _app = desk.python(APP, &[]).await;
    desk.click(Role::Button, "Bottom").await;
    desk.click(Role::Button, "Row 39").await;
    desk.titled("Row 39").await;
    desk.click(Role::Button, "More").await;
    desk.click(Role::MenuItem, "Archive").await;
    desk.titled("Archive").await;
    desk.choose_right().await;
}
