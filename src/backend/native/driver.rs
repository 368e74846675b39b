//! Runs a program of this system on its desktop.

use std::sync::Arc;
use std::time::Duration;

use async_trait::async_trait;
use futures_util::future::BoxFuture;
use tokio::time::timeout;

#[cfg(feature = "browser")]
use crate::backend::browser::Embedded;
use crate::backend::{
    App, Desktop, Driver, EndedBy, Environment, LaunchContext, ProcessCheck, Running, TERM_GRACE,
};
use crate::{Exit, Result, process};

/// How long a display gets to show that it still answers.
const HEALTH_TIMEOUT: Duration = Duration::from_secs(2);

/// The driver for a program that runs on this system's desktop.
pub(in crate::backend) struct NativeDriver {
    /// The launcher of the browser inside the program, if it has one.
    #[cfg(feature = "browser")]
    pub embedded: Option<Embedded>,
}

#[async_trait]
impl Driver for NativeDriver {
    async fn open(&self, cx: &LaunchContext<'_>) -> Result<Arc<dyn Environment>> {
        let start = Desktop::start(cx.scope, cx.desktop);
        let desktop = cx.in_time("the display did not start", start).await?;
        Ok(Arc::new(NativeDesktop {
            desktop,
            #[cfg(feature = "browser")]
            embedded: self.embedded.clone(),
        }))
    }
}

/// The display and buses, which a restart keeps.
struct NativeDesktop {
    desktop: Desktop,
    #[cfg(feature = "browser")]
    embedded: Option<Embedded>,
}

#[async_trait]
impl Environment for NativeDesktop {
    async fn launch(&self, cx: &LaunchContext<'_>) -> Result<Running> {
        let desktop = &self.desktop;
        desktop.services.iter().for_each(|services| services.reset());
        #[cfg(target_os = "linux")]
        let (access, check) = {
            let (mut access, clock) = (desktop.access.clone(), &cx.desktop.clock);
            access.extend(&super::faketime::access(clock)?);
            (access, clock.start.map(|_| super::faketime::check as ProcessCheck))
        };
        #[cfg(not(target_os = "linux"))]
        let (access, check) = (desktop.access.clone(), None::<ProcessCheck>);
        let running = |processes: process::App| {
            let processes = Arc::new(processes);
            Running {
                processes: Some(processes.clone()),
                check,
                ..Running::new(processes, desktop.clone())
            }
        };
        #[cfg(all(windows, feature = "windows"))]
        let hand_off = Some(crate::backend::windows::watch_for_hand_off(desktop, cx).await?);
        #[cfg(not(all(windows, feature = "windows")))]
        let hand_off = None;
        #[cfg(feature = "browser")]
        if let Some(embedded) = &self.embedded {
            let start = embedded.launch(cx, &access);
            let (processes, web) = cx.in_time("the app did not answer as Chromium", start).await?;
            return Ok(Running { web: Some(web), hand_off, ..running(processes) });
        }
        let processes = cx.scope.launch(cx.app, &access, cx.logs).await?;
        Ok(Running { hand_off, ..running(processes) })
    }

    async fn is_reusable(&self) -> bool {
        let Desktop { display, accessibility, .. } = &self.desktop;
        let check = async {
            display.screen.surfaces().await?;
            match accessibility {
                Some(accessibility) => accessibility.tree(HEALTH_TIMEOUT).await.map(drop),
                None => Ok(()),
            }
        };
        matches!(timeout(HEALTH_TIMEOUT, check).await, Ok(Ok(())))
    }
}

#[async_trait]
impl App for process::App {
    fn owns(&self, pid: u32) -> bool {
        self.owns(pid)
    }

    fn exit(&self) -> Option<Exit> {
        self.exit()
    }

    async fn exited(&self) -> Exit {
        self.exited().await
    }

    fn is_gone(&self) -> bool {
        self.is_gone()
    }

    async fn gone(&self) {
        self.gone().await;
    }

    fn is_busy(&self) -> bool {
        self.is_busy()
    }

    async fn flush_output(&self) {
        self.flush_output().await;
    }

    async fn stop(&self, ended: BoxFuture<'_, ()>) -> EndedBy {
        let obeys = self.terminate() && timeout(TERM_GRACE, ended).await.is_ok();
        if obeys { EndedBy::Term } else { EndedBy::Kill }
    }

    async fn kill(&self) {
        self.kill().await;
    }
}
