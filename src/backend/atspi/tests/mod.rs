//! The mirror against real apps in the sandbox. Bounds are judged by clicking on them.

mod gtk3;
mod toolkits;

use std::sync::Arc;
use std::time::Duration;

use crate::a11y::{Gap, Node, States, Tree};
use crate::backend::{Accessibility, InputEvent, NativeAction};
use crate::backend::{Desktop, DesktopSpec};
use crate::logs::Logs;
use crate::process::{App, AppSpec, Scope};
use crate::{Button, ErrorCode, Role, Sandbox};

/// Turns a hang into a failure.
const LIMIT: Duration = Duration::from_secs(60);

struct TestDesktop {
    mirror: Arc<dyn Accessibility>,
    desktop: Desktop,
    logs: Logs,
    scope: Scope,
}

fn find<'t>(tree: &'t Tree, role: Role, name: &str) -> Option<&'t Node> {
    let nodes = tree.nodes.values().filter(|node| node.role == role && node.name == name);
    nodes.map(Arc::as_ref).min_by_key(|node| node.id)
}

fn holds(tree: &Tree, secret: &str) -> bool {
    format!("{tree:?}").contains(secret)
}

impl TestDesktop {
    async fn new() -> Self {
        let scope = Scope::for_sandbox(Sandbox::Default).await.unwrap();
        let spec = DesktopSpec::resolve(None, None, true).unwrap();
        let desktop = Desktop::start(&scope, &spec).await.unwrap();
        let mirror = desktop.accessibility.clone().unwrap();
        Self { mirror, desktop, logs: Logs::default(), scope }
    }

    async fn launch(&self, argv: &[&str], env: &[(&str, &str)]) -> App {
        let spec = AppSpec {
            argv: argv.iter().map(Into::into).collect(),
            cwd: "/".into(),
            inherited: std::env::vars_os().collect(),
            env: env.iter().map(|&(name, value)| (name.into(), value.into())).collect(),
            sandbox: Sandbox::Default,
            readable: Vec::new(),
            writable: Vec::new(),
            home: crate::process::Home::Private,
        };
        self.scope.launch(&spec, &self.desktop.access, &self.logs).await.unwrap()
    }

    async fn python(&self, program: &str, env: &[(&str, &str)]) -> App {
        let app = self.launch(&["/usr/bin/python3", "-c", program], env).await;
        self.titled("ready").await;
        app
    }

    async fn tree(&self) -> Arc<Tree> {
        self.mirror.tree(LIMIT).await.unwrap()
    }

    /// Looks again only when a change is signalled, so a missing signal fails the test.
    async fn until<T>(&self, what: &str, look: impl AsyncFn() -> Option<T>) -> T {
        let mut changes = self.mirror.changes();
        let search = async {
            loop {
                if let Some(found) = look().await {
                    return found;
                }
                changes.changed().await.unwrap();
            }
        };
        let found = tokio::time::timeout(LIMIT, search).await;
        let Ok(found) = found else {
            let tree = self.tree().await;
            let nodes = tree.nodes.values().map(|it| (it.role, &it.name, it.bounds, it.gap));
            let surfaces = self.desktop.display.screen.surfaces().await;
            let nodes = Vec::from_iter(nodes);
            panic!("gave up waiting for {what}: {:#?}\n{surfaces:?}\n{nodes:?}", self.output())
        };
        found
    }

    fn output(&self) -> Vec<String> {
        self.logs.last(0, 100, |_, _| true).0.iter().map(|line| line.brief()).collect()
    }

    async fn titled(&self, title: &str) {
        let look = async || {
            let surfaces = self.desktop.display.screen.surfaces().await.unwrap();
            surfaces.iter().any(|surface| surface.title == title && surface.painted).then_some(())
        };
        self.until(title, look).await;
    }

    async fn shown(&self, role: Role, name: &str) -> Node {
        let look =
            async || find(&*self.tree().await, role, name).filter(|n| n.bounds.is_some()).cloned();
        self.until(name, look).await
    }

    async fn press(&self, button: Button, role: Role, name: &str) {
        let middle = self.shown(role, name).await.bounds.unwrap().center();
        let [down, up] = [true, false].map(|down| InputEvent::Button { button, down });
        self.desktop
            .display
            .input
            .events()
            .unwrap()
            .send(&[InputEvent::Move(middle), down, up])
            .await
            .unwrap();
    }

    async fn click(&self, role: Role, name: &str) {
        self.press(Button::Left, role, name).await;
    }

    async fn choose_right(&self) {
        assert_eq!(self.shown(Role::ComboBox, "").await.value.as_deref(), Some("Left"));
        self.click(Role::ComboBox, "").await;
        let option = self.shown(Role::Option, "Right").await;
        let surfaces = self.desktop.display.screen.surfaces().await.unwrap();
        assert!(surfaces.last().unwrap().bounds.contains(option.bounds.unwrap().center()));
        self.click(Role::Option, "Right").await;
        self.titled("Right").await;
        assert_eq!(self.shown(Role::ComboBox, "").await.value.as_deref(), Some("Right"));
    }
}
