//! The proof that glass works: an app is launched as a session would, and its tree is read.

use std::time::Duration;

use super::probes::{Finding, Gap};
use crate::process::Tool;
use crate::{Error, ErrorCode, Launch, Result};

/// What each probe shows.
const TEXT: &str = "glass-doctor";
const TIMEOUT: Duration = Duration::from_secs(25);
const REMEDY: &str = "run doctor with `--log debug` for the details";

/// Launches, finds `text` in the tree, takes a screenshot and stops.
async fn prove(name: &str, launch: Launch, text: &str) -> Result<String> {
    let session = launch.name("doctor").cwd("/").timeout(TIMEOUT).prepare()?;
    // Not through `start`, which would put it into the user's audit log.
    session.inner().launch(None).await?;
    let has_text = async {
        while !session.a11y_snapshot().await.is_ok_and(|tree| tree.text.contains(text)) {
            tokio::time::sleep(Duration::from_millis(50)).await;
        }
    };
    if tokio::time::timeout(TIMEOUT / 2, has_text).await.is_err() {
        session.a11y_snapshot().await?;
        return Err(Error::backend_failed(format!("the tree of {name} lacks its text")));
    }
    let size = session.screenshot().await?.size();
    let warning = session.warning().map(|text| format!("; {text}")).unwrap_or_default();
    session.inner().stop().await?;
    Ok(format!("launched {name}, read its tree and captured {size}{warning}"))
}

fn gap(error: &Error, remedy: &str) -> Gap {
    let mut gap = Gap::from_error(error, remedy);
    gap.cause.extend(error.app_text().last().map(|line| format!(": {line:.200}")));
    gap
}

pub(super) async fn browser() -> Option<Finding> {
    let page = format!("data:text/html,<button>{TEXT}</button>");
    let mut proof = prove("the browser", Launch::browser(page), TEXT).await;
    // The operator's limits may allow no page but an empty one.
    if proof.as_ref().is_err_and(|error| error.code() == ErrorCode::Denied) {
        proof = prove("the browser", Launch::browser("about:blank"), "window").await;
    }
    Some(proof.map_err(|error| gap(&error, &format!("{REMEDY}, or {}", Tool::Chrome.remedy()))))
}

/// Tries the small apps that a machine is likely to have. `None` if it has none of them.
#[cfg(target_os = "linux")]
pub(super) async fn desktop(backend: crate::Backend) -> Option<Finding> {
    use crate::Exit;

    /// It exits with 77 if there is no GTK.
    const GTK: &str = "import ctypes as c, sys
try: gtk = c.CDLL('libgtk-3.so.0')
except OSError: sys.exit(77)
gtk.gtk_init(None, None)
gtk.gtk_window_new.restype = gtk.gtk_button_new_with_label.restype = c.c_void_p
window = c.c_void_p(gtk.gtk_window_new(0))
gtk.gtk_container_add(window, c.c_void_p(gtk.gtk_button_new_with_label(sys.argv[1].encode())))
gtk.g_signal_connect_data(window, b'destroy', gtk.gtk_main_quit, None, None, 0)
gtk.gtk_widget_show_all(window)
gtk.gtk_main()";

    let apps = [
        ("a GTK 3 window", Launch::new("/usr/bin/python3").args(["-I", "-c", GTK, TEXT])),
        ("zenity", Launch::new("zenity").args(["--info", "--text", TEXT])),
        ("kdialog", Launch::new("kdialog").args(["--msgbox", TEXT])),
    ];
    for (name, launch) in apps {
        match prove(name, launch.backend(backend), TEXT).await {
            Err(error)
                if error.code() == ErrorCode::LaunchFailed
                    || error.exit() == Some(Exit::Code(77)) =>
            {
                tracing::debug!("doctor cannot launch {name}: {error}");
            }
            proof => return Some(proof.map_err(|error| gap(&error, REMEDY))),
        }
    }
    None
}
