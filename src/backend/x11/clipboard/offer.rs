//! Serving text as the selection's owner.

use std::sync::Arc;
use std::time::Instant;

use x11rb::protocol::xproto::{
    Atom, AtomEnum, ChangeWindowAttributesAux, ConnectionExt as _, EventMask,
    SELECTION_NOTIFY_EVENT, SelectionNotifyEvent, SelectionRequestEvent, Timestamp, Window,
};

use super::ABANDON_AFTER;
use crate::backend::x11::link::{Link, Outcome};
use crate::backend::x11::text;

/// The bytes in one piece of a transfer. It fits a request on any server, and the 400 kB that Tk
/// reads at once.
const PIECE: usize = 240 * 1024;

/// The text that glass has put on the clipboard, and its transfers in progress.
#[derive(Default)]
pub(super) struct Offer {
    owned: Option<(Arc<String>, Timestamp)>,
    transfers: Vec<Transfer>,
}

/// Text on its way to one requestor. It is finished even if something else is copied meanwhile.
struct Transfer {
    requestor: Window,
    property: Atom,
    kind: Atom,
    text: Arc<String>,
    sent: usize,
    last_progress: Instant,
}

impl Transfer {
    /// Writes the next piece, and says whether it was the empty one that ends the transfer.
    fn write(&mut self, link: &Link) -> Outcome<bool> {
        let end = self.text.floor_char_boundary(self.sent + PIECE);
        let piece = self.text.get(self.sent..end).unwrap_or_default();
        if self.kind == u32::from(AtomEnum::STRING) {
            link.set_bytes(self.requestor, self.property, self.kind, &text::to_latin1(piece))?;
        } else {
            link.set_bytes(self.requestor, self.property, self.kind, piece.as_bytes())?;
        }
        (self.sent, self.last_progress) = (end, Instant::now());
        Ok(piece.is_empty())
    }
}

impl Offer {
    pub(super) fn text(&self) -> Option<&str> {
        self.owned.as_ref().map(|(text, _)| text.as_str())
    }

    pub(super) fn own(&mut self, link: &Link, text: String) -> Outcome {
        let time = link.now()?;
        link.conn.set_selection_owner(link.own_window, link.atoms.CLIPBOARD, time)?.check()?;
        self.owned = Some((Arc::new(text), time));
        self.release_if_lost(link)
    }

    /// Drops the text if another client owns the selection.
    ///
    /// This asks the server, since the event of a loss may be older than our latest claim.
    pub(super) fn release_if_lost(&mut self, link: &Link) -> Outcome {
        if link.conn.get_selection_owner(link.atoms.CLIPBOARD)?.reply()?.owner != link.own_window {
            self.owned = None;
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
        Ok(())
    }

    fn convert(
        &mut self,
        link: &Link,
        requestor: Window,
        target: Atom,
        property: Atom,
    ) -> Outcome<bool> {
        let Some((text, since)) = &self.owned else { return Ok(false) };
        let atoms = &link.atoms;
        let texts = [atoms.UTF8_STRING, atoms.TEXT_PLAIN_UTF8, atoms.TEXT, AtomEnum::STRING.into()];
        self.transfers.retain(|old| (old.requestor, old.property) != (requestor, property));
        if target == atoms.TARGETS {
            let targets = [&[atoms.TARGETS, atoms.TIMESTAMP][..], &texts].concat();
            link.set_words(requestor, property, AtomEnum::ATOM, &targets)?;
        } else if target == atoms.TIMESTAMP {
            link.set_words(requestor, property, AtomEnum::INTEGER, &[*since])?;
        } else if texts.contains(&target) {
            let kind = if target == atoms.TEXT { atoms.UTF8_STRING } else { target };
            let (text, last_progress) = (text.clone(), Instant::now());
            let mut transfer = Transfer { requestor, property, kind, text, sent: 0, last_progress };
            if transfer.text.len() <= PIECE {
                return transfer.write(link).map(|_| true);
            }
            let aux = ChangeWindowAttributesAux::new().event_mask(EventMask::PROPERTY_CHANGE);
            link.conn.change_window_attributes(requestor, &aux)?;
            // The size is a lower bound, and Latin-1 takes one byte for each character.
            let at_least = u32::try_from(transfer.text.chars().count()).unwrap_or(u32::MAX);
            link.set_words(requestor, property, atoms.INCR, &[at_least])?;
            self.transfers.push(transfer);
        } else {
            return Ok(false);
        }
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
        if let Some(transfer) = self.transfers.iter_mut().find(|it| is_meant(it))
            && transfer.write(link)?
        {
            self.transfers.retain(|it| !is_meant(it));
        }
        Ok(())
    }

    /// Drops transfers that stand still, and says whether any are left.
    pub(super) fn prune(&mut self) -> bool {
        self.transfers.retain(|transfer| transfer.last_progress.elapsed() < ABANDON_AFTER);
        !self.transfers.is_empty()
    }
}
