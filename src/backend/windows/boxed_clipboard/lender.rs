//! Exchanging the user's content on the desktop's clipboard for the session's, and back. Every call
//! blocks.

use super::keeper::Keeper;
use super::snapshot::{self, has_user_copied};
use crate::backend::windows::clipboard::Open;
use crate::backend::windows::formats::{self, Block};
use crate::backend::{ClipFormat, clipboard_lacks};
use crate::process::ClipboardSwitch;
use crate::{Error, Result};

/// The session's clipboard, and the user's while the session's is in its place.
pub(super) struct Lender {
    /// The switch of the box, or `None` once the session is over.
    switch: Option<ClipboardSwitch>,
    own: Vec<Block>,
    /// The user's content, for as long as it is off the desktop's clipboard.
    users: Option<Vec<Block>>,
    /// The process that has a copy of `users`, from the first loan on.
    keeper: Option<Keeper>,
    /// Why a copy of the app's may be missing from `own`.
    loss: Option<String>,
}

impl Lender {
    pub(super) fn new(switch: ClipboardSwitch) -> Self {
        Self { switch: Some(switch), own: Vec::new(), users: None, keeper: None, loss: None }
    }

    /// Puts the session's content on the desktop's clipboard, and opens that to the box.
    ///
    /// Content of the user's that could not be put back stays, and the box stays closed. That is an
    /// error only if there is something to paste.
    pub(super) fn lend(&mut self) -> Result<()> {
        let Some(switch) = self.switch.clone().filter(ClipboardSwitch::has_box) else {
            return Ok(());
        };
        if self.lent()?.is_some() {
            return Ok(());
        }
        let open = Open::wait()?;
        match self.secure(&open) {
            Ok(users) => self.users = Some(users),
            Err(reason) => {
                let loss = self.loss.insert(format!("the app cannot copy or paste {reason}"));
                return if self.own.is_empty() { Ok(()) } else { Err(Error::denied(&**loss)) };
            }
        }
        let lent = snapshot::put(&open, &self.own);
        drop(open);
        let lent = lent.and_then(|()| switch.set(true));
        lent.inspect_err(|_| drop(self.take_back()))
    }

    /// Copies the user's content, and gives it to the keeper too. The error is for the user.
    fn secure(&mut self, open: &Open) -> Result<Vec<Block>, String> {
        let users = snapshot::take(open).map_err(|content| {
            format!(
                "while your own clipboard holds {content}, which glass could not put back; copy \
                 something else"
            )
        })?;
        let keeper = self.keeper.take().map_or_else(Keeper::start, Ok);
        let keeper = keeper.and_then(|mut keeper| keeper.hold(&users).map(|()| keeper));
        self.keeper = Some(keeper.map_err(|cause| {
            format!("without the process that keeps your own clipboard safe, which failed: {cause}")
        })?);
        Ok(users)
    }

    /// The desktop's clipboard, if the session's content is on it. A copy of the user's ends the loan.
    fn lent(&mut self) -> Result<Option<Open>> {
        let open = self.users.is_some().then(Open::wait).transpose()?;
        if !open.as_ref().is_some_and(has_user_copied) {
            return Ok(open);
        }
        drop(open);
        self.take_back().map(|()| None)
    }

    /// Closes the clipboard to the box, keeps what the app has copied, and puts the user's content
    /// back unless they have copied something newer.
    pub(super) fn take_back(&mut self) -> Result<()> {
        let Some(switch) = self.switch.as_ref().filter(|_| self.users.is_some()) else {
            return Ok(());
        };
        let closed = switch.set(false);
        let open = Open::wait()?;
        if !has_user_copied(&open) {
            self.collect(&open);
            snapshot::put(&open, self.users.as_deref().unwrap_or_default())?;
        }
        self.users = None;
        self.keeper.iter_mut().for_each(Keeper::release);
        closed
    }

    /// Takes the clipboard back for good.
    pub(super) fn close(&mut self) {
        if let Err(error) = self.take_back() {
            tracing::warn!("cannot put the user's clipboard back: {error}");
        }
        (self.switch, self.keeper) = (None, None);
    }

    fn collect(&mut self, open: &Open) {
        let content = snapshot::take(open);
        self.loss =
            content.as_ref().err().map(|it| format!("the app has copied {it}, which is lost"));
        self.own = content.unwrap_or_default();
    }

    /// The best block for `format`, or `None` if nothing was copied.
    pub(super) fn read(&mut self, format: ClipFormat) -> Result<Option<Block>> {
        if let Some(open) = self.lent()? {
            self.collect(&open);
        }
        if self.own.is_empty() {
            return self.loss.as_deref().map_or(Ok(None), |loss| Err(Error::denied(loss)));
        }
        let held = |id| self.own.iter().find(|(own, _)| *own == id).cloned();
        formats::ids(format).into_iter().find_map(held).map(Some).ok_or(clipboard_lacks(format))
    }

    pub(super) fn write(&mut self, blocks: Vec<Block>) -> Result<()> {
        if let Some(open) = self.lent()? {
            snapshot::put(&open, &blocks)?;
        }
        (self.own, self.loss) = (blocks, None);
        Ok(())
    }
}
