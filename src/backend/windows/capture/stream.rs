//! A window's frames from Windows.Graphics.Capture, which sees it even under other windows.

use std::sync::{Arc, Condvar, Mutex, PoisonError};
use std::time::{Duration, Instant};

use tokio::sync::watch;
use windows_capture::capture::{Context, GraphicsCaptureApiHandler};
use windows_capture::graphics_capture_api::{GraphicsCaptureApi, InternalCaptureControl};
use windows_capture::settings::*;

use super::canvas::unpad;
use crate::backend::windows::window::Window;
use crate::backend::windows::{cannot, threads};
use crate::runtime::lock;
use crate::{Error, Frame, Result, Size};

/// How long a stream lasts without being read, so that nothing is copied between calls.
const IDLE_LIMIT: Duration = Duration::from_secs(3);
const FRAME_TIMEOUT: Duration = Duration::from_secs(1);

/// Whether Graphics Capture can leave the pointer out, which it cannot before Windows version 2004.
pub(crate) fn is_supported() -> bool {
    GraphicsCaptureApi::is_cursor_settings_supported().unwrap_or(false)
}

/// Holds the newest frame, between the capture's thread and its readers.
struct Slot {
    state: Mutex<State>,
    changed: Condvar,
}

struct State {
    frame: Option<Frame>,
    /// How many frames have arrived, and how many of those have been copied from the graphics card.
    arrived: u64,
    copied: u64,
    read_at: Instant,
    has_ended: bool,
}

impl Slot {
    fn new() -> Arc<Self> {
        let state =
            State { frame: None, arrived: 0, copied: 0, read_at: Instant::now(), has_ended: false };
        Arc::new(Self { state: Mutex::new(state), changed: Condvar::new() })
    }

    /// Notes that a new frame has arrived, so that the one before is out of date.
    fn announce(&self) {
        lock(&self.state).arrived += 1;
    }

    fn put(&self, frame: Frame) {
        let mut state = lock(&self.state);
        (state.frame, state.copied) = (Some(frame), state.arrived);
        self.changed.notify_all();
    }

    fn end(&self) {
        lock(&self.state).has_ended = true;
        self.changed.notify_all();
    }

    /// Ends the stream once it has not been read for `limit`, and returns when it has ended.
    fn outlast(&self, limit: Duration) {
        let mut state = lock(&self.state);
        while let Some(left) = limit.checked_sub(state.read_at.elapsed())
            && !state.has_ended
        {
            state =
                self.changed.wait_timeout(state, left).unwrap_or_else(PoisonError::into_inner).0;
        }
        (state.has_ended, state.frame) = (true, None);
    }
}

/// The reading end of one window's capture. Dropping it ends the capture.
pub(super) struct Stream(Arc<Slot>);

impl Stream {
    pub(super) fn start(window: Window, changes: watch::Sender<()>) -> Option<Self> {
        // Only Windows 11 can leave out the yellow line around a window that is being captured.
        let border = match GraphicsCaptureApi::is_border_settings_supported() {
            Ok(true) => DrawBorderSettings::WithoutBorder,
            _ => DrawBorderSettings::Default,
        };
        let stream = Self(Slot::new());
        let settings = Settings::new(
            windows_capture::window::Window::from_raw_hwnd(window.handle().0),
            CursorCaptureSettings::WithoutCursor,
            border,
            SecondaryWindowSettings::Default,
            MinimumUpdateIntervalSettings::Default,
            DirtyRegionSettings::Default,
            ColorFormat::Bgra8,
            Receiver { stream: Self(stream.0.clone()), changes },
        );
        let slot = stream.0.clone();
        let run = move || match Receiver::start_free_threaded(settings) {
            Ok(control) => {
                slot.outlast(IDLE_LIMIT);
                let _ = control.stop();
            }
            Err(cause) => tracing::debug!("Graphics Capture does not take a window: {cause}"),
        };
        threads::spawn("stream", run).ok().map(|()| stream)
    }

    /// The newest frame that has arrived. `None` if that is of another size, or no more are coming.
    pub(super) fn frame(&self, size: Size) -> Option<Frame> {
        self.frame_within(size, FRAME_TIMEOUT)
    }

    fn frame_within(&self, size: Size, max_wait: Duration) -> Option<Frame> {
        let state = lock(&self.0.state);
        let due = state.arrived.max(1);
        let is_behind = |state: &mut State| state.copied < due && !state.has_ended;
        let waited = self.0.changed.wait_timeout_while(state, max_wait, is_behind);
        let mut state = waited.unwrap_or_else(PoisonError::into_inner).0;
        state.read_at = Instant::now();
        let is_current = state.copied >= due && !state.has_ended;
        state.frame.clone().filter(|frame| is_current && frame.size() == size)
    }
}

impl Drop for Stream {
    fn drop(&mut self) {
        self.0.end();
    }
}

/// The end of a stream that receives frames from Windows. However the capture stops, this is
/// dropped, and that ends the stream.
struct Receiver {
    stream: Stream,
    changes: watch::Sender<()>,
}

impl GraphicsCaptureApiHandler for Receiver {
    type Flags = Self;
    type Error = Error;

    fn new(context: Context<Self>) -> Result<Self> {
        Ok(context.flags)
    }

    fn on_frame_arrived(
        &mut self,
        frame: &mut windows_capture::frame::Frame,
        _: InternalCaptureControl,
    ) -> Result<()> {
        self.stream.0.announce();
        let size = Size::new(frame.width(), frame.height());
        let read = frame.buffer().map_err(cannot("read a frame")).and_then(|mut buffer| {
            let pitch = buffer.row_pitch() as usize;
            unpad(buffer.as_raw_buffer(), pitch, size)
        });
        match read {
            Ok(frame) => self.stream.0.put(frame),
            Err(_) => self.stream.0.end(),
        }
        self.changes.send_replace(());
        Ok(())
    }

    fn on_closed(&mut self) -> Result<()> {
        self.stream.0.end();
        Ok(())
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_frame_is_never_given_once_it_may_be_out_of_date() {
        let (stream, size) = (Stream(Slot::new()), Size::new(1, 1));
        let frame = Frame::from_bgrx(size, vec![7; 4]).unwrap();
        for _ in 0..2 {
            stream.0.announce();
            assert_eq!(stream.frame_within(size, Duration::ZERO), None);
            stream.0.put(frame.clone());
            assert_eq!(stream.frame(size), Some(frame.clone()));
        }
        assert_eq!(stream.frame(Size::new(2, 1)), None);
        stream.0.outlast(Duration::from_millis(1));
        stream.0.put(frame);
        assert_eq!(stream.frame(size), None);
    }
}
