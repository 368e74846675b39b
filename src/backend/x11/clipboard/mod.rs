//! The clipboard and drags, on a connection of their own so that large transfers delay nothing.

mod drag;
mod offer;
mod read;

use std::collections::VecDeque;
use std::time::{Duration, Instant};

use async_trait::async_trait;
use tokio::sync::{mpsc, oneshot};
use x11rb::connection::SequenceNumber;
use x11rb::protocol::Event;
use x11rb::protocol::xfixes::{self, ConnectionExt as _, SelectionEventMask};
use x11rb::protocol::xproto::{ClientMessageEvent, ConnectionExt as _, Property};

use self::offer::Offer;
use self::read::{Read, Reply, Wanted};
use super::link::{Link, Outcome};
use super::worker::{Worker, WorkerState, answer};
use crate::Result;
use crate::backend::{Clip, ClipFormat, Clipboard, Served, clipboard_lacks, mime};

/// How long a transfer may make no progress before it is dropped, if no caller waits for it.
const ABANDON_AFTER: Duration = Duration::from_secs(60);
/// How long a stalled transfer that no caller waits for may hold up the next one.
const STALLED_AFTER: Duration = Duration::from_secs(1);

/// The state of the clipboard's connection: what glass offers, and the reads in progress.
pub(super) struct Selection {
    link: Link,
    offer: Offer,
    dragged: Offer,
    /// Where the answers to the latest drag go.
    drag_answers: Option<mpsc::UnboundedSender<ClientMessageEvent>>,
    reads: Vec<Read>,
    /// The reads that wait their turn, because some owners ignore requests that come during a
    /// transfer.
    queue: VecDeque<(Wanted, Reply)>,
}

impl Selection {
    pub(super) fn new(link: Link) -> Outcome<Self> {
        link.require_extension(xfixes::X11_EXTENSION_NAME)?;
        link.conn.xfixes_query_version(2, 0)?.reply()?;
        let changes = SelectionEventMask::SET_SELECTION_OWNER
            | SelectionEventMask::SELECTION_WINDOW_DESTROY
            | SelectionEventMask::SELECTION_CLIENT_CLOSE;
        link.conn.xfixes_select_selection_input(link.own_window, link.atoms.CLIPBOARD, changes)?;
        let [offer, dragged] = [link.atoms.CLIPBOARD, link.atoms.XdndSelection].map(Offer::new);
        let (drag_answers, reads, queue) = Default::default();
        Ok(Self { link, offer, dragged, drag_answers, reads, queue })
    }

    fn begin_read(&mut self, wanted: Wanted, reply: Reply) -> Outcome {
        let link = &self.link;
        match link.conn.get_selection_owner(link.atoms.CLIPBOARD)?.reply()?.owner {
            x11rb::NONE => drop(reply.send(Ok(None))),
            owner if owner == link.own_window => {
                let find = |kind| Some(wanted.decode(link, kind, self.offer.bytes(kind)?.to_vec()));
                let found = wanted.targets(link)?.into_iter().find_map(find);
                let _ = reply.send(found.unwrap_or_else(|| Err(clipboard_lacks(wanted.format))));
            }
            _ => self.reads.push(Read::begin(link, wanted, reply)?),
        }
        Ok(())
    }

    /// Queues the waiting reads again for the new owner, since the old one may never answer.
    fn owner_changed(&mut self, sequence: SequenceNumber) {
        let older = self.reads.iter_mut().filter(|read| read.began <= sequence);
        self.queue.extend(older.filter_map(Read::supersede));
    }
}

impl WorkerState for Selection {
    fn link(&self) -> &Link {
        &self.link
    }

    fn handle(&mut self, event: Event, sequence: SequenceNumber) -> Outcome {
        let link = &self.link;
        let mut reads = self.reads.iter_mut();
        match event {
            Event::ClientMessage(message) => {
                let _ = self.drag_answers.as_ref().map(|answers| answers.send(message));
                Ok(())
            }
            Event::SelectionRequest(request) if request.selection == self.dragged.selection => {
                self.dragged.serve(link, &request)
            }
            Event::SelectionRequest(request) => self.offer.serve(link, &request),
            Event::SelectionClear(_) => self.offer.release_if_lost(link),
            Event::XfixesSelectionNotify(_) => {
                self.owner_changed(sequence);
                Ok(())
            }
            Event::SelectionNotify(notice) => reads
                .find(|read| read.window == notice.requestor)
                .map_or(Ok(()), |read| read.answered(link, &notice)),
            Event::PropertyNotify(change) if change.state == Property::DELETE => {
                self.dragged.send_next_piece(link, change.window, change.atom)?;
                self.offer.send_next_piece(link, change.window, change.atom)
            }
            Event::PropertyNotify(change) if change.atom == link.atoms._GLASS_SELECTION => reads
                .find(|read| read.window == change.window)
                .map_or(Ok(()), |read| read.piece_arrived(link)),
            _ => Ok(()),
        }
    }

    fn tick(&mut self) -> Outcome<Option<Instant>> {
        for read in self.reads.extract_if(.., |read| read.is_over()) {
            self.link.conn.destroy_window(read.window)?;
        }
        self.queue.retain(|(_, reply)| !reply.is_closed());
        while !self.reads.iter().any(Read::occupies_owner)
            && let Some((wanted, reply)) = self.queue.pop_front()
        {
            self.begin_read(wanted, reply)?;
        }
        if !self.queue.is_empty() {
            return Ok(Some(Instant::now() + STALLED_AFTER));
        }
        let busy = (self.offer.prune() | self.dragged.prune()) || !self.reads.is_empty();
        Ok(busy.then(|| Instant::now() + ABANDON_AFTER))
    }
}

#[async_trait]
impl Clipboard for Worker<Selection> {
    async fn read(&self, format: ClipFormat, max_bytes: usize) -> Result<Option<Clip>> {
        let (reply, clip) = oneshot::channel();
        self.call(move |selection| {
            selection.queue.push_back((Wanted { format, max_bytes }, reply));
            Ok(())
        })
        .await?;
        answer(clip).await?
    }

    async fn write(&self, clip: Clip) -> Result<()> {
        self.call(|selection| selection.offer.own(&selection.link, mime::encode(clip))).await
    }

    async fn last_served(&self) -> Option<Served> {
        let served = self.call(|selection| {
            if selection.offer.is_in_use() {
                selection.link.sync()?;
                selection.pump()?;
            }
            Ok(selection.offer.last_served())
        });
        served.await.ok()?
    }
}
