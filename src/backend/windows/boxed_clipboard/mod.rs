//! The clipboard of an app in a sandbox.
//!
//! A desktop has one clipboard, and Sandboxie can only open it to a box or close it. So the session
//! keeps content of its own, and borrows the desktop's clipboard for each turn at the input.

mod keeper;
mod lender;
mod snapshot;

use std::sync::{Arc, Mutex, Weak};
use std::time::Duration;

use async_trait::async_trait;
use tokio::time::{Instant, sleep, timeout};

use self::lender::Lender;
use super::threads::blocking;
use super::{access, clipboard, formats};
use crate::Result;
use crate::backend::{
    Clip, ClipFormat, Clipboard, Display, InputLock, Screen, SharedDesktop, Surface, SurfaceFilter,
};
use crate::process::Scope;
use crate::runtime::{self, lock};

/// The longest that an app which is behind with its input keeps the clipboard.
const CATCH_UP_TIMEOUT: Duration = Duration::from_secs(3);
/// How long the app keeps the clipboard after it has handled its input. It may copy or paste a
/// moment later, and a further action within this time saves another exchange.
const LINGER: Duration = Duration::from_secs(1);
/// The age from which a loan takes on no further turn, so that other sessions get theirs.
const MAX_LOAN: Duration = Duration::from_secs(5);

/// Gives `display` a clipboard of its own, if the scope's apps run in a box.
pub(in crate::backend) fn separate_clipboard(display: &mut Display, scope: &Scope) {
    let (Some(switch), Some(desktop)) = (scope.clipboard_switch(), display.shared_desktop.clone())
    else {
        return;
    };
    let lender = Arc::new(Mutex::new(Lender::new(switch)));
    let closing = lender.clone();
    scope.before_box_removal(move || lock(&closing).close());
    let (screen, claim, loan) = (display.screen.clone(), Mutex::default(), Mutex::default());
    let boxed = Arc::new(BoxedClipboard { lender, desktop, screen, claim, loan });
    display.clipboard = Some(boxed.clone());
    display.shared_desktop = Some(boxed);
}

struct BoxedClipboard {
    lender: Arc<Mutex<Lender>>,
    desktop: Arc<dyn SharedDesktop>,
    screen: Arc<dyn Screen>,
    claim: Mutex<Option<SurfaceFilter>>,
    loan: Mutex<Weak<Loan>>,
}

/// The time for which the app has the desktop's clipboard, and no other session sends input.
/// Dropping it gives the user's content back.
struct Loan {
    lender: Arc<Mutex<Lender>>,
    began: Instant,
    turn: Option<InputLock>,
}

impl Drop for Loan {
    fn drop(&mut self) {
        let (lender, turn) = (self.lender.clone(), self.turn.take());
        runtime::detach(async move {
            if let Err(error) = blocking(move || lock(&lender).take_back()).await {
                tracing::warn!("cannot yet put the user's clipboard back: {error}");
            }
            drop(turn);
        });
    }
}

/// One turn at the input, which keeps its loan until the app has handled that and [`LINGER`] is over.
struct Turn {
    loan: Arc<Loan>,
    screen: Arc<dyn Screen>,
    claim: Option<SurfaceFilter>,
}

impl Drop for Turn {
    fn drop(&mut self) {
        let (loan, screen, claim) = (self.loan.clone(), self.screen.clone(), self.claim.take());
        let catch_up = async move {
            let (surfaces, is_own) = (screen.surfaces().await.ok()?, claim?);
            let window = surfaces.iter().find(|it| it.focused && is_own(it))?;
            screen.round_trip(window.id).await.ok()
        };
        runtime::detach(async move {
            let _ = timeout(CATCH_UP_TIMEOUT, catch_up).await;
            sleep(LINGER).await;
            drop(loan);
        });
    }
}

#[async_trait]
impl SharedDesktop for BoxedClipboard {
    fn claim(&self, filter: SurfaceFilter) {
        *lock(&self.claim) = Some(filter.clone());
        self.desktop.claim(filter);
    }

    fn minimised(&self) -> Vec<Surface> {
        self.desktop.minimised()
    }

    async fn lock_input(&self) -> Result<InputLock> {
        let running = lock(&self.loan).upgrade().filter(|loan| loan.began.elapsed() < MAX_LOAN);
        let loan = match running {
            Some(loan) => loan,
            None => {
                let turn = Some(self.desktop.lock_input().await?);
                Arc::new(Loan { lender: self.lender.clone(), began: Instant::now(), turn })
            }
        };
        *lock(&self.loan) = Arc::downgrade(&loan);
        // The work holds the loan too, so that this ends after it even if the call is dropped.
        let held = loan.clone();
        blocking(move || access::check_desktop().and_then(|()| lock(&held.lender).lend())).await?;
        Ok(Box::new(Turn { loan, screen: self.screen.clone(), claim: lock(&self.claim).clone() }))
    }
}

#[async_trait]
impl Clipboard for BoxedClipboard {
    async fn read(&self, format: ClipFormat, max_bytes: usize) -> Result<Option<Clip>> {
        let lender = self.lender.clone();
        blocking(move || {
            let block = lock(&lender).read(format)?;
            block.map(|block| clipboard::clip_of(format, block, max_bytes)).transpose()
        })
        .await
    }

    async fn write(&self, clip: Clip) -> Result<()> {
        let lender = self.lender.clone();
        blocking(move || {
            let blocks = formats::encode(clip)?;
            lock(&lender).write(blocks)
        })
        .await
    }
}
