//! How many pixels of a display make one logical pixel of an app.

use std::fmt;

use crate::{Error, Rect, Result};

/// A scale factor from 1 to 4, in steps of 0.25.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) struct Scale(f64);

impl Default for Scale {
    fn default() -> Self {
        Self::ONE
    }
}

impl Scale {
    pub(crate) const ONE: Self = Self(1.0);

    pub(crate) fn new(factor: f64) -> Result<Self> {
        if (1.0..=4.0).contains(&factor) && (factor * 4.0).fract() == 0.0 {
            return Ok(Self(factor));
        }
        Err(Error::invalid_input(format!("scale is {factor}; use 1 to 4, in steps of 0.25")))
    }

    pub(crate) fn factor(self) -> f64 {
        self.0
    }

    pub(crate) fn to_pixels(self, logical: Rect) -> Rect {
        convert(logical, |edge| (edge * self.0).round())
    }

    /// Converts to logical pixels. It rounds down, as sway does for its output.
    pub(crate) fn to_logical(self, pixels: Rect) -> Rect {
        convert(pixels, |edge| (edge / self.0).floor())
    }

    /// Splits the factor into a whole number and the rest. GTK scales by the first, and only its
    /// text by the second.
    #[cfg(target_os = "linux")]
    pub(crate) fn split(self) -> (f64, f64) {
        (self.0.floor(), self.0 / self.0.floor())
    }

    /// The variables that tell toolkits the scale on X11, where a display has none. A private
    /// display tells GTK itself, which is the only way in which Chromium learns of a fraction.
    #[cfg(target_os = "linux")]
    pub(crate) fn variables(self, is_shared: bool) -> Vec<(&'static str, String)> {
        if self == Self::ONE {
            return Vec::new();
        }
        let (whole, rest) = self.split();
        let gtk = [("GDK_SCALE", whole), ("GDK_DPI_SCALE", rest)].into_iter().filter(|_| is_shared);
        let others = [("QT_SCALE_FACTOR", self.0), ("WINIT_X11_SCALE_FACTOR", self.0)];
        gtk.chain(others).map(|(name, factor)| (name, factor.to_string())).collect()
    }
}

/// Converts the edges, so that rectangles that touch go on touching.
fn convert(rect: Rect, scale: impl Fn(f64) -> f64) -> Rect {
    let span = |start: i32, length: u32| {
        let [near, far] = [0, length].map(|at| scale(f64::from(start) + f64::from(at)));
        (near as i32, (far - near).max(1.0) as u32)
    };
    let ((x, width), (y, height)) = (span(rect.x, rect.width), span(rect.y, rect.height));
    Rect::new(x, y, width, height)
}

impl fmt::Display for Scale {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.0.fmt(f)
    }
}
