//! One direction of a relayed connection: bytes and descriptors, moved without blocking.

use std::collections::VecDeque;
use std::io::{IoSlice, IoSliceMut};
use std::mem::MaybeUninit;
use std::os::fd::{AsFd, OwnedFd};

use rustix::io::Errno;
use rustix::net::{
    RecvAncillaryBuffer, RecvAncillaryMessage, RecvFlags, ReturnFlags, SendAncillaryBuffer,
    SendAncillaryMessage, SendFlags,
};

use super::wire::Message;

/// As many descriptors as libwayland takes in one read.
const DESCRIPTORS_AT_ONCE: usize = 28;
const ANCILLARY_SPACE: usize = rustix::cmsg_space!(ScmRights(DESCRIPTORS_AT_ONCE));
/// The most bytes that wait for a stalled receiver. Beyond that, nothing more is read.
const MAX_BYTES: usize = 4 << 20;
const MAX_DESCRIPTORS: usize = 128;

/// The error for a connection that has ended.
pub(super) struct Closed;

/// The buffers of one direction of a connection.
#[derive(Default)]
pub(super) struct MessageQueue {
    /// Bytes that were received, but are not yet a whole message.
    partial: Vec<u8>,
    /// Whole messages on their way out.
    pub outgoing: Vec<u8>,
    /// Descriptors on their way out. They may arrive before their message, but never after it.
    descriptors: VecDeque<OwnedFd>,
}

impl MessageQueue {
    /// Reads once. False if there was nothing to read, or no room for it.
    pub(super) fn receive(&mut self, from: impl AsFd) -> Result<bool, Closed> {
        if self.outgoing.len() > MAX_BYTES || self.descriptors.len() > MAX_DESCRIPTORS {
            return if self.outgoing.is_empty() { Err(Closed) } else { Ok(false) };
        }
        let (mut bytes, mut space) = ([0; 8192], [MaybeUninit::uninit(); ANCILLARY_SPACE]);
        let mut ancillary = RecvAncillaryBuffer::new(&mut space);
        let flags = RecvFlags::DONTWAIT | RecvFlags::CMSG_CLOEXEC;
        let buffers = &mut [IoSliceMut::new(&mut bytes)];
        let count = match rustix::net::recvmsg(from, buffers, &mut ancillary, flags) {
            Ok(got) if got.bytes > 0 && !got.flags.contains(ReturnFlags::CTRUNC) => got.bytes,
            Err(Errno::AGAIN) => return Ok(false),
            _ => return Err(Closed),
        };
        for message in ancillary.drain() {
            if let RecvAncillaryMessage::ScmRights(descriptors) = message {
                self.descriptors.extend(descriptors);
            }
        }
        self.partial.extend_from_slice(bytes.get(..count).unwrap_or_default());
        Ok(true)
    }

    /// Hands each whole message to `pass`, which appends what is to go out in its place.
    pub(super) fn translate(
        &mut self,
        mut pass: impl FnMut(Message<'_>, &mut Vec<u8>),
    ) -> Result<(), Closed> {
        let mut rest = self.partial.as_slice();
        while let Some(message) = Message::take(&mut rest).map_err(|_| Closed)? {
            pass(message, &mut self.outgoing);
        }
        self.partial.drain(..self.partial.len() - rest.len());
        Ok(())
    }

    /// Writes as much as the receiver takes.
    pub(super) fn flush(&mut self, to: impl AsFd) -> Result<(), Closed> {
        while !self.outgoing.is_empty() {
            let batch = self.descriptors.iter().take(DESCRIPTORS_AT_ONCE);
            let batch: Vec<_> = batch.map(AsFd::as_fd).collect();
            let mut space = [MaybeUninit::uninit(); ANCILLARY_SPACE];
            let mut ancillary = SendAncillaryBuffer::new(&mut space);
            if !batch.is_empty() {
                ancillary.push(SendAncillaryMessage::ScmRights(&batch));
            }
            // While descriptors are left over, a single byte carries each batch.
            let length = if batch.len() < self.descriptors.len() { 1 } else { self.outgoing.len() };
            let bytes = [IoSlice::new(self.outgoing.get(..length).unwrap_or_default())];
            let flags = SendFlags::DONTWAIT | SendFlags::NOSIGNAL;
            let sent = match rustix::net::sendmsg(&to, &bytes, &mut ancillary, flags) {
                Ok(sent) => sent,
                Err(Errno::AGAIN) => break,
                Err(_) => return Err(Closed),
            };
            let carried = batch.len();
            self.descriptors.drain(..carried);
            self.outgoing.drain(..sent);
        }
        Ok(())
    }
}

#[cfg(test)]
mod tests {
    use std::os::unix::net::UnixStream;

    use super::super::wire::{Argument, put};
    use super::*;

    #[test]
    fn no_descriptor_arrives_after_its_message() {
        let (near, far) = UnixStream::pair().unwrap();
        let (mut sender, mut receiver) = (MessageQueue::default(), MessageQueue::default());
        for number in 0..70 {
            put(&mut sender.outgoing, 3, 0, &[Argument::Word(number)]);
            sender.descriptors.push_back(std::fs::File::open("/dev/null").unwrap().into());
        }
        assert!(sender.flush(&near).is_ok());
        let mut messages = 0;
        while matches!(receiver.receive(&far), Ok(true)) {
            assert!(receiver.translate(|_, _| messages += 1).is_ok());
            assert!(receiver.descriptors.len() >= messages);
        }
        assert_eq!((messages, receiver.descriptors.len()), (70, 70));
    }
}
