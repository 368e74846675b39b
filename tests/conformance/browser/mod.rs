//! The browser backend: the scenarios, and what only it has.

mod pages;
mod sessions;
mod site;
mod web;

use glass::{Backend, Launch};

use crate::fixture::App;
use crate::support::{APPS, TIMEOUT};

inherit_scenarios! {
    backend: Backend::Browser,
    apps: apps,
    lacks: [DesktopWindows, SelfMinimising, Process, QuickWheel],
}

fn apps(app: App) -> Launch {
    let page = |name| Launch::browser(format!("{APPS}/{name}.html")).timeout(TIMEOUT * 2);
    match app {
        App::Board => page("board").size(400, 300),
        App::Pad => page("pad").size(500, 300),
        App::Form => page("form").size(520, 400),
        App::Launcher => unreachable!("a page is no process"),
    }
}
