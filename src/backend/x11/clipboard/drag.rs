//! The source's side of XDND, the protocol for dragging between X clients.

use std::time::Duration;

use async_trait::async_trait;
use tokio::sync::mpsc;
use tokio::time::{sleep, timeout};
use x11rb::protocol::xproto::{
    Atom, AtomEnum, ClientMessageEvent, ConnectionExt as _, EventMask, Window,
};

use super::Selection;
use crate::backend::x11::hints::words;
use crate::backend::x11::link::{Link, Outcome, coordinate};
use crate::backend::x11::worker::Worker;
use crate::backend::{Clip, DragSource, DropAnswer, mime};
use crate::{Error, Point, Result};

const VERSION: u32 = 5;
const ANSWER_TIMEOUT: Duration = Duration::from_secs(2);
/// How often an app is asked again. Some refuse until they have looked at the content.
const MAX_POSITIONS: u32 = 12;
const POSITION_INTERVAL: Duration = Duration::from_millis(25);

/// The window at `at` that takes drags, and its version of the protocol.
fn aware_window(link: &Link, at: Point) -> Outcome<Option<(Window, u32)>> {
    let (mut window, x, y) = (link.root, coordinate(at.x), coordinate(at.y));
    loop {
        window = link.conn.translate_coordinates(link.root, window, x, y)?.reply()?.child;
        if window == x11rb::NONE {
            return Ok(None);
        }
        let aware =
            link.conn.get_property(false, window, link.atoms.XdndAware, AtomEnum::ANY, 0, 1);
        if let Some(&version) = words(&aware?.reply()?).first() {
            return Ok(Some((window, version.min(VERSION))));
        }
    }
}

fn tell(link: &Link, window: Window, kind: Atom, [a, b, c, d]: [u32; 4]) -> Outcome {
    let message = ClientMessageEvent::new(32, window, kind, [link.own_window, a, b, c, d]);
    link.conn.send_event(false, window, EventMask::NO_EVENT, message)?;
    Ok(())
}

impl Selection {
    /// Has a drag of `clip` enter the window at `at`, if that takes drags.
    fn enter(&mut self, clip: Clip, at: Point) -> Outcome<Option<Window>> {
        let link = &self.link;
        let Some((window, version)) = aware_window(link, at)? else { return Ok(None) };
        self.dragged.own(link, mime::encode(clip))?;
        let types = Vec::from_iter(self.dragged.targets());
        link.set_words(link.own_window, link.atoms.XdndTypeList, AtomEnum::ATOM, &types)?;
        let [a, b, c] = [0, 1, 2].map(|index| types.get(index).copied().unwrap_or(x11rb::NONE));
        let flags = version << 24 | u32::from(types.len() > 3);
        tell(link, window, link.atoms.XdndEnter, [flags, a, b, c]).map(|()| Some(window))
    }
}

#[async_trait]
impl DragSource for Worker<Selection> {
    async fn drop_at(&self, clip: Clip, at: Point) -> Result<DropAnswer> {
        let (sender, mut answers) = mpsc::unbounded_channel();
        let entered = self.call(move |it| {
            it.drag_answers = Some(sender);
            Ok((it.enter(clip, at)?, it.link.atoms, it.dragged.since))
        });
        let (Some(window), atoms, time) = entered.await? else { return Ok(DropAnswer::Refused) };
        let send = |kind, data| self.call(move |it| tell(&it.link, window, kind, data));
        // Whether the next answer of a kind is a yes, or `None` if there is none in time.
        let mut says_yes = async |kind| loop {
            let answer = timeout(ANSWER_TIMEOUT, answers.recv()).await.ok()??;
            if answer.type_ == kind {
                return Some(answer.data.as_data32()[1] & 1 == 1);
            }
        };
        let [x, y] = [at.x, at.y].map(|it| u32::from(coordinate(it).cast_unsigned()));
        let mut is_wanted = None;
        for _ in 0..MAX_POSITIONS {
            send(atoms.XdndPosition, [0, x << 16 | y, time, atoms.XdndActionCopy]).await?;
            let earlier = std::mem::replace(&mut is_wanted, says_yes(atoms.XdndStatus).await);
            // The first yes may be for the whole window.
            if is_wanted.is_none() || (earlier, is_wanted) == (Some(true), Some(true)) {
                break;
            }
            sleep(POSITION_INTERVAL).await;
        }
        if is_wanted != Some(true) {
            send(atoms.XdndLeave, [0; 4]).await?;
            let silence = || Error::timeout("the app is not responding");
            return is_wanted.map(|_| DropAnswer::Refused).ok_or_else(silence);
        }
        send(atoms.XdndDrop, [0, time, 0, 0]).await?;
        // An app may use a drop without saying so, or ask a question first.
        let is_taken = says_yes(atoms.XdndFinished).await == Some(true);
        Ok(if is_taken { DropAnswer::Taken } else { DropAnswer::Unknown })
    }
}
