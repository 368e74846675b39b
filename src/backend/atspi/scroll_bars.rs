//! The scroll bars that their views do not list. Each makes itself known when it moves.

use std::collections::HashMap;

use futures_util::future::try_join;

use super::link::{Answer, Fault};
use super::peer::Peer;
use super::protocol::{ACCESSIBLE, Address, Native, VALUE, extents, parent};
use super::store::Store;

/// Where a scroll bar stands, and where it ends. Both count pixels or columns, from zero.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub(super) struct Position {
    pub value: f64,
    pub max: f64,
}

/// The view of each bar, and whether the bar is vertical.
#[derive(Default)]
pub(super) struct ScrollBars(HashMap<Address, (Address, bool)>);

impl ScrollBars {
    /// Takes note of `object` if it is such a bar, which lies in a box of its own in its view.
    pub(super) async fn examine(&mut self, peer: &Peer, object: &Address) -> Answer<()> {
        let remote = peer.at(&object.path);
        if self.0.contains_key(object)
            || remote.call::<u32>(ACCESSIBLE, "GetRole", &()).await? != Native::ScrollBar as u32
        {
            return Ok(());
        }
        let holder = parent(remote).await?.ok_or(Fault::Refused)?;
        let view = parent(peer.at(&holder.path)).await?.ok_or(Fault::Refused)?;
        let bar = extents(remote, peer.toolkit.coordinates).await?;
        self.0.insert(object.clone(), (view, bar.height > bar.width));
        Ok(())
    }

    pub(super) fn forget_gone(&mut self, store: &Store) {
        self.0.retain(|_, (view, _)| store.find(view).is_some());
    }

    pub(super) fn vertical_of(&self, view: &Address) -> Option<&Address> {
        self.0
            .iter()
            .find_map(|(bar, (of, is_vertical))| (of == view && *is_vertical).then_some(bar))
    }

    /// Each horizontal bar, and its view.
    pub(super) fn horizontal(&self) -> impl Iterator<Item = (&Address, &Address)> {
        self.0.iter().filter_map(|(bar, (view, is_vertical))| (!is_vertical).then_some((bar, view)))
    }
}

pub(super) async fn position(peer: &Peer, bar: &Address) -> Answer<Position> {
    let number = |name| peer.at(&bar.path).get(VALUE, name);
    let (value, max) = try_join(number("CurrentValue"), number("MaximumValue")).await?;
    Ok(Position { value, max })
}
