//! The clipboard through wlr-data-control, which needs no window and no focus.

use std::os::fd::{AsFd, OwnedFd};
use std::sync::{Arc, Mutex};
use std::time::{Duration, Instant};

use tokio::io::{AsyncReadExt, AsyncWriteExt};
use tokio::net::unix::pipe;
use wayland_client::protocol::wl_seat::WlSeat;
use wayland_client::{
    Connection, Dispatch, Proxy, QueueHandle, delegate_noop, event_created_child,
};
use wayland_protocols_wlr::data_control::v1::client::{
    zwlr_data_control_device_v1 as device, zwlr_data_control_manager_v1 as manager,
    zwlr_data_control_offer_v1 as offer, zwlr_data_control_source_v1 as source,
};

use self::device::ZwlrDataControlDeviceV1 as Device;
use self::manager::ZwlrDataControlManagerV1 as Manager;
use self::offer::ZwlrDataControlOfferV1 as Offer;
use self::source::ZwlrDataControlSourceV1 as Source;
use super::link::{Events, Link};
use crate::backend::mime::{self, Offered};
use crate::backend::{Clip, ClipFormat, Served, clipboard_is_too_large, clipboard_lacks};
use crate::runtime::{self, lock};
use crate::{Error, Result};

/// How long a reader may take to receive what we offer.
const ABANDON_AFTER: Duration = Duration::from_secs(60);
/// The bytes that a pipe holds.
const PIECE: usize = 64 * 1024;

type Current = Arc<Mutex<Option<Offer>>>;
type Types = Mutex<Vec<String>>;

/// The compositor's clipboard.
pub(super) struct Selection {
    link: Arc<Link>,
    manager: Manager,
    device: Device,
    current: Current,
    transfers: Transfers,
}

/// How many transfers to readers are under way, and when one last made progress.
#[derive(Clone, Default)]
pub(super) struct Transfers(Arc<Mutex<(usize, Option<Instant>)>>);

impl Transfers {
    /// Writes what is offered as `wanted` to the pipe of a reader.
    pub(super) fn serve(&self, offered: &Offered, wanted: &str, pipe: OwnedFd) {
        let Some((_, bytes)) = offered.iter().find(|(kind, _)| *kind == wanted).cloned() else {
            return;
        };
        let transfers = self.clone();
        transfers.note_progress(1);
        runtime::detach(async move {
            let _ = tokio::time::timeout(ABANDON_AFTER, transfers.write(&bytes, pipe)).await;
            transfers.note_progress(-1);
        });
    }

    async fn write(&self, bytes: &[u8], pipe: OwnedFd) -> std::io::Result<()> {
        let mut reader = pipe::Sender::from_owned_fd(pipe)?;
        for piece in bytes.chunks(PIECE) {
            reader.write_all(piece).await?;
            self.note_progress(0);
        }
        Ok(())
    }

    /// `begun` is how many more are now under way.
    fn note_progress(&self, begun: isize) {
        let mut state = lock(&self.0);
        *state = (state.0.saturating_add_signed(begun), Some(Instant::now()));
    }
}

impl Selection {
    pub(super) fn new(link: Arc<Link>) -> Result<Self> {
        let (manager, seat): (Manager, WlSeat) = (link.bind(1)?, link.bind(1)?);
        let current = Current::default();
        let device = manager.get_data_device(&seat, &link.queue, current.clone());
        Ok(Self { link, manager, device, current, transfers: Transfers::default() })
    }

    pub(super) async fn read(&self, format: ClipFormat, max_bytes: usize) -> Result<Option<Clip>> {
        let failed = |cause| Error::backend_failed(format!("cannot read the clipboard: {cause}"));
        self.link.sync_all().await?;
        loop {
            let Some(offer) = lock(&self.current).clone() else { return Ok(None) };
            let types = offer.data::<Types>().map(|types| lock(types).clone()).unwrap_or_default();
            let is_offered = |wanted| types.iter().find(|kind| kind.eq_ignore_ascii_case(wanted));
            let kind = mime::types(format).iter().copied().find_map(is_offered);
            let (reader, writer) = std::io::pipe().map_err(failed)?;
            offer.receive(kind.ok_or_else(|| clipboard_lacks(format))?.clone(), writer.as_fd());
            drop(writer);
            let reader = pipe::Receiver::from_owned_fd(reader.into()).map_err(failed)?;
            let (mut reader, mut bytes) = (reader.take(max_bytes as u64 + 1), Vec::new());
            self.link.until(reader.read_to_end(&mut bytes)).await?.map_err(failed)?;
            if bytes.len() > max_bytes {
                return Err(clipboard_is_too_large(max_bytes));
            }
            // An owner that has been replaced, or has died, leaves the content empty or cut short.
            self.link.sync_all().await?;
            if lock(&self.current).as_ref() == Some(&offer) {
                return mime::decode(format, bytes).map(Some);
            }
        }
    }

    pub(super) async fn write(&self, clip: Clip) -> Result<()> {
        let offered = mime::encode(clip);
        let data = (offered.clone(), self.transfers.clone());
        let source = self.manager.create_data_source(&self.link.queue, data);
        offered.into_iter().for_each(|(kind, _)| source.offer(kind.into()));
        self.device.set_selection(Some(&source));
        self.link.sync().await
    }

    pub(super) async fn last_served(&self) -> Result<Option<Served>> {
        let has_content = lock(&self.current).is_some();
        if has_content {
            self.link.sync_all().await?;
        }
        let (under_way, at) = *lock(&self.transfers.0);
        Ok(at.map(|at| Served { at, is_partial: under_way > 0 }))
    }
}

impl Dispatch<Device, Current> for Events {
    fn event(
        _: &mut Self,
        _: &Device,
        event: device::Event,
        current: &Current,
        _: &Connection,
        _: &QueueHandle<Self>,
    ) {
        if let device::Event::Selection { id } = event
            && let Some(old) = std::mem::replace(&mut *lock(current), id)
        {
            old.destroy();
        }
    }

    event_created_child!(Events, Device, [device::EVT_DATA_OFFER_OPCODE => (Offer, Types::default())]);
}

impl Dispatch<Offer, Types> for Events {
    fn event(
        _: &mut Self,
        _: &Offer,
        event: offer::Event,
        types: &Types,
        _: &Connection,
        _: &QueueHandle<Self>,
    ) {
        if let offer::Event::Offer { mime_type } = event {
            lock(types).push(mime_type);
        }
    }
}

impl Dispatch<Source, (Offered, Transfers)> for Events {
    fn event(
        _: &mut Self,
        source: &Source,
        event: source::Event,
        (offered, transfers): &(Offered, Transfers),
        _: &Connection,
        _: &QueueHandle<Self>,
    ) {
        match event {
            source::Event::Send { mime_type, fd } => transfers.serve(offered, &mime_type, fd),
            source::Event::Cancelled => source.destroy(),
            _ => {}
        }
    }
}

delegate_noop!(Events: Manager);
