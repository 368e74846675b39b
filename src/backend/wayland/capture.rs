//! Pixels through wlr-screencopy, kept for as long as nothing has happened.

use std::os::fd::AsFd;
use std::sync::Arc;

use tokio::sync::mpsc;
use wayland_client::protocol::wl_buffer::WlBuffer;
use wayland_client::protocol::wl_output::WlOutput;
use wayland_client::protocol::wl_shm::{Format, WlShm};
use wayland_client::protocol::wl_shm_pool::WlShmPool;
use wayland_client::{Connection, Dispatch, QueueHandle, WEnum, delegate_noop};
use wayland_protocols_wlr::screencopy::v1::client::zwlr_screencopy_frame_v1::{
    Event, Flags, ZwlrScreencopyFrameV1,
};
use wayland_protocols_wlr::screencopy::v1::client::zwlr_screencopy_manager_v1::ZwlrScreencopyManagerV1;

use super::link::{Events, Link};
use crate::backend::mapping::Mapping;
use crate::{Error, Frame, Rect, Result, Size};

/// A wait may look at a window and at a region of it in turn.
const KEPT_FRAMES: usize = 2;
/// As many as an action holds at once.
const KEPT_BUFFERS: usize = 4;

/// A frame's pixels, in memory that serves for another frame afterwards.
#[derive(Clone, Default)]
struct Loan(Arc<Vec<u8>>);

impl AsRef<[u8]> for Loan {
    fn as_ref(&self) -> &[u8] {
        &self.0
    }
}

/// How sway lays its picture out in memory.
#[derive(Clone, Copy, Debug, PartialEq)]
struct Layout {
    format: Format,
    size: Size,
    stride: u32,
}

struct Buffer {
    layout: Layout,
    handle: WlBuffer,
    memory: Mapping,
    upside_down: bool,
}

impl Drop for Buffer {
    fn drop(&mut self) {
        self.handle.destroy();
    }
}

/// Destroying it calls a copy off, before sway handles any later request.
struct Request(ZwlrScreencopyFrameV1);

impl Drop for Request {
    fn drop(&mut self) {
        self.0.destroy();
    }
}

pub(super) struct Capture {
    link: Arc<Link>,
    manager: ZwlrScreencopyManagerV1,
    output: WlOutput,
    shm: WlShm,
    buffer: Option<Buffer>,
    /// Parts of the buffer that have been asked for, newest first.
    frames: Vec<(Rect, Frame)>,
    loans: Vec<Loan>,
}

impl Capture {
    pub(super) fn new(link: Arc<Link>) -> Result<Self> {
        let (manager, output, shm) = (link.bind(3)?, link.bind(1)?, link.bind(1)?);
        Ok(Self { link, manager, output, shm, buffer: None, frames: Vec::new(), loans: Vec::new() })
    }

    /// Has sway draw its next frame, and copies it. No other method may be used if this is dropped.
    pub(super) async fn copy(&mut self) -> Result<()> {
        const NO_CURSOR: i32 = 0;
        self.frames.clear();
        let (sender, mut events) = mpsc::unbounded_channel();
        let request =
            self.manager.capture_output(NO_CURSOR, &self.output, &self.link.queue, sender);
        let request = Request(request);
        let (mut offer, mut upside_down) = (None, false);
        loop {
            match self.link.until(events.recv()).await? {
                Some(Event::Buffer { format: WEnum::Value(format), width, height, stride })
                    if channels(format).is_some() =>
                {
                    offer = Some(Layout { format, size: Size::new(width, height), stride });
                }
                Some(Event::BufferDone) => {
                    let layout = offer.ok_or_else(|| {
                        Error::backend_failed("sway offers its picture in no known pixel format")
                    })?;
                    request.0.copy(&self.buffer_for(layout)?.handle);
                }
                Some(Event::Flags { flags: WEnum::Value(flags) }) => {
                    upside_down = flags.contains(Flags::YInvert);
                }
                Some(Event::Ready { .. }) => {
                    self.buffer.iter_mut().for_each(|buffer| buffer.upside_down = upside_down);
                    return Ok(());
                }
                Some(Event::Failed) | None => {
                    return Err(Error::backend_failed("sway could not copy its picture"));
                }
                Some(_) => {}
            }
        }
    }

    fn buffer_for(&mut self, layout: Layout) -> Result<&Buffer> {
        if let Some(buffer) = self.buffer.take().filter(|buffer| buffer.layout == layout) {
            return Ok(self.buffer.insert(buffer));
        }
        let Layout { format, size, stride } = layout;
        let length = stride as usize * size.height as usize;
        let (memory, file) = Mapping::new(length).map_err(|cause| {
            Error::backend_failed(format!("cannot make room for a picture of {size}: {cause}"))
        })?;
        let queue = &self.link.queue;
        let pool = self.shm.create_pool(file.as_fd(), length as i32, queue, ());
        let [width, height, stride] = [size.width, size.height, stride].map(u32::cast_signed);
        let handle = pool.create_buffer(0, width, height, stride, format, queue, ());
        pool.destroy();
        Ok(self.buffer.insert(Buffer { layout, handle, memory, upside_down: false }))
    }

    /// `area` of the last copy.
    pub(super) fn part(&mut self, area: Rect) -> Result<Frame> {
        if let Some((_, frame)) = self.frames.iter().find(|(kept, _)| *kept == area) {
            return Ok(frame.clone());
        }
        let free = self.loans.iter().position(|loan| Arc::strong_count(&loan.0) == 1);
        let mut loan = free.map(|index| self.loans.remove(index)).unwrap_or_default();
        let pixels = Arc::make_mut(&mut loan.0);
        let read = |it: &Buffer| read(it.memory.bytes(), it.layout, it.upside_down, area, pixels);
        self.buffer.as_ref().and_then(read).ok_or_else(|| {
            Error::backend_failed(format!("sway's picture does not reach to {area}"))
        })?;
        let frame = Frame::from_bgrx(area.size(), loan.clone())?;
        self.loans.insert(0, loan);
        self.loans.truncate(KEPT_BUFFERS);
        self.frames.insert(0, (area, frame.clone()));
        self.frames.truncate(KEPT_FRAMES);
        Ok(frame)
    }
}

/// The bytes that a pixel takes, and whether red comes first in them.
fn channels(format: Format) -> Option<(usize, bool)> {
    match format {
        Format::Xrgb8888 | Format::Argb8888 => Some((4, false)),
        Format::Xbgr8888 | Format::Abgr8888 => Some((4, true)),
        Format::Rgb888 => Some((3, false)),
        Format::Bgr888 => Some((3, true)),
        _ => None,
    }
}

/// Replaces `pixels` with those of `area`, as a [`Frame`] takes them.
fn read(
    bytes: &[u8],
    layout: Layout,
    upside_down: bool,
    area: Rect,
    pixels: &mut Vec<u8>,
) -> Option<()> {
    let (depth, red_first) = channels(layout.format)?;
    if !Rect::from(layout.size).encloses(area) {
        return None;
    }
    let length = area.area() as usize * 4;
    pixels.clear();
    // A small picture that is kept for long must not hold the room of a large one.
    pixels.shrink_to(length * 2);
    pixels.reserve_exact(length);
    for y in area.y as usize..area.bottom() as usize {
        let y = if upside_down { layout.size.height as usize - 1 - y } else { y };
        let start = y * layout.stride as usize + area.x as usize * depth;
        let row = bytes.get(start..start + area.width as usize * depth)?;
        if (depth, red_first) == (4, false) {
            pixels.extend_from_slice(row);
            continue;
        }
        for pixel in row.chunks_exact(depth) {
            let &[first, green, last] = pixel.first_chunk()?;
            pixels.extend(if red_first {
                [last, green, first, 0]
            } else {
                [first, green, last, 0]
            });
        }
    }
    Some(())
}

impl Dispatch<ZwlrScreencopyFrameV1, mpsc::UnboundedSender<Event>> for Events {
    fn event(
        _: &mut Self,
        _: &ZwlrScreencopyFrameV1,
        event: Event,
        caller: &mpsc::UnboundedSender<Event>,
        _: &Connection,
        _: &QueueHandle<Self>,
    ) {
        let _ = caller.send(event);
    }
}

delegate_noop!(Events: ZwlrScreencopyManagerV1);
delegate_noop!(Events: WlShmPool);
delegate_noop!(Events: ignore WlShm);
delegate_noop!(Events: ignore WlBuffer);

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn format_stride_and_direction_are_honoured() {
        let bytes: Vec<u8> = (0..18).collect();
        let right = Rect::new(1, 0, 1, 2);
        let layout = |format| Layout { format, size: Size::new(2, 2), stride: 9 };
        let mut out = Vec::new();
        for (format, upside_down, pixels) in [
            (Format::Xrgb8888, false, [4, 5, 6, 7, 13, 14, 15, 16]),
            (Format::Abgr8888, false, [6, 5, 4, 0, 15, 14, 13, 0]),
            (Format::Bgr888, true, [14, 13, 12, 0, 5, 4, 3, 0]),
        ] {
            read(&bytes, layout(format), upside_down, right, &mut out).unwrap();
            assert_eq!(out, pixels);
        }
        assert_eq!(
            read(&bytes, layout(Format::Rgb888), false, Rect::new(1, 0, 2, 1), &mut out),
            None
        );
    }
}
