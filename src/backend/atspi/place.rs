//! Maps a toolkit's coordinates onto the display, by matching its windows with surfaces.

use crate::backend::{Surface, SurfaceKind};
use crate::{Point, Rect, Size};

const SCALES: [f64; 9] = [1.0, 2.0, 1.25, 1.5, 1.75, 2.25, 2.5, 3.0, 4.0];
/// How far a popup's content may fall short of its surface, in both directions together.
const POPUP_SLACK: u32 = 48;

/// A transform that takes the point `from` of a toolkit to the point `to` of the display.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) struct Mapping {
    from: Point,
    to: Point,
    pub scale: f64,
}

fn scaled(size: Size, scale: f64) -> Size {
    let side = |length| (f64::from(length) * scale).round() as u32;
    Size::new(side(size.width), side(size.height))
}

fn difference(a: Size, b: Size) -> u32 {
    a.width.abs_diff(b.width).saturating_add(a.height.abs_diff(b.height))
}

/// The surface with or without its shadow, whichever is nearer to `size`, and by how much it is off.
fn nearest_frame(size: Size, surface: &Surface) -> (Rect, u32) {
    let [inner, outer] = [surface.bounds, surface.outer].map(|f| (f, difference(size, f.size())));
    if outer.1 < inner.1 { outer } else { inner }
}

/// The scale at which a window of `size` best fills `surface`, and by how much it is off.
fn best_scale(size: Size, surface: &Surface) -> (f64, u32) {
    let misfit = |scale| nearest_frame(scaled(size, scale), surface).1;
    // Decorations also make a surface larger than its window, but not in proportion.
    let is_exact = |scale: &f64| scale.fract() == 0.0 || misfit(*scale) <= 4;
    let fits = SCALES.into_iter().filter(is_exact).map(|scale| (scale, misfit(scale)));
    fits.min_by_key(|(_, misfit)| *misfit).unwrap_or((1.0, u32::MAX))
}

impl Mapping {
    /// The mapping for a toolkit that counts from the corner of the surface, shadow included.
    pub(super) fn from_corner(surface: &Surface, scale: f64) -> Self {
        Self { from: Point::default(), to: surface.outer.origin(), scale }
    }

    pub(super) fn between(from: Point, to: Point, scale: f64) -> Self {
        Self { from, to, scale }
    }

    /// Lays `root` over `surface`. What is left over is decoration, which is as wide at the
    /// bottom as at the sides.
    pub(super) fn over(root: Rect, surface: &Surface, scale: f64) -> Self {
        let size = scaled(root.size(), scale);
        let (frame, _) = nearest_frame(size, surface);
        let spare = |outer: u32, inner: u32| (i64::from(outer) - i64::from(inner)) as i32;
        let side = spare(frame.width, size.width) / 2;
        let top = spare(frame.height, size.height).saturating_sub(side);
        Self { from: root.origin(), to: frame.origin().offset(Point::new(side, top)), scale }
    }

    /// The mapping for a page that counts in the pixels that it draws, in a browser whose `window`
    /// counts in logical ones. Where a compositor has only whole scales, the page's are finer still.
    pub(super) fn for_page(self, window: Rect, page: Rect) -> Self {
        let fits = |density: &f64| {
            let is_within =
                |own: i32, limit: i32| f64::from(own) / density <= f64::from(limit) + 2.0;
            is_within(page.right(), window.right()) && is_within(page.bottom(), window.bottom())
        };
        match [1.0, self.scale, self.scale.ceil()].into_iter().find(fits) {
            Some(density) if density > 1.0 => {
                let to = self.apply(Rect::default()).origin();
                Self { from: Point::default(), to, scale: self.scale / density }
            }
            _ => self,
        }
    }

    pub(super) fn apply(self, extents: Rect) -> Rect {
        let along = |distance| (f64::from(distance) * self.scale).round() as i32;
        let origin = extents.origin().relative_to(self.from);
        let origin = self.to.offset(Point::new(along(origin.x), along(origin.y)));
        Rect::at(origin, scaled(extents.size(), self.scale))
    }
}

/// What an app says about one of its top-level windows.
#[derive(Clone, Copy, Debug)]
pub(super) struct TopLevel<'a> {
    pub pid: Option<u32>,
    pub title: &'a str,
    pub extents: Rect,
    pub active: bool,
    /// It has the role of a menu, a tooltip or a bare window.
    pub is_popup: bool,
}

/// For each window, the index of its surface and the scale at which it is drawn there.
pub(super) fn match_windows(
    windows: &[Option<TopLevel<'_>>],
    surfaces: &[Surface],
) -> Vec<Option<(usize, f64)>> {
    let mut pairs = Vec::new();
    for (index, window) in windows.iter().enumerate() {
        let Some(window) = window else { continue };
        for (place, surface) in surfaces.iter().enumerate() {
            let (scale, misfit) = best_scale(window.extents.size(), surface);
            let same_app = window.pid.zip(surface.pid).map(|(a, b)| a == b);
            let same_title = !window.title.is_empty() && window.title == surface.title;
            let is_popup = matches!(surface.kind, SurfaceKind::Popup | SurfaceKind::Tooltip);
            let fits = misfit <= POPUP_SLACK;
            let plausible = match (is_popup, window.is_popup) {
                (false, false) => same_app != Some(false) || (same_title && fits),
                _ => same_app != Some(false) && fits,
            };
            if plausible {
                let stale = (
                    same_app == Some(false),
                    u8::from(!same_title) + u8::from(!fits) + u8::from(is_popup != window.is_popup),
                    misfit,
                    window.extents.origin() != surface.outer.origin(),
                    window.active != surface.focused,
                    surface.id,
                );
                pairs.push((stale, index, place, scale));
            }
        }
    }
    pairs.sort_by_key(|(stale, index, ..)| (*stale, *index));
    let mut matches = vec![None; windows.len()];
    for (_, index, place, scale) in pairs {
        let is_taken = matches.iter().flatten().any(|(taken, _)| *taken == place);
        if let Some(slot @ None) = matches.get_mut(index).filter(|_| !is_taken) {
            *slot = Some((place, scale));
        }
    }
    matches
}

/// Whether content of `size` is all of `surface`, but for rounding.
pub(super) fn fills(size: Size, surface: &Surface, scale: f64) -> bool {
    difference(scaled(size, scale), surface.outer.size()) <= 2
}

/// Takes from `free` the popup that content of `size` fills. A menu that scrolls is taller than
/// its popup, so with `may_scroll` the width alone is enough.
pub(super) fn claim_popup<'a>(
    free: &mut Vec<&'a Surface>,
    size: Size,
    scale: f64,
    may_scroll: bool,
) -> Option<&'a Surface> {
    let size = scaled(size, scale);
    let slack = (f64::from(POPUP_SLACK) * scale) as u32;
    let misfits = free.iter().enumerate().filter_map(|(index, surface)| {
        let misfit = nearest_frame(size, surface).1;
        let as_wide = may_scroll && size.width.abs_diff(surface.bounds.width) <= slack;
        (misfit <= slack || as_wide).then_some((misfit, index))
    });
    misfits.min().map(|(_, index)| free.remove(index))
}

#[cfg(test)]
pub(super) mod tests {
    use super::*;
    use crate::WindowId;

    pub(in super::super) fn surface(id: u64, kind: SurfaceKind, title: &str, at: Rect) -> Surface {
        Surface {
            id: WindowId(id),
            kind,
            title: title.into(),
            class: String::new(),
            pid: Some(7),
            bounds: at,
            outer: at,
            parent: None,
            modal: false,
            focused: false,
            painted: true,
        }
    }

    fn window(title: &str, width: u32, height: u32) -> Option<TopLevel<'_>> {
        let extents = Rect::new(0, 0, width, height);
        Some(TopLevel { pid: Some(7), title, extents, active: false, is_popup: false })
    }

    #[test]
    fn a_content_box_is_centred_in_its_border_and_ignores_a_shadow() {
        let mut on = surface(1, SurfaceKind::Window, "", Rect::new(100, 50, 360, 220));
        let button = Rect::new(12, 58, 44, 34);
        let bordered = Mapping::over(Rect::new(0, 0, 350, 210), &on, 1.0);
        assert_eq!(bordered.apply(button), Rect::new(117, 113, 44, 34));
        on.outer = Rect::new(86, 38, 388, 249);
        let shadowed = Mapping::over(Rect::new(0, 0, 360, 220), &on, 1.0);
        assert_eq!(shadowed.apply(button), Rect::new(112, 108, 44, 34));
    }

    #[test]
    fn a_popover_moves_to_its_own_surface() {
        let on = surface(2, SurfaceKind::Popup, "", Rect::new(64, 95, 118, 126));
        let mapping = Mapping::over(Rect::new(62, 64, 118, 120), &on, 1.0);
        assert_eq!(mapping.apply(Rect::new(74, 83, 94, 16)), Rect::new(76, 120, 94, 16));
    }

    #[test]
    fn windows_are_matched_by_title_then_size_and_at_scale() {
        let surfaces = [
            surface(1, SurfaceKind::Window, "Main", Rect::new(0, 0, 800, 600)),
            surface(2, SurfaceKind::Window, "", Rect::new(9, 9, 200, 100)),
        ];
        let windows = [window("Error", 100, 50), window("Main", 400, 300), window("Late", 5, 5)];
        assert_eq!(match_windows(&windows, &surfaces), [Some((1, 2.0)), Some((0, 2.0)), None]);
    }

    #[test]
    fn another_programs_window_is_not_taken() {
        let mut other = surface(1, SurfaceKind::Window, "Other", Rect::new(0, 0, 400, 300));
        other.pid = Some(8);
        assert_eq!(match_windows(&[window("Main", 400, 300)], &[other]), [None]);
    }
}
