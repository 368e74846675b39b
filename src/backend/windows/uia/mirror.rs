//! The latest reading of the app's windows.

use std::collections::HashMap;
use std::sync::Arc;
use std::time::{Duration, Instant};

use super::assemble::Assembler;
use super::client::{Client, Remote};
use super::facts::Branch;
use super::gone;
use super::read::Reader;
use crate::a11y::{ElementId, Tree};
use crate::backend::Surface;
use crate::backend::windows::desk::WindowList;
use crate::backend::windows::window::virtual_screen;
use crate::{Result, WindowId};

/// The duration above which a read of the tree is reused.
///
/// Such a read is reused for as long again as it took, unless the app may have changed. So a caller
/// that gave up on it gets it by calling again, and an action's last check of its target does not
/// wait for a whole tree.
const SLOW_READING: Duration = Duration::from_millis(250);

/// The tree as it was last read, with the elements behind its nodes.
#[derive(Default)]
pub(super) struct Mirror {
    reader: Option<Reader>,
    assembler: Assembler,
    windows: Vec<(WindowId, Branch)>,
    elements: Vec<Remote>,
    /// The index of each element in `elements`.
    sources: HashMap<ElementId, usize>,
    /// Until when the last read may be reused, and for which windows and count of changes.
    stands: Option<(Instant, Vec<Surface>, u64)>,
}

impl Mirror {
    fn reader(&mut self) -> Result<&mut Reader> {
        let reader = self.reader.take().map_or_else(|| Reader::new(Client::new()?), Ok)?;
        Ok(self.reader.insert(reader))
    }

    pub(super) fn refresh(
        &mut self,
        desk: &WindowList,
        suspects: &[ElementId],
    ) -> Result<Arc<Tree>> {
        let (began, change_count, surfaces) =
            (Instant::now(), desk.change_count(), desk.own_surfaces());
        let stands = self.stands.as_ref().is_some_and(|(until, shown, count)| {
            began < *until && *shown == surfaces && *count == change_count
        });
        if !stands || suspects.iter().any(|id| self.read_again(*id).is_err()) {
            let (windows, elements) = self.reader()?.read(&surfaces);
            (self.windows, self.elements) = (windows, elements);
            let took = began.elapsed();
            let until = Instant::now() + took;
            self.stands = (took > SLOW_READING).then(|| (until, surfaces.clone(), change_count));
        }
        let minimised: Vec<_> = desk.minimised().iter().map(|surface| surface.id).collect();
        let origin = virtual_screen().origin();
        let sources = self.assembler.assemble(&self.windows, &surfaces, &minimised, origin);
        self.sources = sources.into_iter().collect();
        Ok(self.assembler.tree())
    }

    /// Asks the app about an element and its ancestors.
    fn read_again(&mut self, element: ElementId) -> Result<()> {
        let tree = self.assembler.tree();
        for id in std::iter::successors(Some(element), |id| tree.get(*id)?.parent) {
            let (element, source) = (self.element(id)?, self.sources.get(&id).copied());
            let facts = self.reader()?.facts(&element)?;
            let found = self.windows.iter_mut().find_map(|(_, root)| root.find(source));
            found.ok_or_else(gone)?.facts.renew(facts);
        }
        Ok(())
    }

    pub(super) fn element(&self, id: ElementId) -> Result<Remote> {
        self.sources.get(&id).and_then(|at| self.elements.get(*at)).cloned().ok_or_else(gone)
    }

    pub(super) fn text(&mut self, id: ElementId) -> Result<String> {
        let element = self.element(id)?;
        self.reader()?.text(&element)
    }
}
