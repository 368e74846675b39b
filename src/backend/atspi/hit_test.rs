//! Asks the engine of a web page what lies at a point. A page's layers are not in the order of its
//! tree, and a veil may have no object at all.

use std::sync::Arc;

use super::link::{Answer, optional};
use super::peer::Peer;
use super::protocol::{ACCESSIBLE, Address, Coordinates, Native, at_point, parent};
use super::refresh::Refresher;
use super::store::Object;
use crate::text::{quote, shorten};
use crate::{ElementId, Point};

/// The most steps down from the document, and up from what was hit.
const MAX_STEPS: usize = 32;

/// A question about one point of one element.
pub(super) struct HitTest {
    peer: Arc<Peer>,
    coordinates: Coordinates,
    /// The point in the engine's coordinates.
    point: Point,
    /// The element and its labels, which take clicks for it.
    own: Vec<Address>,
    /// Its ancestors, up to the outermost document.
    ancestors: Vec<Address>,
    /// Whether a click has to reach the element itself. Text leaves its clicks to what it is in.
    is_control: bool,
}

/// The element's object, and its ancestors up to the outermost document. `None` outside a page.
fn in_page(mirror: &Refresher, element: ElementId) -> Option<(&Object, Vec<&Object>)> {
    let (handle, _) = mirror.identities.source(element).filter(|(_, synthetic)| !synthetic)?;
    let own = mirror.store.get(handle)?;
    let above = std::iter::successors(Some(own), |object| mirror.store.get(object.parent?));
    let mut above: Vec<_> = above.skip(1).take(super::store::MAX_DEPTH).collect();
    above.truncate(above.iter().rposition(|it| it.facts.native() == Native::DocumentWeb)? + 1);
    Some((own, above))
}

/// Whether the element is in a page whose engine answers with the outcome of the test before.
pub(super) fn lags(mirror: &Refresher, element: ElementId) -> bool {
    in_page(mirror, element).is_some_and(|(own, _)| own.facts.toolkit.hit_test_lags)
}

impl HitTest {
    /// The test of `point` on the display. `None` for an element that is not in a page.
    pub(super) fn of(mirror: &Refresher, element: ElementId, point: Point) -> Option<Self> {
        let node = mirror.tree.get(element)?;
        let (Object { facts, address, .. }, above) = in_page(mirror, element)?;
        let (bounds, extents) = (node.bounds.filter(|it| !it.is_empty())?, facts.extents?);
        let inside = point.relative_to(bounds.origin());
        let scaled = |along: i32, own: u32, shown: u32| {
            (f64::from(along) * f64::from(own) / f64::from(shown)) as i32
        };
        Some(Self {
            peer: mirror.peer(address),
            coordinates: facts.toolkit.coordinates,
            point: extents.origin().offset(Point::new(
                scaled(inside.x, extents.width, bounds.width),
                scaled(inside.y, extents.height, bounds.height),
            )),
            own: [address].into_iter().chain(&facts.details.labelled_by).cloned().collect(),
            ancestors: above.into_iter().map(|it| it.address.clone()).collect(),
            is_control: node.role.is_control(),
        })
    }

    /// What would take a click in place of the element, in words. `None` too if the engine does not
    /// say.
    pub(super) async fn cover(&self) -> Option<String> {
        let hit = self.innermost().await.ok()??;
        let (mut next, mut name) = (Some(hit.clone()), String::new());
        for _ in 0..MAX_STEPS {
            let address = next?;
            let remote = self.peer.at(&address.path);
            let role: u32 = remote.call(ACCESSIBLE, "GetRole", &()).await.ok()?;
            let is_ancestor = self.ancestors.contains(&address);
            if self.own.contains(&address) || (is_ancestor && role == Native::Label as u32) {
                return None;
            }
            if is_ancestor {
                let words = match name.trim() {
                    "" => "another part of the page".into(),
                    name => quote(&shorten(name, 60)),
                };
                return (self.is_control || address != hit).then_some(words);
            }
            if name.is_empty() {
                name = remote.get(ACCESSIBLE, "Name").await.unwrap_or_default();
            }
            next = parent(remote).await.ok()?;
        }
        None
    }

    /// The innermost object at the point. Some engines go down only one level at a time.
    async fn innermost(&self) -> Answer<Option<Address>> {
        let mut hit = None;
        for _ in 0..MAX_STEPS {
            let Some(from) = hit.as_ref().or(self.ancestors.last()) else { break };
            let found = at_point(self.peer.at(&from.path), self.point, self.coordinates).await;
            match optional(found)?.flatten() {
                Some(found) if self.own.contains(&found) => return Ok(Some(found)),
                Some(found) if hit.as_ref() != Some(&found) => hit = Some(found),
                _ => break,
            }
        }
        Ok(hit)
    }
}
