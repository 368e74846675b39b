//! Serving content as the selection's owner.

use std::sync::Arc;
use std::time::Instant;

use x11rb::protocol::xproto::{
    Atom, AtomEnum, ChangeWindowAttributesAux, ConnectionExt as _, EventMask,
    SELECTION_NOTIFY_EVENT, SelectionNotifyEvent, SelectionRequestEvent, Timestamp, Window,
};

use super::ABANDON_AFTER;
use crate::backend::Served;
use crate::backend::mime::Offered;
use crate::backend::x11::link::{Link, Outcome};
use crate::backend::x11::text;

/// The bytes in one piece of a transfer. It fits a request on any server, and the 400 kB that Tk
/// reads at once.
const PIECE: usize = 240 * 1024;

/// What glass has put in one selection, and its transfers in progress.
pub(super) struct Offer {
    pub selection: Atom,
    /// When the selection was claimed.
    pub since: Timestamp,
    /// The content under each of its targets. It is empty while another client owns the selection.
    content: Vec<(Atom, Arc<[u8]>)>,
    transfers: Vec<Transfer>,
    served_at: Option<Instant>,
}

/// Bytes on their way to one requestor. It is finished even if something else is copied meanwhile.
struct Transfer {
    requestor: Window,
    property: Atom,
    kind: Atom,
    bytes: Arc<[u8]>,
    sent: usize,
    last_progress: Instant,
}

impl Transfer {
    /// Writes the next piece, and says whether it was the empty one that ends the transfer.
    fn write(&mut self, link: &Link) -> Outcome<bool> {
        let mut end = self.bytes.len().min(self.sent + PIECE);
        // Tk decodes each piece by itself, so none ends inside a character.
        for _ in 0..3 {
            end -= usize::from(self.bytes.get(end).is_some_and(|byte| byte & 0xc0 == 0x80));
        }
        let piece = self.bytes.get(self.sent..end).unwrap_or_default();
        link.set_bytes(self.requestor, self.property, self.kind, piece)?;
        (self.sent, self.last_progress) = (end, Instant::now());
        Ok(piece.is_empty())
    }
}

impl Offer {
    pub(super) fn new(selection: Atom) -> Self {
        Self { selection, since: 0, content: Vec::new(), transfers: Vec::new(), served_at: None }
    }

    /// Whether a requestor can still get anything.
    pub(super) fn is_in_use(&self) -> bool {
        !(self.content.is_empty() && self.transfers.is_empty())
    }

    pub(super) fn last_served(&self) -> Option<Served> {
        self.served_at.map(|at| Served { at, is_partial: !self.transfers.is_empty() })
    }

    /// Notes the time once the server has passed an answer on, so that no later ping overtakes it.
    fn note_served(&mut self, link: &Link) -> Outcome {
        link.sync()?;
        self.served_at = Some(Instant::now());
        Ok(())
    }

    pub(super) fn bytes(&self, target: Atom) -> Option<&Arc<[u8]>> {
        self.content.iter().find(|(offered, _)| *offered == target).map(|(_, bytes)| bytes)
    }

    pub(super) fn targets(&self) -> impl Iterator<Item = Atom> {
        self.content.iter().map(|(target, _)| *target)
    }

    pub(super) fn own(&mut self, link: &Link, offered: Offered) -> Outcome {
        let content = offered.into_iter().map(|(kind, bytes)| Ok((link.atom(kind)?, bytes)));
        let (content, time) = (content.collect::<Outcome<_>>()?, link.now()?);
        link.conn.set_selection_owner(link.own_window, self.selection, time)?.check()?;
        (self.content, self.since) = (content, time);
        self.release_if_lost(link)
    }

    /// Drops the content if another client owns the selection.
    ///
    /// This asks the server, since the event of a loss may be older than our latest claim.
    pub(super) fn release_if_lost(&mut self, link: &Link) -> Outcome {
        if link.conn.get_selection_owner(self.selection)?.reply()?.owner != link.own_window {
            self.content.clear();
        }
        Ok(())
    }

    pub(super) fn serve(&mut self, link: &Link, request: &SelectionRequestEvent) -> Outcome {
        let SelectionRequestEvent { time, requestor, selection, target, .. } = *request;
        let property = if request.property == x11rb::NONE { target } else { request.property };
        let converted = self.convert(link, requestor, target, property)?;
        let notice = SelectionNotifyEvent {
            response_type: SELECTION_NOTIFY_EVENT,
            sequence: 0,
            time,
            requestor,
            selection,
            target,
            property: if converted { property } else { x11rb::NONE },
        };
        link.conn.send_event(false, requestor, EventMask::NO_EVENT, notice)?;
        self.note_served(link)
    }

    fn convert(
        &mut self,
        link: &Link,
        requestor: Window,
        target: Atom,
        property: Atom,
    ) -> Outcome<bool> {
        if self.content.is_empty() {
            return Ok(false);
        }
        let (atoms, latin1) = (&link.atoms, Atom::from(AtomEnum::STRING));
        self.transfers.retain(|old| (old.requestor, old.property) != (requestor, property));
        let utf8 = self.bytes(atoms.UTF8_STRING);
        let (kind, bytes) = match (self.bytes(target), utf8) {
            _ if target == atoms.TARGETS => {
                let older = utf8.map(|_| [atoms.TEXT, latin1]).into_iter().flatten();
                let all = [atoms.TARGETS, atoms.TIMESTAMP].into_iter().chain(self.targets());
                let all = Vec::from_iter(all.chain(older));
                return link.set_words(requestor, property, AtomEnum::ATOM, &all).map(|()| true);
            }
            _ if target == atoms.TIMESTAMP => {
                link.set_words(requestor, property, AtomEnum::INTEGER, &[self.since])?;
                return Ok(true);
            }
            (Some(bytes), _) => (target, bytes.clone()),
            (_, Some(utf8)) if target == atoms.TEXT => (atoms.UTF8_STRING, utf8.clone()),
            (_, Some(utf8)) if target == latin1 => {
                (latin1, text::to_latin1(&String::from_utf8_lossy(utf8)).into())
            }
            _ => return Ok(false),
        };
        let (length, last_progress) = (bytes.len(), Instant::now());
        let mut transfer = Transfer { requestor, property, kind, bytes, sent: 0, last_progress };
        if length <= PIECE {
            return transfer.write(link).map(|_| true);
        }
        let aux = ChangeWindowAttributesAux::new().event_mask(EventMask::PROPERTY_CHANGE);
        link.conn.change_window_attributes(requestor, &aux)?;
        link.set_words(requestor, property, atoms.INCR, &[length.try_into().unwrap_or(u32::MAX)])?;
        self.transfers.push(transfer);
        Ok(true)
    }

    /// Sends the next piece of a transfer, which a requestor asks for by deleting what it has read.
    pub(super) fn send_next_piece(
        &mut self,
        link: &Link,
        window: Window,
        property: Atom,
    ) -> Outcome {
        let is_meant = |it: &Transfer| (it.requestor, it.property) == (window, property);
        let Some(transfer) = self.transfers.iter_mut().find(|it| is_meant(it)) else {
            return Ok(());
        };
        if transfer.write(link)? {
            self.transfers.retain(|it| !is_meant(it));
        }
        self.note_served(link)
    }

    /// Drops transfers that stand still, and says whether any are left.
    pub(super) fn prune(&mut self) -> bool {
        self.transfers.retain(|transfer| transfer.last_progress.elapsed() < ABANDON_AFTER);
        !self.transfers.is_empty()
    }
}
