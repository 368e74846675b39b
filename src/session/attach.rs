//! Driving a window that glass did not launch, on the user's own display.

use std::fmt;
use std::sync::Arc;
use std::time::Duration;

use tokio::time::{Instant, timeout, timeout_at};

use super::app_run::AppRun;
use super::environment::Environment;
use super::subject::Subject;
use super::{SessionState, Window};
use crate::backend::{Desktop, Screen, Surface, SurfaceKind};
use crate::process::Foreign;
use crate::text::quote;
use crate::{Call, Error, Rect, Result, WindowId};

/// How long a window is waited for, since its app may only just have been started.
const TIMEOUT: Duration = Duration::from_secs(5);
const MAX_LISTED: usize = 20;

/// How a caller names a window.
#[derive(Clone, Debug, PartialEq, Eq)]
pub(crate) enum Attach {
    Pid(u32),
    Id(WindowId),
    /// A pid, or failing that an id.
    Number(u64),
    Title(String),
}

impl Attach {
    /// `None` if `text` is the address of a browser.
    pub(crate) fn parse(text: &str) -> Result<Option<Self>> {
        let text = text.trim();
        let number = |text: &str| match text.trim().strip_prefix("0x") {
            Some(hex) => u64::from_str_radix(hex, 16).ok(),
            None => text.trim().parse().ok(),
        };
        let is_address = |(host, port): (&str, &str)| {
            !host.contains(' ') && (port.parse::<u16>().is_ok() || host.contains("://"))
        };
        let (key, value) = text.split_once([':', '=']).unwrap_or_default();
        let parsed = match key {
            "pid" => number(value).and_then(|pid| pid.try_into().ok()).map(Self::Pid),
            "id" => number(value).map(|id| Self::Id(WindowId(id))),
            "title" => {
                Some(value.trim()).filter(|it| !it.is_empty()).map(|it| Self::Title(it.into()))
            }
            "http" | "https" | "ws" | "wss" => return Ok(None),
            _ if text.rsplit_once(':').is_some_and(is_address) => return Ok(None),
            _ if text.is_empty() => None,
            _ => Some(match number(text) {
                Some(id) if text.starts_with("0x") => Self::Id(WindowId(id)),
                Some(number) => Self::Number(number),
                None => Self::Title(text.to_owned()),
            }),
        };
        parsed.map(Some).ok_or_else(|| {
            Error::invalid_input(format!(
                "cannot attach to {}: give pid:N, id:N, title:TEXT, or a browser's http://HOST:PORT",
                quote(text)
            ))
        })
    }

    /// The windows that it names, bottom to top. A whole title wins over a part of one.
    fn pick<'a>(&self, surfaces: &'a [Surface]) -> Vec<&'a Surface> {
        let having = |fits: &dyn Fn(&Surface) -> bool| -> Vec<_> {
            windows(surfaces).filter(|window| fits(window)).collect()
        };
        let best = match self {
            Self::Pid(pid) => having(&|it| it.pid == Some(*pid)),
            Self::Id(id) => having(&|it| it.id == *id),
            Self::Number(pid) => having(&|it| it.pid.map(u64::from) == Some(*pid)),
            Self::Title(title) => having(&|it| it.title == *title),
        };
        match self {
            Self::Number(id) if best.is_empty() => having(&|it| it.id.0 == *id),
            Self::Title(part) if best.is_empty() => {
                having(&|it| it.title.to_lowercase().contains(&part.to_lowercase()))
            }
            _ => best,
        }
    }

    async fn find(&self, screen: &dyn Screen, deadline: Instant) -> Result<Surface> {
        let mut changes = screen.changes();
        loop {
            let is_last_look = Instant::now() >= deadline;
            let surfaces = screen.surfaces().await?;
            match self.pick(&surfaces)[..] {
                [ref others @ .., top] if others.iter().all(|it| it.pid == top.pid) => {
                    if top.painted || is_last_look {
                        return Ok(top.clone());
                    }
                }
                [] if !is_last_look => {}
                [] => {
                    let message = format!("no window on the display has {self}, unless minimized");
                    return Err(Error::not_found(message).with_app_text(lines(windows(&surfaces))));
                }
                ref several => {
                    let message = format!("windows of several apps have {self}; attach to one id");
                    return Err(Error::ambiguous(message).with_app_text(lines(several.to_vec())));
                }
            }
            let _ = timeout_at(deadline, changes.changed()).await;
        }
    }
}

impl fmt::Display for Attach {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Pid(pid) => write!(f, "pid:{pid}"),
            Self::Id(id) => write!(f, "id:{id}"),
            Self::Number(number) => write!(f, "{number}"),
            Self::Title(title) => write!(f, "title:{title:.200}"),
        }
    }
}

fn windows(surfaces: &[Surface]) -> impl DoubleEndedIterator<Item = &Surface> {
    surfaces.iter().filter(|surface| surface.kind == SurfaceKind::Window)
}

/// The topmost first, each with what to attach to it by.
fn lines<'a>(
    windows: impl IntoIterator<Item = &'a Surface, IntoIter: DoubleEndedIterator>,
) -> Vec<String> {
    let line = |window: &Surface| {
        let pid = window.pid.map(|pid| format!(" pid:{pid}")).unwrap_or_default();
        format!("id:{}{pid} {}", window.id, quote(&window.title))
    };
    windows.into_iter().rev().take(MAX_LISTED).map(line).collect()
}

impl SessionState {
    /// Finds the window, and gives its app and its place. It is neither raised nor focused.
    pub(super) async fn attach(
        &self,
        to: &Attach,
        limit: Option<Duration>,
    ) -> Result<(AppRun, Rect)> {
        if self.app_run().is_ok() {
            return Err(Error::unsupported(
                "glass did not launch this app, so it cannot restart it; start with attach again",
            ));
        }
        let deadline = Instant::now() + limit.unwrap_or(TIMEOUT);
        let display = Desktop::users_display().await?;
        let window = to.find(display.screen.as_ref(), deadline).await?;
        let process = window.pid.and_then(Foreign::watch).ok_or_else(|| {
            Error::unsupported("the window's process cannot be seen from here: it is on another machine, or in another container")
        })?;
        let desktop = Desktop::join(display, process.pid, &self.settings.desktop).await;
        let environment = Arc::new(Environment::new(desktop, self.settings.interaction));
        let run = AppRun::new(environment, Subject::foreign(process), self.logs.clone(), 0);
        let named =
            !matches!(to, Attach::Pid(_)) && *to != Attach::Number(window.pid.unwrap_or(0).into());
        if named {
            run.prefer(window.id).await?;
        }
        let active = run.windows(deadline).await?.active.bounds;
        Ok((run, active))
    }
}

/// The windows on the user's own desktop, bottom to top: what [`Launch::attached`] can drive.
/// The one that is `active` has the keyboard.
///
/// On Linux, that is the X display in `GLASS_DISPLAY`, or else `DISPLAY`.
///
/// [`Launch::attached`]: crate::Launch::attached
#[track_caller]
pub fn desktop_windows() -> Call<Vec<Window>> {
    Call::of("desktop_windows", |options| async move {
        let list = async { Desktop::users_display().await?.screen.surfaces().await };
        let surfaces = timeout(options.timeout.unwrap_or(TIMEOUT), list).await;
        let surfaces = surfaces.map_err(|_| Error::timeout("the display is not responding"))??;
        Ok(windows(&surfaces).map(|window| Window::of(window, window.focused)).collect())
    })
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::fuzz::Fuzz;

    #[test]
    fn a_window_is_told_from_a_browser() {
        let title = |text: &str| Some(Attach::Title(text.into()));
        for (text, wanted) in [
            ("pid:12", Some(Attach::Pid(12))),
            ("id=0x1f", Some(Attach::Id(WindowId(31)))),
            ("0x1f", Some(Attach::Id(WindowId(31)))),
            ("12", Some(Attach::Number(12))),
            ("title:localhost:9222", title("localhost:9222")),
            ("Notes: a.txt", title("Notes: a.txt")),
            ("Meeting at 10:30", title("Meeting at 10:30")),
            ("localhost:9222", None),
            ("ws://127.0.0.1:9222/devtools/browser/1", None),
        ] {
            assert_eq!(Attach::parse(text).unwrap(), wanted, "{text}");
        }
        for bad in ["", "pid:", "pid:-1", "pid:99999999999", "id:x", "title: "] {
            assert!(Attach::parse(bad).is_err(), "{bad}");
        }
    }

    #[test]
    fn fuzzed_targets_never_match_every_title() {
        Fuzz::of(["pid:42", "id=0x2a", "title: A: b", "ws://[::1]:9222/a", "7"]).text(|text| {
            let parsed = Attach::parse(text);
            assert!(!matches!(&parsed, Ok(Some(Attach::Title(title))) if title.trim().is_empty()));
            parsed.is_ok()
        });
    }
}
