//! Driving apps that glass did not launch, on a desktop with openbox and the stock buses.

use std::collections::BTreeMap;
use std::io::{BufRead, BufReader};
use std::process::{Child, ChildStdout, Command, Stdio};
use std::time::Duration;

use glass::{EndedBy, ErrorCode, Exit, Launch, Role, Session, State};

const TIMEOUT: Duration = Duration::from_secs(60);

/// A script of `tests/apps`, which is no child of glass.
struct Script {
    child: Child,
    output: BufReader<ChildStdout>,
}

impl Script {
    fn start(name: &str, adjust: impl FnOnce(&mut Command) -> &mut Command) -> Self {
        let mut command = Command::new("/usr/bin/python3");
        command.arg(format!("{}/tests/apps/{name}", env!("CARGO_MANIFEST_DIR")));
        let command = adjust(&mut command).stdin(Stdio::piped()).stdout(Stdio::piped());
        let mut child = command.spawn().unwrap();
        Self { output: BufReader::new(child.stdout.take().unwrap()), child }
    }

    fn line(&mut self) -> String {
        (&mut self.output).lines().next().expect("the script has ended").unwrap()
    }

    fn pid(&self) -> String {
        format!("pid:{}", self.child.id())
    }
}

/// An app ends with its display.
impl Drop for Script {
    fn drop(&mut self) {
        self.child.wait().unwrap();
    }
}

struct Desktop {
    _script: Script,
    env: BTreeMap<String, String>,
    apps: Vec<Script>,
}

impl Desktop {
    fn with(titles: &[&str]) -> Self {
        let mut script = Script::start("desktop.py", |command| command);
        let mut env: BTreeMap<String, String> = serde_json::from_str(&script.line()).unwrap();
        let open = |title| Script::start("settings.py", |it| it.arg(title).env_clear().envs(&env));
        let apps = titles.iter().map(open).collect();
        // Those of whoever runs the tests must not count.
        env.extend(["GLASS_DISPLAY", "AT_SPI_BUS_ADDRESS"].map(|name| (name.into(), "".into())));
        Self { _script: script, env, apps }
    }

    fn launch(&self, target: &str) -> Launch {
        Launch::attached(target).inherit_env(self.env.clone())
    }

    fn attach(&self, target: &str) -> Session {
        self.launch(target).timeout(TIMEOUT).start().run().unwrap()
    }
}

fn greet(app: &Session, name: &str) {
    app.get_by_role(Role::TextBox, "Name").fill(name).timeout(TIMEOUT).run().unwrap();
    app.get_by_role(Role::Button, "Greet").click().timeout(TIMEOUT).run().unwrap();
}

#[test]
fn the_named_app_is_driven_and_left_running() {
    let mut desktop = Desktop::with(&["First notes", "Second notes"]);
    let first = desktop.attach(&desktop.apps[0].pid());
    let second = desktop.attach("title:SECOND");
    // Each has to be brought out from under the other.
    for app in [&first, &second] {
        app.move_window(100, 100).run().unwrap();
    }
    second.type_text("in front").run().unwrap();
    greet(&first, "Åsa");
    greet(&second, "Bo");
    assert_eq!([desktop.apps[0].line(), desktop.apps[1].line()], ["hello Åsa", "hello Bo"]);
    let outline = first.a11y_snapshot().run().unwrap().text;
    assert!(outline.contains("First notes") && !outline.contains("Second"), "{outline}");

    let [window] = &first.list_windows().run().unwrap()[..] else { panic!("not one window") };
    assert_eq!(window.pid, Some(desktop.apps[0].child.id()));
    assert_eq!(first.screenshot().run().unwrap().size(), window.bounds.size());
    assert_eq!(first.restart().run().unwrap_err().code(), ErrorCode::Unsupported);
    assert_eq!(first.stop().run().unwrap(), EndedBy::Detached);
    drop(second);

    let again = desktop.attach(&format!("id:{}", window.id));
    again.locator(r#"button "Ask""#).click().run().unwrap();
    again.locator(r#"dialog "Question" >> button "Yes""#).click().timeout(TIMEOUT).run().unwrap();
    assert_eq!(desktop.apps[0].line(), "answered");
    greet(&desktop.attach("Second notes"), "again");
    assert_eq!(desktop.apps[1].line(), "hello again");

    let failure =
        |target| desktop.launch(target).timeout(Duration::ZERO).start().run().unwrap_err();
    for (target, code) in [("notes", ErrorCode::Ambiguous), ("pid:1", ErrorCode::NotFound)] {
        let error = failure(target);
        assert_eq!((error.code(), error.app_text().len()), (code, 2), "{error}");
        assert!(error.to_string().contains(&desktop.apps[1].pid()), "{error}");
    }

    desktop.apps[0].child.kill().unwrap();
    again.expect().exit().timeout(TIMEOUT).run().unwrap();
    assert_eq!((again.state(), again.exit()), (State::Exited, Some(Exit::Unknown)));
    assert_eq!(again.click(5, 5).run().unwrap_err().code(), ErrorCode::AppExited);
}

#[test]
fn the_bus_is_found_either_way_and_pixels_need_none() {
    let mut desktop = Desktop::with(&["Notes"]);
    let target = desktop.apps[0].pid();
    let has_tree = |app: &Session| app.a11y_snapshot().timeout(TIMEOUT).run().map(drop);
    let no_bus = format!("unix:path={}/none", desktop.env["HOME"]);
    let bus = desktop.env.insert("DBUS_SESSION_BUS_ADDRESS".into(), no_bus).unwrap();
    has_tree(&desktop.attach(&target)).unwrap();

    let mut forget = Command::new("xprop");
    forget.args(["-root", "-remove", "AT_SPI_BUS"]).envs(&desktop.env);
    assert!(forget.status().unwrap().success());
    let blind = desktop.attach(&target);
    assert_eq!(has_tree(&blind).unwrap_err().code(), ErrorCode::NoAccessibility);
    blind.type_text("Ada").run().unwrap();

    desktop.env.insert("DBUS_SESSION_BUS_ADDRESS".into(), bus);
    desktop.attach(&target).locator(r#"button "Greet""#).click().run().unwrap();
    assert_eq!(desktop.apps[0].line(), "hello Ada");
}

#[test]
fn what_only_a_launch_can_do_is_refused() {
    let attached = || Launch::attached("pid:1");
    for launch in [attached().arg("x"), attached().build("true"), attached().size(800, 600)] {
        let error = launch.prepare().unwrap_err();
        assert!(error.message().contains("not for attach"), "{error}");
    }
    let floored = attached().inherit_env([("GLASS_SANDBOX_FLOOR", "default")]);
    assert_eq!(floored.prepare().unwrap_err().code(), ErrorCode::Denied);
}
