//! Frames in memory: mostly just the part that changed, and encoded only when they are stored.

use std::sync::{Arc, OnceLock};

use base64::prelude::{BASE64_STANDARD, Engine};

use super::format::{Image, id_of};
use crate::{Frame, ImageFormat, Point, Rect};

/// The most patches that lie on one whole frame.
const MAX_DEPTH: usize = 50;

/// A frame in memory, either whole or as a patch on an earlier one.
pub(super) struct PatchedFrame {
    /// The frame that `pixels` are a patch on, and their position in it.
    base: Option<(Arc<PatchedFrame>, Point)>,
    pixels: Frame,
    encoded: OnceLock<Option<Image>>,
}

impl PatchedFrame {
    /// Stores `frame`, as a patch on the `earlier` one if that saves memory.
    pub(super) fn of(frame: &Frame, earlier: Option<(&Arc<Self>, &Frame)>) -> Arc<Self> {
        let mut patch = None;
        if let Some((picture, pixels)) = earlier.filter(|(_, it)| it.size() == frame.size()) {
            let Some(changed) = frame.changed_area(pixels, &[]) else { return picture.clone() };
            let patches = || picture.layers().filter(|layer| layer.base.is_some());
            let patched = patches().map(Self::bytes).sum::<usize>() + changed.area() as usize * 4;
            if patches().count() < MAX_DEPTH && patched < frame.bgrx().len() {
                patch = frame
                    .crop(changed)
                    .map(|part| (Some((picture.clone(), changed.origin())), part));
            }
        }
        // A frame may borrow the display's memory, so it is copied.
        let (base, pixels) = patch.unwrap_or_else(|| (None, frame.with_patches(&[])));
        Arc::new(Self { base, pixels, encoded: OnceLock::new() })
    }

    /// This frame, and then each one that it is a patch on.
    fn layers(&self) -> impl Iterator<Item = &Self> {
        std::iter::successors(Some(self), |layer| layer.base.as_ref().map(|(base, _)| &**base))
    }

    pub(super) fn bytes(&self) -> usize {
        Rect::from(self.pixels.size()).area() as usize * 4
    }

    fn frame(&self) -> Frame {
        let placed = |layer: &Self| Some((layer.base.as_ref()?.1, layer.pixels.clone()));
        let mut patches: Vec<_> = self.layers().filter_map(placed).collect();
        patches.reverse();
        self.layers().last().unwrap_or(self).pixels.with_patches(&patches)
    }

    pub(super) fn image(&self) -> Option<&Image> {
        let encode = || {
            let frame = self.frame();
            let attempt = |format| Some((format, frame.encode(format).ok()?));
            // WebP is the smaller, and ends one pixel short of the largest display.
            let (format, bytes) =
                attempt(ImageFormat::Webp).or_else(|| attempt(ImageFormat::Png))?;
            Some(Image { id: id_of(&bytes), format, data: BASE64_STANDARD.encode(bytes) })
        };
        self.encoded.get_or_init(encode).as_ref()
    }
}
