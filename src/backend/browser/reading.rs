//! Reads a frame, and those in it.
//!
//! Every look asks the page, so nothing is ever stale. While its pulse stays the same the document
//! is not walked. A walk describes only what may have changed, and sends nothing back if it finds
//! the document as it was.

use std::collections::{HashMap, HashSet};
use std::sync::Arc;

use futures_util::future::{BoxFuture, FutureExt, TryFutureExt, join_all, try_join};
use serde::Deserialize;
use serde_json::{Value, json};

use super::Browser;
use super::link::parse;
use super::transform::Transform;
use super::world::World;
use crate::runtime::lock;
use crate::{Error, Result};

const MAX_FRAME_DEPTH: usize = 8;
/// An element that comes back keeps its id, unless this many have left.
const MAX_DEPARTED: usize = 5000;

/// A reading, and what it depends on.
#[derive(Clone)]
pub(super) struct CachedReading {
    pub reading: Arc<Reading>,
    /// The matches of each CSS selector, or `None` for one that is not valid.
    pub matches: Vec<Option<Vec<u32>>>,
    selectors: Vec<String>,
    /// The script's pulse and the browser's counts of layouts, from just before the reading. One of
    /// them differs if anything in the frame may have changed since.
    pulse: (Value, Vec<Value>),
    serial: u64,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct Answer {
    serial: u64,
    text: Option<String>,
    matches: Vec<Option<Vec<u32>>>,
    has_unexamined: bool,
}

/// One frame's document, as `script/walk.js` gives it.
#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
pub(super) struct Reading {
    pub title: String,
    pub size: (u32, u32),
    pub rows: Vec<Row>,
    pub is_cut: bool,
    /// Whether it has frames outside of shadow trees, shown or not.
    pub has_frames: bool,
}

#[derive(Deserialize)]
pub(super) struct Row(
    pub u32,
    pub u32,
    pub usize,
    pub String,
    pub String,
    pub u32,
    pub Option<[f64; 4]>,
    pub Detail,
);

#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub(super) struct Detail {
    pub dom_id: String,
    pub test_id: String,
    pub placeholder: String,
    pub option_value: Option<String>,
    pub description: String,
    pub value: Option<String>,
    pub is_cut: bool,
    pub range: Option<[f64; 4]>,
    pub level: Option<u32>,
    pub labels: Vec<u32>,
    pub controls: Vec<u32>,
    /// How many rows a virtual list lacks, or zero if it does not say.
    pub missing: Option<u64>,
    pub frame: Option<Transform>,
    pub escapes: bool,
}

/// A frame that has been read, with those in it by their element.
pub(super) struct Framed {
    pub world: Arc<World>,
    pub look: CachedReading,
    pub inner: HashMap<u32, Framed>,
    /// Whether the frames inside it lie too deep to be read.
    pub is_deepest: bool,
}

impl Framed {
    /// Forgets the elements that have left each document, once there are many of them.
    pub(super) fn forget_departed(&self) {
        let CachedReading { reading, matches, .. } = &self.look;
        let memory = &mut *lock(&self.world.memory);
        if memory.ids.len() > 2 * reading.rows.len() + MAX_DEPARTED {
            let rows = reading.rows.iter().map(|row| row.0);
            let kept: HashSet<_> =
                rows.chain(matches.iter().flatten().flatten().copied()).collect();
            memory.ids.retain(|own, _| kept.contains(own));
            memory.frames.retain(|own, _| kept.contains(own));
        }
        self.inner.values().for_each(Self::forget_departed);
    }

    pub(super) fn is_same(&self, other: &Self) -> bool {
        Arc::ptr_eq(&self.look.reading, &other.look.reading)
            && self.inner.len() == other.inner.len()
            && self.inner.iter().all(|(id, it)| other.inner.get(id).is_some_and(|o| it.is_same(o)))
    }
}

impl Browser {
    async fn look(&self, world: &World, selectors: &[Arc<str>]) -> Result<CachedReading> {
        let garbled = |cause| Error::backend_failed(format!("cannot read the page: {cause}"));
        let selectors: Vec<_> = selectors.iter().map(|selector| selector.to_string()).collect();
        let mut last = lock(&world.memory).last.clone();
        let known = last.as_ref().map(|last| last.serial);
        let read = || self.run(world, json!(["read", known, selectors]));
        // The counts are asked for only after this, since that request would overtake a script.
        let own = self.run(world, json!(["takePulse"])).await?;
        let (counts, mut answer) = match last.as_ref().is_some_and(|it| it.pulse.0 == own) {
            true => (self.layout_counts(world).await?, None),
            false => try_join(self.layout_counts(world), read().map_ok(Some)).await?,
        };
        let pulse = (own, counts);
        // Pseudo-classes such as `:hover` can match anew with no sign of it.
        let is_settled = selectors.iter().all(|selector| !selector.contains(':'));
        if let Some(last) =
            last.take_if(|it| is_settled && it.pulse == pulse && it.selectors == selectors)
        {
            return Ok(last);
        }
        loop {
            let answer = match answer.take() {
                Some(answer) => answer,
                None => read().await?,
            };
            let Answer { serial, text, matches, has_unexamined } =
                Answer::deserialize(answer).map_err(garbled)?;
            let reading = match (text, &last) {
                (None, Some(last)) => last.reading.clone(),
                (text, _) => Arc::new(parse(text.unwrap_or_default().as_bytes()).map_err(garbled)?),
            };
            if !has_unexamined || !self.open_shadow_roots(world).await? {
                let look = CachedReading { reading, matches, selectors, pulse, serial };
                lock(&world.memory).last = Some(look.clone());
                return Ok(look);
            }
        }
    }

    /// Reads a frame and those in it. An inner frame that cannot be read is left out.
    pub(super) fn read_frame<'a>(
        &'a self,
        world: Arc<World>,
        selectors: &'a [Arc<str>],
        depth: usize,
    ) -> BoxFuture<'a, Result<Framed>> {
        let read = async move {
            let look = self.look(&world, selectors).await?;
            let owners = look.reading.rows.iter().filter(|row| row.7.frame.is_some());
            let is_deepest = depth >= MAX_FRAME_DEPTH;
            let owners: Vec<u32> = owners.map(|row| row.0).filter(|_| !is_deepest).collect();
            let parent = &world;
            let inner = owners.into_iter().map(|owner| async move {
                let world = self.world_inside(parent, owner).await?;
                Ok::<_, Error>((owner, self.read_frame(world, selectors, depth + 1).await?))
            });
            let inner = join_all(inner).await;
            self.state().check_unblocked()?;
            Ok(Framed { world, look, inner: inner.into_iter().flatten().collect(), is_deepest })
        };
        read.boxed()
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::ElementId;

    #[test]
    fn the_ids_of_departed_elements_do_not_pile_up() {
        let world = Arc::new(World::new(String::new(), &Value::Null));
        let row = Row(1, 0, 0, String::new(), String::new(), 0, None, Detail::default());
        let reading = Arc::new(Reading {
            title: String::new(),
            size: (1, 1),
            rows: vec![row],
            is_cut: false,
            has_frames: false,
        });
        let (selectors, pulse, serial) = Default::default();
        let look =
            CachedReading { reading, matches: vec![Some(vec![2])], selectors, pulse, serial };
        let framed =
            Framed { world: world.clone(), look, inner: HashMap::new(), is_deepest: false };
        for own in 1..=4 * MAX_DEPARTED as u32 {
            lock(&world.memory).ids.insert(own, ElementId(own.into()));
            framed.forget_departed();
        }
        let ids = &lock(&world.memory).ids;
        assert!(ids.len() <= MAX_DEPARTED + 2 && ids.contains_key(&1) && ids.contains_key(&2));
    }
}
