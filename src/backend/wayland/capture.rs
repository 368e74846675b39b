//! Capturing through wlr-screencopy. A capture is reused for as long as nothing has happened.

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

/// How many frames are cached. A wait may look at a window and at a region of it in turn.
const KEPT_FRAMES: usize = 2;
/// How many buffers are kept, which is as many as an action holds at once.
const KEPT_BUFFERS: usize = 4;

/// A frame's pixels, in memory that serves for another frame afterwards.
#[derive(Clone, Default)]
struct PooledPixels(Arc<Vec<u8>>);

impl AsRef<[u8]> for PooledPixels {
    fn as_ref(&self) -> &[u8] {
        &self.0
    }
}

/// A whole buffer, as a frame's pixels.
struct LentBuffer(Arc<Mapping>);

impl AsRef<[u8]> for LentBuffer {
    fn as_ref(&self) -> &[u8] {
        self.0.bytes()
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
    memory: Arc<Mapping>,
    upside_down: bool,
}

impl Buffer {
    /// Whether its bytes are those of a [`Frame`] of this size.
    fn is_frame_of(&self, size: Size) -> bool {
        let Layout { format, stride, .. } = self.layout;
        (self.layout.size, stride, channels(format), self.upside_down)
            == (size, size.width * 4, Some((4, false)), false)
    }
}

impl Drop for Buffer {
    fn drop(&mut self) {
        self.handle.destroy();
    }
}

/// A pending copy. Dropping it cancels the copy before sway handles any later request.
struct Request(ZwlrScreencopyFrameV1);

impl Drop for Request {
    fn drop(&mut self) {
        self.0.destroy();
    }
}

/// Copies the output's pixels, and keeps the buffers and frames for reuse.
pub(super) struct Capture {
    link: Arc<Link>,
    manager: ZwlrScreencopyManagerV1,
    output: WlOutput,
    shm: WlShm,
    /// What a copy covers: the box around all that has been asked for, unless that is the whole
    /// output.
    reach: Option<Rect>,
    /// Whether the output is scaled. sway takes a region in logical pixels, which then cannot name
    /// every pixel.
    is_scaled: bool,
    /// The buffers, newest first.
    buffers: Vec<Buffer>,
    /// Parts of the last copy that have been asked for, newest first.
    frames: Vec<(Rect, Frame)>,
    pixel_pool: Vec<PooledPixels>,
}

impl Capture {
    pub(super) fn new(link: Arc<Link>, is_scaled: bool) -> Result<Self> {
        let (manager, output, shm) = (link.bind(3)?, link.bind(1)?, link.bind(1)?);
        let (buffers, frames, pixel_pool) = Default::default();
        Ok(Self { link, manager, output, shm, reach: None, is_scaled, buffers, frames, pixel_pool })
    }

    /// Makes later copies cover `area` too. Returns true if the last copy does not.
    pub(super) fn extend_to(&mut self, area: Rect) -> bool {
        if self.is_scaled {
            return false;
        }
        let reach = self.reach.map_or(area, |reach| reach.union(area));
        self.reach.replace(reach) != Some(reach)
    }

    /// Has sway draw its next frame, and copies it. No other method may be used if this is dropped.
    pub(super) async fn copy(&mut self) -> Result<()> {
        const NO_CURSOR: i32 = 0;
        self.frames.clear();
        let (sender, mut events) = mpsc::unbounded_channel();
        let Self { manager, output, link, .. } = &*self;
        let request = Request(match self.reach {
            Some(Rect { x, y, width, height }) => {
                let [width, height] = [width, height].map(u32::cast_signed);
                manager.capture_output_region(
                    NO_CURSOR,
                    output,
                    x,
                    y,
                    width,
                    height,
                    &link.queue,
                    sender,
                )
            }
            None => manager.capture_output(NO_CURSOR, output, &link.queue, sender),
        });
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
                    let buffer = self.free_buffer(layout)?;
                    request.0.copy(&buffer.handle);
                    self.buffers.insert(0, buffer);
                    self.buffers.truncate(KEPT_BUFFERS);
                }
                Some(Event::Flags { flags: WEnum::Value(flags) }) => {
                    upside_down = flags.contains(Flags::YInvert);
                }
                Some(Event::Ready { .. }) => {
                    if let Some(buffer) = self.buffers.first_mut() {
                        buffer.upside_down = upside_down;
                    }
                    return Ok(());
                }
                Some(Event::Failed) | None => {
                    return Err(Error::backend_failed("sway could not copy its picture"));
                }
                Some(_) => {}
            }
        }
    }

    fn free_buffer(&mut self, layout: Layout) -> Result<Buffer> {
        self.buffers.retain(|buffer| buffer.layout == layout);
        let is_free = |buffer: &mut Buffer| Arc::get_mut(&mut buffer.memory).is_some();
        if let Some(index) = self.buffers.iter_mut().position(is_free) {
            return Ok(self.buffers.remove(index));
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
        Ok(Buffer { layout, handle, memory: Arc::new(memory), upside_down: false })
    }

    /// `area` of the last copy.
    pub(super) fn part(&mut self, area: Rect) -> Result<Frame> {
        if let Some((_, frame)) = self.frames.iter().find(|(kept, _)| *kept == area) {
            return Ok(frame.clone());
        }
        let within = area.relative_to(self.reach.unwrap_or_default().origin());
        let frame = self.cut(within).ok_or_else(|| {
            Error::backend_failed(format!("sway's picture does not reach to {area}"))
        })?;
        self.frames.insert(0, (area, frame.clone()));
        self.frames.truncate(KEPT_FRAMES);
        Ok(frame)
    }

    /// `area` of the newest buffer.
    fn cut(&mut self, area: Rect) -> Option<Frame> {
        let buffer = self.buffers.first()?;
        if area == area.size().into() && buffer.is_frame_of(area.size()) {
            return Frame::from_bgrx(area.size(), LentBuffer(buffer.memory.clone())).ok();
        }
        let free = self.pixel_pool.iter().position(|pooled| Arc::strong_count(&pooled.0) == 1);
        let mut pooled = free.map(|index| self.pixel_pool.remove(index)).unwrap_or_default();
        let pixels = Arc::make_mut(&mut pooled.0);
        read(buffer.memory.bytes(), buffer.layout, buffer.upside_down, area, pixels)?;
        self.pixel_pool.insert(0, pooled.clone());
        self.pixel_pool.truncate(KEPT_BUFFERS);
        Frame::from_bgrx(area.size(), pooled).ok()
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
