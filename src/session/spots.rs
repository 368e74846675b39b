//! The ids of spots, which are the matches of `ocr=` and `image=` in the pixels.

use std::collections::VecDeque;
use std::path::PathBuf;
use std::sync::Mutex;
use std::sync::atomic::{AtomicU64, Ordering};

use crate::a11y::Engine;
use crate::runtime::lock;
use crate::vision::Reader;
use crate::{ElementId, Rect, WindowId};

/// By how much the bounds of a text may differ from one reading to the next.
const JITTER: u32 = 3;
const MAX_REMEMBERED: usize = 2000;

/// A search in the pixels: the engine, and the text or image path that it is given.
pub(crate) type Clue = (Engine, String);

/// What `ocr=` and `image=` have found in one run.
pub(crate) struct Spots {
    /// The folder that relative image paths start at.
    pub folder: PathBuf,
    pub reader: Reader,
    /// The known spots. A spot keeps its id for as long as it stays where it is.
    spots: Mutex<VecDeque<Spot>>,
}

/// A match in the pixels.
#[derive(Clone)]
pub(crate) struct Spot {
    pub id: ElementId,
    pub clue: Clue,
    pub name: String,
    /// The bounds, in display pixels.
    pub bounds: Rect,
    pub surface: WindowId,
}

impl Spots {
    pub(super) fn new(folder: PathBuf) -> Self {
        Self { folder, reader: Reader::default(), spots: Mutex::default() }
    }

    /// The search that found the spot with this id.
    pub(crate) fn clue_of(&self, id: ElementId) -> Option<Clue> {
        lock(&self.spots).iter().find(|spot| spot.id == id).map(|spot| spot.clue.clone())
    }

    /// The spot at this place, which is a known one if it has not moved.
    pub(crate) fn spot(&self, clue: &Clue, name: String, bounds: Rect, surface: WindowId) -> Spot {
        static NEXT: AtomicU64 = AtomicU64::new(ElementId::FIRST_SPOT.0 + 1);
        let slack = if clue.0 == Engine::Ocr { JITTER } else { 0 };
        let sides = |rect: Rect| [rect.x, rect.y, rect.right(), rect.bottom()];
        let is_same = |old: &Spot| {
            (&old.clue, old.surface) == (clue, surface)
                && sides(old.bounds).iter().zip(sides(bounds)).all(|(a, b)| a.abs_diff(b) <= slack)
        };
        let mut spots = lock(&self.spots);
        if let Some(known) = spots.iter().rfind(|old| is_same(old)) {
            return Spot { name, ..known.clone() };
        }
        let id = ElementId(NEXT.fetch_add(1, Ordering::Relaxed));
        let spot = Spot { id, clue: clue.clone(), name, bounds, surface };
        spots.push_back(spot.clone());
        if spots.len() > MAX_REMEMBERED {
            spots.pop_front();
        }
        spot
    }
}
