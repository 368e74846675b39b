//! Finds which pixels have changed, as the hint for what toolkits do not announce.

use std::collections::HashMap;

use crate::backend::{Screen, Surface};
use crate::{Frame, Point, Rect, Result, WindowId};

const TILE_WIDTH: usize = 32;
const TILE_HEIGHT: usize = 8;
const BYTES_PER_PIXEL: usize = 4;

/// Each surface as it looked when the tree was last read.
#[derive(Default)]
pub(super) struct Pictures(HashMap<WindowId, (Rect, Frame)>);

impl Pictures {
    /// Looks again, and returns the areas of the display that differ.
    pub(super) async fn update(
        &mut self,
        screen: &dyn Screen,
        surfaces: &[Surface],
    ) -> Result<Vec<Rect>> {
        let mut pictures = HashMap::new();
        let mut damage = Vec::new();
        for surface in surfaces {
            let Some(area) = surface.bounds.intersection(screen.size().into()) else { continue };
            let frame = screen.capture(area).await?;
            match self.0.get(&surface.id) {
                Some((before, old)) if *before == area => {
                    let row = area.width as usize * BYTES_PER_PIXEL;
                    let changes = changed_tiles(old.bgrx(), frame.bgrx(), row);
                    damage.extend(changes.into_iter().map(|tile| tile.offset(area.origin())));
                }
                Some((before, _)) => damage.extend([*before, area]),
                None => damage.push(area),
            }
            pictures.insert(surface.id, (area, frame));
        }
        let closed = self.0.iter().filter(|(id, _)| !pictures.contains_key(id));
        damage.extend(closed.map(|(_, (area, _))| *area));
        self.0 = pictures;
        Ok(damage)
    }
}

/// Runs of tiles that differ between two pictures with rows of `row` bytes.
fn changed_tiles(old: &[u8], new: &[u8], row: usize) -> Vec<Rect> {
    let (band, tile) = (row.max(1) * TILE_HEIGHT, TILE_WIDTH * BYTES_PER_PIXEL);
    let mut runs: Vec<Rect> = Vec::new();
    for (y, (old, new)) in old.chunks(band).zip(new.chunks(band)).enumerate() {
        if old == new {
            continue;
        }
        let mut differs = vec![false; row.div_ceil(tile)];
        for (old, new) in old.chunks(row).zip(new.chunks(row)).filter(|(old, new)| old != new) {
            for (differs, (old, new)) in
                differs.iter_mut().zip(old.chunks(tile).zip(new.chunks(tile)))
            {
                *differs = *differs || old != new;
            }
        }
        for x in differs.iter().enumerate().filter_map(|(x, differs)| differs.then_some(x)) {
            let origin = Point::new((x * TILE_WIDTH) as i32, (y * TILE_HEIGHT) as i32);
            match runs.last_mut() {
                Some(run) if Point::new(run.right(), run.y) == origin => {
                    run.width += TILE_WIDTH as u32;
                }
                _ => {
                    runs.push(Rect::new(origin.x, origin.y, TILE_WIDTH as u32, TILE_HEIGHT as u32))
                }
            }
        }
    }
    runs
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn distant_changes_stay_apart_and_neighbours_join() {
        let row = 100 * BYTES_PER_PIXEL;
        let old = vec![0; row * 20];
        let mut new = old.clone();
        for (x, y) in [(0, 0), (40, 7), (99, 19)] {
            new[y * row + x * BYTES_PER_PIXEL] = 1;
        }
        assert_eq!(changed_tiles(&old, &old, row), []);
        assert_eq!(
            changed_tiles(&old, &new, row),
            [Rect::new(0, 0, 64, 8), Rect::new(96, 16, 32, 8)]
        );
    }
}
