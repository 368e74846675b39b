//! The checks that only Linux needs.

use std::path::PathBuf;

use super::probes::{Finding, Gap, in_time};
use crate::backend::{Desktop, DesktopSpec};
use crate::process::{Package, Scope, Tool};
use crate::{Backend, Rect, env};

pub(super) const FONTS: Package = Package([
    "fonts-dejavu-core",
    "dejavu-sans-fonts",
    "ttf-dejavu",
    "dejavu-fonts",
    "font-dejavu",
]);

/// For the app that [`launch::desktop`](super::launch::desktop) lacked.
pub(super) const PROBE_APP: Package = Package::named("zenity");

/// Those under home do not count: a sandbox hides them.
pub(super) fn fonts() -> Finding {
    let mut pending = Vec::from(["/usr/local/share/fonts", "/usr/share/fonts"].map(PathBuf::from));
    while let Some(folder) = pending.pop() {
        for entry in std::fs::read_dir(&folder).into_iter().flatten().flatten() {
            let path = entry.path();
            if entry.file_type().is_ok_and(|kind| kind.is_dir()) {
                pending.push(path);
            } else if path
                .extension()
                .is_some_and(|end| ["ttf", "otf", "ttc"].iter().any(|font| end == *font))
            {
                return Ok(folder.display().to_string());
            }
        }
    }
    Err(Gap::new("no scalable font is installed, so text will show as boxes", FONTS.remedy()))
}

pub(super) async fn x11_display(scope: &Scope) -> Finding {
    let remedy = match env::DISPLAY.value() {
        Some(_) => "start that display, or unset GLASS_DISPLAY".into(),
        None => Tool::Xvfb.remedy(),
    };
    display(scope, Backend::X11, &remedy).await
}

pub(super) async fn wayland_display(scope: &Scope) -> Finding {
    display(scope, Backend::Wayland, &Tool::Sway.remedy()).await
}

/// Starts or joins the display and the buses that a session would use, and captures the display.
async fn display(scope: &Scope, backend: Backend, remedy: &str) -> Finding {
    let probe = async {
        let spec = DesktopSpec::resolve(Some(backend), None, true)?;
        let display = Desktop::start(scope, &spec).await?.display;
        display.screen.capture(Rect::new(0, 0, 1, 1)).await?;
        Ok(format!("captured a display of {}", display.screen.size()))
    };
    in_time("the display", remedy, probe).await
}
