//! Dragging as another client does.
//!
//! sway lets a drag begin only with a press on the client's own surface. So a transparent one is
//! shown in the corner of the display for that moment, and the pointer goes from there to the app.

use std::os::fd::AsFd;
use std::sync::Arc;
use std::time::Duration;

use async_trait::async_trait;
use tokio::sync::watch;
use tokio::time::{sleep, timeout};
use wayland_client::protocol::wl_buffer::WlBuffer;
use wayland_client::protocol::wl_compositor::WlCompositor;
use wayland_client::protocol::wl_data_device::{self, WlDataDevice};
use wayland_client::protocol::wl_data_device_manager::{DndAction, WlDataDeviceManager};
use wayland_client::protocol::wl_data_offer::WlDataOffer;
use wayland_client::protocol::wl_data_source::{self, WlDataSource};
use wayland_client::protocol::wl_pointer::{self, WlPointer};
use wayland_client::protocol::wl_seat::WlSeat;
use wayland_client::protocol::wl_shm::{Format, WlShm};
use wayland_client::protocol::wl_surface::WlSurface;
use wayland_client::{
    Connection, Dispatch, QueueHandle, WEnum, delegate_noop, event_created_child,
};
use wayland_protocols_wlr::layer_shell::v1::client::zwlr_layer_shell_v1::{
    Layer, ZwlrLayerShellV1,
};
use wayland_protocols_wlr::layer_shell::v1::client::zwlr_layer_surface_v1::{
    self, Anchor, ZwlrLayerSurfaceV1,
};

use super::Wayland;
use super::clipboard::Transfers;
use super::link::{Events, Link};
use crate::backend::mapping::Mapping;
use crate::backend::mime::{self, Offered};
use crate::backend::{Clip, DragSource, DropAnswer, Input, InputEvent};
use crate::runtime::lock;
use crate::{Button, Error, Point, Rect, Result};

/// The side of the surface, in logical pixels.
const SIDE: i32 = 4;
const ANSWER_TIMEOUT: Duration = Duration::from_secs(2);
/// How often the pointer moves over the target. Some apps refuse until they have seen the content.
const MAX_MOVES: i32 = 40;
const MOVE_INTERVAL: Duration = Duration::from_millis(25);

/// The objects that every drag uses.
pub(super) struct Origin {
    compositor: WlCompositor,
    shell: ZwlrLayerShellV1,
    buffer: WlBuffer,
    manager: WlDataDeviceManager,
    device: WlDataDevice,
    /// The serial of the last press on the surface.
    press: watch::Receiver<u32>,
}

/// What the app under the pointer has said of a drag.
#[derive(Clone, Copy, Default)]
struct Answers {
    wants_type: bool,
    wants_action: bool,
    /// Whether it took the drop, once the drag is over.
    has_taken: Option<bool>,
}

type SourceData = (Offered, watch::Sender<Answers>);

impl Origin {
    fn new(link: &Link) -> Result<Self> {
        let (queue, length) = (&link.queue, SIDE * SIDE * 4);
        let (seat, shm): (WlSeat, WlShm) = (link.bind(1)?, link.bind(1)?);
        let (_, file) = Mapping::new(length as usize)
            .map_err(|cause| Error::backend_failed(format!("cannot begin a drag: {cause}")))?;
        let pool = shm.create_pool(file.as_fd(), length, queue, ());
        let buffer = pool.create_buffer(0, SIDE, SIDE, SIDE * 4, Format::Argb8888, queue, ());
        pool.destroy();
        let (presses, press) = watch::channel(0);
        seat.get_pointer(queue, presses);
        let manager: WlDataDeviceManager = link.bind(3)?;
        let device = manager.get_data_device(&seat, queue, ());
        Ok(Self { compositor: link.bind(1)?, shell: link.bind(1)?, buffer, manager, device, press })
    }
}

/// One drag. Dropping it cancels the drag, and lets go of the button.
struct Drag<'a> {
    wayland: &'a Wayland,
    surface: WlSurface,
    layer: ZwlrLayerSurfaceV1,
    source: Option<WlDataSource>,
}

impl Drop for Drag<'_> {
    fn drop(&mut self) {
        self.source.iter().for_each(WlDataSource::destroy);
        self.layer.destroy();
        self.surface.destroy();
        lock(&self.wayland.seat).send(button(false));
        self.wayland.desktop.link.flush();
    }
}

fn button(down: bool) -> InputEvent {
    InputEvent::Button { button: Button::Left, down }
}

impl Wayland {
    /// Presses the button on a surface of our own, and begins a drag with it.
    async fn begin_drag(&self, data: SourceData) -> Result<Drag<'_>> {
        let (link, known) = (&self.desktop.link, lock(&self.drag_origin).clone());
        let origin = known.map_or_else(|| Origin::new(link).map(Arc::new), Ok)?;
        *lock(&self.drag_origin) = Some(origin.clone());
        let (queue, name) = (&link.queue, "glass".to_owned());
        let surface = origin.compositor.create_surface(queue, ());
        let layer = origin.shell.get_layer_surface(&surface, None, Layer::Overlay, name, queue, ());
        let mut drag = Drag { wayland: self, surface, layer, source: None };
        drag.layer.set_size(SIDE as u32, SIDE as u32);
        drag.layer.set_anchor(Anchor::Top | Anchor::Left);
        drag.surface.commit();
        link.sync_all().await?;
        drag.surface.attach(Some(&origin.buffer), 0, 0);
        drag.surface.commit();
        self.send(&[InputEvent::Move(Point::new(1, 1)), button(true)]).await?;

        let types = Vec::from_iter(data.0.iter().map(|(kind, _)| *kind));
        let source = drag.source.insert(origin.manager.create_data_source(queue, data));
        types.into_iter().for_each(|kind| source.offer(kind.into()));
        source.set_actions(DndAction::Copy);
        origin.device.start_drag(Some(source), &drag.surface, None, *origin.press.borrow());
        drag.surface.attach(None, 0, 0);
        drag.surface.commit();
        Ok(drag)
    }
}

#[async_trait]
impl DragSource for Wayland {
    async fn drop_at(&self, clip: Clip, at: Point) -> Result<DropAnswer> {
        // Through sway, an X app is never heard to want a drag.
        if let Some(server) = self.focused_x_server().await? {
            let at = self.scale.to_logical(Rect::new(at.x, at.y, 1, 1)).origin();
            return server.drag_source().drop_at(clip, at).await;
        }
        let (sender, mut answers) = watch::channel(Answers::default());
        let mut drag = self.begin_drag((mime::encode(clip), sender)).await?;
        let mut was_wanted = false;
        for step in 0..MAX_MOVES {
            let near = Point::new(at.x + 1 - step % 2 * 2, at.y);
            self.send(&[near, at].map(InputEvent::Move)).await?;
            sleep(MOVE_INTERVAL).await;
            let Answers { wants_type, wants_action, .. } = *answers.borrow();
            let is_wanted = wants_type && wants_action;
            // The first yes may be for the whole window.
            if std::mem::replace(&mut was_wanted, is_wanted) && is_wanted {
                self.send(&[button(false)]).await?;
                // The source is the app's to read for as long as it takes.
                drag.source = None;
                let end = timeout(ANSWER_TIMEOUT, answers.wait_for(|it| it.has_taken.is_some()));
                let is_taken = matches!(end.await, Ok(Ok(end)) if end.has_taken == Some(true));
                return Ok(if is_taken { DropAnswer::Taken } else { DropAnswer::Unknown });
            }
        }
        Ok(DropAnswer::Refused)
    }
}

impl Dispatch<WlDataSource, SourceData> for Events {
    fn event(
        _: &mut Self,
        source: &WlDataSource,
        event: wl_data_source::Event,
        (offered, answers): &SourceData,
        _: &Connection,
        _: &QueueHandle<Self>,
    ) {
        use wl_data_source::Event::{Action, Cancelled, DndFinished, Send, Target};
        answers.send_modify(|answers| match event {
            Send { mime_type, fd } => Transfers::default().serve(offered, &mime_type, fd),
            Target { mime_type } => answers.wants_type = mime_type.is_some(),
            Action { dnd_action } => {
                answers.wants_action = dnd_action == WEnum::Value(DndAction::Copy);
            }
            Cancelled | DndFinished => {
                answers.has_taken = Some(matches!(event, DndFinished));
                source.destroy();
            }
            _ => {}
        });
    }
}

impl Dispatch<WlPointer, watch::Sender<u32>> for Events {
    fn event(
        _: &mut Self,
        _: &WlPointer,
        event: wl_pointer::Event,
        presses: &watch::Sender<u32>,
        _: &Connection,
        _: &QueueHandle<Self>,
    ) {
        if let wl_pointer::Event::Button { serial, .. } = event {
            presses.send_replace(serial);
        }
    }
}

impl Dispatch<ZwlrLayerSurfaceV1, ()> for Events {
    fn event(
        _: &mut Self,
        layer: &ZwlrLayerSurfaceV1,
        event: zwlr_layer_surface_v1::Event,
        (): &(),
        _: &Connection,
        _: &QueueHandle<Self>,
    ) {
        if let zwlr_layer_surface_v1::Event::Configure { serial, .. } = event {
            layer.ack_configure(serial);
        }
    }
}

impl Dispatch<WlDataDevice, ()> for Events {
    fn event(
        _: &mut Self,
        _: &WlDataDevice,
        _: wl_data_device::Event,
        (): &(),
        _: &Connection,
        _: &QueueHandle<Self>,
    ) {
    }

    event_created_child!(Events, WlDataDevice, [wl_data_device::EVT_DATA_OFFER_OPCODE => (WlDataOffer, ())]);
}

delegate_noop!(Events: WlCompositor);
delegate_noop!(Events: WlDataDeviceManager);
delegate_noop!(Events: ZwlrLayerShellV1);
delegate_noop!(Events: ignore WlDataOffer);
delegate_noop!(Events: ignore WlSurface);
