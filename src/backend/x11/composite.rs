//! Capturing an Xwayland's display from its top-level windows, since its root window has no pixels.

use std::collections::hash_map::{Entry, HashMap};

use x11rb::NONE;
use x11rb::connection::Connection;
use x11rb::protocol::damage::{ConnectionExt as _, Damage, ReportLevel};
use x11rb::protocol::randr::{self, ConnectionExt as _};
use x11rb::protocol::xproto::{ConnectionExt as _, ImageFormat, MapState, Window, WindowClass};

use super::link::{Link, Outcome, coordinate, extent, optional};
use crate::{Frame, Rect};

/// Puts a picture of the display together from its windows.
#[derive(Default)]
pub(super) struct CompositeCapture {
    /// The damage object of each window that has been read.
    watched: HashMap<Window, Damage>,
}

impl CompositeCapture {
    /// Creates one if the server is an Xwayland.
    pub(super) fn if_needed(link: &Link) -> Outcome<Option<Self>> {
        let is_xwayland = link.has_extension("XWAYLAND")? || has_xwayland_output(link)?;
        Ok(is_xwayland.then(Self::default))
    }

    pub(super) fn watches(&self, damage: Damage) -> bool {
        self.watched.values().any(|watched| *watched == damage)
    }

    /// Asks the server to report the next change to any of the windows.
    pub(super) fn rearm(&self, link: &Link) -> Outcome {
        for &damage in self.watched.values() {
            // It goes with its window.
            link.conn.damage_subtract(damage, NONE, NONE)?.ignore_error();
        }
        Ok(())
    }

    /// Composes a frame of `area` from the windows in it.
    ///
    /// What no window covers is black, since the compositor's own windows cannot be read.
    pub(super) fn read(&mut self, link: &Link, area: Rect) -> Outcome<Frame> {
        let windows = link.conn.query_tree(link.root)?.reply()?.children;
        self.watched.retain(|window, _| windows.contains(window));
        self.rearm(link)?;
        let mut pixels = vec![0; area.area() as usize * 4];
        for window in windows {
            let Some(place) = place(link, window)? else { continue };
            let Some(part) = place.intersection(area) else { continue };
            if let Entry::Vacant(unwatched) = self.watched.entry(window) {
                let damage = link.conn.generate_id()?;
                link.conn.damage_create(damage, window, ReportLevel::NON_EMPTY)?.ignore_error();
                unwatched.insert(damage);
            }
            let (x, y) = (coordinate(part.x - place.x), coordinate(part.y - place.y));
            let (width, height) = (extent(part.width), extent(part.height));
            let image =
                link.conn.get_image(ImageFormat::Z_PIXMAP, window, x, y, width, height, !0)?;
            let Some(image) = optional(image.reply())?.filter(|it| it.depth >= 24) else {
                continue;
            };
            let left = part.x.abs_diff(area.x) as usize * 4;
            let rows =
                pixels.chunks_mut(area.width as usize * 4).skip(part.y.abs_diff(area.y) as usize);
            for (row, source) in rows.zip(image.data.chunks(part.width as usize * 4)) {
                paint(&mut row[left..], source, image.depth == 32);
            }
        }
        Ok(Frame::from_bgrx(area.size(), pixels)?)
    }
}

/// Lays pixels over the start of `row`. With `has_alpha` they are premultiplied.
fn paint(row: &mut [u8], source: &[u8], has_alpha: bool) {
    for (below, above) in row.as_chunks_mut::<4>().0.iter_mut().zip(source.as_chunks::<4>().0) {
        let through = if has_alpha { u16::from(255 - above[3]) } else { 0 };
        let mix =
            |at: usize| above[at].saturating_add((u16::from(below[at]) * through / 255) as u8);
        *below = [mix(0), mix(1), mix(2), 0];
    }
}

/// Where a top-level window's content is, if it shows any.
fn place(link: &Link, window: Window) -> Outcome<Option<Rect>> {
    let (state, geometry) =
        (link.conn.get_window_attributes(window)?, link.conn.get_geometry(window)?);
    let found = optional(state.reply())?.zip(optional(geometry.reply())?);
    let shown = found.filter(|(state, _)| {
        state.map_state == MapState::VIEWABLE && state.class == WindowClass::INPUT_OUTPUT
    });
    Ok(shown.map(|(_, it)| {
        let inside = |edge: i16| i32::from(edge) + i32::from(it.border_width);
        Rect::new(inside(it.x), inside(it.y), it.width.into(), it.height.into())
    }))
}

/// Whether the first output is named like an Xwayland's, which is the only sign of one before
/// version 23.1.
fn has_xwayland_output(link: &Link) -> Outcome<bool> {
    if !link.has_extension(randr::X11_EXTENSION_NAME)? {
        return Ok(false);
    }
    let resources = optional(link.conn.randr_get_screen_resources_current(link.root)?.reply())?;
    let Some(&output) = resources.as_ref().and_then(|it| it.outputs.first()) else {
        return Ok(false);
    };
    let info = optional(link.conn.randr_get_output_info(output, 0)?.reply())?;
    Ok(info.is_some_and(|info| info.name.starts_with(b"XWAYLAND")))
}
