//! Lists an object's children, also those that it does not hand out when asked for all.

use futures_util::future::{try_join, try_join_all};

use super::facts::{Child, FEW_CHILDREN, Facts, Listing};
use super::link::{Answer, Remote, optional};
use super::peer::Peer;
use super::protocol::{ACCESSIBLE, Address, Coordinates, Reference, at_point, extents, parent};
use super::questions::{Context, Questions};
use super::table;
use crate::a11y::Gap;
use crate::{Point, Rect};

/// Lists an object's children. With `same_children`, only those in view can have changed.
pub(super) async fn list(
    peer: &Peer,
    path: &str,
    facts: &Facts,
    context: Context,
    questions: Questions,
    same_children: bool,
) -> Answer<Listing> {
    if facts.is_virtual() && facts.child_count != 0 {
        return Box::pin(table::in_view(peer, path, facts, context, same_children)).await;
    }
    let mut listing = match facts.child_count {
        0 => Listing { gap: facts.is_socket.then_some(Gap::Unreadable), ..Listing::default() },
        count => counted(peer.at(path), count).await?,
    };
    let family = Parent { peer, path, coordinates: facts.toolkit.coordinates };
    if questions.contains(Questions::UNLISTED_ROWS) {
        optional(Box::pin(family.add_unlisted_rows(&mut listing)).await)?;
    }
    if questions.contains(Questions::SHARED_ITEMS) {
        optional(Box::pin(family.place_shared_items(&mut listing, facts)).await)?;
    }
    Ok(listing)
}

/// The answer to `GetChildren`, without null objects.
pub(super) async fn all(remote: Remote<'_>) -> Answer<Vec<Address>> {
    let listed = optional(remote.call::<Vec<Reference>>(ACCESSIBLE, "GetChildren", &()).await)?;
    Ok(listed.iter().flatten().filter_map(Address::of).collect())
}

/// The children of an object that claims to have `count`. If some are missing, that is a gap.
async fn counted(remote: Remote<'_>, count: i32) -> Answer<Listing> {
    let listed = all(remote).await?;
    if listed.len() as i64 >= count.into() {
        return Ok(Listing::plain(listed));
    }
    // It may have lost children since it was counted. A socket gives its plug only by index.
    let count = optional(remote.get(ACCESSIBLE, "ChildCount").await)?.unwrap_or(count);
    let child = |index: i32| async move {
        let child = optional(remote.call(ACCESSIBLE, "GetChildAtIndex", &index).await)?;
        Ok(child.as_ref().and_then(Address::of))
    };
    let indexed = try_join_all((0..count.min(FEW_CHILDREN)).map(child)).await?;
    let indexed: Vec<_> = indexed.into_iter().flatten().collect();
    let found = if indexed.len() > listed.len() { indexed } else { listed };
    let gap = ((found.len() as i64) < count.into()).then_some(Gap::Unreadable);
    Ok(Listing { gap, ..Listing::plain(found) })
}

/// An object whose children are searched for by position.
struct Parent<'a> {
    peer: &'a Peer,
    path: &'a str,
    coordinates: Coordinates,
}

impl Parent<'_> {
    async fn extents(&self, path: &str) -> Answer<Rect> {
        extents(self.peer.at(path), self.coordinates).await
    }

    /// Finds the rows that a list draws but leaves out, wherever the listed ones leave room.
    async fn add_unlisted_rows(&self, listing: &mut Listing) -> Answer<()> {
        const MIN_ROW_HEIGHT: i32 = 24;
        let rows = listing.children.iter().map(|row| self.extents(&row.address.path));
        let (list, rows) = try_join(self.extents(self.path), try_join_all(rows)).await?;
        let mut top = list.y;
        let mut index = 0;
        for next in rows.into_iter().chain([Rect { y: list.bottom(), ..list }]) {
            while next.y.saturating_sub(top) >= MIN_ROW_HEIGHT
                && listing.children.len() < FEW_CHILDREN as usize
                && let Some(row) =
                    self.child_at(Point::new(list.center().x, top + MIN_ROW_HEIGHT / 2)).await?
                && listing.children.iter().all(|known| known.address != row)
            {
                top = self.extents(&row.path).await?.bottom().max(top + MIN_ROW_HEIGHT);
                listing.children.insert(index, Child::plain(row));
                index += 1;
            }
            (top, index) = (top.max(next.bottom()), index + 1);
        }
        Ok(())
    }

    /// The child that holds whatever is drawn at `point`.
    async fn child_at(&self, point: Point) -> Answer<Option<Address>> {
        const MAX_DEPTH: usize = 16;
        let remote = self.peer.at(self.path);
        // GTK 4 takes the object's place in its parent off the point twice.
        let point = point.offset(extents(remote, Coordinates::Parent).await?.origin());
        let mut next = at_point(remote, point, self.coordinates).await?;
        for _ in 0..MAX_DEPTH {
            let Some(found) = next else { break };
            next = parent(self.peer.at(&found.path)).await?;
            if next.as_ref().is_some_and(|above| *above.path == *self.path) {
                return Ok(Some(found));
            }
        }
        Ok(None)
    }

    /// Finds where a menu draws its items, if any of them describes its place in another menu.
    async fn place_shared_items(&self, listing: &mut Listing, known: &Facts) -> Answer<()> {
        const STEP: u32 = 3;
        const MAX_HEIGHT: u32 = 4_000;
        let menu = self.extents(self.path).await?;
        let addresses = |listing: &Listing| -> Vec<_> {
            listing.children.iter().map(|child| child.address.clone()).collect()
        };
        let is_placed = known.listing.children.iter().any(|child| child.place.is_some());
        if is_placed && known.size == menu.size() && addresses(&known.listing) == addresses(listing)
        {
            listing.clone_from(&known.listing);
            return Ok(());
        }
        let owners = listing.children.iter().map(|item| parent(self.peer.at(&item.address.path)));
        let owners = try_join_all(owners).await?;
        let is_shared: Vec<_> =
            owners.iter().map(|it| it.as_ref().is_none_or(|it| *it.path != *self.path)).collect();
        if !is_shared.contains(&true) {
            return Ok(());
        }
        let strips = (0..menu.height.min(MAX_HEIGHT)).step_by(STEP as usize);
        let strips = strips.map(|y| Rect::new(0, y as i32, menu.width, STEP));
        let hit = |strip: Rect| {
            at_point(
                self.peer.at(self.path),
                strip.center().offset(menu.origin()),
                self.coordinates,
            )
        };
        let hits = try_join_all(strips.clone().map(hit)).await?;
        for (item, _) in listing.children.iter_mut().zip(is_shared).filter(|(_, shared)| *shared) {
            let own =
                strips.clone().zip(&hits).filter(|(_, hit)| hit.as_ref() == Some(&item.address));
            item.place = Some(own.map(|(strip, _)| strip).reduce(Rect::union).unwrap_or_default());
        }
        Ok(())
    }
}
