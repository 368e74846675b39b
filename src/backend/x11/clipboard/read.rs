//! Reading another client's selection.

use std::time::Instant;

use tokio::sync::oneshot;
use x11rb::connection::SequenceNumber;
use x11rb::protocol::xproto::{
    Atom, AtomEnum, ConnectionExt as _, GetPropertyReply, SelectionNotifyEvent, Window,
};

use super::{ABANDON_AFTER, STALLED_AFTER};
use crate::Result;
use crate::backend::x11::hints::words;
use crate::backend::x11::link::{Link, Outcome};
use crate::backend::x11::text;
use crate::backend::{Clip, ClipFormat, clipboard_is_too_large, clipboard_lacks, mime};

pub(super) type Reply = oneshot::Sender<Result<Option<Clip>>>;

/// What a caller asks of the clipboard.
#[derive(Clone, Copy)]
pub(super) struct Wanted {
    pub format: ClipFormat,
    pub max_bytes: usize,
}

impl Wanted {
    /// The targets that would do, best first.
    pub(super) fn targets(self, link: &Link) -> Outcome<Vec<Atom>> {
        let named = mime::types(self.format).iter().map(|name| link.atom(name));
        let mut targets = named.collect::<Outcome<Vec<_>>>()?;
        if self.format == ClipFormat::Text {
            // GTK ends each line with CR LF under a media type, and not under `UTF8_STRING`.
            targets.swap(0, 1);
            // These say what their encoding is, which the last of the media types does not.
            let last = targets.len().saturating_sub(1);
            targets.splice(last..last, [link.atoms.COMPOUND_TEXT, AtomEnum::STRING.into()]);
            targets.push(link.atoms.TEXT);
        }
        Ok(targets)
    }

    pub(super) fn decode(self, link: &Link, kind: Atom, bytes: Vec<u8>) -> Result<Option<Clip>> {
        match self.format {
            _ if bytes.len() > self.max_bytes => Err(clipboard_is_too_large(self.max_bytes)),
            ClipFormat::Text => Ok(Some(Clip::Text(text::decode(&link.atoms, kind, bytes)))),
            format => mime::decode(format, bytes).map(Some),
        }
    }
}

/// One transfer from the selection's owner. It runs to its end even when the caller has left,
/// because an owner that writes to a destroyed window may crash, and one whose pieces are not taken
/// may serve nobody else.
pub(super) struct Read {
    /// The window that receives the content. It is used for nothing else, so that a late answer cannot
    /// be taken for another.
    pub window: Window,
    pub began: SequenceNumber,
    reply: Option<Reply>,
    wanted: Wanted,
    stage: Stage,
    superseded: bool,
    /// The targets yet to try, best last.
    untried: Vec<Atom>,
    last_progress: Instant,
}

enum Stage {
    Targets,
    Content,
    Pieces { kind: Atom, bytes: Vec<u8> },
    Done,
}

impl Read {
    pub(super) fn begin(link: &Link, wanted: Wanted, reply: Reply) -> Outcome<Self> {
        let (atoms, window) = (&link.atoms, link.hidden_window()?);
        let untried = wanted.targets(link)?.into_iter().rev().collect();
        Ok(Self {
            window,
            began: ask(link, window, atoms.TARGETS)?,
            reply: Some(reply),
            wanted,
            stage: Stage::Targets,
            superseded: false,
            untried,
            last_progress: Instant::now(),
        })
    }

    pub(super) fn occupies_owner(&self) -> bool {
        self.is_wanted() || (!self.superseded && self.last_progress.elapsed() < STALLED_AFTER)
    }

    /// Notes that the selection has a new owner, and returns the caller's request if it still
    /// waits.
    pub(super) fn supersede(&mut self) -> Option<(Wanted, Reply)> {
        self.superseded = true;
        Some((self.wanted, self.reply.take().filter(|reply| !reply.is_closed())?))
    }

    fn is_wanted(&self) -> bool {
        self.reply.as_ref().is_some_and(|reply| !reply.is_closed())
    }

    pub(super) fn is_over(&self) -> bool {
        matches!(self.stage, Stage::Done)
            || (!self.is_wanted() && self.last_progress.elapsed() >= ABANDON_AFTER)
    }

    pub(super) fn answered(&mut self, link: &Link, notice: &SelectionNotifyEvent) -> Outcome {
        let refused = notice.property == x11rb::NONE;
        match self.stage {
            Stage::Targets => {
                // Some owners hand their data to any request, so their list is what counts.
                let listed = self.take_property(link)?;
                if !refused && listed.format == 32 && listed.type_ != link.atoms.INCR {
                    let listed = words(&listed);
                    self.untried.retain(|target| listed.contains(target));
                }
                self.try_next_target(link)
            }
            Stage::Content if refused => self.try_next_target(link),
            Stage::Content => {
                let property = self.take_property(link)?;
                if property.type_ == link.atoms.INCR {
                    self.stage = Stage::Pieces { kind: x11rb::NONE, bytes: Vec::new() };
                } else if property.format != 8 {
                    return self.try_next_target(link);
                } else {
                    self.finish(link, property.type_, property.value);
                }
                Ok(())
            }
            Stage::Pieces { .. } | Stage::Done => Ok(()),
        }
    }

    pub(super) fn piece_arrived(&mut self, link: &Link) -> Outcome {
        if !matches!(self.stage, Stage::Pieces { .. }) {
            return Ok(());
        }
        let (piece, wanted) = (self.take_property(link)?, self.is_wanted());
        let Stage::Pieces { kind, bytes } = &mut self.stage else { return Ok(()) };
        if piece.type_ == x11rb::NONE {
            return Ok(());
        }
        if piece.value.is_empty() {
            let (kind, bytes) = (*kind, std::mem::take(bytes));
            self.finish(link, kind, bytes);
        } else if wanted && bytes.len() + piece.value.len() <= self.wanted.max_bytes {
            *kind = piece.type_;
            bytes.extend(piece.value);
        } else {
            *bytes = Vec::new();
            self.tell(Err(clipboard_is_too_large(self.wanted.max_bytes)));
        }
        Ok(())
    }

    fn try_next_target(&mut self, link: &Link) -> Outcome {
        if let Some(target) = self.untried.pop().filter(|_| self.is_wanted()) {
            self.stage = Stage::Content;
            return ask(link, self.window, target).map(drop);
        }
        self.stage = Stage::Done;
        self.tell(Err(clipboard_lacks(self.wanted.format)));
        Ok(())
    }

    /// Reads just enough to notice that the property is over the limit, and deletes it.
    fn take_property(&mut self, link: &Link) -> Outcome<GetPropertyReply> {
        self.last_progress = Instant::now();
        let name = link.atoms._GLASS_SELECTION;
        let words = (self.wanted.max_bytes / 4 + 1).clamp(1024, 1 << 28) as u32;
        let property = link.conn.get_property(true, self.window, name, AtomEnum::ANY, 0, words)?;
        let property = property.reply()?;
        if property.bytes_after > 0 {
            link.conn.delete_property(self.window, name)?;
        }
        Ok(property)
    }

    fn finish(&mut self, link: &Link, kind: Atom, bytes: Vec<u8>) {
        self.stage = Stage::Done;
        self.tell(self.wanted.decode(link, kind, bytes));
    }

    fn tell(&mut self, result: Result<Option<Clip>>) {
        if let Some(reply) = self.reply.take() {
            let _ = reply.send(result);
        }
    }
}

fn ask(link: &Link, window: Window, target: Atom) -> Outcome<SequenceNumber> {
    let (selection, property) = (link.atoms.CLIPBOARD, link.atoms._GLASS_SELECTION);
    let time = x11rb::CURRENT_TIME;
    Ok(link.conn.convert_selection(window, selection, target, property, time)?.sequence_number())
}
